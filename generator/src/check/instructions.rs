//! Reads each `Instruction` record, and gives it the module of the file that declares it.

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, FileId, Origin, Record, Report, Severity, Value};
use isakit_ir::Width;
use rustc_hash::FxHashMap;

use super::constraints::{self, Signature};
use super::context::{Context, Fault, Reported};
use super::fields::Fields;
use super::operands::OperandTable;
use super::{layout, llvm, surroundings, syntax};
use crate::code::{Expect, Parameter, Pure};
use crate::model::{
    Alias, Extension, Flags, Instruction, InstructionId, Module, ModuleId, Properties, SchedClass, Syntax,
};

#[derive(Default)]
pub(super) struct Instructions<'a> {
    pub all: IndexVec<InstructionId, Instruction>,
    pub records: IndexVec<InstructionId, Record<'a>>,
    /// An instruction that is dropped, or has an error, is not here.
    pub ids: FxHashMap<Record<'a>, InstructionId>,
    pub modules: IndexVec<ModuleId, Module>,
}

pub(super) fn is_pseudo(record: Record<'_>) -> bool {
    record.flag("isPseudo") || record.flag("isCodeGenOnly")
}

pub(super) fn read<'a>(cx: &Context<'a>, table: &OperandTable<'a>, report: &mut Report) -> Instructions<'a> {
    let mut instructions = Instructions::default();
    let mut modules: FxHashMap<FileId, ModuleId> = FxHashMap::default();
    let kept = cx.kept("Instruction").filter(|&record| !is_pseudo(record));
    let all: Vec<_> = kept.map(|record| (record, instruction(cx, record, table, report))).collect();
    let twins = llvm::twins::find(cx, &table.model, &all);
    for (record, instruction) in all.into_iter().filter(|(record, _)| !twins.contains_key(record)) {
        let file = cx.places.span(record).file();
        let module = *modules.entry(file).or_insert_with(|| instructions.modules.push(module(cx, record)));
        if let Some(instruction) = instruction {
            instructions.ids.insert(record, instructions.all.push(Instruction { module, ..instruction }));
            instructions.records.push(record);
        }
    }
    for (record, twin) in twins {
        instructions.ids.insert(record, instructions.ids[&twin]);
        cx.leave_out(record, "the library has the same, with `Semantics`");
    }
    if modules.is_empty() && cx.is_whole {
        report.push(Diagnostic::new(Severity::Error, "these definitions have no instruction"));
    }
    instructions
}

fn module<'a>(cx: &Context<'a>, first: Record<'a>) -> Module {
    let place = cx.places.place(first);
    let file = place.span.file();
    let extension = cx.records.instances_of("IsakitExtension").find(|&record| cx.places.span(record).file() == file);
    Module {
        file: place.file,
        in_library: cx.places.0[file].origin() == Origin::Library,
        extension: extension
            .map(|record| Extension { name: record.text("Name").to_owned(), standard: record.flag("Standard") }),
    }
}

/// It has yet to be given its module.
fn instruction<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    table: &OperandTable<'a>,
    report: &mut Report,
) -> Option<Instruction> {
    let signature = Fault::report(constraints::read(cx, record, table), report)?;
    let layout = layout::read(cx, record, &signature, &table.model);
    let layout = layout.map_err(|errors| errors.into_iter().for_each(|error| report.push(error)));
    let syntax = Fault::report(read_syntax(cx, record, &signature, table, layout.is_ok()), report);
    let condition = condition(cx, record, &signature, table, report);
    let (layout, mut forms, condition) = (layout.ok()?, syntax?.into_iter(), condition.ok()?);
    let registers =
        |field| record.records(field).iter().filter_map(|register| table.registers.get(register).copied()).collect();
    let flag = |field| record.int(field).map(|value| value != 0);
    let sched = |class: Record<'a>| SchedClass {
        name: class.name().to_owned(),
        is_write: class.is_a("SchedWrite"),
        is_own: cx.places.is_users(cx.places.span(class)) && !class.is_a("IsakitNamedSched"),
    };
    let mut instruction = Instruction {
        name: record.qualified_name().to_owned(),
        place: cx.places.place(record),
        module: ModuleId::new(0),
        size: layout.size,
        fixed: layout.fixed,
        value: layout.value,
        soft_fail: layout.soft_fail,
        ignored_when_run: layout.ignored_when_run,
        latency: None,
        usual_latency: 1,
        operands: layout.operands,
        outputs: signature.outputs,
        inputs: signature.inputs,
        syntax: forms.next()?,
        condition,
        constants: surroundings::constants(record, &["Condition", "Semantics"]),
        uses: registers("Uses"),
        defs: registers("Defs"),
        flags: Flags {
            may_load: flag("mayLoad"),
            may_store: flag("mayStore"),
            has_side_effects: flag("hasSideEffects"),
            is_branch: flag("isBranch"),
            properties: Properties::of_fields(|field| record.flag(field)),
        },
        features: llvm::features::of(cx.records, cx.places, record),
        sched: matches!(record.value("SchedRW"), Value::List(_))
            .then(|| record.records("SchedRW").into_iter().map(sched).collect()),
        behaviour: None,
        narrower: Vec::new(),
        example: layout.value,
        aliases: Vec::new(),
        expansions: Vec::new(),
    };
    instruction.aliases = forms.map(|syntax| Alias { syntax, ..instruction.own_form() }).collect();
    Some(instruction)
}

/// Each way to write it. The first is printed.
fn read_syntax<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    signature: &Signature<'a>,
    table: &OperandTable<'a>,
    has_layout: bool,
) -> Result<Vec<Syntax>, Fault> {
    let variables = syntax::Variables {
        find: &|name| signature.operand_named(name),
        names: signature.operands.iter().map(|operand| operand.names[0]).collect(),
        types: signature.operands.iter().map(|operand| table.get(operand.ty)).collect(),
        operands: &table.model,
    };
    let spelt = llvm::spelling::find(cx, record, &["OutOperandList", "InOperandList"]);
    let forms = llvm::spelling::forms(record.text("AsmString"), &spelt);
    forms.iter().map(|form| syntax::read(form, &variables, &cx.target)).collect::<Result<_, _>>().map_err(|problem| {
        // An operand that has no bits is usually missing from the syntax too, for the same one reason.
        if !has_layout && matches!(problem, syntax::Problem::Missing(_)) {
            return Fault::Reported;
        }
        let token = match &problem {
            // An operand that a class declares is not at fault if one record's syntax lacks it.
            syntax::Problem::Missing(name) => {
                let operand = signature.operand_named(name).and_then(|at| signature.operands[at].place);
                operand.filter(|&operand| operand > cx.places.span(record))
            }
            problem => problem.token(cx.places, record),
        };
        let error = |message| cx.places.narrow(cx.places.field_error(record, "AsmString", message), record, token);
        problem.diagnose(&format!("the syntax of `{}`", record.name()), signature.names().collect(), error).into()
    })
}

/// Its parameters are the outputs and then the inputs, so that a tied operand goes by either name.
fn condition<'a>(
    cx: &Context<'a>,
    record: Record<'a>,
    signature: &Signature<'a>,
    table: &OperandTable<'a>,
    report: &mut Report,
) -> Result<Option<Pure>, Reported> {
    let word = cx.target.word;
    let ports = || signature.outputs.iter().chain(&signature.inputs);
    let parameters: Vec<_> = ports().map(|port| Parameter { name: port.name.clone(), width: word }).collect();
    let Some(condition) = cx.pure(record, "Condition", &parameters, Expect::Exactly(Width::BIT), report)? else {
        return Ok(None);
    };
    for (_, port) in ports().enumerate().filter(|&(index, _)| condition.reads(index)) {
        let ty = table.get(signature.operands[port.operand].ty);
        if !ty.fits(word) {
            let message =
                format!("the `Condition` of `{}` reads `${}`, which is wider than `XLEN`", record.name(), port.name);
            report.push(cx.places.field_error(record, "Condition", message));
            return Err(Reported);
        }
    }
    Ok(Some(condition))
}
