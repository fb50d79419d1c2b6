//! The compiled backend, as the source of the results in the hardware's vectors.

use std::io;

use isakit_generator::{GoldenInput, Reference, Registers};
use isakit_mc::golden::Start;
use isakit_mc::machine::hart::{Hart, Register};
use isakit_mc::machine::memory::Memory;
use isakit_runtime::internal::Stop;
use isakit_runtime::{Backend, Encoding, RawInst};

pub struct Compiled {
    backend: Backend,
    hart: Hart,
    /// The registers and `State` after a reset.
    fresh: Vec<u8>,
    memory: Memory,
    golden: Vec<Start>,
}

impl Compiled {
    pub fn new(backend: Backend, golden: Vec<Start>) -> io::Result<Self> {
        let execution = backend.execution().ok_or(io::ErrorKind::Unsupported)?;
        let (hart, mut fresh) = (Hart::new(execution)?, Vec::new());
        hart.snapshot(&mut fresh);
        Ok(Self { backend, hart, fresh, memory: Memory::new(backend.word_bits())?, golden })
    }

    fn register(&self, number: u8) -> Option<Register> {
        self.hart.find(&format!("x{number}"))
    }

    /// `None` if anything but an integer register is not as after a reset.
    fn input(&self, start: &Start) -> Option<GoldenInput> {
        let number = |register| (0..32).find(|&number| self.register(number) == Some(register));
        let changed =
            start.registers.iter().filter(|&(&register, &value)| self.hart.get_from(&self.fresh, register) != value);
        let registers = changed.map(|(&register, &value)| Some((number(register)?, value as u64)));
        Some(GoldenInput { encoding: start.encoding, registers: registers.collect::<Option<_>>()? })
    }

    /// How many golden results start from a value that no port can give.
    pub fn unusable(&self) -> usize {
        self.golden.iter().filter(|start| self.input(start).is_none()).count()
    }
}

impl Reference for Compiled {
    fn decode(&self, encoding: Encoding) -> Option<RawInst> {
        let decoded = self.backend.decode(encoding.as_bytes()).ok()?;
        (decoded.size == encoding.as_bytes().len()).then_some(decoded.inst)
    }

    fn reset(&mut self) {
        for register in self.hart.changed_since(&self.fresh) {
            self.hart.set(register, self.hart.get_from(&self.fresh, register));
        }
    }

    fn execute(&mut self, encoding: Encoding, registers: &Registers, destination: u8) -> Option<u64> {
        for (&number, &value) in registers {
            self.hart.set(self.register(number)?, value.into());
        }
        let finishes = matches!(self.hart.execute(&mut self.memory, encoding.as_bytes()), Stop::Budget | Stop::Yield);
        self.register(destination).filter(|_| finishes).map(|register| self.hart.get(register) as u64)
    }

    fn golden(&self) -> Vec<GoldenInput> {
        self.golden.iter().filter_map(|start| self.input(start)).collect()
    }
}
