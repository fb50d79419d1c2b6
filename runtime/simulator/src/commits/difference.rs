//! Compares a line of a log with what the model has done.

use std::ops::Range;

use super::commit::{Commit, Entry, Hex, Notation, Target};
use super::line::{Line, Spanned};
use crate::watch::MOST_ACCESSES;

type Logged = Spanned<(Target, u128)>;

/// What a log may have none of. One that has any must have them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optional {
    Floats,
    Loads,
    Stores,
}

impl Optional {
    pub const ALL: [Self; 3] = [Self::Floats, Self::Loads, Self::Stores];

    pub fn of(target: Target) -> Option<Self> {
        match target {
            Target::Float(_) => Some(Self::Floats),
            Target::Load(_) => Some(Self::Loads),
            Target::Store(_) => Some(Self::Stores),
            Target::Integer(_) | Target::Csr(_) => None,
        }
    }

    pub fn name(self) -> &'static str {
        ["floating-point registers", "loads", "stores"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Pc,
    Privilege,
    Other,
    /// The line has nothing of this kind.
    Absent(Optional),
}

pub struct Mismatch {
    pub subject: Subject,
    pub span: Range<usize>,
    pub expected: String,
    pub got: String,
}

/// A line, its text, and how to write what was expected of it.
pub struct Comparer<'a> {
    pub line: &'a Line,
    pub text: &'a str,
    pub notation: Notation<'a>,
}

impl Comparer<'_> {
    /// The first difference in the pc, the word or the privilege level.
    pub fn heading(&self, commit: &Commit) -> Option<Mismatch> {
        let Line { privilege, pc, word, .. } = self.line;
        let mismatch = |subject, span: &Range<usize>, noun, expected: String| Mismatch {
            subject,
            span: span.clone(),
            expected: format!("{noun} {expected}"),
            got: self.text[span.clone()].to_owned(),
        };
        if self.narrow(pc.value) != commit.pc {
            return Some(mismatch(Subject::Pc, &pc.span, "pc", self.notation.address(commit.pc).to_string()));
        }
        if word.value != commit.word.word() && self.narrow(word.value) != commit.word.word() {
            return Some(mismatch(Subject::Other, &word.span, "the word", Hex::word(commit.word).to_string()));
        }
        let privilege = privilege.as_ref().filter(|it| it.value != commit.privilege)?;
        Some(mismatch(Subject::Privilege, &privilege.span, "privilege level", commit.privilege.to_string()))
    }

    /// The first difference among the entries of one kind, in any order. `None` is the integer registers.
    pub fn entries(&self, commit: &Commit, kind: Option<Optional>) -> Option<Mismatch> {
        let is_wanted = |target| Optional::of(target) == kind && !matches!(target, Target::Csr(_) | Target::Integer(0));
        let mut expected: Vec<_> = commit.entries.iter().filter(|entry| is_wanted(entry.target)).collect();
        let mut got: Vec<_> = self.line.entries.iter().filter(|it| is_wanted(it.value.0)).collect();
        if expected.len() == MOST_ACCESSES {
            got.drain(..got.len().saturating_sub(MOST_ACCESSES));
        }
        let is_absent = got.is_empty();
        got.retain(|logged| {
            let twin = expected.iter().position(|entry| self.agrees(entry, logged));
            twin.map(|index| expected.remove(index)).is_none()
        });
        if let Some(logged) = got.first() {
            let namesake = expected.iter().find(|entry| entry.target == self.target(logged));
            return Some(self.mismatch(namesake.or(expected.first()).copied(), logged));
        }
        // Many cores log an atomic operation as its store alone.
        let has_store = self.line.entries.iter().any(|it| matches!(it.value.0, Target::Store(_)));
        let missing = expected.first().filter(|_| !(kind == Some(Optional::Loads) && is_absent && has_store))?;
        Some(Mismatch {
            subject: kind.filter(|_| is_absent).map_or(Subject::Other, Subject::Absent),
            span: self.line.pc.span.start..self.text.len(),
            expected: quoted(&self.notation.entry(missing)),
            got: "nothing".to_owned(),
        })
    }

    pub fn mismatch(&self, expected: Option<&Entry>, logged: &Logged) -> Mismatch {
        Mismatch {
            subject: Subject::Other,
            span: logged.span.clone(),
            expected: expected.map_or_else(|| "nothing".to_owned(), |entry| quoted(&self.notation.entry(entry))),
            got: quoted(&self.text[logged.span.clone()]),
        }
    }

    pub fn agrees(&self, entry: &Entry, logged: &Logged) -> bool {
        entry.target == self.target(logged) && self.value(entry, logged) == Some(entry.value)
    }

    /// The log's value for an entry, if it fits. A 64-bit column may hold a word with its sign, or a single in its box.
    pub fn value(&self, entry: &Entry, logged: &Logged) -> Option<u128> {
        let value = match (entry.target, u64::try_from(logged.value.1)) {
            (Target::Float(_), Ok(value)) if entry.bits == 32 && value >> 32 == 0xffff_ffff => (value as u32).into(),
            (_, Ok(value)) if entry.bits == 32 => self.narrow(value).into(),
            _ => logged.value.1,
        };
        (u128::BITS - value.leading_zeros() <= entry.bits).then_some(value)
    }

    pub fn narrow(&self, value: u64) -> u64 {
        narrow(value, self.notation.word_bits)
    }

    fn target(&self, logged: &Logged) -> Target {
        match logged.value.0 {
            Target::Load(address) => Target::Load(self.narrow(address)),
            Target::Store(address) => Target::Store(self.narrow(address)),
            register => register,
        }
    }
}

/// On RV32, drops a high half that only repeats the sign.
pub fn narrow(value: u64, word_bits: u32) -> u64 {
    if word_bits == 32 && value as i32 as u64 == value { (value as u32).into() } else { value }
}

fn quoted(entry: &str) -> String {
    format!("`{}`", entry.split_whitespace().collect::<Vec<_>>().join(" "))
}
