//! Identities that make a term smaller as it is built.

use super::{Op, Term, TermId, Terms};
use crate::{Binary, Comparison, Sign, Unary, Width};

impl Terms {
    /// A number that the term's value cannot exceed.
    pub fn ceiling(&self, id: TermId) -> u128 {
        self.ceilings[id.0 as usize]
    }

    /// It is what ends the unrolling of a loop that shifts a narrow value out.
    pub(super) fn ceiling_of(&self, term: &Term) -> u128 {
        let of = |index: usize| self.ceiling(term.operands[index]);
        let amount = || self.as_constant(term.operands[1]).map_or(0, |by| by.min(u128::BITS.into()) as u32);
        let ceiling = match term.op {
            Op::Constant(value) => value,
            Op::Extend(Sign::Unsigned) => of(0),
            Op::Slice(low) => of(0) >> low,
            Op::Binary(Binary::ShiftRight(Sign::Unsigned)) => of(0).unbounded_shr(amount()),
            Op::Binary(Binary::And | Binary::Min(Sign::Unsigned)) => of(0).min(of(1)),
            Op::Unary(Unary::LeadingZeros | Unary::TrailingZeros | Unary::CountOnes) => term.width.bits().into(),
            Op::Select => of(1).max(of(2)),
            _ => u128::MAX,
        };
        ceiling.min(term.width.mask())
    }

    /// Not all of the operands are constants.
    pub(super) fn fold(&mut self, op: Op, width: Width, operands: &[TermId]) -> Option<TermId> {
        match (op, operands) {
            (Op::Unary(Unary::Not), &[value]) => match (self[value].op, &self[value].operands[..]) {
                (Op::Unary(Unary::Not), &[inner]) => Some(inner),
                (Op::Compare(test), &[left, right]) => Some(self.compare(test.negated(), left, right)),
                _ => None,
            },
            (Op::Binary(op), &[left, right]) => self.fold_binary(op, left, right),
            (Op::Compare(op), &[left, right]) => self.fold_comparison(op, left, right),
            (Op::Slice(_) | Op::Extend(_), &[value]) if self[value].width == width => Some(value),
            (Op::Slice(low), &[value]) => match (self[value].op, &self[value].operands[..]) {
                _ if self.ceiling(value) >> low == 0 => Some(self.constant(width, 0)),
                (Op::Slice(below), &[inner]) => Some(self.make(Op::Slice(low + below), width, &[inner])),
                (Op::Extend(_), &[inner]) if low + width.bits() <= self[inner].width.bits() => {
                    Some(self.make(op, width, &[inner]))
                }
                _ => None,
            },
            (Op::Select, &[condition, then, otherwise]) => self.fold_select(condition, then, otherwise),
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: Binary, left: TermId, right: TermId) -> Option<TermId> {
        let width = self[left].width;
        let is_opposite = |a: TermId, b| self[a].op == Op::Unary(Unary::Not) && self[a].operands[0] == b;
        match (op, self.as_constant(left), self.as_constant(right)) {
            (_, Some(_), None) if op.commutes() => Some(self.binary(op, right, left)),
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, _, Some(0)) | (Binary::Mul, _, Some(1)) => {
                Some(left)
            }
            (_, _, Some(0)) if op.takes_amount() => Some(left),
            (Binary::And | Binary::Mul, _, Some(0)) => Some(right),
            (Binary::And, _, Some(mask)) if mask & mask.wrapping_add(1) == 0 && self.ceiling(left) <= mask => {
                Some(left)
            }
            (Binary::Or, _, Some(mask)) if mask == width.mask() => Some(right),
            (Binary::ShiftRight(Sign::Unsigned), _, Some(by @ ..128)) if self.ceiling(left) >> by == 0 => {
                Some(self.constant(width, 0))
            }
            (Binary::And | Binary::Or, ..) if left == right => Some(left),
            (Binary::And | Binary::Or, ..) if is_opposite(left, right) || is_opposite(right, left) => {
                Some(self.constant(width, if op == Binary::And { 0 } else { u128::MAX }))
            }
            (Binary::Sub | Binary::Xor, ..) if left == right => Some(self.constant(width, 0)),
            _ => None,
        }
    }

    fn fold_comparison(&mut self, op: Comparison, left: TermId, right: TermId) -> Option<TermId> {
        let width = self[left].width;
        match self.as_constant(right) {
            _ if left == right => Some(self.truth(op.holds(std::cmp::Ordering::Equal))),
            Some(value) if width == Width::BIT => {
                let [zero, one] = [0, 1].map(|bit| self.truth(op.apply(width, bit, value)));
                Some(self.select(left, one, zero))
            }
            Some(value) if op.sign() == Sign::Unsigned && self.ceiling(left) < value => {
                Some(self.truth(op.holds(std::cmp::Ordering::Less)))
            }
            _ => None,
        }
    }

    fn fold_select(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> Option<TermId> {
        let bit = |id: TermId| self.as_constant(id).filter(|_| self[id].width == Width::BIT);
        let (op, is_negated, other) = match (self.as_constant(condition), bit(then), bit(otherwise)) {
            (Some(truth), ..) => return Some(if truth != 0 { then } else { otherwise }),
            _ if then == otherwise => return Some(then),
            (_, _, Some(0)) => (Binary::And, false, then),
            (_, Some(1), _) => (Binary::Or, false, otherwise),
            (_, Some(_), _) => (Binary::And, true, otherwise),
            (_, _, Some(_)) => (Binary::Or, true, then),
            _ => return None,
        };
        let condition = if is_negated { self.not(condition) } else { condition };
        Some(self.binary(op, condition, other))
    }
}
