//! Reads each row's result from the columns of a table that give inputs and outputs.

use isakit_runtime::Backend;

use super::heading::Heading;
use super::label::{Direction, Subject};
use super::row::Row;
use super::values::{self, Column, Finding, Sample, Values};
use crate::Located;
use crate::golden::Fault;
use crate::golden::result::{Computation, Ending, ResultFault, syntax};
use crate::golden::vector::{Reading, SAMPLE, Statement, Vector};

pub(super) struct Results {
    backend: Backend,
    assembly: usize,
    /// The position of the row with the headings.
    heading: usize,
    values: Values,
}

impl Results {
    /// `None` unless some column is an output that can be checked.
    pub fn find(backend: Backend, rows: &[Row<'_>], assembly: usize, reading: &mut Reading) -> Option<Self> {
        let first = rows
            .iter()
            .take(SAMPLE)
            .position(|row| row.is_like_an_instruction(assembly) || row.assembled(assembly).is_some())?;
        let mut unused = None;
        for heading in (0..first).rev() {
            match values::find(backend, &rows[heading], &rows[heading + 1..], assembly) {
                Some(Finding::Values(values)) => return Some(Self { backend, assembly, heading, values }),
                Some(Finding::Unused(caution)) => unused = unused.or(Some(caution)),
                None => {}
            }
        }
        reading.cautions.extend(unused);
        None
    }

    /// Adds each row's result, and empties these columns. False if no other column can hold instruction words.
    pub fn take(&self, rows: &mut [Row<'_>], reading: &mut Reading) -> bool {
        let titles = &rows[self.heading];
        let is_other =
            |&index: &usize| index != self.assembly && self.values.columns.iter().all(|it| it.index != index);
        let is_aside =
            |index| matches!(Heading::read(titles.cell(index).map(|it| &*it.value)), Heading::Aside | Heading::Data);
        let body = || {
            rows[self.heading + 1..].iter().filter(|row| super::has_content(row) && row.line.value != titles.line.value)
        };
        let has_words = body().any(|row| {
            let is_word = |index| {
                let is_long = row.digits(index).is_some_and(|digits| digits.len() >= 2 * self.backend.parcel_size());
                (is_long && row.pattern(index).is_some_and(|it| !is_aside(index) || it.decodes(self.backend)))
                    || row.is_spoilt(index)
            };
            row.columns().filter(is_other).any(is_word)
        });
        for row in body() {
            match self.computation(row) {
                Ok(Some(computation)) => reading.vectors.push(Vector::Computes(computation)),
                Ok(None) if has_words => {}
                Ok(None) if row.cell(self.assembly).is_none() => reading.title_rows += 1,
                Ok(None) => reading.faults.push(row.fault(Fault::NoBytes)),
                Err(fault) => reading.faults.push(fault),
            }
        }
        if !has_words {
            let above = rows[..self.heading].iter().filter(|row| super::has_content(row));
            reading.title_rows += above.count() + 1;
        }
        rows.iter_mut().for_each(|row| self.values.columns.iter().for_each(|column| row.clear(column.index)));
        has_words
    }

    /// `None` if the row gives no output.
    fn computation(&self, row: &Row<'_>) -> Result<Option<Computation>, Located<Fault>> {
        let Values { columns, operands, base, .. } = &self.values;
        let filled = columns.iter().filter_map(|column| Some((column, column.cell(row)?, row.cell(column.index)?)));
        let Some((cell, code)) = row.cell(self.assembly).zip(row.code(self.assembly)) else {
            let has_number = filled.clone().any(|(_, text, _)| syntax::number(text, syntax::Base::Decimal).is_some());
            return if has_number { Err(row.fault(Fault::NoInstruction)) } else { Ok(None) };
        };
        let statement = Statement::new(Located::new(cell.span.clone(), code));
        let mut computation =
            Computation { statement, before: Vec::new(), after: Vec::new(), ending: Ending::Finishes };
        let Some(sample) = Sample::new(self.backend, row, self.assembly) else {
            return Ok(filled.clone().next().map(|_| computation));
        };
        // A plain `rd` is an output, unless another column gives what the instruction leaves there.
        let has_own_output =
            columns.iter().any(|it| it.is_output() && (it.label.subject == Subject::Result || sample.writes(it)));
        let is_output = |column: &Column| {
            column.is_output()
                || (column.label.direction == Direction::Unsaid && !has_own_output && sample.writes(column))
        };
        let filled = filled.filter(|(column, ..)| !sample.names_its_register(column));
        if !filled.clone().any(|(column, ..)| is_output(column)) {
            return Ok(None);
        }
        for (column, text, cell) in filled {
            let here = |fault| Located::new(cell.span.clone(), fault);
            let name = match (&column.label.subject, column.ending(text), syntax::split_arrow(text)) {
                (_, Some(Ending::Finishes), _) => continue,
                (_, Some(ending), _) => {
                    computation.ending = ending;
                    continue;
                }
                (Subject::Trap, ..) => return Err(here(Fault::Result(ResultFault::Syntax))),
                (Subject::Result, _, Some(sides)) => {
                    let whole =
                        syntax::read(text, computation.statement.clone(), sides).map_err(|it| here(it.value))?;
                    let moved =
                        |all: Vec<Located<_>>| all.into_iter().map(|it| Located::new(cell.span.clone(), it.value));
                    computation.before.extend(moved(whole.before));
                    computation.after.extend(moved(whole.after));
                    if whole.ending != Ending::Finishes {
                        computation.ending = whole.ending;
                    }
                    continue;
                }
                (Subject::Result, ..) => {
                    sample.instruction.operands().find(|it| it.is_output()).map_or("result", |it| it.name())
                }
                (Subject::Named(name), ..) => name,
            };
            let is_foreign = operands.iter().any(|own| own == name) && sample.register_operand(name).is_none();
            if is_output(column) || !is_foreign {
                let setting = syntax::setting(name, text, column.label.base.unwrap_or(*base));
                let list = if is_output(column) { &mut computation.after } else { &mut computation.before };
                list.push(Located::new(cell.span.clone(), setting.map_err(|fault| here(Fault::Result(fault)))?));
            }
        }
        Ok(Some(computation))
    }
}
