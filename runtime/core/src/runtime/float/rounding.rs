//! The rounding modes, and the one place where a real number becomes a floating-point one.

use super::format::{Fields, Format, Real};
use super::{INEXACT, OVERFLOW, UNDERFLOW};

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To nearest, ties to even: `rne`.
    NearestEven,
    /// Toward zero: `rtz`.
    TowardZero,
    /// Toward negative infinity: `rdn`.
    Down,
    /// Toward positive infinity: `rup`.
    Up,
    /// To nearest, ties away from zero: `rmm`.
    NearestAway,
}

impl Rounding {
    /// The mode that `frm` or an `rm` field selects, unless the value is reserved or means "dynamic".
    #[inline]
    pub fn from_bits(mode: u8) -> Option<Self> {
        match mode {
            0 => Some(Self::NearestEven),
            1 => Some(Self::TowardZero),
            2 => Some(Self::Down),
            3 => Some(Self::Up),
            4 => Some(Self::NearestAway),
            _ => None,
        }
    }

    /// Whether the magnitude `whole` plus `fraction` / 2^64 rounds to the next whole number.
    #[inline]
    pub(super) fn increments(self, negative: bool, whole: u64, fraction: u64) -> bool {
        const HALF: u64 = 1 << 63;
        if self == Self::NearestEven {
            return fraction > HALF - (whole & 1);
        }
        match (self, negative) {
            (Self::NearestAway, _) => fraction >= HALF,
            (Self::Down, true) | (Self::Up, false) => fraction != 0,
            _ => false,
        }
    }
}

/// Shifts right, and sets the lowest bit if any that was lost was set.
#[inline]
pub(super) fn shift_sticky(value: u128, shift: u32) -> u128 {
    let shift = shift.min(127);
    value >> shift | u128::from(value.trailing_zeros() < shift)
}

/// Rounds `value`. Its lowest bit may stand for lost ones, if it has at least two more bits than `F` keeps.
#[inline(always)]
pub(super) fn round<F: Format>(value: Real, mode: Rounding, flags: &mut u8) -> F {
    let split = |significand: u64| (significand >> (63 - F::FRACTION), significand << (F::FRACTION + 1));
    let negative = value.negative;
    let shift = value.significand.leading_zeros();
    let significand = value.significand << shift;
    let mut biased = value.exponent - shift as i32 + 63 + F::BIAS;
    let (mut whole, mut fraction) = split(significand);
    if biased < 1 {
        // Tininess is judged on the result that an unbounded exponent would give.
        let becomes_normal =
            biased == 0 && whole + 1 == 2 * F::MIN_NORMAL && mode.increments(negative, whole, fraction);
        (whole, fraction) = split(shift_sticky(significand.into(), (1 - biased) as u32) as u64);
        biased = 1;
        if fraction != 0 && !becomes_normal {
            *flags |= UNDERFLOW;
        }
    }
    if fraction != 0 {
        *flags |= INEXACT;
    }
    // The leading bit of `whole` adds one to the exponent field, and so does a carry out of it.
    let magnitude =
        ((biased as u64 - 1) << F::FRACTION) + whole + u64::from(mode.increments(negative, whole, fraction));
    if magnitude >= F::INFINITY {
        *flags |= OVERFLOW | INEXACT;
        return F::with_sign(negative, F::INFINITY - u64::from(!mode.increments(negative, 0, u64::MAX)));
    }
    F::with_sign(negative, magnitude)
}
