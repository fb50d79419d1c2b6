//! What each instruction of a function does to one carried register.

use isakit_runtime::{Backend, OperandKind, RawInst};
use rustc_hash::FxHashMap;

use super::program::{Function, Program};
use crate::carried::Mark;
use crate::register::Register;

/// In the order in which they happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// An instruction takes the carried value from the variable.
    Load,
    /// It takes it from the register.
    Use,
    /// The register is an input like any other.
    Read,
    /// The register is an output like any other.
    Write,
    /// An instruction leaves a carried value in the register.
    Def,
    /// It leaves it in the variable.
    Store,
}

/// What a function means by an ordinary write of the register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writes {
    /// It has instructions that use or define the register, so whoever wrote it knows what that holds.
    OnPurpose,
    /// It reads the register first, as one does that saves and restores it.
    AfterSaving,
    /// It never reads the register, so the value is for later code.
    ForOthers,
    AsScratch,
}

pub(super) struct Events {
    /// For each of the function's steps.
    pub steps: Vec<Vec<Event>>,
    pub writes: Writes,
}

/// How one instruction can touch the register.
#[derive(Default)]
struct Shape {
    /// Each operand that may be the register: its index, and what it then does.
    operands: Vec<(usize, Event)>,
    implicit: Vec<Event>,
}

pub(super) struct Finder {
    backend: Backend,
    register: Register,
    shapes: FxHashMap<usize, Shape>,
}

impl Finder {
    pub fn new(backend: Backend, register: Register) -> Self {
        Self { backend, register, shapes: FxHashMap::default() }
    }

    pub fn events(&mut self, program: &Program, function: &Function) -> Events {
        let register = self.register;
        let marks = |address| program.marks.get(&(address, register)).map_or(&[][..], Vec::as_slice);
        // In such a function, the other instructions that name the register are inline assembly between such marks.
        let has_variable = function.steps.iter().flat_map(|step| marks(step.address)).any(|&it| it != Mark::Reads);
        let mut steps = Vec::new();
        for step in &function.steps {
            // A word that cannot be read may write any register that is not reserved.
            let mut events = step.inst.map_or(vec![Event::Write], |inst| self.of(&inst));
            if has_variable {
                events.retain(|&event| event != Event::Use);
                events.iter_mut().filter(|it| **it == Event::Def).for_each(|event| *event = Event::Write);
            }
            events.extend(marks(step.address).iter().map(|mark| match mark {
                Mark::Loads => Event::Load,
                Mark::Stores => Event::Store,
                Mark::Overwrites => Event::Write,
                Mark::Reads => Event::Use,
            }));
            events.sort_unstable();
            steps.push(events);
        }
        let has = |wanted| steps.iter().flatten().any(|&event| event == wanted);
        let writes = if has(Event::Use) || has(Event::Def) {
            Writes::OnPurpose
        } else if register.is_argument() || has_variable {
            Writes::AsScratch
        } else if !has(Event::Read) {
            Writes::ForOthers
        } else if reads_first(function, &steps) {
            Writes::AfterSaving
        } else {
            Writes::AsScratch
        };
        Events { steps, writes }
    }

    fn of(&mut self, inst: &RawInst) -> Vec<Event> {
        let (backend, register) = (self.backend, self.register);
        let shape = self.shapes.entry(inst.opcode).or_insert_with(|| Shape::new(backend, register, inst.opcode));
        let named = shape.operands.iter().filter(|&&(index, _)| inst.operands[index] == register.number);
        named.map(|&(_, event)| event).chain(shape.implicit.iter().copied()).collect()
    }
}

impl Shape {
    fn new(backend: Backend, register: Register, opcode: usize) -> Self {
        let Some(instruction) = backend.instruction(opcode) else { return Self::default() };
        let mut shape = Self::default();
        for (index, operand) in instruction.operands().enumerate().filter(|(_, it)| it.kind() == OperandKind::Register)
        {
            if instruction.value_names(index).any(|(name, _)| Register::named(name) == Some(register)) {
                shape.operands.push((index, if operand.is_output() { Event::Write } else { Event::Read }));
            }
        }
        let is_standard = instruction.extension().is_some();
        for usage in backend.catalogue().implying.get().iter().filter(|usage| usage.opcode == opcode) {
            let has = |implicit| Register::among(implicit).any(|it| it == register);
            shape.implicit.extend(has(usage.uses.get()).then_some(if is_standard { Event::Read } else { Event::Use }));
            shape.implicit.extend(has(usage.defs.get()).then_some(if is_standard { Event::Write } else { Event::Def }));
        }
        shape
    }
}

/// Whether some path from the function's start reads the register before it writes it.
fn reads_first(function: &Function, events: &[Vec<Event>]) -> bool {
    let (mut waiting, mut seen) = (vec![0], vec![false; events.len()]);
    while let Some(index) = waiting.pop() {
        if seen.get_mut(index).is_none_or(|seen| std::mem::replace(seen, true)) {
            continue;
        }
        match events[index].first() {
            Some(Event::Read) => return true,
            Some(_) => {}
            None => waiting.extend(function.successors(index)),
        }
    }
    false
}
