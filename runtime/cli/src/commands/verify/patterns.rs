//! The part of `verify` that holds each Pat against the semantics.

use isakit_generator::Model;
use isakit_generator::comparison::{Comparison, Scope};
use isakit_prover::Effort;

use crate::findings::pattern_noun;
use crate::session::{Outcome, Session};
use crate::trials::{Finding, judge};
use crate::wording::count;

/// False if a Pat is wrong.
pub fn check(session: &mut Session, model: &Model, name: &str, effort: Effort) -> Outcome<bool> {
    let (comparisons, mut are_right) = (model.comparisons(Scope::All), true);
    for kind in comparisons.chunk_by(|one, other| pattern_noun(one.claim) == pattern_noun(other.claim)) {
        let findings = judge(session, kind, effort);
        are_right &= !findings.iter().any(|finding| matches!(finding, Finding::Failed(_)));
        let tested = kind.iter().zip(&findings).filter_map(|(pattern, finding)| match finding {
            Finding::Tested(inputs) => Some(only_tested(session, pattern, *inputs)),
            _ => None,
        });
        let tested: Vec<_> = tested.collect();
        let summary = report(session, findings, pattern_noun(kind[0].claim));
        session.say(format_args!("{name}: {summary}"))?;
        tested.into_iter().try_for_each(|line| session.say(line))?;
    }
    Ok(are_right)
}

fn only_tested(session: &Session, pattern: &Comparison, inputs: usize) -> String {
    let (file, line) = (&session.sources[pattern.place.file()], session.sources.position(pattern.place).line);
    let Comparison { source, result, .. } = pattern;
    format!("  {}:{line}: `{source}` to `{result}` was only tested, on {}", file.name(), count(inputs, "input"))
}

/// Shows each finding that has a message, and gives the summary of all.
fn report(session: &mut Session, findings: Vec<Finding>, noun: &str) -> String {
    let [mut proved, mut tested, mut failed, mut unchecked, mut bare] = [0; 5];
    for finding in findings {
        match finding {
            Finding::Proved => proved += 1,
            Finding::Tested(_) => tested += 1,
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
        (proved, "proved".to_owned()),
        (tested, "only tested".to_owned()),
        (failed, "failed".to_owned()),
        (unchecked, "could not be checked".to_owned()),
        (bare, format!("{}, with nothing to compare", if bare == 1 { one } else { many })),
    ];
    let parts = parts.iter().filter(|(number, _)| *number > 0);
    parts.map(|(number, fate)| format!("{} {fate}", count(*number, noun))).collect::<Vec<_>>().join("; ")
}
