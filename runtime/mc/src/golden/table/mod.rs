//! Reads a table with a column of assembly and one of hex. Its content tells the delimiter and the columns.

mod columns;
mod row;
mod split;

use isakit_runtime::Backend;

use super::vector::{Reading, SAMPLE};
use columns::Columns;
use split::Split;

/// The file as a table, in each way in which it could be one.
pub(super) fn readings(backend: Backend, text: &str) -> impl Iterator<Item = Reading> {
    Split::ALL.into_iter().filter_map(move |split| {
        let mut rows = split.rows(backend, text)?;
        rows.retain(|row| !row.is_blank());
        Some(Columns::find(backend, &rows[..rows.len().min(SAMPLE)])?.read(&rows))
    })
}
