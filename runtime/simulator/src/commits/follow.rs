//! Runs a program in step with a log: where the two start, and how they end.

use std::io::{self, BufRead};

use super::check::Checker;
use super::commit::Target;
use super::difference::narrow;
use super::line::Line;
use super::outcome::{Agreement, Arrival, Failure};
use crate::fault::{Cause, Fault};
use crate::linux::signal;
use crate::simulator::{Simulator, Status, System};
use crate::step::Event;

struct Follower<'s, R> {
    checker: Checker<'s, R>,
    /// After the last step.
    status: Status,
    /// The program's first exit, which a core may run on from.
    exit: Option<u8>,
    lacks_exit: bool,
}

impl Simulator {
    /// As [`run`](Self::run), and checks each instruction against a log in the format of `spike --log-commits`.
    pub fn follow_commits(&mut self, budget: u64, log: impl BufRead) -> Result<Agreement, Failure> {
        let checker = Checker::new(self, log);
        let mut follower = Follower { checker, status: Status::Paused, exit: None, lacks_exit: false };
        follower.follow(budget)?;
        let Follower { checker, status, exit, lacks_exit } = follower;
        let status = exit.map_or(status, Status::Exited);
        Ok(Agreement {
            status,
            instructions: checker.agreed,
            taken: checker.taken,
            absent: checker.absent(),
            lacks_exit,
        })
    }
}

impl<R: BufRead> Follower<'_, R> {
    fn follow(&mut self, budget: u64) -> Result<(), Failure> {
        let mut line = self.skip_boot()?;
        while self.checker.agreed < budget {
            self.follow_line(&line)?;
            let has_lost_reader =
                matches!(&self.status, Status::Faulted(it) if it.cause == Cause::Signal(signal::PIPE));
            if has_lost_reader || self.checker.agreed == budget {
                break;
            }
            match self.checker.reader.next_commit()? {
                Some(next) => line = next,
                None => return self.finish(),
            }
        }
        Ok(())
    }

    /// The first commit in the program's memory. Those before it are a boot ROM's, which leaves values in registers.
    fn skip_boot(&mut self) -> Result<Line, Failure> {
        let Checker { simulator, recorder, reader, .. } = &mut self.checker;
        let mut first = None;
        while let Some(line) = reader.next_commit()? {
            if simulator.memory(narrow(line.pc.value, simulator.backend.word_bits()), 1).is_ok() {
                return Ok(line);
            }
            first.get_or_insert_with(|| reader.excerpt(line.pc.span.clone()));
            for (target, value) in
                line.entries.iter().map(|it| it.value).filter(|it| matches!(it.0, Target::Integer(_)))
            {
                recorder.set(target, value, &mut simulator.hart);
            }
        }
        Err(first.map_or(Failure::NoCommit, |first| Failure::NeverEnters { entry: simulator.pc(), first }))
    }

    fn follow_line(&mut self, line: &Line) -> Result<(), Failure> {
        loop {
            self.resume(line)?;
            let mut record = self.checker.recorder.step(self.checker.simulator, &mut io::sink())?;
            self.note(record.status.clone());
            let site = (record.pc, record.fetched);
            if let Some(commit) = record.commit.take() {
                self.checker.check_commit(line, commit, site)?;
                self.checker.arrival = Arrival::After(site);
                return Ok(());
            }
            let has_trapped = match (record.event, &record.status) {
                (Event::Interrupt, _) => {
                    self.checker.arrival = Arrival::Interrupt;
                    false
                }
                (Event::Exception, _) => {
                    self.checker.arrival = Arrival::Exception(site);
                    true
                }
                (_, status) => matches!(status, Status::Faulted(fault) if is_exception(fault)),
            };
            if has_trapped && self.checker.is_trap_line(line, &record) {
                return if record.event == Event::Exception { self.checker.check_csrs(line, site) } else { Ok(()) };
            }
        }
    }

    /// Makes the model ready for another line. A core runs on until its host sees the exit, and need not sleep in `wfi`.
    fn resume(&mut self, line: &Line) -> Result<(), Failure> {
        let Simulator { system, hart, end, .. } = &mut *self.checker.simulator;
        match (std::mem::replace(&mut self.status, Status::Paused), system) {
            (Status::Paused, _) => {}
            (Status::Exited(_), System::Board(_)) => *end = None,
            (Status::Faulted(fault), System::Board(board)) if fault.cause == Cause::Asleep => board.wake(hart),
            (status, _) => {
                let fault = if let Status::Faulted(fault) = status { Some(fault) } else { None };
                let line = self.checker.reader.excerpt(line.pc.span.clone());
                return Err(Failure::GoesOn { agreed: self.checker.agreed, line, fault });
            }
        }
        Ok(())
    }

    /// The log has ended. A testbench stops at the store that ends the program, so that one commit may be missing.
    fn finish(&mut self) -> Result<(), Failure> {
        let next = self.checker.instruction((self.checker.simulator.pc(), self.checker.simulator.fetch()));
        let mut has_run_on = false;
        while self.exit.is_none() && self.status == Status::Paused {
            let awaits_command = matches!(&self.checker.simulator.system, System::Board(it) if it.awaits_command());
            if has_run_on && !awaits_command {
                return Err(Failure::EndsEarly { agreed: self.checker.agreed, next });
            }
            let record = self.checker.recorder.step(self.checker.simulator, &mut io::sink())?;
            has_run_on |= record.commit.is_some();
            self.lacks_exit |= record.commit.is_some() && !awaits_command;
            self.note(record.status);
        }
        Ok(())
    }

    fn note(&mut self, status: Status) {
        if let Status::Exited(code) = status {
            self.exit.get_or_insert(code);
        }
        self.status = status;
    }
}

fn is_exception(fault: &Fault) -> bool {
    matches!(fault.cause, Cause::Trap(_) | Cause::Unknown | Cause::Fetch)
}
