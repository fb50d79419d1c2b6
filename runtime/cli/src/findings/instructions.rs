//! What round trips and coverage say of an instruction's definition.

use isakit_dsl::{Diagnostic, Severity};
use isakit_generator::Model;
use isakit_mc::{Gap, RoundTripFault};
use isakit_runtime::Instruction;

use crate::wording::{count, list, note};

fn about(model: &Model, instruction: Instruction, severity: Severity, message: String) -> Diagnostic {
    let diagnostic = Diagnostic::new(severity, message);
    match model.place(instruction.opcode()) {
        Some(place) => diagnostic.label(place, ""),
        None => diagnostic,
    }
}

pub fn round_trip_fault(model: &Model, instruction: Instruction, fault: &RoundTripFault) -> Diagnostic {
    let message = format!("`{}` does not survive a round trip: {fault}", instruction.name());
    let error = about(model, instruction, Severity::Error, message);
    match fault {
        RoundTripFault::Misread { .. } | RoundTripFault::Unreadable { .. } => {
            error.help("make its `AsmString` and its aliases tell its operands apart, and it from other instructions")
        }
        _ => error.help("this is a bug in isakit: please report it, with the definitions"),
    }
}

/// One note for the instructions with no golden line, and one for each that has bits left over.
pub fn gaps(model: &Model, gaps: impl Iterator<Item = Gap>) -> Vec<Diagnostic> {
    let (mut notes, mut missing) = (Vec::new(), Vec::new());
    for gap in gaps {
        match gap {
            Gap::Instruction(instruction) => missing.push(instruction),
            Gap::Bits(instruction, fields) => {
                let message =
                    format!("no golden lines of `{}` have both a 0 and a 1 in {}", instruction.name(), list(&fields));
                notes.push(about(model, instruction, Severity::Note, message));
            }
        }
    }
    let names: Vec<String> = missing.iter().map(|instruction| format!("`{}`", instruction.name())).collect();
    match missing[..] {
        [] => {}
        [only] => notes.push(about(model, only, Severity::Note, format!("{} has no golden line", names[0]))),
        _ => {
            let message = format!("{} have no golden line: {}", count(names.len(), "instruction"), list(&names));
            notes.push(note(message));
        }
    }
    notes
}
