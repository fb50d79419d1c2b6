//! Keeps the value of a register that one instruction has in its `Defs` and another in its `Uses`.
//!
//! LLVM is free to use that register between the two. So within a function its value lives in a slot on the stack, and
//! is in the register itself at those instructions, at calls and at returns.

use isakit_runtime::dag::Type;

use super::code::{Code, Held, Line};
use crate::builtins::intrinsic::ir_type;
use crate::ir::{Block, Instruction, Operation};
use crate::selection::registers::{Bank, Register};
use crate::selection::target::Target;

pub(super) fn is_carried(target: &Target, register: Register) -> bool {
    register.bank == Bank::Integer && !register.is_reserved(target) && register.is_passed_on(target)
}

fn slot(register: Register) -> String {
    format!("%isakit.{register}")
}

/// What an instruction that uses the register must find there, if it is carried.
pub(super) fn load(target: &Target, register: Register, code: &mut Code) -> Option<Held> {
    is_carried(target, register).then(|| fetch(register, code))
}

fn fetch(register: Register, code: &mut Code) -> Held {
    code.carried.insert(register);
    code.define(code.word_type(), format_args!("load {}, ptr {}", ir_type(code.word_type()), slot(register)))
}

pub(super) fn store(register: Register, value: &Held, code: &mut Code) {
    code.carried.insert(register);
    code.write(format_args!("store {value}, ptr {}", slot(register)), true);
}

/// Makes the slots of a function, and moves each value to and from its register where other code may look.
pub(super) fn keep(blocks: &mut [Block], code: &mut Code) {
    let registers = code.carried.clone();
    // A call overwrites the registers of its arguments, so their values stay in the function.
    let shared: Vec<_> = registers.iter().copied().filter(|register| !(10..18).contains(&register.number)).collect();
    code.location.clear();
    for (index, block) in blocks.iter_mut().enumerate().filter(|_| !registers.is_empty()) {
        let word = ir_type(code.word_type());
        for &register in registers.iter().filter(|_| index == 0) {
            code.write(format_args!("{} = alloca {word}", slot(register)), true);
            take_in(register, code);
        }
        let mut is_leaving = false;
        for instruction in std::mem::take(&mut block.instructions) {
            let is_call = is_foreign_call(&instruction, code);
            for &register in shared.iter().filter(|_| is_call || (instruction.opcode() == "ret" && !is_leaving)) {
                let value = fetch(register, code);
                code.write(format_args!("call void asm sideeffect \"\", \"{{{register}}}\"({value})"), true);
            }
            is_leaving |= instruction.body().starts_with("musttail");
            let goes_on = is_call && instruction.opcode() == "call" && !is_leaving;
            code.lines.push(Line { instruction, is_kept: true });
            shared.iter().filter(|_| goes_on).for_each(|&register| take_in(register, code));
        }
        block.instructions = code.lines.drain(..).map(|line| line.instruction).collect();
    }
}

fn take_in(register: Register, code: &mut Code) {
    let word: Type = code.word_type();
    let value = code.define(word, format_args!("call {} asm sideeffect \"\", \"={{{register}}}\"()", ir_type(word)));
    store(register, &value, code);
}

/// A call of a function, or the user's own inline asm.
fn is_foreign_call(instruction: &Instruction, code: &Code) -> bool {
    let Operation::Call(call) = instruction.operation() else { return false };
    !call.callee.starts_with("@llvm.") && !code.mnemonics.contains_key(instruction.text())
}
