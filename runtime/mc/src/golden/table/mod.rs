//! Reads a table with a column of assembly, and one of hex or some of results.
//! Its content tells the delimiter and the columns.

mod body;
mod columns;
mod guess;
mod heading;
mod label;
mod results;
mod row;
mod side;
mod split;
mod values;

use isakit_runtime::Backend;

use super::vector::{Reading, SAMPLE};
use columns::Columns;
use results::Results;
use row::{Comment, Row};
use split::Split;

/// The file as a table, in each way in which it could be one.
pub(super) fn readings(backend: Backend, text: &str) -> impl Iterator<Item = Reading> {
    Split::ALL.into_iter().filter_map(move |split| {
        let (mut rows, mut results) = (split.rows(backend, text)?, Reading::default());
        let assembly = Columns::assembly(&sample(&rows))?;
        if Results::find(backend, &rows, assembly, &mut results)
            .is_some_and(|found| !found.take(&mut rows, &mut results))
        {
            return Some(results);
        }
        let mut reading = body::read(backend, &Columns::find(backend, &sample(&rows), assembly)?, &rows);
        reading.vectors.extend(results.vectors);
        reading.faults.extend(results.faults);
        reading.cautions.extend(results.cautions);
        Some(reading)
    })
}

fn sample<'r, 'a>(rows: &'r [Row<'a>]) -> Vec<&'r Row<'a>> {
    rows.iter().filter(|row| has_content(row)).take(SAMPLE).collect()
}

fn has_content(row: &Row<'_>) -> bool {
    match row.comment() {
        Comment::No => !row.is_rule(),
        Comment::OrAnId => row.looks_like_a_vector(),
        Comment::Certain => false,
    }
}
