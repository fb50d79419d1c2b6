//! An operand type's legal values, and the mapping between them and its field, as terms.

use super::{Formula, Term};
use crate::model::{Immediate, Mapping, OperandKind, OperandType};

/// Whether `value` is among `sorted`.
fn is_among<'f>(value: Term<'f>, sorted: &[i64]) -> Term<'f> {
    let formula = value.formula;
    let runs: Vec<_> = sorted.chunk_by(|&a, &b| a == b || a.checked_add(1) == Some(b)).collect();
    if runs.len() > 3 && sorted.iter().all(|number| (0..63).contains(number)) {
        let set = formula.constant(sorted.iter().fold(0, |set, number| set | (1 << number)));
        return value.within(0, 62).and((set >> value.low(6)).low(1));
    }
    formula.any(runs.iter().map(|run| value.within(run[0], run[run.len() - 1])))
}

impl Formula<'_> {
    /// Whether an operand of this type can have `value`.
    pub fn is_legal<'f>(&'f self, ty: &OperandType, value: Term<'f>) -> Term<'f> {
        let immediate = match &ty.kind {
            OperandKind::Register(class) => return is_among(value, &class.numbers),
            OperandKind::Immediate(immediate) => immediate,
        };
        let is_on_step = match ty.step.count_ones() {
            1 => (value & (ty.step - 1)).equals(ty.min & (ty.step - 1)),
            _ => ((value - ty.min % ty.step) % ty.step).equals(0),
        };
        let mut tests = vec![value.within(ty.min, ty.max), is_on_step, !is_among(value, &immediate.exclude)];
        if immediate.names_only {
            tests.push(is_among(value, &immediate.names.iter().map(|named| named.value).collect::<Vec<_>>()));
        }
        tests.extend(immediate.predicate.iter().map(|predicate| self.holds(predicate, &[value])));
        if let Mapping::Code { encode, .. } = &immediate.mapping {
            let (back, succeeds) = self.value_in(immediate, self.field(ty, value));
            tests.extend([self.run(encode, &[value]).succeeds, succeeds, back.equals(value)]);
        }
        self.all(tests)
    }

    /// The field that holds a legal value.
    pub fn field<'f>(&'f self, ty: &OperandType, value: Term<'f>) -> Term<'f> {
        let Some(immediate) = ty.immediate() else { return value };
        let field = match &immediate.mapping {
            Mapping::Linear { bias, shift } => (value - *bias) >> i64::from(*shift),
            Mapping::Code { encode, .. } => self.run(encode, &[value]).value,
        };
        field.low(immediate.field_bits)
    }

    /// The value that a field maps to, and whether it has one.
    fn value_in<'f>(&'f self, immediate: &Immediate, field: Term<'f>) -> (Term<'f>, Term<'f>) {
        let number = if immediate.is_signed { field.signed(immediate.field_bits) } else { field };
        match &immediate.mapping {
            Mapping::Linear { bias, shift } => (number * (1_i64 << shift) + *bias, self.truth(true)),
            Mapping::Code { decode, signed_values, .. } => {
                let outcome = self.run(decode, &[number]);
                let bits = decode.width().bits();
                (if *signed_values { outcome.value.signed(bits) } else { outcome.value }, outcome.succeeds)
            }
        }
    }

    /// The value whose field has `bits` in the bits `placed`, and whether there is one.
    pub fn decode<'f>(&'f self, ty: &OperandType, bits: Term<'f>, placed: u64) -> (Term<'f>, Term<'f>) {
        match &ty.kind {
            OperandKind::Register(class) => {
                let is_held = |number: i64| bits.equals(number & placed as i64);
                let numbers = class.numbers.iter().copied();
                let value = match placed == ty.varying {
                    true => bits | ty.constant as i64,
                    false => numbers.fold(self.constant(-1), |other, number| is_held(number).select(number, other)),
                };
                (value, if ty.is_total { self.truth(true) } else { self.is_legal(ty, value) })
            }
            OperandKind::Immediate(immediate) => {
                let field = bits | ty.constant as i64;
                let (value, succeeds) = self.value_in(immediate, field);
                let comes_back = match immediate.mapping {
                    Mapping::Linear { .. } => self.truth(true),
                    Mapping::Code { .. } => self.field(ty, value).equals(field),
                };
                let is_legal = if ty.is_total { self.truth(true) } else { self.is_legal(ty, value).and(comes_back) };
                (value, succeeds.and(is_legal))
            }
        }
    }
}
