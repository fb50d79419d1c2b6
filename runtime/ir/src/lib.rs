//! The intermediate representation: what an instruction means, as typed bit-vector code with effects.
//!
//! The generator checks code blocks into a [`Body`], and lowers operands, encodings and Pats into more of them with a
//! [`Builder`]. The [`Interpreter`] runs any of these on numbers, and [`term::Terms::execute`] on terms.
//!
//! This crate serves isakit's other crates. It is no part of the API, and may change in any release.

#![expect(missing_docs, reason = "an internal crate, whose plain items need no words")]

mod body;
pub mod constraints;
mod eval;
pub mod hardware_loop;
mod instruction_set;
mod rewrite;
pub mod term;
pub mod timing;

pub use body::builder::{Builder, Variable};
pub use body::effect::{Cause, Effect, Effects, Float, Interrupt, State, StateId, Trapping, World};
pub use body::expr::{Body, Expr, FunctionId, Kind, Local, LocalId, MOST_ROUNDS, Node, Statement};
pub use body::library::{Helper, Library};
pub use body::operation::{Binary, Comparison, Sign, Unary};
pub use body::width::Width;
pub use eval::float::Operation as FloatOperation;
pub use eval::{Cell, Detached, Halt, Interpreter, Machine};
pub use instruction_set::{Boxing, Csr, InstructionSet, OperandOf};
pub use rewrite::{Quantity, Rewrite, Role, Steps, Subject};
