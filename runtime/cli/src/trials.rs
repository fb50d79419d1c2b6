//! Judges each Pat, for `verify` and for the commands that must not use a wrong one.

use isakit_dsl::Diagnostic;
use isakit_generator::Model;
use isakit_generator::comparison::{Claim, Comparison, Method, Scope};
use isakit_prover::Effort;
use isakit_prover::rewrite::{Trial, Verdict};
use rayon::prelude::*;

use crate::backend::Verdicts;
use crate::findings;
use crate::session::{Outcome, Session};
use crate::wording::count;

pub enum Finding {
    Proved,
    /// On this many inputs.
    Tested(usize),
    Failed(Diagnostic),
    Unchecked(Diagnostic),
    NothingToCompare,
}

/// Reports each of the user's Pats that `verify` would reject, and stops if there is one. isakit's own tests cover
/// the library's.
pub fn refuse_wrong(session: &mut Session, model: &Model) -> Outcome {
    let errors =
        judge(session, &model.comparisons(Scope::User), Effort::Usual).into_iter().filter_map(
            |finding| match finding {
                Finding::Failed(error) => {
                    Some(error.help("correct the Pat or the semantics: it would miscompile programs"))
                }
                _ => None,
            },
        );
    session.report_all(errors);
    session.require_clean()
}

pub fn judge(session: &Session, patterns: &[Comparison], effort: Effort) -> Vec<Finding> {
    let (verdicts, progress) = (Verdicts::open(), session.audience().counting("proving Pats", patterns.len()));
    patterns.par_iter().map(|pattern| finding(pattern, effort, &verdicts)).inspect(|_| progress.step()).collect()
}

fn finding(pattern: &Comparison, effort: Effort, verdicts: &Verdicts) -> Finding {
    let unchecked = |why: &str| Finding::Unchecked(findings::unchecked_pattern(pattern, why));
    let sides = match &pattern.method {
        Method::Run(sides) => sides,
        Method::Needless => return Finding::NothingToCompare,
        Method::Impossible(why) => return unchecked(why),
    };
    match verdicts.judge(&Trial::new(sides.subject()), effort) {
        Verdict::Proved => Finding::Proved,
        Verdict::Tested(inputs) => Finding::Tested(inputs),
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
