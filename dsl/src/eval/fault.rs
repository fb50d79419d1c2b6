//! Errors on their way out of an evaluation, and the choice of the place to blame.

use rustc_hash::FxHashSet;

use crate::limits::Limit;
use crate::text::{Place, SourceMap};
use crate::{Diagnostic, Label, Origin, Remedy, Report, Severity, Sources, Span};

pub(crate) type Eval<T> = Result<T, Fault>;

/// The most places that one message shows of a chain of instantiations.
const LONGEST_CHAIN: usize = 12;

/// Why an evaluation failed.
#[derive(Debug)]
pub(crate) struct Fault(Box<Inner>);

#[derive(Debug, Default)]
struct Inner {
    /// None if the cause has been reported already.
    diagnostic: Option<Diagnostic>,
    /// The place of the fault, and then what was being evaluated, outwards. One of these gets the blame.
    chain: Vec<(Place, String)>,
    /// Other places to show.
    labels: Vec<(Place, String)>,
    ends_the_run: bool,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Inner { diagnostic: Some(Diagnostic::new(Severity::Error, message)), ..Inner::default() }))
    }

    pub fn at(place: Place, message: impl Into<String>) -> Self {
        Self::new(message).within(place, "")
    }

    /// A failure that follows from one that has been reported.
    pub fn follow_on() -> Self {
        Self(Box::default())
    }

    /// Stops evaluation, for a reason that has been reported.
    pub fn end_of_run() -> Self {
        Self(Box::new(Inner { ends_the_run: true, ..Inner::default() }))
    }

    /// Adds the next place outwards in the chain.
    pub fn within(mut self, place: Place, text: impl Into<String>) -> Self {
        let chain = &mut self.0.chain;
        if place.is_somewhere() && chain.iter().all(|&(known, _)| known != place) {
            if chain.len() == LONGEST_CHAIN {
                chain.remove(LONGEST_CHAIN / 2);
            }
            chain.push((place, text.into()));
        }
        self
    }

    /// Gives a place to a fault that has none yet.
    pub fn or_at(self, place: Place) -> Self {
        if self.0.chain.is_empty() { self.within(place, "") } else { self }
    }

    pub fn label(mut self, place: Place, text: impl Into<String>) -> Self {
        self.0.labels.push((place, text.into()));
        self
    }

    pub fn note(self, text: impl Into<String>) -> Self {
        self.amend(|diagnostic| diagnostic.note(text))
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        self.amend(|diagnostic| diagnostic.help(text))
    }

    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.amend(|diagnostic| diagnostic.suggest(name, candidates))
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        self.amend(|diagnostic| diagnostic.remedies([remedy]))
    }

    pub fn expose(self, text: &str) -> Self {
        self.amend(|diagnostic| diagnostic.expose(text))
    }

    /// Makes the message a remark, as that of `dump` is.
    pub fn into_remark(self) -> Self {
        self.amend(|diagnostic| Diagnostic { severity: Severity::Note, ..diagnostic })
    }

    pub fn amend(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        self.0.diagnostic = self.0.diagnostic.take().map(change);
        self
    }
}

impl From<Limit> for Fault {
    #[cold]
    fn from(limit: Limit) -> Self {
        let mut fault = Self::new(limit.message());
        fault.0.ends_the_run = limit.ends_the_run();
        fault
    }
}

/// Turns faults into diagnostics, one for each place.
pub(crate) struct Faults<'a> {
    map: &'a SourceMap,
    sources: &'a Sources,
    report: &'a mut Report,
    blamed: FxHashSet<(Span, Place)>,
    /// How many faults there have been, reported or not.
    count: usize,
}

impl<'a> Faults<'a> {
    pub fn new(map: &'a SourceMap, sources: &'a Sources, report: &'a mut Report) -> Self {
        Self { map, sources, report, blamed: FxHashSet::default(), count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn has_error(&self) -> bool {
        !self.report.is_clean()
    }

    pub fn file_name(&self, place: Place) -> &str {
        self.sources[self.map.span(place).file()].name()
    }

    pub fn origin(&self, place: Place) -> Origin {
        self.sources[self.map.span(place).file()].origin()
    }

    /// Reports a fault that came out of `statement`. The error says that the run is over.
    pub fn report(&mut self, fault: Fault, statement: Place) -> Eval<()> {
        let Inner { diagnostic, chain, labels, mut ends_the_run } = *fault.or_at(statement).0;
        let is_error = diagnostic.as_ref().is_none_or(|diagnostic| diagnostic.severity == Severity::Error);
        self.count += usize::from(is_error);
        if let Some(mut diagnostic) = diagnostic {
            let origin = chain.first().map_or(statement, |&(place, _)| place);
            let label = |(place, text)| Label { span: self.map.span(place), text };
            let blamed = self.blame(&chain, statement);
            diagnostic.labels = chain.into_iter().map(label).collect();
            match blamed {
                Ok(index) => diagnostic.labels[..=index].rotate_right(1),
                Err(outside) => diagnostic.labels.insert(0, outside),
            }
            diagnostic.labels.extend(labels.into_iter().map(label));
            let span = diagnostic.labels[0].span;
            if is_error && self.blamed.len() == Limit::Errors.most() {
                (diagnostic, ends_the_run) = (Diagnostic::error(span, Limit::Errors.message()), true);
            }
            if !is_error || ends_the_run || self.blamed.insert((span, origin)) {
                self.report.push(diagnostic);
            }
        }
        if ends_the_run { Err(Fault::end_of_run()) } else { Ok(()) }
    }

    /// The innermost place in the user's statement, or else in the user's files. Failing that, the user's `include`.
    fn blame(&self, chain: &[(Place, String)], statement: Place) -> Result<usize, Label> {
        let is_users = |place: Place| self.origin(place) == Origin::User;
        let is_in_statement = |place: Place| place.range().start >= statement.range().start;
        let users = || chain.iter().enumerate().filter(|(_, link)| is_users(link.0));
        match users().find(|(_, link)| is_in_statement(link.0)).or_else(|| users().next()) {
            Some((index, _)) => Ok(index),
            None if is_users(statement) => Err(Label { span: self.map.span(statement), text: String::new() }),
            None => self
                .map
                .user_include(statement)
                .map_or(Ok(0), |span| Err(Label { span, text: "included here".to_owned() })),
        }
    }
}
