//! Messages in clang's format, so that editors and build tools read them as they do clang's own.

use std::fmt;

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// Compilation fails.
    Error,
    /// Compilation goes on.
    Warning,
    /// More about the message before it.
    Note,
    /// What `-Rpass` asked for.
    Remark,
}

/// A position in the user's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    /// As clang names it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In bytes, from 1. It is 0 when only the line is known.
    pub column: u32,
}

/// One message. It displays as `FILE:LINE:COLUMN: error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub severity: Severity,
    /// `None` unless it is about some source.
    pub place: Option<Place>,
    pub message: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, place: Option<Place>, message: impl Into<String>) -> Self {
        Self { severity, place, message: message.into() }
    }

    pub fn error(place: Option<Place>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, place, message)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Remark => "remark",
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: ")?,
            None => f.write_str("isakit: ")?,
        }
        write!(f, "{}: {}", self.severity, self.message)
    }
}
