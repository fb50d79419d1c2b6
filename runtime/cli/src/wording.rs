//! The phrases that messages are made of.

use std::fmt::Display;
use std::io;
use std::path::Path;

use isakit_dsl::{Diagnostic, Severity};
pub use isakit_generator::count;

/// An error that has no place in a file.
pub fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, message)
}

/// A note that has no place in a file.
pub fn note(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Note, message)
}

/// `cannot ACTION PATH: REASON`.
pub fn io_error(action: &str, path: &Path, cause: &io::Error) -> Diagnostic {
    error(format!("cannot {action} `{}`: {}", path.display(), reason(cause)))
}

/// What went wrong, in the system's words alone, with no `(os error 2)`.
pub fn reason(cause: &io::Error) -> String {
    let text = cause.to_string();
    let mut letters = text.split(" (os error").next().unwrap_or(&text).chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[impl Display]) -> String {
    isakit_generator::list(items, "and")
}
