//! Which of the user's instructions and operand bits the golden lines exercise.

use std::collections::{HashMap, HashSet};

use isakit_runtime::{Backend, Instruction, Owner};

use crate::Field;

/// The bits that golden lines have shown, gathered over any number of files.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    by_opcode: HashMap<usize, Seen>,
    with_result: HashSet<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    zeros: u64,
    ones: u64,
}

/// Something of the user's that no golden line vouches for.
#[derive(Clone)]
pub enum Gap {
    /// An instruction with no golden line.
    Instruction(Instruction),
    /// The operand bits of an instruction that were never seen as both 0 and 1.
    Bits(Instruction, Vec<Field>),
    /// An instruction with no golden result.
    Result(Instruction),
}

impl Coverage {
    /// Counts the `checked` bits of a word that a golden line has passed with.
    pub(crate) fn record(&mut self, opcode: usize, word: u64, checked: u64) {
        let seen = self.by_opcode.entry(opcode).or_default();
        seen.zeros |= !word & checked;
        seen.ones |= word & checked;
    }

    pub(crate) fn record_result(&mut self, opcode: usize) {
        self.with_result.insert(opcode);
    }

    /// Adds what another file has shown.
    pub fn merge(&mut self, other: &Self) {
        self.with_result.extend(&other.with_result);
        for (&opcode, other) in &other.by_opcode {
            let seen = self.by_opcode.entry(opcode).or_default();
            seen.zeros |= other.zeros;
            seen.ones |= other.ones;
        }
    }

    /// What is left unexercised, by opcode.
    pub fn gaps(&self, backend: Backend) -> impl Iterator<Item = Gap> {
        let own = move || backend.instructions().filter(|instruction| instruction.owner() == Owner::User);
        let results = own().filter(|instruction| !self.with_result.contains(&instruction.opcode())).map(Gap::Result);
        let bits = own().filter_map(|instruction| {
            let Some(seen) = self.by_opcode.get(&instruction.opcode()) else {
                return Some(Gap::Instruction(instruction));
            };
            let operand_bits = instruction.operands().fold(0, |bits, operand| bits | operand.bits());
            let missed = operand_bits & !instruction.fixed_bits() & !(seen.zeros & seen.ones);
            (missed != 0).then(|| Gap::Bits(instruction, Field::split(instruction, missed)))
        });
        bits.chain(results)
    }
}
