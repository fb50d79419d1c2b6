//! One run's sources, messages and exit status.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use isakit_dsl::{Diagnostic, Severity, Sources, Style};

use crate::arguments::{MessageFormat, Messages};
use crate::progress::Audience;
use crate::streams::{self, Results};

/// Why a command ends early.
pub enum Stop {
    /// Its errors have been shown.
    Reported,
    /// This error has yet to be.
    Error(Diagnostic),
    /// A simulated program has failed, and its exit status is ours.
    Status(u8),
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}

pub type Outcome<T = ()> = Result<T, Stop>;

pub struct Session {
    pub sources: Sources,
    style: Style,
    deny_warnings: bool,
    has_failed: bool,
}

impl Session {
    pub fn new(messages: Messages) -> Self {
        let style = match messages.message_format {
            MessageFormat::Json => Style::Json,
            MessageFormat::Human if streams::takes_colour(&io::stderr()) => Style::Colour,
            MessageFormat::Human => Style::Plain,
        };
        Self { sources: Sources::default(), style, deny_warnings: messages.deny_warnings, has_failed: false }
    }

    /// Whether a person is watching standard error.
    pub fn is_interactive(&self) -> bool {
        self.style != Style::Json && io::stderr().is_terminal()
    }

    /// Whom progress would be shown to.
    pub fn audience(&self) -> Audience {
        if self.is_interactive() { Audience::Terminal } else { Audience::Other }
    }

    /// Whether a warning is an error.
    pub fn denies_warnings(&self) -> bool {
        self.deny_warnings
    }

    /// Shows a diagnostic at once.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if self.deny_warnings && diagnostic.severity == Severity::Warning {
            diagnostic.severity = Severity::Error;
            diagnostic = diagnostic.note("`--deny-warnings` makes this warning an error");
        }
        self.has_failed |= diagnostic.severity == Severity::Error;
        let end = if self.style == Style::Json || diagnostic.labels.is_empty() { "\n" } else { "\n\n" };
        streams::tell(&(diagnostic.render(&self.sources, self.style) + end));
    }

    pub fn report_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
    }

    /// Stops if an error has been shown.
    pub fn require_clean(&self) -> Outcome {
        if self.has_failed { Err(Stop::Reported) } else { Ok(()) }
    }

    /// Writes results.
    pub fn print(&self, write: impl FnOnce(&mut Results) -> io::Result<()>) -> Outcome {
        Ok(streams::print(write)?)
    }

    /// Writes one line of results.
    pub fn say(&self, line: impl Display) -> Outcome {
        self.print(|out| writeln!(out, "{line}"))
    }

    pub fn finish(mut self, outcome: Outcome) -> ExitCode {
        match outcome.and_then(|()| self.require_clean()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(Stop::Status(status)) => status.into(),
            Err(Stop::Reported) => ExitCode::FAILURE,
            Err(Stop::Error(diagnostic)) => {
                self.report(diagnostic);
                ExitCode::FAILURE
            }
        }
    }
}
