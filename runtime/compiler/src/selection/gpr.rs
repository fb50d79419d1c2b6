//! The integer registers, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Sub};

use isakit_runtime::Backend;
use isakit_runtime::rule::Role;

use crate::register::{Bank, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpr(u8);

impl Gpr {
    pub const COUNT: usize = 32;
    pub const ZERO: Self = Self(0);

    pub fn new(number: i64) -> Self {
        Self(number as u8 % Self::COUNT as u8)
    }

    pub fn number(self) -> i64 {
        self.0.into()
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gprs(u32);

impl Gprs {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    pub(crate) fn such_that(backend: Backend, test: impl Fn(Register) -> bool) -> Self {
        Register::all(backend, Bank::Integer).filter(|&it| test(it)).map(|it| Gpr::new(it.number)).collect()
    }

    pub fn with_role(backend: Backend, role: Role) -> Self {
        Self::such_that(backend, |register| register.is(role))
    }

    pub fn has(self, register: Gpr) -> bool {
        self & register.into() != Self::NONE
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// By number.
    pub fn iter(self) -> impl Iterator<Item = Gpr> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| Gpr(bits.trailing_zeros() as u8))
    }
}

impl From<Gpr> for Gprs {
    fn from(register: Gpr) -> Self {
        Self(1 << register.0)
    }
}

impl FromIterator<Gpr> for Gprs {
    fn from_iter<T: IntoIterator<Item = Gpr>>(registers: T) -> Self {
        registers.into_iter().fold(Self::NONE, |all, register| all | register.into())
    }
}

impl BitOr for Gprs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Gprs {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Gprs {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Gprs {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl Sub for Gprs {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self & !other
    }
}
