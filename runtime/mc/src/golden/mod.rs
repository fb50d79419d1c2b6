//! Golden files: instructions with their bytes and results, from some other source, which a backend must agree with.
//!
//! The form of a file is recognised by its content: `llvm-mc -show-encoding`, LLVM's MC tests, a disassembler's
//! listing, or a table.

mod agreed;
mod check;
mod comment;
mod lines;
mod listing;
mod outcome;
mod pairing;
mod pattern;
mod result;
mod table;
mod vector;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

#[doc(hidden)]
pub use agreed::{Agreed, AgreedResults, agreed, agreed_results};
use isakit_runtime::Backend;
pub use outcome::{Caution, ColumnWord, Fault, Mismatch, Outcome};
#[doc(hidden)]
pub use result::Start;
pub use result::{ResultDifference, ResultFault};

use crate::located::span_of;
use crate::{Coverage, Located};
use vector::{Reading, Vector};

/// Whether checking a file will run instructions, as far as can be told with no backend.
#[doc(hidden)]
pub fn seems_to_have_results(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_ascii_alphabetic());
    let is_sign = |word: &str| ["result", "out"].iter().any(|sign| sign.eq_ignore_ascii_case(word));
    result::syntax::split_arrow(text).is_some() && words.any(is_sign)
        || text
            .lines()
            .take(3)
            .filter(|line| !line.starts_with('#'))
            .any(|line| line.split([' ', '_', ',']).any(is_sign))
}

/// Checks every vector of a golden file: bytes both ways, and results by running the backend's semantics.
pub fn verify(backend: Backend, text: &str) -> Outcome {
    let Reading { vectors, faults, cautions, title_rows } = read(backend, text);
    let is_result = |vector: &Vector| matches!(vector, Vector::Computes(_));
    let (results, coverage) = (vectors.iter().filter(|it| is_result(it)).count(), Coverage::default());
    let mut outcome = Outcome {
        vectors: vectors.len(),
        passed: 0,
        results,
        results_passed: 0,
        title_rows,
        faults,
        cautions,
        coverage,
    };
    let ir = OnceCell::new();
    let bytes_of = |vector: &Vector| match vector {
        Vector::Encodes(statement, pattern) if results > 0 && !pattern.has_fixup() => {
            Some((statement.span.start, pattern.bytes))
        }
        _ => None,
    };
    let bytes: HashMap<_, _> = vectors.iter().filter_map(bytes_of).collect();
    for vector in &vectors {
        match check::vector(
            backend,
            vector,
            bytes.get(&vector.start()).copied(),
            &ir,
            &mut outcome.coverage,
            &mut outcome.cautions,
        ) {
            Ok(()) => {
                outcome.passed += 1;
                outcome.results_passed += usize::from(is_result(vector));
            }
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
