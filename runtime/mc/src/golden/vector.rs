//! The claims that a golden file makes, whatever its form.

use std::cmp::Reverse;
use std::ops::Range;

use isakit_runtime::{Backend, ParseOptions};

use super::pattern::Pattern;
use super::result::Computation;
use super::{Caution, Fault};
use crate::Located;
use crate::statement::{is_directive, starts_with_mnemonic, try_parse};

/// How many vectors or rows are enough to tell a file's form.
pub(super) const SAMPLE: usize = 200;

/// An instruction in a golden file.
#[derive(Clone)]
pub(super) struct Statement {
    /// What the backend is given, which is not always the file's own text.
    pub text: String,
    pub span: Range<usize>,
    pub options: ParseOptions,
    /// The instruction as the `CHECK` line with its bytes spells it.
    pub echo: Option<Box<Statement>>,
}

impl Statement {
    pub fn new(Located { span, value }: Located<&str>) -> Self {
        Self { text: value.to_owned(), span, options: ParseOptions::default(), echo: None }
    }

    pub fn echoed_by(self, echo: Option<Self>) -> Self {
        Self { echo: echo.map(Box::new), ..self }
    }

    /// Moves something that is located in `text` to its place in the file.
    pub fn locate<T>(&self, inner: Located<T>) -> Located<T> {
        let is_verbatim = self.text.len() == self.span.len();
        if is_verbatim { inner.shifted(self.span.start) } else { self.with(inner.value) }
    }

    pub fn with<T>(&self, value: T) -> Located<T> {
        Located::new(self.span.clone(), value)
    }
}

pub(super) enum Vector {
    /// The instruction has these bytes.
    Encodes(Statement, Pattern),
    /// The instruction is refused, with these words in the message.
    Refused(Statement, String),
    /// The bytes do not decode.
    Undecodable(Located<Pattern>),
    /// The instruction has this result.
    Computes(Computation),
}

impl Vector {
    /// Where it is written. A `CHECK` line that spells the instruction again counts before the instruction's own line.
    pub fn start(&self) -> usize {
        match self {
            Self::Encodes(statement, _) | Self::Refused(statement, _) => {
                statement.echo.as_deref().unwrap_or(statement).span.start
            }
            Self::Computes(computation) => computation.statement.span.start,
            Self::Undecodable(bytes) => bytes.span.start,
        }
    }
}

/// A file, read in one way.
#[derive(Default)]
pub(super) struct Reading {
    pub vectors: Vec<Vector>,
    pub faults: Vec<Located<Fault>>,
    pub cautions: Vec<Located<Caution>>,
    pub title_rows: usize,
}

/// How much sense a reading makes. More is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sense {
    /// The texts that assemble, the words that decode, and the faults that only a table can have.
    pub signs: usize,
    faults: Reverse<usize>,
}

impl Reading {
    /// Adds an instruction with its bytes. Disassemblers write what they do not know as data, which proves nothing.
    pub fn pair(&mut self, backend: Backend, statement: Statement, bytes: Result<Pattern, Located<Fault>>) {
        if statement.text.eq_ignore_ascii_case("<unknown>") || is_directive(backend, &statement.text) {
            // The `CHECK` line of an `.insn` may say which instruction that is.
            return match statement.echo {
                Some(echo) if starts_with_mnemonic(backend, &echo.text) && !echo.text.contains("{{") => {
                    self.pair(backend, *echo, bytes);
                }
                _ => self.cautions.push(statement.with(Caution::NoInstruction)),
            };
        }
        match bytes {
            Ok(pattern) => self.vectors.push(Vector::Encodes(statement, pattern)),
            Err(fault) => self.faults.push(fault),
        }
    }

    pub fn sense(&self, backend: Backend) -> Sense {
        let signs = self.vectors.iter().take(SAMPLE).map(|vector| match vector {
            Vector::Encodes(statement, pattern) => {
                let assembles = try_parse(backend, &statement.text, &statement.options).is_some();
                // A small number decodes too easily to be a sign of anything.
                usize::from(assembles) + usize::from(pattern.bytes.word() > 0xfff && pattern.decodes(backend))
            }
            Vector::Computes(Computation { statement, .. }) => {
                2 * usize::from(try_parse(backend, &statement.text, &statement.options).is_some())
            }
            Vector::Refused(..) | Vector::Undecodable(_) => 0,
        });
        let telling = self.faults.iter().filter(|fault| fault.value.is_spoilt_word() || fault.value == Fault::Spread);
        Sense { signs: signs.sum::<usize>() + telling.take(SAMPLE).count(), faults: Reverse(self.faults.len()) }
    }
}
