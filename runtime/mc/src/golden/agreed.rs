//! What a golden file says and a backend agrees with, for the tests of another assembler or of hardware.

use std::cell::OnceCell;

use isakit_ir::InstructionSet;
use isakit_runtime::{Backend, Encoding};

use super::vector::Vector;
use super::{Start, check, read, result};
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

/// The golden results that a backend agrees with.
pub struct AgreedResults {
    /// What each starts from.
    pub starts: Vec<Start>,
    /// How many lines cannot be read, and how many results do not hold.
    pub faults: usize,
}

/// Reads a golden file, and runs its results.
pub fn agreed_results(backend: Backend, text: &str) -> AgreedResults {
    let (reading, ir) = (read(backend, text), InstructionSet::of(backend));
    let mut agreed = AgreedResults { starts: Vec::new(), faults: reading.faults.len() };
    for vector in &reading.vectors {
        let Vector::Computes(computation) = vector else { continue };
        match result::check(backend, &ir, computation, None, &mut Coverage::default()) {
            Ok(start) => agreed.starts.push(start),
            Err(_) => agreed.faults += 1,
        }
    }
    agreed
}
