//! Keeps the hardware loops that a signal interrupts, so that its handler can have loops of its own.

use isakit_ir::InstructionSet;
use isakit_ir::hardware_loop::HardwareLoop;
use isakit_mc::machine::hart::{Hart, Register};
use isakit_runtime::Backend;

const SLOT: usize = size_of::<u64>();

/// Empty unless the definitions have a `HardwareLoop`.
#[derive(Default)]
pub struct Loops {
    all: Vec<Register>,
    counts: Vec<Register>,
}

impl Loops {
    pub fn new(backend: Backend, hart: &Hart) -> Self {
        let Some(own) = HardwareLoop::of(backend) else { return Self::default() };
        let states = InstructionSet::of(backend).library.world.states;
        let register = |cell: isakit_ir::Cell| Some(hart.state(&states[cell.state.0].name)?.at(cell.index));
        let counts = own.cells().filter(|cell| cell.state == own.count);
        Self { all: own.cells().filter_map(register).collect(), counts: counts.filter_map(register).collect() }
    }

    pub fn size(&self) -> usize {
        self.all.len() * SLOT
    }

    pub fn saved(&self, hart: &Hart) -> Vec<u8> {
        self.all.iter().flat_map(|&register| (hart.get(register) as u64).to_le_bytes()).collect()
    }

    /// A handler starts with no loop running, and so leaves none if it never returns.
    pub fn stop(&self, hart: &mut Hart) {
        self.counts.iter().for_each(|&count| hart.set(count, 0));
    }

    pub fn restore(&self, saved: &[u8], hart: &mut Hart) {
        for (&register, bytes) in self.all.iter().zip(saved.as_chunks::<SLOT>().0) {
            hart.set(register, u64::from_le_bytes(*bytes).into());
        }
    }
}
