//! Splits a table's text into rows and cells.

use std::borrow::Cow;

use isakit_runtime::Backend;

use super::row::{Cell, Row};
use crate::Located;

/// How lines fall into cells.
#[derive(Clone, Copy)]
pub(super) enum Split {
    /// At every delimiter outside quotes.
    Csv(u8),
    /// In two, at the first delimiter: typed by hand, the operands' commas have no quotes round them.
    First(fn(char) -> bool),
    /// In two, at the last delimiter.
    Last(fn(char) -> bool),
}

impl Split {
    pub const ALL: [Self; 8] = [
        Self::Csv(b','),
        Self::Csv(b';'),
        Self::Csv(b'\t'),
        Self::Csv(b'|'),
        Self::First(|character| character == ','),
        Self::Last(|character| character == ','),
        Self::First(char::is_whitespace),
        Self::Last(char::is_whitespace),
    ];

    pub fn rows(self, backend: Backend, text: &str) -> Option<Vec<Row<'_>>> {
        let table = Table { backend, text };
        match self {
            Self::Csv(delimiter) => table.csv(delimiter),
            Self::First(delimiter) => Some(table.halves(|line| line.split_once(delimiter))),
            Self::Last(delimiter) => Some(table.halves(|line| line.rsplit_once(delimiter))),
        }
    }
}

#[derive(Clone, Copy)]
struct Table<'a> {
    backend: Backend,
    text: &'a str,
}

impl<'a> Table<'a> {
    fn row(self, line: &'a str, cells: impl Iterator<Item = Cell<'a>>) -> Row<'a> {
        Row::new(self.backend, Located::at(self.text, line, line), cells.collect())
    }

    fn cell(self, part: &'a str) -> Cell<'a> {
        Located::at(self.text, part, Cow::Borrowed(part))
    }

    fn halves(self, split: impl Fn(&'a str) -> Option<(&'a str, &'a str)>) -> Vec<Row<'a>> {
        let rows = self.text.lines().map(str::trim).map(|line| {
            let cells = split(line).map_or(vec![line], |(first, second)| vec![first, second]);
            self.row(line, cells.into_iter().map(|cell| self.cell(unquote(cell))))
        });
        rows.collect()
    }

    /// A stray quote, such as a ditto mark, takes the rows after it into one cell. Those are read line by line.
    fn csv(self, delimiter: u8) -> Option<Vec<Row<'a>>> {
        let mut rows = Vec::new();
        for row in self.records(self.text, delimiter)? {
            let text = row.line.value;
            if !text.contains('\n') {
                rows.push(row);
                continue;
            }
            let lines: Vec<_> = text.lines().map(|line| self.records(line, delimiter)).collect::<Option<_>>()?;
            let is_unclosed = text.matches('"').count() % 2 == 1;
            if is_unclosed || lines.iter().skip(1).flatten().any(Row::looks_like_a_vector) {
                rows.extend(lines.into_iter().flatten());
            } else {
                rows.push(row);
            }
        }
        Some(rows)
    }

    /// The CSV records of a `part` of the text.
    fn records(self, part: &'a str, delimiter: u8) -> Option<Vec<Row<'a>>> {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(part.as_bytes());
        let (mut rows, mut record, mut start) = (Vec::new(), csv::StringRecord::new(), 0);
        while reader.read_record(&mut record).ok()? {
            let end = usize::try_from(reader.position().byte()).ok()?;
            let line = part.get(start..end)?.trim();
            let mut rest = line;
            // A cell with an escaped quote is not in the text as it reads, and takes the place of its row.
            let cells = record.iter().map(unquote).map(|cell| match rest.find(cell) {
                Some(at) => {
                    let found = &rest[at..at + cell.len()];
                    rest = &rest[at + cell.len()..];
                    self.cell(found)
                }
                None => Located::at(self.text, line, Cow::Owned(cell.to_owned())),
            });
            rows.push(self.row(line, cells));
            start = end;
        }
        Some(rows)
    }
}

/// A cell without its quotes, straight or curly, and without Markdown's marks for code and bold type.
fn unquote(cell: &str) -> &str {
    let inside = |cell, mark| str::strip_prefix(cell, mark)?.strip_suffix(mark);
    let cell = cell.trim();
    inside(cell, "**").or(inside(cell, "'")).unwrap_or(cell).trim_matches(['`', '"', '“', '”', '„']).trim()
}
