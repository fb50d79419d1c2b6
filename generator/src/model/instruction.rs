//! Instructions: their operands, and where each bit lies.

use isakit_ir::Trapping;

use super::{
    Alias, Arg, Behaviour, BitRange, Bits, Constant, Expansion, Feature, ModuleId, OperandTypeId, Place, Printed,
    RegisterId, SchedClass, Slot, Syntax,
};
use crate::code::Pure;

index_vec::define_index_type! { pub(crate) struct InstructionId = u32; }

#[derive(Debug)]
pub(crate) struct Instruction {
    pub name: String,
    pub place: Place,
    pub module: ModuleId,
    /// In bytes.
    pub size: u32,
    /// The bits that are the same in all its encodings.
    pub fixed: u64,
    /// The value of those bits.
    pub value: u64,
    /// The fixed bits that the decoder does not look at.
    pub soft_fail: u64,
    /// The fixed bits in which a word that does not decode may differ, and still run as this instruction.
    pub ignored_when_run: u64,
    /// The outputs', then the inputs'. A tied pair has one.
    pub operands: Vec<Operand>,
    pub outputs: Vec<Port>,
    pub inputs: Vec<Port>,
    pub syntax: Syntax,
    /// Its parameters are the ports.
    pub condition: Option<Pure>,
    /// The `int` fields that its condition and its semantics name.
    pub constants: Vec<Constant>,
    pub uses: Vec<RegisterId>,
    pub defs: Vec<RegisterId>,
    pub flags: Flags,
    /// The user's features that its predicates ask for.
    pub features: Vec<Feature>,
    /// `None` if it has no `Sched`.
    pub sched: Option<Vec<SchedClass>>,
    pub behaviour: Option<Behaviour>,
    pub latency: Option<u32>,
    /// What its classes say of most cores.
    pub usual_latency: u32,
    /// The instructions whose words lie wholly inside this one's, and which take them from it.
    pub narrower: Vec<InstructionId>,
    /// One legal word.
    pub example: u64,
    /// In the order in which the printer prefers them.
    pub aliases: Vec<Alias>,
    pub expansions: Vec<Expansion>,
}

impl Instruction {
    /// The bits that the decoder compares.
    pub fn mask(&self) -> u64 {
        self.fixed & !self.soft_fail
    }

    /// What it compares them with.
    pub fn pattern(&self) -> u64 {
        self.value & self.mask()
    }

    /// By its semantics, or by its record.
    pub fn trapping(&self) -> Trapping {
        if self.flags.properties.has(Property::Trap) {
            return Trapping::Explicitly;
        }
        self.behaviour.as_ref().map_or(Trapping::Never, |behaviour| behaviour.semantics.effects.trapping)
    }

    /// Whether it raises IEEE 754 flags, and may read the rounding mode.
    pub fn uses_float_environment(&self) -> bool {
        self.flags.properties.has(Property::RaisesFloatException)
            || self.behaviour.as_ref().is_some_and(|behaviour| behaviour.semantics.effects.uses_float_environment)
    }

    /// The outputs, then the inputs.
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.outputs.iter().chain(&self.inputs)
    }

    /// The operands that its condition reads.
    pub fn condition_operands(&self) -> impl Iterator<Item = &Operand> {
        let is_read = |index| self.condition.as_ref().is_some_and(|condition| condition.reads(index));
        self.ports().enumerate().filter(move |&(index, _)| is_read(index)).map(|(_, port)| &self.operands[port.operand])
    }

    /// Its own syntax, as an alias that is only parsed.
    pub fn own_form(&self) -> Alias {
        Alias {
            place: self.place.clone(),
            syntax: self.syntax.clone(),
            slots: self.operands.iter().map(|operand| Slot { name: operand.name.clone(), ty: operand.ty }).collect(),
            args: (0..self.operands.len()).map(Arg::Slot).collect(),
            printed: Printed::Never,
            priority: 0,
            sequence: 0,
        }
    }

    /// A word of this size in hex.
    pub fn hex(&self, word: u64) -> String {
        format!("0x{word:0digits$x}", digits = 2 * self.size as usize)
    }
}

/// A value that is written in assembly and held in the word.
#[derive(Debug)]
pub(crate) struct Operand {
    pub name: String,
    pub ty: OperandTypeId,
    /// The bits of the word that its field was put in, whether or not they can vary.
    pub bits: u64,
    /// Where the varying bits of its field lie, from the field's low end.
    pub pieces: Vec<Piece>,
    /// Where some of those bits lie again.
    pub copies: Vec<Piece>,
}

impl Operand {
    /// The bits of the field that the word holds.
    pub fn placed(&self) -> u64 {
        self.pieces.iter().fold(0, |mask, piece| mask | piece.field.mask())
    }

    /// The bits of the word that hold them.
    pub fn mask(&self) -> u64 {
        self.deposit(u64::MAX)
    }

    pub fn extract(&self, word: u64) -> u64 {
        self.pieces.iter().fold(0, |field, piece| field | (piece.word().extract(word) << piece.field.low))
    }

    pub fn deposit(&self, field: u64) -> u64 {
        self.pieces.iter().fold(0, |word, piece| word | (piece.field.extract(field) << piece.at))
    }

    /// The bits of the word that hold the field, from its top bit down.
    pub fn positions(&self) -> impl Iterator<Item = u32> {
        self.pieces.iter().rev().flat_map(|piece| (piece.at..piece.at + piece.field.width).rev())
    }

    /// The position of a bit of the field, which must be placed.
    pub fn position_of(&self, bit: u32) -> u32 {
        Bits(self.deposit(1 << bit)).positions().next().unwrap_or(0)
    }
}

/// Adjacent bits of a field, which lie in the word from bit `at` up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub field: BitRange,
    pub at: u32,
}

impl Piece {
    pub fn word(self) -> BitRange {
        BitRange { low: self.at, width: self.field.width }
    }
}

/// An entry of `outs` or `ins`.
#[derive(Debug)]
pub(crate) struct Port {
    pub name: String,
    /// Its index in `Instruction::operands`.
    pub operand: usize,
    /// An output that may share a register with no input.
    pub early_clobber: bool,
    /// Its name in the dag, unless that was computed.
    pub place: Option<isakit_dsl::Span>,
}

/// What the record says of the instruction's effects, or its semantics show. `None` is not known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flags {
    pub may_load: Option<bool>,
    pub may_store: Option<bool>,
    pub has_side_effects: Option<bool>,
    pub is_branch: Option<bool>,
    pub properties: Properties,
}

/// A bit of LLVM's `Instruction` that is never inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    AsCheapAsAMove,
    AsmParserOnly,
    Barrier,
    Call,
    Commutable,
    Compare,
    CustomInserter,
    IndirectBranch,
    MoveImm,
    MoveReg,
    NoSchedulingInfo,
    NotDuplicable,
    PostIselHook,
    RaisesFloatException,
    Rematerializable,
    Return,
    Select,
    Terminator,
    Trap,
}

impl Property {
    /// Each with its field.
    const ALL: [(Self, &str); 19] = [
        (Self::AsCheapAsAMove, "isAsCheapAsAMove"),
        (Self::AsmParserOnly, "isAsmParserOnly"),
        (Self::Barrier, "isBarrier"),
        (Self::Call, "isCall"),
        (Self::Commutable, "isCommutable"),
        (Self::Compare, "isCompare"),
        (Self::CustomInserter, "usesCustomInserter"),
        (Self::IndirectBranch, "isIndirectBranch"),
        (Self::MoveImm, "isMoveImm"),
        (Self::MoveReg, "isMoveReg"),
        (Self::NoSchedulingInfo, "hasNoSchedulingInfo"),
        (Self::NotDuplicable, "isNotDuplicable"),
        (Self::PostIselHook, "hasPostISelHook"),
        (Self::RaisesFloatException, "mayRaiseFPException"),
        (Self::Rematerializable, "isReMaterializable"),
        (Self::Return, "isReturn"),
        (Self::Select, "isSelect"),
        (Self::Terminator, "isTerminator"),
        (Self::Trap, "isTrap"),
    ];
}

/// A set of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Properties(u32);

impl Properties {
    pub fn of_fields(is_set: impl Fn(&'static str) -> bool) -> Self {
        let set = Property::ALL.into_iter().filter(|(_, field)| is_set(field));
        Self(set.fold(0, |bits, (property, _)| bits | (1 << property as u32)))
    }

    pub fn has(self, property: Property) -> bool {
        self.0 & (1 << property as u32) != 0
    }

    /// Each with its field.
    pub fn iter(self) -> impl Iterator<Item = (Property, &'static str)> {
        Property::ALL.into_iter().filter(move |&(property, _)| self.has(property))
    }
}
