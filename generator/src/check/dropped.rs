//! Says which of the user's records are left out of the model, and why.

use std::collections::BTreeMap;

use isakit_dsl::{Diagnostic, Record, Severity};

use super::builtins::{c_name, intrinsic_of};
use super::context::Context;
use super::instructions::is_pseudo;
use super::references;
use crate::library;
use crate::model::prose;

/// The classes whose records a predicate can drop, and what messages call one that has no name.
const KINDS: [(&str, &str); 11] = [
    ("Instruction", "instruction"),
    ("TargetBuiltin", "builtin"),
    ("Intrinsic", "intrinsic"),
    ("Pat", "Pat"),
    ("InstAlias", "InstAlias"),
    ("MnemonicAlias", "MnemonicAlias"),
    ("CompressPat", "CompressPat"),
    ("LoopPragma", "pragma"),
    ("State", "State"),
    ("NamedValue", "NamedValue"),
    ("Functions", "Functions"),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause<'a> {
    /// This predicate fails.
    Predicate(Record<'a>),
    /// An instruction has `isPseudo` or `isCodeGenOnly`.
    Pseudo,
}

/// Why a record is left out: for its own sake, or with an instruction or an intrinsic that it needs.
pub(super) fn cause<'a>(cx: &Context<'a>, record: Record<'a>) -> Option<Cause<'a>> {
    let own = |record: Record<'a>| {
        let is_pseudo = record.is_a("Instruction") && is_pseudo(record);
        cx.failed_predicate(record).map(Cause::Predicate).or(is_pseudo.then_some(Cause::Pseudo))
    };
    own(record).or_else(|| match record.is_a("TargetBuiltin") {
        true => own(intrinsic_of(cx, record)?),
        false if record.is_a("Instruction") => None,
        false => {
            references::of(record).into_iter().filter(|it| it.is_a("Instruction") || it.is_a("Intrinsic")).find_map(own)
        }
    })
}

/// One note for each cause. It is no warning, because one file may serve several targets.
pub(super) fn notes(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut dropped: BTreeMap<Cause<'_>, Vec<(Record<'_>, &str)>> = BTreeMap::new();
    for (class, kind) in KINDS {
        for record in cx.records.instances_of(class).filter(|&record| cx.places.is_users(cx.places.span(record))) {
            if let Some(cause) = cause(cx, record) {
                dropped.entry(cause).or_default().push((record, kind));
            }
        }
    }
    dropped.into_iter().map(|(cause, records)| note(cx, cause, &records)).collect()
}

fn note(cx: &Context<'_>, cause: Cause<'_>, records: &[(Record<'_>, &str)]) -> Diagnostic {
    let name =
        |&(record, kind): &(Record<'_>, &str)| match record.is_anonymous() || record.name().starts_with("isakit_") {
            _ if record.is_a("TargetBuiltin") => format!("`{}`", c_name(record)),
            true => format!("the {kind} at {}", cx.places.place(record)),
            false => format!("`{}`", record.name()),
        };
    let subject = format!(
        "{} {} left out",
        prose::list(records.iter().map(name), "and"),
        if records.len() == 1 { "is" } else { "are" }
    );
    let at_first = |message| Diagnostic::new(Severity::Note, message).label(cx.places.span(records[0].0), "");
    let Cause::Predicate(predicate) = cause else {
        return at_first(format!("{subject}, as an instruction with `isPseudo` or `isCodeGenOnly` has no encoding"));
    };
    let note = at_first(format!("{subject}, as the predicate `{}` does not hold", predicate.name()));
    match library::provider(predicate.name()) {
        Some(path) => note.help(format!("it holds with `include \"{path}\"`")),
        None if cx.places.is_users(cx.places.span(predicate)) => note.label(cx.places.span(predicate), "declared here"),
        None => note.note(format!("`XLEN` is {}", cx.target.word.bits())),
    }
}
