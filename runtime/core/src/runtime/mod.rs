//! The part of a backend that is the same for every instruction set.

// Paths in this folder are relative, because it is a module of other crates too.
mod boundary;
#[doc(hidden)]
pub mod dag;
mod description;
mod encoding;
mod engine;
mod expression;
mod ffi;
#[doc(hidden)]
pub mod float;
mod form;
mod guest;
mod hart;
mod machine;
mod metadata;
mod operand;
mod parse;
mod parse_error;
mod pragma;
mod pragma_boundary;
mod print;
#[doc(hidden)]
pub mod rule;
mod sema;
mod step;

pub use boundary::Table;
pub use description::{Decoded, Owner, RawInst, MAX_OPERANDS};
pub use encoding::{ByteOrder, DecodeError, EncodeError, Encoding};
pub use expression::Symbol;
pub use machine::{Machine, Trap};
pub use metadata::MetadataSink;
pub use operand::OperandKind;
pub use parse::{ParseOptions, Parsed, Targets};
pub use parse_error::{ParseError, ParseErrorKind};
#[doc(hidden)]
pub use pragma::PragmaKind;
pub use pragma::{PragmaError, PragmaValue};
pub use print::{PrintOptions, Radix};
pub use sema::{Argument, SemaError};

/// What only generated code and isakit's own tools use. It changes from version to version.
#[doc(hidden)]
pub mod internal {
    pub use super::boundary::{InstructionRecord, OperandRecord, Verdict};
    pub use super::description::{Expansion, FieldName, Instruction, Isa, RegisterPicks, Spelling};
    pub use super::engine::{Prepared, Semantics};
    pub use super::ffi::{Maybe, Sink, Slice, Symbols, Text};
    pub use super::form::{Alias, Arg, Form, Printed};
    pub use super::guest::{page, Guest};
    pub use super::hart::{Bank, BankRecord, Execution, Hart, NameRecord, Stop, Stored};
    pub use super::machine::rounding;
    pub use super::metadata::{NodeMatch, NodeText};
    pub use super::operand::{Name, Operand, OperandType};
    pub use super::parse::Only;
    pub use super::pragma::{Accepts, PragmaParameter, PragmaSchema};
    pub use super::pragma_boundary::{ParameterRecord, PragmaRecord, RawValue, MOST_VALUES};
    pub use super::sema::Parameter;
    pub use super::step::{Core, Step};
}
