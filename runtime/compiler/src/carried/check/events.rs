//! What each instruction of a function does to one carried register.

use isakit_runtime::rule::Role;
use isakit_runtime::{Backend, OperandKind};
use rustc_hash::FxHashMap;

use super::program::{Function, Program, Step};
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
    /// It gets a return address or zero, or may be the output of a word that cannot be read. That sets no value.
    Clobber,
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
        let has_variable = function.steps.iter().flat_map(|step| marks(step.address)).any(|&it| it != Mark::Reads);
        let (mut steps, mut open) = (Vec::new(), 0);
        for step in &function.steps {
            let (marks, mut events) = (marks(step.address), self.of(step));
            let count = |wanted| marks.iter().filter(|&&mark| mark == wanted).count().cast_signed();
            open += count(Mark::Opens) - count(Mark::Closes);
            if open > 0 || marks.iter().any(|mark| matches!(mark, Mark::Loads | Mark::Stores | Mark::Overwrites)) {
                events.retain(|&event| event != Event::Use);
                events.iter_mut().filter(|it| **it == Event::Def).for_each(|event| *event = Event::Write);
            }
            events.extend(marks.iter().filter_map(|mark| match mark {
                Mark::Loads => Some(Event::Load),
                Mark::Stores => Some(Event::Store),
                Mark::Overwrites => Some(Event::Write),
                Mark::Reads => Some(Event::Use),
                Mark::Opens | Mark::Closes => None,
            }));
            events.sort_unstable();
            steps.push(events);
        }
        let has = |wanted| steps.iter().flatten().any(|&event| event == wanted);
        let writes = if has_variable {
            Writes::AsScratch
        } else if has(Event::Use) || has(Event::Def) {
            Writes::OnPurpose
        } else if register.is(Role::Argument) {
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

    /// Whether any instruction of the program has the register as an output.
    pub fn is_written(&mut self, program: &Program) -> bool {
        let mut steps = program.functions.iter().flat_map(|function| &function.steps);
        steps.any(|step| self.of(step).contains(&Event::Write))
    }

    fn of(&mut self, step: &Step) -> Vec<Event> {
        let (backend, register) = (self.backend, self.register);
        let inst = match step.inst {
            Ok(inst) => inst,
            Err(word) => return Vec::from_iter(word.may_write(register).then_some(Event::Clobber)),
        };
        let shape = self.shapes.entry(inst.opcode).or_insert_with(|| Shape::new(backend, register, inst.opcode));
        let named = shape.operands.iter().filter(|&&(index, _)| inst.operands[index] == register.number);
        let sets_nothing = step.is_linkage || inst.operands[1..].iter().all(|&operand| operand == 0);
        let events = named.map(|&(_, event)| event).chain(shape.implicit.iter().copied());
        events.map(|event| if event == Event::Write && sets_nothing { Event::Clobber } else { event }).collect()
    }
}

impl Shape {
    fn new(backend: Backend, register: Register, opcode: usize) -> Self {
        let Some(instruction) = backend.instruction(opcode) else { return Self::default() };
        let mut shape = Self::default();
        for (index, operand) in instruction.operands().enumerate().filter(|(_, it)| it.kind() == OperandKind::Register)
        {
            if instruction.value_names(index).any(|(name, _)| Register::named(backend, name) == Some(register)) {
                shape.operands.push((index, if operand.is_output() { Event::Write } else { Event::Read }));
            }
        }
        let is_standard = instruction.extension().is_some();
        for usage in backend.catalogue().implying.get().iter().filter(|usage| usage.opcode == opcode) {
            let has = |implicit| Register::among(backend, implicit).any(|it| it == register);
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
