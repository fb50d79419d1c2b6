//! The messages of `-Rpass=isakit` and `-Rpass-missed=isakit`.

use isakit_runtime::dag;
use isakit_runtime::rule::{Part, Rule};

use super::missed::{self, Failure, Miss};
use super::stage;
use super::target::Target;
use crate::messages::{Diagnostic, Place, Severity};

fn mnemonics(target: &Target<'_>, rule: &Rule) -> String {
    let mnemonics: Vec<_> = rule.steps.get().iter().map(|step| target.instruction(step).mnemonic()).collect();
    mnemonics.join("` and `")
}

pub(super) fn taken(target: &Target<'_>, rule: usize, place: Option<Place>) -> Diagnostic {
    let rule = target.rules()[rule];
    let (mnemonics, at, pattern) = (mnemonics(target, rule), rule.place.get(), rule.pattern.get());
    let message = format!("selected `{mnemonics}` by the Pat at {at}: {pattern} [-Rpass=isakit]");
    Diagnostic::new(Severity::Remark, place, message)
}

pub(super) fn missed(target: &Target<'_>, miss: Miss, place: Option<Place>) -> Diagnostic {
    let rule = target.rules()[miss.rule];
    let parts = rule.parts.get();
    let name = |at: usize| match parts[at] {
        Part::Node(dag::Op::Operator(index), ..) => {
            target.backend.catalogue().operators.get()[index as usize].name.get().to_owned()
        }
        Part::Node(dag::Op::Narrow(bits), ..) => format!("i{bits}"),
        _ => String::new(),
    };
    let parent = |at: usize| name((0..at).find(|&it| stage::operands(parts, it).any(|own| own == at)).unwrap_or(0));
    let partly = |fault: String| format!("{} of its {} nodes match, but {fault}", miss.nodes, missed::count(parts));
    let why = match miss.failure {
        Failure::Node(at) => partly(format!("the `{}` has no `{}` below it", parent(at), name(at))),
        Failure::Constant(at, found) => partly(match (parts[at], found) {
            (Part::Literal(wanted), Some(found)) => format!("the `{}` has {found}, not {wanted}", parent(at)),
            _ => format!("the `{}` has no constant", parent(at)),
        }),
        Failure::Repeated => partly("two operands that must be one value differ".to_owned()),
        Failure::Refused => "its nodes match, but it does not take these constants".to_owned(),
        Failure::Unsafe => "it matches, but would move or repeat an access, or have another effect".to_owned(),
        Failure::Cost(0) => "it matches, but saves no instruction".to_owned(),
        Failure::Cost(-1) => "it matches, but takes 1 instruction more".to_owned(),
        Failure::Cost(gain) => format!("it matches, but takes {} instructions more", -gain),
        Failure::Size => "it matches, but makes the code larger".to_owned(),
        Failure::Registers => "it matches, but there are no registers for it".to_owned(),
    };
    let (mnemonics, at, pattern) = (mnemonics(target, rule), rule.place.get(), rule.pattern.get());
    let message = format!("missed `{mnemonics}` by the Pat at {at}: {pattern}: {why} [-Rpass-missed=isakit]");
    Diagnostic::new(Severity::Remark, place, message)
}
