//! The definitions that a command line names, from text to a checked model.

mod mistakes;

use isakit_dsl::{Diagnostic, Input, Options, Report};
use isakit_generator::Model;

use crate::arguments::{Isa, Preprocessor};
use crate::input;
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
    pub is_silent: bool,
}

pub fn options(preprocessor: &Preprocessor) -> Options {
    let mut options = isakit_generator::options();
    options.include_dirs = preprocessor.include_dirs.clone();
    options.defines = preprocessor.defines.clone();
    options
}

impl Definitions {
    /// Evaluates nothing yet. It fails if there is plainly nothing to evaluate.
    pub fn new(isa: &Isa) -> Result<Self, Diagnostic> {
        let input = isakit_generator::input(&isa.entry);
        if let Input::File(path) = &input {
            mistakes::require_file(path)?;
        }
        Ok(Self { input, options: options(&isa.preprocessor), name: isa.entry.display().to_string() })
    }

    /// Definitions that come on standard input.
    pub fn piped(session: &mut Session, isa: &Isa) -> Result<Self, Diagnostic> {
        Ok(Self {
            input: input::piped(session)?,
            options: options(&isa.preprocessor),
            name: input::name_of(&isa.entry),
        })
    }

    /// Runs every static check, and says which of the user's records are left out.
    pub fn check(&self, session: &mut Session) -> Outcome<Checked> {
        let checked = self.check_quietly(session)?;
        session.report_all(checked.model.dropped().iter().cloned());
        Ok(checked)
    }

    /// Says which of the user's records are left out, after a program has failed that may have named one.
    pub fn explain_failure(&self, session: &mut Session) -> Stop {
        let model = isakit_generator::check(&self.input, &self.options, &mut session.sources, &mut Report::default());
        session.report_all(model.iter().flat_map(Model::dropped).cloned());
        Stop::Reported
    }

    /// Runs every static check for a command that only uses the definitions.
    pub fn check_quietly(&self, session: &mut Session) -> Outcome<Checked> {
        let mut report = Report::default();
        let progress = session.audience().if_slow(format!("checking {}", self.name));
        let model =
            progress.during(|| isakit_generator::check(&self.input, &self.options, &mut session.sources, &mut report));
        if let (None, Input::File(path)) = (&model, &self.input) {
            // The faults of a C file as TableGen would help no one.
            mistakes::refuse_other_kinds(path)?;
        }
        let diagnostics = report.finish();
        let is_silent = diagnostics.is_empty();
        session.report_all(diagnostics);
        session.require_clean()?;
        Ok(Checked { model: model.ok_or(Stop::Reported)?, is_silent })
    }
}
