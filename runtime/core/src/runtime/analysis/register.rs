//! Registers of any file, as the places where values are kept.

use core::fmt;

use super::tables::RegisterFile;

/// A register of any file that keeps a value of its own. No two of them overlap, so they can be put in sets.
///
/// A pair is two of these, a register inside a wider one is the wider one, and a constant register is none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    index: usize,
    number: usize,
    file: &'static str,
    name: &'static str,
}

impl Register {
    #[doc(hidden)]
    pub const fn new(index: usize, file: &'static str, number: usize, name: &'static str) -> Self {
        Self { index, number, file, name }
    }

    /// Its position in `State::registers`, as for a set of bits.
    pub fn index(self) -> usize {
        self.index
    }

    /// The name of its file's largest class, as `GPR`. A register that is in no class gives its own record's name.
    pub fn file(self) -> &'static str {
        self.file
    }

    /// Its number in that file.
    pub fn number(self) -> usize {
        self.number
    }

    /// The name that assembly prints, as `a0`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The same register as a value of an enum such as `Gpr`, if it is of that file.
    pub fn to<R: NamedRegister>(self) -> Option<R> {
        R::numbered(self.number).filter(|_| R::file().name == self.file)
    }

    /// Whether it keeps some of the value of `other`.
    pub fn overlaps<R: NamedRegister>(self, other: R) -> bool {
        R::file().storage(other.own_number()).any(|part| part == self)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// The enum of a register file, such as `Gpr`. Only generated code implements it.
pub trait NamedRegister: Copy {
    #[doc(hidden)]
    fn file() -> &'static RegisterFile;

    #[doc(hidden)]
    fn own_number(self) -> usize;

    #[doc(hidden)]
    fn numbered(number: usize) -> Option<Self>;
}

/// What `State::get` and `State::set` take: a register's enum, or a [`Register`]. Only generated code implements it.
pub trait InState<S>: Copy {
    /// The narrowest unsigned integer that holds the register, or `u128` for a [`Register`].
    type Value;

    #[doc(hidden)]
    fn read_from(self, state: &S) -> Self::Value;

    #[doc(hidden)]
    fn write_to(self, state: &mut S, value: Self::Value);
}

/// A text is the name of no register of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownRegister {
    pub(super) file: &'static str,
}

impl fmt::Display for UnknownRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no register of `{}` has this name", self.file)
    }
}

impl core::error::Error for UnknownRegister {}
