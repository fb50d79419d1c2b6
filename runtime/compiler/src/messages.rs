//! How a compilation stops, and what it says on standard error.

use std::io::{self, Write};
use std::path::Path;

use crate::{Diagnostic, Place};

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

/// The content of a file that some text names, unless reading it could block. A fuzzer's text names no file.
pub(crate) fn source(file: impl AsRef<Path>) -> Option<Vec<u8>> {
    (!cfg!(fuzzing) && file.as_ref().is_file()).then(|| std::fs::read(file).ok())?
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

/// A tool's messages, with each `TEMPORARY:LINE:COLUMN` turned into the place that the line came from. Where that is
/// not known, and where the file stands alone, it becomes `name`.
pub(crate) fn relocated(
    messages: &[u8],
    temporary: &Path,
    name: &str,
    origin: impl Fn(usize) -> Option<Place>,
) -> String {
    fn number(text: &str) -> Option<(usize, &str)> {
        let text = text.strip_prefix(':')?;
        let (digits, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
        Some((digits.parse().ok()?, rest))
    }
    let (messages, temporary) = (String::from_utf8_lossy(messages), temporary.to_string_lossy());
    let mut parts = messages.split(&*temporary);
    let mut text = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let (line, rest) = number(part).unwrap_or((0, part));
        let (column, rest) = number(rest).unwrap_or((0, rest));
        text += &match origin(line) {
            Some(place) if place.column == 0 => Place { column: column as u32, ..place }.to_string(),
            Some(place) => place.to_string(),
            None => name.to_owned(),
        };
        text += rest;
    }
    text
}

/// On IR, clang writes `warning: FILE:LINE:COLUMN: MESSAGE`. Editors and build tools expect the place first.
pub(crate) fn place_first(line: &str) -> String {
    let reordered = || {
        let (severity, rest) = line.split_once(": ").filter(|it| matches!(it.0, "error" | "warning" | "remark"))?;
        let (place, message) = rest.split_once(": ")?;
        let is_place = place.rsplitn(3, ':').take(2).filter(|number| number.parse::<u32>().is_ok()).count() == 2;
        is_place.then(|| format!("{}: {severity}: {message}", place.strip_suffix(":0").unwrap_or(place)))
    };
    reordered().unwrap_or_else(|| line.to_owned())
}
