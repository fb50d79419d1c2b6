//! Registers that are read or written by name: in `Uses` and `Defs`, and in a Pat's result.

use std::collections::BTreeSet;

use super::{Instruction, InstructionId, Isa, Operands, Pattern, Produced, Property, Register, RegisterId};

impl Operands {
    /// The register itself, or for one of several parts, those.
    pub fn whole_registers(&self, id: RegisterId) -> Vec<RegisterId> {
        match &self.registers[id].parts[..] {
            parts @ [_, _, ..] => parts.iter().flat_map(|&part| self.whole_registers(part)).collect(),
            _ => vec![id],
        }
    }

    /// The `AsmName`s of those, which `F3_F` and `F3_D` have in common.
    fn asm_names(&self, id: RegisterId) -> impl Iterator<Item = &str> {
        self.whole_registers(id).into_iter().map(|id| self.registers[id].asm_name())
    }
}

impl Register {
    pub fn asm_name(&self) -> &str {
        self.spellings.last().map_or("", String::as_str)
    }
}

impl Instruction {
    fn is_call(&self) -> bool {
        self.flags.properties.has(Property::Call)
    }

    fn is_return(&self) -> bool {
        self.flags.properties.has(Property::Return)
    }
}

impl Isa {
    /// The instructions that have `Uses` or `Defs`.
    pub fn implying(&self) -> impl Iterator<Item = InstructionId> {
        self.instructions
            .iter_enumerated()
            .filter(|(_, it)| !it.uses.is_empty() || !it.defs.is_empty())
            .map(|(id, _)| id)
    }
}

impl Pattern {
    /// The registers that its result names as operands.
    pub fn named_operands(&self) -> impl Iterator<Item = RegisterId> {
        let inputs = self.to.instructions().into_iter().flat_map(|(_, inputs)| inputs);
        inputs.filter_map(|input| if let Produced::Register(id) = input { Some(*id) } else { None })
    }
}

/// The registers that carry a value: a custom instruction writes each by name, and something reads it by name.
#[derive(Debug, Default)]
pub(crate) struct Carried(BTreeSet<String>);

impl Carried {
    pub fn new(operands: &Operands, instructions: &[Instruction], patterns: &[Pattern]) -> Self {
        let custom = || instructions.iter().filter(|instruction| !instruction.place.is_in_library());
        let names = |ids: &mut dyn Iterator<Item = RegisterId>| -> BTreeSet<&str> {
            ids.filter(|&id| !operands.registers[id].is_constant).flat_map(|id| operands.asm_names(id)).collect()
        };
        // A return address is the calling convention's to keep.
        let (writers, readers) = (custom().filter(|it| !it.is_call()), custom().filter(|it| !it.is_return()));
        let written = names(&mut writers.flat_map(|it| &it.defs).copied());
        let named = patterns.iter().flat_map(Pattern::named_operands);
        let read = names(&mut readers.flat_map(|it| &it.uses).copied().chain(named));
        Self(written.intersection(&read).map(|&name| name.to_owned()).collect())
    }

    /// Whether some of a register is carried.
    pub fn has(&self, operands: &Operands, id: RegisterId) -> bool {
        operands.asm_names(id).any(|name| self.0.contains(name))
    }

    /// The same for a register that is no pair.
    pub fn has_whole(&self, register: &Register) -> bool {
        self.0.contains(register.asm_name())
    }
}
