//! One turn of a run: take an interrupt, or else run the hart and serve the reason that it came back.

use isakit_mc::machine::hart::Site;
use isakit_runtime::Trap;
use isakit_runtime::internal::Stop;

use crate::board::Handling;
use crate::fault::{Cause, Fault, Handler, Refusal};
use crate::fetched::Fetched;
use crate::linux::End;
use crate::nearest::Nearest;
use crate::simulator::{Simulator, Status, System};
use crate::watch::Hit;

/// An instruction that has trapped.
#[derive(Clone, Copy)]
pub(crate) struct Trapped {
    pub cause: Cause,
    pub pc: u64,
    pub fetched: Option<Fetched>,
}

/// What has happened in place of the next instruction.
pub(crate) enum Prelude {
    Nothing,
    /// The hart has entered the handler of an interrupt.
    Interrupt,
    End(Status),
}

impl Simulator {
    /// Runs at most `budget` instructions. `None` says that the program goes on.
    pub(crate) fn turn(&mut self, budget: u64) -> Option<Status> {
        match self.prelude() {
            Prelude::Nothing => {}
            Prelude::Interrupt => return None,
            Prelude::End(status) => return Some(status),
        }
        let slice = match &self.system {
            System::Linux(process) => process.time_slice(),
            System::Board(board) => board.time_slice(self.instructions()),
        };
        let stop = self.run_for(budget, slice, Self::run_hart);
        self.settle(stop)
    }

    /// Tells the hart which accesses to ask about.
    pub(crate) fn update_asked(&mut self) {
        let mut asked = if let System::Board(board) = &self.system { board.bus.asked() } else { Default::default() };
        self.watch.add_to(&mut asked);
        self.memory.ask(asked);
    }

    pub(crate) fn synchronise(&mut self) {
        if let System::Board(board) = &mut self.system
            && board.synchronise(&mut self.hart, &mut self.memory)
        {
            self.update_asked();
        }
    }

    pub(crate) fn prelude(&mut self) -> Prelude {
        if let Some(end) = &self.end {
            return Prelude::End(end.clone());
        }
        self.synchronise();
        let System::Board(board) = &mut self.system else { return Prelude::Nothing };
        let cause = match board.interrupt(&mut self.hart, &mut self.memory) {
            Ok(None) => return Prelude::Nothing,
            Ok(Some(code)) => match board.enter(code, 0, &mut self.hart, &mut self.memory) {
                Handling::Entered => {
                    self.entered = None;
                    return Prelude::Interrupt;
                }
                Handling::Fatal(cause) => cause,
                Handling::Retried | Handling::Unhandled => Cause::Interrupt(code as u8),
            },
            Err(cause) => cause,
        };
        // A hart that waits is past its `wfi`.
        let pc = self.pc().wrapping_sub(if cause == Cause::Asleep { 4 } else { 0 });
        let handler = matches!(cause, Cause::Interrupt(_)).then_some(Handler::Missing);
        let fault = self.fault(Trapped { cause, pc, fetched: Fetched::at(pc, self.backend, &self.memory) });
        Prelude::End(Status::Faulted(Box::new(Fault { handler, ..fault })))
    }

    /// Serves the reason that the backend came back. `None` says that the program goes on.
    pub(crate) fn settle(&mut self, stop: Stop) -> Option<Status> {
        let cause = match stop {
            _ if std::mem::take(&mut self.watch.has_refused) => return Some(Status::Paused),
            Stop::Fetch if self.watch.breakpoints.contains(&self.pc()) => {
                self.watch.hit = Some(Hit::Breakpoint);
                return Some(Status::Paused);
            }
            Stop::Budget | Stop::Yield => None,
            Stop::Trap(trap) => Some(Cause::Trap(trap)),
            Stop::Fetch => Some(Cause::Fetch),
            Stop::Unknown => Some(Cause::Unknown),
        };
        let (pc, fetched) = (self.pc(), cause.and_then(|_| self.fetch()));
        if let Some(cause) = cause.filter(|&cause| !self.serve(cause, fetched)) {
            return self.catch(Trapped { cause, pc, fetched }).map(|fault| Status::Faulted(Box::new(fault)));
        }
        let end = match &mut self.system {
            System::Linux(process) => process.resume(&mut self.hart, &mut self.memory),
            System::Board(board) => board.resume(&self.hart, &mut self.memory),
        };
        self.end = end.map(|end| match end {
            End::Exit(status) => Status::Exited(status),
            End::Killed(cause) => Status::Faulted(Box::new(self.fault(Trapped { cause, pc, fetched }))),
        });
        self.end.clone().or(self.watch.hit.map(|_| Status::Paused))
    }

    /// Finishes an instruction that calls the host, if it is one.
    fn serve(&mut self, cause: Cause, fetched: Option<Fetched>) -> bool {
        let is_call = match &self.system {
            System::Linux(_) => cause == Cause::Trap(Trap::EnvCall),
            System::Board(board) => cause == Cause::Trap(Trap::Breakpoint) && board.is_called(&self.hart, &self.memory),
        };
        let Some(Fetched { pc, word, inst: Some(inst) }) = fetched.filter(|_| is_call) else { return false };
        let site = Site { pc, opcode: inst.opcode };
        *self.served.entry(site).or_default() += 1;
        self.hart.head_mut().retired += 1;
        self.pipeline.iter_mut().for_each(|pipeline| pipeline.account_plainly(Some(site)));
        self.cycles().into_iter().for_each(|cycles| self.note_stalls(cycles, false));
        self.set_pc(pc + word.as_bytes().len() as u64);
        let next = self.pc();
        match &mut self.system {
            System::Linux(process) => process.serve(pc, &mut self.hart, &mut self.memory),
            System::Board(board) => board.serve(&mut self.hart, &mut self.memory),
        }
        if self.pc() == next {
            self.hart.loop_back();
        }
        true
    }

    /// Enters the program's handler, or gives the fault that ends the run.
    fn catch(&mut self, trapped: Trapped) -> Option<Fault> {
        let Trapped { cause, fetched, .. } = trapped;
        let retired = self.instructions();
        let board = match &mut self.system {
            System::Linux(process) => {
                let is_caught = process.catch(cause, &mut self.hart, &mut self.memory);
                return (!is_caught).then(|| self.fault(trapped));
            }
            System::Board(board) => board,
        };
        let refusal = board.refusal(cause, fetched, &self.hart);
        let handling = board.catch(cause, fetched, &mut self.hart, &mut self.memory);
        let fault = |this: &Self, handler| Fault { refusal, handler, ..this.fault(trapped) };
        match handling {
            Handling::Retried => None,
            Handling::Unhandled => Some(fault(self, Some(Handler::Missing))),
            Handling::Fatal(cause) => Some(Fault { cause, ..fault(self, None) }),
            // A handler whose first instruction traps would be entered for ever.
            Handling::Entered => match self.entered.replace(Entered { trapped, refusal, retired }) {
                Some(first) if first.retired == retired => {
                    self.entered = Some(first);
                    let handler = Some(Handler::Faults(Box::new(fault(self, None))));
                    Some(Fault { refusal: first.refusal, handler, ..self.fault(first.trapped) })
                }
                _ => None,
            },
        }
    }

    fn fault(&self, Trapped { cause, pc, fetched }: Trapped) -> Fault {
        let word = fetched.map(|fetched| fetched.word);
        let assembly = fetched.and_then(|fetched| fetched.assembly(self.backend));
        let nearest = word.filter(|_| cause == Cause::Unknown).and_then(|word| Nearest::to(word, self.backend));
        Fault { cause, pc, place: self.place(pc), word, assembly, nearest, refusal: None, handler: None }
    }
}

/// The last exception whose handler a board has entered.
#[derive(Clone, Copy)]
pub(crate) struct Entered {
    trapped: Trapped,
    refusal: Option<Refusal>,
    /// The count of instructions at that time.
    retired: u64,
}
