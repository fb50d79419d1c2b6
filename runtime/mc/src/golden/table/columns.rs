//! Finds a table's columns of assembly and of hex, and reads each row's vector from them.

use std::collections::HashSet;

use isakit_runtime::{Backend, Encoding};

use super::row::Row;
use crate::golden::pattern::Pattern;
use crate::golden::vector::{Reading, Statement};
use crate::golden::{Caution, Fault};
use crate::{HexError, Located, hex};

pub(super) struct Columns {
    backend: Backend,
    assembly: usize,
    /// Usually one. Some tables give both the word and the bytes, and then both are checked.
    hex: Vec<usize>,
    /// A warning for each other column that could be taken for a checked one.
    unchecked: Vec<Located<Caution>>,
}

/// How well a column would serve for the hex. More is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fitness {
    /// The cells that hold the bytes of their row's instruction.
    agreeing: usize,
    bytes: usize,
    decoding: usize,
}

impl Fitness {
    fn of(backend: Backend, rows: &[Row<'_>], assembly: usize, column: usize) -> Self {
        let mut fitness = Self::default();
        // One digit is likelier a row's number than a word, even where it agrees.
        for row in rows.iter().filter(|row| row.digits(column).is_some_and(|digits| digits.len() > 1)) {
            let Some(pattern) = row.pattern(column) else {
                // A spoilt word counts for more than a row's number, and less than a whole word.
                fitness.bytes += 2 * usize::from(row.is_spoilt(column));
                continue;
            };
            fitness.agreeing += usize::from(row.assembled(assembly).is_some_and(|it| pattern.is_of(backend, &it)));
            fitness.bytes += pattern.size();
            fitness.decoding += usize::from(pattern.decodes(backend));
        }
        fitness
    }
}

impl Columns {
    pub fn find(backend: Backend, rows: &[Row<'_>]) -> Option<Self> {
        let width = rows.iter().map(|row| row.columns().len()).max()?;
        let count = |test: &dyn Fn(&Row<'_>) -> bool| rows.iter().filter(|row| test(row)).count();
        let assembly = (0..width).rev().max_by_key(|&column| {
            (
                count(&|row| row.assembled(column).is_some()),
                count(&|row| row.has_mnemonic(column)),
                count(&|row| row.cell(column).is_some() && row.pattern(column).is_none()),
            )
        })?;
        let others = (0..width).filter(|&column| column != assembly);
        let others: Vec<_> = others.map(|column| (Fitness::of(backend, rows, assembly, column), column)).collect();
        let &(best, best_column) = others.iter().max()?;
        let enough = best.agreeing.div_ceil(2).max(1);
        let mut columns = Self { backend, assembly, hex: Vec::new(), unchecked: Vec::new() };
        for (fitness, column) in others {
            if column == best_column || fitness.agreeing >= enough {
                columns.hex.push(column);
            } else {
                columns.unchecked.extend(columns.doubt(rows, column));
            }
        }
        Some(columns)
    }

    /// Warns of a column that is mostly the table's instructions, with other bits or with their bytes reversed.
    /// Addresses, row numbers and results are not.
    fn doubt(&self, rows: &[Row<'_>], column: usize) -> Option<Located<Caution>> {
        const NEAR: u32 = 4;
        let is_alike = |row: &&Row<'_>| {
            let Some((pattern, own)) = row.pattern(column).zip(row.assembled(self.assembly)) else { return false };
            let (bytes, own) = (pattern.bytes, own.encoding);
            let is_near = (bytes.word() ^ own.word()).count_ones() <= NEAR && pattern.size() == own.as_bytes().len();
            (is_near && bytes.word() > 0xff) || bytes.as_bytes().iter().rev().eq(own.as_bytes())
        };
        let alike: Vec<_> = rows.iter().filter(is_alike).collect();
        let cell = alike.first().filter(|_| 2 * alike.len() >= rows.iter().filter_map(|it| it.pattern(column)).count());
        Some(Located::new(cell?.cell(column)?.span.clone(), Caution::UncheckedColumn))
    }

    pub fn read(mut self, rows: &[Row<'_>]) -> Reading {
        let (titles, body) = rows.split_at(rows.iter().take_while(|row| self.is_title(row)).count());
        let cautions = std::mem::take(&mut self.unchecked);
        let mut reading = Reading { title_rows: titles.len(), cautions, ..Reading::default() };
        // A table from several pages has its heading on each.
        let titles: HashSet<&str> = titles.iter().map(|row| row.line.value).collect();
        for row in body {
            if titles.contains(row.line.value) {
                reading.title_rows += 1;
            } else if let Err(fault) = self.read_row(row, &mut reading) {
                reading.faults.push(row.fault(fault));
            }
        }
        reading
    }

    fn read_row(&self, row: &Row<'_>, reading: &mut Reading) -> Result<(), Fault> {
        let is_vector = self.holds_data(row)
            || row.has_mnemonic(self.assembly)
            || row.starts_with_register(self.assembly)
            || self.hex.iter().any(|&column| row.is_spoilt(column));
        if !is_vector {
            return Err(Fault::NotUnderstood);
        }
        let (cell, code) = row.cell(self.assembly).zip(row.code(self.assembly)).ok_or(Fault::NoInstruction)?;
        let own = row.assembled(self.assembly);
        if own.is_none() && row.is_spread(self.assembly) && !self.hex.contains(&(self.assembly + 1)) {
            return Err(Fault::Spread);
        }
        let statement = Statement::new(Located::new(cell.span.clone(), code));
        for &column in &self.hex {
            let pattern = row.read_pattern(column).unwrap_or_else(|| Err(statement.with(Fault::NoBytes)));
            let differs = |pattern: &Pattern| own.filter(|own| !pattern.is_of(self.backend, own));
            let slip = pattern.as_ref().ok().and_then(differs).and_then(|own| slip(row, column, own.encoding));
            reading.pair(self.backend, statement.clone(), slip.map_or(pattern, Err));
        }
        if row.has_two_vectors() || self.has_unknown_vector(row) { Err(Fault::SecondVector) } else { Ok(()) }
    }

    /// Whether two other cells, side by side, are a word and what would be an instruction but for its mnemonic.
    fn has_unknown_vector(&self, row: &Row<'_>) -> bool {
        let is_other = |column| column != self.assembly && !self.hex.contains(&column);
        let is_vector = |text, word| {
            row.pattern(word).is_some_and(|pattern| pattern.size() > self.backend.parcel_size())
                && row.code(text).is_some_and(|code| code.contains(','))
                && row.starts_with_register(text)
        };
        let mut rights = row.columns().skip(1).filter(|&right| is_other(right - 1) && is_other(right));
        rights.any(|right| is_vector(right - 1, right) || is_vector(right, right - 1))
    }

    /// A vector with a slip in both of its cells still has a register, or operands beside a number.
    fn is_title(&self, row: &Row<'_>) -> bool {
        let is_number = |digits: &str| digits.trim_start_matches('[').starts_with(|it: char| it.is_ascii_digit());
        let has_number = self.hex.iter().filter_map(|&column| row.digits(column)).any(is_number);
        let is_vector = self.holds_data(row)
            || row.starts_with_register(self.assembly)
            || (has_number && row.has_operands(self.assembly))
            || self.hex.iter().filter_map(|&column| row.digits(column)).any(hex::is_scientific);
        !is_vector
    }

    /// Half a vector is enough, so that a first row with a slip in it is not taken for a title.
    fn holds_data(&self, row: &Row<'_>) -> bool {
        let has_text = row.cell(self.assembly).is_some();
        let mut patterns = self.hex.iter().filter_map(|&column| row.pattern(column));
        // The delimiter may be missing from this row, or its cells may have slipped sideways.
        row.columns().any(|column| row.assembled(column).is_some())
            || patterns.any(|pattern| !pattern.has_fixup() && (has_text || pattern.decodes(self.backend)))
            || (row.has_mnemonic(self.assembly) && row.has_a_word())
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
