//! The registers that LLVM knows, and their roles in RISC-V's calling convention.

use std::fmt;

use isakit_runtime::rule::Implicit;

use crate::toolchain::Features;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bank {
    Integer,
    Pair,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Register {
    pub bank: Bank,
    pub number: i64,
}

impl Register {
    pub const RETURN_ADDRESS: Self = Self { bank: Bank::Integer, number: 1 };
    pub const STACK_POINTER: Self = Self { bank: Bank::Integer, number: 2 };
    pub const THREAD_POINTER: Self = Self { bank: Bank::Integer, number: 4 };
    pub const FRAME_POINTER: Self = Self { bank: Bank::Integer, number: 8 };

    /// From an `AsmName`, such as `x10` or `f3`.
    pub fn named(name: &str) -> Option<Self> {
        let bank =
            [("x", Bank::Integer), ("f", Bank::Float)].into_iter().find(|(letter, _)| name.starts_with(letter))?.1;
        Some(Self { bank, number: name[1..].parse().ok().filter(|number| (0..32).contains(number))? })
    }

    /// Those of some `Uses` or `Defs` that are not in a register file of the user's own.
    pub fn among(implicit: &[Implicit]) -> impl Iterator<Item = Self> {
        implicit.iter().filter_map(|it| Self::named(it.name.get()))
    }

    pub fn halves(self) -> impl Iterator<Item = Self> {
        let (bank, count) = if self.bank == Bank::Pair { (Bank::Integer, 2) } else { (self.bank, 1) };
        (self.number..self.number + count).map(move |number| Self { bank, number })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.halves().any(|own| other.halves().any(|half| half == own))
    }

    /// RV32E and RV64E have only 16 integer registers.
    pub fn is_missing(self, features: &Features) -> bool {
        self.bank != Bank::Float && self.number >= 16 && features.has("e")
    }

    /// Whether LLVM leaves it alone in every function: `zero`, `sp`, `gp`, `tp`, what `-ffixed-xN` names, and a
    /// floating-point register where `-march` has none.
    pub fn is_reserved(self, features: &Features) -> bool {
        let is_reserved = |half: Self| matches!(half.number, 0 | 2..=4) || features.has(&format!("reserve-{half}"));
        if self.bank == Bank::Float { !features.has("f") } else { self.halves().any(is_reserved) }
    }

    pub fn is_argument(self) -> bool {
        (10..18).contains(&self.number)
    }

    /// Whether compiled code keeps a return address, a pointer of its own or an argument in it.
    pub fn has_duty(self) -> bool {
        self.is_argument() || (self.bank != Bank::Float && matches!(self.number, 0..=4 | 8))
    }

    pub fn is_callee_saved(self) -> bool {
        matches!(self.number, 8 | 9 | 18..28)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.bank == Bank::Float { 'f' } else { 'x' }, self.number)
    }
}
