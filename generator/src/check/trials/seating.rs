//! Chooses registers for the instructions of a pattern's result. Values move between them, as a compiler's copies do.

use std::collections::BTreeSet;

use super::Planner;
use crate::model::{Arg, Class, FileId, Input, Instruction, Pattern, Produced, RegisterId, Seat, Seating, Storage};

/// A register that holds a value of its own, by its file and number.
type Cell = (FileId, i64);

impl Planner<'_, '_> {
    /// The registers in `named` are chosen last, since some pattern reads or writes them by name.
    pub(super) fn seatings(&self, pattern: &Pattern, named: &BTreeSet<RegisterId>) -> Result<Vec<Seating>, String> {
        let named: Vec<_> = named.iter().flat_map(|&id| self.cells_of(id)).collect();
        let seat = |(id, inputs)| {
            let instruction: &Instruction = &self.instructions[id];
            if instruction.behaviour.is_none() {
                return Err(format!("`{}` has no `Semantics`", instruction.name));
            }
            self.seating(instruction, inputs, &named).ok_or_else(|| {
                format!("the operands of `{}` cannot each have a register of their own", instruction.name)
            })
        };
        pattern.to.instructions().into_iter().map(seat).collect()
    }

    /// The operands of a pattern's result whose registers a compiler chooses, and whose numbers the semantics read.
    pub(super) fn numbered_seats(&self, pattern: usize) -> Vec<Seat> {
        let mut seats = Vec::new();
        for (position, (id, inputs)) in self.patterns[pattern].to.instructions().into_iter().enumerate() {
            let instruction = &self.instructions[id];
            let Some(behaviour) = &instruction.behaviour else { continue };
            let fixed = self.fixed_seats(instruction, inputs);
            for (index, input) in behaviour.inputs.iter().enumerate() {
                if let Input::Number(Arg::Slot(operand)) = *input
                    && fixed[operand].is_none()
                    && self.operands.types[instruction.operands[operand].ty]
                        .class()
                        .is_some_and(|it| it.numbers.len() > 1)
                    && behaviour.semantics.body.reads(index)
                {
                    seats.push(Seat { pattern, position, instruction: id, operand });
                }
            }
        }
        seats
    }

    /// Those of the registers that the pattern names.
    fn fixed_seats(&self, instruction: &Instruction, inputs: &[Produced]) -> Seating {
        let mut seats = vec![None; instruction.operands.len()];
        for (input, port) in inputs.iter().zip(&instruction.inputs) {
            // A tied operand is written too, so it gets a copy.
            if let Produced::Register(register) = input
                && port.operand >= instruction.outputs.len()
            {
                seats[port.operand] = Some(self.operands.registers[*register].number);
            }
        }
        seats
    }

    fn seating(&self, instruction: &Instruction, inputs: &[Produced], named: &[Cell]) -> Option<Seating> {
        let class = |operand: usize| self.operands.types[instruction.operands[operand].ty].class();
        let mut seats = self.fixed_seats(instruction, inputs);
        let cells_of = |ids: &[RegisterId]| ids.iter().flat_map(|&id| self.cells_of(id)).collect::<Vec<_>>();
        let (mut read, mut written) = (Vec::new(), cells_of(&instruction.defs));
        let mut open: Vec<_> = (0..seats.len()).filter_map(|operand| Some((operand, class(operand)?))).collect();
        open.sort_by_key(|&(operand, class)| (seats[operand].is_none(), class.numbers.len()));
        for (operand, class) in open {
            let is_read = instruction.inputs.iter().any(|port| port.operand == operand);
            let is_written = operand < instruction.outputs.len();
            // Inputs are all read first, so at a pinch an output can share a register with one.
            let needed = [if is_read { &read[..] } else { &[] }, if is_written { &written[..] } else { &[] }];
            let number = seats[operand]
                .or_else(|| self.free(class, &[&read, &written, named]))
                .or_else(|| self.free(class, &needed))
                .or_else(|| class.numbers.first().copied().filter(|_| !is_read && class.numbers.len() == 1))?;
            seats[operand] = Some(number);
            let cells = self.cells(class.file, number);
            read.extend(cells.iter().filter(|_| is_read));
            written.extend(cells.iter().filter(|_| is_written));
        }
        Some(seats)
    }

    fn free(&self, class: &Class, taken: &[&[Cell]]) -> Option<i64> {
        let is_free = |cell: &Cell| taken.iter().all(|cells| !cells.contains(cell));
        class.numbers.iter().copied().find(|&number| {
            self.operands.register(class.file, number).is_some_and(|register| !register.is_constant)
                && self.cells(class.file, number).iter().all(is_free)
        })
    }

    fn cells_of(&self, id: RegisterId) -> Vec<Cell> {
        let register = &self.operands.registers[id];
        register.file.map_or(Vec::new(), |file| self.cells(file, register.number))
    }

    fn cells(&self, file: FileId, number: i64) -> Vec<Cell> {
        match self.operands.files[file].storage {
            Storage::Own => vec![(file, number)],
            Storage::Inside { home, .. } => self.cells(home, number),
            Storage::Parts(_) => {
                let parts = self.operands.register(file, number).into_iter().flat_map(|register| &register.parts);
                parts.flat_map(|&part| self.cells_of(part)).collect()
            }
        }
    }
}
