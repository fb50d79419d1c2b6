//! A loaded program: runs the backend, serves its traps, and shows its state.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use isakit_mc::machine::hart::Hart;
use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::internal::Stop;
use isakit_runtime::{Backend, Owner, Trap};

use crate::environment::Environment;
use crate::fault::{Cause, Fault};
use crate::fetched::Fetched;
use crate::linux::{End, Process};
use crate::nearest::Nearest;
use crate::program::{LoadError, Program};
use crate::symbols::{Place, Symbols};

/// Where a run has left the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// The budget is spent, and the program can go on.
    Paused,
    /// The program ended with this status. It runs no further.
    Exited(u8),
    /// An instruction cannot finish. The next run tries it again, unless the cause is a signal or a deadlock.
    Faulted(Box<Fault>),
}

/// Why a register or memory cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccessError {
    /// No register or `State` record has the name.
    #[error("no register has that name")]
    NoSuchRegister,
    /// The value has more bits than the register.
    #[error("the value does not fit the register")]
    TooWide,
    /// Some of the bytes are not mapped.
    #[error("the memory is not mapped")]
    Unmapped,
}

/// How often the instructions with one mnemonic have finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// Their own mnemonic, and never an alias.
    pub mnemonic: &'static str,
    /// Whether the user's own files declare one of them.
    pub is_custom: bool,
    /// How many finished.
    pub count: u64,
}

/// One hart, its memory, and the Linux process around them.
pub struct Simulator {
    pub(crate) backend: Backend,
    pub(crate) hart: Hart,
    pub(crate) memory: Memory,
    process: Process,
    symbols: Symbols,
    /// By opcode, the instructions that trapped and were finished here.
    served: HashMap<usize, u64>,
    pub(crate) end: Option<Status>,
    #[cfg(feature = "jit")]
    pub(crate) jit: Option<isakit_jit::Jit>,
    #[cfg(feature = "jit")]
    pub(crate) compiles: bool,
}

impl Simulator {
    /// Puts a program in fresh memory, with a Linux initial stack, ready to run its first instruction.
    pub fn load(backend: Backend, program: &Program<'_>, environment: Environment) -> Result<Self, LoadError> {
        if program.word_bits != backend.word_bits() {
            return Err(LoadError::Width { program: program.word_bits, backend: backend.word_bits() });
        }
        let execution = backend.execution().ok_or(LoadError::NoSemantics)?;
        let (mut hart, mut memory) =
            isakit_mc::machine::together(execution, program.word_bits).map_err(LoadError::Host)?;
        let process = Process::start(backend, program, environment, &mut hart, &mut memory)?;
        Ok(Self {
            #[cfg(feature = "jit")]
            jit: isakit_jit::Jit::new(backend, &mut hart, &mut memory, isakit_jit::Settings::default()),
            #[cfg(feature = "jit")]
            compiles: true,
            backend,
            hart,
            memory,
            process,
            symbols: program.symbols.clone(),
            served: HashMap::new(),
            end: None,
        })
    }

    /// Runs until the program ends or faults, or exactly `budget` instructions have finished.
    pub fn run(&mut self, mut budget: u64) -> Status {
        self.memory.log_stores(false);
        loop {
            let before = self.instructions();
            let stop = match &self.end {
                Some(end) => return end.clone(),
                None => self.run_hart(budget.min(self.process.time_slice())),
            };
            if let Some(status) = self.settle(stop) {
                return status;
            }
            budget -= self.instructions() - before;
            if budget == 0 {
                return Status::Paused;
            }
        }
    }

    /// Runs one instruction.
    pub fn step(&mut self) -> Status {
        self.run(1)
    }

    /// Serves the reason that the backend came back. `None` says that the program goes on.
    pub(crate) fn settle(&mut self, stop: Stop) -> Option<Status> {
        let pc = self.pc();
        let fetched = if stop == Stop::Budget { None } else { self.fetch() };
        let cause = match (stop, fetched) {
            (Stop::Budget, _) => None,
            (Stop::Trap(Trap::EnvCall), Some(Fetched { word, inst: Some(inst), .. })) => {
                *self.served.entry(inst.opcode).or_default() += 1;
                self.hart.head_mut().retired += 1;
                self.set_pc(pc + word.as_bytes().len() as u64);
                self.process.serve(pc, &mut self.hart, &mut self.memory);
                None
            }
            (Stop::Trap(trap), _) => Some(Cause::Trap(trap)),
            (Stop::Fetch, _) => Some(Cause::Fetch),
            (Stop::Unknown, _) => Some(Cause::Unknown),
        };
        if let Some(cause) = cause {
            let is_caught = self.process.catch(cause, &mut self.hart, &mut self.memory);
            return (!is_caught).then(|| self.fault(cause, pc, fetched));
        }
        self.end = self.process.resume(&mut self.hart, &mut self.memory).map(|end| match end {
            End::Exit(status) => Status::Exited(status),
            End::Killed(cause) => self.fault(cause, pc, fetched),
        });
        self.end.clone()
    }

    pub(crate) fn fetch(&self) -> Option<Fetched> {
        Fetched::at(self.pc(), self.backend, &self.memory)
    }

    fn fault(&self, cause: Cause, pc: u64, fetched: Option<Fetched>) -> Status {
        let word = fetched.map(|fetched| fetched.word);
        let assembly = fetched.and_then(|fetched| fetched.assembly(self.backend));
        let nearest = word.filter(|_| cause == Cause::Unknown).and_then(|word| Nearest::to(word, self.backend));
        Status::Faulted(Box::new(Fault { cause, pc, place: self.place(pc), word, assembly, nearest }))
    }

    /// The address of the next instruction.
    pub fn pc(&self) -> u64 {
        self.hart.head().pc
    }

    /// Sets the address of the next instruction, modulo 2^XLEN.
    pub fn set_pc(&mut self, pc: u64) {
        self.hart.head_mut().pc = pc & (u64::MAX >> (64 - self.backend.word_bits()));
    }

    /// A register under any of its names (`a0`, `x10`, `fa0`), a `State` record, or an element of one (`Table[3]`).
    pub fn register(&self, name: &str) -> Result<u128, AccessError> {
        Ok(self.hart.get(self.hart.find(name).ok_or(AccessError::NoSuchRegister)?))
    }

    /// Writes what [`register`](Self::register) reads. A constant register keeps its value.
    pub fn set_register(&mut self, name: &str, value: u128) -> Result<(), AccessError> {
        let register = self.hart.find(name).ok_or(AccessError::NoSuchRegister)?;
        if u128::BITS - value.leading_zeros() > self.hart.bits(register) {
            return Err(AccessError::TooWide);
        }
        self.hart.set(register, value);
        Ok(())
    }

    /// The bytes at an address, whatever their pages' permissions.
    pub fn memory(&self, address: u64, size: usize) -> Result<&[u8], AccessError> {
        self.memory.read(address, size as u64, Access::NONE).ok_or(AccessError::Unmapped)
    }

    /// Writes bytes, whatever their pages' permissions. Code that is written needs no `fence.i`.
    pub fn set_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), AccessError> {
        let place = self.memory.edit(address, bytes.len() as u64, Access::NONE).ok_or(AccessError::Unmapped)?;
        place.copy_from_slice(bytes);
        Ok(())
    }

    /// The address of one of the program's symbols.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.symbols.address(name)
    }

    /// The symbol that an address lies in.
    pub fn place(&self, address: u64) -> Option<Place> {
        let is_in_program = address < self.process.heap_start() && self.memory(address, 1).is_ok();
        self.symbols.place(address).filter(|_| is_in_program)
    }

    /// The last path that the program was refused because it has no folder, or the path leads out of it.
    pub fn refused_path(&self) -> Option<&std::path::Path> {
        self.process.refused_path()
    }

    /// Why the last write to the host's standard output that failed did so. Few programs look at what `printf` returns.
    pub fn output_error(&self) -> Option<&std::io::Error> {
        self.process.output_error()
    }

    /// How many instructions have finished, each `ecall` among them.
    pub fn instructions(&self) -> u64 {
        self.hart.head().retired
    }

    /// The mnemonics that have run: the custom ones first, and then the most frequent.
    pub fn counts(&mut self) -> Vec<Count> {
        let mut by_mnemonic = BTreeMap::new();
        for instruction in self.backend.instructions() {
            let (opcode, mnemonic) = (instruction.opcode(), instruction.mnemonic());
            let count = self.count(opcode) + self.served.get(&opcode).unwrap_or(&0);
            if count > 0 {
                let entry = by_mnemonic.entry(mnemonic).or_insert(Count { mnemonic, is_custom: false, count: 0 });
                entry.is_custom |= instruction.owner() != Owner::Library;
                entry.count += count;
            }
        }
        let mut counts: Vec<_> = by_mnemonic.into_values().collect();
        counts.sort_by_key(|it| Reverse((it.is_custom, it.count)));
        counts
    }
}
