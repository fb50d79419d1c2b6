//! What word processors, PDF files and web pages make of plain text.

use crate::{Diagnostic, Span};

/// A character that passes for plain text, and is not.
#[derive(Clone, Copy)]
pub(crate) struct Lookalike {
    character: char,
    name: &'static str,
    meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    /// It can only stand for this text.
    Certain(&'static str),
    /// It often does, but reading it so could change a value, or where a table's cell ends.
    Likely(&'static str),
}

impl Lookalike {
    pub fn of(character: char) -> Option<Self> {
        use Meaning::{Certain, Likely};
        let (name, meaning) = match character {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a non-breaking space", Certain(" ")),
            '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => ("a typographic space", Certain(" ")),
            '\u{200b}'..='\u{200f}' | '\u{2060}' => ("an invisible character", Certain("")),
            '\u{feff}' => ("a byte order mark", Certain("")),
            '\u{1a}' => ("the end-of-file mark of DOS", Certain("")),
            '\u{b}' | '\u{2028}' | '\u{2029}' => ("a word processor's line break", Certain("\n")),
            '\u{2212}' | '\u{2010}'..='\u{2013}' => ("a typographic minus or dash", Certain("-")),
            '\u{2014}' => ("a long dash", Likely("-")),
            '\u{ad}' => ("a soft hyphen", Likely("-")),
            '\u{2018}' | '\u{2019}' => ("a curly apostrophe", Certain("'")),
            '\u{201c}'..='\u{201e}' => ("a curly quote", Likely("\"")),
            '\u{d7}' => ("a multiplication sign", Certain("x")),
            '\u{2026}' => ("an ellipsis", Certain("...")),
            '\u{ff0c}' => ("a full-width comma", Likely(",")),
            '\u{ff1b}' => ("a full-width semicolon", Likely(";")),
            '\u{fb00}' => ("a ligature", Certain("ff")),
            '\u{fb01}' => ("a ligature", Certain("fi")),
            '\u{fb02}' => ("a ligature", Certain("fl")),
            '\u{fb03}' => ("a ligature", Certain("ffi")),
            '\u{fb04}' => ("a ligature", Certain("ffl")),
            _ => return None,
        };
        Some(Self { character, name, meaning })
    }

    /// The one that `text` starts with, or that cuts its first word short.
    pub fn near_start_of(text: &str) -> Option<Self> {
        text.chars().find(|character| !character.is_ascii_alphanumeric() && *character != '_').and_then(Self::of)
    }

    pub fn is_line_break(self) -> bool {
        self.meaning == Meaning::Certain("\n")
    }

    /// What it is, and what to do about it.
    pub fn help(self) -> String {
        let remedy = match self.meaning {
            Meaning::Certain("") => "remove it".to_owned(),
            Meaning::Certain(" ") => "write a plain space in its place".to_owned(),
            Meaning::Certain("\n") => "end the line in its place".to_owned(),
            Meaning::Certain(plain) | Meaning::Likely(plain) => format!("write `{plain}` in its place"),
        };
        format!("U+{:04X} is {}, which pasted text often has: {remedy}", u32::from(self.character), self.name)
    }
}

/// What to say of a `//` comment that goes on past a word processor's line break. It is an error if the comment hides
/// code. `span_from` gives the place of the comment's rest from an offset.
pub(crate) fn hidden_lines(comment: &str, span_from: impl FnOnce(usize) -> Span) -> Option<Diagnostic> {
    let line_break = |character| Lookalike::of(character).filter(|lookalike| lookalike.is_line_break());
    let (at, first) = comment.char_indices().find_map(|(at, character)| Some((at, line_break(character)?)))?;
    let is_code = |line: &str| {
        let code = line.split("//").next().unwrap_or(line).trim();
        ["#if", "#else", "#endif", "#define", "include \""].iter().any(|start| code.starts_with(start))
            || code.ends_with([';', '{', '}'])
            || code.contains('=')
    };
    let hides_code = comment[at..].split(|character| line_break(character).is_some()).any(is_code);
    let diagnostic = if hides_code { Diagnostic::error } else { Diagnostic::warning };
    Some(diagnostic(span_from(at), "this is still a part of the comment").help(first.help()))
}

/// `text` as it was before it was typeset. A doubtful character stays, and is spelt out if it cannot be seen.
pub fn plain_text(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        match Lookalike::of(character).map(|lookalike| lookalike.meaning) {
            Some(Meaning::Certain(text)) => plain.push_str(text),
            Some(Meaning::Likely(_)) if character < '\u{100}' => plain.extend(character.escape_unicode()),
            _ => plain.push(character),
        }
    }
    plain
}

/// What kind of document `bytes` are, if they start as one does that is taken for text by mistake.
pub fn document_kind(bytes: &[u8]) -> Option<&'static str> {
    const KINDS: &[(&[&[u8]], &str)] = &[
        (&[b"PK\x03\x04"], "a ZIP archive, as .xlsx, .ods and .docx files are"),
        (&[b"\xd0\xcf\x11\xe0"], "an .xls or .doc file"),
        (&[b"%PDF-"], "a PDF file"),
        (&[b"{\\rtf"], "rich text"),
        (&[b"<!DOCTYPE ", b"<html", b"<table>", b"<table ", b"<?xml "], "a web page or an XML file"),
    ];
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let starts_with = |mark: &&[u8]| bytes.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
    KINDS.iter().find(|(marks, _)| marks.iter().any(starts_with)).map(|&(_, kind)| kind)
}
