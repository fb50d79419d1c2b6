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

use std::collections::BTreeSet;
use std::ops::Range;

use isakit_runtime::Backend;
pub use outcome::{Caution, ColumnWord, Fault, Mismatch, Outcome};

use crate::located::span_of;
use crate::{Coverage, Located};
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
    if outcome.faults.is_empty() {
        outcome.faults.extend(spoilt_lines(backend, text, &vectors));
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

/// The lines that pass for remarks or titles only because of an invalid byte, such as Latin-1's non-breaking space.
fn spoilt_lines(backend: Backend, text: &str, vectors: &[Vector]) -> Vec<Located<Fault>> {
    const MARK: char = char::REPLACEMENT_CHARACTER;
    if !text.contains(MARK) {
        return Vec::new();
    }
    let starts = |vectors: &[Vector]| vectors.iter().map(Vector::start).collect::<BTreeSet<_>>();
    let (found, meant) =
        (starts(vectors), starts(&read(backend, &text.replace(MARK, &" ".repeat(MARK.len_utf8()))).vectors));
    let lines = text.lines().filter(|line| line.contains(MARK)).map(|line| span_of(text, line));
    let is_lost = |line: &Range<usize>| meant.range(line.clone()).count() > found.range(line.clone()).count();
    lines.filter(is_lost).map(|line| Located::new(line, Fault::NotUnderstood)).collect()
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
