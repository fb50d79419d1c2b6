//! The other ways of writing a value, so that a Pat matches what it means and not only what it says.

use isakit_runtime::dag::ValueId;

use super::{Extension, Graph, Shape, mask, signed};
use crate::ir::{Flags, Predicate};
use crate::selection::op::Op;

impl Graph<'_, '_> {
    /// The operation that an instruction of the block applies, with its constant right operand.
    pub fn applied(&self, value: ValueId, op: Op) -> Option<(ValueId, i64)> {
        match &self[value].shape {
            Shape::Operation(own, operands, _) if *own == op => {
                Some((operands[0], self.constant_of(*operands.get(1)?)?))
            }
            _ => None,
        }
    }

    /// Adds `op` itself, and whatever else always equals it.
    pub fn add_forms(&mut self, value: ValueId, op: Op, operands: &[ValueId], flags: Flags<'_>) {
        if op == Op::Select {
            return self.add_selects(value, operands);
        }
        self.add_node(value, op, |_| operands.to_vec());
        let (ty, bits) = (self[value].ty, i64::from(self.bits(value)));
        let right = operands.last().and_then(|&last| self.constant_of(last)).filter(|_| bits <= 64);
        match (op, operands, right) {
            (Op::Or, _, _) if flags.has("disjoint") => {
                [Op::Add, Op::Xor].into_iter().for_each(|same| self.add_node(value, same, |_| operands.to_vec()))
            }
            (Op::Add, &[a, _], Some(c)) if c < 0 => {
                self.add_node(value, Op::Sub, |it| vec![a, it.constant(ty, c.wrapping_neg())])
            }
            (Op::Shl, &[a, _], Some(c @ 1..63)) if c < bits => {
                self.add_node(value, Op::Mul, |it| vec![a, it.constant(ty, 1 << c)])
            }
            (Op::Mul, &[a, _], Some(c @ 3..)) if (c - 1).count_ones() == 1 => {
                self.add_node(value, Op::Add, |it| vec![it.with_constant(Op::Shl, a, (c - 1).ilog2().into()), a]);
            }
            (Op::Mul, &[a, _], Some(c @ 6..)) if c.count_ones() == 2 => {
                let shift = c.trailing_zeros();
                self.add_node(value, Op::Shl, |it| {
                    vec![it.with_constant(Op::Mul, a, c >> shift), it.constant(ty, shift.into())]
                });
            }
            (Op::Fshl | Op::Fshr, &[a, b, amount], _) => {
                let (turn, back, other) =
                    if op == Op::Fshl { (Op::Rotl, Op::Rotr, Op::Fshr) } else { (Op::Rotr, Op::Rotl, Op::Fshl) };
                let rest = right.map(|c| c.rem_euclid(bits)).filter(|&c| c != 0).map(|c| self.constant(ty, bits - c));
                rest.into_iter().for_each(|rest| self.add_node(value, other, |_| vec![a, b, rest]));
                if a == b {
                    self.add_node(value, turn, |_| vec![a, amount]);
                    rest.into_iter().for_each(|rest| self.add_node(value, back, |_| vec![a, rest]));
                }
            }
            (Op::CtlzZeroUndef | Op::CttzZeroUndef, ..) => self.add_node(value, op.defined(), |_| operands.to_vec()),
            (Op::Abs, &[a], _) => {
                self.add_node(value, Op::Smax, |it| vec![a, it.negated(a)]);
                self.add_node(value, Op::Select, |it| {
                    let zero = it.constant(ty, 0);
                    vec![it.truth(Predicate::Slt, [a, zero]), it.negated(a), a]
                });
            }
            (Op::Smin | Op::Smax | Op::Umin | Op::Umax, &[a, b], _) => self.add_extremes(value, op, a, b),
            _ => {}
        }
    }

    fn add_extremes(&mut self, value: ValueId, op: Op, a: ValueId, b: ValueId) {
        let (less, other) = match op {
            Op::Smin => (Predicate::Slt, Op::Smax),
            Op::Smax => (Predicate::Slt, Op::Smin),
            Op::Umin => (Predicate::Ult, Op::Umax),
            _ => (Predicate::Ult, Op::Umin),
        };
        let is_min = matches!(op, Op::Smin | Op::Umin);
        let base = self[a].view_of.filter(|&(_, how)| how == Extension::Sign).map_or(a, |(base, _)| base);
        // The optimiser makes a minimum unsigned once it knows both signs.
        let is_positive = |bound: Option<i64>| bound.is_some_and(|bound| bound >= 0);
        if op == Op::Umin
            && is_positive(self.applied(base, Op::Smax).map(|it| it.1))
            && is_positive(self.constant_of(b))
        {
            self.add_forms(value, Op::Smin, &[a, b], Flags::default());
        }
        for [left, right] in [[a, b], [b, a]] {
            let arms = if is_min { [left, right] } else { [right, left] };
            self.add_node(value, Op::Select, |it| vec![it.truth(less, [left, right]), arms[0], arms[1]]);
        }
        // A clamp is the same whichever bound comes first.
        if let (Some((input, inner)), Some(outer)) = (self.applied(base, other), self.constant_of(b))
            && less == Predicate::Slt
            && (if is_min { inner <= outer } else { outer <= inner })
            && !matches!(self[input].shape, Shape::Operation(Op::Smin | Op::Smax, ..))
        {
            let (ty, input) = (self[value].ty, if base == a { input } else { self.view(input, Extension::Sign) });
            self.add_node(value, other, |it| vec![it.compute(op, ty, vec![input, b]), it.constant(ty, inner)]);
        }
    }

    /// C has a high product only as the top of a wider one.
    pub fn add_high_product(&mut self, value: ValueId, wide: ValueId) {
        let (ty, bits) = (self[value].ty, self.bits(value));
        let shifted = self.applied(wide, Op::Srl).or_else(|| self.applied(wide, Op::Sra));
        let Some((product, _)) = shifted.filter(|&(_, down)| down == i64::from(bits) && self.bits(wide) == 2 * bits)
        else {
            return;
        };
        let Shape::Operation(Op::Mul, factors, _) = self[product].shape.clone() else { return };
        for (extension, op) in [(Extension::Sign, Op::Mulhs), (Extension::Zero, Op::Mulhu)] {
            let mut half = |factor: ValueId| match (&self[factor].shape, self[factor].view_of, self.constant_of(factor))
            {
                (&Shape::Extended(half, how), ..) | (_, Some((half, how)), _) => {
                    (how == extension && self[half].ty == ty).then_some(half)
                }
                (.., Some(c)) if bits < 64 => {
                    let back = if extension == Extension::Sign { signed(c, bits) } else { c & mask(bits) };
                    (back == c).then(|| self.constant(ty, c))
                }
                _ => None,
            };
            if let Some(halves) = factors.iter().map(|&factor| half(factor)).collect::<Option<Vec<_>>>() {
                self.add_node(value, op, |_| halves);
            }
        }
    }
}
