//! Cuts any text into tokens, however far it is from a valid file. Editors and messages find names with it.

use std::ops::Range;

use super::cursor::{Cursor, is_word_byte};
use super::directive::Directive;
use crate::{FileId, SourceFile, Span};

/// The language of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// That of a file.
    TableGen,
    /// That of the inside of `[{ }]`.
    Code,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// From `//` or `/*` on.
    Comment,
    /// Such as `#ifdef NAME`.
    Directive,
    /// With its quotes.
    String,
    /// With its `[{` and `}]`.
    Code,
    /// A name or a keyword.
    Word,
    /// A literal.
    Number,
    /// `$name`, or a `$` alone.
    Variable,
    /// `!name`, or a `!` alone.
    Operator,
    /// Any other character.
    Mark,
}

/// A piece of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'t> {
    /// What it is.
    pub kind: TokenKind,
    /// How it is written.
    pub text: &'t str,
    /// Its offset in the file.
    pub start: usize,
    /// Whether more text would still belong to it, as to a string with no closing quote or to a `//` comment.
    pub is_open: bool,
}

impl Token<'_> {
    /// Its bytes in the file.
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The bytes between the quotes of a string or the brackets of a code block.
    pub fn inside(self) -> Range<usize> {
        let width = if self.kind == TokenKind::Code { 2 } else { 1 };
        self.start + width..self.range().end - if self.is_open { 0 } else { width }
    }
}

/// The tokens of the bytes `range` of a file's text.
pub fn tokens(text: &str, range: Range<usize>, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let mut cursor = Cursor { file: FileId::FIRST, text: &text[..range.end], at: range.start };
    std::iter::from_fn(move || {
        cursor.skip_while(|byte| byte.is_ascii_whitespace());
        let (start, rest) = (cursor.at, cursor.rest());
        let first = rest.chars().next()?;
        let is_file = dialect == Dialect::TableGen;
        let to_the_end_if = |is_open: bool, kind, cursor: &mut Cursor| {
            cursor.at = if is_open { cursor.text.len() } else { cursor.at };
            (kind, is_open)
        };
        let (kind, is_open) = match first {
            '/' if rest.starts_with("//") => (TokenKind::Comment, cursor.skip_comment().is_ok()),
            '/' if is_file && rest.starts_with("/*") => {
                to_the_end_if(cursor.skip_comment().is_err(), TokenKind::Comment, &mut cursor)
            }
            '[' if is_file && rest.starts_with("[{") => {
                to_the_end_if(cursor.skip_code().is_err(), TokenKind::Code, &mut cursor)
            }
            '"' if is_file => (TokenKind::String, cursor.string().is_err()),
            '#' if is_file && Directive::at_start_of(rest).is_some() => {
                cursor.skip_while(|byte| !matches!(byte, b'\n' | b'/'));
                (TokenKind::Directive, false)
            }
            '$' | '!' if is_file => {
                cursor.at += 1;
                cursor.skip_while(is_word_byte);
                (if first == '$' { TokenKind::Variable } else { TokenKind::Operator }, false)
            }
            _ => match cursor.skip_while(is_word_byte) {
                "" => {
                    cursor.at += first.len_utf8();
                    (TokenKind::Mark, false)
                }
                _ => (if first.is_ascii_digit() { TokenKind::Number } else { TokenKind::Word }, false),
            },
        };
        Some(Token { kind, text: &cursor.text[start..cursor.at], start, is_open })
    })
}

impl SourceFile {
    /// The first `word` in a string of the statement that goes on from `from`.
    #[doc(hidden)]
    pub fn find_in_strings(&self, from: Span, word: &str) -> Option<Span> {
        let mut depth = 0_usize;
        let rest = tokens(self.text(), from.range().start..self.text().len(), Dialect::TableGen);
        let statement = rest.take_while(|token| {
            depth = (depth + usize::from(token.text == "{")).saturating_sub(usize::from(token.text == "}"));
            !matches!((token.text, depth), (";" | "in", 0) | ("def" | "defm" | "class" | "multiclass", 0..))
                || token.start == from.range().start
        });
        statement.filter(|token| token.kind == TokenKind::String).find_map(|string| {
            let found = crate::fix::words(string.text, word).next()?;
            Some(Span::new(from.file(), string.range()).part(found))
        })
    }
}
