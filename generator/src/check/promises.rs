//! Holds each intrinsic's properties against what its instructions do. A compiler moves and drops calls on their strength.

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Report};

use super::fields::Fields;
use super::intrinsics::Intrinsics;
use crate::model::{Instruction, InstructionId, Matched, Pattern};

pub(super) fn check(
    instructions: &IndexVec<InstructionId, Instruction>,
    intrinsics: &mut Intrinsics<'_>,
    patterns: &[Pattern],
    report: &mut Report,
) {
    patterns.iter().filter_map(|pattern| unmatched_effect(pattern, instructions)).for_each(|error| report.push(error));
    for (pattern, (id, _)) in patterns.iter().filter_map(|pattern| Some((pattern, pattern.bare_call()?))) {
        let is_inferred = intrinsics.records[id]
            .records("IntrProperties")
            .iter()
            .any(|property| property.name() == "isakit_inferred");
        let intrinsic = &mut intrinsics.all[id];
        for instruction in pattern.to.instructions().into_iter().map(|(id, _)| &instructions[id]) {
            let touches_state = instruction.behaviour.as_ref().is_some_and(|behaviour| behaviour.has_side_effects);
            let effects = &mut intrinsic.effects;
            effects.trapping = effects.trapping.max(instruction.trapping());
            effects.uses_float_environment |= instruction.uses_float_environment();
            // What the record says beyond the semantics is no contradiction, but a compiler must still heed it.
            effects.may_touch_state |= !touches_state && instruction.flags.has_side_effects == Some(true);
            let mut broken = None;
            for (is_allowed, is_done, deed, help) in [
                (
                    &mut effects.may_store,
                    instruction.flags.may_store == Some(true),
                    "writes memory",
                    "give it no such property",
                ),
                (
                    &mut effects.may_load,
                    instruction.flags.may_load == Some(true),
                    "reads memory",
                    "give it `IntrReadMem`",
                ),
                (&mut effects.may_touch_state, touches_state, "touches `State`", "add `IntrHasSideEffects`"),
            ] {
                *is_allowed |= is_done && is_inferred;
                broken = broken.or((is_done && !*is_allowed).then_some((deed, help)));
            }
            if let Some((deed, help)) = broken {
                let message = format!(
                    "`{}` {deed}, and the properties of `{}` promise that it does not",
                    instruction.name, intrinsic.name
                );
                report.push(
                    Diagnostic::error(intrinsic.place.span, message)
                        .label(pattern.place.span, "this selects it")
                        .help(help),
                );
            }
        }
    }
}

/// A pattern with no intrinsic stands in for plain code, so it may write memory only where that does, and `State` never.
fn unmatched_effect(pattern: &Pattern, instructions: &IndexVec<InstructionId, Instruction>) -> Option<Diagnostic> {
    let stores = matches!(pattern.from, Matched::Node { result: None, .. });
    let selected = pattern.to.instructions().into_iter().filter(|_| !pattern.from.has_intrinsic());
    selected.map(|(id, _)| &instructions[id]).find_map(|instruction| {
        let deed = match &instruction.behaviour {
            _ if instruction.flags.may_store == Some(true) && !stores => "writes memory",
            Some(behaviour) if behaviour.has_side_effects => "touches `State`",
            _ => return None,
        };
        Some(Diagnostic::error(
            pattern.place.span,
            format!("`{}` {deed}, and what this Pat matches does not", instruction.name),
        ))
    })
}
