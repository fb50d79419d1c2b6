//! The part of `verify` that holds each Pat against the semantics.

use isakit_generator::Model;
use isakit_generator::comparison::Scope;
use rayon::prelude::*;

use crate::findings::pattern_noun;
use crate::session::{Outcome, Session};
use crate::trials::{Finding, finding};
use crate::wording::count;

pub fn check(session: &mut Session, model: &Model, name: &str) -> Outcome {
    let comparisons = model.comparisons(Scope::All);
    for kind in comparisons.chunk_by(|one, other| pattern_noun(one.claim) == pattern_noun(other.claim)) {
        let findings = kind.par_iter().map(finding).collect();
        let summary = report(session, findings, pattern_noun(kind[0].claim));
        session.say(format_args!("{name}: {summary}"))?;
    }
    Ok(())
}

/// Shows each finding that has a message, and gives the summary of all.
fn report(session: &mut Session, findings: Vec<Finding>, noun: &str) -> String {
    let [mut passed, mut inputs, mut failed, mut unchecked, mut bare] = [0; 5];
    for finding in findings {
        match finding {
            Finding::Passed(tried) => (passed, inputs) = (passed + 1, inputs + tried),
            Finding::NothingToCompare => bare += 1,
            Finding::Failed(error) => {
                failed += 1;
                session.report(error);
            }
            Finding::Unchecked(warning) => {
                unchecked += 1;
                session.report(warning);
            }
        }
    }
    let (one, many) = ("only maps an intrinsic", "only map intrinsics");
    let parts = [
        (passed, format!("passed on {}", count(inputs, "test input"))),
        (failed, "failed".to_owned()),
        (unchecked, "could not be checked".to_owned()),
        (bare, format!("{}, with nothing to compare", if bare == 1 { one } else { many })),
    ];
    let parts = parts.iter().filter(|(number, _)| *number > 0);
    parts.map(|(number, fate)| format!("{} {fate}", count(*number, noun))).collect::<Vec<_>>().join("; ")
}
