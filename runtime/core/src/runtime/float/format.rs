//! The layout of the two formats, and a number taken apart.

use core::ops::{Add, Div, Mul};

use super::INVALID;

/// A binary interchange format, named by the integer that holds its bits: `u32` or `u64`.
pub trait Format: Copy + Into<u64> {
    /// The host's type of this format.
    type Host: Add<Output = Self::Host> + Mul<Output = Self::Host> + Div<Output = Self::Host> + Into<f64>;

    /// The width of the exponent field.
    const EXPONENT: u32;
    /// The width of the fraction field, one less than the precision.
    const FRACTION: u32;
    /// What the exponent field holds for 1.0.
    const BIAS: i32 = (1 << (Self::EXPONENT - 1)) - 1;
    /// The sign bit.
    const SIGN: u64 = 1 << (Self::EXPONENT + Self::FRACTION);
    /// The least normal number.
    const MIN_NORMAL: u64 = 1 << Self::FRACTION;
    /// Positive infinity.
    const INFINITY: u64 = Self::SIGN - Self::MIN_NORMAL;
    /// The canonical NaN, which is also the least quiet one.
    const NAN: u64 = Self::INFINITY | Self::MIN_NORMAL >> 1;

    /// The number in the low bits of `bits`.
    fn from_low_bits(bits: u64) -> Self;
    /// This number as the host's.
    fn to_host(self) -> Self::Host;
    /// The bits of the host's number.
    fn from_host(value: Self::Host) -> Self;
    /// The number nearest to `value`, ties to even.
    fn nearest(value: f64) -> Self;
}

macro_rules! format_of {
    ($bits:ty, $host:ty, $exponent:literal, $fraction:literal) => {
        impl Format for $bits {
            type Host = $host;

            const EXPONENT: u32 = $exponent;
            const FRACTION: u32 = $fraction;

            #[inline]
            fn from_low_bits(bits: u64) -> Self {
                bits as $bits
            }

            #[inline]
            fn to_host(self) -> $host {
                <$host>::from_bits(self)
            }

            #[inline]
            fn from_host(value: $host) -> Self {
                value.to_bits()
            }

            #[inline]
            fn nearest(value: f64) -> Self {
                (value as $host).to_bits()
            }
        }
    };
}

format_of!(u32, f32, 8, 23);
format_of!(u64, f64, 11, 52);

/// A real number other than zero: `significand` times two to the `exponent`.
#[derive(Clone, Copy)]
pub(super) struct Real<S = u64> {
    pub negative: bool,
    pub exponent: i32,
    pub significand: S,
}

/// What the operations ask of a number's bits.
pub(super) trait Fields: Format {
    #[inline]
    fn with_sign(negative: bool, magnitude: u64) -> Self {
        Self::from_low_bits((u64::from(negative) * Self::SIGN) | magnitude)
    }

    /// The result of an operation that has none, which is invalid if `signal` says so.
    #[inline]
    fn nan(signal: bool, flags: &mut u8) -> Self {
        if signal {
            *flags |= INVALID;
        }
        Self::from_low_bits(Self::NAN)
    }

    #[inline]
    fn magnitude(self) -> u64 {
        self.into() & !Self::SIGN
    }

    #[inline]
    fn is_negative(self) -> bool {
        self.into() & Self::SIGN != 0
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.magnitude() == 0
    }

    #[inline]
    fn is_finite(self) -> bool {
        self.magnitude() < Self::INFINITY
    }

    /// Whether this is finite and not zero.
    #[inline]
    fn is_ordinary(self) -> bool {
        (1..Self::INFINITY).contains(&self.magnitude())
    }

    #[inline]
    fn is_infinite(self) -> bool {
        self.magnitude() == Self::INFINITY
    }

    #[inline]
    fn is_nan(self) -> bool {
        self.magnitude() > Self::INFINITY
    }

    #[inline]
    fn is_signaling(self) -> bool {
        self.is_nan() && self.magnitude() < Self::NAN
    }

    /// The value of an ordinary number, with the top bit of the significand set.
    #[inline]
    fn unpack(self) -> Real {
        let field = (self.magnitude() >> Self::FRACTION) as i32;
        let (biased, significand) = if field == 0 {
            let shift = self.magnitude().leading_zeros();
            (64 - (Self::FRACTION + shift) as i32, self.magnitude() << shift)
        } else {
            (field, self.magnitude() << (63 - Self::FRACTION) | 1 << 63)
        };
        Real { negative: self.is_negative(), exponent: biased - Self::BIAS - 63, significand }
    }
}

impl<F: Format> Fields for F {}
