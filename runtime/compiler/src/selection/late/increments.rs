//! Loads and stores that take over the addition which advances their pointer.

use std::rc::Rc;

use isakit_runtime::dag::ValueId;

use super::block::Lifted;
use super::graph::Form;
use super::statement::Statement;
use super::trace::{Inst, SlotId, Time};
use crate::selection::meaning::{Action, Tree};
use crate::selection::op::Op;

/// How many of a pointer's readers are looked at, from the last.
const MOST_READERS: usize = 16;

/// The addition that an access takes over.
#[derive(Clone, Copy)]
pub(super) struct Increment {
    pub time: Time,
    pub before: SlotId,
    pub after: SlotId,
    pub constant: Option<i64>,
    /// An instruction that moves the sum back to the pointer's register, and goes too.
    pub copy: Option<Time>,
}

impl Lifted<'_> {
    /// For a load or a store, the same access with each addition to its address that it could take over.
    pub fn increments(&mut self, time: Time, value: ValueId) -> Vec<(ValueId, Increment)> {
        let advancing = |access: Form| Some((access, access.op.with_increment().filter(|&op| self.target.wants(op))?));
        let Some((access, op)) = self.graph.origin(value).and_then(advancing) else { return Vec::new() };
        let address = access.operands()[access.operands().len() - 1];
        let readers =
            |slot: SlotId| self.trace[slot].readers.iter().rev().take(MOST_READERS).map(move |&it| (slot, it));
        let increment = |(before, time): (SlotId, Time)| {
            let step = self.graph.difference(self.root(time)?, address)?;
            let after = self.trace.insts[&time].outputs.first()?.slot;
            Some((step, Increment { time, before, after, constant: self.graph.constant_of(step), copy: None }))
        };
        let mut found = Vec::new();
        for (step, increment) in self.holders(address, time).flat_map(readers).filter_map(increment).collect::<Vec<_>>()
        {
            let root = self.graph.effect(Form::new(op, &[access.operands(), &[step]].concat()), time);
            let is_copy = |time: &Time| self.trace.insts[time].replaceable().is_some_and(|it| it.is_copy());
            let copy = self.trace[increment.after].readers.iter().copied().take(MOST_READERS).find(is_copy);
            found.extend([(root, increment)].into_iter().chain(copy.map(|_| (root, Increment { copy, ..increment }))));
        }
        found
    }

    /// Has the instructions after `root` add their offsets to the pointer as it is once advanced.
    pub fn rebase(&mut self, root: Time, increment: Increment) -> Option<()> {
        for time in self.trace[increment.before].readers.range(root..).copied().collect::<Vec<_>>() {
            let mut inst = self.trace.insts[&time].clone();
            let mut statement = Statement::clone(inst.replaceable()?);
            let (base, offset) = base_and_offset(&statement)?;
            let value = statement.inst.operands[offset].checked_sub(increment.constant?)?;
            self.target.small.contains(&value).then_some(())?;
            (statement.inst.operands[offset], statement.is_changed) = (value, true);
            for port in inst.inputs.iter_mut().filter(|port| port.slot == increment.before) {
                port.slot = (port.operand == Some(base)).then_some(increment.after)?;
            }
            self.trace.set(time, Some(Inst { statement: Some(Rc::new(statement)), ..inst }));
        }
        Some(())
    }
}

/// The operands of a load, a store or an addition that are a register and what is added to it.
fn base_and_offset(statement: &Statement<'_>) -> Option<(usize, usize)> {
    let meaning = statement.meaning?;
    let sum = match (&meaning.action, meaning.writes.first()) {
        (Action::None, Some((_, sum))) => sum,
        (Action::Store(_, Tree::Node(_, operands)), _) | (Action::Load(_), Some((_, Tree::Node(_, operands)))) => {
            operands.last()?
        }
        _ => return None,
    };
    let Tree::Node(Op::Add, operands) = sum else { return None };
    if let [Tree::Register(base), Tree::Immediate(offset)] = operands[..] { Some((base, offset)) } else { None }
}
