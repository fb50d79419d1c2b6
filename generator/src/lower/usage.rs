//! An instruction as a pipeline sees it: its registers, and what kind it is.

use isakit_ir::timing::{Flow, Input, Seat, Usage};

use super::Lowering;
use crate::model::{self, Arg, Instruction, Location, Port, Storage};

impl Lowering<'_> {
    pub(super) fn usage(&self, instruction: &Instruction) -> Usage {
        let Some(behaviour) = &instruction.behaviour else {
            return Usage { delay: instruction.latency.unwrap_or(1) - 1, ..Usage::default() };
        };
        let (body, effects) = (&behaviour.semantics.body, &behaviour.semantics.effects);
        let read = behaviour.inputs.iter().enumerate().filter(|&(index, _)| body.reads(index));
        let read = read.filter_map(|(_, it)| if let model::Input::Register(at) = *it { Some(at) } else { None });
        let mut reads: Vec<_> = read.flat_map(|at| self.seats(at)).collect();
        reads.dedup();
        let flow = match (effects.jumps, behaviour.semantics.always_leaves()) {
            (false, _) => Flow::Next,
            (true, false) => Flow::Branch,
            (true, true) if reads.is_empty() => Flow::Jump,
            (true, true) => Flow::IndirectJump,
        };
        // Beside a loaded value, a register that is both read and written is a pointer that advances.
        let is_loaded = |seat: &Seat| effects.loads && (behaviour.outputs.len() == 1 || !reads.contains(seat));
        let written = behaviour.outputs.iter().flat_map(|&at| self.seats(at));
        let mut writes: Vec<_> = written.map(|seat| (seat, is_loaded(&seat))).collect();

        let is_users = |state: &&isakit_ir::StateId| !self.library.world.states[state.0].name.starts_with("isakit_");
        let whole = |&state| Seat { state, operand: None, number: 0 };
        reads.extend(effects.reads.iter().filter(is_users).map(whole));
        writes.extend(effects.assigns.iter().filter(is_users).map(|state| (whole(state), effects.loads)));

        let is_standard = self.isa.modules[instruction.module].in_library;
        let usual = instruction.usual_latency + u32::from(effects.loads && is_standard && behaviour.outputs.len() == 1);
        Usage {
            latency: instruction.latency,
            delay: instruction.latency.unwrap_or(usual) - 1,
            flow,
            loads: effects.loads,
            stores: effects.stores,
            is_ordered: effects.is_ordered,
            reads,
            writes,
            inputs: instruction.inputs.iter().take(2).filter_map(|port| self.input(instruction, port)).collect(),
        }
    }

    fn input(&self, instruction: &Instruction, port: &Port) -> Option<Input> {
        let Some(class) = self.isa.operands.types[instruction.operands[port.operand].ty].class() else {
            return Some(Input::Immediate(port.operand));
        };
        self.seats(Location { file: class.file, number: Arg::Slot(port.operand) }).first().copied().map(Input::Register)
    }

    /// The registers with storage of their own that hold one. The parts of a wider one are taken to be consecutive.
    fn seats(&self, at: Location) -> Vec<Seat> {
        let files = &self.isa.operands.files;
        match files[at.file].storage {
            Storage::Own => Vec::from_iter(self.banks[at.file].map(|state| match at.number {
                Arg::Slot(operand) => Seat { state, operand: Some(operand), number: 0 },
                Arg::Fixed(number) => Seat { state, operand: None, number: number as usize },
            })),
            Storage::Inside { home, .. } => self.seats(Location { file: home, ..at }),
            Storage::Parts(home) => {
                let (first, count) =
                    (self.seats(Location { file: home, ..at }), files[at.file].width.bits() / files[home].width.bits());
                (0..count as usize)
                    .flat_map(|part| first.iter().map(move |it| Seat { number: it.number + part, ..*it }))
                    .collect()
            }
        }
    }
}
