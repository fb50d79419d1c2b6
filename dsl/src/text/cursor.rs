//! Steps over the words, strings, code blocks and comments of one file.

use crate::{Diagnostic, FileId, Span};

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A position in one file.
pub(super) struct Cursor<'t> {
    pub file: FileId,
    pub text: &'t str,
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn span(&self, start: usize, length: usize) -> Span {
        Span::new(self.file, start..start + length)
    }

    /// `wanted` must treat all bytes outside ASCII alike.
    pub fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Skips a comment, if one starts here. Block comments nest.
    pub fn skip_comment(&mut self) -> Result<bool, Diagnostic> {
        let rest = self.rest();
        if rest.starts_with("//") {
            self.at += rest.find('\n').unwrap_or(rest.len());
            return Ok(true);
        }
        if !rest.starts_with("/*") {
            return Ok(false);
        }
        let (mut length, mut depth) = (2, 1);
        while depth > 0 {
            match rest.as_bytes()[length..] {
                [b'/', b'*', ..] => (length, depth) = (length + 2, depth + 1),
                [b'*', b'/', ..] => (length, depth) = (length + 2, depth - 1),
                [_, ..] => length += 1,
                [] => return Err(Diagnostic::error(self.span(self.at, 2), "this comment has no closing `*/`")),
            }
        }
        self.at += length;
        Ok(true)
    }

    pub fn skip_blanks(&mut self) -> Result<(), Diagnostic> {
        while !self.skip_while(|byte| byte.is_ascii_whitespace()).is_empty() || self.skip_comment()? {}
        Ok(())
    }

    /// Skips a string, or its line if it is not closed, and gives what stands between the quotes.
    pub fn string(&mut self) -> Result<&'t str, Diagnostic> {
        let start = self.at;
        self.at += 1;
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match self.rest().as_bytes() {
                [b'\\', b'"' | b'\\', ..] => self.at += 2,
                [b'\\', ..] => self.at += 1,
                [b'"', ..] => break,
                _ => {
                    return Err(Diagnostic::error(
                        self.span(start, self.at - start),
                        "this string has no closing `\"`",
                    ));
                }
            }
        }
        self.at += 1;
        Ok(&self.text[start + 1..self.at - 1])
    }

    /// The first U+FFFD from `start` to here. The comments of a code block do not count.
    pub fn invalid_byte_since(&self, start: usize) -> Option<Span> {
        let mut inner = Self { file: self.file, text: &self.text[..self.at], at: start };
        let is_code = inner.rest().starts_with("[{");
        while let Some(character) = inner.rest().chars().next() {
            if character == char::REPLACEMENT_CHARACTER {
                return Some(self.span(inner.at, character.len_utf8()));
            }
            if !(is_code && inner.skip_comment().unwrap_or(false)) {
                inner.at += character.len_utf8();
            }
        }
        None
    }

    pub fn skip_code(&mut self) -> Result<(), Diagnostic> {
        let unclosed = || Diagnostic::error(self.span(self.at, 2), "this code block has no closing `}]`");
        self.at += self.rest()[2..].find("}]").ok_or_else(unclosed)? + 4;
        Ok(())
    }
}
