//! One operand of an instruction, with its value.

use core::fmt;

use super::super::isa::operand::{Operand, OperandKind};
use super::tables::RegisterFile;
use super::NamedRegister;

/// An operand with its value. It displays as in assembly.
#[derive(Clone, Copy)]
pub struct OperandValue {
    pub(super) operand: &'static Operand,
    pub(super) file: Option<&'static RegisterFile>,
    pub(super) value: i64,
    pub(super) is_input: bool,
    pub(super) is_output: bool,
}

impl OperandValue {
    /// Its name in the definitions, without the `$`.
    pub fn name(self) -> &'static str {
        self.operand.name
    }

    /// How it is written.
    pub fn kind(self) -> OperandKind {
        self.operand.ty.kind
    }

    /// An immediate as it is written, or a register's number.
    pub fn value(self) -> i64 {
        self.value
    }

    /// The register as a value of an enum such as `Gpr`, if it is a register of that file.
    pub fn register<R: NamedRegister>(self) -> Option<R> {
        self.file.filter(|&file| core::ptr::eq(file, R::file())).and_then(|_| R::numbered(self.value as usize))
    }

    /// Whether it is in the instruction's `ins`. A tied operand is both an input and an output.
    pub fn is_input(self) -> bool {
        self.is_input
    }

    /// Whether it is in the instruction's `outs`.
    pub fn is_output(self) -> bool {
        self.is_output
    }
}

impl fmt::Display for OperandValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.operand.ty.name_of(self.value) {
            Some(name) => f.pad(name),
            None => fmt::Display::fmt(&self.value, f),
        }
    }
}

impl fmt::Debug for OperandValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.name())
    }
}
