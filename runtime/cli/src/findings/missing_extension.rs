//! Names the file of the library that has a word which the target does not decode.

use isakit_dsl::Diagnostic;
use isakit_generator::standard_words::{self, StandardWord};
use isakit_simulator::{Cause, Fault, Simulator};

use super::program;

/// The report of a fault, with a note for each standard instruction that an unknown word is.
pub fn program_fault(simulator: &Simulator, fault: &Fault) -> Diagnostic {
    let report = program::program_fault(simulator, fault);
    // Zeros are cleared memory, and no one's instruction.
    let Some(word) = fault.word.filter(|word| fault.cause == Cause::Unknown && word.word() != 0) else { return report };
    let backend = simulator.backend();
    let note = |StandardWord { record, assembly, file, registers }| {
        if !backend.instructions().any(|it| it.extension().is_some() && it.name().rsplit("::").next() == Some(&record))
        {
            return Some(format!("with `include \"{file}\"` the word is `{assembly}`"));
        }
        let absent = registers.into_iter().find(|name| simulator.register(name).is_err())?;
        Some(format!("the word would be `{assembly}`, but this base has no `{absent}`"))
    };
    let readings = standard_words::readings(backend.word_bits(), word.word(), word.as_bytes().len());
    readings.into_iter().filter_map(note).fold(report, Diagnostic::note)
}
