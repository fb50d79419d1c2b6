//! Registers that carry a value from one instruction's `Defs` to another's `Uses`, which no operand shows to a compiler.

use super::riscv::{self, Bank};
use crate::model::{Instruction, IntrinsicId, Isa, Register, RegisterId};

/// Whether one instruction writes it, and one reads it.
pub(super) fn is_carried(isa: &Isa, register: &Register) -> bool {
    let has = |ids: &[RegisterId]| ids.iter().any(|&id| riscv::overlap(isa, register, &isa.operands.registers[id]));
    !register.is_constant
        && isa.instructions.iter().any(|it| has(&it.uses))
        && isa.instructions.iter().any(|it| has(&it.defs))
}

/// The registers for whose sake an instruction must be neither moved nor deleted.
pub(super) fn registers<'a>(isa: &'a Isa, instruction: &'a Instruction) -> impl Iterator<Item = &'a Register> {
    let register = |&id: &RegisterId| &isa.operands.registers[id];
    let read = instruction.uses.iter().map(register).filter(|it| !it.is_constant);
    read.chain(instruction.defs.iter().map(register).filter(|it| is_carried(isa, it)))
}

/// The same, for all that a call can become.
pub(super) fn of_intrinsic(isa: &Isa, id: IntrinsicId) -> impl Iterator<Item = &Register> {
    let patterns = isa.patterns.iter().filter(move |pattern| pattern.from.calls(id));
    patterns.flat_map(|pattern| pattern.to.instructions()).flat_map(|(id, _)| registers(isa, &isa.instructions[id]))
}

/// What the user must do for `name`, a builtin or an intrinsic, if a compiler would put its own values in such a register.
pub(super) fn warning(isa: &Isa, id: IntrinsicId, name: &str) -> Option<String> {
    let known = of_intrinsic(isa, id).filter(|it| it.file.is_some_and(|file| Bank::of(isa, file).is_some()));
    let halves = known.flat_map(|register| riscv::halves(isa, register));
    let taken = halves.filter(|half| riscv::cost(half).is_some()).filter_map(|half| half.spellings.last());
    let flags: std::collections::BTreeSet<_> = taken.map(|register| format!("-ffixed-{register}")).collect();
    let flags = Vec::from_iter(flags).join(" ");
    (!flags.is_empty()).then(|| {
        format!(
            "`{name}` has a value in an implicit register, which the compiler must leave alone: compile with `{flags}`"
        )
    })
}
