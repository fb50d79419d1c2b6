//! What keeps hardware loops right, whoever has written them. Selection makes them from C, in `selection/late/loops/`.
//!
//! Each object is held against the record's [`rules`]. Compiled [`handlers`] of interrupts save the loops, by the
//! instructions that have [`access`] to them, and a linked program's other [`traps`] must not lose one.

mod access;
pub(crate) mod handlers;
pub(crate) mod rules;
mod section;
pub(crate) mod traps;

use isakit_ir::hardware_loop::HardwareLoop;
use isakit_runtime::Backend;

use crate::encoding::inline_asm;
use crate::ir::Function;
use crate::register::{Bank, Register};

/// The bytes of a standard instruction. A shorter one is compressed.
pub(crate) const UNCOMPRESSED: u64 = 4;

/// Whether an operand names the integer registers.
pub(crate) fn takes_integers(backend: Backend, opcode: usize, operand: usize) -> bool {
    let mut names = backend.instruction(opcode).into_iter().flat_map(|it| it.value_names(operand));
    names.any(|(name, _)| Register::named(backend, name).is_some_and(|it| it.bank == Bank::Integer))
}

/// Whether a function's inline assembly has an instruction that sets up a loop.
pub(crate) fn is_set_up_by(backend: Backend, hardware: &HardwareLoop, function: &Function) -> bool {
    let templates = function.instructions().filter_map(|it| Some(&it.text()[inline_asm::template(it)?]));
    templates.flat_map(inline_asm::statements).any(|statement| {
        let mut spellings = backend.spellings().filter(|(mnemonic, _)| statement.is(mnemonic));
        spellings.any(|(_, instruction)| hardware.setups.iter().any(|it| it.opcode == instruction.opcode()))
    })
}
