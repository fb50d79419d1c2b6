//! The description of an instruction set: instructions, operands and encodings.

pub mod description;
pub mod encoding;
pub mod operand;
