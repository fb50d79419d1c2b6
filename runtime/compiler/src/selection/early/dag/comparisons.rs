//! The ways of writing a comparison, and a `select` that tests one.

use isakit_runtime::dag::{Type, ValueId};

use super::Extension::{self, Sign, Zero};
use super::{Cost, Graph, How, Plan, Shape};
use crate::ir::{FloatPredicate, Predicate};
use crate::selection::op::Op;

impl Graph<'_, '_> {
    /// How LLVM extends an operand of a comparison.
    pub fn natural(&self, predicate: Predicate, value: ValueId) -> Extension {
        let is_signed = matches!(predicate, Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge);
        if is_signed || self.bits(value) == 32 { Sign } else { Zero }
    }

    /// The plan for the one bit that a comparison gives. A branch takes it at no cost.
    pub fn comparison(&mut self, predicate: Predicate, operands: [ValueId; 2]) -> Plan {
        let wide = operands.map(|operand| self.view(operand, self.natural(predicate, operand)));
        let needs = wide.into_iter().filter(|&operand| self.constant_of(operand).is_none()).collect();
        Plan { how: How::Compare(predicate, wide), cost: Cost::FREE, needs }
    }

    /// The plan for the one bit that a comparison of floats gives.
    pub fn float_comparison(&self, predicate: FloatPredicate, operands: [ValueId; 2]) -> Plan {
        let op = Op::comparing_floats(predicate).or(Op::comparing_floats(predicate.inverse()));
        let cost = op.map_or(Cost::ONE, |op| self.native(op, self[operands[0]].ty, &operands).cost);
        Plan { how: How::CompareFloats(predicate, operands), cost, needs: operands.into() }
    }

    /// The word that is 1 if a comparison holds, and else 0.
    pub(super) fn truth(&mut self, predicate: Predicate, operands: [ValueId; 2]) -> ValueId {
        let key = (Op::comparing(predicate), Type::Int(1), operands.to_vec());
        let bit = self.computed.get(&key).copied().unwrap_or_else(|| {
            let plan = self.comparison(predicate, operands);
            let bit = self.push(Type::Int(1), plan, Some(self.site.position));
            self[bit].shape = Shape::Compared(predicate, operands);
            self.computed.insert(key, bit);
            bit
        });
        self.view(bit, Zero)
    }

    /// Adds a comparison both ways round, and against a constant also its neighbour, as `x < 6` is `x <= 5`.
    pub fn add_comparisons(&mut self, value: ValueId, predicate: Predicate, [a, b]: [ValueId; 2]) {
        let (ty, bits) = (self[b].ty, self.bits(b));
        let neighbour = self.constant_of(b).filter(|_| bits <= 64).and_then(|it| predicate.neighbour(it, bits));
        let neighbour = neighbour.map(|(predicate, c)| (predicate, self.constant(ty, c)));
        for (predicate, b) in [(predicate, b)].into_iter().chain(neighbour) {
            self.add_node(value, Op::comparing(predicate), |_| vec![a, b]);
            if predicate.swapped() != predicate {
                self.add_node(value, Op::comparing(predicate.swapped()), |_| vec![b, a]);
            }
        }
    }

    /// A Pat's `select` tests a word.
    pub(super) fn add_selects(&mut self, value: ValueId, operands: &[ValueId]) {
        let &[condition, yes, no] = operands else { return };
        self.add_node(value, Op::Select, |it| vec![it.view(condition, Zero), yes, no]);
        if let Shape::FloatsCompared(predicate, both) = self[condition].shape {
            self.add_node(value, Op::Select, |it| {
                let opposite =
                    it.push(Type::Int(1), it.float_comparison(predicate.inverse(), both), Some(it.site.position));
                it[opposite].shape = Shape::FloatsCompared(predicate.inverse(), both);
                vec![it.view(opposite, Zero), no, yes]
            });
        }
        if let Shape::Compared(predicate, [a, b]) = self[condition].shape {
            self.add_node(value, Op::Select, |it| vec![it.truth(predicate.inverse(), [a, b]), no, yes]);
            // The optimiser makes a minimum or a maximum of integers, but not of pointers.
            let picked = [(predicate, [a, b]), (predicate.swapped(), [b, a])].into_iter().find(|it| it.1 == [yes, no]);
            if let Some(op) = picked.and_then(|(predicate, _)| Op::picking(predicate)) {
                self.add_node(value, op, |_| vec![yes, no]);
            }
            if self.constant_of(b) == Some(0)
                && matches!(predicate, Predicate::Eq | Predicate::Ne)
                && self.bits(a) <= self.target.word
            {
                let arms = if predicate == Predicate::Ne { [yes, no] } else { [no, yes] };
                self.add_node(value, Op::Select, |it| vec![it.view(a, it.natural(Predicate::Eq, a)), arms[0], arms[1]]);
            }
        }
    }
}
