//! Lets GDB drive a simulator, over its remote protocol.

mod connection;
mod monitor;
mod registers;
mod target;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::net::TcpStream;

use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason as Reason};
use gdbstub::target::ext::breakpoints::WatchKind;
use isakit_runtime::internal::Stop;

use self::connection::Buffered;
use self::registers::Registers;
use crate::fault::{Cause, Fault};
use crate::linux::signal;
use crate::simulator::{Simulator, Status, System};
use crate::watch::{Hit, Watch};

/// The instructions between two looks for a Ctrl-C.
const SLICE: u64 = 1 << 20;

/// How a debugger has let go of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parting {
    /// The program has exited with this status.
    Exited(u8),
    /// The program can run on.
    Detached,
    /// The debugger has killed it, or else has passed it the signal of this fault.
    Killed(Option<Box<Fault>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    Run,
    Step,
}

struct Debugged<'a> {
    simulator: &'a mut Simulator,
    on_fault: &'a mut dyn FnMut(&Simulator, &Fault),
    registers: Registers,
    description: String,
    /// How many there are at each address.
    breakpoints: BTreeMap<u64, usize>,
    motion: Motion,
    /// What GDB has passed to the program, and the fault at which that had stopped.
    signal: Option<Signal>,
    fault: Option<Box<Fault>>,
}

impl Simulator {
    /// Obeys the GDB at the other end of `stream`, until it lets go. `on_fault` hears of each fault that stops the program.
    pub fn debug(&mut self, stream: TcpStream, mut on_fault: impl FnMut(&Self, &Fault)) -> io::Result<Parting> {
        let registers = Registers::new(self);
        let mut target = Debugged {
            description: registers.description(self.backend.word_bits()),
            simulator: self,
            on_fault: &mut on_fault,
            registers,
            breakpoints: BTreeMap::new(),
            motion: Motion::Run,
            signal: None,
            fault: None,
        };
        let outcome = GdbStub::new(Buffered::new(stream.try_clone()?)?).run_blocking::<EventLoop<'_>>(&mut target);
        let fault = target.fault;
        self.watch = Watch::default();
        self.update_asked();
        self.memory.speed_up();
        self.memory.note_code_change();
        match outcome {
            Ok(DisconnectReason::TargetExited(status)) => Ok(Parting::Exited(status)),
            Ok(DisconnectReason::Disconnect) => Ok(Parting::Detached),
            Ok(DisconnectReason::TargetTerminated(_)) => Ok(Parting::Killed(fault)),
            Ok(DisconnectReason::Kill) => {
                // gdbstub leaves `vKill` unanswered, which GDB reports as a lost connection. A GDB that has gone needs no answer.
                let _ = (&stream).write_all(b"$OK#9a");
                Ok(Parting::Killed(None))
            }
            Err(error) => {
                let text = error.to_string();
                Err(error.into_connection_error().map_or_else(|| io::Error::other(text), |(error, _)| error))
            }
        }
    }
}

impl Debugged<'_> {
    /// Runs for a while, and says why the program has stopped, if it has.
    fn advance(&mut self) -> Option<Reason<u64>> {
        let (signal, Simulator { system, memory, .. }) = (self.signal.take(), &mut *self.simulator);
        let ended = match (signal, system) {
            (None, _) => None,
            (Some(signal), System::Linux(process)) if self.fault.is_none() => {
                process.raise((1..32).find(|&number| signal_of(Cause::Signal(number)) == signal).unwrap_or(0), memory);
                self.simulator.settle(Stop::Budget)
            }
            (Some(signal), _) => return Some(Reason::Terminated(signal)),
        };
        self.fault = None;
        let status =
            ended.unwrap_or_else(|| if self.motion == Motion::Run { self.simulator.run(SLICE) } else { self.step() });
        match (status, self.simulator.watch.hit.take()) {
            (Status::Exited(status), _) => Some(Reason::Exited(status)),
            (Status::Faulted(fault), _) => {
                (self.on_fault)(self.simulator, &fault);
                Some(Reason::Signal(signal_of(self.fault.insert(fault).cause)))
            }
            (Status::Paused, Some(Hit::Breakpoint)) => Some(Reason::SwBreak(())),
            (Status::Paused, Some(Hit::Watchpoint { watchpoint, address })) => {
                let kind = match (watchpoint.loads, watchpoint.stores) {
                    (true, true) => WatchKind::ReadWrite,
                    (true, false) => WatchKind::Read,
                    (false, _) => WatchKind::Write,
                };
                Some(Reason::Watch { tid: (), kind, addr: address })
            }
            (Status::Paused, None) => (self.motion == Motion::Step).then_some(Reason::DoneStep),
        }
    }

    /// One instruction, or the entry to a handler.
    fn step(&mut self) -> Status {
        let position = |simulator: &Simulator| (simulator.pc(), simulator.instructions());
        let before = position(self.simulator);
        let mut status = None;
        while status.is_none() && position(self.simulator) == before {
            status = self.simulator.turn(1);
        }
        self.simulator.flush_console();
        status.unwrap_or(Status::Paused)
    }
}

/// GDB numbers some signals in its own way.
fn signal_of(cause: Cause) -> Signal {
    match cause.signal() {
        _ if matches!(cause, Cause::Asleep | Cause::Deadlock) => Signal::SIGSTOP,
        signal::BUS => Signal::SIGBUS,
        10 => Signal::SIGUSR1,
        12 => Signal::SIGUSR2,
        same @ ..=15 => Signal(same),
        _ => Signal::UNKNOWN,
    }
}

struct EventLoop<'a>(PhantomData<&'a ()>);

impl<'a> BlockingEventLoop for EventLoop<'a> {
    type Target = Debugged<'a>;
    type Connection = Buffered;
    type StopReason = Reason<u64>;

    fn wait_for_stop_reason(
        target: &mut Debugged<'a>,
        connection: &mut Buffered,
    ) -> Result<Event<Reason<u64>>, WaitForStopReasonError<Infallible, io::Error>> {
        loop {
            if connection.peek().map_err(WaitForStopReasonError::Connection)?.is_some() {
                return connection.read().map(Event::IncomingData).map_err(WaitForStopReasonError::Connection);
            }
            if let Some(reason) = target.advance() {
                return Ok(Event::TargetStopped(reason));
            }
        }
    }

    fn on_interrupt(_: &mut Debugged<'a>) -> Result<Option<Reason<u64>>, Infallible> {
        Ok(Some(Reason::Signal(Signal::SIGINT)))
    }
}
