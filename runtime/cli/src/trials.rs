//! Runs the two sides of a Pat, for `verify` and for the commands that must not use a wrong one.

use isakit_dsl::Diagnostic;
use isakit_generator::Model;
use isakit_generator::comparison::{Claim, Comparison, Method, Named, Scope};
use isakit_mc::patterns::{Subject, Verdict, compare};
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

/// Reports each of the user's Pats that `verify` would reject, and stops if there is one. isakit's own tests cover
/// the library's.
pub fn refuse_wrong(session: &mut Session, model: &Model) -> Outcome {
    let failure = |pattern| if let Finding::Failed(error) = finding(pattern) { Some(error) } else { None };
    let patterns = model.comparisons(Scope::User);
    let errors: Vec<_> = patterns.par_iter().filter_map(failure).collect();
    session.report_all(
        errors.into_iter().map(|it| it.help("correct the Pat or the semantics: it would miscompile programs")),
    );
    session.require_clean()
}

pub fn finding(pattern: &Comparison) -> Finding {
    let unchecked = |why: &str| Finding::Unchecked(findings::unchecked_pattern(pattern, why));
    let sides = match &pattern.method {
        Method::Run(sides) => sides,
        Method::Needless => return Finding::NothingToCompare,
        Method::Impossible(why) => return unchecked(why),
    };
    let quantities = |all: &[Named]| all.iter().map(|named| named.quantity).collect::<Vec<_>>();
    let (inputs, results) = (&quantities(&sides.inputs), &quantities(&sides.results));
    let (must_never_trap, is_aligned) = (sides.must_never_trap, pattern.claim == Claim::Pat);
    let subject =
        Subject { rewrite: &sides.rewrite, inputs, results, hints: &sides.hints, must_never_trap, is_aligned };
    match compare(subject) {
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
