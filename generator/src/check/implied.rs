//! The intrinsic that an instruction's `Prototype` implies. Its Pat and its builtin are read with all the others.

use isakit_dsl::{Diagnostic, Record};

use super::context::Context;
use super::fields::Fields;
use super::prototype::{self, Prototype};
use crate::model::{CType, Effects, Instruction, Intrinsic, Operands, prose};

/// Whether an instruction's record declares a builtin by itself.
pub(super) fn has_builtin(record: Record<'_>) -> bool {
    !record.text("Prototype").is_empty() && !record.is_a("IsakitBesideBuiltin")
}

/// As `dsp_clip` for `dsp.clip`.
pub(super) fn builtin_name(instruction: &Instruction) -> String {
    instruction.syntax.mnemonic.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

pub(super) fn intrinsic(
    cx: &Context<'_>,
    operands: &Operands,
    record: Record<'_>,
    instruction: &Instruction,
) -> Result<Intrinsic, Diagnostic> {
    let error = |problem| {
        cx.places.field_error(record, "Prototype", format!("the `Prototype` of `{}` {problem}", record.name()))
    };
    let prefix = &cx.target.builtin_prefix;
    if prefix.is_empty() || !prefix.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
        return Err(error("needs a `BuiltinPrefix` in the target, of letters, digits and `_`".to_owned()));
    }
    let Prototype { result, mut parameters } =
        prototype::read(record.text("Prototype"), cx.target.word).map_err(error)?;
    let Instruction { inputs, outputs, flags, .. } = instruction;
    match (outputs.first(), result.value) {
        (Some(port), None) => {
            return Err(error(format!("returns `void`, and the instruction has the output `${}`", port.name)));
        }
        (None, Some(_)) => {
            return Err(error(format!("returns `{}`, and the instruction has no output", result.spelling)));
        }
        _ => {}
    }
    let stored = outputs.get(1..).unwrap_or_default();
    let is_optional = |operand: usize| {
        operands.types[instruction.operands[operand].ty].immediate().is_some_and(|it| it.omission.is_some())
    };
    let most = inputs.len() + stored.len();
    let least = most - usize::from(inputs.last().is_some_and(|port| is_optional(port.operand)));
    if !(least..=most).contains(&parameters.len()) {
        let wanted = inputs.iter().map(|port| format!("`${}`", port.name));
        let wanted: Vec<_> =
            wanted.chain(stored.iter().map(|port| format!("a pointer for `${}`", port.name))).collect();
        let wanted = if wanted.is_empty() { "none".to_owned() } else { prose::list(wanted, "and") };
        return Err(error(format!(
            "has {}, and the instruction takes {wanted}",
            prose::count(parameters.len(), "parameter")
        )));
    }
    let mut results = Vec::from_iter(result.value.map(|_| result.in_ir()));
    for (pointer, port) in parameters.split_off(parameters.len() - stored.len()).iter().zip(stored) {
        let pointee = pointer.pointee.as_deref().filter(|pointee| pointee.value.is_some() && !pointee.is_const);
        let problem =
            || error(format!("has `{}` where it needs a pointer to store `${}` through", pointer.spelling, port.name));
        results.push(pointee.ok_or_else(problem)?.in_ir());
    }
    // With no semantics, the instruction may do whatever its record does not rule out.
    let [may_load, may_store, has_side_effects] =
        [flags.may_load, flags.may_store, flags.has_side_effects].map(|flag| flag != Some(false));
    // One that leaves nothing behind is a hint, and is wanted all the same.
    let may_touch_state = has_side_effects || (outputs.is_empty() && !may_store);
    let name = format!("{prefix}_{}", builtin_name(instruction));
    Ok(Intrinsic {
        ir_name: format!("llvm.{}", name.replace('_', ".")),
        name: format!("int_{name}"),
        place: cx.places.place(record),
        results,
        parameters: parameters.iter().map(CType::in_ir).collect(),
        effects: Effects { may_load, may_store, may_touch_state, ..Effects::default() },
    })
}
