//! Runs both sides of a Pat on chosen inputs. It tests, and proves nothing.

mod constants;
mod search;
mod shrink;
pub(super) mod values;

use super::bench::Bench;
use super::{Difference, Subject, Verdict};

/// The inputs are the same every time.
pub(super) fn test(subject: Subject<'_>) -> Verdict {
    let mut bench = Bench::new(subject);
    let constants = constants::legal(&mut bench);
    if constants.is_empty() {
        return Verdict::NoConstants;
    }
    match search::run(&mut bench, &constants) {
        Err(search::Stop::Differ(found)) => Verdict::Differ(shrink::smallest(&mut bench, &constants, found)),
        Err(search::Stop::Late) => Verdict::TooSlow(bench.agreed),
        Ok(()) if bench.agreed == 0 => Verdict::NeverDefined,
        Ok(()) => Verdict::Tested(bench.agreed),
    }
}

/// A difference that is as easy to follow as `found`, or easier. The tests start with the plainest inputs.
pub(super) fn plainest(bench: &mut Bench<'_>, found: Box<Difference>) -> Box<Difference> {
    if let Verdict::Differ(plain) = test(bench.subject) {
        return plain;
    }
    let constants = constants::legal(bench);
    shrink::smallest(bench, &constants, found)
}
