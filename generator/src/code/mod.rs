//! Code blocks: checked into a typed form, simplified, and evaluated.

mod check;
pub(crate) mod csrs;
pub(crate) mod cxx;
mod evaluate;
mod functions;
pub(crate) mod observations;
pub(crate) mod semantics;
#[cfg(test)]
pub(crate) mod tests;
mod traps;

use isakit_dsl::Span;
pub(crate) use isakit_dsl::code::Source;
use isakit_ir::{Body, Width};

pub(crate) use check::built_ins;
pub use check::trap_causes;
pub(crate) use functions::Functions;

/// Whether a character can be part of a name.
pub(crate) fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The names and the numbers in some code.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character| !is_letter(character)).filter(|word| !word.is_empty())
}

/// Some code, with another word for each that `rename` has one for.
pub(crate) fn rename_words(code: &str, rename: impl Fn(&str) -> Option<String>) -> String {
    let pieces = code.split_inclusive(|character| !is_letter(character)).map(|piece| {
        let word = piece.trim_end_matches(|character| !is_letter(character));
        rename(word).unwrap_or_else(|| word.to_owned()) + &piece[word.len()..]
    });
    pieces.collect()
}

/// A value that a block gets at run time.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub width: Width,
}

/// What a block can see, beside `XLEN` and the helpers.
pub(crate) struct Scope<'a> {
    pub parameters: &'a [Parameter],
    /// Looks up a constant, such as a record's `int` field.
    pub constants: &'a dyn Fn(&str) -> Option<i128>,
}

/// The width that a block's value must have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Expect {
    Exactly(Width),
    /// `default` is what a bare constant takes.
    Any {
        default: Width,
    },
}

/// A checked block that computes a value and has no effect.
#[derive(Clone, Debug)]
pub(crate) struct Pure {
    span: Option<Span>,
    text: String,
    body: Body,
    literals: Vec<u128>,
}

impl Pure {
    pub fn width(&self) -> Width {
        self.body.value.width
    }

    /// Whether the simplified code reads the scope's parameter at this position.
    pub fn reads(&self, parameter: usize) -> bool {
        self.body.reads(parameter)
    }

    pub fn parameter_width(&self, parameter: usize) -> Width {
        self.body.locals[parameter].width
    }

    /// The source on one line, without comments.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same, with the text that it was translated from.
    pub fn written_as(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }

    /// The constants in it, in ascending order.
    pub fn literals(&self) -> Vec<u128> {
        self.literals.clone()
    }

    pub fn body(&self) -> &Body {
        &self.body
    }
}
