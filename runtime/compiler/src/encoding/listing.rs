//! Assembly as statements, each with the place that it came from.

use std::ops::Range;

use isakit_mc::scanner::{Code, Dialect, string_length};

use super::Intent;
use crate::line_marker;
use crate::messages::Place;

/// The file that line markers give for the code that LLVM wrote itself. A custom instruction there names its record.
pub(super) const GENERATED: &str = "<generated assembly>";

/// The place that a line marker gives the next line.
pub(super) fn read_marker(line: &[u8]) -> Option<Place> {
    let rest = line.strip_prefix(b"# ").filter(|rest| rest.first().is_some_and(u8::is_ascii_digit))?;
    let (number, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    let rest = Some(rest.trim_ascii_start()).filter(|rest| rest.starts_with(b"\""))?;
    let file = line_marker::name(&String::from_utf8_lossy(&rest[..string_length(rest)]))?;
    Some(Place { file, line: str::from_utf8(number).ok()?.parse().ok()?, column: 0 })
}

/// The place of the `wanted`th line of `text`, by its line markers.
pub(super) fn origin(text: &[u8], wanted: usize) -> Option<Place> {
    let above: Vec<&[u8]> = text.split(|&byte| byte == b'\n').take(wanted.checked_sub(1)?).collect();
    let (distance, marked) = above.iter().rev().zip(0..).find_map(|(it, up)| Some((up, read_marker(it)?)))?;
    Some(Place { line: marked.line.saturating_add(distance), ..marked })
}

/// An instruction or a directive, without its labels and comments.
pub(crate) struct Statement {
    pub span: Range<usize>,
    pub text: String,
    pub place: Place,
    pub intent: Intent,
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

/// The blocks that a statement stands in.
#[derive(Default)]
pub(super) struct Nesting {
    macros: u32,
    repeats: u32,
    conditions: u32,
}

impl Nesting {
    /// Takes in the next statement.
    pub fn follow(&mut self, statement: &Statement) {
        match statement.name().to_ascii_lowercase().as_str() {
            ".macro" => self.macros += 1,
            ".endm" | ".endmacro" => self.macros = self.macros.saturating_sub(1),
            ".rept" | ".rep" | ".irp" | ".irpc" => self.repeats += 1,
            ".endr" => self.repeats = self.repeats.saturating_sub(1),
            ".endif" => self.conditions = self.conditions.saturating_sub(1),
            name => self.conditions += u32::from(name.starts_with(".if")),
        }
    }

    pub fn is_in_macro(&self) -> bool {
        self.macros > 0
    }

    /// Whether the assembler may reach the statement more than once.
    pub fn is_repeated(&self) -> bool {
        self.is_in_macro() || self.repeats > 0
    }

    /// Whether the assembler reaches the statement just once, whatever values its symbols have.
    pub fn is_certain(&self) -> bool {
        !self.is_repeated() && self.conditions == 0
    }
}

/// Every statement of `text` but LLVM's own and assignments.
pub(super) fn statements(text: &[u8]) -> Vec<Statement> {
    let (mut found, mut place) = (Vec::new(), Place { file: String::new(), line: 1, column: 0 });
    let code = Code::new(text, Dialect::Clang);
    for line in code.lines() {
        let mut placed = line.start;
        place.column = 1;
        let comment =
            text[line.clone()].iter().position(|&byte| byte == b'#').map(|at| &text[line.start + at..line.end]);
        if place.file != GENERATED || comment.is_some_and(|it| matches!(Intent::read(it), Intent::Record(_))) {
            for span in code.statements(line.clone()).map(|statement| statement.span) {
                advance(&mut place, &text[placed..span.start]);
                placed = span.start;
                let intent = Intent::read(&text[span.end..line.end]);
                let text = String::from_utf8_lossy(&code.bytes[span.clone()]).trim().to_owned();
                let statement = Statement { span, text, place: place.clone(), intent };
                found.extend(Some(statement).filter(|it| !it.text.is_empty() && !it.operands().starts_with('=')));
            }
        }
        advance(&mut place, &text[placed..line.end]);
        place = read_marker(&text[line]).unwrap_or(place);
    }
    found
}

/// Moves a place past some text. A comment within a statement may have line breaks.
fn advance(place: &mut Place, text: &[u8]) {
    let last_line = text.iter().rev().take_while(|&&byte| byte != b'\n').count();
    place.line = place.line.saturating_add(breaks(text));
    place.column = last_line as u32 + if last_line == text.len() { place.column } else { 1 };
}

pub(super) fn breaks(text: &[u8]) -> u32 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u32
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
