//! One instruction of a function, with the registers that it reads and writes.

use std::rc::Rc;

use isakit_runtime::RawInst;

use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::meaning::Meaning;

/// Of a call, of a branch that the assembler has relaxed, and of any custom instruction.
pub(super) const LONGEST: u32 = 8;

/// A block's position in its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlockId(pub usize);

/// Where control may go from a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    /// There, or to the next statement.
    Branch(BlockId),
    Jump(BlockId),
    /// To any of the function's entries, or out of the function.
    Indirect,
    Leave,
}

/// What selection may do with a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Freedom {
    /// Replace it, or delete it once nothing needs its result.
    Any,
    /// Give it other registers.
    Registers,
    None,
}

/// An operand that names an integer register other than the constant one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub index: usize,
    pub class: Gprs,
}

#[derive(Clone)]
pub(super) struct Statement<'a> {
    /// In the listing. A new statement has that of the one which it replaces or stands before.
    pub line: usize,
    /// It is all zeros for a statement that is not understood.
    pub inst: RawInst,
    /// `None` unless its results follow from its operands.
    pub meaning: Option<&'a Meaning>,
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    /// The registers that it reads beside its operands.
    pub uses: Gprs,
    /// Those that it may overwrite beside its operands. It reads any whose value can survive.
    pub defs: Gprs,
    pub flow: Flow,
    pub freedom: Freedom,
    /// No load may move past it.
    pub is_barrier: bool,
    /// It is an instruction that LLVM does not know.
    pub is_custom: bool,
    /// Its text is not that of its line.
    pub is_changed: bool,
    /// That text, where it does not follow from `inst`.
    pub text: Option<Rc<str>>,
    /// Its result is not the one that its line had.
    pub is_moved: bool,
    /// It comes to no more than this.
    pub most_bytes: u32,
}

impl Statement<'_> {
    /// One with no operands, which selection leaves alone.
    pub fn fixed(line: usize, uses: Gprs, defs: Gprs, flow: Flow) -> Self {
        Self {
            line,
            inst: RawInst::new(0, &[]),
            meaning: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            uses: uses - Gpr::ZERO.into(),
            defs: defs - Gpr::ZERO.into(),
            flow,
            freedom: Freedom::None,
            is_barrier: true,
            is_custom: false,
            is_changed: false,
            text: None,
            is_moved: false,
            most_bytes: LONGEST,
        }
    }

    pub fn opaque(line: usize) -> Self {
        Self::fixed(line, Gprs::ALL, Gprs::ALL, Flow::Next)
    }

    /// Some new lines that are no instruction.
    pub fn directive(line: usize, text: &str) -> Self {
        let fixed = Self::fixed(line, Gprs::NONE, Gprs::NONE, Flow::Next);
        Self { text: Some(text.into()), is_changed: true, most_bytes: 0, ..fixed }
    }

    pub fn is_directive(&self) -> bool {
        self.text.is_some() && !self.is_understood()
    }

    /// Whether it is one instruction, which `inst` has.
    pub fn is_understood(&self) -> bool {
        self.inst != RawInst::new(0, &[])
    }

    pub fn register(&self, operand: usize) -> Gpr {
        Gpr::new(self.inst.operands[operand])
    }

    pub fn reads(&self) -> Gprs {
        self.uses | self.inputs.iter().map(|it| self.register(it.index)).collect()
    }

    pub fn writes(&self) -> Gprs {
        self.defs | self.outputs.iter().map(|it| self.register(it.index)).collect()
    }
}
