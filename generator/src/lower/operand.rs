//! An operand type's legal values, and the mapping between them and its field.

use std::collections::BTreeMap;

use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Steps, Unary, Width};

use super::lookup::{Row, is_among, is_within, look_up};
use super::{bits, number, sign};
use crate::code::Pure;
use crate::model::{Bits, Immediate, Mapping, OperandKind, OperandType};

/// Traps unless a condition holds of the arguments.
pub(super) fn require(b: &mut Builder, condition: &Pure, arguments: impl IntoIterator<Item = Expr>) {
    let holds = b.inline(condition.body(), arguments);
    b.require(holds);
}

/// Traps unless the holes, the names and the predicate let a value pass.
pub fn require_allowed(b: &mut Builder, immediate: &Immediate, value: &Expr) {
    b.require(is_among(value, &immediate.exclude).unary(Unary::Not));
    if immediate.names_only {
        b.require(is_among(value, &immediate.names.iter().map(|named| named.value).collect::<Vec<_>>()));
    }
    if let Some(predicate) = &immediate.predicate {
        require(b, predicate, [value.clone()]);
    }
}

/// Traps unless a value is one of some evenly spaced ones.
pub fn require_within(b: &mut Builder, steps: Steps, value: &Expr) {
    b.require(is_within(value, steps.min, steps.max));
    b.require(is_on_step(value, steps));
}

fn is_on_step(value: &Expr, steps: Steps) -> Expr {
    let (rest, expected) = match steps.step {
        1 => return Expr::truth(true),
        step if step.count_ones() == 1 => (value.clone().binary(Binary::And, number(step - 1)), steps.min & (step - 1)),
        step => {
            let offset = value.clone().binary(Binary::Sub, number(steps.min % step));
            (offset.binary(Binary::Rem(Sign::Signed), number(step)), 0)
        }
    };
    rest.compare(Comparison::Eq, number(expected))
}

/// The field that holds `value`.
pub(super) fn field_of(b: &mut Builder, ty: &OperandType, value: Expr) -> Expr {
    let value = b.bind(value);
    let immediate = match &ty.kind {
        OperandKind::Register(class) => {
            b.require(is_among(&value, &class.numbers));
            return value;
        }
        OperandKind::Immediate(immediate) => immediate,
    };
    require_within(b, ty.steps(), &value);
    require_allowed(b, immediate, &value);
    let field = field_for(b, immediate, value.clone());
    if let Mapping::Linear { .. } = immediate.mapping {
        return field;
    }
    let field = b.bind(field);
    b.name(&field, "field");
    let back = value_in(b, immediate, field.clone());
    b.require(back.compare(Comparison::Eq, value));
    field
}

/// The field that a value maps to, even if that loses some of it.
pub fn field_for(b: &mut Builder, immediate: &Immediate, value: Expr) -> Expr {
    let field = match &immediate.mapping {
        Mapping::Linear { bias, shift } => {
            value.binary(Binary::Sub, number(*bias)).binary(Binary::ShiftRight(Sign::Unsigned), number((*shift).into()))
        }
        Mapping::Code { encode, .. } => b.inline(encode.body(), [value]).resize(Sign::Unsigned, Width::DOUBLE),
    };
    field.binary(Binary::And, bits(Bits::low(immediate.field_bits)))
}

/// The value whose field has `field` in the bits `placed`, and zeros elsewhere.
pub(crate) fn value_of(b: &mut Builder, ty: &OperandType, field: Expr, placed: u64) -> Expr {
    let field = b.bind(field);
    let whole = field.clone().binary(Binary::Or, bits(ty.constant));
    let value = match &ty.kind {
        OperandKind::Register(class) if placed != ty.varying => {
            let held: BTreeMap<_, _> = class.numbers.iter().rev().map(|&own| (own & placed as i64, own)).collect();
            b.require(is_among(&field, &Vec::from_iter(held.keys().copied())));
            let rows: Vec<_> = held.into_iter().map(|(key, own)| Row { key, value: number(own) }).collect();
            return b.bind(look_up(&field, &rows).unwrap_or(number(0)));
        }
        OperandKind::Register(_) => whole.clone(),
        OperandKind::Immediate(immediate) => value_in(b, immediate, whole.clone()),
    };
    if ty.is_total {
        return value;
    }
    let value = b.bind(value);
    let back = field_of(b, ty, value.clone());
    if ty.immediate().is_some_and(|immediate| matches!(immediate.mapping, Mapping::Code { .. })) {
        b.require(back.compare(Comparison::Eq, whole));
    }
    value
}

/// The value that a field maps to, legal or not.
pub fn value_in(b: &mut Builder, immediate: &Immediate, field: Expr) -> Expr {
    let extended = match Width::new(immediate.field_bits) {
        Some(width) if immediate.is_signed => field.resize(Sign::Signed, width).resize(Sign::Signed, Width::DOUBLE),
        _ => field,
    };
    match &immediate.mapping {
        Mapping::Linear { bias, shift } => {
            extended.binary(Binary::Mul, number(1 << shift)).binary(Binary::Add, number(*bias))
        }
        Mapping::Code { decode, signed_values, .. } => {
            b.inline(decode.body(), [extended]).resize(sign(*signed_values), Width::DOUBLE)
        }
    }
}
