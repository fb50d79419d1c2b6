//! What a generated crate tells of its instructions and registers: the results of `Inst::effects` and `Inst::operands`.

mod effects;
mod operand;
mod register;
#[doc(hidden)]
pub mod tables;

pub use effects::{Effects, Flow, UnknownEffects};
pub use operand::OperandValue;
pub use register::{InState, NamedRegister, Register, UnknownRegister};
