//! Runs the definitions' helpers on a hart's `State`: trap entry for a board, and the CSRs for a debugger or a log.

use isakit_ir::{Cell, Halt, InstructionSet, Interpreter, Machine, StateId};
use isakit_mc::machine::hart::{Hart, Register};
use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::{Backend, Trap};

use crate::simulator::{Simulator, System};

/// Far more than a `while` can take before it traps.
const MOST_STEPS: u64 = 1 << 36;

pub(crate) struct Helpers {
    pub set: InstructionSet,
    /// By `StateId`.
    homes: Vec<Option<Register>>,
}

#[derive(Clone, Copy)]
pub(crate) struct HelperId(usize);

/// What a helper has done. Its stores have been made, and the rest waits for [`commit`](Self::commit).
pub(crate) struct Outcome {
    pub value: u64,
    pub target: Option<u64>,
    writes: Vec<(Register, u128)>,
}

struct Surroundings<'a> {
    homes: &'a [Option<Register>],
    hart: &'a Hart,
    memory: &'a mut Memory,
    target: Option<u64>,
}

impl Helpers {
    pub fn new(backend: Backend, hart: &Hart) -> Self {
        let set = InstructionSet::of(backend);
        Self { homes: set.library.world.states.iter().map(|state| hart.state(&state.name)).collect(), set }
    }

    /// The library's comes last, if the user's files have one of the same name.
    pub fn find(&self, name: &str) -> Option<HelperId> {
        self.set.library.helpers.iter().rposition(|helper| helper.name == name).map(HelperId)
    }

    pub fn call(&self, id: HelperId, arguments: &[u64], hart: &Hart, memory: &mut Memory) -> Result<Outcome, Trap> {
        let library = &self.set.library;
        let body = library.helpers[id.0].body.as_ref().ok_or(Trap::NoSemantics)?;
        let arguments: Vec<_> = arguments.iter().map(|&argument| u128::from(argument) & library.xlen.mask()).collect();
        let mut interpreter = Interpreter::new(library, MOST_STEPS);
        let mut machine = Surroundings { homes: &self.homes, hart, memory, target: None };
        let value = interpreter.run(body, &arguments, &mut machine).map_err(|halt| match halt {
            Halt::Trap(trap) => trap,
            Halt::OutOfSteps => Trap::Endless,
        })?;
        let writes = interpreter.written().filter_map(|(cell, value)| Some((machine.register(cell)?, value)));
        Ok(Outcome { value: value as u64, target: machine.target, writes: writes.collect() })
    }

    /// On a board, the helper has machine mode's rights.
    pub fn call_as_machine(&self, helper: &str, arguments: &[u64], simulator: &mut Simulator) -> Option<Outcome> {
        let Simulator { hart, memory, system, .. } = simulator;
        let mode = hart.state("isakit_in_machine").filter(|_| matches!(system, System::Board(_)));
        let mode = mode.map(|register| (register, hart.get(register)));
        mode.into_iter().for_each(|(register, _)| hart.set(register, 1));
        let outcome = self.find(helper).and_then(|it| self.call(it, arguments, hart, memory).ok());
        mode.into_iter().for_each(|(register, old)| hart.set(register, old));
        outcome
    }

    /// The first element of a register file or of a `State` record.
    pub fn home(&self, state: StateId) -> Option<Register> {
        self.homes[state.0]
    }

    /// A bit for each interrupt whose line is set.
    pub fn pending(&self, hart: &Hart) -> u64 {
        let bit =
            |it: &isakit_ir::Interrupt| self.homes[it.line.0].map_or(0, |line| (hart.get(line) as u64) << it.number);
        self.set.library.world.interrupts.iter().map(bit).fold(0, |all, bit| all | bit)
    }
}

impl Outcome {
    pub fn commit(self, hart: &mut Hart) {
        self.writes.into_iter().for_each(|(register, value)| hart.set(register, value));
        hart.head_mut().pc = self.target.unwrap_or(hart.head().pc);
    }
}

impl Surroundings<'_> {
    fn register(&self, cell: Cell) -> Option<Register> {
        Some(self.homes[cell.state.0]?.at(cell.index))
    }
}

impl Machine for Surroundings<'_> {
    fn pc(&self) -> u64 {
        self.hart.head().pc
    }

    fn jump(&mut self, target: u64) {
        self.target = Some(target);
    }

    fn load(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        bytes.copy_from_slice(self.memory.read(address, bytes.len() as u64, Access::READ).ok_or(Trap::Load(address))?);
        Ok(())
    }

    fn store(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        self.memory.edit(address, bytes.len() as u64, Access::DATA).ok_or(Trap::Store(address))?.copy_from_slice(bytes);
        Ok(())
    }

    fn retired(&self) -> u64 {
        self.hart.head().retired
    }

    fn state(&self, cell: Cell) -> Option<u128> {
        Some(self.hart.get(self.register(cell)?))
    }
}
