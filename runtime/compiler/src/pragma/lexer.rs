//! C source as logical lines of tokens: enough to find directives and brackets, and no more.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

/// A word, a number, a literal, or one character of punctuation.
#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    /// Without line continuations.
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
    /// The physical line, from 1.
    pub line: u32,
    pub column: u32,
    pub follows_space: bool,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// An identifier or a number.
    pub fn is_word(&self) -> bool {
        self.text.bytes().next().is_some_and(is_letter)
    }

    /// How much deeper in brackets it leads.
    pub fn nesting(&self) -> i32 {
        match &*self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The tokens, with a space wherever the source has any.
pub(super) fn spell(tokens: &[Token<'_>]) -> String {
    let parts = tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
    parts.skip(1).collect()
}

/// A line, joined to the next ones by continuations, comments and raw strings.
#[derive(Debug)]
pub(super) struct Line<'a> {
    pub tokens: Vec<Token<'a>>,
    /// With the line break that ends it.
    pub span: Range<usize>,
    /// Its physical lines.
    pub numbers: RangeInclusive<u32>,
}

impl<'a> Line<'a> {
    /// What follows the `#` of a directive.
    pub fn directive(&self) -> Option<&[Token<'a>]> {
        self.tokens.split_first().filter(|(first, _)| first.is("#")).map(|(_, rest)| rest)
    }

    /// What follows `#pragma`.
    pub fn pragma(&self) -> Option<&[Token<'a>]> {
        self.directive()?.split_first().filter(|(name, _)| name.is("pragma")).map(|(_, rest)| rest)
    }

    /// What follows `#line`, or the `#` of a line marker.
    pub fn renumbering(&self) -> Option<&[Token<'a>]> {
        match self.directive()? {
            [name, rest @ ..] if name.is("line") => Some(rest),
            all @ [number, ..] if number.text.starts_with(|first: char| first.is_ascii_digit()) => Some(all),
            _ => None,
        }
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub(super) fn lines(text: &[u8]) -> Vec<Line<'_>> {
    let at = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let mut lexer = Lexer { text, at, line: 1, line_start: 0 };
    std::iter::from_fn(|| lexer.line()).collect()
}

struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    line: u32,
    line_start: usize,
}

impl<'a> Lexer<'a> {
    fn step(&mut self) {
        self.at += 1;
        if self.text[self.at - 1] == b'\n' {
            self.line += 1;
            self.line_start = self.at;
        }
    }

    /// The next byte, past any continuations.
    fn peek(&mut self) -> Option<u8> {
        while self.text.get(self.at) == Some(&b'\\') {
            let spaces = self.text[self.at + 1..].iter().take_while(|byte| b" \t\r".contains(byte)).count();
            if self.text.get(self.at + 1 + spaces) != Some(&b'\n') {
                break;
            }
            (0..spaces + 2).for_each(|_| self.step());
        }
        self.text.get(self.at).copied()
    }

    fn take_if(&mut self, is_wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        self.peek().filter(|&byte| is_wanted(byte)).inspect(|_| self.step())
    }

    fn line(&mut self) -> Option<Line<'a>> {
        let (start, first) = (self.at, self.line);
        self.peek()?;
        let (mut tokens, mut follows_space) = (Vec::new(), true);
        while let Some(byte) = self.peek().filter(|&byte| byte != b'\n') {
            let (at, line, column) = (self.at, self.line, self.at - self.line_start + 1);
            self.step();
            if byte.is_ascii_whitespace() || (byte == b'/' && self.comment()) {
                follows_space = true;
                continue;
            }
            self.rest_of_token(byte, at);
            let mut text = String::from_utf8_lossy(&self.text[at..self.at]);
            if self.line != line {
                text = text.lines().map(|part| part.trim_end().trim_end_matches('\\')).collect::<String>().into();
            }
            let column = column.try_into().unwrap_or(u32::MAX);
            tokens.push(Token { text, span: at..self.at, line, column, follows_space });
            follows_space = false;
        }
        let numbers = first..=self.line;
        self.take_if(|_| true);
        Some(Line { tokens, span: start..self.at, numbers })
    }

    /// Passes over a comment, if the `/` just read starts one.
    fn comment(&mut self) -> bool {
        match self.take_if(|byte| b"/*".contains(&byte)) {
            Some(b'/') => while self.take_if(|byte| byte != b'\n').is_some() {},
            Some(_) => {
                while self.take_if(|_| true).is_some_and(|byte| byte != b'*' || self.take_if(|it| it == b'/').is_none())
                {
                }
            }
            None => return false,
        }
        true
    }

    fn rest_of_token(&mut self, first: u8, start: usize) {
        if matches!(first, b'"' | b'\'') {
            // One that is not closed, as in the prose of an `#if 0`, ends with its line.
            while let Some(byte) = self.take_if(|byte| byte != b'\n').filter(|&byte| byte != first) {
                if byte == b'\\' {
                    self.take_if(|byte| byte != b'\n');
                }
            }
        } else if is_letter(first) {
            while self.take_if(|byte| is_letter(byte) || (first.is_ascii_digit() && b".'".contains(&byte))).is_some() {}
            if matches!(&self.text[start..self.at], b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
                self.raw_string();
            }
        }
    }

    fn raw_string(&mut self) {
        const LONGEST_DELIMITER: usize = 16;
        let Some(rest) = self.text[self.at..].strip_prefix(b"\"") else { return };
        let Some(open) = rest.iter().take(LONGEST_DELIMITER + 1).position(|&byte| byte == b'(') else { return };
        let close = [b")", &rest[..open], b"\""].concat();
        if let Some(length) = rest.windows(close.len()).position(|window| window == close) {
            (0..1 + length + close.len()).for_each(|_| self.step());
        }
    }
}
