//! Runs the two sides of a Pat, for `verify` and for the commands that must not use a wrong one.

use isakit_dsl::Diagnostic;
use isakit_generator::Model;
use isakit_generator::comparison::{Claim, Comparison, Method, Named};
use isakit_mc::patterns::{Subject, Verdict, compare};
use isakit_runtime::Backend;
use rayon::prelude::*;

use crate::findings;
use crate::session::{Outcome, Session};
use crate::wording::count;

pub enum Finding {
    /// On this many inputs.
    Passed(usize),
    Failed(Diagnostic),
    Unchecked(Diagnostic),
    NothingToCompare,
}

/// The user's Pats that can be run. isakit's own tests cover the library's.
pub fn of_user(model: &Model) -> Vec<Comparison> {
    let is_wanted = |pattern: &Comparison| !pattern.is_in_library && matches!(pattern.method, Method::Run(_));
    model.comparisons().into_iter().filter(is_wanted).collect()
}

/// Reports each Pat that `verify` would reject, and stops if there is one.
pub fn refuse_wrong(session: &mut Session, backend: Backend, patterns: &[Comparison]) -> Outcome {
    let failure = |pattern| if let Finding::Failed(error) = finding(backend, pattern) { Some(error) } else { None };
    let errors: Vec<_> = patterns.par_iter().filter_map(failure).collect();
    session.report_all(
        errors.into_iter().map(|it| it.help("correct the Pat or the semantics: it would miscompile programs")),
    );
    session.require_clean()
}

pub fn finding(backend: Backend, pattern: &Comparison) -> Finding {
    let unchecked = |why: &str| Finding::Unchecked(findings::unchecked_pattern(pattern, why));
    let sides = match &pattern.method {
        Method::Run(sides) => sides,
        Method::Needless => return Finding::NothingToCompare,
        Method::Impossible(why) => return unchecked(why),
    };
    let quantities = |all: &[Named]| all.iter().map(|named| named.quantity).collect::<Vec<_>>();
    let (inputs, results) = (&quantities(&sides.inputs), &quantities(&sides.results));
    let (must_never_trap, is_aligned) = (sides.must_never_trap, pattern.claim == Claim::Pat);
    let subject = Subject { trial: sides.trial, inputs, results, hints: &sides.hints, must_never_trap, is_aligned };
    match compare(backend, subject) {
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
