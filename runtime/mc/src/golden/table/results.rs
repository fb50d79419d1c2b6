//! Reads the columns of a table that give the inputs and the outputs of each row's instruction.

use isakit_ir::InstructionSet;
use isakit_runtime::{Backend, Instruction, OperandKind, Parsed};

use super::heading::Heading;
use super::row::{Row, is_register};
use crate::Located;
use crate::golden::Fault;
use crate::golden::result::syntax::{self, Base};
use crate::golden::result::{Computation, Ending, operand_named};
use crate::golden::vector::{Reading, SAMPLE, Statement, Vector};

const INPUT_WORDS: [&str; 5] = ["in", "input", "before", "old", "initial"];
const OUTPUT_WORDS: [&str; 8] = ["out", "output", "after", "new", "final", "expected", "result", "wb"];
const IDLE_WORDS: [&str; 5] = ["value", "val", "data", "hex", "dec"];
/// What people write in a cell that does not apply.
const BLANKS: [&str; 5] = ["-", "–", "—", "n/a", "x"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
    Unsaid,
}

struct Column {
    index: usize,
    /// Empty for `result`, which stands for the instruction's first output.
    name: String,
    direction: Direction,
}

impl Column {
    /// From a heading such as `rs1`, `rd_out` or `ACC (before)`.
    fn new(index: usize, heading: &str) -> Option<Self> {
        let words = heading.split(|it: char| it.is_whitespace() || "_-.():#$".contains(it)).filter(|it| !it.is_empty());
        let is_among = |word: &str, list: &[&str]| list.iter().any(|own| own.eq_ignore_ascii_case(word));
        let has = |list: &[&str]| words.clone().any(|word| is_among(word, list));
        let direction = match (has(&INPUT_WORDS), has(&OUTPUT_WORDS)) {
            (false, true) => Direction::Out,
            (true, false) => Direction::In,
            _ => Direction::Unsaid,
        };
        let lists = [&INPUT_WORDS[..], &OUTPUT_WORDS, &IDLE_WORDS];
        let name =
            Vec::from_iter(words.clone().filter(|word| !lists.iter().any(|list| is_among(word, list)))).join("_");
        (!name.is_empty() || has(&["result"])).then_some(Self { index, name, direction })
    }

    fn cell<'r>(&self, row: &'r Row<'_>) -> Option<&'r str> {
        row.digits(self.index).filter(|cell| !BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell)))
    }
}

/// A row whose instruction assembles.
struct Sample<'r, 'a> {
    row: &'r Row<'a>,
    parsed: Parsed,
    instruction: Instruction,
}

impl<'r, 'a> Sample<'r, 'a> {
    fn new(backend: Backend, row: &'r Row<'a>, assembly: usize) -> Option<Self> {
        let parsed = row.assembled(assembly)?;
        Some(Self { row, parsed, instruction: backend.instruction(parsed.inst.opcode)? })
    }

    fn register_operand(&self, column: &Column) -> Option<usize> {
        let index = operand_named(self.instruction, &column.name)?;
        (self.instruction.operands().nth(index)?.kind() == OperandKind::Register).then_some(index)
    }

    /// Whether a cell under a register operand holds a value, and does not just say which register that is.
    fn holds_a_value(&self, column: &Column) -> Option<bool> {
        let (number, cell) = (self.parsed.inst.operands[self.register_operand(column)?], column.cell(self.row)?);
        let readings = [cell.to_owned(), format!("0x{cell}"), format!("0b{cell}")];
        let readings: Vec<_> = readings.iter().filter_map(|text| syntax::number(text, Base::Decimal)).collect();
        // A compressed instruction's field has the low three bits.
        let is_field =
            readings.iter().any(|it| [number, number % 8].contains(&(it.magnitude as i64)) && !it.is_negative);
        Some(!readings.is_empty() && !is_field && !self.names_its_register(column))
    }

    fn names_its_register(&self, column: &Column) -> bool {
        self.register_operand(column).zip(column.cell(self.row)).is_some_and(|(index, cell)| {
            let mut names = self.instruction.value_names(index);
            names.any(|(name, number)| number == self.parsed.inst.operands[index] && name.eq_ignore_ascii_case(cell))
        })
    }
}

pub(super) struct Results {
    backend: Backend,
    assembly: usize,
    /// The position of the row with the headings.
    heading: usize,
    columns: Vec<Column>,
    /// The names that some row's instruction has for an operand.
    operands: Vec<String>,
    base: Base,
}

impl Results {
    /// `None` unless some column is an output.
    pub fn find(backend: Backend, rows: &[Row<'_>], assembly: usize) -> Option<Self> {
        let first = rows
            .iter()
            .take(SAMPLE)
            .position(|row| row.is_like_an_instruction(assembly) || row.assembled(assembly).is_some())?;
        (0..first).rev().find_map(|heading| Self::under(backend, rows, assembly, heading))
    }

    fn under(backend: Backend, rows: &[Row<'_>], assembly: usize, heading: usize) -> Option<Self> {
        let (titles, body) = (&rows[heading], &rows[heading + 1..]);
        let others = (0..titles.width()).filter(|&index| index != assembly);
        let mut columns: Vec<_> = others.filter_map(|index| Column::new(index, &titles.cell(index)?.value)).collect();
        if columns.is_empty() {
            return None;
        }
        let samples: Vec<_> = body.iter().filter_map(|row| Sample::new(backend, row, assembly)).collect();
        let votes = samples.iter().flat_map(|sample| columns.iter().filter_map(|column| sample.holds_a_value(column)));
        let holds_values = votes.fold(0, |lead, vote| if vote { lead + 1 } else { lead - 1 }) > 0;
        let is_operand = |column: &Column| samples.iter().any(|it| it.register_operand(column).is_some());
        let has_numbers = |column: &Column| {
            let is_result = |cell| syntax::number(cell, Base::Hex).is_some() || syntax::ending(cell).is_some();
            samples.iter().any(|sample| column.cell(sample.row).is_some_and(is_result))
        };
        if !holds_values && !columns.iter().any(|it| it.direction == Direction::Out && has_numbers(it)) {
            return None;
        }
        let states = InstructionSet::of(backend).library.world.states;
        let is_known = |column: &Column| {
            let (name, record) = (&column.name, column.name.split('[').next().unwrap_or(""));
            is_operand(column)
                || name.starts_with('[')
                || name.eq_ignore_ascii_case("pc")
                || states.iter().any(|state| state.name.eq_ignore_ascii_case(record))
                || is_register(backend, name)
        };
        columns.retain(|column| {
            // Among values, `rdd out` is a slip, and `llvm output` is not.
            let title = titles.cell(column.index).map_or(String::new(), |cell| cell.value.to_lowercase());
            let is_slip = column.direction == Direction::Out && (column.name.is_empty() || title.ends_with("out"));
            (!column.name.is_empty() && is_known(column)) || (holds_values && is_slip && has_numbers(column))
        });
        if holds_values && columns.iter().all(|column| column.direction != Direction::Out) {
            let is_written = |column: &Column, sample: &Sample<'_, '_>| {
                sample
                    .register_operand(column)
                    .and_then(|at| sample.instruction.operands().nth(at))
                    .is_some_and(|it| it.is_output())
            };
            let unsaid = columns.iter_mut().filter(|column| column.direction == Direction::Unsaid);
            unsaid
                .filter(|it| samples.iter().any(|sample| is_written(it, sample)))
                .for_each(|it| it.direction = Direction::Out);
        }
        columns.iter().any(|column| column.direction == Direction::Out).then_some(())?;
        let is_bare_hex = |cell: &str| {
            let is_padded = cell.len() > 1 && cell.starts_with('0') && !cell.starts_with("0b");
            cell.bytes().all(|it| it.is_ascii_hexdigit())
                && (is_padded || syntax::number(cell, Base::Decimal).is_none())
        };
        let is_hex = columns.iter().any(|column| {
            let cells = samples.iter().filter(|it| !it.names_its_register(column)).filter_map(|it| column.cell(it.row));
            titles.cell(column.index).is_some_and(|it| it.value.to_lowercase().contains("hex"))
                || cells.into_iter().any(is_bare_hex)
        });
        let operands = columns.iter().filter(|column| is_operand(column)).map(|column| column.name.clone()).collect();
        Some(Self {
            backend,
            assembly,
            heading,
            columns,
            operands,
            base: if is_hex { Base::Hex } else { Base::Decimal },
        })
    }

    /// Adds each row's result, and empties these columns. False if no other column can hold instruction words.
    pub fn take(&self, rows: &mut [Row<'_>], reading: &mut Reading) -> bool {
        let titles = &rows[self.heading];
        let is_other = |&index: &usize| index != self.assembly && self.columns.iter().all(|it| it.index != index);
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
        rows.iter_mut().for_each(|row| self.columns.iter().for_each(|column| row.clear(column.index)));
        has_words
    }

    /// `None` if the row gives no output.
    fn computation(&self, row: &Row<'_>) -> Result<Option<Computation>, Located<Fault>> {
        let filled =
            self.columns.iter().filter_map(|column| Some((column, column.cell(row)?, row.cell(column.index)?)));
        let Some((cell, code)) = row.cell(self.assembly).zip(row.code(self.assembly)) else {
            let has_number = filled.clone().any(|(_, text, _)| syntax::number(text, Base::Decimal).is_some());
            return if has_number { Err(row.fault(Fault::NoInstruction)) } else { Ok(None) };
        };
        if !filled.clone().any(|(column, ..)| column.direction == Direction::Out) {
            return Ok(None);
        }
        let statement = Statement::new(Located::new(cell.span.clone(), code));
        let mut computation =
            Computation { statement, before: Vec::new(), after: Vec::new(), ending: Ending::Finishes };
        let Some(sample) = Sample::new(self.backend, row, self.assembly) else { return Ok(Some(computation)) };
        for (column, text, cell) in filled {
            let is_output = column.direction == Direction::Out;
            let is_foreign = self.operands.contains(&column.name) && sample.register_operand(column).is_none();
            if let Some(ending) = syntax::ending(text).filter(|_| is_output) {
                computation.ending = ending;
            } else if is_output || !(is_foreign || sample.names_its_register(column)) {
                let first_output = sample.instruction.operands().find(|operand| operand.is_output());
                let name = first_output.filter(|_| column.name.is_empty()).map_or(&*column.name, |it| it.name());
                let setting = syntax::setting(if name.is_empty() { "result" } else { name }, text, self.base);
                let setting = setting.map_err(|fault| Located::new(cell.span.clone(), Fault::Result(fault)))?;
                let list = if is_output { &mut computation.after } else { &mut computation.before };
                list.push(Located::new(cell.span.clone(), setting));
            }
        }
        Ok(Some(computation))
    }
}
