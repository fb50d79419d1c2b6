//! One block while it is being edited. Each write of a register starts a slot, which ends at its last reader.
//! Every edit can be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::rc::Rc;

use isakit_runtime::dag::ValueId;

use super::statement::{Freedom, Statement};
use crate::selection::gpr::{Gpr, Gprs};

/// When an instruction runs. New ones stand just before one of LLVM's, and have a lower `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Time {
    pub position: u32,
    pub step: u16,
}

impl Time {
    pub fn of(position: usize) -> Self {
        Self { position: position as u32, step: u16::MAX }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Read,
    Write,
}

/// From a write to the last read, both included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Span([(Time, Phase); 2]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SlotId(u32);

/// An instruction's use of a slot.
#[derive(Clone, Copy)]
pub(super) struct Port {
    /// `None` for a register that it names, or that must stay as it is.
    pub operand: Option<usize>,
    /// The registers that it takes.
    pub class: Gprs,
    pub slot: SlotId,
}

#[derive(Clone)]
pub(super) struct Inst<'a> {
    /// `None` for the two ends of the block, which write and read what is live there.
    pub statement: Option<Rc<Statement<'a>>>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

pub(super) struct Slot {
    pub value: ValueId,
    pub register: Gpr,
    pub writer: Option<Time>,
    pub readers: BTreeSet<Time>,
    /// The class of each port that does not take every register.
    limits: Vec<Gprs>,
    /// What it has of its register's timeline.
    span: Option<Span>,
}

enum Undo<'a> {
    Inst(Time, Option<Inst<'a>>),
    Place(SlotId, Gpr, Option<Span>),
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

#[derive(Default)]
pub(super) struct Trace<'a> {
    pub insts: BTreeMap<Time, Inst<'a>>,
    slots: Vec<Slot>,
    /// For each register, the slots in it by their starts.
    timelines: [BTreeMap<(Time, Phase), SlotId>; Gpr::COUNT],
    journal: Vec<Undo<'a>>,
}

impl Index<SlotId> for Trace<'_> {
    type Output = Slot;

    fn index(&self, id: SlotId) -> &Slot {
        &self.slots[id.0 as usize]
    }
}

impl<'a> Inst<'a> {
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// Its statement, if selection may replace that.
    pub fn replaceable(&self) -> Option<&Rc<Statement<'a>>> {
        self.statement.as_ref().filter(|it| it.freedom == Freedom::Any)
    }
}

impl Slot {
    /// The registers that all its ports take.
    pub fn class(&self) -> Gprs {
        self.limits.iter().fold(Gprs::ALL, |class, &limit| class & limit)
    }
}

impl<'a> Trace<'a> {
    /// One that is not yet written or placed. `register` is tried first.
    pub fn add_slot(&mut self, value: ValueId, register: Gpr) -> SlotId {
        self.slots.push(Slot {
            value,
            register,
            writer: None,
            readers: BTreeSet::new(),
            limits: Vec::new(),
            span: None,
        });
        SlotId(self.slots.len() as u32 - 1)
    }

    /// Puts every slot in the register that it came in, and forgets how to undo anything.
    pub fn start(&mut self) {
        for id in (0..self.slots.len() as u32).map(SlotId) {
            self.move_slot(id, self[id].register, self.needs(id));
        }
        self.journal.clear();
    }

    /// Adds, replaces or deletes an instruction. Its slots keep their places until they are placed again.
    pub fn set(&mut self, time: Time, inst: Option<Inst<'a>>) {
        let old = self.swap(time, inst);
        self.journal.push(Undo::Inst(time, old));
    }

    fn swap(&mut self, time: Time, new: Option<Inst<'a>>) -> Option<Inst<'a>> {
        let old = self.insts.remove(&time);
        for (inst, is_added) in [(&old, false), (&new, true)] {
            let Some(inst) = inst else { continue };
            for (index, port) in inst.ports().enumerate() {
                let slot = &mut self.slots[port.slot.0 as usize];
                match (index < inst.inputs.len(), is_added) {
                    (true, true) => _ = slot.readers.insert(time),
                    (true, false) => _ = slot.readers.remove(&time),
                    (false, _) => slot.writer = is_added.then_some(time),
                }
                match slot.limits.iter().rposition(|&limit| limit == port.class) {
                    _ if port.class == Gprs::ALL => {}
                    Some(at) if !is_added => _ = slot.limits.swap_remove(at),
                    _ => slot.limits.push(port.class),
                }
            }
        }
        self.insts.extend(new.map(|new| (time, new)));
        old
    }

    /// The part of a timeline that a slot needs now. `None` if nothing writes it.
    pub fn needs(&self, id: SlotId) -> Option<Span> {
        let start = (self[id].writer?, Phase::Write);
        Some(Span([start, self[id].readers.last().map_or(start, |&last| (last, Phase::Read))]))
    }

    /// The slots that have some of `span` in a register.
    pub fn occupants(&self, register: Gpr, Span([start, end]): Span) -> impl Iterator<Item = SlotId> {
        let before = self.timelines[register.index()].range(..=end).rev().map(|(_, &id)| id);
        before.take_while(move |&id| self[id].span.is_some_and(|Span([_, own])| own >= start))
    }

    pub fn place(&mut self, id: SlotId, register: Gpr, span: Option<Span>) {
        self.journal.push(Undo::Place(id, self[id].register, self[id].span));
        self.move_slot(id, register, span);
    }

    fn move_slot(&mut self, id: SlotId, register: Gpr, span: Option<Span>) {
        let slot = &mut self.slots[id.0 as usize];
        if let Some(Span([start, _])) = slot.span {
            self.timelines[slot.register.index()].remove(&start);
        }
        (slot.register, slot.span) = (register, span);
        self.timelines[register.index()].extend(span.map(|Span([start, _])| (start, id)));
    }

    pub fn mark(&self) -> Mark {
        Mark(self.journal.len())
    }

    pub fn undo(&mut self, Mark(length): Mark) {
        for undo in self.journal.split_off(length).into_iter().rev() {
            match undo {
                Undo::Inst(time, old) => _ = self.swap(time, old),
                Undo::Place(id, register, span) => self.move_slot(id, register, span),
            }
        }
    }

    /// The slots of the instructions that have come or gone, and the slots that have moved.
    pub fn touched_since(&self, Mark(length): Mark) -> BTreeSet<SlotId> {
        let mut touched = BTreeSet::new();
        for undo in &self.journal[length..] {
            match undo {
                Undo::Inst(time, old) => {
                    touched.extend(old.iter().chain(self.insts.get(time)).flat_map(Inst::ports).map(|port| port.slot));
                }
                Undo::Place(id, ..) => _ = touched.insert(*id),
            }
        }
        touched
    }

    /// The times at which an instruction has come, gone, or been given another register.
    pub fn changed_since(&self, Mark(length): Mark) -> BTreeSet<Time> {
        let mut changed = BTreeSet::new();
        for undo in &self.journal[length..] {
            match *undo {
                Undo::Inst(time, _) => _ = changed.insert(time),
                Undo::Place(id, register, _) if register != self[id].register => {
                    changed.extend(self[id].writer.iter().chain(&self[id].readers));
                }
                Undo::Place(..) => {}
            }
        }
        changed
    }

    /// For each edit, its time and by how many instructions it has made the block longer.
    pub fn added_since(&self, Mark(length): Mark) -> impl Iterator<Item = (Time, isize)> {
        let mut first = BTreeMap::new();
        for undo in self.journal[length..].iter().rev() {
            if let Undo::Inst(time, old) = undo {
                first.insert(*time, old.is_some());
            }
        }
        first.into_iter().map(|(time, was)| (time, isize::from(self.insts.contains_key(&time)) - isize::from(was)))
    }

    /// By how much the edits have raised the sum of some weight over the statements.
    pub fn weight_added_since(&self, Mark(length): Mark, weight: impl Fn(&Statement<'a>) -> u32) -> isize {
        let of = |inst: Option<&Inst<'a>>| inst.and_then(|it| it.statement.as_deref()).map_or(0, &weight) as isize;
        let mut first = BTreeMap::new();
        for undo in self.journal[length..].iter().rev() {
            if let Undo::Inst(time, old) = undo {
                first.insert(*time, of(old.as_ref()));
            }
        }
        first.into_iter().map(|(time, old)| of(self.insts.get(&time)) - old).sum()
    }

    /// An instruction's statement, with the registers that its slots have now.
    pub fn statement(&self, inst: &Inst<'a>) -> Option<Statement<'a>> {
        let mut statement = Statement::clone(inst.statement.as_ref()?);
        for (operand, slot) in inst.ports().filter_map(|port| Some((port.operand?, port.slot))) {
            let number = self[slot].register.number();
            statement.is_changed |= std::mem::replace(&mut statement.inst.operands[operand], number) != number;
        }
        Some(statement)
    }
}
