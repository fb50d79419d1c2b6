//! Chains of one associative operator, whose terms the optimiser puts in an order of its own.

use isakit_runtime::dag::ValueId;

use super::{Graph, Shape};
use crate::ir::Value;
use crate::selection::op::{MOST_TERMS, Op};

/// How many terms of a chain are searched for those of one value.
const LONGEST_SEARCH: usize = 2 * MOST_TERMS;

impl Graph<'_, '_> {
    /// The chain with the shifts and rotates of one value in brackets, as hashes have them, if other terms lie between.
    pub(super) fn regrouped(&mut self, op: Op, operands: &[ValueId]) -> Option<ValueId> {
        let most = Some(self.target.longest_chain(op).min(MOST_TERMS)).filter(|&most| most > 1)?;
        let (mut terms, mut next) = (operands.to_vec(), 0);
        while terms.len() < LONGEST_SEARCH && next < terms.len() {
            match &self[terms[next]].shape {
                Shape::Operation(own, inner, _) if *own == op && self.has_one_use(terms[next]) => {
                    terms.extend(inner);
                    terms.remove(next);
                }
                _ => next += 1,
            }
        }
        let bases: Vec<_> = terms.iter().filter_map(|&term| self.moved(term)).collect();
        let is_of = |base: ValueId, term: ValueId| term == base || self.moved(term) == Some(base);
        let count = |base: ValueId| terms.iter().filter(|&&term| is_of(base, term)).count();
        let base =
            bases.into_iter().filter(|&base| (2..=most).contains(&count(base))).max_by_key(|&base| count(base))?;
        let (mut group, rest): (Vec<_>, Vec<_>) = terms.iter().partition(|&&term| is_of(base, term));
        if rest.is_empty() {
            return None;
        }
        group.sort();
        let (group, ty) = (self.chain(op, group), self[base].ty);
        Some(rest.into_iter().fold(group, |sum, term| self.compute(op, ty, vec![sum, term])))
    }

    /// What a term shifts or rotates by a constant.
    fn moved(&self, term: ValueId) -> Option<ValueId> {
        match &self[term].shape {
            Shape::Operation(Op::Shl | Op::Srl | Op::Sra | Op::Fshl | Op::Fshr, operands, _) => {
                self.constant_of(*operands.last()?).map(|_| operands[0])
            }
            _ => None,
        }
    }

    fn has_one_use(&self, value: ValueId) -> bool {
        matches!(self[value].name.map(|name| name.value), Some(Value::Local(name)) if self.facts.users(name).len() == 1)
    }

    /// Adds every way of bracketing a chain of one associative operator, as far as some Pat has such a chain.
    pub(super) fn add_bracketings(&mut self, value: ValueId) {
        let Some(first) = self[value].nodes.first() else { return };
        let (op, mut terms) = (first.op, first.operands.clone());
        let (most, mut next) = (self.target.longest_chain(op).min(MOST_TERMS), 0);
        while terms.len() < most && next < terms.len() {
            match self[terms[next]].nodes.first().filter(|inner| inner.op == op) {
                Some(inner) => {
                    terms.extend(&inner.operands);
                    terms.remove(next);
                }
                None => next += 1,
            }
        }
        if terms.len() > 2 && most > 2 {
            terms.sort_by_key(|&term| (self.constant_of(term).is_some(), term));
            self.add_splits(value, op, &terms);
        }
    }

    fn add_splits(&mut self, value: ValueId, op: Op, terms: &[ValueId]) {
        // The last term is always on the right, since the operator commutes.
        for left in 1..1_u32 << (terms.len() - 1) {
            let side = |wanted| (0..terms.len()).filter(|it| left >> it & 1 == wanted).map(|it| terms[it]).collect();
            self.add_node(value, op, |it| vec![it.chain(op, side(1)), it.chain(op, side(0))]);
        }
    }

    fn chain(&mut self, op: Op, terms: Vec<ValueId>) -> ValueId {
        let key = (op, self[terms[0]].ty, terms);
        match (&key.2[..], self.computed.get(&key)) {
            (&[only], _) | (_, Some(&only)) => only,
            ([_, _], _) | ([], _) => self.compute(op, key.1, key.2),
            ([rest @ .., last], _) => {
                let rest = self.chain(op, rest.to_vec());
                let value = self.push(key.1, self.native(op, key.1, &[rest, *last]), Some(self.site.position));
                self.add_splits(value, op, &key.2);
                self.computed.insert(key, value);
                value
            }
        }
    }
}
