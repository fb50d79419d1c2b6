//! The arithmetic operations, worked out in integers.

use super::format::{Fields, Format, Real};
use super::rounding::{round, shift_sticky, Rounding};
use super::DIVIDE_BY_ZERO;

#[inline(never)]
pub(super) fn add<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    if a.is_ordinary() && b.is_ordinary() {
        sum(term(a), term(b), mode, flags)
    } else {
        special_sum(a, b, mode, flags)
    }
}

#[inline(never)]
pub(super) fn mul<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    if a.is_ordinary() && b.is_ordinary() {
        round(narrow(product(a, b)), mode, flags)
    } else {
        special_product(a, b, flags)
    }
}

#[inline(never)]
pub(super) fn fma<F: Format>(a: F, b: F, c: F, mode: Rounding, flags: &mut u8) -> F {
    if !(a.is_ordinary() && b.is_ordinary()) {
        special_sum(special_product(a, b, flags), c, mode, flags)
    } else if c.is_ordinary() {
        sum(product(a, b), term(c), mode, flags)
    } else if c.is_zero() {
        mul(a, b, mode, flags)
    } else if c.is_nan() {
        F::nan(c.is_signaling(), flags)
    } else {
        c
    }
}

#[inline(never)]
pub(super) fn div<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    let negative = a.is_negative() != b.is_negative();
    if a.is_ordinary() && b.is_ordinary() {
        let (a, b) = (a.unpack(), b.unpack());
        let (dividend, divisor) = (u128::from(a.significand) << 63, u128::from(b.significand));
        let quotient = dividend / divisor;
        let significand = quotient as u64 | u64::from(quotient * divisor != dividend);
        round(Real { negative, exponent: a.exponent - b.exponent - 63, significand }, mode, flags)
    } else if a.is_nan() || b.is_nan() {
        F::nan(a.is_signaling() || b.is_signaling(), flags)
    } else if a.magnitude() == b.magnitude() {
        // Two zeros, or two infinities.
        F::nan(true, flags)
    } else if a.is_zero() || b.is_infinite() {
        F::with_sign(negative, 0)
    } else {
        if a.is_finite() {
            *flags |= DIVIDE_BY_ZERO;
        }
        F::with_sign(negative, F::INFINITY)
    }
}

/// The square root of `a`.
#[inline(never)]
pub fn sqrt<F: Format>(a: F, mode: Rounding, flags: &mut u8) -> F {
    if a.is_nan() {
        return F::nan(a.is_signaling(), flags);
    }
    if a.is_negative() && !a.is_zero() {
        return F::nan(true, flags);
    }
    if !a.is_ordinary() {
        return a;
    }
    let Real { exponent, significand, .. } = a.unpack();
    // The exponent must be even to be halved. The bit that this shifts out is zero.
    let odd = exponent & 1;
    let (exponent, square) = (exponent + odd, significand >> odd);
    let (exponent, significand) = if F::FRACTION + 3 <= 32 {
        let root = square.isqrt();
        (exponent / 2, root | u64::from(root * root != square))
    } else {
        let square = u128::from(square) << 64;
        let root = square.isqrt();
        (exponent / 2 - 32, root as u64 | u64::from(root * root != square))
    };
    round(Real { negative: false, exponent, significand }, mode, flags)
}

/// `a + b`, where one of them is zero, infinite or a NaN.
fn special_sum<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    let opposite = a.into() ^ b.into() == F::SIGN;
    if a.is_nan() || b.is_nan() {
        F::nan(a.is_signaling() || b.is_signaling(), flags)
    } else if opposite && a.is_infinite() {
        F::nan(true, flags)
    } else if opposite {
        cancelled(mode)
    } else if a.magnitude() > b.magnitude() {
        a
    } else {
        b
    }
}

/// `a * b`, where one of them is zero, infinite or a NaN. So is the result, and it is exact.
fn special_product<F: Format>(a: F, b: F, flags: &mut u8) -> F {
    let (zero, infinite) = (a.is_zero() || b.is_zero(), a.is_infinite() || b.is_infinite());
    if a.is_nan() || b.is_nan() || (zero && infinite) {
        F::nan(a.is_signaling() || b.is_signaling() || (zero && infinite), flags)
    } else {
        F::with_sign(a.is_negative() != b.is_negative(), if zero { 0 } else { F::INFINITY })
    }
}

/// The sum of a number and its negation.
#[inline]
fn cancelled<F: Format>(mode: Rounding) -> F {
    F::with_sign(mode == Rounding::Down, 0)
}

/// An ordinary number as a term of [`sum`].
#[inline(always)]
fn term<F: Format>(a: F) -> Real<u128> {
    let Real { negative, exponent, significand } = a.unpack();
    Real { negative, exponent: exponent - 62, significand: u128::from(significand) << 62 }
}

/// The exact product of two ordinary numbers, as a term of [`sum`].
#[inline(always)]
fn product<F: Format>(a: F, b: F) -> Real<u128> {
    let (a, b) = (a.unpack(), b.unpack());
    Real {
        negative: a.negative != b.negative,
        exponent: a.exponent + b.exponent + 2,
        significand: u128::from(a.significand >> 2) * u128::from(b.significand),
    }
}

/// Adds two terms, each with its leading bit at 124 or 125 and its low 20 bits clear.
///
/// So aligning them loses bits only when they are too far apart to cancel, and one sticky bit is then enough.
#[inline(always)]
fn sum<F: Format>(a: Real<u128>, b: Real<u128>, mode: Rounding, flags: &mut u8) -> F {
    let (high, low) = if a.exponent >= b.exponent { (a, b) } else { (b, a) };
    let aligned = shift_sticky(low.significand, high.exponent.abs_diff(low.exponent)) as i128;
    let total = high.significand as i128 + if high.negative == low.negative { aligned } else { -aligned };
    if total == 0 {
        return cancelled(mode);
    }
    let negative = high.negative != (total < 0);
    round(narrow(Real { negative, exponent: high.exponent, significand: total.unsigned_abs() }), mode, flags)
}

/// Keeps the leading 64 bits, the last of them sticky.
#[inline(always)]
fn narrow(Real { negative, exponent, significand }: Real<u128>) -> Real {
    let shift = significand.leading_zeros();
    let wide = significand << shift;
    Real {
        negative,
        exponent: exponent + 64 - shift as i32,
        significand: (wide >> 64) as u64 | u64::from(wide as u64 != 0),
    }
}
