//! A block's statements, lifted: a graph of their values, and a trace of the registers that hold those.

use std::rc::Rc;

use isakit_runtime::MAX_OPERANDS;
use isakit_runtime::dag::ValueId;
use rustc_hash::FxHashMap;

use super::body::{Body, Registers};
use super::graph::{Form, Graph};
use super::known::Known;
use super::statement::{BlockId, Flow, Freedom, Operand, Statement};
use super::trace::{Inst, Port, SlotId, Time, Trace};
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::meaning::Action;
use crate::selection::op::Op;
use crate::selection::target::Target;

/// What is kept for each position in a block. The first and the last are its ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// In the listing.
    pub line: usize,
    /// What its instruction computes, stores or branches on, if a match may replace it.
    pub root: Option<ValueId>,
    /// How many barriers come before it.
    pub barriers: u32,
    /// How many branches do.
    pub exits: u32,
}

pub(super) struct Lifted<'a> {
    pub target: &'a Target<'a>,
    pub graph: Graph<'a>,
    pub trace: Trace<'a>,
    pub positions: Vec<Position>,
    /// The slots that have held each value, in order.
    holders: FxHashMap<ValueId, Vec<SlotId>>,
}

/// The slot that each register is in.
type Current = [Option<SlotId>; Gpr::COUNT];

impl<'a> Lifted<'a> {
    pub fn new(target: &'a Target<'a>, body: &Body<'a>, id: BlockId, known: &Registers) -> Self {
        let (graph, (trace, positions, holders)) = (Graph::new(target), Default::default());
        let (mut lifted, mut current) = (Self { target, graph, trace, positions, holders }, [None; Gpr::COUNT]);
        let (block, mut position) = (&body.blocks[id.0], Position::default());
        let given = |register: Gpr| {
            let value = lifted.graph.leaf(known[register.index()]);
            named(register, lifted.write(&mut current, register, value))
        };
        let outputs = block.live.iter().map(given).collect();
        lifted.push(position, Inst { statement: None, inputs: Vec::new(), outputs });
        let mut offset = block.offset;
        for statement in &block.statements {
            let target = if let Flow::Branch(to) = statement.flow { body.blocks[to.0].offset } else { offset };
            let distance = (target as i64 - offset as i64).clamp(i32::MIN.into(), i32::MAX.into());
            let (root, inst) = lifted.statement(statement, body.live_at_target(statement), distance, &mut current);
            offset += u64::from(statement.most_bytes);
            lifted.push(Position { root, line: statement.line, ..position }, inst);
            position.barriers += u32::from(statement.is_barrier);
            position.exits += u32::from(statement.flow != Flow::Next);
        }
        let inputs = by_name(body.live_below(id), &current).collect();
        lifted.push(position, Inst { statement: None, inputs, outputs: Vec::new() });
        lifted.trace.start();
        lifted
    }

    fn push(&mut self, position: Position, inst: Inst<'a>) {
        self.trace.set(Time::of(self.positions.len()), Some(inst));
        self.positions.push(position);
    }

    fn write(&mut self, current: &mut Current, register: Gpr, value: ValueId) -> SlotId {
        let slot = self.trace.add_slot(value, register);
        self.holders.entry(value).or_default().push(slot);
        *current[register.index()].insert(slot)
    }

    /// `live` is what is needed where it may jump to, which is no further than `distance`.
    fn statement(
        &mut self,
        own: &Statement<'a>,
        live: Gprs,
        distance: i64,
        current: &mut Current,
    ) -> (Option<ValueId>, Inst<'a>) {
        let port = |operand: &Operand, slot| match own.freedom {
            Freedom::None => named(own.register(operand.index), slot),
            _ => Port { operand: Some(operand.index), class: operand.class, slot },
        };
        let (mut values, mut inputs) = ([self.graph.constant(0); MAX_OPERANDS], Vec::new());
        for operand in &own.inputs {
            // Code that follows a jump may read a register that is not live.
            let slot = current[own.register(operand.index).index()];
            values[operand.index] = slot.map(|slot| self.trace[slot].value).unwrap_or_else(|| self.unknown());
            inputs.extend(slot.map(|slot| port(operand, slot)));
        }
        inputs.extend(by_name(own.uses | live, current));
        let root = (own.freedom == Freedom::Any).then(|| self.lift(own, &values, distance)).flatten();
        let mut outputs = Vec::new();
        for operand in &own.outputs {
            let value = root.unwrap_or_else(|| {
                let known = own.result(operand.index, &|it| self.graph.known(values[it]), self.target.word);
                self.graph.leaf(known)
            });
            outputs.push(port(operand, self.write(current, own.register(operand.index), value)));
        }
        for register in (own.defs - own.outputs.iter().map(|it| own.register(it.index)).collect()).iter() {
            let value = self.unknown();
            outputs.push(named(register, self.write(current, register, value)));
        }
        (root, Inst { statement: Some(Rc::new(own.clone())), inputs, outputs })
    }

    fn unknown(&mut self) -> ValueId {
        self.graph.leaf(Known::nothing(self.target.word))
    }

    fn lift(&mut self, statement: &Statement<'_>, values: &[ValueId], distance: i64) -> Option<ValueId> {
        let (meaning, time) = (statement.meaning?, Time::of(self.positions.len()));
        let mut lift = |tree| self.graph.lift(tree, values, &statement.inst.operands, time);
        match &meaning.action {
            Action::None | Action::Load(_) => Some(lift(&meaning.writes.first()?.1)),
            Action::Store(_, tree) => Some(lift(tree)),
            Action::Branch(condition) => {
                let operands = [lift(condition), self.graph.constant(distance)];
                Some(self.graph.effect(Form::new(Op::Brcond, &operands), time))
            }
            Action::Jump | Action::Other => None,
        }
    }

    /// What the instruction of LLVM's at a time computes, if it is still there and may be replaced.
    pub fn root(&self, time: Time) -> Option<ValueId> {
        self.trace.insts.get(&time)?.replaceable()?;
        self.positions[time.position as usize].root.filter(|_| time == Time::of(time.position as usize))
    }

    /// The latest slots that have a value by some time.
    pub fn holders(&self, value: ValueId, time: Time) -> impl Iterator<Item = SlotId> {
        let all = self.holders.get(&value).into_iter().flatten().rev().copied();
        all.filter(move |&slot| self.trace[slot].writer.is_some_and(|it| it < time)).take(Gpr::COUNT)
    }

    /// The slot from which an instruction at `time` had best read a value: one that is needed after that anyway.
    pub fn holder(&self, value: ValueId, time: Time) -> Option<SlotId> {
        self.holders(value, time).min_by_key(|&slot| self.trace[slot].readers.last().is_none_or(|&last| last <= time))
    }

    /// The block's statements as they are now.
    pub fn statements(&self) -> Vec<Statement<'a>> {
        self.trace.insts.values().filter_map(|inst| self.trace.statement(inst)).collect()
    }
}

fn named(register: Gpr, slot: SlotId) -> Port {
    Port { operand: None, class: register.into(), slot }
}

fn by_name(registers: Gprs, current: &Current) -> impl Iterator<Item = Port> {
    registers.iter().filter_map(|register| Some(named(register, current[register.index()]?)))
}
