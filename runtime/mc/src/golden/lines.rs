//! Reads a golden file line by line: llvm-mc's output, LLVM's MC tests and listings, in any mixture.

use isakit_runtime::Backend;

use super::pairing::{self, Half, LoneBytes};
use super::pattern::Pattern;
use super::vector::{Reading, Statement, Vector};
use super::{Fault, listing};
use crate::located::span_of;
use crate::statement::{first_word, is_directive, split_comment, split_label};
use crate::{Located, hex};

const MARKDOWN_FENCE: &str = "```";

pub(super) struct Lines {
    pub reading: Reading,
    /// Whether some line has a comment, an address or a symbol that no table would have.
    pub marked: bool,
}

pub(super) fn read(backend: Backend, text: &str) -> Lines {
    let mut reader = Reader { backend, text, reading: Reading::default(), halves: Vec::new(), marked: false };
    text.lines().for_each(|line| reader.line(line));
    pairing::join(backend, &reader.halves, &mut reader.reading);
    Lines { reading: reader.reading, marked: reader.marked }
}

struct Reader<'a> {
    backend: Backend,
    text: &'a str,
    reading: Reading,
    halves: Vec<Half>,
    marked: bool,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) {
        if line.trim().is_empty() || line.trim_start().starts_with(MARKDOWN_FENCE) {
            return self.halves.push(Half::Blank);
        }
        let (code, comment) = split_comment(line, self.backend.comment());
        let mut statement = code;
        while let Some((_, rest)) = split_label(statement) {
            statement = rest;
        }
        if statement.is_empty() {
            self.lone_comment(comment);
        } else if self.has_second_vector(comment) {
            self.marked = true;
            self.reading.faults.push(Located::at(self.text, line.trim(), Fault::SecondVector));
        } else if let Some(words) = strip_keyword(comment, "error:") {
            self.marked = true;
            self.refusal(statement, words);
        } else if let Some(list) = ListComment::find(comment, self.backend.comment()) {
            self.marked = true;
            let echo = (!list.statement.is_empty()).then(|| self.statement(list.statement));
            self.reading.pair(self.backend, self.statement(statement).echoed_by(echo), self.pattern(list.bytes));
        } else if listing::is_furniture(line) {
        } else if let Some(row) = listing::Row::split(self.backend, code) {
            self.marked |= row.address.is_some() || row.names_a_symbol();
            match row.statement(self.backend, self.text) {
                Ok(statement) => self.reading.pair(self.backend, statement, self.pattern(row.bytes)),
                Err(fault) => self.reading.faults.push(fault),
            }
        } else if !is_directive(self.backend, statement) || first_word(statement).0.eq_ignore_ascii_case(".insn") {
            // `.insn` has bytes of its own in a test, which must not slide on to a neighbour.
            self.halves.push(Half::Statement(self.statement(statement)));
        }
    }

    /// Whether a line break has been lost after a vector, as when a file with no final one is joined to another.
    fn has_second_vector(&self, comment: &str) -> bool {
        let leader = self.backend.comment();
        let after_bytes = |list: ListComment<'_>| &comment[span_of(comment, list.bytes).end..];
        let rest = strip_keyword(comment, "error:").or_else(|| ListComment::find(comment, leader).map(after_bytes));
        let (code, comment) = split_comment(rest.unwrap_or(""), leader);
        !code.is_empty() && (strip_keyword(comment, "error:").is_some() || ListComment::find(comment, leader).is_some())
    }

    /// Only a `CHECK` line holds bytes. Any other comment may be a vector that someone has switched off.
    fn lone_comment(&mut self, comment: &str) {
        let Some((prefix, _)) = split_prefix(comment) else { return };
        let list = ListComment::find(comment, self.backend.comment());
        if let Some(list) = list.filter(|_| !prefix.ends_with("-NOT") && !matches!(prefix, "COM" | "RUN")) {
            self.marked = true;
            let bytes = Located::at(self.text, list.bytes, self.pattern(list.bytes));
            let own = (!list.statement.is_empty()).then(|| self.statement(list.statement));
            self.halves.push(Half::Bytes(LoneBytes { bytes, own }));
        }
    }

    fn refusal(&mut self, statement: &str, words: &str) {
        if !statement.starts_with('[') {
            return self.reading.vectors.push(Vector::Refused(self.statement(statement), words.to_owned()));
        }
        match self.pattern(statement) {
            Ok(pattern) => self.reading.vectors.push(Vector::Undecodable(Located::at(self.text, statement, pattern))),
            Err(fault) => self.reading.faults.push(fault),
        }
    }

    fn statement(&self, part: &str) -> Statement {
        Statement::new(Located::at(self.text, part, part))
    }

    fn pattern(&self, part: &str) -> Result<Pattern, Located<Fault>> {
        Pattern::read(part, self.backend.byte_order()).map_err(|fault| fault.shifted(span_of(self.text, part).start))
    }
}

/// What follows `keyword`, in any case.
fn strip_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest.trim_start())
}

/// FileCheck's `PREFIX:`, and what follows it.
fn split_prefix(comment: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = comment.split_once(':')?;
    let is_name = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_{}".contains(&byte));
    (is_name && !prefix.is_empty()).then_some((prefix, rest.trim_start()))
}

/// A comment that gives bytes: `PREFIX: STATEMENT # encoding: [BYTES]`, where all but the bytes may be missing.
struct ListComment<'a> {
    statement: &'a str,
    bytes: &'a str,
}

impl<'a> ListComment<'a> {
    fn find(comment: &'a str, leader: &str) -> Option<Self> {
        const KEYWORD: &str = "encoding:";
        let without_prefix = |text: &'a str| split_prefix(text).map_or(text, |(_, rest)| rest);
        let (statement, list) = match comment.to_ascii_lowercase().find(KEYWORD) {
            Some(at) => {
                let list = comment[at + KEYWORD.len()..].trim_start();
                let is_prose = !list.starts_with('[') && !starts_with_hex(list);
                if is_prose {
                    return None;
                }
                (split_comment(without_prefix(&comment[..at]), leader).0, list)
            }
            None => {
                let body = without_prefix(comment);
                let (statement, list) = if body.starts_with('[') { ("", body) } else { split_comment(body, leader) };
                (statement, Some(list).filter(|list| list.strip_prefix('[').is_some_and(starts_with_hex))?)
            }
        };
        // Of `CHECK-ENCODING:`, the start is left before the keyword.
        let statement =
            if split_prefix(comment).is_some_and(|(prefix, _)| prefix.starts_with(statement)) { "" } else { statement };
        let bytes = list.find(']').map_or_else(|| split_comment(list, leader).0, |end| &list[..=end]);
        Some(Self { statement, bytes })
    }
}

fn starts_with_hex(text: &str) -> bool {
    let first = hex::tokens(text).next().unwrap_or("").trim_end_matches(']');
    strip_keyword(first, "0x").or(strip_keyword(first, "0b")).is_some()
        || first == "A"
        || (hex::is_digits(first) && first.len().is_multiple_of(2))
}
