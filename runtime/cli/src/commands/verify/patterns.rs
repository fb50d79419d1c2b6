//! The part of `verify` that holds each Pat against the semantics.

use isakit_dsl::Diagnostic;
use isakit_generator::Model;
use isakit_generator::comparison::{Claim, Comparison, Method, Named};
use isakit_mc::patterns::{Subject, Verdict, compare};
use isakit_runtime::Backend;
use rayon::prelude::*;

use crate::findings::{self, pattern_noun};
use crate::session::{Outcome, Session};
use crate::wording::count;

enum Finding {
    /// On this many inputs.
    Passed(usize),
    Failed(Diagnostic),
    Unchecked(Diagnostic),
    NothingToCompare,
}

pub fn check(session: &mut Session, backend: Backend, model: &Model, name: &str) -> Outcome {
    let comparisons = model.comparisons();
    for kind in comparisons.chunk_by(|one, other| pattern_noun(one.claim) == pattern_noun(other.claim)) {
        let findings = kind.par_iter().map(|pattern| finding(backend, pattern)).collect();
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

fn finding(backend: Backend, pattern: &Comparison) -> Finding {
    let unchecked = |why: &str| Finding::Unchecked(findings::unchecked_pattern(pattern, why));
    let sides = match &pattern.method {
        Method::Run(sides) => sides,
        Method::Needless => return Finding::NothingToCompare,
        Method::Impossible(why) => return unchecked(why),
    };
    let quantities = |all: &[Named]| all.iter().map(|named| named.quantity).collect::<Vec<_>>();
    let (inputs, results) = (&quantities(&sides.inputs), &quantities(&sides.results));
    match compare(backend, Subject { trial: sides.trial, inputs, results, hints: &sides.hints }) {
        Verdict::Agree(tried) => Finding::Passed(tried),
        Verdict::Differ(difference) => Finding::Failed(findings::wrong_pattern(pattern, sides, &difference)),
        // The intrinsic's other Pats take other constants.
        Verdict::NeverDefined if pattern.claim == Claim::BarePat => Finding::NothingToCompare,
        Verdict::NeverDefined => unchecked("what it matches is undefined on every input that was tried"),
        Verdict::NoConstants => unchecked("no constants were found that it takes"),
        Verdict::TooSlow(tried) => {
            unchecked(&format!("its semantics are so slow that only {} ran", count(tried, "input")))
        }
    }
}
