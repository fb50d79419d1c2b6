//! The board around a hart that runs firmware: its devices, and when traps and interrupts are taken.

mod bus;
mod clint;
mod exception;
mod host;
mod htif;
mod privilege;
mod protection;
pub mod semihosting;
mod uart;

use isakit_mc::board::{Board, Machine};
use isakit_mc::machine::hart::{Hart, Register};
use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::internal::Purpose;
use isakit_runtime::{Backend, Trap};

use self::bus::Bus;
use self::exception::{Culprit, Exception};
use self::host::Host;
use self::htif::Htif;
use self::privilege::{Floats, Privilege};
use self::protection::Mode;
use self::semihosting::{Reply, Semihosting};
use crate::environment::Environment;
use crate::fault::{Cause, Refusal};
use crate::fetched::Fetched;
use crate::helpers::Helpers;
use crate::linux::call::Call;
use crate::linux::{End, signal};
use crate::program::{LoadError, Program};

/// The console is written out at least this often.
const LONGEST_SLICE: u64 = 1 << 22;

pub struct Platform {
    backend: Backend,
    helpers: Helpers,
    privilege: Privilege,
    pub bus: Bus,
    semihosting: Semihosting,
    /// `a0` and `a1`.
    arguments: [Register; 2],
    /// The count of instructions at which the console was last written out.
    flushed: u64,
}

/// What has come of a trap.
pub enum Handling {
    /// The hart is in the handler.
    Entered,
    /// The instruction is to be tried again.
    Retried,
    Unhandled,
    /// The run cannot go on, whatever handler there is.
    Fatal(Cause),
}

impl Platform {
    pub fn start(
        backend: Backend,
        board: &Board,
        program: &Program<'_>,
        environment: Environment,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Result<Self, LoadError> {
        let Environment { arguments, streams, folder, .. } = environment;
        if let Some(ram) = board.ram_over_uart().filter(|_| board.has_own_uart()) {
            return Err(LoadError::UartInRam(ram));
        }
        for ram in board.ram() {
            let pages = memory.pages(ram.range().start, ram.range().end - ram.range().start);
            memory.grant(
                pages.ok_or(LoadError::RamOutOfRange { ram, memory: memory.size() })?,
                Access::new(true, true, true),
            );
        }
        let to = program.symbols.address("tohost").filter(|_| board.machine() == Machine::Spike);
        let htif = to.map(|to| Htif::new(to, program.symbols.address("fromhost")));
        let bus = Bus::new(board, htif, Host::new(streams, folder));
        let end = program.burn(board, |bytes| bus.is_ram(bytes), memory)?;
        let free =
            bus.ram.iter().map(|ram| end.clamp(ram.start, ram.end)..ram.end).max_by_key(|free| free.end - free.start);

        let helpers = Helpers::new(backend, hart);
        let privilege = Privilege::reset(backend, &helpers, hart);
        let sizes = backend.instructions().map(|instruction| instruction.example().as_bytes().len());
        let head = hart.head_mut();
        head.rules.misaligned_jump = if { sizes }.all(|size| size % 4 == 0) { 3 } else { 0 };
        (head.pc, head.rules.gates_floats) = (program.entry, true);
        let find = |name| hart.find(name).ok_or(LoadError::NotRiscV);
        let semihosting = Semihosting::new(&arguments, free.unwrap_or_default());
        Ok(Self { backend, helpers, privilege, bus, semihosting, arguments: [find("a0")?, find("a1")?], flushed: 0 })
    }

    fn mode(&self, hart: &Hart) -> Mode {
        self.privilege.mode(hart)
    }

    pub fn is_in_machine_mode(&self, hart: &Hart) -> bool {
        self.mode(hart) == Mode::Machine
    }

    /// Whether something other than the program decides what a load from an address gives.
    pub fn is_device(&self, address: u64) -> bool {
        !self.bus.ram.contains(&address) || self.bus.htif.as_ref().is_some_and(|htif| htif.holds(address))
    }

    /// Whether a part of a command is in `tohost`.
    pub fn awaits_command(&self) -> bool {
        self.bus.htif.as_ref().is_some_and(|htif| htif.deadline.is_some())
    }

    /// Brings the CSRs up to date with the devices, and the bus with the CSRs. True if it may now ask about other addresses.
    pub fn synchronise(&mut self, hart: &mut Hart, memory: &mut Memory) -> bool {
        self.privilege.follow(&self.bus.clint, hart);
        hart.head_mut().rules.floats_are_off = self.privilege.floats(hart) != Floats::Dirty;
        let modes = [self.privilege.mode(hart), self.privilege.data_mode(hart)];
        self.bus.follow(modes, self.privilege.new_protection(hart), hart.head().retired, memory)
    }

    /// How many cycles may pass before the board must look again.
    pub fn time_slice(&self, retired: u64) -> u64 {
        let command =
            self.bus.htif.as_ref().and_then(|htif| htif.deadline).map(|deadline| deadline.saturating_sub(retired));
        let waits = self.bus.clint.due(retired).into_iter().chain(command).filter(|&wait| wait > 0);
        waits.fold(LONGEST_SLICE, u64::min)
    }

    /// Ends a `wfi`, and gives the cause of the interrupt to take before the next instruction.
    pub fn interrupt(&mut self, hart: &mut Hart, memory: &mut Memory) -> Result<Option<u64>, Cause> {
        let Some(traps) = &self.privilege.traps else { return Ok(None) };
        let mut is_pending = self.helpers.pending(hart) & traps.enabled(hart) != 0;
        if hart.get(traps.waits) != 0 {
            if !is_pending {
                let due = self.bus.clint.due(hart.head().retired).filter(|_| traps.has_timer(hart));
                self.bus.clint.idle += due.ok_or(Cause::Asleep)?;
                self.privilege.follow(&self.bus.clint, hart);
            }
            hart.set(traps.waits, 0);
            is_pending = true;
        }
        if !is_pending || self.awaits_command() {
            return Ok(None);
        }
        let cause = self.helpers.call(traps.next_interrupt, &[], hart, memory).map_err(Cause::Trap)?.value;
        Ok((cause != 0).then_some(cause))
    }

    /// Ends a `wfi` with no interrupt.
    pub fn wake(&self, hart: &mut Hart) {
        self.privilege.traps.iter().for_each(|traps| hart.set(traps.waits, 0));
    }

    /// Takes the exception that an instruction has raised.
    pub fn catch(&mut self, cause: Cause, fetched: Option<Fetched>, hart: &mut Hart, memory: &mut Memory) -> Handling {
        let culprit = Culprit { backend: self.backend, helpers: &self.helpers, fetched, mode: self.mode(hart) };
        if cause == Cause::Trap(Trap::Illegal) && culprit.has_floats() && self.privilege.floats(hart) == Floats::Unused
        {
            self.privilege.soil_floats(hart);
            return Handling::Retried;
        }
        match culprit.exception(cause, hart) {
            Some(Exception { code, value }) => {
                let value = match cause {
                    Cause::Trap(Trap::Load(address)) => self.bus.first_refused(Purpose::Load, address),
                    Cause::Trap(Trap::Store(address)) => self.bus.first_refused(Purpose::Store, address),
                    // An instruction of a reserved length has at least four bytes.
                    Cause::Unknown if value & 3 == 3 && value <= 0xffff => {
                        let bytes = memory.read(hart.head().pc, 4, Access::NONE).and_then(|it| it.first_chunk());
                        bytes.map_or(value, |&bytes| u32::from_le_bytes(bytes).into())
                    }
                    _ => value,
                };
                self.enter(code as u64, value, hart, memory)
            }
            None => Handling::Fatal(cause),
        }
    }

    pub fn enter(&mut self, cause: u64, value: u64, hart: &mut Hart, memory: &mut Memory) -> Handling {
        let Some(traps) = &self.privilege.traps else { return Handling::Unhandled };
        match self.helpers.call(traps.enter, &[cause, value], hart, memory) {
            Ok(entry) if entry.target == Some(0) && hart.get(traps.has_handler) == 0 => Handling::Unhandled,
            Ok(entry) => {
                entry.commit(hart);
                Handling::Entered
            }
            Err(trap) => Handling::Fatal(Cause::TrapEntry(trap)),
        }
    }

    /// Why the board has refused what an instruction did, if it has.
    pub fn refusal(&self, cause: Cause, fetched: Option<Fetched>, hart: &Hart) -> Option<Refusal> {
        let (purpose, address) = match cause {
            Cause::Fetch => (Purpose::Fetch, hart.head().pc),
            Cause::Trap(Trap::Load(address)) => (Purpose::Load, address),
            Cause::Trap(Trap::Store(address)) => (Purpose::Store, address),
            Cause::Trap(Trap::Illegal) => {
                let culprit = Culprit { backend: self.backend, helpers: &self.helpers, fetched, mode: self.mode(hart) };
                return (culprit.has_floats() && self.privilege.floats(hart) == Floats::Off)
                    .then_some(Refusal::FloatsOff);
            }
            _ => return None,
        };
        let byte = address..address.saturating_add(1);
        Some(match self.bus.is_ram(&byte) {
            is_ram if (is_ram || self.bus.board.has_device(address)) && self.bus.protects(purpose, &byte) => {
                Refusal::Protected
            }
            false if self.bus.board.has_device(address) => Refusal::Device,
            _ => Refusal::Outside,
        })
    }

    /// Whether the breakpoint at the hart's `pc` is a call to the host. User mode may make none.
    pub fn is_called(&self, hart: &Hart, memory: &Memory) -> bool {
        self.is_in_machine_mode(hart) && semihosting::is_call(hart.head().pc, memory)
    }

    pub fn serve(&mut self, hart: &mut Hart, memory: &mut Memory) {
        let [operation, parameter] = self.arguments.map(|register| hart.get(register) as u64);
        let word_size = self.backend.word_bits() as usize / 8;
        let mut call = Call { arguments: [operation, parameter, 0, 0, 0, 0], word_size, memory };
        match self.semihosting.serve(&mut call, &mut self.bus.host, self.bus.clint.cycles(hart.head().retired)) {
            Reply::Value(value) => hart.set(self.arguments[0], value.into()),
            Reply::Exit(code) => self.bus.exit = Some(code),
        }
    }

    /// Serves `tohost`, and says how the run has ended, if it has.
    pub fn resume(&mut self, hart: &Hart, memory: &mut Memory) -> Option<End> {
        let (retired, Bus { htif, host, exit, .. }) = (hart.head().retired, &mut self.bus);
        // A hart that sleeps writes no more of its command.
        let now = if self.privilege.traps.as_ref().is_some_and(|traps| hart.get(traps.waits) != 0) {
            u64::MAX
        } else {
            retired
        };
        let code = exit.take().or_else(|| htif.as_mut()?.serve(now, host, memory));
        if code.is_some() || host.unwritten.len() >= 4096 || retired - self.flushed >= LONGEST_SLICE || now != retired {
            host.flush();
            self.flushed = retired;
        }
        if host.is_abandoned {
            return Some(End::Killed(Cause::Signal(signal::PIPE)));
        }
        // A status has eight bits, and a failure must not read as success.
        code.map(|code| End::Exit(if code as u8 == 0 { (code != 0).into() } else { code as u8 }))
    }
}
