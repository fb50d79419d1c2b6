//! Reads intrinsics: their types, their names in IR, and what their properties promise.

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Record, Report};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::fields::Fields;
use super::instructions::Instructions;
use super::{implied, prototype};
use crate::model::{CType, Effects, Intrinsic, IntrinsicId, Operands, prose};

#[derive(Default)]
pub(super) struct Intrinsics<'a> {
    pub all: IndexVec<IntrinsicId, Intrinsic>,
    /// One that an instruction's `Prototype` implies has that instruction's.
    pub records: IndexVec<IntrinsicId, Record<'a>>,
    /// An intrinsic that is dropped, or has an error, is not here.
    pub ids: FxHashMap<Record<'a>, IntrinsicId>,
}

pub(super) fn read<'a>(
    cx: &Context<'a>,
    operands: &Operands,
    instructions: &Instructions<'a>,
    report: &mut Report,
) -> Intrinsics<'a> {
    let mut intrinsics = Intrinsics::default();
    let mut by_name: FxHashMap<String, Record<'a>> = FxHashMap::default();
    let written = cx.kept("Intrinsic").map(|record| (record, intrinsic(cx, record)));
    let owners =
        instructions.records.iter().zip(&instructions.all).filter(|(record, _)| implied::has_builtin(**record));
    let implied = owners.map(|(&record, instruction)| (record, implied::intrinsic(cx, operands, record, instruction)));
    for (record, intrinsic) in written.chain(implied) {
        let Some(intrinsic) = report.ok(intrinsic) else { continue };
        if let Some(first) = by_name.insert(intrinsic.ir_name.clone(), record) {
            let message = format!("`{}` and `{}` are both `{}` in IR", first.name(), record.name(), intrinsic.ir_name);
            let error = cx.places.error(record, message).label(cx.places.span(first), "");
            if record.is_a("Instruction") {
                let help =
                    "a `Prototype` names its builtin after the mnemonic: remove it, or declare the builtin by itself";
                report.push(error.help(help));
                continue;
            }
            report.push(error);
        }
        intrinsics.ids.insert(record, intrinsics.all.push(intrinsic));
        intrinsics.records.push(record);
    }
    intrinsics
}

fn intrinsic<'a>(cx: &Context<'a>, record: Record<'a>) -> Result<Intrinsic, Diagnostic> {
    let name = record.name();
    let error = |problem: String| cx.places.error(record, format!("the intrinsic `{name}` {problem}"));
    let ir_name = match record.text("LLVMName") {
        "" => format!("llvm.{}", name.strip_prefix("int_").unwrap_or(name).replace('_', ".")),
        given => given.to_owned(),
    };
    if !ir_name.chars().all(|character| character.is_ascii_alphanumeric() || "._".contains(character)) {
        return Err(error(format!(
            "would be {ir_name:?} in IR, where a name is letters, digits, dots and underscores"
        )));
    }
    let types = |field| {
        let ty = |ty: Record<'a>| c_type(cx, ty).ok_or_else(|| error(format!("has `{}`, which is no type", ty.name())));
        record.records(field).into_iter().map(ty).collect::<Result<Vec<_>, _>>()
    };
    let (results, parameters) = match record.text("Prototype") {
        text if text.is_empty() || !record.is_a("IsakitBesideBuiltin") => (types("RetTypes")?, types("ParamTypes")?),
        text => shorthand_types(cx, record, text)?,
    };
    let properties = record.records("IntrProperties");
    let mut indices = properties.iter().filter_map(|property| property.int("ArgNo"));
    if let Some(index) = indices.find(|index| !(0..parameters.len() as i64).contains(index)) {
        let count = prose::count(parameters.len(), "parameter");
        return Err(error(format!("has a property of argument {index}, but only {count}, counted from 0")));
    }
    let has = |name: &str| properties.iter().any(|property| property.name() == name);
    if let Some(other) =
        ["IntrReadMem", "IntrWriteMem", "IntrArgMemOnly"].into_iter().find(|other| has("IntrNoMem") && has(other))
    {
        return Err(error(format!("has both `IntrNoMem` and `{other}`, which contradict each other")));
    }
    let no_memory = has("IntrNoMem") || has("IntrInaccessibleMemOnly");
    let effects = Effects {
        may_load: !no_memory,
        may_store: !no_memory && !has("IntrReadMem"),
        may_touch_state: has("IntrHasSideEffects")
            || has("IntrInaccessibleMemOnly")
            || !(has("IntrNoMem") || has("IntrReadMem")),
        ..Effects::default()
    };
    Ok(Intrinsic { name: name.to_owned(), ir_name, place: cx.places.place(record), results, parameters, effects })
}

/// The result and the parameters of a multiclass's intrinsic, under a `let Prototype`.
fn shorthand_types(cx: &Context<'_>, record: Record<'_>, text: &str) -> Result<(Vec<CType>, Vec<CType>), Diagnostic> {
    let error = |problem| cx.places.field_error(record, "Prototype", format!("this `Prototype` {problem}"));
    let prototype::Prototype { result, parameters } = prototype::read(text, cx.target.word).map_err(error)?;
    let count = record.list("ParamTypes").len();
    if result.value.is_none() || parameters.len() != count {
        return Err(error(format!("must have a result and {}", prose::count(count, "parameter"))));
    }
    Ok((vec![result.in_ir()], parameters.iter().map(CType::in_ir).collect()))
}

fn c_type(cx: &Context<'_>, record: Record<'_>) -> Option<CType> {
    let void = CType { spelling: "void".to_owned(), value: None, is_signed: false, is_const: false, pointee: None };
    Some(CType {
        spelling: record.name().to_owned(),
        value: Some(cx.value_type(record.record("VT")?)?),
        pointee: record.flag("IsPointer").then(|| Box::new(void.clone())),
        ..void
    })
}
