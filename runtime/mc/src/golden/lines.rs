//! Reads a golden file line by line: llvm-mc's output, LLVM's MC tests and listings, in any mixture.

use isakit_runtime::Backend;

use super::check::target_bits;
use super::comment::{ListComment, split_prefix, strip_keyword};
use super::pairing::{self, Half, LoneBytes};
use super::pattern::Pattern;
use super::result::{Claim, syntax};
use super::vector::{Reading, Statement, Vector};
use super::{Caution, Fault, listing};
use crate::located::span_of;
use crate::scanner::{has_separator, split_comment, without_labels};
use crate::statement::{first_word, is_directive, try_parse};
use crate::{Located, hex};

/// Markdown's fence, with a language and attributes such as `title=a.s`, and with no instruction on its line.
fn is_fence(code: &str) -> bool {
    let info = code.strip_prefix("```").map(|info| first_word(info.trim_start_matches('`')).1);
    info.is_some_and(|rest| rest.is_empty() || rest.contains(['=', '{']))
}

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
    /// A result may stand before a line's other comment, or after it.
    fn line(&mut self, line: &str) {
        let leader = self.backend.comment();
        let (code, comment) = split_comment(line, leader);
        let parts = std::iter::successors(Some(split_comment(comment, leader)), |(_, rest)| {
            (!rest.is_empty()).then(|| split_comment(rest, leader))
        });
        // With no instruction before it, only the first comment counts: a whole line may have been switched off.
        let parts = parts.take(if code.is_empty() { 1 } else { usize::MAX });
        let mut results = Vec::new();
        for (part, rest) in parts {
            let caution = match Claim::find(part) {
                Some(Claim::Result { text, before, after }) if !code.is_empty() || text.len() == part.len() => {
                    results.push((text, (before, after), rest));
                    continue;
                }
                Some(Claim::NoArrow) if !code.is_empty() => Caution::NoArrow,
                Some(Claim::NoKeyword) if !code.is_empty() => Caution::NoKeyword,
                _ => continue,
            };
            self.reading.cautions.push(Located::at(self.text, part, caution));
        }
        let mut results = results.into_iter();
        let Some((part, sides, rest)) = results.next() else { return self.encoding(line, code, comment) };
        if without_labels(code).is_empty() {
            // A remark may describe the form, as `result: INPUTS -> OUTPUTS` does.
            let is_real = part.contains('=') || syntax::ending(sides.1.trim()).is_some();
            return self.reading.faults.extend(is_real.then(|| Located::at(self.text, part, Fault::LoneResult)));
        }
        self.marked = true;
        let before = comment[..span_of(comment, part).start].trim_end().trim_end_matches(leader).trim_end();
        if results.next().is_some() || (!before.is_empty() && ListComment::find(rest, leader).is_some()) {
            return self.reading.faults.push(Located::at(self.text, line.trim(), Fault::SecondVector));
        }
        let (other, row) = (if before.is_empty() { rest } else { before }, listing::Row::split(self.backend, code));
        if row.is_some() || ListComment::find(other, leader).is_some() || strip_keyword(other, "error:").is_some() {
            self.encoding(line, code, other);
        }
        let statement = row.and_then(|row| row.statement(self.backend, self.text).ok());
        match syntax::read(self.text, statement.unwrap_or_else(|| self.statement(without_labels(code))), sides) {
            Ok(computation) => self.reading.vectors.push(Vector::Computes(computation)),
            Err(fault) => self.reading.faults.push(fault),
        }
    }

    fn encoding(&mut self, line: &str, code: &str, comment: &str) {
        if line.trim().is_empty() || (is_fence(code) && comment.is_empty()) {
            return self.halves.push(Half::Blank);
        }
        let statement = without_labels(code);
        if statement.is_empty() {
            self.lone_comment(comment);
        } else if let Some(fault) = self.surplus(comment) {
            self.marked = true;
            self.reading.faults.push(Located::at(self.text, line.trim(), fault));
        } else if is_directive(self.backend, statement) && has_separator(statement) {
            self.reading.faults.push(Located::at(self.text, statement, Fault::NotUnderstood));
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
                Ok(_) if listing::has_a_later_row(comment) => {
                    self.reading.faults.push(Located::at(self.text, line.trim(), Fault::SecondVector));
                }
                Ok(statement) => self.reading.pair(self.backend, statement, self.pattern(row.bytes)),
                Err(fault) => self.reading.faults.push(fault),
            }
        } else if !is_directive(self.backend, statement) || first_word(statement).0.eq_ignore_ascii_case(".insn") {
            // `.insn` has bytes of its own in a test, which must not slide on to a neighbour.
            self.halves.push(Half::Statement(self.statement(statement)));
        }
    }

    /// The fault of a comment that goes on after its claim with another. A line break may have been lost, as when a
    /// file with no final one is joined to another.
    fn surplus(&self, comment: &str) -> Option<Fault> {
        let leader = self.backend.comment();
        let list = ListComment::find(comment, leader);
        let refusal = strip_keyword(comment, "error:");
        let rest = refusal.or_else(|| Some(&comment[span_of(comment, list.as_ref()?.bytes).end..]))?;
        let (code, remark) = split_comment(rest, leader);
        let later = ListComment::find(remark, leader);
        let is_claim = strip_keyword(remark, "error:").is_some();
        if !code.is_empty() && (is_claim || later.is_some()) {
            return Some(Fault::SecondVector);
        }
        let own = self.pattern(list.filter(|_| refusal.is_none())?.bytes).ok()?;
        let differs = |bytes: &str| !self.pattern(bytes).is_ok_and(|other| other.bytes == own.bytes);
        let is_word = |token: &&str| {
            let word = self.pattern(token).ok().and_then(|pattern| pattern.announced(self.backend));
            word.is_some_and(|word| {
                let is_long = word.size() > self.backend.parcel_size();
                hex::digit_count(token) == 2 * word.size() && (is_long || token.starts_with(char::is_numeric))
            })
        };
        let is_list = |text: &&str| {
            let first = hex::tokens(text).next().unwrap_or("");
            (first.starts_with("0x") && hex::digit_count(first) <= 2)
                || (hex::tokens(text).count() > 1 && self.pattern(text).is_ok())
        };
        let lists = code.split(['[', ']']).filter(is_list);
        let words = code.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| it.parse::<u16>().is_err());
        let restated = later.filter(|later| later.statement.is_empty()).map(|later| later.bytes);
        (is_claim || lists.chain(words.filter(is_word)).chain(restated).any(differs)).then_some(Fault::SecondBytes)
    }

    /// Only a `CHECK` line holds bytes. Any other comment may be a vector that someone has switched off.
    fn lone_comment(&mut self, comment: &str) {
        let Some((prefix, rest)) = split_prefix(comment) else { return };
        if prefix.ends_with("-NOT") || matches!(prefix, "COM" | "RUN") {
            return;
        }
        let Some(list) = ListComment::find(comment, self.backend.comment()) else {
            return self.checked_listing(prefix, rest);
        };
        self.marked = true;
        let surplus = self.surplus(comment).map(|fault| Located::at(self.text, comment, fault));
        let bytes = Located::at(self.text, list.bytes, surplus.map_or_else(|| self.pattern(list.bytes), Err));
        let own = (!list.statement.is_empty()).then(|| self.statement(list.statement));
        self.halves.push(Half::Bytes(LoneBytes { bytes, own }));
    }

    /// A `CHECK` line for a disassembler's output is a vector by itself. A branch in it needs its address.
    fn checked_listing(&mut self, prefix: &str, text: &str) {
        let Some(row) = listing::Row::split(self.backend, text).filter(|_| prefix.contains("CHECK")) else { return };
        let Ok(statement) = row.statement(self.backend, self.text) else { return };
        let Some(parsed) = try_parse(self.backend, &statement.text, &statement.options) else { return };
        if row.address.is_some() || target_bits(self.backend, &parsed.inst) == 0 {
            self.marked = true;
            self.reading.pair(self.backend, statement, self.pattern(row.bytes));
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
