//! A loaded program: how it starts and runs, and its state.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use isakit_mc::board::{Board, Machine};
use isakit_mc::machine::hart::{Hart, Site};
use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::{Backend, Owner, Trap};

use crate::board::{Platform, semihosting};
use crate::environment::Environment;
use crate::fault::{Cause, Fault};
use crate::fetched::Fetched;
use crate::linux::Process;
use crate::program::{LoadError, Program};
use crate::symbols::{Place, Symbols};
use crate::timing::Pipeline;
use crate::turn::Entered;
use crate::watch::Watch;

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
    /// Whether one of them is a vendor's or the user's own.
    pub is_custom: bool,
    /// How many finished.
    pub count: u64,
}

pub(crate) enum System {
    Linux(Box<Process>),
    Board(Box<Platform>),
}

/// One hart, its memory, and the Linux process or the board around them.
pub struct Simulator {
    pub(crate) backend: Backend,
    pub(crate) hart: Hart,
    pub(crate) memory: Memory,
    pub(crate) system: System,
    pub(crate) watch: Watch,
    pub(crate) entered: Option<Entered>,
    is_laid_out_as_firmware: bool,
    symbols: Symbols,
    /// The instructions that trapped and were finished here.
    pub(crate) served: HashMap<Site, u64>,
    pub(crate) pipeline: Option<Box<Pipeline>>,
    pub(crate) end: Option<Status>,
    #[cfg(feature = "jit")]
    pub(crate) jit: Option<isakit_jit::Jit>,
    #[cfg(feature = "jit")]
    pub(crate) compiles: bool,
}

impl Simulator {
    /// Puts a program in fresh memory, with a Linux initial stack unless it has a board, ready to run its first instruction.
    pub fn load(backend: Backend, program: &Program<'_>, mut environment: Environment) -> Result<Self, LoadError> {
        if program.word_bits != backend.word_bits() {
            return Err(LoadError::Width { program: program.word_bits, backend: backend.word_bits() });
        }
        let execution = backend.execution().ok_or(LoadError::NoSemantics)?;
        let (mut hart, mut memory) =
            isakit_mc::machine::together(execution, program.word_bits).map_err(LoadError::Host)?;
        hart.head_mut().rules.aligns_accesses = environment.aligns_accesses;
        let system = match environment.board.take() {
            None => System::Linux(Box::new(Process::start(backend, program, environment, &mut hart, &mut memory)?)),
            Some(board) => {
                System::Board(Box::new(Platform::start(backend, &board, program, environment, &mut hart, &mut memory)?))
            }
        };
        Ok(Self {
            #[cfg(feature = "jit")]
            jit: isakit_jit::Jit::new(backend, &mut hart, &mut memory, isakit_jit::Settings::default()),
            #[cfg(feature = "jit")]
            compiles: true,
            backend,
            hart,
            memory,
            system,
            watch: Watch::default(),
            entered: None,
            is_laid_out_as_firmware: program.is_laid_out_as_firmware(),
            symbols: program.symbols.clone(),
            served: HashMap::new(),
            pipeline: None,
            end: None,
        })
    }

    /// Runs until the program ends or faults, or exactly `budget` instructions have finished.
    pub fn run(&mut self, mut budget: u64) -> Status {
        self.trace_accesses(false);
        let status = loop {
            let before = self.instructions();
            match (budget > 0).then(|| self.turn(budget)) {
                None => break self.end.clone().unwrap_or(Status::Paused),
                Some(Some(status)) => break status,
                Some(None) => budget -= self.instructions() - before,
            }
        };
        self.flush_console();
        status
    }

    /// Runs one instruction.
    pub fn step(&mut self) -> Status {
        self.run(1)
    }

    pub(crate) fn flush_console(&mut self) {
        if let System::Board(board) = &mut self.system {
            board.bus.host.flush();
        }
    }

    pub(crate) fn fetch(&self) -> Option<Fetched> {
        Fetched::at(self.pc(), self.backend, &self.memory)
    }

    /// The address of the next instruction.
    pub fn pc(&self) -> u64 {
        self.hart.head().pc
    }

    /// Sets the address of the next instruction, modulo 2^XLEN.
    pub fn set_pc(&mut self, pc: u64) {
        let pc = pc & (u64::MAX >> (64 - self.backend.word_bits()));
        if let System::Board(board) = &self.system
            && pc != self.pc()
        {
            board.wake(&mut self.hart);
            self.entered = None;
        }
        self.hart.head_mut().pc = pc;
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
        let is_in_heap = matches!(&self.system, System::Linux(process) if address >= process.heap_start());
        let is_in_program = !is_in_heap && self.memory(address, 1).is_ok();
        self.symbols.place(address).filter(|_| is_in_program)
    }

    /// The last path that the program was refused because it has no folder, or the path leads out of it.
    pub fn refused_path(&self) -> Option<&std::path::Path> {
        match &self.system {
            System::Linux(process) => process.refused_path(),
            System::Board(board) => board.bus.host.paths.refused.as_deref(),
        }
    }

    /// Whether the program has no board, and seems by its layout or by this fault to have been built for one.
    pub fn lacks_board(&self, fault: Option<&Fault>) -> bool {
        let is_telling = |fault: &Fault| match fault.cause {
            Cause::Trap(Trap::Breakpoint) => semihosting::is_call(fault.pc, &self.memory),
            Cause::Trap(Trap::Illegal) => fault.assembly.as_deref().is_some_and(|text| {
                text == "mret" || text.starts_with("csr") && [" m", " pmp"].iter().any(|start| text.contains(start))
            }),
            Cause::Trap(Trap::Load(address) | Trap::Store(address)) => Board::new(Machine::Virt).has_device(address),
            _ => false,
        };
        matches!(self.system, System::Linux(_)) && (self.is_laid_out_as_firmware || fault.is_some_and(is_telling))
    }

    /// Why the last write to the host's standard output that failed did so. Few programs look at what `printf` returns.
    pub fn output_error(&self) -> Option<&std::io::Error> {
        match &self.system {
            System::Linux(process) => process.output_error(),
            System::Board(board) => board.bus.host.files.output_error.as_ref(),
        }
    }

    /// How many instructions have finished, each call to the host among them.
    pub fn instructions(&self) -> u64 {
        self.hart.head().retired
    }

    /// The mnemonics that have run: the custom ones first, and then the most frequent.
    pub fn counts(&mut self) -> Vec<Count> {
        let (mut by_mnemonic, mut others) = (BTreeMap::new(), HashMap::<_, u64>::new());
        let sites = self.compiled_sites().into_iter().chain(self.served.clone());
        sites.for_each(|(site, count)| *others.entry(site.opcode).or_default() += count);
        for instruction in self.backend.instructions() {
            let (opcode, mnemonic) = (instruction.opcode(), instruction.mnemonic());
            let count = self.hart.count(opcode) + others.get(&opcode).unwrap_or(&0);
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
