//! Says which of the user's records are left out of the model, and why.

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Record, Severity, Span};

use super::builtins::{c_name, intrinsic_of};
use super::context::Context;
use super::fields::Fields;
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

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause<'a> {
    /// This predicate fails.
    Predicate(Record<'a>),
    /// An instruction has `isPseudo` or `isCodeGenOnly`.
    Pseudo,
    /// It is in one of LLVM's files, and cannot be read. The reason reads on from "as".
    Unread(String),
}

/// Why a record is left out: for its own sake, or with an instruction or an intrinsic that it needs.
pub(super) fn cause<'a>(cx: &Context<'a>, record: Record<'a>) -> Option<Cause<'a>> {
    let own = |record: Record<'a>| {
        let is_pseudo = record.is_a("Instruction") && is_pseudo(record);
        cx.failed_predicate(record).map(Cause::Predicate).or(is_pseudo.then_some(Cause::Pseudo))
    };
    let unmatched = || {
        let class = if record.is_a("Pat") { "IsakitUnmatched" } else { "IsakitForeign" };
        let parts =
            if cx.llvm.is_none() || record.is_a("Instruction") { BTreeSet::new() } else { references::of(record) };
        let part = parts.into_iter().find(|part| part.is_a(class))?;
        Some(Cause::Unread(match part.is_a("IsakitForeignIntrinsic") {
            true => format!("the intrinsic {}", part.text("Reason")),
            false => format!("`{}` {}", part.name(), part.text("Reason")),
        }))
    };
    let needed = || match record.is_a("TargetBuiltin") {
        true => own(intrinsic_of(cx, record)?),
        false if record.is_a("Instruction") => None,
        false => {
            references::of(record).into_iter().filter(|it| it.is_a("Instruction") || it.is_a("Intrinsic")).find_map(own)
        }
    };
    own(record).or_else(unmatched).or_else(needed).or_else(|| cx.why_left_out(record).map(Cause::Unread))
}

/// One note for each cause. It is no warning, because one file may serve several targets.
pub(super) fn notes(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut dropped: BTreeMap<Cause<'_>, Vec<Entry<'_>>> = BTreeMap::new();
    let is_declared =
        |record: &Record<'_>| cx.places.is_users(cx.places.span(*record)) && !record.is_a("IsakitForeign");
    for (class, kind) in KINDS {
        for record in cx.records.instances_of(class).filter(is_declared) {
            if let Some(cause) = cause(cx, record) {
                let entry = entry(cx, record, kind, &cause);
                dropped.entry(cause).or_default().push(entry);
            }
        }
    }
    let (mut notes, mut unread) = (Vec::new(), Vec::new());
    for (cause, entries) in dropped {
        match cause {
            Cause::Predicate(predicate) => notes.push(unmet(cx, predicate, &entries)),
            Cause::Pseudo => {
                notes.push(note(cx, &entries, "an instruction with `isPseudo` or `isCodeGenOnly` has no encoding"))
            }
            Cause::Unread(reason) => unread.push(note(cx, &entries, &reason)),
        }
    }
    unread.extend(lacking(cx));
    unread.sort_by_key(Diagnostic::span);
    if let [first, _, ..] = &unread[..] {
        let whole = Diagnostic::new(Severity::Note, "some records that are meant for LLVM are left out");
        let whole = first.span().into_iter().fold(whole, |whole, span| whole.label(span, ""));
        unread = vec![unread.into_iter().fold(whole, |whole, each| whole.note(each.message))];
    }
    notes.into_iter().chain(unread).collect()
}

/// Something that is left out.
struct Entry<'a> {
    span: Span,
    /// What messages call it, unless it is known only by its kind and its place.
    name: Option<String>,
    kind: &'a str,
}

fn entry<'a>(cx: &Context<'a>, record: Record<'a>, kind: &'a str, cause: &Cause<'a>) -> Entry<'a> {
    let name = match record.name() {
        _ if record.is_a("TargetBuiltin") => Some(format!("`{}`", c_name(record))),
        name if matches!(cause, Cause::Unread(_)) && !record.list("Pattern").is_empty() => {
            Some(format!("the `Pattern` of `{name}`"))
        }
        name => (!record.is_anonymous() && !name.starts_with("isakit_")).then(|| format!("`{name}`")),
    };
    Entry { span: cx.places.span(record), name, kind }
}

/// The note on the statements that need a part of LLVM which the library lacks.
fn lacking(cx: &Context<'_>) -> Option<Diagnostic> {
    let entries = cx.records.failed_statements().filter(|_| cx.is_whole).map(|span| {
        let head = cx.places.0[span.file()].text()[span.range()].split([':', '{', ';']).next().unwrap_or_default();
        let name = match head.split_whitespace().collect::<Vec<_>>()[..] {
            ["def" | "defm", name] if !name.contains(['"', '#']) => Some(format!("`{name}`")),
            _ => None,
        };
        Entry { span, name, kind: "statement" }
    });
    let entries: Vec<_> = entries.collect();
    let reason = format!("the library lacks {}", prose::names(cx.records.lacking(), "and"));
    (!entries.is_empty()).then(|| note(cx, &entries, &reason))
}

fn note(cx: &Context<'_>, entries: &[Entry<'_>], reason: &str) -> Diagnostic {
    let is_alike = |a: &Entry<'_>, b: &Entry<'_>| a.kind == b.kind && a.span.file() == b.span.file();
    let unnamed: Vec<_> = entries.iter().filter(|entry| entry.name.is_none()).collect();
    let runs = unnamed.chunk_by(|a, b| is_alike(a, b)).map(|run| {
        let lines: BTreeSet<_> = run.iter().map(|entry| cx.places.at(entry.span).line).collect();
        let (kind, plural) = (
            run[0].kind,
            if run.len() == 1 {
                ""
            } else if run[0].kind.ends_with('s') {
                " records"
            } else {
                "s"
            },
        );
        format!("the {kind}{plural} at {}:{}", cx.places.at(run[0].span).file, prose::list(lines, "and"))
    });
    let subject = prose::list(entries.iter().filter_map(|entry| entry.name.clone()).chain(runs), "and");
    let message = format!("{subject} {} left out, as {reason}", if entries.len() == 1 { "is" } else { "are" });
    Diagnostic::new(Severity::Note, message).label(entries[0].span, "")
}

fn unmet(cx: &Context<'_>, predicate: Record<'_>, entries: &[Entry<'_>]) -> Diagnostic {
    let name = predicate.name();
    let note = note(cx, entries, &format!("the predicate `{name}` does not hold"));
    match library::provider(name) {
        Some(path) => note.help(format!("it holds with `include \"{path}\"`")),
        None if predicate.is_a("IsakitNamedPredicate") => {
            note.help(format!("to make it hold, write `def {name} : Predicate<\"\">;` above the `include`"))
        }
        None if cx.places.is_users(cx.places.span(predicate)) => note.label(cx.places.span(predicate), "declared here"),
        None => note.note(format!("`XLEN` is {}", cx.target.word.bits())),
    }
}
