//! How compiled code keeps the value of a register that is in one instruction's `Defs` and another's `Uses`.
//! `isakit cc` and the exported header agree on it, so their objects can be linked together.

use core::fmt;

/// The name of the variable that holds the value of the register with this `AsmName`.
#[derive(Clone, Copy, Debug)]
pub struct Variable<R>(pub R);

impl<R: fmt::Display> fmt::Display for Variable<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "__isakit_{}", self.0)
    }
}

/// What a statement does with the value. It stands in the object file as a relocation that changes nothing, against the
/// variable, with this number as its addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It takes the value from the variable.
    Loads,
    /// Its result goes to the variable.
    Stores,
    /// It has a value in the register that is not the carried one.
    Overwrites,
    /// It reads the register itself.
    Reads,
    /// From here on, the register stands for the variable.
    Opens,
    /// Up to here.
    Closes,
}

impl Mark {
    /// The mark that a relocation's addend stands for.
    pub fn from_addend(addend: i64) -> Option<Self> {
        [Self::Loads, Self::Stores, Self::Overwrites, Self::Reads, Self::Opens, Self::Closes]
            .into_iter()
            .find(|&mark| mark as i64 == addend)
    }

    /// The directive that marks the next instruction.
    pub fn directive(self, register: impl fmt::Display) -> impl fmt::Display {
        Directive(self, Variable(register))
    }
}

struct Directive<R>(Mark, Variable<R>);

impl<R: fmt::Display> fmt::Display for Directive<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".reloc ., R_RISCV_NONE, {}+{}", self.1, self.0 as u8)
    }
}
