//! Lists, counts and sets of numbers, in words.

use std::fmt::Display;

/// As `a, b and c`.
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// As `` `a`, `b` and `c` ``.
pub(crate) fn names(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")), conjunction)
}

/// As `1 operand`, or `2 operands`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// More items than this are counted, not listed.
const LONGEST_LIST: usize = 16;

/// Evenly spaced numbers with some holes, as `a multiple of 4 from 0 to 124, except 8`.
pub(crate) fn progression(min: i64, max: i64, step: i64, holes: &[i64]) -> String {
    let range = match step {
        _ if min == max => min.to_string(),
        1 => format!("{min} to {max}"),
        _ if min % step == 0 => format!("a multiple of {step} from {min} to {max}"),
        _ => format!("{min} to {max} in steps of {step}"),
    };
    match holes.len() {
        0 => range,
        1..=LONGEST_LIST => format!("{range}, except {}", list(holes, "and")),
        holes => format!("{range}, except for {holes} values"),
    }
}

/// The greatest step on which all of some sorted numbers lie.
pub(crate) fn common_step(values: &[i64]) -> i64 {
    let step = values.windows(2).fold(0, |step, pair| gcd(step, pair[1].abs_diff(pair[0])));
    i64::try_from(step).unwrap_or(1).max(1)
}

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Sorted numbers, with runs joined and each spelt by `spell`, as `0, 2 or 4 to 7`.
pub(crate) fn runs(values: &[i64], spell: impl Fn(i64) -> String) -> String {
    let runs = values.chunk_by(|&a, &b| a.checked_add(1) == Some(b)).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{} to {}", spell(*first), spell(*last))],
        _ => run.iter().map(|&value| spell(value)).collect(),
    });
    match (runs.collect::<Vec<_>>(), values) {
        (runs, [first, .., last]) if runs.len() > LONGEST_LIST => {
            format!("one of {} values from {} to {}", values.len(), spell(*first), spell(*last))
        }
        (runs, _) => list(runs, "or"),
    }
}

/// Sorted numbers, in whichever of the two ways above fits.
pub(crate) fn numbers(values: &[i64]) -> String {
    let step = common_step(values);
    match values {
        [min, _, _, .., max] if max.abs_diff(*min) / step as u64 + 1 == values.len() as u64 => {
            progression(*min, *max, step, &[])
        }
        _ => runs(values, |value| value.to_string()),
    }
}
