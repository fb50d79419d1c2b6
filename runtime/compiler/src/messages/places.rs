//! Mends the places in the messages of a clang that was run on a temporary file.

use std::path::Path;

use super::Place;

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
