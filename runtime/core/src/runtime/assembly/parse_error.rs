//! Why a line is no instruction, and where.

use core::fmt;
use core::ops::Range;

use super::super::isa::encoding::EncodeError;
use super::super::isa::operand::{Operand, OperandKind};
use super::form::Form;

/// The kinds of [`ParseError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// No instruction or alias has the mnemonic.
    UnknownMnemonic,
    /// An operand names a label that there is not.
    UndefinedSymbol,
    /// The operands are not written as the instruction's are.
    Syntax,
    /// The operands are well written, and cannot be encoded.
    Value,
}

#[derive(Clone, Copy)]
pub(crate) enum Problem {
    UnknownMnemonic,
    Text(&'static str),
    Operand(&'static Operand),
    Trailing,
    Undefined,
    Relocation,
    Arithmetic(&'static str),
    TooLarge,
    Label(&'static Operand),
    Encode(EncodeError),
    /// A number in hex or binary is out of range, and has the bits of this negative one.
    BitPattern(EncodeError, i64),
}

/// Why a line of assembly is refused.
#[derive(Clone)]
pub struct ParseError {
    pub(crate) problem: Problem,
    pub(crate) span: Range<usize>,
    /// The form that came nearest.
    pub(crate) form: Option<&'static Form>,
}

impl ParseError {
    pub(crate) fn new(problem: Problem, span: Range<usize>) -> Self {
        Self { problem, span, form: None }
    }

    /// The kind of fault.
    pub fn kind(&self) -> ParseErrorKind {
        match self.problem {
            Problem::UnknownMnemonic => ParseErrorKind::UnknownMnemonic,
            Problem::Undefined => ParseErrorKind::UndefinedSymbol,
            Problem::TooLarge | Problem::Label(_) | Problem::Encode(_) | Problem::BitPattern(..) => {
                ParseErrorKind::Value
            }
            _ => ParseErrorKind::Syntax,
        }
    }

    /// The bytes of the line that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The message, which names the text that was `found` at the span unless that is empty.
    pub(crate) fn explain(&self, f: &mut dyn fmt::Write, found: &str) -> fmt::Result {
        match self.problem {
            Problem::UnknownMnemonic => return f.write_str("unknown mnemonic"),
            Problem::Undefined => return f.write_str("undefined label"),
            Problem::Relocation => return f.write_str("only a linker can work this out: write the number"),
            Problem::Arithmetic(why) => return f.write_str(why),
            Problem::TooLarge => return f.write_str("this number is out of range: no operand is that wide"),
            Problem::Label(operand) => return write!(f, "`{}` takes a number, not a label", operand.name),
            Problem::Encode(error) => return write!(f, "{error}"),
            Problem::BitPattern(error, meant) => return write!(f, "{error}; did you mean {meant}?"),
            Problem::Text(text) => write!(f, "expected `{text}`")?,
            Problem::Trailing => f.write_str("expected the end of the line")?,
            Problem::Operand(Operand { name, ty, .. }) => {
                let what = match ty.kind {
                    OperandKind::Register => "a register",
                    OperandKind::Immediate => "a constant",
                    OperandKind::PcRelative => "a label or a distance",
                    OperandKind::Keyword => "a name",
                };
                write!(f, "expected {what} for `{name}` ({})", ty.legal)?;
            }
        }
        if !found.is_empty() {
            write!(f, ", not `{found}`")?;
        }
        self.form.map_or(Ok(()), |form| write!(f, ": the syntax is `{form}`"))
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain(f, "")
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParseError({:?}: {self})", self.span)
    }
}

impl PartialEq for ParseError {
    fn eq(&self, other: &Self) -> bool {
        self.kind() == other.kind() && self.span == other.span
    }
}

impl core::error::Error for ParseError {}
