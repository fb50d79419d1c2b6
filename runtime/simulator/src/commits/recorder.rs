//! Runs an instruction, and gathers what Spike would log of it.

use std::io::{self, Write};

use isakit_ir::timing::Seat;
use isakit_mc::machine::hart::{Hart, Register};
use isakit_runtime::RawInst;
use isakit_runtime::internal::Stored;

use super::commit::{Commit, Entry, Notation, Target};
use super::roles::{Role, is_volatile};
use crate::fetched::Fetched;
use crate::helpers::Helpers;
use crate::simulator::{Simulator, Status, System};
use crate::step::Event;

const USER: u8 = 0;
const MACHINE: u8 = 3;
/// The CSRs that change as a side effect. The library keeps each in a `State` of the same name.
const IMPLICIT: [&str; 3] = ["fflags", "frm", "mstatus"];

pub struct Recorder {
    helpers: Helpers,
    roles: Vec<Role>,
    integers: Vec<Register>,
    floats: Vec<Register>,
    word_bits: u32,
    float_bits: u32,
    implicit: [Option<Register>; 3],
    /// The integer registers before the last step.
    before: Vec<u128>,
}

/// One step of the model.
pub struct Record {
    pub event: Event,
    pub status: Status,
    pub pc: u64,
    pub fetched: Option<Fetched>,
    pub commit: Option<Commit>,
}

impl Recorder {
    pub fn new(simulator: &mut Simulator) -> Self {
        simulator.trace_accesses(true);
        let (backend, hart) = (simulator.backend, &simulator.hart);
        let helpers = Helpers::new(backend, hart);
        let file = |letter| (0..32).map_while(|number| hart.find(&format!("{letter}{number}"))).collect();
        let has = |extension| backend.instructions().any(|it| it.extension() == Some(extension));
        Self {
            roles: Role::all(backend, &helpers.set),
            helpers,
            integers: file('x'),
            floats: file('f'),
            word_bits: backend.word_bits(),
            float_bits: if has("f") && !has("d") { 32 } else { 64 },
            implicit: IMPLICIT.map(|name| hart.state(&format!("isakit_{name}"))),
            before: Vec::new(),
        }
    }

    pub fn notation(&self) -> Notation<'_> {
        Notation { word_bits: self.word_bits, csrs: &self.helpers.set.csrs }
    }

    /// Runs until an instruction finishes, a trap is taken, or the run ends.
    pub fn step(&mut self, simulator: &mut Simulator, out: &mut impl Write) -> io::Result<Record> {
        // The first use of floats changes `mstatus`, and is then tried again.
        let implicit = self.implicit.map(|state| state.map(|state| simulator.hart.get(state)));
        loop {
            let (pc, fetched, logged) = (simulator.pc(), simulator.fetch(), simulator.hart.head().logged);
            let inst = fetched.and_then(|fetched| fetched.inst);
            let is_machine = matches!(&simulator.system, System::Board(it) if it.is_in_machine_mode(&simulator.hart));
            self.before.clear();
            self.before.extend(self.integers.iter().map(|&register| simulator.hart.get(register)));
            let is_arithmetic = inst.is_some_and(|inst| self.roles[inst.opcode] == Role::Arithmetic);
            let step = simulator.step_traced(self.implicit[0].filter(|_| is_arithmetic), out)?;
            if step.event == Event::Unfinished && step.status == Status::Paused {
                continue;
            }
            let commit = fetched.filter(|_| step.event == Event::Finished).map(|Fetched { word, .. }| {
                let mut entries = self.registers(inst, simulator);
                let csrs = self.written_csrs(inst, implicit, step.has_raised, &simulator.hart);
                entries.extend(csrs.into_iter().filter_map(|number| self.csr(number, simulator)));
                entries.extend(simulator.loads().map(|address| Entry::new(Target::Load(address), 0, 0)));
                entries.extend(simulator.hart.stores_since(logged).map(store));
                entries.sort_by_key(|entry| entry.target.order());
                Commit { privilege: if is_machine { MACHINE } else { USER }, pc, word, entries }
            });
            return Ok(Record { event: step.event, status: step.status, pc, fetched, commit });
        }
    }

    /// A CSR as it reads now, if the model has it.
    pub fn csr(&self, number: u16, simulator: &mut Simulator) -> Option<Entry> {
        let value = self.helpers.call_as_machine("read_csr", &[number.into()], simulator)?.value;
        let is_volatile = self.csr_name(number).is_some_and(is_volatile);
        Some(Entry { is_volatile, ..Entry::new(Target::Csr(number), value.into(), self.word_bits) })
    }

    /// Gives a register the value that a log has for it.
    pub fn set(&self, target: Target, value: u128, hart: &mut Hart) {
        let is_single = matches!(target, Target::Float(_)) && self.float_bits == 32;
        let value = if is_single { u128::MAX << 32 | value } else { value };
        self.register(target).into_iter().for_each(|register| hart.set(register, value));
    }

    /// The integer registers that the last step's instruction read, with the values that they had.
    pub fn inputs(&self, inst: &RawInst, hart: &Hart) -> Vec<(String, u128)> {
        let read = self.helpers.set.usages[inst.opcode].reads.iter().filter_map(|&seat| self.target(seat, inst));
        let mut inputs = Vec::from_iter(read.filter_map(|target| match target {
            Target::Integer(number) => Some((hart.name(*self.integers.get(number)?), self.before[number])),
            _ => None,
        }));
        inputs.dedup();
        inputs
    }

    /// An output is logged even if it keeps its value. A call to the host has none, and logs what it has changed.
    fn registers(&self, inst: Option<RawInst>, simulator: &Simulator) -> Vec<Entry> {
        let (hart, Some(inst)) = (&simulator.hart, inst) else { return Vec::new() };
        let csr = self.roles[inst.opcode].access(&inst).and_then(|(number, _)| self.csr_name(number));
        let is_from_device =
            matches!(&simulator.system, System::Board(board) if simulator.loads().any(|it| board.is_device(it)));
        let outputs = self.helpers.set.usages[inst.opcode].writes.iter().filter_map(|&(seat, is_loaded)| {
            Some((self.target(seat, &inst)?, is_loaded && is_from_device || csr.is_some_and(is_volatile)))
        });
        let changed = (0..self.integers.len()).filter(|&number| hart.get(self.integers[number]) != self.before[number]);
        let mut entries: Vec<Entry> = Vec::new();
        for (target, is_volatile) in outputs.chain(changed.map(|number| (Target::Integer(number), false))) {
            if let Some(register) = self.register(target).filter(|_| entries.iter().all(|it| it.target != target)) {
                let bits = if let Target::Float(_) = target { self.float_bits } else { self.word_bits };
                entries.push(Entry {
                    target,
                    value: hart.get(register) & u128::MAX >> (128 - bits),
                    bits,
                    is_volatile,
                });
            }
        }
        entries
    }

    fn written_csrs(&self, inst: Option<RawInst>, old: [Option<u128>; 3], has_raised: bool, hart: &Hart) -> Vec<u16> {
        let has_changed = |&index: &usize| self.implicit[index].map(|state| hart.get(state)) != old[index];
        let mut names: Vec<_> = (0..IMPLICIT.len()).filter(has_changed).map(|index| IMPLICIT[index]).collect();
        names.extend(has_raised.then_some("fflags"));
        if let Some((role, inst)) = inst.map(|inst| (self.roles[inst.opcode], inst)) {
            match role.access(&inst).filter(|&(_, writes)| writes).and_then(|(number, _)| self.csr_name(number)) {
                // Spike keeps these as two registers.
                Some("fcsr") => names.extend(["fflags", "frm"]),
                None if role == Role::Return => names.extend(["mstatus", "mstatush"]),
                name => names.extend(name),
            }
        }
        let csrs = if names.is_empty() { &[][..] } else { &self.helpers.set.csrs };
        csrs.iter().filter(|csr| names.contains(&csr.name.as_str())).map(|csr| csr.number).collect()
    }

    fn csr_name(&self, number: u16) -> Option<&str> {
        self.helpers.set.csrs.iter().find(|csr| csr.number == number).map(|csr| csr.name.as_str())
    }

    /// `None` for what Spike has no name for, for `x0`, and for the other half of the pair that starts there.
    fn target(&self, seat: Seat, inst: &RawInst) -> Option<Target> {
        let (home, number) = (self.helpers.home(seat.state)?, seat.index(&inst.operands));
        if self.integers.first() == Some(&home) {
            let first = seat.operand.map_or(number, |operand| inst.operands[operand] as usize);
            return (first != 0).then_some(Target::Integer(number));
        }
        (self.floats.first() == Some(&home)).then_some(Target::Float(number))
    }

    fn register(&self, target: Target) -> Option<Register> {
        match target {
            Target::Integer(number) => self.integers.get(number).copied(),
            Target::Float(number) => self.floats.get(number).copied(),
            _ => None,
        }
    }
}

fn store(Stored { address, size, bytes }: Stored) -> Entry {
    let value = bytes[..size as usize].iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
    Entry::new(Target::Store(address), value, 8 * size as u32)
}
