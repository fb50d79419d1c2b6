//! One run's files, its two output streams and its exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Read, StdoutLock, Write};
use std::path::Path;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use isakit_dsl::{Diagnostic, FileId, Origin, Severity, Sources, Style};

use crate::arguments::{MessageFormat, Messages};

/// Why a command ends early.
pub enum Stop {
    /// Its errors have been shown.
    Reported,
    /// This error has yet to be.
    Error(Diagnostic),
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}

pub type Outcome<T = ()> = Result<T, Stop>;

/// An error that has no place in a file.
pub fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, message)
}

/// `cannot ACTION PATH: REASON`, with no `(os error 2)`.
pub fn io_error(action: &str, path: &Path, cause: &io::Error) -> Diagnostic {
    error(format!("cannot {action} `{}`: {}", path.display(), reason(cause)))
}

/// What went wrong, in the system's words alone.
pub fn reason(cause: &io::Error) -> String {
    let text = cause.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// `1 line`, `2 lines`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The name that messages give a file.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or for `-` of standard input.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let read =
        if path == Path::new("-") { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    read.map_err(|cause| io_error("read", name_of(path).as_ref(), &cause))
}

pub struct Session {
    pub sources: Sources,
    style: Style,
    deny_warnings: bool,
    errors: usize,
    passed_on: Option<u8>,
}

impl Session {
    pub fn new(messages: Messages) -> Self {
        let style = match messages.message_format {
            MessageFormat::Json => Style::Json,
            MessageFormat::Human if AutoStream::choice(&io::stderr()) == ColorChoice::Never => Style::Plain,
            MessageFormat::Human => Style::Colour,
        };
        Self { sources: Sources::default(), style, deny_warnings: messages.deny_warnings, errors: 0, passed_on: None }
    }

    /// Whether a person is watching standard error.
    pub fn is_interactive(&self) -> bool {
        self.style != Style::Json && io::stderr().is_terminal()
    }

    /// Whether a warning is an error.
    pub fn denies_warnings(&self) -> bool {
        self.deny_warnings
    }

    /// Reads a text file, so that diagnostics can point into it.
    pub fn read_text(&mut self, path: &Path) -> Result<FileId, Diagnostic> {
        let (name, bytes) = (name_of(path), read_bytes(path)?);
        let mut text = isakit_dsl::decode_text(&bytes);
        let help = if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            "if it is a spreadsheet, save it as CSV"
        } else if bytes.starts_with(b"\x7fELF") {
            "it is an ELF file, which `isakit disasm` lists"
        } else if text.contains('\0') {
            "it holds a NUL byte; if it is bare machine code, `isakit disasm --raw` lists it"
        } else {
            if text.contains("\x1b[") {
                // Saved from a terminal, with its colours. An escape that is cut short must not take in later lines.
                text = text.lines().map(|line| format!("{}\n", anstream::adapter::strip_str(line))).collect();
            }
            return Ok(self.sources.add(name, text, Origin::User));
        };
        Err(error(format!("`{name}` is not text")).help(help))
    }

    /// Shows a diagnostic at once.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if self.deny_warnings && diagnostic.severity == Severity::Warning {
            diagnostic.severity = Severity::Error;
            diagnostic = diagnostic.note("`--deny-warnings` makes this warning an error");
        }
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        let mut text = diagnostic.render(&self.sources, self.style);
        text.push_str(if self.style == Style::Json || diagnostic.labels.is_empty() { "\n" } else { "\n\n" });
        // If standard error is gone there is nowhere left to say so, and the exit status still tells.
        let _ = match self.style {
            Style::Colour => anstream::stderr().write_all(text.as_bytes()),
            _ => io::stderr().write_all(text.as_bytes()),
        };
    }

    /// Stops if an error has been shown.
    pub fn require_clean(&self) -> Outcome {
        if self.errors == 0 { Ok(()) } else { Err(Stop::Reported) }
    }

    /// Writes results to standard output. A reader that has gone, as `head` does, is no error.
    pub fn print(&self, write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>) -> Outcome {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match write(&mut out).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(error(format!("cannot write to standard output: {}", reason(&cause))).into())
            }
            _ => Ok(()),
        }
    }

    /// Writes one line of results.
    pub fn say(&self, line: impl Display) -> Outcome {
        self.print(|out| writeln!(out, "{line}"))
    }

    /// Makes a simulated program's exit status our own.
    pub fn pass_on(&mut self, status: u8) {
        self.passed_on = Some(status);
    }

    pub fn finish(mut self, outcome: Outcome) -> ExitCode {
        if let Some(status) = self.passed_on {
            return status.into();
        }
        match outcome {
            Ok(()) if self.errors == 0 => return ExitCode::SUCCESS,
            Ok(()) | Err(Stop::Reported) => {}
            Err(Stop::Error(diagnostic)) => self.report(diagnostic),
        }
        ExitCode::FAILURE
    }
}
