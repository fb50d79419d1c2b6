//! The operations of a formula, and how each is simplified.

use std::ops::{self, RangeInclusive};

use super::{ANY, Formula, Node, NodeId};
use crate::model::Bits;

/// Results wrap. A shift amount is 0 to 63, a divisor is neither 0 nor -1, and a truth is 0 or 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    /// With zeros from the top.
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    /// These two read their operands with no sign.
    Ult,
    Ule,
    And,
    Or,
}

impl Op {
    fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left / right,
            Self::Rem => left % right,
            Self::BitAnd | Self::And => left & right,
            Self::BitOr | Self::Or => left | right,
            Self::BitXor => left ^ right,
            Self::Shl => left << right,
            Self::Shr => (left as u64 >> right) as i64,
            Self::Eq => (left == right).into(),
            Self::Ne => (left != right).into(),
            Self::Lt => (left < right).into(),
            Self::Le => (left <= right).into(),
            Self::Ult => ((left as u64) < right as u64).into(),
            Self::Ule => (left as u64 <= right as u64).into(),
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Ult | Self::Ule)
    }

    /// Whether neither the order nor the grouping of its operands matters.
    pub fn chains(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::BitAnd | Self::BitOr | Self::BitXor | Self::And | Self::Or)
    }

    /// The range of the result. `None` says that C's signed arithmetic may not give it.
    pub fn range(self, left: &RangeInclusive<i64>, right: &RangeInclusive<i64>) -> Option<RangeInclusive<i64>> {
        let [a, b, c, d] = [left.start(), left.end(), right.start(), right.end()].map(|&end| i128::from(end));
        let (low, high) = match self {
            Self::Add => (a + c, b + d),
            Self::Sub => (a - d, b - c),
            Self::Mul => {
                [a * d, b * c, b * d].into_iter().fold((a * c, a * c), |(low, high), it| (low.min(it), high.max(it)))
            }
            Self::Div | Self::Rem if a >= 0 && c >= 0 => (0, b),
            Self::BitAnd if a >= 0 && c >= 0 => (0, b.min(d)),
            Self::BitAnd if a >= 0 || c >= 0 => (0, if a >= 0 { b } else { d }),
            Self::BitOr | Self::BitXor if a >= 0 && c >= 0 => (0, Bits::low(128 - b.max(d).leading_zeros()).into()),
            Self::BitXor if (c, d) == (-1, -1) => (!b, !a),
            Self::Div | Self::Rem | Self::BitAnd | Self::BitOr | Self::BitXor => return Some(ANY),
            Self::Shl | Self::Shr if a < 0 => return None,
            Self::Shl => (a << c, b << d),
            Self::Shr => (a >> d, b >> c),
            Self::Eq | Self::Ne if b < c || d < a => ((self == Self::Ne).into(), (self == Self::Ne).into()),
            Self::Lt => ((b < c).into(), (a < d).into()),
            Self::Le => ((b <= c).into(), (a <= d).into()),
            Self::Eq | Self::Ne | Self::Ult | Self::Ule | Self::And | Self::Or => (0, 1),
        };
        Some(low.try_into().ok()?..=high.try_into().ok()?)
    }
}

#[derive(Clone, Copy)]
pub(in crate::export) struct Term<'f> {
    pub(super) formula: &'f Formula<'f>,
    pub(super) id: NodeId,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A term, or a number.
pub(in crate::export) trait IntoTerm<'f> {
    fn beside(self, other: Term<'f>) -> Term<'f>;
}

impl<'f> IntoTerm<'f> for Term<'f> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'f> IntoTerm<'f> for i64 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        other.formula.constant(self)
    }
}

impl<'f> Term<'f> {
    pub(super) fn node(self) -> Node {
        self.formula.graph.borrow().nodes[self.id].0
    }

    pub(super) fn range(self) -> RangeInclusive<i64> {
        self.formula.graph.borrow().nodes[self.id].1.clone()
    }

    pub(super) fn lies_in(self, bounds: RangeInclusive<i64>) -> bool {
        bounds.contains(self.range().start()) && bounds.contains(self.range().end())
    }

    /// The same for equal terms of one formula, and only for those.
    pub fn key(self) -> usize {
        self.id.index()
    }

    pub fn as_constant(self) -> Option<i64> {
        if let Node::Constant(value) = self.node() { Some(value) } else { None }
    }

    pub fn is_true(self) -> bool {
        self.as_constant() == Some(1)
    }

    pub fn is_false(self) -> bool {
        self.as_constant() == Some(0)
    }

    /// The other operand and the constant, if it is `op` on those.
    pub(super) fn split(self, op: Op) -> Option<(Self, i64)> {
        let Node::Binary(own, left, right) = self.node() else { return None };
        Some((self.formula.term(left), self.formula.term(right).as_constant().filter(|_| own == op)?))
    }

    pub(super) fn binary(self, op: Op, right: impl IntoTerm<'f>) -> Self {
        let (formula, right) = (self.formula, right.beside(self));
        let is_mask_of =
            |mask: i64, value: Self| mask >= 0 && mask & mask.wrapping_add(1) == 0 && value.lies_in(0..=mask);
        match (op, self.as_constant(), right.as_constant()) {
            (_, Some(left), Some(right)) => return formula.constant(op.apply(left, right)),
            (_, Some(_), None) if op.chains() || matches!(op, Op::Eq | Op::Ne) => return right.binary(op, self),
            (Op::Add | Op::Sub | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr | Op::Or, _, Some(0))
            | (Op::Mul | Op::Div | Op::And, _, Some(1))
            | (Op::BitAnd, _, Some(-1)) => return self,
            (Op::Mul | Op::BitAnd | Op::And, _, Some(0)) | (Op::Or, _, Some(1)) => return right,
            (Op::BitAnd, _, Some(mask)) if is_mask_of(mask, self) => return self,
            (Op::Ne, _, Some(0)) | (Op::Eq, _, Some(1)) if self.lies_in(0..=1) => return self,
            (Op::And | Op::Or | Op::BitAnd | Op::BitOr, ..) if self == right => return self,
            (Op::Eq | Op::Le | Op::Ne | Op::Lt, ..) if self == right => {
                return formula.truth(matches!(op, Op::Eq | Op::Le));
            }
            (Op::BitAnd, ..) if self.lies_in(0..=1) && right.lies_in(0..=1) => return self.and(right),
            (Op::BitOr, ..) if self.is_test() && right.is_test() => return self.or(right),
            _ => {}
        }
        if let (Op::BitAnd | Op::Add, Some((inner, first)), Some(second)) = (op, self.split(op), right.as_constant()) {
            return inner.binary(op, op.apply(first, second));
        }
        match op.range(&self.range(), &right.range()).unwrap_or(ANY) {
            range if range.start() == range.end() => formula.constant(*range.start()),
            range => formula.intern(Node::Binary(op, self.id, right.id), range),
        }
    }

    /// Whether it is a comparison, or a join of truths.
    pub(super) fn is_test(self) -> bool {
        matches!(self.node(), Node::Binary(op, ..) if op.compares() || matches!(op, Op::And | Op::Or))
    }

    pub fn equals(self, other: impl IntoTerm<'f>) -> Self {
        self.binary(Op::Eq, other)
    }

    pub fn below(self, other: impl IntoTerm<'f>) -> Self {
        self.binary(Op::Lt, other)
    }

    pub fn at_most(self, other: impl IntoTerm<'f>) -> Self {
        self.binary(Op::Le, other)
    }

    pub fn within(self, min: i64, max: i64) -> Self {
        if min == max { self.equals(min) } else { min.beside(self).at_most(self).and(self.at_most(max)) }
    }

    pub fn and(self, other: Self) -> Self {
        self.binary(Op::And, other)
    }

    pub fn or(self, other: Self) -> Self {
        self.binary(Op::Or, other)
    }

    /// `then` where this truth holds, and else `otherwise`.
    pub fn select(self, then: impl IntoTerm<'f>, otherwise: impl IntoTerm<'f>) -> Self {
        let (then, otherwise) = (then.beside(self), otherwise.beside(self));
        let (one, other) = (then.range(), otherwise.range());
        match self.as_constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None if otherwise.is_false() && then.lies_in(0..=1) => self.and(then),
            None if then.is_true() && otherwise.lies_in(0..=1) => self.or(otherwise),
            None => {
                let range = *one.start().min(other.start())..=*one.end().max(other.end());
                self.formula.intern(Node::Select([self.id, then.id, otherwise.id]), range)
            }
        }
    }

    pub(super) fn popcount(self) -> Self {
        match self.as_constant() {
            Some(value) => self.formula.constant(value.count_ones().into()),
            None => self.formula.intern(Node::Popcount(self.id), 0..=64),
        }
    }

    /// Its low bits, as an unsigned number.
    pub fn low(self, bits: u32) -> Self {
        self & Bits::low(bits) as i64
    }

    /// What [`Self::signed`] gives, if that takes no arithmetic.
    pub(super) fn plain(self, bits: u32) -> Option<Self> {
        let sign = i64::MIN >> (64 - bits);
        let whole = self.unmasked(bits);
        (whole.as_constant().is_some() || whole.lies_in(sign..=!sign)).then(|| self.signed(bits))
    }

    /// A term with the same low bits.
    pub(super) fn unmasked(self, bits: u32) -> Self {
        self.split(Op::BitAnd).filter(|(_, mask)| *mask as u64 == Bits::low(bits)).map_or(self, |(whole, _)| whole)
    }

    /// Its low bits, as a signed number.
    pub fn signed(self, bits: u32) -> Self {
        let sign = i64::MIN >> (64 - bits);
        match self.unmasked(bits) {
            whole if whole.lies_in(sign..=!sign) => whole,
            whole => ((whole.low(bits) ^ -sign) + sign).known_as(format!("SignExtend64<{bits}>"), whole),
        }
    }
}

/// The opposite truth.
impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        let term = |id| self.formula.term(id);
        match self.node() {
            Node::Binary(Op::Eq, left, right) => term(left).binary(Op::Ne, term(right)),
            Node::Binary(Op::Ne, left, right) => term(left).equals(term(right)),
            Node::Binary(Op::Lt, left, right) => term(right).at_most(term(left)),
            Node::Binary(Op::Le, left, right) => term(right).below(term(left)),
            Node::Binary(Op::Ult, left, right) => term(right).binary(Op::Ule, term(left)),
            Node::Binary(Op::Ule, left, right) => term(right).binary(Op::Ult, term(left)),
            _ => self.equals(0),
        }
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl<'f, T: IntoTerm<'f>> ops::$op<T> for Term<'f> {
            type Output = Self;

            fn $method(self, right: T) -> Self {
                self.binary(Op::$op, right)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, Rem rem, BitAnd bitand, BitOr bitor, BitXor bitxor, Shl shl, Shr shr);
