//! Asks the prover about the fields of an immediate whose `Encode` and `Decode` are code.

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

/// The least such field, if the solver finds one.
pub(super) fn find(
    functions: &Functions,
    immediate: &Immediate,
    steps: isakit_ir::Steps,
    fields: Fields,
) -> Option<u64> {
    let order: Vec<_> = (0..immediate.field_bits).rev().collect();
    match query(functions, immediate, steps, fields)?.solve_least(Effort::Usual, &order) {
        Answer::Found(witness) => Some(witness.input(0) as u64),
        Answer::Impossible | Answer::Open => None,
    }
}
