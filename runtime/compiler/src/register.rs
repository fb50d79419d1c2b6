//! The registers that LLVM knows, with the roles that the definitions give them.

use std::fmt;

use isakit_runtime::Backend;
use isakit_runtime::rule::{Implicit, Role, Roles};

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
    /// Those of each half.
    roles: [Roles; 2],
}

impl Register {
    pub fn new(backend: Backend, bank: Bank, number: i64) -> Self {
        let own = backend.catalogue().registers.get().iter().filter(|it| it.is_float == (bank == Bank::Float));
        let roles = |number| own.clone().find(|it| it.number == number).map_or(Roles::default(), |it| it.roles);
        Self {
            bank,
            number,
            roles: [roles(number), if bank == Bank::Pair { roles(number + 1) } else { Roles::default() }],
        }
    }

    /// All of a bank, in the order of allocation.
    pub fn all(backend: Backend, bank: Bank) -> impl Iterator<Item = Self> {
        let own = backend.catalogue().registers.get().iter().filter(move |it| it.is_float == (bank == Bank::Float));
        let numbers = own.map(|it| it.number).filter(move |number| bank != Bank::Pair || number % 2 == 0);
        numbers.map(move |number| Self::new(backend, bank, number))
    }

    /// From an `AsmName`, such as `x10` or `f3`.
    pub fn named(backend: Backend, name: &str) -> Option<Self> {
        let bank =
            [("x", Bank::Integer), ("f", Bank::Float)].into_iter().find(|(letter, _)| name.starts_with(letter))?.1;
        Some(Self::new(backend, bank, name[1..].parse().ok().filter(|number| (0..32).contains(number))?))
    }

    /// Those of some `Uses` or `Defs` that are not in a register file of the user's own.
    pub fn among(backend: Backend, implicit: &[Implicit]) -> impl Iterator<Item = Self> {
        implicit.iter().filter_map(move |it| Self::named(backend, it.name.get()))
    }

    pub fn halves(self) -> impl Iterator<Item = Self> {
        let (bank, count) = if self.bank == Bank::Pair { (Bank::Integer, 2) } else { (self.bank, 1) };
        let halves = (self.number..).zip(self.roles).take(count);
        halves.map(move |(number, roles)| Self { bank, number, roles: [roles, Roles::default()] })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.halves().any(|own| other.halves().any(|half| half == own))
    }

    /// For a pair, whether either half is.
    pub fn is(self, role: Role) -> bool {
        self.roles.iter().any(|roles| roles.has(role))
    }

    pub fn is_missing(self, features: &Features) -> bool {
        self.is(Role::NotEmbedded) && features.has("e")
    }

    /// Whether LLVM leaves it alone in every function: by its role, by `-ffixed-xN`, or as a floating-point register
    /// where `-march` has none.
    pub fn is_reserved(self, features: &Features) -> bool {
        let is_fixed = || self.halves().any(|half| features.has(&format!("reserve-{half}")));
        if self.bank == Bank::Float { !features.has("f") } else { self.is(Role::Reserved) || is_fixed() }
    }

    /// Whether compiled code keeps a return address, a pointer of its own or an argument in it.
    pub fn has_duty(self) -> bool {
        [Role::Argument, Role::Reserved, Role::ReturnAddress, Role::FramePointer].into_iter().any(|role| self.is(role))
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.bank == Bank::Float { 'f' } else { 'x' }, self.number)
    }
}
