//! One use of a declared pragma, and the checks that need only its text.

use isakit_runtime::{Pragma, PragmaKind, PragmaParameter, PragmaValue};

use super::lexer::{self, spell};
use super::originals::Originals;
use super::syntax::{self, Written};
use super::unit::{Group, Origin};
use crate::messages::{Diagnostic, Place, Severity};

pub(super) struct Use {
    pub pragma: Pragma,
    pub spelling: &'static str,
    /// The index of its line in the unit.
    pub line: usize,
    pub origin: Origin,
    pub place: Place,
    pub arguments: Vec<Argument>,
    /// Why the arguments cannot be read.
    fault: Option<String>,
}

#[derive(Clone)]
pub(super) struct Argument {
    pub written: String,
    /// With its macros expanded.
    pub text: String,
    pub place: Place,
}

impl Use {
    /// The uses in one line of the unit. Only the user's own file knows their columns.
    pub fn all(
        pragmas: &[Pragma],
        uses: &[Written<'_>],
        line: usize,
        origin: &Origin,
        originals: &mut Originals,
    ) -> Vec<Self> {
        let text = if uses.is_empty() { None } else { originals.line(origin) };
        let (first_line, text) = text.unwrap_or_default();
        let lines = lexer::lines(text);
        let at = |token: &lexer::Token<'_>| Place {
            file: origin.file.name.clone(),
            line: first_line.saturating_add(token.line - 1),
            column: token.column,
        };
        let own = lines.first().and_then(|line| line.pragma()).map(|tokens| syntax::parse(pragmas, tokens).uses);
        let start = lines.iter().flat_map(|line| &line.tokens).map(at).find(|place| place.line >= origin.line);
        let start = start.unwrap_or(Place { file: origin.file.name.clone(), line: origin.line, column: 1 });
        let each = uses.iter().enumerate().map(|(index, written)| {
            let own = own.as_ref().and_then(|own| own.get(index));
            let place = own.map_or(start.clone(), |own| at(own.name));
            let arguments = written.arguments.iter().flatten().enumerate().map(|(index, tokens)| {
                let first = own.and_then(|own| own.arguments.as_ref().ok()?.get(index)?.first());
                Argument { written: spell(tokens), text: spell(tokens), place: first.map_or(place.clone(), at) }
            });
            Self {
                pragma: written.pragma,
                spelling: written.spelling,
                line,
                origin: origin.clone(),
                arguments: arguments.collect(),
                fault: written.arguments.as_ref().err().cloned(),
                place,
            }
        });
        each.collect()
    }

    /// Each argument, with what it must be.
    pub fn typed(&self) -> impl Iterator<Item = (PragmaParameter, &Argument)> {
        self.pragma.parameters().zip(&self.arguments)
    }

    /// An error at an argument, or else at the pragma's name.
    pub fn error(&self, argument: Option<usize>, message: impl std::fmt::Display) -> Diagnostic {
        let place =
            argument.and_then(|index| self.arguments.get(index)).map_or(&self.place, |argument| &argument.place);
        Diagnostic::error(Some(place.clone()), format!("`#pragma {}`: {message}", self.spelling))
    }

    /// The arguments, with `integer` giving each constant's value from its index. An empty one ends them.
    pub fn values(&self, integer: impl Fn(usize) -> Option<i64>) -> Vec<PragmaValue<'_>> {
        let given = self.arguments.iter().take_while(|argument| !argument.text.is_empty()).enumerate();
        let values = given.map(|(index, argument)| match self.pragma.parameters().nth(index) {
            Some(parameter) if parameter.kind() == PragmaKind::Integer => {
                PragmaValue::Integer(integer(index).unwrap_or(*parameter.range().start()))
            }
            _ => PragmaValue::Text(&argument.text),
        });
        values.collect()
    }

    /// Runs the generated check, which gives the metadata node.
    pub fn node(&self, values: &[PragmaValue<'_>]) -> Result<String, Diagnostic> {
        let mut text = String::new();
        match self.pragma.node(values, &mut text) {
            Ok(()) => Ok(text),
            Err(argument) => Err(self.error(Some(argument), text)),
        }
    }

    /// Constants count as legal until clang has worked them out.
    fn check(&self, group: &Group, uses_openmp: bool) -> Result<(), Vec<Diagnostic>> {
        if let Some(fault) = &self.fault {
            return Err(vec![self.error(None, fault)]);
        }
        self.node(&self.values(|_| None)).map_err(|error| vec![error])?;
        if group.start.is_none() {
            return Err(vec![self.error(None, "no loop follows: expected `for`, `while` or `do`")]);
        }
        if group.has_openmp && uses_openmp {
            return Err(vec![self.error(None, "it cannot share a loop with `#pragma omp`, which rewrites the loop")]);
        }
        let Some(rival) = group.uses.iter().find(|other| other.pragma.conflicts_with(self.pragma)) else {
            return Ok(());
        };
        let message = match rival.pragma.name() == self.pragma.name() {
            true => "duplicate: this loop has it already".to_owned(),
            false => format!("it conflicts with `#pragma {}` on the same loop", rival.spelling),
        };
        let note = Diagnostic::new(Severity::Note, Some(rival.place.clone()), "the earlier pragma is here");
        Err(vec![self.error(None, message), note])
    }
}

/// Reports the uses that are wrong, and takes them out of the group.
pub(super) fn check(group: &mut Group, uses_openmp: bool, diagnostics: &mut Vec<Diagnostic>) {
    for candidate in std::mem::take(&mut group.uses) {
        match candidate.check(group, uses_openmp) {
            Ok(()) => group.uses.push(candidate),
            Err(errors) => diagnostics.extend(errors),
        }
    }
}
