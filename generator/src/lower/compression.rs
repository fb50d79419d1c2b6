//! A compressed instruction and the one that it stands for, each run on the same registers.

use isakit_ir::{Builder, Comparison, Expr, Rewrite, Width};

use super::machine::argument;
use super::{Lowering, Side, encode, give, operand};
use crate::model::{Compression, Location, Twins};

impl Lowering<'_> {
    /// The wider instruction is the source. `inputs` are the widths of what [`Twins`] lists.
    pub fn compression(&self, compression: &Compression, twins: &Twins, inputs: &[Width]) -> Rewrite {
        let expansion = compression.expansion(self.isa);
        let instruction = |side, slots: &[Expr]| {
            let (id, args) = match side {
                Side::Source => (expansion.to, &expansion.wide),
                Side::Result => (compression.narrow, &expansion.narrow),
            };
            (&self.isa.instructions[id], args.iter().map(|&arg| argument(arg, slots)).collect::<Vec<_>>())
        };
        let guard = |b: &mut Builder, inputs: &[Expr]| {
            for (slot, value) in expansion.slots.iter().zip(inputs) {
                operand::field_of(b, &self.isa.operands.types[slot.ty], value.clone());
            }
            for (instruction, operands) in [Side::Source, Side::Result].map(|side| instruction(side, inputs)) {
                encode(b, self.isa, instruction, &operands);
            }
        };
        let side = |b: &mut Builder, inputs: &[Expr], side| {
            let read = |b: &mut Builder, at: &Location| self.read(b, at.file, argument(at.number, inputs));
            let (registers, states) = inputs[expansion.slots.len()..].split_at(twins.registers.len());
            for (at, value) in twins.registers.iter().zip(registers) {
                self.write(b, at.file, argument(at.number, inputs), value.clone());
            }
            // A constant register cannot hold every value, nor can one register hold two.
            let holds = twins.registers.iter().zip(registers);
            let is_defined = holds.fold(Expr::truth(true), |all, (at, value)| {
                all.and(read(b, at).compare(Comparison::Eq, value.clone()))
            });
            for (&id, value) in twins.states.iter().zip(states) {
                self.write_state(b, id, value.clone());
            }
            b.when(is_defined.clone(), |b| {
                let (instruction, operands) = instruction(side, inputs);
                instruction.behaviour.iter().for_each(|behaviour| self.execute(b, behaviour, &operands));
            });
            let written: Vec<_> = twins.written.iter().map(|at| read(b, at)).collect();
            give(b, written.into_iter().chain(twins.assigned.iter().map(|&id| self.read_state(id))));
            is_defined
        };
        self.rewrite(inputs, guard, side)
    }
}
