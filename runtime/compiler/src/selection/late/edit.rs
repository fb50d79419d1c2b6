//! Puts a plan in the place of an instruction, and deletes what nothing needs after that.

use std::rc::Rc;

use super::block::Lifted;
use super::increments::Increment;
use super::known::Known;
use super::plan::{Input, Plan};
use super::statement::{Operand, Statement};
use super::trace::{Inst, Port, SlotId, Time};
use crate::selection::gpr::Gpr;

impl<'a> Lifted<'a> {
    /// The plan's steps stand before all that has `position`. No slot is given a register yet.
    pub fn replace(&mut self, root: Time, plan: &Plan<'a>, position: u32, increment: Option<Increment>) -> Option<()> {
        let (lowest, _) = self.trace.insts.range(Time { position, step: 0 }..).next()?;
        let first = if lowest.position == position { lowest.step } else { u16::MAX };
        let first = first.checked_sub(u16::try_from(plan.steps.len()).ok()?)?;
        let (old, line) = (self.trace.insts.get(&root)?.clone(), self.positions[position as usize].line);
        let mut released: Vec<_> = old.inputs.iter().map(|port| port.slot).collect();
        self.trace.set(root, None);
        if let Some(increment) = increment {
            released.extend(self.trace.insts.get(&increment.time)?.inputs.iter().map(|port| port.slot));
            self.trace.set(increment.time, None);
            self.rebase(root, increment)?;
        }
        let mut results = Vec::new();
        for (step, number) in plan.steps.iter().zip(first..) {
            let is_last = results.len() + 1 == plan.steps.len();
            let mut statement =
                Statement { line, is_moved: !is_last || position != root.position, ..step.statement.clone() };
            let slot = |operand| match step.inputs.iter().find(|it| it.0 == operand)?.1 {
                Input::Slot(slot) => Some(slot),
                Input::Step(index) => results[index],
                Input::Zero => None,
            };
            let port = |it: &Operand, slot| Port { operand: Some(it.index), class: it.class, slot };
            let mut inputs: Vec<_> =
                statement.inputs.iter().map(|it| Some(port(it, slot(it.index)?))).collect::<Option<_>>()?;
            let mut outputs = Vec::new();
            for operand in &statement.outputs {
                let pointer = increment.filter(|_| slot(operand.index).is_some()).map(|it| it.after);
                let own = match is_last {
                    true => pointer.or(old.outputs.first().map(|port| port.slot))?,
                    false => self.temporary(&old),
                };
                outputs.push(port(operand, own));
            }
            if is_last {
                inputs.extend(old.inputs.iter().filter(|port| port.operand.is_none()));
                statement.flow = old.statement.as_ref()?.flow;
            }
            results.push(outputs.first().map(|port| port.slot));
            self.trace.set(
                Time { position, step: number },
                Some(Inst { statement: Some(Rc::new(statement)), inputs, outputs }),
            );
        }
        self.sweep(released);
        increment.and_then(|it| Some((it.copy?, it.after))).map_or(Some(()), |(copy, after)| self.bypass(copy, after))
    }

    /// The old result's register is the likeliest to be free.
    fn temporary(&mut self, old: &Inst<'_>) -> SlotId {
        let register = old.outputs.first().map(|port| self.trace[port.slot].register);
        let value = self.graph.leaf(Known::nothing(self.target.word));
        self.trace.add_slot(value, register.filter(|&it| self.target.allocatable.has(it)).unwrap_or(Gpr::ZERO))
    }

    /// Deletes an instruction whose value is in another slot already, which takes over its readers.
    pub fn bypass(&mut self, root: Time, source: SlotId) -> Option<()> {
        let old = self.trace.insts.get(&root)?.clone();
        let result = old.outputs.first()?.slot;
        self.trace.set(root, None);
        for time in self.trace[result].readers.clone() {
            let mut inst = self.trace.insts[&time].clone();
            inst.inputs.iter_mut().filter(|port| port.slot == result).for_each(|port| port.slot = source);
            self.trace.set(time, Some(inst));
        }
        self.sweep(old.inputs.iter().map(|port| port.slot).collect());
        Some(())
    }

    fn sweep(&mut self, mut released: Vec<SlotId>) {
        while let Some(slot) = released.pop() {
            let Some(time) = self.trace[slot].writer.filter(|_| self.trace[slot].readers.is_empty()) else { continue };
            let inst = &self.trace.insts[&time];
            if inst.statement.as_ref().is_some_and(|it| it.is_removable()) {
                released.extend(inst.inputs.iter().map(|port| port.slot));
                self.trace.set(time, None);
            }
        }
    }
}
