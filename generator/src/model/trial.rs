//! How `verify` runs the two sides of each pattern.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use isakit_dsl::Span;
use isakit_ir::{Cell, Width};

use super::{Expansion, InstructionId, Isa, Location, OperandType, RegisterId, ValueType, VariableId, Vector};
use crate::code::semantics::Semantics;

index_vec::define_index_type! { pub(crate) struct MeaningId = u32; }

#[derive(Debug, Default)]
pub(crate) struct Trials {
    pub meanings: IndexVec<MeaningId, Meaning>,
    /// One for each pattern.
    pub plans: Vec<Plan>,
    /// By the index of each pattern whose result can run: its instructions' registers, in the order in which they run.
    pub seatings: BTreeMap<usize, Vec<Seating>>,
    pub compressions: Vec<Compression>,
}

/// The number of each of an instruction's operands that is a register.
pub(crate) type Seating = Vec<Option<i64>>;

/// A node's semantics at some widths. They trap where the node is undefined.
#[derive(Debug)]
pub(crate) struct Meaning {
    pub semantics: Semantics,
    pub result: Option<Width>,
    /// It gives one of the operands after its first, and the others may be undefined.
    pub chooses: bool,
    /// Where it is undefined, only its value is, so it may run there.
    pub is_speculated: bool,
}

#[derive(Debug)]
pub(crate) enum Plan {
    Run(Trial),
    /// The pattern is all that says what its intrinsic does.
    Defines,
    /// Why it cannot be run, in words.
    Cannot(String),
}

/// Its inputs are the pattern's variables, then `hidden`, then `loads`.
#[derive(Debug)]
pub(crate) struct Trial {
    pub source: Term,
    pub hidden: Vec<Hidden>,
    /// What the source loads.
    pub loads: Vec<ValueType>,
    pub results: Vec<ValueType>,
    /// The `State` that is compared after the results.
    pub assigned: Vec<Cell>,
    /// The registers that the source leaves a value in for later instructions. They are compared last.
    pub carried: Vec<RegisterId>,
    /// A program may run the source where it is undefined, and the result has a trap that it must not take there.
    pub must_never_trap: bool,
    /// Some lanes of its result may be undefined, and the others must be right all the same.
    pub is_judged_by_lanes: bool,
    /// The constants in the pattern and in its instructions' semantics.
    pub hints: Vec<u128>,
}

/// Something that an instruction reads, and that is no variable of the pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hidden {
    Register(RegisterId),
    State(Cell),
    /// The number of the register that a compiler chooses there, where the semantics read it.
    Number(Seat),
}

/// A register operand in a pattern's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seat {
    pub pattern: usize,
    /// That of the instruction, in the order in which they run.
    pub position: usize,
    pub instruction: InstructionId,
    pub operand: usize,
}

impl Seat {
    pub fn ty(self, isa: &Isa) -> &OperandType {
        &isa.operands.types[isa.instructions[self.instruction].operands[self.operand].ty]
    }
}

/// What a pattern matches, with a meaning for each part.
#[derive(Debug)]
pub(crate) enum Term {
    Node {
        meaning: MeaningId,
        operands: Vec<Term>,
    },
    /// An intrinsic does what the first of `patterns` that takes its operands selects.
    Call {
        patterns: Vec<usize>,
        operands: Vec<Term>,
    },
    /// The values of each, in order.
    Several(Vec<Term>),
    /// Below one of these, up to a `Split` or an operand that is a scalar, a node works on each lane.
    Lanes {
        op: LaneOp,
        vector: Vector,
        operands: Vec<Term>,
    },
    Variable(VariableId),
    Literal(u128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneOp {
    /// The lanes of a value.
    Split,
    /// The value that has these lanes.
    Join,
    Splat,
    /// Of a vector, a scalar and a lane's number.
    Insert,
    /// Of a vector and a lane's number.
    Extract,
    Sum,
    /// All ones for each lane that is not zero.
    Mask,
}

impl Term {
    /// It and all below it, in the order in which they are worked out.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Node { operands, .. }
            | Self::Call { operands, .. }
            | Self::Lanes { operands, .. }
            | Self::Several(operands) => operands.iter().flat_map(Self::parts).chain([self]).collect(),
            _ => vec![self],
        }
    }
}

/// A `CompressPat` of the user's, whose two instructions each have `Semantics` of their own.
#[derive(Debug)]
pub(crate) struct Compression {
    pub place: Span,
    pub narrow: InstructionId,
    /// Among the narrow instruction's expansions.
    pub position: usize,
    /// Or else why they cannot be run, in words.
    pub twins: Result<Twins, String>,
}

impl Compression {
    pub fn expansion<'i>(&self, isa: &'i Isa) -> &'i Expansion {
        &isa.instructions[self.narrow].expansions[self.position]
    }
}

/// Its inputs are the expansion's slots, then `registers`, `states` and `loads`. Its results are `written` and `assigned`.
#[derive(Debug)]
pub(crate) struct Twins {
    /// Those that either instruction reads or writes, by the expansion's slots.
    pub registers: Vec<Location>,
    pub states: Vec<Cell>,
    pub loads: Vec<ValueType>,
    pub written: Vec<Location>,
    pub assigned: Vec<Cell>,
    pub hints: Vec<u128>,
}
