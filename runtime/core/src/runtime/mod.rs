//! The part of a backend that is the same for every instruction set.

// Paths in this folder are relative, because it is a module of other crates too.
// The backends that isakit's tools compile have no use for it.
#[cfg(not(isakit_tools))]
pub mod analysis;
mod assembly;
mod boundary;
mod execution;
#[doc(hidden)]
pub mod float;
mod isa;
mod pragmas;
mod selection;

pub use assembly::expression::Symbol;
pub use assembly::parse::{ParseOptions, Parsed, Targets};
pub use assembly::parse_error::{ParseError, ParseErrorKind};
pub use assembly::print::{PrintOptions, Radix};
pub use boundary::table::Table;
pub use execution::machine::{Machine, Trap};
pub use isa::description::{Decoded, Owner, RawInst, MAX_OPERANDS};
pub use isa::encoding::{ByteOrder, DecodeError, EncodeError, Encoding};
pub use isa::operand::OperandKind;
pub use pragmas::metadata::MetadataSink;
#[doc(hidden)]
pub use pragmas::schema::PragmaKind;
pub use pragmas::schema::{PragmaError, PragmaValue};
pub use selection::sema::{Argument, SemaError};
#[doc(hidden)]
pub use selection::{dag, rule};

/// What only generated code and isakit's own tools use. It changes from version to version.
#[doc(hidden)]
pub mod internal {
    pub use super::assembly::expression::is_word;
    pub use super::assembly::form::{Alias, Arg, Form, Printed};
    pub use super::assembly::parse::Only;
    pub use super::boundary::ffi::{Callback, Maybe, Sink, Slice, Symbols, Text};
    pub use super::boundary::pragmas::{ParameterRecord, PragmaRecord, RawValue, MOST_VALUES};
    pub use super::boundary::table::{InstructionRecord, OperandRecord, Verdict};
    pub use super::execution::bus::{natural_alignment, Answer, Bus, Purpose, Request, Span, Spans};
    pub use super::execution::engine::{Prepared, Semantics};
    pub use super::execution::guest::{page, Guest};
    pub use super::execution::hart::{Bank, BankRecord, Execution, Hart, Rules, Stop, Stored, Tally, Visit};
    pub use super::execution::machine::rounding;
    pub use super::execution::step::{Core, Step};
    pub use super::isa::description::{Expansion, FieldName, Instruction, Isa, RegisterPicks, Spelling};
    pub use super::isa::operand::{Name, Operand, OperandType};
    pub use super::pragmas::metadata::{NodeMatch, NodeText};
    pub use super::pragmas::schema::{Accepts, PragmaParameter, PragmaSchema};
    pub use super::selection::sema::Parameter;
}
