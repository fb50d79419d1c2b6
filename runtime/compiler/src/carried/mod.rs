//! Registers that carry a value from one instruction's `Defs` to another's `Uses`.
//!
//! LLVM cannot keep a floating-point or an argument register free, and libraries are compiled with every register. So
//! unless the register is reserved, its value lives in a variable, and is in the register only at those instructions.
//! After linking, [`check`] follows each value through the whole program.

mod check;
mod inline_asm;

use isakit_runtime::Backend;
use isakit_runtime::dag::Type;

pub(crate) use self::check::check;
pub(crate) use self::inline_asm::connect;
use crate::ir::Module;
use crate::register::{Bank, Register};
use crate::toolchain::Features;

/// Where compiled code keeps a carried value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Register,
    Variable,
}

/// What a statement of compiled code does with a carried value. It stands in the object file as a relocation that
/// changes nothing, against the register's variable, with this number as its addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// It takes the value from the variable.
    Loads,
    /// Its result goes to the variable.
    Stores,
    /// It has the register in its `Defs`, but was selected for something else.
    Overwrites,
    /// It reads the register itself, as an operand.
    Reads,
}

impl Mark {
    const ALL: [Self; 4] = [Self::Loads, Self::Stores, Self::Overwrites, Self::Reads];

    /// It applies to the instruction that follows.
    pub fn directive(self, register: Register) -> String {
        format!(".reloc ., R_RISCV_NONE, {}+{}", variable(register), self as u8)
    }
}

pub(crate) fn registers(backend: Backend) -> impl Iterator<Item = Register> {
    Register::among(backend.catalogue().carried.get())
}

/// `None` unless the register is carried.
pub(crate) fn home(backend: Backend, features: &Features, register: Register) -> Option<Home> {
    let home = if register.is_reserved(features) { Home::Register } else { Home::Variable };
    registers(backend).any(|carried| carried == register).then_some(home)
}

/// The name of a register's variable.
pub(crate) fn variable(register: Register) -> String {
    format!("__isakit_{register}")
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
