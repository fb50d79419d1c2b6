//! Checks each step of the model against its line of a log, and keeps what later lines depend on.

use std::io::BufRead;

use super::commit::{Commit, Target};
use super::difference::{Comparer, Mismatch, Optional, Subject};
use super::line::Line;
use super::outcome::{Arrival, Difference, Failure, Instruction};
use super::reader::Reader;
use super::recorder::{Record, Recorder};
use crate::fetched::Fetched;
use crate::simulator::{Simulator, System};

/// Whether the log has an [`Optional`] kind of entry.
#[derive(Default)]
enum Presence {
    #[default]
    Unknown,
    Present,
    /// This is the first difference, if a later line has such an entry.
    Absent(Box<Difference>),
}

/// An address, and the instruction there if it could be fetched.
pub type Site = (u64, Option<Fetched>);

pub struct Checker<'s, R> {
    pub simulator: &'s mut Simulator,
    pub recorder: Recorder,
    pub reader: Reader<R>,
    pub arrival: Arrival<Site>,
    pub agreed: u64,
    pub taken: u64,
    presences: [Presence; 3],
}

impl<'s, R: BufRead> Checker<'s, R> {
    pub fn new(simulator: &'s mut Simulator, log: R) -> Self {
        let (recorder, reader, presences) = (Recorder::new(simulator), Reader::new(log), Default::default());
        Self { simulator, recorder, reader, arrival: Arrival::Entry, agreed: 0, taken: 0, presences }
    }

    /// Checks the line of an instruction that has finished.
    pub fn check_commit(&mut self, line: &Line, mut commit: Commit, site: Site) -> Result<(), Failure> {
        if let Some(mismatch) = self.comparer(line).heading(&commit) {
            return Err(Failure::Differs(self.difference(mismatch, site)));
        }
        for kind in line.entries.iter().filter_map(|it| Optional::of(it.value.0)) {
            if let Presence::Absent(first) = std::mem::replace(&mut self.presences[kind as usize], Presence::Present) {
                return Err(Failure::Differs(first));
            }
        }
        self.take_volatile(line, &mut commit);
        // A load from the wrong address also gives the wrong value, so its address is the better report.
        for kind in [Some(Optional::Loads), None, Some(Optional::Floats), Some(Optional::Stores)] {
            let Some(mismatch) = self.comparer(line).entries(&commit, kind) else { continue };
            let absent = if let Subject::Absent(kind) = mismatch.subject { Some(kind as usize) } else { None };
            match absent.map(|index| (index, &self.presences[index])) {
                Some((_, Presence::Absent(_))) => {}
                Some((index, Presence::Unknown)) => {
                    self.presences[index] = Presence::Absent(self.difference(mismatch, site));
                }
                _ => return Err(Failure::Differs(self.difference(mismatch, site))),
            }
        }
        self.check_csrs(line, site)?;
        self.agreed += 1;
        Ok(())
    }

    /// Spike has no line for an instruction that traps, and many cores have one with no effects. Whether this is such a line.
    pub fn is_trap_line(&self, line: &Line, record: &Record) -> bool {
        let comparer = self.comparer(line);
        comparer.narrow(line.pc.value) == record.pc
            && record.fetched.is_none_or(|fetched| fetched.word.word() == comparer.narrow(line.word.value))
            && line.entries.iter().all(|it| matches!(it.value.0, Target::Integer(0) | Target::Csr(_)))
    }

    /// The kinds of entry that were never compared.
    pub fn absent(&self) -> Vec<&'static str> {
        let is_absent = |kind: &Optional| matches!(self.presences[*kind as usize], Presence::Absent(_));
        Optional::ALL.into_iter().filter(is_absent).map(Optional::name).collect()
    }

    pub fn instruction(&self, (pc, fetched): Site) -> Instruction {
        Instruction { pc, assembly: fetched.and_then(|fetched| fetched.assembly(self.simulator.backend)) }
    }

    fn take_volatile(&mut self, line: &Line, commit: &mut Commit) {
        for entry in commit.entries.iter_mut().filter(|it| it.is_volatile && !matches!(it.target, Target::Csr(_))) {
            let logged = line.entries.iter().find(|it| it.value.0 == entry.target);
            if let Some(value) = logged.and_then(|logged| self.comparer(line).value(entry, logged)) {
                self.recorder.set(entry.target, value, &mut self.simulator.hart);
                entry.value = value;
                self.taken += 1;
            }
        }
    }

    /// Cores differ in which CSRs they log, so each that is logged is compared with what it now holds.
    pub fn check_csrs(&mut self, line: &Line, site: Site) -> Result<(), Failure> {
        for logged in &line.entries {
            if let Target::Csr(number) = logged.value.0
                && let Some(entry) = self.recorder.csr(number, self.simulator).filter(|entry| !entry.is_volatile)
                && !self.comparer(line).agrees(&entry, logged)
            {
                return Err(Failure::Differs(
                    self.difference(self.comparer(line).mismatch(Some(&entry), logged), site),
                ));
            }
        }
        Ok(())
    }

    fn comparer<'a>(&'a self, line: &'a Line) -> Comparer<'a> {
        Comparer { line, text: self.reader.text(), notation: self.recorder.notation() }
    }

    fn difference(&self, Mismatch { subject, span, expected, got }: Mismatch, site: Site) -> Box<Difference> {
        let inst = site.1.and_then(|fetched| fetched.inst).filter(|_| subject != Subject::Pc);
        let arrival = match self.arrival {
            Arrival::Entry => Arrival::Entry,
            Arrival::After(site) => Arrival::After(self.instruction(site)),
            Arrival::Exception(site) => Arrival::Exception(self.instruction(site)),
            Arrival::Interrupt => Arrival::Interrupt,
        };
        Box::new(Difference {
            agreed: self.agreed,
            line: self.reader.excerpt(span),
            instruction: self.instruction(site),
            expected,
            got,
            inputs: inst.map(|inst| self.recorder.inputs(&inst, &self.simulator.hart)).unwrap_or_default(),
            arrival: (subject == Subject::Pc).then_some(arrival),
            lacks_board: subject == Subject::Privilege && matches!(self.simulator.system, System::Linux(_)),
        })
    }
}
