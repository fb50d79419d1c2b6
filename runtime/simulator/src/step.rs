//! Runs one instruction and says what became of it, for traces and commit logs.

use std::collections::VecDeque;
use std::io::{self, Write};

use isakit_mc::machine::hart::Register;
use isakit_runtime::internal::Stop;

use crate::simulator::{Simulator, Status, System};
use crate::turn::Prelude;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    Finished,
    /// A board has entered the handler.
    Exception,
    Interrupt,
    /// The run has ended, a signal's handler comes next, or the instruction is to be tried again.
    Unfinished,
}

pub(crate) struct Step {
    pub event: Event,
    pub status: Status,
    /// The instruction has raised a floating-point flag, which may have been set already.
    pub has_raised: bool,
}

impl Simulator {
    pub(crate) fn trace_accesses(&mut self, is_traced: bool) {
        self.memory.trace_accesses(is_traced);
        self.watch.loads = is_traced.then(VecDeque::new);
    }

    /// Where the instruction that the last step finished has loaded from.
    pub(crate) fn loads(&self) -> impl Iterator<Item = u64> {
        self.watch.loads.iter().flatten().copied()
    }

    /// `flags` are the floating-point flags, if the instruction only adds to them. `out` is flushed before the program writes.
    pub(crate) fn step_traced(&mut self, flags: Option<Register>, out: &mut impl Write) -> io::Result<Step> {
        self.forget_loads();
        match self.prelude() {
            Prelude::End(status) => return Ok(Step { event: Event::Unfinished, status, has_raised: false }),
            Prelude::Interrupt => {
                return Ok(Step { event: Event::Interrupt, status: Status::Paused, has_raised: false });
            }
            Prelude::Nothing => {}
        }
        let (pc, retired) = (self.pc(), self.instructions());
        let (stop, has_raised) = self.run_one(flags);
        if stop != Stop::Budget || self.has_unwritten() {
            out.flush()?;
        }
        let status = self.settle(stop).unwrap_or(Status::Paused);
        self.flush_console();
        if self.instructions() > retired {
            return Ok(Step { event: Event::Finished, status, has_raised });
        }
        self.forget_loads();
        let is_entered = matches!(self.system, System::Board(_)) && self.pc() != pc;
        Ok(Step { event: if is_entered { Event::Exception } else { Event::Unfinished }, status, has_raised })
    }

    /// The flags are sticky, so the instruction starts with none. They are back before any handler can see them.
    fn run_one(&mut self, flags: Option<Register>) -> (Stop, bool) {
        let Some(flags) = flags else { return (self.run_for(1, u64::MAX, Self::interpret), false) };
        let old = self.hart.get(flags);
        self.hart.set(flags, 0);
        let stop = self.run_for(1, u64::MAX, Self::interpret);
        let raised = self.hart.get(flags);
        self.hart.set(flags, old | raised);
        (stop, raised != 0)
    }

    fn forget_loads(&mut self) {
        self.watch.loads.iter_mut().for_each(VecDeque::clear);
    }

    fn has_unwritten(&self) -> bool {
        matches!(&self.system, System::Board(board) if !board.bus.host.unwritten.is_empty())
    }
}
