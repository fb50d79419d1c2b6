//! The checked, typed form of an instruction set, which every emitter reads. Nothing in it can be invalid.

mod behaviour;
mod bits;
mod builtin;
mod feature;
mod implicit;
mod instruction;
pub(crate) mod library_names;
mod operand;
mod pattern;
mod pattern_text;
mod picture;
mod pragma;
pub(crate) mod prose;
mod rivals;
mod surroundings;
mod syntax;
mod target;
mod tree;
mod trial;

use std::collections::BTreeSet;

use index_vec::IndexVec;
use isakit_dsl::Span;
use isakit_ir::FunctionId;
use isakit_ir::timing::Core;

pub(crate) use behaviour::{Behaviour, Input, Location};
pub(crate) use bits::{BitRange, Bits};
pub(crate) use builtin::{Builtin, CType, Effects, Intrinsic, IntrinsicId};
pub(crate) use feature::{Feature, SchedClass};
pub(crate) use implicit::Carried;
pub(crate) use instruction::{Flags, Instruction, InstructionId, Operand, Piece, Port, Properties, Property};
pub(crate) use operand::{
    Class, FileId, Immediate, Mapping, NamedValue, Omission, OperandKind, OperandType, OperandTypeId, Operands,
    Register, RegisterFile, RegisterId, Storage,
};
pub(crate) use pattern::{Cost, Matched, Pattern, Produced, Root, Variable, VariableId, VariableKind};
pub(crate) use picture::{Cell, Content};
pub(crate) use pragma::{MetadataOperand, Pragma, PragmaArgument, PragmaArgumentKind, PragmaId};
pub(crate) use rivals::Rivals;
pub(crate) use surroundings::{Constant, Declaration, Literal, Setting, Surroundings};
pub(crate) use syntax::{Alias, Arg, Expansion, Printed, Slot, Syntax, Token};
pub(crate) use target::{CustomOpcode, Extension, FieldName, Module, ModuleId, Target, ValueType, Vector};
pub(crate) use tree::Tree;
pub(crate) use trial::{
    Compression, Hidden, LaneOp, Meaning, MeaningId, Plan, Seat, Seating, Term, Trial, Trials, Twins,
};

use crate::code::Functions;

/// One instruction set.
#[derive(Debug)]
pub(crate) struct Isa {
    /// The entry file's name, without its extension.
    pub name: String,
    pub target: Target,
    /// Those that the user's files declare.
    pub features: Vec<Feature>,
    pub surroundings: Surroundings,
    pub functions: Functions,
    pub users_helpers: BTreeSet<FunctionId>,
    pub operands: Operands,
    pub modules: IndexVec<ModuleId, Module>,
    pub instructions: IndexVec<InstructionId, Instruction>,
    pub intrinsics: IndexVec<IntrinsicId, Intrinsic>,
    pub patterns: Vec<Pattern>,
    pub costs: Vec<Cost>,
    pub cores: Vec<Core>,
    pub hardware_loop: Option<HardwareLoop>,
    pub carried: Carried,
    pub trials: Trials,
    pub builtins: Vec<Builtin>,
    pub pragmas: IndexVec<PragmaId, Pragma>,
}

#[derive(Debug)]
pub(crate) struct HardwareLoop {
    pub place: Place,
    pub checked: isakit_ir::hardware_loop::HardwareLoop,
}

/// Where the user declared a record.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub span: Span,
    /// A name that is the same on every machine: a library file's path, or else the file's own name.
    pub file: String,
    pub line: usize,
}

impl Place {
    pub fn is_in_library(&self) -> bool {
        self.file.contains('/')
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
