//! Reads a table with a column of assembly and one of hex. Its content tells the delimiter and the columns.

use std::borrow::Cow;
use std::ops::Range;

use isakit_runtime::{Backend, ParseOptions, Parsed};

use super::Fault;
use super::pattern::Pattern;
use super::vector::{Reading, SAMPLE, Statement};
use crate::located::span_of;
use crate::statement::{first_word, split_comment, starts_with_mnemonic, try_parse};
use crate::{Located, hex};

/// How lines fall into cells.
#[derive(Clone, Copy)]
enum Split {
    /// At every delimiter outside quotes.
    Csv(u8),
    /// In two, at the first or the last delimiter: typed by hand, the operands' commas have no quotes round them.
    First(fn(char) -> bool),
    Last(fn(char) -> bool),
}

const SPLITS: [Split; 8] = [
    Split::Csv(b','),
    Split::Csv(b';'),
    Split::Csv(b'\t'),
    Split::Csv(b'|'),
    Split::First(|character| character == ','),
    Split::Last(|character| character == ','),
    Split::First(char::is_whitespace),
    Split::Last(char::is_whitespace),
];

/// More columns than this are not searched.
const WIDEST: usize = 64;

type Cell<'a> = Located<Cow<'a, str>>;

struct Row<'a> {
    span: Range<usize>,
    cells: Vec<Cell<'a>>,
}

/// The file as a table, in each way in which it could be one.
pub(super) fn readings(backend: Backend, text: &str) -> impl Iterator<Item = Reading> {
    SPLITS.into_iter().filter_map(move |split| {
        let mut rows = match split {
            Split::Csv(delimiter) => csv_rows(text, delimiter)?,
            Split::First(delimiter) => halves(text, |line| line.split_once(delimiter)),
            Split::Last(delimiter) => halves(text, |line| line.rsplit_once(delimiter)),
        };
        rows.retain(|row| !row.is_blank(backend));
        Some(Columns::find(backend, &rows[..rows.len().min(SAMPLE)])?.read(backend, &rows))
    })
}

fn trim(cell: &str) -> &str {
    cell.trim().trim_matches(['`', '"']).trim()
}

fn halves<'a>(text: &'a str, split: impl Fn(&'a str) -> Option<(&'a str, &'a str)>) -> Vec<Row<'a>> {
    let rows = text.lines().map(str::trim).map(|line| {
        let cells = split(line).map_or(vec![line], |(first, second)| vec![first, second]);
        let cells = cells.into_iter().map(trim).map(|cell| Located::at(text, cell, Cow::Borrowed(cell)));
        Row { span: span_of(text, line), cells: cells.collect() }
    });
    rows.collect()
}

fn csv_rows(text: &str, delimiter: u8) -> Option<Vec<Row<'_>>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut record, mut start) = (Vec::new(), csv::StringRecord::new(), 0);
    while reader.read_record(&mut record).ok()? {
        let end = usize::try_from(reader.position().byte()).ok()?;
        let line = text.get(start..end)?.trim();
        // A quote that is never closed takes the rows after it into one cell, and they would be lost.
        if line.matches('"').count() % 2 == 1 && line.contains('\n') {
            return None;
        }
        let mut rest = line;
        let cells = record.iter().map(trim).map(|cell| match rest.find(cell) {
            Some(at) => {
                let found = &rest[at..at + cell.len()];
                rest = &rest[at + cell.len()..];
                Located::at(text, found, Cow::Borrowed(found))
            }
            None => Located::at(text, line, Cow::Owned(cell.to_owned())),
        });
        rows.push(Row { span: span_of(text, line), cells: cells.collect() });
        start = end;
    }
    Some(rows)
}

impl Row<'_> {
    /// Whether the row is empty, a comment or a rule.
    fn is_blank(&self, backend: Backend) -> bool {
        let is_rule = |cell: &Cell<'_>| cell.value.chars().all(|character| "-=:+".contains(character));
        self.cells.first().is_some_and(|first| is_comment(backend, first)) || self.cells.iter().all(is_rule)
    }

    fn cell(&self, column: usize) -> Option<&Cell<'_>> {
        self.cells.get(column).filter(|cell| !cell.value.is_empty())
    }

    fn assembled(&self, backend: Backend, column: usize) -> Option<Parsed> {
        try_parse(backend, code(backend, self.cell(column)?), &ParseOptions::default())
    }

    fn has_two_vectors(&self, backend: Backend) -> bool {
        let columns = || 0..self.cells.len();
        let is_instruction = |&column: &usize| self.assembled(backend, column).is_some();
        let is_hex = |&column: &usize| matches!(self.pattern(backend, column), Some(Ok(it)) if !it.has_fixup());
        columns().filter(is_hex).count() > 1 && columns().filter(is_instruction).count() > 1
    }

    fn pattern(&self, backend: Backend, column: usize) -> Option<Result<Pattern, Located<Fault>>> {
        let cell = self.cell(column)?;
        // A leading apostrophe is how a spreadsheet is told that digits are text.
        let text = cell.value.trim_start_matches(['\'', '=', '"']);
        let pattern = Pattern::read(text, backend.byte_order());
        let is_number = hex::tokens(text).count() == 1 && !text.starts_with('[');
        let pattern = pattern.map(|pattern| if is_number { pattern.at_own_length(backend) } else { pattern });
        Some(pattern.map_err(|fault| Located::new(cell.span.clone(), fault.value)))
    }
}

/// A row's number such as `#12` is no comment, and nor is a spreadsheet's `#NAME?` or `#N/A` where a value was.
fn is_comment(backend: Backend, cell: &Cell<'_>) -> bool {
    let is_value = cell.value.strip_prefix('#').is_some_and(|rest| {
        hex::is_digits(rest) || rest == "N/A" || (rest.ends_with(['?', '!']) && !rest.contains(' '))
    });
    cell.value.starts_with(['#', '/']) && code(backend, cell).is_empty() && !is_value
}

/// A cell without its comment.
fn code<'a>(backend: Backend, cell: &'a Cell<'_>) -> &'a str {
    split_comment(&cell.value, backend.comment()).0
}

struct Columns {
    assembly: usize,
    /// Usually one. Some tables give both the word and the bytes, and then both are checked.
    hex: Vec<usize>,
}

impl Columns {
    fn find(backend: Backend, rows: &[Row<'_>]) -> Option<Self> {
        let width = rows.iter().map(|row| row.cells.len()).max()?.min(WIDEST);
        let count = |test: &dyn Fn(&Row<'_>) -> bool| rows.iter().filter(|row| test(row)).count();
        let pattern = |row: &Row<'_>, column| row.pattern(backend, column).and_then(Result::ok);
        let assembly = (0..width).rev().max_by_key(|&column| {
            (
                count(&|row| row.assembled(backend, column).is_some()),
                count(&|row| row.cell(column).is_some_and(|cell| starts_with_mnemonic(backend, &cell.value))),
                count(&|row| row.cell(column).is_some() && pattern(row, column).is_none()),
            )
        })?;
        let agreeing = |column| {
            let agrees = |row: &Row<'_>| Some(pattern(row, column)?.is_of(backend, &row.assembled(backend, assembly)?));
            count(&|row| agrees(row) == Some(true))
        };
        let others = || (0..width).filter(|&column| column != assembly);
        let best = others().max_by_key(|&column| {
            let decoding = count(&|row| pattern(row, column).is_some_and(|pattern| pattern.decodes(backend)));
            let digits: usize = rows.iter().filter_map(|row| pattern(row, column)).map(|it| it.size()).sum();
            (agreeing(column), digits, decoding)
        })?;
        let enough = agreeing(best).div_ceil(2).max(1);
        Some(Self { assembly, hex: others().filter(|&column| column == best || agreeing(column) >= enough).collect() })
    }

    fn read(&self, backend: Backend, rows: &[Row<'_>]) -> Reading {
        let title_rows = rows.iter().take_while(|row| self.is_title(backend, row)).count();
        let mut reading = Reading { title_rows, ..Reading::default() };
        for row in &rows[title_rows..] {
            let fault = |fault| Located::new(row.span.clone(), fault);
            if !self.holds_data(backend, row) && !self.begins_an_instruction(backend, row) {
                reading.faults.push(fault(Fault::NotUnderstood));
                continue;
            }
            let Some(cell) = row.cell(self.assembly) else {
                reading.faults.push(fault(Fault::NoInstruction));
                continue;
            };
            if row.has_two_vectors(backend) {
                reading.faults.push(fault(Fault::SecondVector));
            }
            let statement = Statement::new(Located::new(cell.span.clone(), code(backend, cell)));
            for &column in &self.hex {
                let pattern = row.pattern(backend, column).unwrap_or_else(|| Err(statement.with(Fault::NoBytes)));
                reading.pair(backend, statement.clone(), pattern);
            }
        }
        reading
    }

    /// A vector with a slip in both of its cells still has operands beside a number.
    fn is_title(&self, backend: Backend, row: &Row<'_>) -> bool {
        let is_number = |cell: &Cell<'_>| {
            cell.value.trim_start_matches(['\'', '=', '"', '[']).starts_with(|it: char| it.is_ascii_digit())
        };
        let is_vector = self.holds_data(backend, row)
            || (self.hex.iter().filter_map(|&column| row.cell(column)).any(is_number)
                && row.cell(self.assembly).is_some_and(|cell| has_operands(backend, code(backend, cell))));
        !is_vector
    }

    fn begins_an_instruction(&self, backend: Backend, row: &Row<'_>) -> bool {
        row.cell(self.assembly).is_some_and(|cell| starts_with_mnemonic(backend, &cell.value))
    }

    /// Half a vector is enough, so that a first row with a slip in it is not taken for a title.
    fn holds_data(&self, backend: Backend, row: &Row<'_>) -> bool {
        let has_text = row.cell(self.assembly).is_some();
        let mut patterns = self.hex.iter().filter_map(|&column| row.pattern(backend, column)?.ok());
        // The delimiter may be missing from this row, or its cells may have slipped sideways.
        let is_elsewhere = |column| row.assembled(backend, column).is_some();
        (0..row.cells.len().min(WIDEST)).any(is_elsewhere)
            || patterns.any(|pattern| !pattern.has_fixup() && (has_text || pattern.decodes(backend)))
            || (self.begins_an_instruction(backend, row) && row.cells.iter().any(|cell| has_a_word(&cell.value)))
    }
}

/// Whether there is a comma, or a register after the first word. A register is a name that some instruction takes.
fn has_operands(backend: Backend, text: &str) -> bool {
    let is_register = |name: &str| {
        let takes = |operands: &String| {
            backend
                .mnemonics()
                .any(|it| try_parse(backend, &format!("{it} {operands}"), &ParseOptions::default()).is_some())
        };
        [name.to_owned(), format!("{name}, {name}")].iter().any(takes)
    };
    let words = first_word(text).1.split(|it: char| it.is_whitespace() || "()[]".contains(it));
    let names = words.filter(|word| word.starts_with(|it: char| it.is_alphabetic() || "%$".contains(it)));
    // Each name is tried with every mnemonic, so prose is not searched to its end.
    text.contains(',') || names.take(4).any(is_register)
}

/// Whether some part of a cell looks like an instruction word.
fn has_a_word(cell: &str) -> bool {
    cell.split(|it: char| !it.is_ascii_alphanumeric())
        .any(|it| it.starts_with("0x") || (it.len() > 4 && hex::is_digits(it)))
}
