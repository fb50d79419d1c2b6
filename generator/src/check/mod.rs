//! Records to the model. All checking happens here, and each stage goes on past errors, so one run reports them all.

mod aliases;
pub(crate) mod amendments;
mod behaviour;
mod builtins;
mod constraints;
mod context;
mod convention;
mod cores;
mod dropped;
mod fields;
mod hardware_loop;
mod immediates;
mod implied;
mod instructions;
mod intrinsics;
pub(crate) mod inverse;
mod layout;
mod legal;
mod length;
mod llvm;
mod opcode_space;
mod operands;
mod overlap;
mod patterns;
mod pragmas;
mod promises;
mod prototype;
mod references;
mod registers;
mod states;
mod storage;
mod surroundings;
mod syntax;
mod target;
mod trials;
mod unused;
pub(crate) mod words;

use isakit_dsl::{Diagnostic, Records, Report, Sources};

use self::context::Context;
use crate::model::{Carried, Isa};

/// Checks the records and resolves them into the model that every emitter reads. Beside it come notes on the
/// records that are left out. If `report` has an error, the model has holes, and no emitter may see it.
pub(crate) fn build(
    name: &str,
    records: &Records,
    sources: &Sources,
    report: &mut Report,
) -> Option<(Isa, Vec<Diagnostic>)> {
    let cx = Context::new(records, sources, report)?;
    cx.functions.limit_slow_code();
    amendments::check(&cx, report);
    llvm::fields::check(&cx, report);
    let operands = operands::read(&cx, report);
    let mut instructions = instructions::read(&cx, &operands, report);
    length::check(&cx, &instructions.all, report);
    overlap::check(&cx, &operands.model, &mut instructions, report);
    aliases::read(&cx, &operands, &mut instructions, report);
    llvm::order::check(&cx, &operands.model, &instructions, report);
    behaviour::read(&cx, &operands.model, &mut instructions, report);
    states::check_tables(&cx, &instructions.all.raw, report);
    let (mut intrinsics, patterns) = patterns::with_intrinsics(&cx, &operands, &instructions, report);
    promises::check(&instructions.all, &mut intrinsics, &patterns, report);
    let builtins = builtins::read(&cx, &operands.model, &instructions, &intrinsics, &patterns, report);
    let pragmas = pragmas::read(&cx, &operands, report);
    let costs = convention::read_costs(&cx, report);
    let cores = cores::read(&cx, &mut instructions, report);
    let hardware_loop = hardware_loop::read(&cx, &operands.model, &instructions, report);
    let carried = Carried::new(&operands.model, &instructions.all.raw, &patterns);
    let trials = trials::plan(&cx, &operands.model, &instructions, &intrinsics.all, &patterns, &carried);
    unused::check(&cx, report);
    cx.functions.lift_limit(report);
    let dropped = dropped::notes(&cx);
    let isa = Isa {
        name: name.to_owned(),
        users_helpers: cx.functions.declared_at(|span| cx.places.is_users(span)),
        features: llvm::features::declared(records, cx.places),
        surroundings: surroundings::read(&cx),
        target: cx.target,
        functions: cx.functions,
        operands: operands.model,
        modules: instructions.modules,
        instructions: instructions.all,
        intrinsics: intrinsics.all,
        patterns,
        costs,
        cores,
        hardware_loop,
        carried,
        trials,
        builtins,
        pragmas,
    };
    Some((isa, dropped))
}
