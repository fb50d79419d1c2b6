//! The definitions that a command line names, from text to a checked model.

use isakit_dsl::{Input, Options, Report};
use isakit_generator::Model;

use crate::arguments::{Isa, Preprocessor};
use crate::session::{Outcome, Session, Stop};

pub struct Definitions {
    pub input: Input,
    pub options: Options,
    /// As the user typed it.
    pub name: String,
}

/// Definitions that have passed every static check.
pub struct Checked {
    pub model: Model,
    /// Whether there was no warning or note.
    pub silent: bool,
}

pub fn options(preprocessor: &Preprocessor) -> Options {
    let mut options = isakit_generator::options();
    options.include_dirs = preprocessor.include_dirs.clone();
    options.defines = preprocessor.defines.clone();
    options
}

impl Definitions {
    pub fn new(isa: &Isa) -> Self {
        let name = isa.entry.display().to_string();
        Self { input: isakit_generator::input(&isa.entry), options: options(&isa.preprocessor), name }
    }

    pub fn check(&self, session: &mut Session) -> Outcome<Checked> {
        let mut report = Report::default();
        let model = isakit_generator::check(&self.input, &self.options, &mut session.sources, &mut report);
        let diagnostics = report.finish();
        let silent = diagnostics.is_empty();
        diagnostics.into_iter().for_each(|diagnostic| session.report(diagnostic));
        session.require_clean()?;
        Ok(Checked { model: model.ok_or(Stop::Reported)?, silent })
    }
}
