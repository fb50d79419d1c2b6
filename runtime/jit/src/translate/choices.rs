//! Short branches, compiled as choices between values. The host then has nothing to mispredict.

use cranelift_codegen::ir::{self, InstBuilder, types};

use super::registers::{FLAGS, Held};
use super::value::Value;
use super::{Opaque, Translator};
use crate::graph::{Choice, Graph};
use crate::plan::Step;

/// The instructions of one arm, which fuel and counts do not show yet.
#[derive(Clone, Copy)]
pub(super) struct Unsettled {
    /// Whether they have run.
    condition: ir::Value,
    last: usize,
    length: u32,
}

impl Translator<'_> {
    /// Runs both arms of the branch that has just retired.
    pub(super) fn choice(&mut self, graph: &Graph, choice: &Choice) -> Result<(), Opaque> {
        let (taken, before) = (self.known.jumps, self.known.clone());
        let conditions = [taken, self.unary(isakit_ir::Unary::Not, taken)];
        let mut results: [Vec<Held>; 2] = Default::default();
        let mut unsettled = before.unsettled.clone();
        for ((arm, condition), result) in choice.arms.iter().zip(conditions).zip(&mut results) {
            let mut last = None;
            self.known.unsaved.clear();
            for &index in arm {
                let node = &self.plan.nodes[index];
                self.instruction(node, &graph.summaries[index])?;
                self.retire();
                self.out.steps.push(Step { pc: node.pc, opcode: node.inst.opcode, parent: last });
                last = Some(self.out.steps.len() - 1);
            }
            unsettled.extend(last.map(|last| Unsettled {
                condition: self.integer(condition),
                last,
                length: arm.len() as u32,
            }));
            *result = std::mem::replace(&mut self.known, before.clone()).unsaved;
        }
        let mut places: Vec<_> = results.iter().flatten().map(|held| held.place).collect();
        places.sort_unstable_by_key(|place| place.offset);
        places.dedup();
        for place in places {
            let arms: [Value; 2] = results.each_ref().map(|own| {
                own.iter().find(|held| held.place == place).map_or_else(|| self.read(place), |held| held.value)
            });
            let held = Held { place, value: self.select(taken, arms) };
            held.put_in(&mut self.known.held);
            held.put_in(&mut self.known.unsaved);
        }
        self.known.unsettled = unsettled;
        Ok(())
    }

    /// The most instructions that may have run in arms since the storage was brought up to date.
    pub(super) fn most_unsettled(&self) -> u32 {
        self.known.unsettled.iter().map(|arm| arm.length).sum()
    }

    pub(super) fn settle_arms(&mut self, arms: &[Unsettled]) {
        if arms.is_empty() {
            return;
        }
        let mut fuel = self.cursor.ins().get_pinned_reg(types::I64);
        for arm in arms {
            let runs = self.cursor.ins().uextend(types::I64, arm.condition);
            let spent = self.cursor.ins().imul_imm(runs, i64::from(arm.length));
            fuel = self.cursor.ins().isub(fuel, spent);
            self.count_path(arm.last, runs);
        }
        self.cursor.ins().set_pinned_reg(fuel);
    }

    /// Counts some runs of the path that ends after a step.
    pub(super) fn count_path(&mut self, step: usize, runs: ir::Value) {
        let Some(first) = self.plan.counters else { return };
        let offset = self.target.layout.counter(first + step);
        let count = self.cursor.ins().load(types::I64, FLAGS, self.base, offset);
        let count = self.cursor.ins().iadd(count, runs);
        self.cursor.ins().store(FLAGS, count, self.base, offset);
    }
}
