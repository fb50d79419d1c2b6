//! Finds the columns of a table that give the inputs and the outputs of each row's instruction.

use std::cell::LazyCell;

use isakit_ir::InstructionSet;
use isakit_runtime::{Backend, Instruction, OperandKind, Parsed};

use super::heading::Heading;
use super::label::{Direction, Label, Subject};
use super::row::{Row, is_register};
use crate::Located;
use crate::golden::Caution;
use crate::golden::result::syntax::{self, Base};
use crate::golden::result::{Ending, LIBRARY_PREFIX, operand_named};

/// What people write in a cell that does not apply.
const BLANKS: [&str; 5] = ["-", "–", "—", "n/a", "x"];
/// What a table may expect of an instruction, and is no result.
const MEASURES: [&str; 10] =
    ["cycle", "cycles", "latency", "time", "length", "size", "bytes", "opcode", "count", "status"];
/// No register's number is larger.
const LAST_REGISTER: u128 = 63;
/// A longer cell is prose.
const LONGEST_HEADING: usize = 80;

pub(super) struct Column {
    pub index: usize,
    pub label: Label,
}

impl Column {
    pub fn cell<'r>(&self, row: &'r Row<'_>) -> Option<&'r str> {
        row.digits(self.index).filter(|cell| !BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell)))
    }

    pub fn is_output(&self) -> bool {
        self.label.direction == Direction::Out
    }

    /// What a cell says of a trap. Under `Trap` it may be a yes or a no.
    pub fn ending(&self, cell: &str) -> Option<Ending> {
        let answer = || match cell.to_lowercase().as_str() {
            "1" | "y" | "yes" | "true" => Some(Ending::Traps(None)),
            "0" | "n" | "no" | "false" | "none" => Some(Ending::Finishes),
            cause => syntax::ending(&format!("trap({cause})")),
        };
        syntax::ending(cell)
            .filter(|_| self.is_output())
            .or_else(|| (self.label.subject == Subject::Trap).then(answer)?)
    }
}

/// A row whose instruction assembles.
pub(super) struct Sample<'r, 'a> {
    backend: Backend,
    row: &'r Row<'a>,
    pub parsed: Parsed,
    pub instruction: Instruction,
}

/// What a cell is, under the name of a register operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    /// The name or the number of that register.
    Field,
    /// A number that could be another register's.
    Small,
    Value,
}

impl<'r, 'a> Sample<'r, 'a> {
    pub fn new(backend: Backend, row: &'r Row<'a>, assembly: usize) -> Option<Self> {
        let parsed = row.assembled(assembly)?;
        Some(Self { backend, row, parsed, instruction: backend.instruction(parsed.inst.opcode)? })
    }

    pub fn register_operand(&self, name: &str) -> Option<usize> {
        let index = operand_named(self.instruction, name)?;
        (self.instruction.operands().nth(index)?.kind() == OperandKind::Register).then_some(index)
    }

    fn has_register(&self, operand: usize, name: &str) -> bool {
        let mut names = self.instruction.value_names(operand);
        names.any(|(own, number)| number == self.parsed.inst.operands[operand] && own.eq_ignore_ascii_case(name))
    }

    pub fn names_its_register(&self, column: &Column) -> bool {
        let operand = column.label.name().and_then(|name| self.register_operand(name));
        operand.zip(column.cell(self.row)).is_some_and(|(operand, cell)| self.has_register(operand, cell))
    }

    /// Whether a column is named after an output of the instruction, or after the register that it has there.
    pub fn writes(&self, column: &Column) -> bool {
        let Some(name) = column.label.name() else { return false };
        let mut outputs = self.instruction.operands().enumerate().filter(|(_, operand)| operand.is_output());
        outputs.any(|(index, _)| self.register_operand(name) == Some(index) || self.has_register(index, name))
    }

    fn has_its_word_in(&self, column: usize) -> bool {
        self.row.pattern(column).is_some_and(|pattern| pattern.is_of(self.backend, &self.parsed))
    }

    fn is_compressed(&self) -> bool {
        let is_short = |size| size <= self.backend.parcel_size();
        let has_short_word =
            |column| self.row.pattern(column).is_some_and(|it| is_short(it.size())) && self.has_its_word_in(column);
        is_short(self.parsed.encoding.as_bytes().len()) || self.row.columns().any(has_short_word)
    }

    /// `None` if the cell has no number, and does not name the register.
    fn content(&self, column: &Column) -> Option<Content> {
        let (name, cell) = (column.label.name()?, column.cell(self.row)?);
        let readings = [cell.to_owned(), format!("0x{cell}"), format!("0b{cell}")];
        let readings: Vec<_> = readings.iter().filter_map(|text| syntax::number(text, Base::Decimal)).collect();
        let number = self.parsed.inst.operands[self.register_operand(name)?];
        let reads_as = |number: i64| readings.iter().any(|it| !it.is_negative && it.magnitude == number as u128);
        // A compressed instruction's field has the low three bits.
        if self.names_its_register(column) || reads_as(number) || (reads_as(number % 8) && self.is_compressed()) {
            return Some(Content::Field);
        }
        let is_small = readings.iter().any(|it| !it.is_negative && it.magnitude <= LAST_REGISTER);
        (!readings.is_empty() || syntax::is_like_a_number(cell)).then_some(if is_small {
            Content::Small
        } else {
            Content::Value
        })
    }
}

/// The columns that are read as results.
pub(super) struct Values {
    pub columns: Vec<Column>,
    /// The names among them that some row's instruction has for an operand.
    pub operands: Vec<String>,
    /// That of the columns whose headings give none.
    pub base: Base,
}

/// What some headings make of the rows below them.
pub(super) enum Finding {
    Values(Values),
    /// Inputs, and no output.
    Unused(Located<Caution>),
}

/// The rows below some headings.
struct Survey<'r, 'a> {
    samples: Vec<Sample<'r, 'a>>,
}

impl Survey<'_, '_> {
    fn is_operand(&self, name: &str) -> bool {
        self.samples.iter().any(|sample| sample.register_operand(name).is_some())
    }

    /// Whether some instruction has an operand of any kind by this name, as `fadd.s` has `frm`.
    fn is_field(&self, name: &str) -> bool {
        self.samples.iter().any(|sample| operand_named(sample.instruction, name).is_some())
    }

    fn cells<'s>(&'s self, column: &'s Column) -> impl Iterator<Item = &'s str> {
        self.samples.iter().filter(|it| !it.names_its_register(column)).filter_map(|it| column.cell(it.row))
    }

    fn has_numbers(&self, column: &Column) -> bool {
        self.cells(column).any(|cell| syntax::is_like_a_number(cell) || column.ending(cell).is_some())
    }

    fn has_whole_results(&self, column: &Column) -> bool {
        column.label.subject == Subject::Result && self.cells(column).any(syntax::is_well_begun)
    }

    /// As `Expected` or `llvm output` may.
    fn has_words(&self, column: &Column) -> bool {
        let words = self.samples.iter().filter(|sample| sample.has_its_word_in(column.index)).count();
        words > 0 && 2 * words >= self.cells(column).count()
    }

    /// Whether the columns that are named after operands hold values, and do not just say which registers those are.
    fn operands_hold_values(&self, columns: &[Column]) -> bool {
        let all = self.samples.iter().flat_map(|sample| columns.iter().filter_map(|column| sample.content(column)));
        let all: Vec<_> = all.collect();
        all.contains(&Content::Value) || 2 * all.iter().filter(|&&it| it == Content::Small).count() > all.len()
    }

    fn base(&self, columns: &[Column]) -> Base {
        let is_bare_hex = |cell: &str| {
            let is_padded = cell.len() > 1 && cell.starts_with('0') && !cell.starts_with("0b");
            cell.bytes().all(|it| it.is_ascii_hexdigit())
                && (is_padded || syntax::number(cell, Base::Decimal).is_none())
        };
        let is_hex = |column: &Column| {
            column.label.base.map_or_else(|| self.cells(column).any(is_bare_hex), |it| it == Base::Hex)
        };
        if columns.iter().any(is_hex) { Base::Hex } else { Base::Decimal }
    }
}

pub(super) fn find(backend: Backend, titles: &Row<'_>, body: &[Row<'_>], assembly: usize) -> Option<Finding> {
    let headings = (0..titles.width()).filter(|&index| index != assembly);
    let headings = headings.filter_map(|index| Some((index, &*titles.cell(index)?.value)));
    let mut headings = headings.filter(|(_, text)| text.len() <= LONGEST_HEADING).peekable();
    headings.peek()?;
    let survey = Survey { samples: body.iter().filter_map(|row| Sample::new(backend, row, assembly)).collect() };
    let ir = LazyCell::new(|| InstructionSet::of(backend));
    let is_place = |name: &str| {
        let record = name.split('[').next().unwrap_or("");
        let is_state =
            |own: &str| [own, own.trim_start_matches(LIBRARY_PREFIX)].iter().any(|it| it.eq_ignore_ascii_case(record));
        (name.starts_with('[') && name.ends_with(']'))
            || (!name.contains(':') && ir.library.world.states.iter().any(|state| is_state(&state.name)))
            || (name.starts_with(char::is_alphabetic) && is_register(backend, name))
    };
    let is_known = |name: &str| survey.is_operand(name) || name.eq_ignore_ascii_case("pc") || is_place(name);
    let label = |(index, text)| Some(Column { index, label: Label::read(text, backend.word_bits(), &is_known)? });
    let columns: Vec<_> = headings.filter_map(label).collect();

    let (mut columns, others): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|it| it.label.name().is_some_and(is_known));
    let is_given = |it: &Column| it.label.name().is_some_and(|name| !survey.is_field(name) && is_place(name));
    let has_values = survey.operands_hold_values(&columns)
        || columns.iter().any(|column| (column.is_output() || is_given(column)) && survey.has_numbers(column));
    let is_output = |column: &Column| {
        // Among values, `rdd out` is a slip, and `expected cycles` is not.
        let is_slip = |name: &str| {
            let is_measure = name.split('_').any(|word| MEASURES.iter().any(|it| it.eq_ignore_ascii_case(word)));
            !is_measure && matches!(Heading::read(Some(name)), Heading::Data | Heading::Unknown)
        };
        let is_meant = has_values && column.is_output() && column.label.name().is_none_or(is_slip);
        survey.has_whole_results(column) || (is_meant && survey.has_numbers(column) && !survey.has_words(column))
    };
    columns.retain(|_| has_values);
    columns.extend(others.into_iter().filter(is_output));
    let is_written = |column: &Column| {
        column.label.direction == Direction::Unsaid && survey.samples.iter().any(|it| it.writes(column))
    };
    if !columns.iter().any(|column| column.is_output() || is_written(column)) {
        let first = columns.iter().find(|column| survey.has_numbers(column))?;
        return Some(Finding::Unused(Located::new(titles.cell(first.index)?.span.clone(), Caution::NoOutputColumn)));
    }
    let operands = columns.iter().filter_map(|it| it.label.name()).filter(|name| survey.is_operand(name));
    Some(Finding::Values(Values {
        operands: operands.map(str::to_owned).collect(),
        base: survey.base(&columns),
        columns,
    }))
}
