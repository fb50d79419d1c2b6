//! One run of the checks on an entry file.

use isakit_dsl::{Diagnostic, Input, Options, Report, Severity, Sources};
use isakit_generator::insight::{Insight, inspect};

use crate::address::Address;
use crate::files::Files;
use crate::syntax::mended;

/// What is checked: a file, and the editor's text for any that it includes.
#[derive(Clone)]
pub struct Subject {
    pub input: Input,
    pub options: Options,
}

impl Subject {
    /// The same with other text for one of the user's files, which messages call `name`.
    pub fn with_text(mut self, name: &str, new: String) -> Self {
        match (&mut self.input, Address::of_path(name.as_ref())) {
            (Input::Text { name: own, text }, _) if own == name => *text = new,
            (_, Address::Disk(path)) => _ = self.options.unsaved.0.insert(path, new.into()),
            _ => {}
        }
        self
    }
}

pub struct Analysis {
    pub files: Files,
    /// Those that `isakit check` gives.
    pub diagnostics: Vec<Diagnostic>,
    pub insight: Option<Insight>,
    /// Whether an error has kept the text after it from being read.
    pub is_cut_short: bool,
}

impl Analysis {
    pub fn new(entry: &Address, subject: Subject) -> Self {
        let (mut sources, mut report) = (Sources::default(), Report::default());
        let insight = inspect(&subject.input, &subject.options, &mut sources, &mut report);
        let (diagnostics, is_cut_short) = (report.finish(), insight.is_none());
        // An open string or a missing include stops the evaluation, and the names before it are still wanted.
        let insight = insight.or_else(|| {
            let error = diagnostics.iter().filter(|it| it.severity == Severity::Error).find_map(Diagnostic::span)?;
            let file = &sources[error.file()];
            let line = file.text().get(..error.range().start)?.rfind('\n')?;
            let Subject { input, options } = subject.with_text(file.name(), mended(&file.text()[..=line]));
            inspect(&input, &options, &mut sources, &mut Report::default())
        });
        Self { files: Files::new(sources, entry), diagnostics, insight, is_cut_short }
    }

    pub fn has_target(&self) -> bool {
        self.insight.as_ref().is_some_and(Insight::has_target)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    pub fn errors_in(&self, address: &Address) -> usize {
        self.errors().filter_map(Diagnostic::span).filter(|span| self.files.address(span.file()) == address).count()
    }
}
