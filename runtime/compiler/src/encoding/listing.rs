//! Assembly as statements, each with the place that it came from.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Place;
use crate::messages::source;
use crate::quoting::take_line;

/// The file that line markers give for the code that LLVM wrote itself, which holds no custom instruction.
pub(crate) const GENERATED: &str = "<generated assembly>";

/// A preprocessor's line marker, without its line break.
pub(crate) fn line_marker(file: &str, line: u32) -> String {
    format!("# {line} \"{}\"", file.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " "))
}

fn read_marker(line: &[u8]) -> Option<(u32, String)> {
    let mut rest = line.strip_prefix(b"# ").filter(|rest| rest.first().is_some_and(u8::is_ascii_digit))?;
    let is_quoted = rest.contains(&b'"');
    let mut words = take_line(&mut rest).into_iter().filter(|_| is_quoted);
    Some((words.next()?.to_str()?.parse().ok()?, unescaped(&words.next()?.to_string_lossy(), line)))
}

/// The preprocessor writes a name's bytes beyond ASCII in octal.
fn unescaped(name: &str, line: &[u8]) -> String {
    let quoted = line.split(|&byte| byte == b'"').nth(1).unwrap_or_default();
    let mut parts = quoted.split(|&byte| byte == b'\\');
    let first = parts.next().unwrap_or_default().to_vec();
    let bytes = parts.try_fold(first, |mut bytes, part| {
        let (digits, rest) = part.split_at_checked(3)?;
        bytes.push(u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?);
        bytes.extend(rest);
        Some(bytes)
    });
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(|| name.to_owned())
}

/// The place of the `wanted`th line of `text`, by its line markers.
pub(super) fn origin(text: &[u8], wanted: usize) -> Option<Place> {
    let above: Vec<&[u8]> = text.split(|&byte| byte == b'\n').take(wanted.checked_sub(1)?).collect();
    let (distance, (line, file)) = above.iter().rev().zip(0..).find_map(|(it, up)| Some((up, read_marker(it)?)))?;
    Some(Place { file, line: line.saturating_add(distance), column: 0 })
}

/// An instruction or a directive, without its labels and comments.
pub(super) struct Statement {
    pub span: Range<usize>,
    pub text: String,
    pub place: Place,
}

impl Statement {
    /// Its mnemonic, or the name of its directive or macro.
    pub fn name(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or("")
    }

    pub fn operands(&self) -> &str {
        self.text[self.name().len()..].trim_start()
    }

    pub fn is(&self, directive: &str) -> bool {
        self.name().eq_ignore_ascii_case(directive)
    }
}

/// Every statement of `text` but those of [`GENERATED`] and assignments.
pub(super) fn statements(text: &[u8]) -> Vec<Statement> {
    let (mut found, mut place) = (Vec::new(), Place { file: String::new(), line: 1, column: 0 });
    let (code, mut line_start) = (blanked(text), 0);
    for line in code.split_inclusive(|&byte| byte == b'\n') {
        let (original, mut start) = (&text[line_start..][..line.len()], line_start);
        for part in line.split_inclusive(|&byte| byte == SEPARATOR).filter(|_| place.file != GENERATED) {
            let (whole, end) = (part.strip_suffix(&[SEPARATOR]).unwrap_or(part).trim_ascii_end(), start + part.len());
            let bare = without_labels(whole);
            let span = start + whole.len() - bare.len()..start + whole.len();
            // A comment within a statement may have line breaks.
            let before = &text[line_start..span.start];
            let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() as u32 + 1;
            let place = Place { column, line: place.line.saturating_add(breaks(before)), file: place.file.clone() };
            let statement = Statement { span, text: String::from_utf8_lossy(bare).trim().to_owned(), place };
            found.extend(Some(statement).filter(|it| !it.text.is_empty() && !it.operands().starts_with('=')));
            start = end;
        }
        match read_marker(original) {
            Some((line, file)) => place = Place { file, line, column: 0 },
            None => place.line = place.line.saturating_add(breaks(original)),
        }
        line_start += line.len();
    }
    found
}

pub(super) fn breaks(text: &[u8]) -> u32 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u32
}

/// Stands for a `;` that is outside strings and comments.
const SEPARATOR: u8 = 0;

/// `text` with spaces for its comments, and [`SEPARATOR`]s. Every offset holds.
fn blanked(text: &[u8]) -> Vec<u8> {
    let (mut code, mut at) = (text.to_vec(), 0);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let line = || rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        let (length, is_comment) = match rest {
            [b'#', ..] | [b'/', b'/', ..] => (line(), true),
            [b'/', b'*', inside @ ..] => {
                (inside.windows(2).position(|it| it == b"*/").map_or(rest.len(), |it| it + 4), true)
            }
            [b'"', ..] => (string_length(&rest[..line()]), false),
            [b'\'', b'\\', _, b'\'', ..] => (4, false),
            [b'\'', _, b'\'', ..] => (3, false),
            _ => (1, false),
        };
        if is_comment {
            code[at..at + length].fill(b' ');
        } else if rest[0] == b';' {
            code[at] = SEPARATOR;
        }
        at += length;
    }
    code
}

/// With both its quotes.
fn string_length(line: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = line.get(at).filter(|&&byte| byte != b'"') {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    line.len().min(at + 1)
}

/// In a macro a label may be made of arguments, and in inline assembly of operands.
fn without_labels(mut code: &[u8]) -> &[u8] {
    loop {
        code = code.trim_ascii_start();
        let (mut length, is_part) =
            (0, |byte: u8| byte.is_ascii_alphanumeric() || byte > 127 || b"_.$\\@+()".contains(&byte));
        loop {
            length += match &code[length..] {
                rest @ [b'"', ..] => string_length(rest),
                rest @ [b'$', b'{', ..] => rest.iter().position(|&byte| byte == b'}').map_or(1, |end| end + 1),
                [byte, ..] if is_part(*byte) => 1,
                _ => break,
            };
        }
        match code[length..].trim_ascii_start().strip_prefix(b":").filter(|_| length > 0) {
            Some(rest) => code = rest,
            None => return code,
        }
    }
}

/// `text`, which is the file `name`, with each file that it includes in its place, and line markers throughout.
/// An `.include` that cannot be followed is left to the assembler, which may never reach it.
pub(super) fn flattened(text: &[u8], name: &str, folders: &[&Path], open: &mut Vec<PathBuf>) -> Vec<u8> {
    let start = if read_marker(text).is_some() { String::new() } else { line_marker(name, 1) + "\n" };
    let (text, mut flat, mut done) = ([start.as_bytes(), text].concat(), Vec::new(), 0);
    let mentions_include = text.windows(".include".len()).any(|it| it.eq_ignore_ascii_case(b".include"));
    for statement in if mentions_include { statements(&text) } else { Vec::new() } {
        let wanted = statement.operands().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        let Some(wanted) = wanted.filter(|_| statement.is(".include")) else { continue };
        let mut paths = [Path::new("")].into_iter().chain(folders.iter().copied()).map(|folder| folder.join(wanted));
        let found = paths.find_map(|path| Some((source(&path)?, path)));
        let Some((content, path)) = found.filter(|(_, path)| !open.contains(path)) else { continue };
        flat.extend(text[done..statement.span.start].iter().chain(b"\n"));
        open.push(path.clone());
        flat.extend(flattened(&content, &path.to_string_lossy(), folders, open));
        open.pop();
        flat.extend(format!("\n{}\n", line_marker(&statement.place.file, statement.place.line)).bytes());
        done = statement.span.end;
    }
    flat.extend(&text[done..]);
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_come_without_labels_and_comments_and_with_their_places() {
        let text = b"# 7 \"caf\\303\\251.S\" 1\na: 1: one x; two ';' # no; no\n .ascii \"#\\\";\" /* \n */ ; .L${:uid}: three\nk = 1";
        let found: Vec<String> = statements(text).iter().map(|it| format!("{} {}", it.place, it.text)).collect();
        let expected = ["café.S:7:7 one x", "café.S:7:14 two ';'", "café.S:8:2 .ascii \"#\\\";\"", "café.S:9:18 three"];
        assert_eq!(found, expected);
    }
}
