//! The integers that a lane can hold, and those that a number can be.

use isakit_ir::Sign;

/// A way of reading some low bits as an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    pub bits: u32,
    pub sign: Sign,
}

impl Reading {
    pub fn signed(bits: u32) -> Self {
        Self { bits, sign: Sign::Signed }
    }

    pub fn unsigned(bits: u32) -> Self {
        Self { bits, sign: Sign::Unsigned }
    }

    pub fn both(bits: u32) -> [Self; 2] {
        [Self::signed(bits), Self::unsigned(bits)]
    }

    pub fn range(self) -> Range {
        let min = if self.sign == Sign::Signed { -1 << (self.bits - 1) } else { 0 };
        Range { min, max: min + (1 << self.bits) - 1 }
    }

    pub fn of(self, value: i128) -> i128 {
        let min = self.range().min;
        min + (value - min).rem_euclid(1 << self.bits)
    }

    pub fn either<T>(self, signed: T, unsigned: T) -> T {
        if self.sign == Sign::Signed { signed } else { unsigned }
    }
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub min: i128,
    pub max: i128,
}

impl Range {
    pub const ALL: Self = Self { min: i128::MIN, max: i128::MAX };

    /// The least that has all of these. One that comes near the ends of `i128` is all, so an end that has saturated
    /// is never taken for exact.
    pub fn over<const N: usize>(ends: [i128; N]) -> Self {
        let (min, max) = ends.into_iter().fold((i128::MAX, i128::MIN), |(min, max), it| (min.min(it), max.max(it)));
        if min < -1 << 100 || max > 1 << 100 { Self::ALL } else { Self { min, max } }
    }

    /// Of an operation that grows or falls with each operand.
    pub fn with(self, other: Self, op: impl Fn(i128, i128) -> i128) -> Self {
        Self::over([op(self.min, other.min), op(self.min, other.max), op(self.max, other.min), op(self.max, other.max)])
    }

    /// Of any operation on the bits of two numbers.
    pub fn of_bits(self, other: Self) -> Self {
        let widest = [self.min, self.max, other.min, other.max].into_iter().fold(0, |all, it| all | it.max(!it));
        let max = i128::MAX.unbounded_shr(widest.leading_zeros() - 1);
        Self::over([if self.min.min(other.min) < 0 { !max } else { 0 }, max])
    }

    pub fn fits(self, reading: Reading) -> bool {
        let whole = reading.range();
        whole.min <= self.min && self.max <= whole.max
    }
}
