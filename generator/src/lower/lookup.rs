//! Tests of a number against a list of constants, as binary searches.

use isakit_ir::{Comparison, Expr, Sign};

use super::number;

const BELOW: Comparison = Comparison::Lt(Sign::Signed);
const AT_MOST: Comparison = Comparison::Le(Sign::Signed);

pub(super) fn is_within(value: &Expr, min: i64, max: i64) -> Expr {
    number(min).compare(AT_MOST, value.clone()).and(value.clone().compare(AT_MOST, number(max)))
}

pub(super) fn is_among(value: &Expr, sorted: &[i64]) -> Expr {
    let runs = sorted.chunk_by(|&a, &b| a == b || a.checked_add(1) == Some(b));
    let rows: Vec<_> =
        runs.map(|run| Row { key: run[0], value: is_within(value, run[0], run[run.len() - 1]) }).collect();
    look_up(value, &rows).unwrap_or(Expr::truth(false))
}

pub(super) struct Row {
    pub key: i64,
    pub value: Expr,
}

/// The value of the last of some sorted rows whose key is not above `key`, or else that of the first.
pub(super) fn look_up(key: &Expr, rows: &[Row]) -> Option<Expr> {
    if rows.len() < 2 {
        return Some(rows.first()?.value.clone());
    }
    let (low, high) = rows.split_at(rows.len() / 2);
    Some(key.clone().compare(BELOW, number(high[0].key)).choose(look_up(key, low)?, look_up(key, high)?))
}
