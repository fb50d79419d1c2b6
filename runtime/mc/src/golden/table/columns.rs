//! Finds a table's columns of assembly and of hex.

use isakit_runtime::Backend;

use super::row::Row;

pub(super) struct Columns {
    pub assembly: usize,
    /// The best first, and usually no other. Some tables give both the word and the bytes, and then both are checked.
    pub hex: Vec<usize>,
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
    fn of(backend: Backend, rows: &[&Row<'_>], assembly: usize, column: usize) -> Self {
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
    /// The column of instructions.
    pub fn assembly(rows: &[&Row<'_>]) -> Option<usize> {
        let width = rows.iter().map(|row| row.columns().len()).max()?;
        let count = |test: &dyn Fn(&Row<'_>) -> bool| rows.iter().filter(|row| test(row)).count();
        (0..width).rev().max_by_key(|&column| {
            (
                count(&|row| row.assembled(column).is_some()),
                count(&|row| row.has_mnemonic(column)),
                count(&|row| row.cell(column).is_some() && row.pattern(column).is_none()),
            )
        })
    }

    pub fn find(backend: Backend, rows: &[&Row<'_>], assembly: usize) -> Option<Self> {
        let width = rows.iter().map(|row| row.columns().len()).max()?;
        let others = (0..width).filter(|&column| column != assembly);
        let others: Vec<_> = others.map(|column| (Fitness::of(backend, rows, assembly, column), column)).collect();
        let &(best, best_column) = others.iter().max()?;
        let enough = best.agreeing.div_ceil(2).max(1);
        let also = others.iter().filter(|(fitness, column)| *column != best_column && fitness.agreeing >= enough);
        Some(Self { assembly, hex: std::iter::once(best_column).chain(also.map(|&(_, column)| column)).collect() })
    }

    pub fn is_checked(&self, column: usize) -> bool {
        column == self.assembly || self.hex.contains(&column)
    }
}
