//! Tests of a number against a list of constants.

use isakit_ir::{Binary, Comparison, Expr, Sign, Width};

use super::number;

const BELOW: Comparison = Comparison::Lt(Sign::Signed);
const AT_MOST: Comparison = Comparison::Le(Sign::Signed);

/// More runs of numbers than this are not tested one after another.
const MOST_RUNS: usize = 3;

pub(super) fn is_within(value: &Expr, min: i64, max: i64) -> Expr {
    if min == max {
        return value.clone().compare(Comparison::Eq, number(min));
    }
    number(min).compare(AT_MOST, value.clone()).and(value.clone().compare(AT_MOST, number(max)))
}

pub(super) fn is_among(value: &Expr, sorted: &[i64]) -> Expr {
    let runs = sorted.chunk_by(|&a, &b| a == b || a.checked_add(1) == Some(b));
    let rows: Vec<_> =
        runs.map(|run| Row { key: run[0], value: is_within(value, run[0], run[run.len() - 1]) }).collect();
    if rows.len() <= MOST_RUNS {
        return rows.into_iter().map(|row| row.value).reduce(Expr::or).unwrap_or(Expr::truth(false));
    }
    if sorted.iter().all(|number| (0..63).contains(number)) {
        let set = number(sorted.iter().fold(0, |set, number| set | (1 << number)));
        let position = value.clone().binary(Binary::And, number(63));
        let bit = set.binary(Binary::ShiftRight(Sign::Unsigned), position).slice(0, Width::BIT);
        return is_within(value, 0, 62).and(bit);
    }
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
