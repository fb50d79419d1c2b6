//! Splits assembly into lines, labels, statements and comments. It reads bytes, as an assembler does.

use std::ops::Range;

/// Whose rules a text follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect<'a> {
    /// clang's for RISC-V. A label may be made of a macro's arguments, or of the operands of inline assembly.
    Clang,
    /// Those of `asm` and of golden files, on a target with this comment string.
    ///
    /// `//` starts a comment too, and so do `#` and `;` at the start of a line. Elsewhere `#` may mark an immediate, so
    /// it needs a space after it.
    Target(&'a str),
}

impl Dialect<'_> {
    fn starts_comment(self, rest: &[u8], starts_line: bool) -> bool {
        match (self, rest) {
            (_, [b'/', b'/', ..]) | (Self::Clang, [b'#', ..]) | (Self::Target(_), [b'#', b' ', ..]) => true,
            (Self::Clang, _) => false,
            (Self::Target(_), [b'#' | b';', ..]) if starts_line => true,
            (Self::Target(leader), _) => !leader.is_empty() && rest.starts_with(leader.as_bytes()),
        }
    }

    /// A target's own syntax may have a `"`, so there a string must start a word and be closed.
    fn starts_string(self, before: &[u8], rest: &[u8]) -> bool {
        let is_closed = || matches!(rest[..string_length(rest)], [_, .., b'"']);
        self == Self::Clang || (!before.last().is_some_and(u8::is_ascii_alphanumeric) && is_closed())
    }

    /// The label that `code` starts with, and the length up to and with its colon.
    fn label(self, code: &[u8]) -> Option<(usize, usize)> {
        let mut length = 0;
        loop {
            length += match (self, &code[length..]) {
                (_, rest @ [b'"', ..]) => string_length(rest),
                (Self::Clang, rest @ [b'$', b'{', ..]) => rest.iter().position(|&it| it == b'}').map_or(1, |it| it + 1),
                (Self::Clang, [b'\\' | b'@' | b'+' | b'(' | b')', ..]) => 1,
                (_, [byte, ..]) if byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.$".contains(byte) => 1,
                _ => break,
            };
        }
        let rest = code[length..].trim_ascii_start().strip_prefix(b":").filter(|_| length > 0)?;
        Some((length, code.len() - rest.len()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Token {
    LineComment,
    BlockComment,
    UnclosedComment,
    Separator,
    String,
}

/// The comments, strings and `;`s of `text`.
pub(crate) fn tokens<'a>(text: &'a [u8], dialect: Dialect<'a>) -> impl Iterator<Item = (Token, Range<usize>)> + 'a {
    let (mut at, mut starts_line) = (0, true);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let (token, length) = match rest {
                [] => return None,
                _ if dialect.starts_comment(rest, starts_line) => {
                    (Some(Token::LineComment), rest[1..].iter().take_while(|&&byte| byte != b'\n').count() + 1)
                }
                [b'/', b'*', inside @ ..] => match inside.windows(2).position(|it| it == b"*/") {
                    Some(length) => (Some(Token::BlockComment), length + "/**/".len()),
                    None => (Some(Token::UnclosedComment), rest.len()),
                },
                [b';', ..] => (Some(Token::Separator), 1),
                [b'"', ..] if dialect.starts_string(&text[..at], rest) => (Some(Token::String), string_length(rest)),
                [b'\'', b'\\', _, b'\'', ..] => (None, 4),
                [b'\'', _, b'\'', ..] => (None, 3),
                _ => (None, 1),
            };
            at += length;
            starts_line = rest[0] == b'\n' || (starts_line && rest[0].is_ascii_whitespace());
            if let Some(token) = token {
                return Some((token, start..at));
            }
        }
    })
}

/// With both its quotes. One that is not closed ends with its line.
pub fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', next, ..] if next != b'\n' => at += 2,
            _ => at += 1,
        }
    }
}

/// An instruction or a directive, which may be empty, and the labels before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub labels: Vec<Range<usize>>,
    pub span: Range<usize>,
}

/// A text with spaces for its comments, so that every offset holds.
pub struct Code<'a> {
    pub bytes: Vec<u8>,
    /// Where a `/*` has no `*/`.
    pub unclosed_comment: Option<usize>,
    separators: Vec<usize>,
    dialect: Dialect<'a>,
}

impl<'a> Code<'a> {
    pub fn new(text: &[u8], dialect: Dialect<'a>) -> Self {
        let mut code = Self { bytes: text.to_vec(), unclosed_comment: None, separators: Vec::new(), dialect };
        for (token, span) in tokens(text, dialect) {
            if token == Token::UnclosedComment {
                code.unclosed_comment = Some(span.start);
            }
            match token {
                Token::LineComment | Token::BlockComment | Token::UnclosedComment => code.bytes[span].fill(b' '),
                Token::Separator => code.separators.push(span.start),
                Token::String => {}
            }
        }
        code
    }

    /// Each with its line break. One inside a comment ends no line.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.bytes.split_inclusive(|&byte| byte == b'\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end - line.len()..*end)
        })
    }

    /// The statements of a line. There is at least one.
    pub fn statements(&self, line: Range<usize>) -> impl Iterator<Item = Statement> {
        let index = |offset: usize| self.separators.partition_point(|&at| at < offset);
        let ends = self.separators[index(line.start)..index(line.end)].iter().copied().chain([line.end]);
        ends.scan(line.start, |start, end| Some(self.statement(std::mem::replace(start, end + 1)..end)))
    }

    fn statement(&self, Range { mut start, end }: Range<usize>) -> Statement {
        let end = start + self.bytes[start..end].trim_ascii_end().len();
        let mut labels = Vec::new();
        loop {
            start = end - self.bytes[start..end].trim_ascii_start().len();
            let Some((name, whole)) = self.dialect.label(&self.bytes[start..end]) else {
                return Statement { labels, span: start..end };
            };
            labels.push(start..start + name);
            start += whole;
        }
    }
}

/// A line without its comment, and the comment without what starts it. Both are trimmed.
///
/// The line may be prose or a row of a table, so its quotes hide nothing.
pub(crate) fn split_comment<'a>(line: &'a str, leader: &str) -> (&'a str, &'a str) {
    let line = line.trim();
    let start = (0..line.len()).find(|&at| Dialect::Target(leader).starts_comment(&line.as_bytes()[at..], at == 0));
    let (code, comment) = line.split_at(start.unwrap_or(line.len()));
    (code.trim_end(), comment.strip_prefix(leader).unwrap_or(comment).trim_start_matches(['#', ';', '/']).trim_start())
}

/// What follows the labels that `code` starts with.
pub(crate) fn without_labels(mut code: &str) -> &str {
    while let Some((_, length)) = Dialect::Target("").label(code.as_bytes()) {
        code = code[length..].trim_start();
    }
    code
}

/// Whether a `;` starts another statement in `code`, which has no comment.
pub(crate) fn has_separator(code: &str) -> bool {
    tokens(code.trim_end_matches([';', ' ']).as_bytes(), Dialect::Target("")).any(|(it, _)| it == Token::Separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_may_mark_an_immediate_where_it_is_not_the_comment() {
        assert_eq!(split_comment(" mov r1, #4 ; four", ";"), ("mov r1, #4", "four"));
        assert_eq!(split_comment("mov r1, #4 # four", ";"), ("mov r1, #4", "four"));
        assert_eq!(split_comment("li a0, 4 #four", "#"), ("li a0, 4", "four"));
    }

    #[test]
    fn comments_keep_offsets() {
        let code = |text: &str| Code::new(text.as_bytes(), Dialect::Target("#"));
        assert_eq!(code("a /* é\n */ b # /*\n").bytes, b"a           b     \n");
        assert_eq!(code("a\nb /*/").unclosed_comment, Some(4));
    }
}
