//! What is known of a word: a range, and bits that are zero.

use isakit_ir::{Binary, Sign, Width};

use crate::selection::meaning::Tree;
use crate::selection::op::Op;

/// The widths to which a range grows in a loop.
const STEPS: [u32; 8] = [1, 7, 8, 15, 16, 31, 32, 63];

/// A word of 32 bits is taken as extended to 64 with its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Known {
    min: i64,
    max: i64,
    pub zeros: u64,
    /// A custom instruction has a part in the value, so LLVM may not have known this.
    pub is_ours: bool,
}

impl Known {
    pub fn nothing(word: u32) -> Self {
        Self::within(i64::MIN >> (64 - word), i64::MAX >> (64 - word), 0)
    }

    pub fn exactly(value: i64) -> Self {
        Self::within(value, value, !value as u64)
    }

    /// Any value of `bits` bits, extended.
    pub fn extended(bits: u32, sign: Sign, word: u32) -> Self {
        if sign == Sign::Signed { Self::nothing(bits) } else { Self::at_most(u64::MAX >> (64 - bits), word) }
    }

    /// With no sign.
    pub fn at_most(ceiling: u64, word: u32) -> Self {
        i64::try_from(ceiling).map_or(Self::nothing(64), |max| Self::within(0, max, 0)).signed(word)
    }

    fn within(min: i64, max: i64, zeros: u64) -> Self {
        let (min, max) = if (zeros as i64) < 0 { (min.max(0), max.min(!zeros as i64)) } else { (min, max) };
        let above = if min >= 0 { !u64::MAX.unbounded_shr(max.leading_zeros()) } else { 0 };
        Self { min, max, zeros: zeros | above, is_ours: false }
    }

    /// Where the bounds may have overflowed.
    fn checked(bounds: impl IntoIterator<Item = Option<i64>>, zeros: u64) -> Self {
        let hull = |(min, max): (i64, i64), bound: Option<i64>| Some((min.min(bound?), max.max(bound?)));
        let (min, max) = bounds.into_iter().try_fold((i64::MAX, i64::MIN), hull).unwrap_or((i64::MIN, i64::MAX));
        Self::within(min, max, zeros)
    }

    pub fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether the word is its low `bits` bits, extended.
    pub fn fits(self, bits: u32, sign: Sign) -> bool {
        match sign {
            Sign::Signed => self.magnitude() < bits,
            Sign::Unsigned => self.min >= 0 && self.magnitude() <= bits,
        }
    }

    /// How many bits lie below the copies of the sign.
    fn magnitude(self) -> u32 {
        64 - (self.min ^ (self.min >> 63) | self.max ^ (self.max >> 63)).leading_zeros()
    }

    fn low_zeros(self) -> u64 {
        self.zeros & !self.zeros.wrapping_add(1)
    }

    /// Its low `bits` bits, extended with their sign.
    pub fn signed(self, bits: u32) -> Self {
        if self.fits(bits, Sign::Signed) {
            return self;
        }
        let (any, spare) = (Self::nothing(bits), 64 - bits);
        Self { is_ours: self.is_ours, ..Self::within(any.min, any.max, ((self.zeros << spare) as i64 >> spare) as u64) }
    }

    /// What holds of both.
    pub fn either(self, other: Self) -> Self {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        Self { min, max, zeros: self.zeros & other.zeros, is_ours: self.is_ours || other.is_ours }
    }

    /// Less than it says, in so few steps that a loop settles quickly.
    pub fn widened(self) -> Self {
        let max = i64::MAX >> (63 - STEPS.into_iter().find(|&step| step >= self.magnitude()).unwrap_or(63));
        Self { is_ours: self.is_ours, ..Self::within(if self.min < 0 { !max } else { 0 }, max, self.low_zeros()) }
    }

    /// `register` and `immediate` give the leaves, by their operands.
    pub fn of_tree(tree: &Tree, word: u32, register: &impl Fn(usize) -> Self, immediates: &[i64]) -> Self {
        match tree {
            Tree::Node(op, operands) => {
                let mut known = [Self::exactly(0); 3];
                for (known, operand) in known.iter_mut().zip(operands) {
                    *known = Self::of_tree(operand, word, register, immediates);
                }
                Self::of_node(*op, known, word)
            }
            Tree::Register(operand) => register(*operand),
            Tree::Immediate(operand) => Self::exactly(wrapped(immediates[*operand], word)),
            Tree::Literal(value) => Self::exactly(*value),
            Tree::Unknown(ceiling) => Self::at_most(*ceiling, word),
        }
    }

    /// A narrow type counts as the constant that is its width.
    pub fn of_node(op: Op, operands: [Self; 3], word: u32) -> Self {
        let [a, b, _] = operands;
        let exact = a.constant().zip(b.constant()).and_then(|(a, b)| fold(op, a, b, word));
        let known = exact.map_or_else(|| Self::estimate(op, operands, word).signed(word), Self::exactly);
        Self { is_ours: !op.is_access() && operands.iter().any(|it| it.is_ours), ..known }
    }

    fn estimate(op: Op, [a, b, c]: [Self; 3], word: u32) -> Self {
        let amount = b.constant().and_then(|it| u32::try_from(it).ok()).filter(|&it| it < word);
        let logic = |zeros| {
            let max = i64::MAX >> (63 - a.magnitude().max(b.magnitude()));
            Self::within(!max, max, zeros)
        };
        match (op, amount) {
            (Op::Narrow(bits), _) => Self::exactly(bits.into()),
            (Op::Add, _) => {
                let carries = (!a.zeros).wrapping_add(!b.zeros) ^ a.zeros ^ b.zeros;
                Self::checked([a.min.checked_add(b.min), a.max.checked_add(b.max)], a.zeros & b.zeros & !carries)
            }
            (Op::Sub, _) => {
                Self::checked([a.min.checked_sub(b.max), a.max.checked_sub(b.min)], a.low_zeros() & b.low_zeros())
            }
            (Op::Mul, _) => {
                let corners = [a.min, a.max].into_iter().flat_map(|a| [b.min, b.max].map(|b| a.checked_mul(b)));
                Self::checked(corners, !u64::MAX.unbounded_shl(a.zeros.trailing_ones() + b.zeros.trailing_ones()))
            }
            (Op::And, _) => logic(a.zeros | b.zeros),
            (Op::Or | Op::Xor, _) => logic(a.zeros & b.zeros),
            (Op::Shl, Some(by)) => {
                let shifted = |bound: i64| Some(bound << by).filter(|it| it >> by == bound);
                Self::checked([shifted(a.min), shifted(a.max)], !(!a.zeros << by))
            }
            (Op::Shl, None) => Self::checked([None], a.low_zeros()),
            (Op::Srl, Some(by @ 1..)) if a.min < 0 => {
                Self::within(0, i64::MAX, !((!a.zeros << (64 - word)) >> (64 - word) >> by))
            }
            (Op::Srl, _) if a.min < 0 => Self::nothing(word),
            (Op::Sra | Op::Srl, Some(by)) => Self::within(a.min >> by, a.max >> by, (a.zeros as i64 >> by) as u64),
            (Op::Sra | Op::Srl | Op::Srem, _) => Self::within(a.min.min(0), a.max.max(0), 0),
            (Op::Udiv | Op::Urem, _) if a.min >= 0 && b.min > 0 => Self::within(0, a.max, 0),
            (Op::SextInreg, Some(bits @ 1..)) => a.signed(bits),
            (Op::Smin, _) => Self::within(a.min.min(b.min), a.max.min(b.max), a.zeros & b.zeros),
            (Op::Smax, _) => Self::within(a.min.max(b.min), a.max.max(b.max), a.zeros & b.zeros),
            (Op::Umin, _) if a.min >= 0 || b.min >= 0 => {
                let ceiling = |it: Self| if it.min >= 0 { it.max } else { i64::MAX };
                Self::within(0, ceiling(a).min(ceiling(b)), 0)
            }
            (Op::Umin | Op::Umax, _) => a.either(b),
            (Op::Select, _) => b.either(c),
            (Op::Ctpop | Op::Ctlz | Op::Cttz, _) => Self::within(0, word.into(), 0),
            _ => match op.extending_load() {
                Some((bits, sign)) => Self::extended(bits, sign, word),
                None if op.predicate().is_some() => Self::within(0, 1, 0),
                None => Self::nothing(word),
            },
        }
    }
}

/// The low bits that make a word, with their sign.
pub(super) fn wrapped(value: i64, word: u32) -> i64 {
    (value << (64 - word)) >> (64 - word)
}

fn fold(op: Op, a: i64, b: i64, word: u32) -> Option<i64> {
    let binary = match op {
        Op::SextInreg => return Some(wrapped(a, u32::try_from(b).ok().filter(|bits| (1..=word).contains(bits))?)),
        Op::Add => Binary::Add,
        Op::Sub => Binary::Sub,
        Op::Mul => Binary::Mul,
        Op::And => Binary::And,
        Op::Or => Binary::Or,
        Op::Xor => Binary::Xor,
        Op::Shl => Binary::ShiftLeft,
        Op::Srl => Binary::ShiftRight(Sign::Unsigned),
        Op::Sra => Binary::ShiftRight(Sign::Signed),
        _ => return None,
    };
    let width = Width::new(word)?;
    Some(width.signed(binary.apply(width, a as u128 & width.mask(), b as u128 & width.mask())) as i64)
}
