//! Which bits of a term matter to those that use it.

use rustc_hash::FxHashMap;

use super::{Op, TermId, Terms};
use crate::{Binary, Unary};

impl Terms {
    /// For each term that `roots` need, a number of low bits such that no bit above them matters.
    pub fn demanded_bits(&self, roots: &[TermId]) -> FxHashMap<TermId, u32> {
        let mut demands: FxHashMap<_, _> = roots.iter().map(|&root| (root, self[root].width.bits())).collect();
        for id in self.reach(roots).into_iter().rev() {
            let (term, wanted) = (&self[id], demands[&id]);
            for (position, &operand) in term.operands.iter().enumerate() {
                let whole = self[operand].width.bits();
                let mask = term.operands.last().and_then(|&last| self.as_constant(last));
                let bits = match (term.op, position, mask) {
                    (Op::Slice(low), ..) => low + wanted,
                    (Op::Binary(Binary::And), 0, Some(mask)) => wanted.min(u128::BITS - mask.leading_zeros()),
                    (Op::Binary(Binary::RotateLeft | Binary::RotateRight), 1, _)
                        if term.width.bits().is_power_of_two() =>
                    {
                        term.width.bits().ilog2()
                    }
                    (
                        Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or | Binary::Xor),
                        ..,
                    )
                    | (Op::Unary(Unary::Not | Unary::Negate) | Op::Extend(_), ..)
                    | (Op::Binary(Binary::ShiftLeft), 0, _)
                    | (Op::Select, 1.., _) => wanted,
                    _ => whole,
                };
                let demand = demands.entry(operand).or_default();
                *demand = bits.min(whole).max(*demand);
            }
        }
        demands
    }
}
