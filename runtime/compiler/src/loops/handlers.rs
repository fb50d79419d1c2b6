//! A function with the attribute `interrupt` saves the hardware loops, if it calls anything or sets one up.

use isakit_runtime::{Backend, PrintOptions};

use super::access::{self, Move, REGISTER};
use crate::ir::{Function, Instruction, Module, Operation, words};
use crate::selection::Meanings;

pub(crate) fn is_handler(module: &Module, function: &Function) -> bool {
    module.attributes(function).contains("\"interrupt\"=")
}

/// Whether [`preserve`] may have anything to do once the module is optimised.
pub(crate) fn are_in(meanings: &Meanings, module: &Module) -> bool {
    module.functions.iter().any(|function| is_handler(module, function))
        && meanings.hardware_loop().is_some_and(|it| !it.is_restored_by_traps)
}

/// Where no instructions can save the loops this does nothing, and the link fails if a handler reaches one.
pub(crate) fn preserve(meanings: &Meanings, module: &mut Module) {
    let Some(hardware) = meanings.hardware_loop().filter(|_| are_in(meanings, module)) else { return };
    let (backend, accesses) = (meanings.backend, access::all(meanings, hardware));
    let (ty, mut saves, mut stops, mut restores) =
        (format!("i{}", backend.word_bits()), Vec::new(), Vec::new(), Vec::new());
    for (index, access) in accesses.iter().enumerate() {
        let (Some(read), Some(write)) = (access.reads.first(), access.writes.first()) else { return };
        let call = |result: &str, own: &Move, constraint: &str, argument: &str| {
            let template = words::quoted(&template(backend, own, hardware.rules.alignment));
            format!("call {result} asm sideeffect {template}, \"{constraint},~{{memory}}\"({argument})")
        };
        let name = format!("%isakit.loop.{index}");
        saves.push(format!("{name} = {}", call(&ty, read, "=r", "")));
        restores.push(call("void", write, "r", &format!("{ty} {name}")));
        // A start or an end must not change while its loop is running.
        stops.extend((access.cell.state == hardware.count).then(|| call("void", write, "r", &format!("{ty} 0"))));
    }
    let mut functions = std::mem::take(&mut module.functions);
    let may_loop = |it: &Function| it.instructions().any(is_call) || super::is_set_up_by(backend, hardware, it);
    for handler in functions.iter_mut().filter(|it| is_handler(module, it) && may_loop(it)) {
        for block in &mut handler.blocks {
            if let Some(exit) = block.instructions.iter().position(|it| it.opcode() == "ret") {
                block.instructions.splice(exit..exit, restores.iter().map(Instruction::new));
            }
        }
        if let Some(entry) = handler.blocks.first_mut() {
            entry.instructions.splice(..0, saves.iter().chain(&stops).map(Instruction::new));
        }
    }
    module.functions = functions;
}

/// The program may have a `memcpy` of its own.
fn is_call(instruction: &Instruction) -> bool {
    match instruction.operation() {
        Operation::Call(call) if call.template.is_some() => {
            call.template.is_some_and(|it| it.contains("call") || it.contains("jal"))
        }
        Operation::Call(call) => !call.callee.starts_with("@llvm.") || call.callee.starts_with("@llvm.mem"),
        _ => matches!(instruction.opcode(), "call" | "invoke"),
    }
}

/// The instruction as inline assembly, with its register as the operand.
fn template(backend: Backend, own: &Move, alignment: u64) -> String {
    let mut text = String::new();
    let _ = backend.print(&own.inst, &PrintOptions::NO_ALIASES, &mut text);
    let names = || backend.instruction(own.inst.opcode).into_iter().flat_map(|it| it.value_names(own.operand));
    let is_register = |word: &str| names().any(|name| name == (word, REGISTER));
    let is_gap = |it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it);
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(is_gap);
        if is_register(word) { format!("${{0}}{}", &piece[word.len()..]) } else { piece.replace('$', "$$") }
    };
    format!(".balign {alignment}\n\t{}", text.split_inclusive(is_gap).map(piece).collect::<String>())
}
