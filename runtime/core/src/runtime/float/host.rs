//! The operations that the host's own arithmetic can often answer, each falling back on the one in integers.
//!
//! The host rounds to nearest even and its flags are out of reach. So its result stands only in that mode, when
//! inexact is raised already, and when the result itself shows that no other exception occurred.

use super::format::{Fields, Format};
use super::{arithmetic, conversion, Rounding, INEXACT};

/// Whether the host is known to round each operation once, to the format's own precision. The x87 does not.
const CONFORMS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

#[inline(always)]
fn host_rounds(mode: Rounding, flags: u8) -> bool {
    CONFORMS && mode == Rounding::NearestEven && flags & INEXACT != 0
}

/// Whether `result` rules out every exception but inexact. The least normal number may come of an underflow.
#[inline(always)]
fn is_unexceptional<F: Format>(result: F) -> bool {
    (F::MIN_NORMAL + 1..F::INFINITY).contains(&result.magnitude())
}

/// Runs `exact` on flags of its own, so that the caller's need no address and can stay in a register.
#[inline(always)]
fn fall_back<F>(flags: &mut u8, exact: impl FnOnce(&mut u8) -> F) -> F {
    let mut raised = 0;
    let result = exact(&mut raised);
    *flags |= raised;
    result
}

/// `a + b`.
#[inline]
pub fn add<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    let sum = F::from_host(a.to_host() + b.to_host());
    // A tiny sum is exact, so it never underflows.
    if host_rounds(mode, *flags) && sum.is_finite() {
        return sum;
    }
    fall_back(flags, |flags| arithmetic::add(a, b, mode, flags))
}

/// `a - b`.
#[inline]
pub fn sub<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    add(a, F::from_low_bits(b.into() ^ F::SIGN), mode, flags)
}

/// `a * b`.
#[inline]
pub fn mul<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    let product = F::from_host(a.to_host() * b.to_host());
    if host_rounds(mode, *flags) && is_unexceptional(product) {
        return product;
    }
    fall_back(flags, |flags| arithmetic::mul(a, b, mode, flags))
}

/// `a / b`.
#[inline]
pub fn div<F: Format>(a: F, b: F, mode: Rounding, flags: &mut u8) -> F {
    let quotient = F::from_host(a.to_host() / b.to_host());
    if host_rounds(mode, *flags) && is_unexceptional(quotient) {
        return quotient;
    }
    fall_back(flags, |flags| arithmetic::div(a, b, mode, flags))
}

/// `a * b + c`, rounded once. Infinity times zero is invalid even if `c` is a quiet NaN.
#[inline]
pub fn fma<F: Format>(a: F, b: F, c: F, mode: Rounding, flags: &mut u8) -> F {
    if host_rounds(mode, *flags) {
        let fused = if F::FRACTION == <u32 as Format>::FRACTION { fused_singles } else { fused_doubles };
        let result = fused(double(a), double(b), double(c)).map(F::nearest);
        if let Some(result) = result.filter(|&result| is_unexceptional(result)) {
            return result;
        }
    }
    fall_back(flags, |flags| arithmetic::fma(a, b, c, mode, flags))
}

/// A double that rounds to the same normal single as `a * b + c` does.
///
/// A product of singles is exact in double precision. Rounding the sum twice can only go wrong when the first
/// rounding lands halfway between two singles.
#[inline(always)]
fn fused_singles(a: f64, b: f64, c: f64) -> Option<f64> {
    const HALF: u64 = 1 << (<u64 as Format>::FRACTION - <u32 as Format>::FRACTION - 1);
    let sum = a * b + c;
    (sum.to_bits() & (2 * HALF - 1) != HALF).then_some(sum)
}

/// `a * b + c`, rounded once. An overflow on the way gives an infinity or a NaN.
///
/// Dekker's product and Knuth's sum give the exact value as `sum` plus two errors. If one is zero, adding them is
/// exact. Otherwise nothing cancelled, and they come to at most 1.5 ulps of `sum`. Rounding them then matters only if
/// it lands where the last addition ties, which is at a multiple of a quarter ulp: a number of three significant bits.
#[inline(always)]
fn fused_doubles(a: f64, b: f64, c: f64) -> Option<f64> {
    /// Safely above 2^-969, under which the product's error may underflow.
    const LEAST_PRODUCT: f64 = 1e-280;
    let halves = |whole: f64| {
        let scaled = whole * f64::from((1 << 27) + 1);
        let high = scaled - (scaled - whole);
        (high, whole - high)
    };
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let product = a * b;
    let product_error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
    let sum = product + c;
    let c_rounded = sum - product;
    let sum_error = (product - (sum - c_rounded)) + (c - c_rounded);
    let error = sum_error + product_error;
    let is_short = error.to_bits().trailing_zeros() >= <u64 as Format>::FRACTION - 2;
    let is_safe = !is_short || sum_error == 0.0 || product_error == 0.0;
    (is_safe && product.abs() > LEAST_PRODUCT).then_some(sum + error)
}

/// `a` in another format.
#[inline]
pub fn convert<F: Format, G: Format>(a: F, mode: Rounding, flags: &mut u8) -> G {
    let result = G::nearest(double(a));
    let widens = CONFORMS && G::FRACTION >= F::FRACTION;
    if (widens || host_rounds(mode, *flags)) && is_unexceptional(result) {
        return result;
    }
    fall_back(flags, |flags| conversion::convert(a, mode, flags))
}

/// `value`, rounded.
#[inline]
pub fn from_signed<F: Format>(value: i64, mode: Rounding, flags: &mut u8) -> F {
    if holds::<F>(value.unsigned_abs()) {
        return F::nearest(value as f64);
    }
    fall_back(flags, |flags| conversion::from_integer(value < 0, value.unsigned_abs(), mode, flags))
}

/// `value`, rounded.
#[inline]
pub fn from_unsigned<F: Format>(value: u64, mode: Rounding, flags: &mut u8) -> F {
    if holds::<F>(value) {
        return F::nearest(value as f64);
    }
    fall_back(flags, |flags| conversion::from_integer(false, value, mode, flags))
}

/// Whether `F` has every integer up to `magnitude`, so that nothing is rounded.
#[inline(always)]
fn holds<F: Format>(magnitude: u64) -> bool {
    CONFORMS && magnitude <= 2 * F::MIN_NORMAL
}

#[inline(always)]
fn double<F: Format>(a: F) -> f64 {
    a.to_host().into()
}
