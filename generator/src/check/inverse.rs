//! Asks the prover about the fields of an immediate whose `Encode` and `Decode` are code.

use std::ops::Range;

use isakit_ir::{Builder, Comparison, Expr, Unary, Width};
use isakit_prover::{Answer, Effort, Query};

use crate::code::Functions;
use crate::lower::operand;
use crate::model::Immediate;

/// Which fields are sought. Each decodes to a legal value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fields {
    Any,
    /// That value does not encode as the field.
    OneWay,
}

pub(crate) fn query(
    functions: &Functions,
    immediate: &Immediate,
    steps: isakit_ir::Steps,
    fields: Fields,
) -> Option<Query> {
    let body = Builder::body(Width::new(immediate.field_bits), |b, field| {
        let field = b.bind(field[0].clone().resize(isakit_ir::Sign::Unsigned, Width::DOUBLE));
        let value = operand::value_in(b, immediate, field.clone());
        let value = b.bind(value);
        operand::require_within(b, steps, &value);
        operand::require_allowed(b, immediate, &value);
        if fields == Fields::Any {
            return Expr::truth(true);
        }
        let comes_back = b.attempt(|b| {
            let back = operand::field_for(b, immediate, value);
            b.require(back.compare(Comparison::Eq, field));
        });
        comes_back.unary(Unary::Not)
    });
    Query::of_condition(functions, &body)
}

/// Where the solver has no answer, a field of up to so many bits is tried with every value.
const MOST_TRIED_BITS: u32 = 20;

/// The fields to try: the least such one if the solver finds one, and all of them if it gives up and they are few.
pub(super) fn find(
    functions: &Functions,
    immediate: &Immediate,
    steps: isakit_ir::Steps,
    fields: Fields,
) -> Range<u64> {
    let order: Vec<_> = (0..immediate.field_bits).rev().collect();
    match query(functions, immediate, steps, fields).map(|query| query.solve_least(Effort::Usual, &order)) {
        Some(Answer::Found(witness)) => witness.input(0) as u64..(witness.input(0) as u64).saturating_add(1),
        Some(Answer::Open) | None if immediate.field_bits <= MOST_TRIED_BITS => 0..1 << immediate.field_bits,
        Some(Answer::Impossible | Answer::Open) | None => 0..0,
    }
}
