//! The other ways of writing a value, so that a Pat matches what it means and not what LLVM has made of it.

use isakit_runtime::dag::ValueId;

use super::field::{Field, ones};
use super::{Form, Graph, Key};
use crate::ir::Predicate;
use crate::selection::op::{MOST_TERMS, Op};

/// Factors of a product are looked for up to `(1 << LONGEST_SHIFT) + 1`.
const LONGEST_SHIFT: u32 = 4;

impl Graph<'_> {
    pub(super) fn add_forms(&mut self, id: ValueId) {
        if self.constant_of(id).is_some() {
            return;
        }
        for form in self.forms(id).to_vec() {
            self.add_equivalents(id, form);
        }
        if let Some((source, field)) = self.at(id).field {
            self.add_shifts_and_masks(id, source, field);
        }
        if let (base, factor @ 2..) = self.scale(id) {
            self.add_products(id, base, factor);
        }
        for (predicate, operands) in self.comparisons(id) {
            self.add_comparison(id, predicate, operands);
        }
    }

    /// Adds a form, if any rule could want it.
    fn offer<const N: usize>(&mut self, id: ValueId, op: Op, operands: impl FnOnce(&mut Self) -> [ValueId; N]) {
        if self.target.wants(op) {
            let operands = operands(self);
            if !operands.contains(&id) {
                self.add_form(id, Form::new(op, &operands));
            }
        }
    }

    fn offer_with(&mut self, id: ValueId, op: Op, left: impl FnOnce(&mut Self) -> ValueId, right: impl Into<i64>) {
        self.offer(id, op, |it| [left(it), it.constant(right.into())]);
    }

    fn add_equivalents(&mut self, id: ValueId, form: Form) {
        let (&[first, ..], Some(&last)) = (form.operands(), form.operands().last()) else { return };
        match (form.op, self.constant_of(last)) {
            // A bare address is one with the offset 0.
            (op, _) if op.with_increment().is_some() && self.operand_with_constant(last, Op::Add).is_none() => {
                let (mut with_offset, zero) = (form, self.constant(0));
                with_offset.all[form.operands().len() - 1] = self.written(Form::new(Op::Add, &[last, zero]));
                self.add_form(id, with_offset);
            }
            (Op::Or | Op::Xor | Op::Add, _) if self.known(first).zeros | self.known(last).zeros == u64::MAX => {
                [Op::Or, Op::Xor, Op::Add].into_iter().for_each(|op| self.offer(id, op, |_| [first, last]));
                self.add_funnel_shifts(id, first, last);
                self.add_funnel_shifts(id, last, first);
            }
            (Op::Add, Some(constant @ ..0)) => self.offer_with(id, Op::Sub, |_| first, constant.wrapping_neg()),
            (Op::And, Some(mask)) if self.at(id).field.is_none() => self.add_earlier_mask(id, first, mask),
            (Op::Xor, Some(-1)) => {
                let inner = self.origin(first).filter(|it| matches!(it.op, Op::And | Op::Or));
                if let Some(Form { op, all: [a, b, _], .. }) = inner {
                    let dual = if op == Op::And { Op::Or } else { Op::And };
                    self.offer(id, dual, |it| [a, b].map(|operand| it.with(Op::Xor, operand, -1)));
                }
            }
            _ => {}
        }
        self.add_bracketings(id, form);
    }

    /// The optimiser moves a mask to after a shift. This is for masks with gaps, which make no field.
    fn add_earlier_mask(&mut self, id: ValueId, shifted: ValueId, mask: i64) {
        let (Some((source, field)), word) = (self.at(shifted).field, self.target.word) else { return };
        let mask = (mask & ones(0, word)) as u64;
        let (shift, by, before) = match field.to {
            0 => (Op::Srl, field.from, mask << field.from),
            to => (Op::Shl, to, mask >> to),
        };
        if by > 0 && Field::whole(word).after(shift, by.into(), word) == Some(field) {
            self.offer_with(id, shift, |it| it.with(Op::And, source, before as i64), by);
        }
    }

    /// A value that has just this form.
    fn written(&mut self, form: Form) -> ValueId {
        let id = self.intern(Key::Form(form), |it| it.known_of(form));
        self.add_form(id, form)
    }

    /// Where a value joins the low bits of one word to the high bits of another.
    fn add_funnel_shifts(&mut self, id: ValueId, upper: ValueId, lower: ValueId) {
        let (Some((a, high)), Some((b, low))) = (self.at(upper).field, self.at(lower).field) else { return };
        let (whole, word) = (Field::whole(self.target.word), self.target.word);
        let amounts = [high.to, word - high.to];
        if Some(high) != whole.after(Op::Shl, amounts[0].into(), word)
            || Some(low) != whole.after(Op::Srl, amounts[1].into(), word)
        {
            return;
        }
        for ((funnel, rotation), amount) in [(Op::Fshl, Op::Rotl), (Op::Fshr, Op::Rotr)].into_iter().zip(amounts) {
            self.offer(id, funnel, |it| [a, b, it.constant(amount.into())]);
            if a == b {
                self.offer_with(id, rotation, |_| a, amount);
            }
        }
    }

    fn add_shifts_and_masks(&mut self, id: ValueId, source: ValueId, field: Field) {
        let (Field { from, width, to, is_signed }, word) = (field, self.target.word);
        let (down, top) = (if is_signed { Op::Sra } else { Op::Srl }, from + width);
        if !is_signed {
            let moved = |it: &mut Self| match to.checked_sub(from) {
                Some(up) => it.with(Op::Shl, source, up),
                None => it.with(Op::Srl, source, from - to),
            };
            // The top lane needs no mask, but a Pat for all lanes has one.
            if from > 0 || field.end() < word {
                self.offer_with(
                    id,
                    Op::And,
                    |it| {
                        let moved = moved(it);
                        it.distinct(id, moved)
                    },
                    ones(to, width),
                );
            }
        }
        if to > 0 {
            self.offer_with(id, Op::Shl, |it| it.unshifted(source, field), to);
            return;
        }
        self.offer_with(id, down, |it| it.with(Op::Shl, source, word - top), word - width);
        if from > 0 {
            self.offer_with(
                id,
                down,
                |it| it.field(source, Field { from: 0, width: top, to: 0, is_signed: is_signed && top < word }),
                from,
            );
        }
        if from > 0 && top < word && !is_signed {
            self.offer_with(id, down, |it| it.with(Op::And, source, ones(from, width)), from);
        }
        if is_signed && matches!(width, 8 | 16 | 32) {
            for down in [Op::Srl, Op::Sra] {
                self.offer(id, Op::SextInreg, |it| [it.with(down, source, from), it.narrow(width)]);
            }
        }
    }

    /// `operand`, or where that is `id` itself a twin with its plain form.
    fn distinct(&mut self, id: ValueId, operand: ValueId) -> ValueId {
        match self.at(id).field.filter(|_| operand == id) {
            Some((source, field)) => {
                let amount = self.constant(field.from.into());
                self.written(Form::new(Op::Srl, &[source, amount]))
            }
            None => operand,
        }
    }

    /// A product by a constant, as shifts and sums of smaller ones.
    fn add_products(&mut self, id: ValueId, base: ValueId, factor: i64) {
        self.offer_with(id, Op::Mul, |_| base, factor);
        let (low, odd) = (factor.trailing_zeros(), factor >> factor.trailing_zeros());
        if odd == 1 {
            return;
        }
        let shifted = |it: &mut Self, factor: i64| {
            let inner = it.scaled(base, factor >> factor.trailing_zeros());
            it.with(Op::Shl, inner, factor.trailing_zeros())
        };
        if low > 0 {
            self.offer_with(id, Op::Shl, |it| it.scaled(base, odd), low);
        }
        self.offer(id, Op::Add, |it| [shifted(it, factor - (1 << low)), shifted(it, 1 << low)]);
        for shift in (1..=LONGEST_SHIFT).filter(|shift| low == 0 && odd % ((1 << shift) + 1) == 0) {
            let inner = self.scaled(base, odd / ((1 << shift) + 1));
            self.offer(id, Op::Add, |it| [it.with(Op::Shl, inner, shift), inner]);
        }
    }

    /// The comparisons whose truth a value is.
    fn comparisons(&mut self, id: ValueId) -> Vec<(Predicate, [ValueId; 2])> {
        let (zero, word) = (self.constant(0), self.target.word);
        if let Some((source, Field { from, width: 1, to: 0, is_signed: false })) = self.at(id).field {
            let is_set = (Predicate::Ne, [self.with(Op::And, source, ones(from, 1)), zero]);
            return [is_set]
                .into_iter()
                .chain((from + 1 == word).then_some((Predicate::Slt, [source, zero])))
                .collect();
        }
        let Some(Form { op, all: [a, b, _], count: 2 }) = self.origin(id) else { return Vec::new() };
        let (predicate, [a, b]) = match (op.predicate(), self.constant_of(a), self.constant_of(b)) {
            (None, _, Some(1)) if op == Op::Xor => {
                let is_direct = self.operand_with_constant(a, Op::Xor).is_none();
                let inner = if is_direct { self.comparisons(a) } else { Vec::new() };
                return inner.into_iter().map(|(predicate, operands)| (predicate.inverse(), operands)).collect();
            }
            (Some(Predicate::Ult), _, Some(1)) => (Predicate::Eq, [a, zero]),
            (Some(Predicate::Ult), Some(0), _) => (Predicate::Ne, [b, zero]),
            (Some(predicate), Some(_), None) => (predicate.swapped(), [b, a]),
            (Some(predicate), ..) => (predicate, [a, b]),
            _ => return Vec::new(),
        };
        let difference = self.origin(a).filter(|_| b == zero && predicate == predicate.swapped());
        let sides = match (difference, self.operand_with_constant(a, Op::Add)) {
            (Some(Form { op: Op::Xor | Op::Sub, all: [a, b, _], .. }), _) => Some([a, b]),
            (Some(_), Some((a, offset))) => Some([a, self.constant(offset.wrapping_neg())]),
            _ => None,
        };
        [[a, b]].into_iter().chain(sides).map(|operands| (predicate, operands)).collect()
    }

    /// Both ways round, and against a constant also as its neighbour.
    fn add_comparison(&mut self, id: ValueId, predicate: Predicate, [a, b]: [ValueId; 2]) {
        let neighbour = self.constant_of(b).and_then(|constant| predicate.neighbour(constant, self.target.word));
        let neighbour = neighbour.map(|(predicate, constant)| (predicate, self.constant(constant)));
        for (predicate, b) in [(predicate, b)].into_iter().chain(neighbour) {
            self.offer(id, Op::comparing(predicate), |_| [a, b]);
            if predicate.swapped() != predicate {
                self.offer(id, Op::comparing(predicate.swapped()), |_| [b, a]);
            }
        }
    }

    /// Every way of splitting a chain of one associative operator in two, as far as some Pat has such a chain.
    fn add_bracketings(&mut self, id: ValueId, form: Form) {
        let (op, most, mut terms) =
            (form.op, self.target.longest_chain(form.op).min(MOST_TERMS), form.operands().to_vec());
        let inner = |graph: &Self, term| graph.origin(term).filter(|it| it.op == op);
        while let Some((at, inner)) = terms.iter().enumerate().find_map(|(at, &term)| Some((at, inner(self, term)?)))
            && terms.len() < most
        {
            terms.remove(at);
            terms.extend(inner.operands());
        }
        terms.sort_by_key(|&term| (self.constant_of(term).is_some(), term));
        for left in (1..1_u32 << (terms.len() - 1)).filter(|_| terms.len() > 2) {
            self.offer(id, op, |it| {
                [1, 0].map(|side| {
                    let own = terms.iter().zip(0..).filter(|(_, at)| left >> at & 1 == side).map(|(&term, _)| term);
                    own.reduce(|chain, term| it.apply(op, &[chain, term])).unwrap_or(id)
                })
            });
        }
    }
}
