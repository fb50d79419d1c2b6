//! Reads a table with a column of assembly and one of hex. Its content tells the delimiter and the columns.

mod body;
mod columns;
mod guess;
mod heading;
mod row;
mod side;
mod split;

use isakit_runtime::Backend;

use super::vector::{Reading, SAMPLE};
use columns::Columns;
use row::{Comment, Row};
use split::Split;

/// The file as a table, in each way in which it could be one.
pub(super) fn readings(backend: Backend, text: &str) -> impl Iterator<Item = Reading> {
    Split::ALL.into_iter().filter_map(move |split| {
        let rows = split.rows(backend, text)?;
        let sample: Vec<_> = rows.iter().filter(|row| has_content(row)).take(SAMPLE).collect();
        Some(body::read(backend, &Columns::find(backend, &sample)?, &rows))
    })
}

fn has_content(row: &Row<'_>) -> bool {
    match row.comment() {
        Comment::No => !row.is_rule(),
        Comment::OrAnId => row.looks_like_a_vector(),
        Comment::Certain => false,
    }
}
