//! How a compilation stops, and what it says on standard error.

mod diagnostic;
mod places;

use std::io::{self, Write};
use std::path::Path;

pub(crate) use self::diagnostic::{Diagnostic, Place, Severity};
pub(crate) use self::places::{place_first, relocated};
use crate::files::source;

/// Why a compilation ends early: these messages, or if there are none, those that a tool has printed.
#[derive(Debug, Default)]
pub(crate) struct Stop(pub Vec<Diagnostic>);

impl From<Vec<Diagnostic>> for Stop {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// An error that is about no source.
pub(crate) fn error(message: impl Into<String>) -> Stop {
    Stop(vec![Diagnostic::error(None, message)])
}

/// For `map_err`: `cannot ACTION 'PATH': REASON`.
pub(crate) fn failure<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Stop + 'a {
    move |cause| {
        let reason = cause.to_string();
        error(format!("cannot {action} '{}': {}", path.display(), reason.split(" (os error").next().unwrap_or("")))
    }
}

/// If standard error is gone there is nowhere left to say so, and the exit status still tells.
pub(crate) fn say(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Prints each message with its line of source and a caret, as clang does.
pub(crate) fn show(diagnostics: &[Diagnostic]) {
    let excerpt = |diagnostic: &Diagnostic| excerpt(diagnostic.place.as_ref()?);
    say(diagnostics.iter().map(|it| format!("{it}\n{}", excerpt(it).unwrap_or_default())).collect::<String>());
}

fn excerpt(place: &Place) -> Option<String> {
    let text = source(&place.file)?;
    let line = text.split(|&byte| byte == b'\n').nth(place.line.checked_sub(1)? as usize)?.trim_ascii_end();
    let mut excerpt = format!("{:5} | {}\n", place.line, String::from_utf8_lossy(line));
    if let Some(before) = place.column.checked_sub(1).and_then(|column| line.get(..column as usize)) {
        let blank = |character| if character == '\t' { '\t' } else { ' ' };
        let indent: String = String::from_utf8_lossy(before).chars().map(blank).collect();
        excerpt += &format!("      | {indent}^\n");
    }
    Some(excerpt)
}
