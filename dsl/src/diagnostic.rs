//! Errors and warnings as data: where, why and what to do.

use crate::text::Lookalike;
use crate::{Remedy, Span};

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input is usable, and probably not what was meant.
    Warning,
    /// Information.
    Note,
}

/// A place, and what to say under it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub span: Span,
    /// The words, which may be empty.
    pub text: String,
}

/// A line below the source excerpt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Note {
    /// A further fact.
    Note(String),
    /// What to do.
    Help(String),
}

/// One message to the user.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The headline.
    pub message: String,
    /// The places. The first is the primary one.
    pub labels: Vec<Label>,
    /// The lines below the excerpt.
    pub notes: Vec<Note>,
    pub(crate) remedies: Vec<Remedy>,
}

impl Diagnostic {
    /// The primary place.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

#[doc(hidden)]
impl Diagnostic {
    /// A diagnostic with no place yet.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), labels: Vec::new(), notes: Vec::new(), remedies: Vec::new() }
    }

    /// An error at a place.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message).label(span, "")
    }

    /// A warning at a place.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message).label(span, "")
    }

    /// Adds a place, or gives words to one that is there without any.
    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        match self.labels.iter_mut().find(|label| label.span == span && label.text.is_empty()) {
            Some(label) => label.text = text,
            None => self.labels.push(Label { span, text }),
        }
        self
    }

    /// Adds a fact.
    #[must_use]
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(Note::Note(text.into()));
        self
    }

    /// Adds what to do.
    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.notes.push(Note::Help(text.into()));
        self
    }

    /// Adds ways to carry out its help.
    #[must_use]
    pub fn remedies(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.remedies.extend(remedies);
        self
    }

    /// Suggests another spelling. A name with another number, as `rs1` for `rs2`, may be another thing, and is no fix.
    #[must_use]
    pub(crate) fn did_you_mean(self, wrong: &str, right: &str) -> Self {
        let changes: Vec<_> = wrong.chars().zip(right.chars()).filter(|(old, new)| old != new).collect();
        let is_sibling = wrong.len() == right.len() && matches!(changes[..], [('0'..='9', '0'..='9')]);
        let remedy = (!is_sibling).then(|| Remedy::Respell { wrong: wrong.to_owned(), right: right.to_owned() });
        self.help(format!("did you mean `{right}`?")).remedies(remedy)
    }

    /// Names the character at the start of `text`, if it only looks like plain text.
    #[must_use]
    pub(crate) fn expose(self, text: &str) -> Self {
        Lookalike::near_start_of(text).into_iter().fold(self, |diagnostic, lookalike| diagnostic.help(lookalike.help()))
    }

    /// Suggests the candidate that `name` is probably a misspelling of, if there is one.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, candidates) {
            Some(candidate) => self.did_you_mean(name, candidate),
            None => self,
        }
    }
}

/// The candidate nearest to `name`, if it is near enough to be a slip of the hand.
pub(crate) fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 100;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let lower = name.to_lowercase();
    let limit = name.len().div_ceil(4).min(3);
    candidates
        .into_iter()
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit && distance < name.len())
        .min_by_key(|&(distance, candidate)| (distance, strsim::osa_distance(name, candidate), candidate))
        .map(|(_, candidate)| candidate)
}

/// The diagnostics of one run. They are gathered, not thrown, so that a run reports them all.
#[derive(Debug, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl Report {
    /// Adds a diagnostic.
    #[doc(hidden)]
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        self.diagnostics.push(diagnostic);
    }

    /// The value of `result`, or `None` once its error is added.
    #[doc(hidden)]
    pub fn ok<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    /// How many errors there are.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Whether there is no error.
    pub fn is_clean(&self) -> bool {
        self.errors == 0
    }

    /// The diagnostics in the order of their places, each once.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        self.diagnostics.sort_by_key(Diagnostic::span);
        self.diagnostics
    }
}
