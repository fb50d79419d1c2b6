//! Undoes what the optimiser does to the way in which people write an idiom, and so write its Pat.
//!
//! These forms look at an instruction's operands' own instructions, so only the block's values and their views get them.

use isakit_runtime::dag::ValueId;

use super::Extension::{self, Any, Sign, Zero};
use super::mask;
use super::{Graph, Shape};
use crate::ir::Predicate;
use crate::selection::op::Op;

impl Graph<'_, '_> {
    /// `value` is `source` or one of its views, and has just been given its plain forms.
    pub fn add_idioms(&mut self, value: ValueId, source: ValueId) {
        let Shape::Operation(op, operands, _) = self[source].shape.clone() else { return };
        let (bits, ty) = (self.bits(source), self[value].ty);
        if !(8..=self.target.word).contains(&bits) {
            return self.add_word_amount(value, op, &operands);
        }
        let extension = self[value].view_of.map(|(_, extension)| extension);
        let has_zeros = extension.is_none_or(|it| it != Sign) || self.is_non_negative(source);
        let seen = |graph: &mut Self, operand, how: Extension| {
            if value == source { operand } else { graph.view(operand, how) }
        };
        match (op, &operands[..], operands.last().and_then(|&last| self.constant_of(last))) {
            // A lane is shifted to the top and back, and the top one needs no mask.
            (Op::Sra, &[a, _], Some(down @ 1..))
                if matches!(i64::from(bits) - down, 8 | 16 | 32) && extension != Some(Zero) =>
            {
                let (a, up) = self.applied(a, Op::Shl).filter(|&(_, up)| (0..=down).contains(&up)).unwrap_or((a, 0));
                self.add_node(value, Op::SextInreg, |it| {
                    let a = seen(it, a, Any);
                    let lane = if up == down { a } else { it.with_constant(Op::Srl, a, down - up) };
                    vec![lane, it.narrow_type(bits - down as u32)]
                });
            }
            (Op::Srl, &[a, _], Some(down @ 1..)) if down < i64::from(bits) => self.add_node(value, Op::And, |it| {
                let a = seen(it, a, Any);
                vec![it.with_constant(Op::Srl, a, down), it.constant(ty, mask(bits - down as u32))]
            }),
            // The optimiser moves a mask to after a shift.
            (Op::And, &[shifted, _], Some(ones)) if value == source => {
                let (all, ones) = (mask(bits), ones & mask(bits));
                for shift in [Op::Shl, Op::Srl] {
                    let moved = self.applied(shifted, shift).filter(|&(_, by)| (1..i64::from(bits)).contains(&by));
                    let Some((a, by)) = moved else { continue };
                    let before = if shift == Op::Shl { (ones as u64 >> by) as i64 } else { ones << by & all };
                    self.add_node(value, shift, |it| vec![it.with_constant(Op::And, a, before), it.constant(ty, by)]);
                }
            }
            // A mask can drop whatever a shift brings down from above a narrow value.
            (Op::And, &[shifted, _], Some(ones @ 1..)) if value != source => {
                let Shape::Operation(Op::Srl, inner, _) = self[shifted].shape.clone() else { return };
                let down = self.constant_of(inner[1]).unwrap_or(i64::from(bits) - 1);
                if (0..i64::from(bits)).contains(&down) && ones <= mask(bits - down as u32) {
                    self.add_node(value, Op::And, |it| {
                        let wide = vec![it.view(inner[0], Any), it.view(inner[1], it.natural(Predicate::Eq, source))];
                        vec![it.compute(Op::Srl, ty, wide), it.constant(ty, ones)]
                    });
                }
            }
            (Op::Xor, &[inner, _], Some(-1)) if extension.is_none_or(|it| it == Any) => {
                let Shape::Operation(inner @ (Op::And | Op::Or), both, _) = self[inner].shape.clone() else { return };
                self.add_node(value, if inner == Op::And { Op::Or } else { Op::And }, |it| {
                    let invert = |operand| {
                        let operand = seen(it, operand, Any);
                        it.with_constant(Op::Xor, operand, -1)
                    };
                    both.into_iter().map(invert).collect()
                });
            }
            (Op::Abs, &[difference], _) if has_zeros => {
                if let Shape::Operation(Op::Sub, both, flags) = self[difference].shape.clone()
                    && flags.has("nsw")
                {
                    let both = [both[0], both[1]].map(|operand| seen(self, operand, Sign));
                    self.add_distance(value, Predicate::Sgt, both);
                    if both.iter().all(|&operand| self[operand].view_of.is_some_and(|(_, how)| how == Zero)) {
                        self.add_distance(value, Predicate::Ugt, both);
                    }
                }
            }
            (Op::Select, &[condition, yes, no], _) if extension.is_none_or(|it| it == Any) => {
                let Shape::Compared(predicate, [a, b]) = self[condition].shape else { return };
                let subtracts = |it: ValueId, both: [ValueId; 2]| matches!(&self[it].shape, Shape::Operation(Op::Sub, own, _) if *own == both);
                let ways = [(predicate, [a, b]), (predicate.swapped(), [b, a])];
                let Shape::Operation(Op::Sub, ref both, _) = self[yes].shape else { return };
                let both = Some([both[0], both[1]]).filter(|&[x, y]| subtracts(no, [y, x]));
                let orders = both.iter().flat_map(|&both| ways.map(|way| (both, self.orders(way, both))));
                for (both, predicates) in Vec::from_iter(orders) {
                    for predicate in predicates {
                        let how = self.natural(predicate, both[0]);
                        let both = both.map(|operand| seen(self, operand, how));
                        self.add_distance(value, predicate, both);
                    }
                }
            }
            (Op::Saddsat | Op::Ssubsat, &[a, b], _) if extension.is_some_and(|it| it != Zero) => {
                let bounds = [(Op::Smin, mask(bits - 1)), (Op::Smax, !mask(bits - 1))];
                for [(inner, first), (outer, second)] in [bounds, [bounds[1], bounds[0]]] {
                    self.add_node(value, outer, |it| {
                        let both = vec![it.view(a, Sign), it.view(b, Sign)];
                        let exact = it.compute(if op == Op::Saddsat { Op::Add } else { Op::Sub }, ty, both);
                        vec![it.with_constant(inner, exact, first), it.constant(ty, second)]
                    });
                }
            }
            _ if value == source => self.add_word_amount(value, op, &operands),
            _ => {}
        }
        self.add_bracketings(value);
    }

    /// IR gives a shift's amount the type of what it shifts, and a Pat often that of a register.
    fn add_word_amount(&mut self, value: ValueId, op: Op, operands: &[ValueId]) {
        let (Op::Shl | Op::Srl | Op::Sra, &[a, amount]) = (op, operands) else { return };
        if self[value].ty == self[a].ty && self[amount].ty != self.word_type() && self.constant_of(amount).is_none() {
            self.add_node(value, op, |it| match it[amount].shape {
                _ if it.is_narrow(amount) => vec![a, it.view(amount, it.natural(Predicate::Eq, amount))],
                Shape::Extended(inner, _) => vec![a, it.view(inner, Zero)],
                _ => vec![a, it.converted(amount, it.word_type())],
            });
        }
    }

    /// The comparisons of `both` that say the same as one of `compared`. The optimiser compares values before they are
    /// extended.
    fn orders(&self, (predicate, compared): (Predicate, [ValueId; 2]), both: [ValueId; 2]) -> Vec<Predicate> {
        let extended = |value: ValueId| match self[value].shape {
            Shape::Extended(inner, how) => Some((inner, how)),
            _ => self[value].view_of,
        };
        let are_extended = |how| both.map(extended) == compared.map(|inner| Some((inner, how)));
        match predicate {
            _ if both == compared || are_extended(Sign) => vec![predicate],
            Predicate::Ugt | Predicate::Uge if are_extended(Zero) => vec![Predicate::Ugt, Predicate::Sgt],
            _ => Vec::new(),
        }
    }

    /// The larger less the smaller, if `predicate` is that by which the first is the larger.
    fn add_distance(&mut self, value: ValueId, predicate: Predicate, both: [ValueId; 2]) {
        let extremes = match predicate {
            Predicate::Sgt | Predicate::Sge => [Op::Smax, Op::Smin],
            Predicate::Ugt | Predicate::Uge => [Op::Umax, Op::Umin],
            _ => return,
        };
        let ty = self[value].ty;
        if extremes.iter().all(|&op| self.target.wants(op)) {
            self.add_node(value, Op::Sub, |it| extremes.map(|op| it.compute(op, ty, both.into())).into());
        }
    }
}
