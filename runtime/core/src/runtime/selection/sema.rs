//! The checks on a builtin's constant arguments.

use core::fmt;

use super::super::isa::description::{Instruction, Isa};
use super::super::isa::encoding::EncodeError;
use super::super::isa::operand::OperandType;

/// An argument of a builtin call, as the C compiler knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
#[non_exhaustive]
pub enum Argument {
    /// An integer constant expression, converted to the parameter's type.
    Constant(i64),
    /// Anything else.
    Variable,
}

/// A parameter of a builtin that some pattern needs as a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Parameter {
    pub builtin: &'static str,
    pub index: usize,
    /// The values that any of the patterns takes, in words.
    pub legal: &'static str,
}

impl Parameter {
    pub fn constant(self, arguments: &[Argument]) -> Result<i64, SemaError> {
        match arguments.get(self.index) {
            Some(&Argument::Constant(value)) => Ok(value),
            _ => Err(SemaError { parameter: self, fault: Fault::NotConstant }),
        }
    }

    /// Refuses a value that an operand of this type cannot hold.
    pub fn holds(self, value: i64, ty: &'static OperandType) -> Result<(), SemaError> {
        ty.accepts(value).then_some(()).ok_or(SemaError { parameter: self, fault: Fault::Type { value, ty } })
    }

    /// The error for a value that a pattern does not take.
    pub fn refuse(self, value: i64) -> SemaError {
        SemaError { parameter: self, fault: Fault::Value(value) }
    }

    /// The error for constants that break a pattern's `Condition`.
    pub fn breaks(self, condition: &'static str) -> SemaError {
        SemaError { parameter: self, fault: Fault::Condition(condition) }
    }

    /// Refuses the `known` operands of an instruction, as [`Isa::encodes`] does.
    pub fn encodes(self, isa: &Isa, instruction: &Instruction, known: &[Option<i64>]) -> Result<(), SemaError> {
        isa.encodes(instruction, known).map_err(|error| SemaError { parameter: self, fault: Fault::Encoding(error) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Value(i64),
    Type { value: i64, ty: &'static OperandType },
    NotConstant,
    Condition(&'static str),
    Encoding(EncodeError),
}

/// Why a builtin cannot be called with some arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemaError {
    parameter: Parameter,
    fault: Fault,
}

impl SemaError {
    /// The argument at fault, counted from 0. Where several are at fault together, the first of them.
    pub fn argument(&self) -> usize {
        self.parameter.index
    }

    /// Of two patterns' refusals, the one that says more: that of the pattern that came nearer to taking the call.
    #[doc(hidden)]
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        let progress = |error: &Self| match error.fault {
            Fault::NotConstant => (0, 0),
            Fault::Value(_) | Fault::Type { .. } => (1, error.parameter.index),
            Fault::Condition(_) | Fault::Encoding(_) => (2, 0),
        };
        if progress(&other) > progress(&self) {
            other
        } else {
            self
        }
    }
}

impl fmt::Display for SemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parameter { builtin, index, legal } = self.parameter;
        let position = index + 1;
        match self.fault {
            Fault::NotConstant => {
                write!(f, "argument {position} of `{builtin}` must be an integer constant expression: {legal}")
            }
            Fault::Type { value, ty } => ty.refuse(f, format_args!("argument {position} of `{builtin}`"), value, legal),
            Fault::Value(value) => {
                write!(f, "{value} is not allowed for argument {position} of `{builtin}`: it must be {legal}")
            }
            Fault::Condition(condition) => {
                write!(f, "these arguments break the condition of `{builtin}`: `{condition}`")
            }
            Fault::Encoding(error) => write!(f, "`{builtin}` cannot be called so: {error}"),
        }
    }
}

impl core::error::Error for SemaError {}
