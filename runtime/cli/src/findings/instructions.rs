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

/// One note for the instructions with no golden line, one for those with no result, and one for each that has bits
/// left over.
pub fn gaps(model: &Model, gaps: impl Iterator<Item = Gap>) -> Vec<Diagnostic> {
    let (mut notes, mut without_line, mut without_result) = (Vec::new(), Vec::new(), Vec::new());
    for gap in gaps {
        match gap {
            Gap::Instruction(instruction) => without_line.push(instruction),
            Gap::Result(instruction) => {
                without_result.extend(model.has_semantics(instruction.opcode()).then_some(instruction))
            }
            Gap::Bits(instruction, fields) => {
                let message =
                    format!("no golden lines of `{}` have both a 0 and a 1 in {}", instruction.name(), list(&fields));
                notes.push(about(model, instruction, Severity::Note, message));
            }
        }
    }
    notes.extend(missing(model, &without_line, "golden line"));
    notes.extend(missing(model, &without_result, "golden result"));
    notes
}

fn missing(model: &Model, instructions: &[Instruction], what: &str) -> Option<Diagnostic> {
    let names: Vec<String> = instructions.iter().map(|instruction| format!("`{}`", instruction.name())).collect();
    match *instructions {
        [] => None,
        [only] => Some(about(model, only, Severity::Note, format!("{} has no {what}", names[0]))),
        _ => Some(note(format!("{} have no {what}: {}", count(names.len(), "instruction"), list(&names)))),
    }
}
