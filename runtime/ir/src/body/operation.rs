//! The operations of the typed form, and what each computes. All are total, and all results wrap.

use serde::{Deserialize, Serialize};

use crate::Width;

/// How an operation reads the top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// An operation whose result is as wide as its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unary {
    Not,
    Negate,
    SwapBytes,
    LeadingZeros,
    TrailingZeros,
    CountOnes,
}

/// An operation whose result is as wide as its left side. So is its right side, unless that is a shift amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Div(Sign),
    Rem(Sign),
    Min(Sign),
    Max(Sign),
    ShiftLeft,
    ShiftRight(Sign),
    RotateLeft,
    RotateRight,
}

/// A test of two values of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Eq,
    Ne,
    Lt(Sign),
    Le(Sign),
    Gt(Sign),
    Ge(Sign),
}

impl Sign {
    /// A number that sorts as `value` does. The mapping is its own inverse.
    pub fn rank(self, width: Width, value: u128) -> u128 {
        match self {
            Self::Unsigned => value,
            Self::Signed => value ^ (1 << (width.bits() - 1)),
        }
    }

    pub fn extend(self, from: Width, to: Width, value: u128) -> u128 {
        match self {
            Self::Unsigned => value,
            Self::Signed => from.signed(value).cast_unsigned() & to.mask(),
        }
    }
}

impl Unary {
    pub fn apply(self, width: Width, value: u128) -> u128 {
        let spare = u128::BITS - width.bits();
        width.mask()
            & match self {
                Self::Not => !value,
                Self::Negate => value.wrapping_neg(),
                Self::SwapBytes => value.swap_bytes() >> spare,
                Self::LeadingZeros => (value.leading_zeros() - spare).into(),
                Self::TrailingZeros => value.trailing_zeros().min(width.bits()).into(),
                Self::CountOnes => value.count_ones().into(),
            }
    }
}

impl Binary {
    /// Whether the right side is a number of bit positions, which may have any width.
    pub fn takes_amount(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight(_) | Self::RotateLeft | Self::RotateRight)
    }

    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::Min(_) | Self::Max(_))
    }

    pub fn apply(self, width: Width, left: u128, right: u128) -> u128 {
        let amount = || u32::try_from(right).unwrap_or(u32::MAX);
        let turn = || (right % u128::from(width.bits())) as u32;
        let rotate_left = |by| left.unbounded_shl(by) | left.unbounded_shr(width.bits() - by);
        width.mask()
            & match self {
                Self::Add => left.wrapping_add(right),
                Self::Sub => left.wrapping_sub(right),
                Self::Mul => left.wrapping_mul(right),
                Self::And => left & right,
                Self::Or => left | right,
                Self::Xor => left ^ right,
                Self::Div(_) if right == 0 => u128::MAX,
                Self::Rem(_) if right == 0 => left,
                Self::Div(Sign::Unsigned) => left / right,
                Self::Rem(Sign::Unsigned) => left % right,
                Self::Div(Sign::Signed) => width.signed(left).wrapping_div(width.signed(right)).cast_unsigned(),
                Self::Rem(Sign::Signed) => width.signed(left).wrapping_rem(width.signed(right)).cast_unsigned(),
                Self::Min(sign) => std::cmp::min_by_key(left, right, |&value| sign.rank(width, value)),
                Self::Max(sign) => std::cmp::max_by_key(left, right, |&value| sign.rank(width, value)),
                Self::ShiftLeft => left.unbounded_shl(amount()),
                Self::ShiftRight(Sign::Unsigned) => left.unbounded_shr(amount()),
                Self::ShiftRight(Sign::Signed) => width.signed(left).unbounded_shr(amount()).cast_unsigned(),
                Self::RotateLeft => rotate_left(turn()),
                Self::RotateRight => rotate_left(width.bits() - turn()),
            }
    }
}

impl Comparison {
    pub fn sign(self) -> Sign {
        match self {
            Self::Eq | Self::Ne => Sign::Unsigned,
            Self::Lt(sign) | Self::Le(sign) | Self::Gt(sign) | Self::Ge(sign) => sign,
        }
    }

    /// Whether it holds of two sides that are in this order.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Lt(_) => order.is_lt(),
            Self::Le(_) => order.is_le(),
            Self::Gt(_) => order.is_gt(),
            Self::Ge(_) => order.is_ge(),
        }
    }

    pub fn apply(self, width: Width, left: u128, right: u128) -> bool {
        self.holds(self.sign().rank(width, left).cmp(&self.sign().rank(width, right)))
    }

    /// The test with the opposite answer.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt(sign) => Self::Ge(sign),
            Self::Le(sign) => Self::Gt(sign),
            Self::Gt(sign) => Self::Le(sign),
            Self::Ge(sign) => Self::Lt(sign),
        }
    }

    /// The same test with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt(sign) => Self::Gt(sign),
            Self::Le(sign) => Self::Ge(sign),
            Self::Gt(sign) => Self::Lt(sign),
            Self::Ge(sign) => Self::Le(sign),
        }
    }
}
