//! Conversions between the formats, and to and from integers.

use super::format::{Fields, Format, Real};
use super::rounding::{round, shift_sticky, Rounding};
use super::{INEXACT, INVALID};

#[inline(never)]
pub(super) fn convert<F: Format, G: Format>(a: F, mode: Rounding, flags: &mut u8) -> G {
    if a.is_ordinary() {
        round(a.unpack(), mode, flags)
    } else if a.is_nan() {
        G::nan(a.is_signaling(), flags)
    } else {
        G::with_sign(a.is_negative(), if a.is_zero() { 0 } else { G::INFINITY })
    }
}

#[inline(never)]
pub(super) fn from_integer<F: Format>(negative: bool, magnitude: u64, mode: Rounding, flags: &mut u8) -> F {
    if magnitude == 0 {
        return F::from_low_bits(0);
    }
    round(Real { negative, exponent: 0, significand: magnitude }, mode, flags)
}

/// `a` as a signed integer of `bits` bits, 2 to 64, with zeros above. It saturates, and a NaN gives the maximum.
#[inline]
pub fn to_signed<F: Format>(a: F, bits: u32, mode: Rounding, flags: &mut u8) -> u64 {
    let greatest = ones(bits) >> 1;
    to_integer(a, greatest + 1, greatest, mode, flags) & ones(bits)
}

/// `a` as an unsigned integer of `bits` bits, 2 to 64. It saturates, and a NaN gives the maximum.
#[inline]
pub fn to_unsigned<F: Format>(a: F, bits: u32, mode: Rounding, flags: &mut u8) -> u64 {
    to_integer(a, 0, ones(bits), mode, flags)
}

#[inline]
fn ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits.clamp(1, 64))
}

/// `a` in two's complement, held to at most `below` under zero and `above` over it.
#[inline(never)]
fn to_integer<F: Format>(a: F, below: u64, above: u64, mode: Rounding, flags: &mut u8) -> u64 {
    if a.is_zero() {
        return 0;
    }
    let negative = a.is_negative() && !a.is_nan();
    let signed = |magnitude: u64| if negative { magnitude.wrapping_neg() } else { magnitude };
    let limit = if negative { below } else { above };
    // Infinities and NaNs unpack as numbers far above 2^64.
    let Real { exponent, significand, .. } = a.unpack();
    if exponent <= 0 {
        let fixed_point = shift_sticky(u128::from(significand) << 64, exponent.unsigned_abs());
        let (whole, fraction) = ((fixed_point >> 64) as u64, fixed_point as u64);
        let magnitude = whole + u64::from(mode.increments(negative, whole, fraction));
        if magnitude <= limit {
            if fraction != 0 {
                *flags |= INEXACT;
            }
            return signed(magnitude);
        }
    }
    *flags |= INVALID;
    signed(limit)
}
