//! Reads a golden file line by line: llvm-mc's output, LLVM's MC tests and listings, in any mixture.

use isakit_runtime::Backend;

use super::comment::{ListComment, split_prefix, strip_keyword};
use super::pairing::{self, Half, LoneBytes};
use super::pattern::Pattern;
use super::vector::{Reading, Statement, Vector};
use super::{Fault, listing};
use crate::Located;
use crate::located::span_of;
use crate::statement::{first_word, is_directive, split_comment, split_label};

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
            // It claims nothing.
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
