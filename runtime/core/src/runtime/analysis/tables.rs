//! The tables that a generated crate has for analysis, and the functions that its methods call.

use core::fmt;

use super::super::assembly::form::Arg;
use super::super::assembly::print::{pad, PrintOptions};
use super::super::isa::description::{Isa, RawInst};
use super::{Effects, Flow, OperandValue, Register, UnknownEffects, UnknownRegister};

/// The registers of all the classes that share any.
pub struct RegisterFile {
    pub name: &'static str,
    /// In order of number.
    pub members: &'static [Member],
}

/// A register as assembly names it.
pub struct Member {
    pub number: usize,
    /// The first is printed.
    pub names: &'static [&'static str],
    /// Where its value is kept, from the low end.
    pub storage: &'static [&'static Register],
}

/// A register, by a number that is fixed or is one of the instruction's operands.
pub struct Location(pub &'static RegisterFile, pub Arg);

/// Gives a branch's target, from its address and its operands.
pub type Target = fn(i64, &[i64]) -> u64;

/// What an instruction's semantics do. Instructions that differ only in what they compute share one.
pub struct Behaviour {
    pub reads: &'static [Location],
    pub writes: &'static [Location],
    pub state_reads: &'static [&'static str],
    pub state_writes: &'static [&'static str],
    pub loads: bool,
    pub stores: bool,
    pub has_side_effects: bool,
    pub may_trap: bool,
    pub flow: Flow,
    pub target: Option<Target>,
}

/// What is known of an instruction beside its syntax and its encoding.
pub struct Summary {
    /// For each operand, its file if it is a register.
    pub files: &'static [Option<&'static RegisterFile>],
    /// The positions of the operands that are in `ins`.
    pub inputs: &'static [usize],
    /// `None` if it has no `Semantics`.
    pub behaviour: Option<Behaviour>,
}

/// An instruction set, with a summary for each opcode.
pub struct Analysis {
    pub isa: &'static Isa,
    pub summaries: &'static [&'static Summary],
}

impl RegisterFile {
    /// The file has a register of this number, since the caller has it from the file's enum.
    fn member(&self, number: usize) -> &'static Member {
        let position = self.members.binary_search_by_key(&number, |member| member.number);
        &self.members[position.expect("the file has this register")]
    }

    pub fn storage(&self, number: usize) -> impl Iterator<Item = Register> + Clone {
        self.member(number).storage.iter().map(|&&register| register)
    }

    pub fn display(&self, number: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.member(number).names[0])
    }

    /// The number of the register that has this name, in any case.
    pub fn parse(&self, text: &str) -> Result<usize, UnknownRegister> {
        let is_named = |member: &&Member| member.names.iter().any(|name| name.eq_ignore_ascii_case(text));
        self.members.iter().find(is_named).map(|member| member.number).ok_or(UnknownRegister { file: self.name })
    }
}

impl Analysis {
    /// One legal instruction for each opcode.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = RawInst> + Clone {
        let isa = self.isa;
        isa.instructions.iter().map(move |&own| RawInst { opcode: own.opcode, operands: isa.example(own) })
    }

    pub fn effects(&self, inst: RawInst) -> Result<Effects, UnknownEffects> {
        self.isa.encode(&inst).map_err(UnknownEffects::Operands)?;
        let mnemonic = self.isa.instructions[inst.opcode].form.mnemonic;
        let behaviour = self.summaries[inst.opcode].behaviour.as_ref();
        Ok(Effects { behaviour: behaviour.ok_or(UnknownEffects::NoSemantics { mnemonic })?, operands: inst.operands })
    }

    pub fn operands(&self, inst: RawInst) -> impl ExactSizeIterator<Item = OperandValue> + Clone {
        let (instruction, summary) = (self.isa.instructions[inst.opcode], self.summaries[inst.opcode]);
        instruction.form.operands.iter().enumerate().map(move |(position, operand)| OperandValue {
            operand,
            file: summary.files[position],
            value: inst.operands[position],
            is_input: summary.inputs.contains(&position),
            is_output: position < instruction.outputs,
        })
    }

    pub fn display(&self, inst: RawInst, options: PrintOptions) -> impl fmt::Display {
        Assembly { isa: self.isa, inst, options }
    }
}

struct Assembly {
    isa: &'static Isa,
    inst: RawInst,
    options: PrintOptions,
}

impl fmt::Display for Assembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, |out| self.isa.print(&self.inst, &self.options, out))
    }
}
