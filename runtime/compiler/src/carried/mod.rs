//! Registers that carry a value from one instruction's `Defs` to another's `Uses`.
//!
//! LLVM cannot keep a floating-point or an argument register free, and libraries are compiled with every register. So
//! unless the register is reserved, its value lives in a variable, and is in the register only at those instructions.
//! After linking, [`check`] follows each value through the whole program.

mod check;
mod inline_asm;
mod interrupts;
mod sharing;

use std::collections::BTreeSet;

use isakit_runtime::Backend;
pub(crate) use isakit_runtime::carried::Mark;
use isakit_runtime::carried::Variable;
use isakit_runtime::dag::Type;
use isakit_runtime::rule::Role;

pub(crate) use self::check::{check, program};
use crate::ir::Module;
use crate::messages::Diagnostic;
use crate::register::{Bank, Register};
use crate::toolchain::Features;

/// Where compiled code keeps a carried value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Register,
    Variable,
}

/// Assembly can set a register that is only in `Uses`, so that is carried too, unless the calling convention fills it.
pub(crate) fn registers(backend: Backend) -> impl Iterator<Item = Register> {
    let catalogue = backend.catalogue();
    let is_custom = |opcode| backend.instruction(opcode).is_some_and(|it| it.extension().is_none());
    let custom = catalogue.implying.get().iter().filter(|usage| is_custom(usage.opcode));
    let read = custom.flat_map(move |usage| Register::among(backend, usage.uses.get())).filter(|it| !it.has_duty());
    read.chain(Register::among(backend, catalogue.carried.get())).collect::<BTreeSet<_>>().into_iter()
}

/// Joins inline assembly and interrupt handlers to the variables. `module` is not optimised, so the optimiser learns
/// of the accesses.
pub(crate) fn connect(backend: Backend, features: &Features, module: &mut Module) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::from_iter(registers(backend).filter_map(|register| restored_by_pops(features, register)));
    for register in registers(backend).filter(|register| !register.is_reserved(features)) {
        errors.extend(inline_asm::connect(backend, features, module, register));
        interrupts::preserve(module, register, value_type(backend, features, register));
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// `cm.pop` restores a whole range of registers, and LLVM does not keep a reserved one out of that range.
fn restored_by_pops(features: &Features, register: Register) -> Option<Diagnostic> {
    let is_saved = register.bank == Bank::Integer && register.is(Role::CalleeSaved);
    (is_saved && register.is_reserved(features) && features.has("zcmp")).then(|| {
        let message = format!(
            "'-ffixed-{register}' cannot be used with Zcmp: `cm.pop` would undo the value that {register} carries; \
             leave out the flag, or give an '-march' without 'zcmp'"
        );
        Diagnostic::error(None, message)
    })
}

/// `None` unless the register is carried.
pub(crate) fn home(backend: Backend, features: &Features, register: Register) -> Option<Home> {
    let home = if register.is_reserved(features) { Home::Register } else { Home::Variable };
    registers(backend).any(|carried| carried == register).then_some(home)
}

/// The name of a register's variable.
pub(crate) fn variable(register: Register) -> String {
    Variable(register).to_string()
}

/// The type that holds all of a register.
pub(crate) fn value_type(backend: Backend, features: &Features, register: Register) -> Type {
    match register.bank {
        Bank::Float => Type::Float(if features.has("d") { 64 } else { 32 }),
        _ => Type::Int(backend.word_bits() as u8),
    }
}

/// Every file that names the variable defines it, and the linker keeps one.
pub(crate) fn define(module: &mut Module, register: Register) {
    let start = format!("@{} = ", variable(register));
    if !module.lines.iter().any(|line| line.starts_with(&start)) {
        let has_threads = module.lines.iter().any(|line| line.starts_with("target triple") && line.contains("-linux"));
        let storage = if has_threads { "thread_local " } else { "" };
        module.push_line(format!("{start}weak {storage}global i64 0, align 8"));
    }
}

/// Every name of a register in assembly, its `AsmName` last.
fn names(backend: Backend, register: Register) -> Vec<&'static str> {
    let own = register.to_string();
    let operands = backend.instructions().flat_map(|it| (0..it.operands().count()).map(move |index| (it, index)));
    let mut spellings = operands.map(|(instruction, index)| {
        let named = instruction.value_names(index).filter(|&(_, number)| number == register.number);
        named.map(|(name, _)| name).collect::<Vec<_>>()
    });
    spellings.find(|names| names.contains(&&*own)).unwrap_or_default()
}
