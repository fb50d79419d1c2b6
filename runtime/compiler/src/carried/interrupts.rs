//! An interrupt handler puts back the registers that it changes, so it puts back their variables too.

use isakit_runtime::dag::Type;

use crate::builtins::intrinsic::ir_type;
use crate::ir::{Instruction, Module};
use crate::register::Register;

pub(super) fn preserve(module: &mut Module, register: Register, ty: Type) {
    let (ty, variable) = (ir_type(ty), super::variable(register));
    let (mut functions, mut is_used) = (std::mem::take(&mut module.functions), false);
    for handler in functions.iter_mut().filter(|it| module.attributes(it).contains("\"interrupt\"=")) {
        let Some(entry) = handler.blocks.first_mut() else { continue };
        let save = format!("%{variable}.saved = load volatile {ty}, ptr @{variable}");
        entry.instructions.insert(0, Instruction::new(save));
        for block in &mut handler.blocks {
            if let Some(exit) = block.instructions.iter().position(|it| it.opcode() == "ret") {
                let restore = format!("store volatile {ty} %{variable}.saved, ptr @{variable}");
                block.instructions.insert(exit, Instruction::new(restore));
            }
        }
        is_used = true;
    }
    module.functions = functions;
    if is_used {
        super::define(module, register);
    }
}
