//! What checking a golden file finds.

use std::fmt;

use isakit_runtime::{DecodeError, Encoding};

use super::ResultFault;
use crate::{ByteList, Coverage, Field, HexError, Located, Refused};

/// The result for one golden file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How many vectors were read.
    pub vectors: usize,
    /// How many of them passed.
    pub passed: usize,
    /// How many of the vectors are results. A line with bytes and a result is two vectors.
    pub results: usize,
    /// How many of those passed.
    pub results_passed: usize,
    /// How many rows at the top of a table were taken for titles.
    pub title_rows: usize,
    /// The lines that failed or were not understood, in order.
    pub faults: Vec<Located<Fault>>,
    /// The lines that check less than they seem to.
    pub cautions: Vec<Located<Caution>>,
    /// The bits that the vectors which passed have shown.
    #[doc(hidden)]
    pub coverage: Coverage,
}

impl Outcome {
    /// Whether the file has a vector and no fault.
    pub fn has_passed(&self) -> bool {
        self.vectors > 0 && self.faults.is_empty()
    }
}

/// Why a line of a golden file fails.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The line is in no known form.
    #[error("this line is not understood")]
    NotUnderstood,
    /// The bytes cannot be read.
    #[error(transparent)]
    Hex(HexError),
    /// There are no bytes, or more than an instruction can have.
    #[error("an instruction has 1 to 8 bytes, and here are {0}")]
    Length(usize),
    /// An instruction stands alone.
    #[error("this instruction has no golden bytes")]
    NoBytes,
    /// Bytes stand alone.
    #[error("these bytes belong to no instruction")]
    NoInstruction,
    /// A branch from a listing has lost the address that its target is measured from.
    #[error("this branch gives its target's address, and not its own: keep the listing's first column")]
    NoAddress,
    /// The instruction does not assemble.
    #[error("{refused}")]
    #[non_exhaustive]
    Refused {
        /// Why not.
        refused: Refused,
        /// What the golden bytes decode as, if they do.
        decoded: Option<String>,
    },
    /// The instruction assembles to other bytes.
    #[error("`{}` does not assemble to its golden bytes", .0.text)]
    Mismatch(Box<Mismatch>),
    /// The instruction assembles to its bytes, and they do not decode to it.
    #[error("`{}` assembles to its golden bytes, and they do not decode to it", .0.text)]
    OneWay(Box<Mismatch>),
    /// An instruction that must be refused assembles.
    #[error("this line must be refused, and it assembles to {}", ByteList(.0.as_bytes()))]
    Accepted(Encoding),
    /// An instruction is refused, in other words than the line expects.
    #[error("this line is refused, but the message does not contain `{expected}`")]
    #[non_exhaustive]
    OtherReason {
        /// The words that the line expects.
        expected: String,
        /// The refusal.
        refused: Refused,
    },
    /// Bytes that must not decode do.
    #[error("these bytes must not decode, and they decode as `{0}`")]
    Decodes(String),
    /// A line or a row holds two vectors.
    #[error("this line has a second instruction with bytes: give each vector a line of its own")]
    SecondVector,
    /// An instruction takes several cells of a table.
    #[error("this instruction is spread over several cells: put its mnemonic and operands in one")]
    Spread,
    /// Fixups cover all the bytes of a file, and it has no line that must be refused.
    #[error("this file checks no bit, as all its bytes are under fixups: add a line with a number for its symbol")]
    NoBitChecked,
    /// A row of a table has two words for its instruction.
    #[error("two columns of instruction words disagree: {} and {}", .0[0], .0[1])]
    Disagreement(Box<[ColumnWord; 2]>),
    /// Bytes are followed by more.
    #[error("this line has a second list of bytes: keep one, or put a remark in a comment of its own")]
    SecondBytes,
    /// The bytes have fixup letters, and the instruction has nothing that a fixup could fill.
    #[error("this line has fixup letters but names no symbol: write each byte as two hex digits")]
    NeedlessFixup,
    /// A result is wrong, or cannot be read.
    #[error(transparent)]
    Result(ResultFault),
    /// A result stands alone.
    #[error("this result belongs to no instruction: put it on the instruction's line")]
    LoneResult,
}

/// A word in one column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnWord {
    /// The column, counted from 1.
    pub number: usize,
    /// The title over the column.
    pub heading: Option<String>,
    /// The word as it is written.
    pub word: String,
}

impl fmt::Display for ColumnWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` in column {}", self.word, self.number)?;
        self.heading.as_ref().map_or(Ok(()), |heading| write!(f, " (`{heading}`)"))
    }
}

impl Fault {
    /// Whether it is about an instruction word that is there, in a form that cannot be used.
    pub(super) fn is_spoilt_word(&self) -> bool {
        matches!(self, Self::Hex(HexError::Reformatted(_) | HexError::Decimal(_) | HexError::Binary))
    }
}

/// How a golden line and the backend differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The instruction as the line has it.
    pub text: String,
    /// The instruction that it assembles to.
    pub opcode: usize,
    /// The line's bytes. Bits under a fixup are taken from `assembled`.
    pub golden: Encoding,
    /// The backend's bytes.
    pub assembled: Encoding,
    /// The bits that differ, by field. There are none if the lengths differ.
    pub fields: Vec<Field>,
    /// What the golden bytes decode as.
    pub decoded: Result<String, DecodeError>,
}

/// A line that passes, or is no vector, and checks less than it seems to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Caution {
    /// The line has bytes, but as data or an unknown word.
    #[error("this line names no instruction, so its bytes are not checked")]
    NoInstruction,
    /// A fixup lies over the whole word.
    #[error("every bit of this line is under a fixup, so none is checked")]
    NothingChecked,
    /// A byte such as `0x01'A'` of a compressed instruction differs in bits that the symbol may not fill.
    #[error("`{}` differs from its golden bytes under a fixup, in bits that the symbol does not fill", .0.text)]
    UnderFixup(Box<Mismatch>),
    /// The bytes of a branch have fixup letters, and its target is no symbol.
    #[error(
        "this line has fixup letters but names no symbol, and the bits under them are not checked: write them in hex"
    )]
    FixupWithoutSymbol,
    /// A column's heading says that it holds no instruction words, and its numbers are much like them.
    #[error("this column is not checked, as its heading says that it holds no instruction words")]
    UncheckedColumn,
    /// A comment starts as a result does, and has no arrow.
    #[error("this result is not checked, as it has no `->` between its inputs and its outputs")]
    NoArrow,
    /// A comment has a result's values and arrow, and does not say that it is one.
    #[error("this remark is not checked: start it with `result:` if it is one")]
    NoKeyword,
    /// A table has columns of inputs, and none of results.
    #[error("these inputs are not used, as no column gives a result: head that column `Result`, or as in `rd out`")]
    NoOutputColumn,
}
