//! An operand type's legal values, and the mapping between them and its field.

use std::collections::BTreeMap;

use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Width};

use super::lookup::{Row, is_among, is_within, look_up};
use super::{bits, number, sign};
use crate::code::Pure;
use crate::model::{Bits, Immediate, Mapping, OperandKind, OperandType};

/// Traps unless a condition holds of the arguments.
pub(super) fn require(b: &mut Builder, condition: &Pure, arguments: impl IntoIterator<Item = Expr>) {
    let holds = b.inline(condition.body(), arguments);
    b.require(holds);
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
    b.require(is_within(&value, ty.min, ty.max));
    let offset = value.clone().binary(Binary::Sub, number(ty.min));
    b.require(offset.binary(Binary::Rem(Sign::Unsigned), number(ty.step)).compare(Comparison::Eq, number(0)));
    b.require(is_among(&value, &immediate.exclude).compare(Comparison::Eq, Expr::truth(false)));
    if immediate.names_only {
        b.require(is_among(&value, &immediate.names.iter().map(|named| named.value).collect::<Vec<_>>()));
    }
    if let Some(predicate) = &immediate.predicate {
        require(b, predicate, [value.clone()]);
    }
    let field = match &immediate.mapping {
        Mapping::Linear { bias, shift } => value
            .clone()
            .binary(Binary::Sub, number(*bias))
            .binary(Binary::ShiftRight(Sign::Signed), number((*shift).into())),
        Mapping::Code { encode, .. } => b.inline(encode.body(), [value.clone()]).resize(Sign::Unsigned, Width::DOUBLE),
    };
    let field = b.bind(field.binary(Binary::And, bits(Bits::low(immediate.field_bits))));
    if let Mapping::Code { .. } = immediate.mapping {
        let back = value_in(b, immediate, field.clone());
        b.require(back.compare(Comparison::Eq, value));
    }
    field
}

/// The value whose field has `field` in the bits `placed`, and zeros elsewhere.
pub(super) fn value_of(b: &mut Builder, ty: &OperandType, field: Expr, placed: u64) -> Expr {
    let field = b.bind(field);
    match &ty.kind {
        OperandKind::Register(class) => {
            let held: BTreeMap<_, _> = class.numbers.iter().rev().map(|&own| (own & placed as i64, own)).collect();
            b.require(is_among(&field, &Vec::from_iter(held.keys().copied())));
            let rows: Vec<_> = held.into_iter().map(|(key, own)| Row { key, value: number(own) }).collect();
            b.bind(look_up(&field, &rows).unwrap_or(number(0)))
        }
        OperandKind::Immediate(immediate) => {
            let field = field.binary(Binary::Or, bits(ty.constant));
            let value = value_in(b, immediate, field.clone());
            let back = field_of(b, ty, value.clone());
            b.require(back.compare(Comparison::Eq, field));
            value
        }
    }
}

/// The value that a field maps to, legal or not.
fn value_in(b: &mut Builder, immediate: &Immediate, field: Expr) -> Expr {
    let extended = match Width::new(immediate.field_bits) {
        Some(width) if immediate.is_signed => field.resize(Sign::Signed, width).resize(Sign::Signed, Width::DOUBLE),
        _ => field,
    };
    let value = match &immediate.mapping {
        Mapping::Linear { bias, shift } => {
            extended.binary(Binary::ShiftLeft, number((*shift).into())).binary(Binary::Add, number(*bias))
        }
        Mapping::Code { decode, signed_values, .. } => {
            b.inline(decode.body(), [extended]).resize(sign(*signed_values), Width::DOUBLE)
        }
    };
    b.bind(value)
}
