//! The bytes and the refusals of a golden file, for another assembler's tests.

use std::cell::OnceCell;

use isakit_runtime::{Backend, Encoding};

use super::vector::Vector;
use super::{check, read};
use crate::Coverage;

/// The lines that a backend agrees with, but for results and bytes with a fixup.
#[derive(Debug, Default)]
pub struct Agreed {
    /// Each is one instruction.
    pub encodings: Vec<Encoding>,
    /// The lines that must not assemble.
    pub refused: Vec<String>,
    /// How many lines cannot be read, or do not hold.
    pub faults: usize,
}

/// Reads a golden file, and runs no instruction.
pub fn agreed(backend: Backend, text: &str) -> Agreed {
    let (reading, ir) = (read(backend, text), OnceCell::new());
    let mut agreed = Agreed { faults: reading.faults.len(), ..Agreed::default() };
    for vector in reading.vectors.iter().filter(|vector| !matches!(vector, Vector::Computes(_))) {
        match (check::vector(backend, vector, None, &ir, &mut Coverage::default(), &mut Vec::new()), vector) {
            (Err(_), _) => agreed.faults += 1,
            (_, Vector::Encodes(_, pattern)) if !pattern.has_fixup() => agreed.encodings.push(pattern.bytes),
            (_, Vector::Refused(statement, _)) => agreed.refused.push(statement.text.clone()),
            _ => {}
        }
    }
    agreed
}
