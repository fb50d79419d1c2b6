//! An operand's conversions as bodies of their own, which the checks run and the Rust emitter prints.

use isakit_ir::{Builder, Expr, Width};

use super::operand;
use crate::code::{Functions, Pure};
use crate::model::{Immediate, OperandKind, OperandType};

/// Code from one 64-bit number, which has the name `parameter`, to another.
fn conversion(
    functions: &Functions,
    immediate: Option<&Immediate>,
    parameter: &str,
    write: impl FnOnce(&mut Builder, Expr) -> Expr,
) -> Pure {
    let body = Builder::body([Width::DOUBLE], |b, parameters| {
        b.name(&parameters[0], parameter);
        write(b, parameters[0].clone())
    });
    functions.composed(body, immediate.into_iter().flat_map(Immediate::blocks))
}

fn apply(functions: &Functions, conversion: &Pure, number: u64) -> Option<u64> {
    functions.evaluate(conversion, &[number.into()]).map(|result| result as u64)
}

/// The steps of an immediate's conversions, each by itself. They do not depend on its range.
pub(crate) struct Mapper<'f> {
    functions: &'f Functions,
    to_field: Pure,
    to_value: Pure,
    filter: Pure,
}

impl<'f> Mapper<'f> {
    pub fn new(functions: &'f Functions, immediate: &Immediate) -> Self {
        let own = Some(immediate);
        Self {
            functions,
            to_field: conversion(functions, own, "value", |b, value| operand::field_for(b, immediate, value)),
            to_value: conversion(functions, own, "field", |b, field| operand::value_in(b, immediate, field)),
            filter: conversion(functions, own, "value", |b, value| {
                operand::require_allowed(b, immediate, &value);
                value
            }),
        }
    }

    /// The field that a value maps to, even if that loses some of it.
    pub fn field_for(&self, value: i64) -> Option<u64> {
        apply(self.functions, &self.to_field, value.cast_unsigned())
    }

    /// The value that a field maps to, legal or not.
    pub fn value_in(&self, field: u64) -> Option<i64> {
        apply(self.functions, &self.to_value, field).map(u64::cast_signed)
    }

    /// Whether the holes, the names and the predicate let a value pass.
    pub fn allows(&self, value: i64) -> bool {
        apply(self.functions, &self.filter, value.cast_unsigned()).is_some()
    }
}

impl OperandType {
    /// From a value to its field. It traps unless the value is legal.
    pub fn encoder(&self, functions: &Functions) -> &Pure {
        let write = |b: &mut Builder, value| operand::field_of(b, self, value);
        self.lowered.encoder.get_or_init(|| conversion(functions, self.immediate(), "value", write))
    }

    /// From the varying bits of a field to its value. It traps unless they hold a legal one.
    pub fn decoder(&self, functions: &Functions) -> &Pure {
        let write = |b: &mut Builder, field| operand::value_of(b, self, field, self.varying);
        self.lowered.decoder.get_or_init(|| conversion(functions, self.immediate(), "field", write))
    }

    /// The field that holds `value`, if it is legal.
    pub fn field_of(&self, value: i64, functions: &Functions) -> Option<u64> {
        apply(functions, self.encoder(functions), value.cast_unsigned())
    }

    /// The legal value whose field has `field` in the bits `placed`, if there is one.
    pub fn value_of(&self, field: u64, placed: u64, functions: &Functions) -> Option<i64> {
        match &self.kind {
            OperandKind::Register(class) => {
                class.numbers.iter().copied().find(|&number| number as u64 & placed == field)
            }
            OperandKind::Immediate(_) => apply(functions, self.decoder(functions), field).map(u64::cast_signed),
        }
    }
}
