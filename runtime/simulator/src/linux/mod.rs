//! The Linux process around the hart: its state, how it enters and leaves a system call, and when signals take effect.

pub mod call;
pub mod descriptors;
mod dispatch;
mod handlers;
mod listing;
mod loops;
mod mappings;
mod modes;
mod open_file;
pub mod open_flags;
pub mod paths;
pub mod signal;
mod signals;
mod stack;
mod status;
mod system;
mod terminal;
mod time;
mod waiting;

use std::io;
use std::path::Path;

use isakit_mc::machine::hart::{Hart, Register};
use isakit_mc::machine::memory::Memory;
use isakit_runtime::Backend;

use crate::environment::Environment;
use crate::fault::Cause;
use crate::program::{LoadError, Program};
use call::{Call, Errno};
use descriptors::Descriptors;
use handlers::Handlers;
use mappings::Mappings;
use paths::Paths;
use signal::{Sender, SignalInfo};
use signals::{ActionFlags, Signals};
use time::Clocks;
use waiting::Waiter;

pub enum End {
    Exit(u8),
    Killed(Cause),
}

/// How a process ends whose handler has no frame.
const NO_FRAME: End = End::Killed(Cause::Signal(signal::SEGV));

pub struct Process {
    number: Register,
    arguments: [Register; 6],
    word_size: usize,
    descriptors: Descriptors,
    paths: Paths,
    mappings: Mappings,
    clocks: Clocks,
    signals: Signals,
    handlers: Handlers,
    end: Option<End>,
}

impl Process {
    pub fn start(
        backend: Backend,
        program: &Program<'_>,
        environment: Environment,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Result<Self, LoadError> {
        let Environment { arguments, streams, folder, .. } = environment;
        let find = |name| hart.find(name).ok_or(LoadError::NotRiscV);
        // A program for RV32I runs on RV32E until it names a register that is not there.
        let is_embedded = program.is_embedded || hart.find("a7").is_none();
        let (sp, number) = (find("sp")?, if is_embedded { "t0" } else { "a7" });
        let process = Self {
            number: find(number)?,
            arguments: [find("a0")?, find("a1")?, find("a2")?, find("a3")?, find("a4")?, find("a5")?],
            word_size: program.word_bits as usize / 8,
            descriptors: Descriptors::new(streams),
            paths: Paths::new(folder),
            mappings: Mappings::new(program.place(memory)?),
            clocks: Clocks::start(),
            signals: Signals::new(),
            handlers: Handlers::new(backend, number),
            end: None,
        };
        hart.set(sp, stack::build(backend, program, &arguments, memory).ok_or(LoadError::NoStack)?.into());
        hart.head_mut().pc = program.entry;
        Ok(process)
    }

    pub fn heap_start(&self) -> u64 {
        self.mappings.heap_start
    }

    pub fn refused_path(&self) -> Option<&Path> {
        self.paths.refused.as_deref()
    }

    pub fn output_error(&self) -> Option<&io::Error> {
        self.descriptors.output_error.as_ref()
    }

    /// How many instructions may run before [`resume`](Self::resume) must look at the timers.
    pub fn time_slice(&self) -> u64 {
        if self.clocks.has_timer() { 100_000 } else { u64::MAX }
    }

    /// Makes the system call that the registers ask for. `pc` is its address, and the hart's is past it.
    pub fn serve(&mut self, pc: u64, hart: &mut Hart, memory: &mut Memory) {
        let number = hart.get(self.number) as u64;
        if number == handlers::RETURN {
            self.end = self.handlers.leave(&mut self.signals, hart, memory).is_none().then_some(NO_FRAME);
            return;
        }
        let arguments = self.arguments.map(|register| hart.get(register) as u64);
        let mut call = Call { arguments, word_size: self.word_size, memory };
        let answer = self.dispatch(number, &mut call, hart);
        if answer == Err(Errno::PIPE) {
            let _ = self.signals.send(&call, signal::PIPE.into(), Sender::Process);
        }
        let restarts = |signal| self.signals.action(signal).flags.contains(ActionFlags::RESTART);
        match answer {
            _ if self.end.is_some() => {}
            Err(Errno::DEADLOCK) => self.end = Some(End::Killed(Cause::Deadlock)),
            Err(Errno::RESTART) if self.signals.next().is_some_and(restarts) => hart.head_mut().pc = pc,
            Err(Errno::RESTART) => hart.set(self.arguments[0], Errno::INTR.negated().into()),
            answer => hart.set(self.arguments[0], answer.unwrap_or_else(Errno::negated).into()),
        }
    }

    /// Makes a signal pending, as from a debugger.
    #[cfg(feature = "gdb")]
    pub fn raise(&mut self, signal: u8, memory: &mut Memory) {
        let call = Call { arguments: [0; 6], word_size: self.word_size, memory };
        // A number that Linux does not have is dropped.
        let _ = self.signals.send(&call, signal.into(), Sender::Process);
    }

    /// Delivers the signals that are due, and says how the process has ended, if it has.
    pub fn resume(&mut self, hart: &mut Hart, memory: &mut Memory) -> Option<End> {
        if self.end.is_some() {
            return self.end.take();
        }
        self.waiter().check_timers();
        while let Some(info) = self.signals.next().and_then(|signal| self.signals.take(signal)) {
            if !self.signals.action(info.signal).has_handler() {
                return Some(End::Killed(Cause::Signal(info.signal)));
            }
            if self.handlers.enter(&info, &mut self.signals, hart, memory).is_none() {
                return Some(NO_FRAME);
            }
        }
        self.signals.finish_delivery();
        None
    }

    /// Enters the program's handler for a fault, if it has one that can run.
    pub fn catch(&mut self, cause: Cause, hart: &mut Hart, memory: &mut Memory) -> bool {
        let info = SignalInfo::of_fault(cause, hart.head().pc, memory, self.word_size);
        let info =
            info.filter(|it| self.signals.action(it.signal).has_handler() && !self.signals.blocked.has(it.signal));
        info.is_some_and(|info| self.handlers.enter(&info, &mut self.signals, hart, memory).is_some())
    }

    fn waiter(&mut self) -> Waiter<'_> {
        Waiter { signals: &mut self.signals, clocks: &mut self.clocks, word_size: self.word_size }
    }
}
