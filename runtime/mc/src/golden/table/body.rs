//! Reads the vectors of a table whose columns are known, and accounts for every other row and number in it.

use std::collections::HashSet;

use isakit_runtime::{Backend, Encoding};

use super::columns::Columns;
use super::guess::{could_be_a_vector, has_the_shape_of_assembly};
use super::heading::Heading;
use super::row::{Comment, Row};
use super::side::{Checked, Content, Likeness, Number};
use crate::golden::pattern::Pattern;
use crate::golden::vector::{Reading, Statement};
use crate::golden::{Caution, ColumnWord, Fault};
use crate::statement::first_word;
use crate::{HexError, Located, hex};

pub(super) fn read(backend: Backend, columns: &Columns, rows: &[Row<'_>]) -> Reading {
    let mut table = Table { backend, columns, head: &[] };
    let start = rows.iter().take_while(|row| table.is_skipped(row) || table.is_title(row)).count();
    table.head = &rows[..start];
    let kept = |rows| <[_]>::iter(rows).filter(|row| !table.is_skipped(row));
    // A table from several pages has its heading on each.
    let titles: HashSet<&str> = kept(table.head).map(|row| row.line.value).collect();
    let (repeats, body): (Vec<_>, Vec<_>) = kept(&rows[start..]).partition(|row| titles.contains(row.line.value));
    let mut reading = Reading { title_rows: kept(table.head).count() + repeats.len(), ..Reading::default() };
    let mut checked = Vec::new();
    for row in body {
        match table.read_row(row, &mut reading) {
            Ok(word) => checked.extend(word),
            Err(fault) => reading.faults.push(row.fault(fault)),
        }
    }
    let width = checked.iter().map(|it| it.row.width()).max().unwrap_or(0);
    let mut faulty = HashSet::new();
    for column in (0..width).filter(|&column| !columns.is_checked(column)) {
        let faults = table.side_column(&checked, column, &mut reading.cautions);
        reading.faults.extend(faults.into_iter().filter(|fault| faulty.insert(fault.span.start)));
    }
    reading
}

struct Table<'r, 'a> {
    backend: Backend,
    columns: &'r Columns,
    /// The rows above the first vector.
    head: &'r [Row<'a>],
}

impl<'r, 'a> Table<'r, 'a> {
    /// `#bug-12` is an id, unless the `#` switches off a cell of the vector itself, or the row cannot be a vector.
    fn is_skipped(&self, row: &Row<'_>) -> bool {
        match row.comment() {
            Comment::Certain => true,
            Comment::OrAnId => self.columns.is_checked(0) || self.is_title(row),
            Comment::No => row.is_rule(),
        }
    }

    fn is_title(&self, row: &Row<'_>) -> bool {
        !self.holds_data(row) && !could_be_a_vector(row, self.columns.assembly, &self.columns.hex)
    }

    /// Half a vector is enough, so that a first row with a slip in it is not taken for a title.
    fn holds_data(&self, row: &Row<'_>) -> bool {
        let Columns { assembly, hex } = self.columns;
        let has_text = row.cell(*assembly).is_some();
        let mut patterns = hex.iter().filter_map(|&column| row.pattern(column));
        // The delimiter may be missing from this row, or its cells may have slipped sideways.
        row.columns().any(|column| row.assembled(column).is_some())
            || patterns.any(|pattern| !pattern.has_fixup() && (has_text || pattern.decodes(self.backend)))
            || (row.has_mnemonic(*assembly) && row.has_a_word())
    }

    /// The lowest title over a column, in a row that heads the checked words too.
    fn heading(&self, column: usize) -> Option<&'r str> {
        let is_heading = |row: &&Row<'_>| !row.is_rule() && row.cell(self.columns.hex[0]).is_some();
        let mut cells = self.head.iter().rev().filter(is_heading).filter_map(|row| row.cell(column));
        let first = cells.clone().next();
        // A row of units or a remark may lie between the heading and the vectors.
        cells.find(|cell| Heading::read(Some(&cell.value)) != Heading::Unknown).or(first).map(|cell| &*cell.value)
    }

    /// Adds the row's vectors, and gives its checked word if that could be read.
    fn read_row(&self, row: &'r Row<'a>, reading: &mut Reading) -> Result<Option<Checked<'r, 'a>>, Fault> {
        let Columns { assembly, ref hex } = *self.columns;
        if self.is_title(row) && !row.has_mnemonic(assembly) && !hex.iter().any(|&column| row.is_spoilt(column)) {
            return Err(Fault::NotUnderstood);
        }
        let (cell, code) = row.cell(assembly).zip(row.code(assembly)).ok_or(Fault::NoInstruction)?;
        let parsed = row.assembled(assembly);
        if parsed.is_none() && row.is_spread(assembly) && !hex.contains(&(assembly + 1)) {
            return Err(Fault::Spread);
        }
        let statement = Statement::new(Located::new(cell.span.clone(), code));
        let first = row.pattern(hex[0]);
        let mut disagreeing = None;
        for &column in hex {
            let pattern = row.read_pattern(column).unwrap_or_else(|| Err(statement.with(Fault::NoBytes)));
            let differs = |pattern: &Pattern| parsed.filter(|own| !pattern.is_of(self.backend, own));
            let slip = pattern.as_ref().ok().and_then(differs).and_then(|own| slip(row, column, own.encoding));
            if let (Some(first), Ok(this), None) = (first, &pattern, &slip)
                && first.bytes != this.bytes
                && differs(&first).or(differs(this)).is_some()
            {
                disagreeing = Some(column);
            } else {
                reading.pair(self.backend, statement.clone(), slip.map_or(pattern, Err));
            }
        }
        if row.has_two_vectors() {
            return Err(Fault::SecondVector);
        }
        if let Some(column) = disagreeing {
            return Err(self.disagreement(row, column));
        }
        let digits = row.digits(hex[0]).map_or(0, hex::digit_count);
        Ok(first.map(|first| Checked { row, word: first.bytes, digits, parsed }))
    }

    /// The faults of a column that is not checked.
    fn side_column(
        &self,
        rows: &[Checked<'_, '_>],
        column: usize,
        cautions: &mut Vec<Located<Caution>>,
    ) -> Vec<Located<Fault>> {
        let (rows, numbers): (Vec<_>, Vec<_>) =
            rows.iter().filter_map(|it| Some((it.row, Number::read(self.backend, it, column)?))).unzip();
        let heading = match self.heading(column) {
            Some(text) if Some(text) == self.heading(self.columns.hex[0]) => Heading::Words,
            text => Heading::read(text),
        };
        let content = Content::of(heading, &numbers);
        if content == Content::Doubtful {
            cautions.extend(rows[0].cell(column).map(|cell| Located::new(cell.span.clone(), Caution::UncheckedColumn)));
        }
        let fault = |(row, number): (&Row<'_>, Number)| match content {
            Content::Aside | Content::Doubtful => None,
            _ if heading != Heading::Data && self.is_second_vector(row, column, number, heading) => {
                Some(row.fault(Fault::SecondVector))
            }
            Content::Words if number.likeness != Likeness::Same => Some(row.fault(self.disagreement(row, column))),
            Content::Words | Content::Mixed => None,
        };
        rows.into_iter().zip(numbers).filter_map(fault).collect()
    }

    /// Whether a number has what could be another instruction beside it. The less that one of them tells, the more the
    /// other must.
    fn is_second_vector(&self, row: &Row<'_>, column: usize, number: Number, heading: Heading) -> bool {
        let mnemonic = |column| row.code(column).map(|code| first_word(code).0.to_lowercase());
        let is_instruction = |text: usize| {
            let Some(code) = row.code(text) else { return false };
            let only_names_the_row = !code.contains(' ') && mnemonic(text) == mnemonic(self.columns.assembly);
            let title = self.heading(text);
            let is_headed_alike = title.is_some() && title == self.heading(self.columns.assembly);
            let is_parcel = matches!(number.likeness, Likeness::OtherParcel | Likeness::Parcel);
            match number.likeness {
                _ if is_headed_alike && heading == Heading::Words => true,
                _ if only_names_the_row || matches!(Heading::read(title), Heading::Aside | Heading::Either) => false,
                Likeness::Same => false,
                Likeness::Short | Likeness::Wide => row.has_kindred_mnemonic(text) && !row.has_mnemonic(text),
                _ if row.is_like_an_instruction(text) => true,
                _ => text < column && is_parcel && number.has_letters && has_the_shape_of_assembly(code),
            }
        };
        let neighbours = column.checked_sub(1).into_iter().chain([column + 1]);
        neighbours.filter(|&text| !self.columns.is_checked(text)).any(is_instruction)
    }

    fn disagreement(&self, row: &Row<'_>, other: usize) -> Fault {
        let mut columns = [self.columns.hex[0], other];
        columns.sort_unstable();
        Fault::Disagreement(Box::new(columns.map(|column| ColumnWord {
            number: column + 1,
            heading: self.heading(column).map(str::to_owned),
            word: row.digits(column).unwrap_or("").to_owned(),
        })))
    }
}

/// The fault of a cell that is the instruction's `own` word in another notation. It only explains a mismatch.
fn slip(row: &Row<'_>, column: usize, own: Encoding) -> Option<Located<Fault>> {
    let digits = row.digits(column)?;
    let number: u64 = digits.parse().ok()?;
    let in_hex = format!("{:x}", own.word());
    let error = if number == own.word() {
        HexError::Decimal(digits.to_owned())
    } else if in_hex.contains('e') && in_hex.parse() == Ok(number as f64) {
        // `2e3` has become 2000.
        HexError::Reformatted(digits.to_owned())
    } else {
        return None;
    };
    Some(Located::new(row.cell(column)?.span.clone(), Fault::Hex(error)))
}
