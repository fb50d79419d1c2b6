//! Records to the model. All checking happens here, and each stage goes on past errors, so one run reports them all.

mod aliases;
mod behaviour;
mod builtins;
mod constraints;
mod context;
mod fields;
mod immediates;
mod instructions;
mod intrinsics;
mod layout;
mod legal;
mod length;
mod opcode_space;
mod operands;
mod overlap;
mod patterns;
mod pragmas;
mod promises;
mod prototype;
mod registers;
mod search;
mod states;
mod storage;
mod syntax;
mod target;
mod trials;
mod words;

use isakit_dsl::{Records, Report, Sources};

use self::context::Context;
use crate::model::{Carried, Isa};

/// Checks the records and resolves them into the model that every emitter reads.
pub(crate) fn build(name: &str, records: &Records, sources: &Sources, report: &mut Report) -> Option<Isa> {
    let cx = Context::new(records, sources, report)?;
    cx.functions.limit_slow_code();
    let operands = operands::read(&cx, report);
    let mut instructions = instructions::read(&cx, &operands, report);
    length::check(&cx, &instructions.all, report);
    overlap::check(&cx, &operands.model, &mut instructions, report);
    aliases::read(&cx, &operands, &mut instructions, report);
    behaviour::read(&cx, &operands.model, &mut instructions, report);
    let mut intrinsics = intrinsics::read(&cx, report);
    let patterns = patterns::read(&cx, &operands, &instructions, &intrinsics, report);
    promises::check(&instructions.all, &mut intrinsics, &patterns, report);
    let builtins = builtins::read(&cx, &operands.model, &instructions.all, &intrinsics, &patterns, report);
    let pragmas = pragmas::read(&cx, &operands, report);
    let carried = Carried::new(&operands.model, &instructions.all.raw, &patterns);
    let trials = trials::plan(&cx, &operands.model, &instructions, &intrinsics.all, &patterns, &carried);
    cx.functions.lift_limit(report);
    report.is_clean().then(|| Isa {
        name: name.to_owned(),
        target: cx.target,
        functions: cx.functions,
        operands: operands.model,
        modules: instructions.modules,
        instructions: instructions.all,
        intrinsics: intrinsics.all,
        patterns,
        carried,
        trials,
        builtins,
        pragmas,
    })
}
