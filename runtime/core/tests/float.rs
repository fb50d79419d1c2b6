//! The IEEE 754 arithmetic against the host's when rounding to nearest even, and against worked values otherwise.

use fastrand::Rng;
use isakit_runtime::float::{self, Format, Rounding};

const INVALID: u8 = 16;
const DIVIDE_BY_ZERO: u8 = 8;
const OVERFLOW: u8 = 4;
const UNDERFLOW: u8 = 2;
const INEXACT: u8 = 1;

/// Random bits, rich in extreme exponents and in long runs of equal bits.
fn operand<F: Format>(rng: &mut Rng) -> F {
    let (bias, top) = (F::BIAS as u64, F::INFINITY >> F::FRACTION);
    let exponents =
        [0, rng.u64(0..4), top - rng.u64(0..3), bias - rng.u64(0..3), bias + rng.u64(0..66), rng.u64(0..top)];
    let run = u64::MAX >> rng.u32(0..64) << rng.u32(0..64);
    let fractions = [0, run, !run, rng.u64(..), rng.u64(..)];
    let magnitude = rng.choice(exponents).unwrap() << F::FRACTION | (rng.choice(fractions).unwrap() % F::MIN_NORMAL);
    F::from_low_bits(magnitude | (rng.u64(0..2) * F::SIGN))
}

/// Checks the result with inexact clear and with it set, since only the second may take the host's word for it.
#[track_caller]
fn check<F: Format>(host: F, operands: [u64; 3], operation: impl Fn(Rounding, &mut u8) -> F) {
    let expected = if host.into() & !F::SIGN > F::INFINITY { F::NAN } else { host.into() };
    let (mut clear, mut set) = (0, INEXACT);
    assert_eq!(operation(Rounding::NearestEven, &mut clear).into(), expected, "{operands:x?}");
    assert_eq!(operation(Rounding::NearestEven, &mut set).into(), expected, "{operands:x?}");
    assert_eq!(clear | INEXACT, set, "{operands:x?}");
}

macro_rules! agrees_with_the_host {
    ($name:ident, $bits:ty, $host:ty, $other:ty) => {
        #[test]
        fn $name() {
            let rng = &mut Rng::with_seed(754);
            for _ in 0..300_000 {
                let [a, b, c]: [$bits; 3] = [operand(rng), operand(rng), operand(rng)];
                let [x, y, z] = [a, b, c].map(<$host>::from_bits);
                let all = [a, b, c].map(Into::into);
                check((x + y).to_bits(), all, |mode, flags| float::add(a, b, mode, flags));
                check((x - y).to_bits(), all, |mode, flags| float::sub(a, b, mode, flags));
                check((x * y).to_bits(), all, |mode, flags| float::mul(a, b, mode, flags));
                check((x / y).to_bits(), all, |mode, flags| float::div(a, b, mode, flags));
                check(x.sqrt().to_bits(), all, |mode, flags| float::sqrt(a, mode, flags));
                for z in [z, -(x * y)] {
                    check(x.mul_add(y, z).to_bits(), all, |mode, flags| float::fma(a, b, z.to_bits(), mode, flags));
                }
                check((x as $other).to_bits(), all, |mode, flags| float::convert(a, mode, flags));

                let n = rng.i64(..) >> rng.u32(0..64) << rng.u32(0..40);
                let u = n as u64;
                check((n as $host).to_bits(), [u; 3], |mode, flags| float::from_signed(n, mode, flags));
                check((u as $host).to_bits(), [u; 3], |mode, flags| float::from_unsigned(u, mode, flags));

                let flags = &mut 0;
                let order = [float::eq(a, b, flags), float::lt(a, b, flags), float::le(a, b, flags)];
                assert_eq!(order, [x == y, x < y, x <= y], "{all:x?}");
                if !x.is_nan() {
                    let wholes = [x.round_ties_even(), x.trunc(), x.floor(), x.ceil(), x.round()];
                    for (mode, whole) in modes().into_iter().zip(wholes) {
                        assert_eq!(float::to_signed(a, 64, mode, flags), whole as i64 as u64, "{x} {mode:?}");
                        assert_eq!(float::to_signed(a, 8, mode, flags), u64::from(whole as i8 as u8), "{x} {mode:?}");
                        assert_eq!(float::to_unsigned(a, 64, mode, flags), whole as u64, "{x} {mode:?}");
                        assert_eq!(float::to_unsigned(a, 32, mode, flags), u64::from(whole as u32), "{x} {mode:?}");
                    }
                }
            }
        }
    };
}

agrees_with_the_host!(singles_agree_with_the_host, u32, f32, f64);
agrees_with_the_host!(doubles_agree_with_the_host, u64, f64, f32);

fn modes() -> [Rounding; 5] {
    [0, 1, 2, 3, 4].map(|bits| Rounding::from_bits(bits).unwrap())
}

/// The result and flags under `rne`, `rtz`, `rdn`, `rup` and `rmm`.
fn in_each_mode<T>(operation: impl Fn(Rounding, &mut u8) -> T) -> [(T, u8); 5] {
    modes().map(|mode| {
        let mut flags = 0;
        (operation(mode, &mut flags), flags)
    })
}

const ONE: u32 = 0x3f80_0000;
const MINUS: u32 = 0x8000_0000;
const INFINITY: u32 = 0x7f80_0000;
const QUIET: u32 = 0x7fc0_0000;
const SIGNALING: u32 = 0x7f80_0001;

#[test]
fn ties_follow_the_mode() {
    let half_ulp = 0x3380_0000;
    let above = in_each_mode(|mode, flags| float::add(ONE, half_ulp, mode, flags));
    assert_eq!(above, [0, 0, 0, 1, 1].map(|ulps| (ONE + ulps, INEXACT)));
    let below = in_each_mode(|mode, flags| float::sub(MINUS | ONE, half_ulp, mode, flags));
    assert_eq!(below, [0, 0, 1, 0, 1].map(|ulps| (MINUS + ONE + ulps, INEXACT)));
}

#[test]
fn a_fused_sum_is_rounded_once() {
    // (1 + 2^-12)^2 is halfway between two singles, and 2^-100 tips it.
    assert_eq!(
        float::fma(0x3f80_0800u32, 0x3f80_0800, 0x0d80_0000, Rounding::NearestEven, &mut { INEXACT }),
        0x3f80_1001
    );
}

#[test]
fn cancellation_is_negative_only_when_rounding_down() {
    assert_eq!(
        in_each_mode(|mode, flags| float::sub(ONE, ONE, mode, flags)),
        [0, 0, MINUS, 0, 0].map(|zero| (zero, 0))
    );
}

#[test]
fn overflow_stops_at_the_greatest_number_when_rounding_inward() {
    let results = in_each_mode(|mode, flags| float::mul(INFINITY - 1, 0x4000_0000, mode, flags));
    assert_eq!(results, [0, 1, 1, 0, 0].map(|ulps| (INFINITY - ulps, OVERFLOW | INEXACT)));
}

#[test]
fn tininess_is_detected_after_rounding() {
    let (normal, tiny) = (0x0080_0000u32, UNDERFLOW | INEXACT);
    let inward = (normal - 1, tiny);
    // 2^-126 (1 - 2^-46) rounds to 2^-126 in 24 bits, but 2^-126 (1 - 2^-24) fits in them.
    let nearly = in_each_mode(|mode, flags| float::mul(normal - 1, ONE + 1, mode, flags));
    assert_eq!(nearly, [(normal, INEXACT), inward, inward, (normal, INEXACT), (normal, INEXACT)]);
    let fitting = in_each_mode(|mode, flags| float::mul(normal, ONE - 1, mode, flags));
    assert_eq!(fitting, [(normal, tiny), inward, inward, (normal, tiny), (normal, tiny)]);
}

#[test]
fn special_operands_raise_their_flags() {
    assert_eq!(in_each_mode(|mode, flags| float::fma(INFINITY, 0, QUIET, mode, flags)), [(QUIET, INVALID); 5]);
    assert_eq!(in_each_mode(|mode, flags| float::add(MINUS | QUIET | 1, ONE, mode, flags)), [(QUIET, 0); 5]);
    assert_eq!(in_each_mode(|mode, flags| float::div(ONE, 0, mode, flags)), [(INFINITY, DIVIDE_BY_ZERO); 5]);
    assert_eq!(in_each_mode(|mode, flags| float::div(INFINITY, 0, mode, flags)), [(INFINITY, 0); 5]);
    assert_eq!(in_each_mode(|_, flags| float::min(SIGNALING, ONE, flags)), [(ONE, INVALID); 5]);
    assert_eq!(in_each_mode(|_, flags| float::max(QUIET + 1, QUIET + 2, flags)), [(QUIET, 0); 5]);
    assert_eq!(
        in_each_mode(|_, flags| (float::min(0, MINUS, flags), float::max(0, MINUS, flags))),
        [((MINUS, 0), 0); 5]
    );
    assert_eq!(in_each_mode(|_, flags| float::eq(QUIET, QUIET, flags)), [(false, 0); 5]);
    assert_eq!(in_each_mode(|_, flags| float::le(QUIET, ONE, flags)), [(false, INVALID); 5]);
}

#[test]
fn an_integer_is_out_of_range_only_after_rounding() {
    let results = in_each_mode(|mode, flags| float::to_unsigned((-0.5f32).to_bits(), 32, mode, flags));
    assert_eq!(results, [INEXACT, INEXACT, INVALID, INEXACT, INVALID].map(|flags| (0, flags)));
    assert_eq!(
        in_each_mode(|mode, flags| float::to_signed(MINUS | QUIET, 32, mode, flags)),
        [(0x7fff_ffff, INVALID); 5]
    );
}
