//! Why a golden result fails.

use std::fmt;

/// Why a golden result fails.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResultFault {
    /// The instruction does something else.
    #[error("`{text}` does not give its golden result")]
    #[non_exhaustive]
    Mismatch {
        /// The instruction as the line has it.
        text: String,
        /// The instruction that it assembles to.
        opcode: usize,
        /// All that differs.
        differences: Vec<ResultDifference>,
    },
    /// A part of the result is in no known form.
    #[error("expected `NAME=VALUE`, `[ADDRESS]=VALUE` or, after the arrow, `trap`")]
    Syntax,
    /// A value cannot be read.
    #[error("`{0}` is no number that can be used: write a whole one of at most 128 bits, or a float's bits")]
    Number(String),
    /// A value with a decimal point could be a float's, or its bits.
    #[error("a float is written as its bits, such as 0x3f800000 for 1.0")]
    Float,
    /// Nothing tells how many bytes a value in memory has.
    #[error("a value in memory needs 2, 4, 8, 16 or 32 hex digits, which give its size")]
    Size,
    /// A name stands for nothing.
    #[error("`{0}` is no register, no register operand of this instruction, and no `State`")]
    UnknownName(String),
    /// A value is too large for its place.
    #[error("this value does not fit in {0} bits")]
    TooWide(u32),
    /// One place has two values on one side of the arrow.
    #[error("`{0}` already has another value here")]
    Conflict(String),
    /// A constant register is given a value.
    #[error("`{0}` is constant, and cannot hold this value")]
    Constant(String),
    /// The simulator has no memory there.
    #[error("the address {0:#x} lies past the end of the simulator's memory")]
    OutOfReach(u64),
    /// The instruction touches more memory than is compared.
    #[error("this instruction touches more than {0} pages of memory")]
    TooManyPages(usize),
    /// Nothing says what the instruction does.
    #[error("this instruction has no `Semantics`, so its result cannot be checked")]
    NoSemantics,
    /// The host has no room for the machine.
    #[error("there is no memory to run this instruction in")]
    NoRoom,
}

/// One place in which an instruction does not leave what its golden result says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResultDifference {
    /// As `a0`, `[0x1004]` or `the ending`.
    pub place: String,
    /// What the line says, or else what the place held before.
    pub expected: String,
    /// What the instruction leaves.
    pub got: String,
    /// Whether the line names the place after its arrow.
    pub is_listed: bool,
}

impl fmt::Display for ResultDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, expected, got, is_listed } = self;
        write!(f, "{place}: expected {}{expected}, got {got}", if *is_listed { "" } else { "no change from " })
    }
}
