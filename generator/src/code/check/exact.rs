//! Constants that have not met a width yet, and are exact integers.

use std::fmt;

use isakit_ir::{Binary, Sign, Unary, Width};
use num_bigint::BigInt;

/// Room for any product of the widest values, and a bound on the work of computing one.
pub(super) const MOST_BITS: u32 = 1024;

#[derive(Clone)]
pub(super) struct Exact {
    pub value: BigInt,
    /// Whether its leading ones come from `~`. Then they are no sign, and need no bit: `~0x80` fits in 8.
    complemented: bool,
}

impl Exact {
    pub fn new(value: impl Into<BigInt>) -> Self {
        Self { value: value.into(), complemented: false }
    }

    pub fn is_negative(&self) -> bool {
        self.value < BigInt::ZERO
    }

    /// Its bits, if it fits `width` as a signed or an unsigned number.
    pub fn fit(&self, width: Width) -> Option<u128> {
        let needed =
            if self.is_negative() { (!&self.value).bits() + u64::from(!self.complemented) } else { self.value.bits() };
        (needed <= width.bits().into()).then(|| self.slice(0, width))
    }

    pub fn slice(&self, low: u32, width: Width) -> u128 {
        u128::try_from((&self.value >> low) & BigInt::from(width.mask())).unwrap_or_default()
    }

    /// The result, unless it depends on a width.
    pub fn unary(&self, op: Unary) -> Option<Self> {
        match op {
            Unary::Not => Some(Self { value: !&self.value, complemented: true }),
            Unary::Negate => Some(Self::new(-&self.value)),
            Unary::CountOnes if !self.is_negative() => Some(Self::new(self.value.magnitude().count_ones())),
            Unary::TrailingZeros => self.value.trailing_zeros().map(Self::new),
            _ => None,
        }
    }

    /// The result, unless it depends on a width. A shift that is far too long gives some number that is too large.
    pub fn binary(&self, op: Binary, other: &Self) -> Option<Self> {
        let (left, right) = (&self.value, &other.value);
        let amount = || u32::try_from(right).unwrap_or(u32::MAX).min(MOST_BITS + 1);
        let value = match op {
            Binary::Div(sign)
            | Binary::Rem(sign)
            | Binary::Min(sign)
            | Binary::Max(sign)
            | Binary::ShiftRight(sign)
                if sign == Sign::Unsigned && (self.is_negative() || other.is_negative()) =>
            {
                return None;
            }
            Binary::Div(_) | Binary::Rem(_) if *right == BigInt::ZERO => return None,
            Binary::RotateLeft | Binary::RotateRight => return None,
            Binary::Add => left + right,
            Binary::Sub => left - right,
            Binary::Mul => left * right,
            Binary::And => left & right,
            Binary::Or => left | right,
            Binary::Xor => left ^ right,
            Binary::Div(_) => left / right,
            Binary::Rem(_) => left % right,
            Binary::Min(_) => left.min(right).clone(),
            Binary::Max(_) => left.max(right).clone(),
            Binary::ShiftLeft => left << amount(),
            Binary::ShiftRight(_) => left >> amount(),
        };
        let bitwise = matches!(op, Binary::And | Binary::Or | Binary::Xor);
        Some(Self { value, complemented: bitwise && (self.complemented || other.complemented) })
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.value.bits() > 16 { write!(f, "{:#x}", self.value) } else { write!(f, "{}", self.value) }
    }
}
