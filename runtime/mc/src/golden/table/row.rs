//! A row of a table, and what its cells could be.

use std::borrow::Cow;
use std::ops::Range;

use isakit_runtime::{Backend, ParseOptions, Parsed};

use super::guess::has_the_shape_of_assembly;
use crate::golden::Fault;
use crate::golden::pattern::Pattern;
use crate::scanner::split_comment;
use crate::statement::{first_word, starts_with_mnemonic, try_parse};
use crate::{HexError, Located, hex};

/// More columns than this are not searched for the assembly and its hex.
const WIDEST: usize = 64;

pub(super) type Cell<'a> = Located<Cow<'a, str>>;

/// Whether a row is a comment.
#[derive(Clone, Copy)]
pub(super) enum Comment {
    No,
    /// It starts as `#bug-12` does, so its columns must tell.
    OrAnId,
    Certain,
}

pub(super) struct Row<'a> {
    backend: Backend,
    pub line: Located<&'a str>,
    cells: Vec<Cell<'a>>,
}

impl<'a> Row<'a> {
    pub fn new(backend: Backend, line: Located<&'a str>, cells: Vec<Cell<'a>>) -> Self {
        Self { backend, line, cells }
    }

    pub fn columns(&self) -> Range<usize> {
        0..self.cells.len().min(WIDEST)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// `None` if it is empty.
    pub fn cell(&self, column: usize) -> Option<&Cell<'a>> {
        self.cells.get(column).filter(|cell| !cell.value.is_empty())
    }

    pub fn clear(&mut self, column: usize) {
        self.cells.get_mut(column).into_iter().for_each(|cell| cell.value = Cow::Borrowed(""));
    }

    pub fn fault(&self, fault: Fault) -> Located<Fault> {
        Located::new(self.line.span.clone(), fault)
    }

    /// Whether the row is empty or a rule.
    pub fn is_rule(&self) -> bool {
        self.cells.iter().all(|cell| cell.value.chars().all(|character| "-=:+".contains(character)))
    }

    pub fn comment(&self) -> Comment {
        let first = self.cell(0).map_or("", |cell| &cell.value);
        if !first.starts_with(['#', '/']) || self.code(0) != Some("") || self.starts_with_a_value() {
            return Comment::No;
        }
        let is_id = first.trim_start_matches('#').starts_with(|next: char| !next.is_whitespace() && next != '/');
        if is_id { Comment::OrAnId } else { Comment::Certain }
    }

    /// A row's number such as `#12` is no comment. Nor is what a spreadsheet shows in place of a value: `#NAME?`,
    /// `#N/A` in any language, or `########` in a narrow column.
    fn starts_with_a_value(&self) -> bool {
        let Some(rest) = self.cell(0).and_then(|first| first.value.strip_prefix('#')) else { return false };
        let is_heading = self.line.value.split_once(' ').is_some_and(|(word, _)| word.strip_prefix('#') == Some(rest));
        let is_code = !rest.is_empty()
            && !rest.contains(|character: char| character.is_lowercase() || character == ' ')
            && !starts_with_mnemonic(self.backend, rest);
        hex::is_digits(rest)
            || rest == "N/A"
            || (rest.ends_with(['?', '!']) && !rest.contains(' '))
            || (is_code && !is_heading && self.columns().skip(1).any(|column| self.cell(column).is_some()))
    }

    /// A cell without its comment.
    pub fn code(&self, column: usize) -> Option<&str> {
        Some(split_comment(&self.cell(column)?.value, self.backend.comment()).0)
    }

    pub fn assembled(&self, column: usize) -> Option<Parsed> {
        try_parse(self.backend, self.code(column)?, &ParseOptions::default())
    }

    pub fn has_mnemonic(&self, column: usize) -> bool {
        self.cell(column).is_some_and(|cell| starts_with_mnemonic(self.backend, &cell.value))
    }

    /// A cell without the marks by which a spreadsheet is told that digits are text.
    pub fn digits(&self, column: usize) -> Option<&str> {
        Some(self.cell(column)?.value.trim_start_matches(['\'', '=', '"']))
    }

    /// `None` if the cell is empty.
    pub fn read_pattern(&self, column: usize) -> Option<Result<Pattern, Located<Fault>>> {
        let text = self.digits(column)?;
        let pattern = if hex::is_reformatted(text) {
            Err(Fault::Hex(HexError::Reformatted(text.to_owned())))
        } else if hex::is_binary(text) {
            Err(Fault::Hex(HexError::Binary))
        } else {
            Pattern::read(text, self.backend.byte_order()).map_err(|fault| fault.value)
        };
        let is_number = hex::tokens(text).count() == 1 && !text.starts_with('[');
        let pattern = pattern.map(|pattern| if is_number { pattern.at_own_length(self.backend) } else { pattern });
        Some(pattern.map_err(|fault| Located::new(self.cells[column].span.clone(), fault)))
    }

    pub fn pattern(&self, column: usize) -> Option<Pattern> {
        self.read_pattern(column)?.ok()
    }

    /// Whether a cell is a word in a form that cannot be used.
    pub fn is_spoilt(&self, column: usize) -> bool {
        self.read_pattern(column).is_some_and(|pattern| pattern.is_err_and(|fault| fault.value.is_spoilt_word()))
    }

    fn hex_cells(&self) -> usize {
        self.columns().filter_map(|column| self.pattern(column)).filter(|pattern| !pattern.has_fixup()).count()
    }

    pub fn has_two_vectors(&self) -> bool {
        self.hex_cells() > 1 && self.columns().filter_map(|column| self.assembled(column)).count() > 1
    }

    pub fn looks_like_a_vector(&self) -> bool {
        self.hex_cells() > 0 && self.columns().any(|it| self.assembled(it).is_some() || self.starts_with_register(it))
    }

    /// Whether a cell that does not assemble does so with the cells after it for operands.
    pub fn is_spread(&self, column: usize) -> bool {
        let Some(mut text) = self.code(column).map(str::to_owned) else { return false };
        self.columns().skip(column + 1).map_while(|next| self.code(next)).any(|operand| {
            text += if text.contains(char::is_whitespace) { ", " } else { " " };
            text += operand;
            try_parse(self.backend, &text, &ParseOptions::default()).is_some()
        })
    }

    /// Whether some part of some cell looks like an instruction word.
    pub fn has_a_word(&self) -> bool {
        let mut parts = self.cells.iter().flat_map(|cell| cell.value.split(|it: char| !it.is_ascii_alphanumeric()));
        parts.any(|part| part.starts_with("0x") || (part.len() > 4 && hex::is_digits(part)))
    }

    /// Whether a cell has a comma, or a register after its first word.
    pub fn has_operands(&self, column: usize) -> bool {
        // Each name is tried with every mnemonic, so prose is not searched to its end.
        const NAMES_TRIED: usize = 4;
        let is_register = |name| is_register(self.backend, name);
        self.code(column).is_some_and(|text| text.contains(',') || names(text).take(NAMES_TRIED).any(is_register))
    }

    /// Whether a cell has what no title has, though it may not assemble.
    pub fn is_like_an_instruction(&self, column: usize) -> bool {
        let Some(code) = self.code(column) else { return false };
        let operand = first_word(code).1.split([' ', ',']).next().unwrap_or("");
        let is_operand = || operand.parse::<i64>().is_ok() || (is_name(operand) && is_register(self.backend, operand));
        self.starts_with_register(column)
            || (has_the_shape_of_assembly(code) && self.has_mnemonic(column) && is_operand())
            || (self.has_kindred_mnemonic(column) && (operand.is_empty() || is_operand()))
    }

    /// Whether a cell starts as `acc.clear` does where there is an `acc.get`.
    pub fn has_kindred_mnemonic(&self, column: usize) -> bool {
        let Some((family, member)) = self.code(column).and_then(|code| first_word(code).0.split_once('.')) else {
            return false;
        };
        let is_kin = |known: &str| known.split_once('.').is_some_and(|(own, _)| own.eq_ignore_ascii_case(family));
        member.starts_with(char::is_alphabetic) && self.backend.mnemonics().any(is_kin)
    }

    /// Whether a cell is a word, a register, and then a comma or nothing: unlike any title.
    pub fn starts_with_register(&self, column: usize) -> bool {
        let first_operand = self.code(column).and_then(|text| first_word(text).1.split(',').next());
        first_operand.is_some_and(|name| is_name(name) && is_register(self.backend, name.trim_end()))
    }
}

/// The names after the first word.
fn names(text: &str) -> impl Iterator<Item = &str> {
    first_word(text).1.split(|it: char| it.is_whitespace() || "()[]".contains(it)).filter(|word| is_name(word))
}

fn is_name(word: &str) -> bool {
    word.starts_with(|it: char| it.is_alphabetic() || "%$".contains(it))
}

/// A register is a name that some instruction takes.
pub(super) fn is_register(backend: Backend, name: &str) -> bool {
    let takes = |operands: &String| {
        let assembles = |mnemonic| try_parse(backend, &format!("{mnemonic} {operands}"), &ParseOptions::default());
        backend.mnemonics().any(|mnemonic| assembles(mnemonic).is_some())
    };
    !name.contains(char::is_whitespace) && [name.to_owned(), format!("{name}, {name}")].iter().any(takes)
}
