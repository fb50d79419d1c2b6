//! Golden files: instructions and their bytes from some other source, which a backend must agree with.
//!
//! The form of a file is recognised by its content: `llvm-mc -show-encoding`, LLVM's MC tests, a disassembler's
//! listing, or a table.

mod check;
mod comment;
mod lines;
mod listing;
mod outcome;
mod pairing;
mod pattern;
mod table;
mod vector;

use isakit_runtime::Backend;
pub use outcome::{Caution, ColumnWord, Fault, Mismatch, Outcome};

use crate::Coverage;
use vector::{Reading, Vector};

/// Checks every vector of a golden file both ways.
pub fn verify(backend: Backend, text: &str) -> Outcome {
    let Reading { vectors, faults, cautions, title_rows } = read(backend, text);
    let mut outcome =
        Outcome { vectors: vectors.len(), passed: 0, title_rows, faults, cautions, coverage: Coverage::default() };
    for vector in &vectors {
        match check::vector(backend, vector, &mut outcome.coverage, &mut outcome.cautions) {
            Ok(()) => outcome.passed += 1,
            Err(fault) => outcome.faults.push(fault),
        }
    }
    let is_open = |it: &Vector| matches!(it, Vector::Encodes(_, pattern) if pattern.checked | pattern.hinted == 0);
    if let Some(Vector::Encodes(first, _)) = vectors.first()
        && outcome.faults.is_empty()
        && vectors.iter().all(is_open)
    {
        outcome.passed -= 1;
        outcome.faults.push(first.with(Fault::NoBitChecked));
    }
    outcome.faults.sort_by_key(|fault| fault.span.start);
    outcome
}

/// Reads a file by lines, unless none of them is marked as a vector and it makes more sense as a table.
fn read(backend: Backend, text: &str) -> Reading {
    let lines::Lines { reading, marked } = lines::read(backend, text);
    if marked {
        return reading;
    }
    let mut best = (reading.sense(backend), reading);
    for table in table::readings(backend, text) {
        let sense = table.sense(backend);
        if sense.signs > 0 && sense > best.0 {
            best = (sense, table);
        }
    }
    best.1
}
