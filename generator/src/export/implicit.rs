//! Registers that an instruction reads or writes by name, which no operand shows to a compiler.

use super::riscv::{self, Duty};
use crate::model::{Instruction, Isa, Pattern, Produced, Register, RegisterId};

/// What some instructions do to such registers. A pair stands as its halves, and a constant register not at all.
#[derive(Default)]
pub(super) struct Implicit<'a> {
    pub reads: Vec<&'a Register>,
    /// Those that are written for an instruction to read.
    pub writes: Vec<&'a Register>,
    /// Those that are written, and that nothing reads.
    pub clobbers: Vec<&'a Register>,
}

fn halves(isa: &Isa, ids: impl IntoIterator<Item = RegisterId>) -> Vec<&Register> {
    let all = ids.into_iter().map(|id| &isa.operands.registers[id]).filter(|it| !it.is_constant);
    all.flat_map(|register| riscv::halves(isa, register)).collect()
}

fn fixed(inputs: &[Produced]) -> impl Iterator<Item = RegisterId> {
    inputs.iter().filter_map(|input| if let Produced::Register(id) = input { Some(*id) } else { None })
}

pub(super) fn is_among(isa: &Isa, register: &Register, others: &[&Register]) -> bool {
    others.iter().any(|other| riscv::overlap(isa, register, other))
}

/// Each once, in their order.
pub(super) fn distinct<'a>(isa: &Isa, registers: impl IntoIterator<Item = &'a Register>) -> Vec<&'a Register> {
    let mut found = Vec::new();
    for register in registers {
        found.extend((!is_among(isa, register, &found)).then_some(register));
    }
    found
}

impl<'a> Implicit<'a> {
    /// `operands` are the registers that a Pat gives it by name.
    pub fn of(isa: &'a Isa, instruction: &Instruction, operands: impl Iterator<Item = RegisterId>) -> Self {
        let written = halves(isa, instruction.defs.iter().copied());
        let (writes, clobbers) = written.into_iter().partition(|register| isa.carried.has_whole(register));
        Self { reads: halves(isa, instruction.uses.iter().copied().chain(operands)), writes, clobbers }
    }

    pub fn of_patterns<'p>(isa: &'a Isa, patterns: impl IntoIterator<Item = &'p Pattern>) -> Self {
        let mut all = Self::default();
        for (id, inputs) in patterns.into_iter().flat_map(|pattern| pattern.to.instructions()) {
            let Self { reads, writes, clobbers } = Self::of(isa, &isa.instructions[id], fixed(inputs));
            all.reads.extend(reads);
            all.writes.extend(writes);
            all.clobbers.extend(clobbers);
        }
        all
    }

    /// Whether a value passes through one, so that the instructions must be neither moved nor deleted.
    pub fn carries(&self) -> bool {
        !self.reads.is_empty() || !self.writes.is_empty()
    }

    /// Those in which a compiler must put no value of its own.
    pub fn reserved(&self, isa: &Isa) -> impl Iterator<Item = &'a Register> {
        let all = self.reads.iter().chain(&self.writes).copied();
        all.filter(|register| riscv::is_standard(isa, register) && Duty::of(register).is_none())
    }

    /// Why no compiler can reserve them, if that is so.
    pub fn refusal(&self, isa: &Isa) -> Option<String> {
        let reads = self.reads.iter().filter(|register| Duty::of(register) != Some(Duty::Pointer));
        let mut all = reads.chain(&self.writes).filter(|register| riscv::is_standard(isa, register));
        all.find_map(|register| Some(cannot_keep(register, Duty::of(register)?.in_words())))
    }
}

/// `duty` reads on from "which".
pub(super) fn cannot_keep(register: &Register, duty: &str) -> String {
    format!("it keeps a value in {}, which {duty}; keep the value in a `State`", riscv::in_words(register))
}
