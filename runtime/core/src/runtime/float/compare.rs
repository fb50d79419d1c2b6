//! Comparisons, and the lesser and greater of two numbers.

use super::format::{Fields, Format};
use super::INVALID;

/// Whether `a` equals `b`. Only a signaling NaN is invalid.
#[inline]
pub fn eq<F: Format>(a: F, b: F, flags: &mut u8) -> bool {
    ordered(a, b, Invalid::SignalingNan, flags) && rank(a) == rank(b)
}

/// Whether `a` is less than `b`. Any NaN is invalid.
#[inline]
pub fn lt<F: Format>(a: F, b: F, flags: &mut u8) -> bool {
    ordered(a, b, Invalid::AnyNan, flags) && rank(a) < rank(b)
}

/// Whether `a` is at most `b`. Any NaN is invalid.
#[inline]
pub fn le<F: Format>(a: F, b: F, flags: &mut u8) -> bool {
    ordered(a, b, Invalid::AnyNan, flags) && rank(a) <= rank(b)
}

/// IEEE 754's minimumNumber: a number wins over a NaN, and -0 is less than +0.
#[inline]
pub fn min<F: Format>(a: F, b: F, flags: &mut u8) -> F {
    choose(a, b, precedes(a, b), flags)
}

/// IEEE 754's maximumNumber: a number wins over a NaN, and +0 is greater than -0.
#[inline]
pub fn max<F: Format>(a: F, b: F, flags: &mut u8) -> F {
    choose(a, b, precedes(b, a), flags)
}

/// Which operands make a comparison invalid.
#[derive(PartialEq)]
enum Invalid {
    SignalingNan,
    AnyNan,
}

#[inline]
fn ordered<F: Format>(a: F, b: F, invalid: Invalid, flags: &mut u8) -> bool {
    let unordered = a.is_nan() || b.is_nan();
    if unordered && (invalid == Invalid::AnyNan || a.is_signaling() || b.is_signaling()) {
        *flags |= INVALID;
    }
    !unordered
}

/// An integer that compares as the number does, the same for both zeros.
#[inline]
fn rank<F: Format>(a: F) -> i64 {
    let magnitude = a.magnitude() as i64;
    if a.is_negative() {
        -magnitude
    } else {
        magnitude
    }
}

#[inline]
fn precedes<F: Format>(a: F, b: F) -> bool {
    (rank(a), !a.is_negative()) < (rank(b), !b.is_negative())
}

/// `a` if `first` says so and otherwise `b`, but never a NaN where there is a number.
#[inline]
fn choose<F: Format>(a: F, b: F, first: bool, flags: &mut u8) -> F {
    let first = if ordered(a, b, Invalid::SignalingNan, flags) { first } else { b.is_nan() };
    let chosen = if first { a } else { b };
    if chosen.is_nan() {
        F::nan(false, flags)
    } else {
        chosen
    }
}
