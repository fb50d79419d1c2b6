//! Decides which matches to take, from a block's last instruction to its first. A match is tried by putting it in
//! place, counting the instructions that are left, and finding registers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use isakit_runtime::dag::ValueId;

use super::allocate::{Allocator, Conflict};
use super::block::Lifted;
use super::increments::Increment;
use super::natives::Native;
use super::plan::{Plan, Planner};
use super::size::Sizes;
use super::statement::Flow;
use super::trace::{Mark, SlotId, Time};
use crate::selection::missed::{self, Failure, Miss};

/// A value with more readers than this is not worth matching each of them.
const MOST_SHARERS: usize = 16;
/// How many times a match is moved further up to get its inputs before they are overwritten.
const MOST_MOVES: usize = 8;

/// A match that could stand in for an instruction.
struct Choice<'a> {
    plan: Plan<'a>,
    /// The loads that it takes over from other instructions.
    loads: Vec<Time>,
    increment: Option<Increment>,
    can_move: bool,
    merit: Merit,
}

/// The greatest wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    added_complexity: i64,
    /// In instructions. `None` if it would be wrong.
    gain: Option<isize>,
    complexity: i64,
    rule: Reverse<usize>,
}

/// What became of a rule.
pub(super) enum Verdict {
    Taken(usize),
    /// Only if those are asked for.
    Missed(Miss),
}

pub(super) struct Chooser<'c, 'a> {
    pub lifted: &'c mut Lifted<'a>,
    pub natives: &'c [Native<'a>],
    pub allocator: Allocator,
    /// Where the code must not grow.
    pub sizes: Option<&'c Sizes>,
    /// By position, from the last.
    pub verdicts: Vec<(usize, Verdict)>,
}

impl<'a> Chooser<'_, 'a> {
    /// Whether anything has changed.
    pub fn choose(&mut self) -> bool {
        let start = self.lifted.trace.mark();
        let mut bytes = self.bytes(self.lifted.trace.insts.keys().copied());
        for position in (0..self.lifted.positions.len()).rev() {
            if let Some(value) = self.lifted.root(Time::of(position)) {
                self.visit(Time::of(position), value, &mut bytes);
            }
        }
        !self.lifted.trace.changed_since(start).is_empty()
    }

    fn visit(&mut self, time: Time, value: ValueId, bytes: &mut BTreeMap<Time, usize>) {
        let mark = self.lifted.trace.mark();
        if self.lifted.graph.known(value).is_ours && self.drop_extension(time, value) && self.fits(mark, bytes) {
            return;
        }
        self.lifted.trace.undo(mark);
        let (target, mut miss) = (self.lifted.target, None);
        for choice in self.choices(time, value, None) {
            let verdicts = self.verdicts.len();
            let Err(failure) = self.take(time, &choice, bytes) else { return };
            self.lifted.trace.undo(mark);
            self.verdicts.truncate(verdicts);
            miss = miss.or(choice.plan.rules.last().map(|&rule| Miss::whole(target, rule, failure)));
        }
        if target.options.missed_remarks {
            // What IR has shown already, or what only stands for one native instruction, is no news.
            let is_own = |rule| target.stages(rule).is_late && !target.stages(rule).is_early;
            let miss = miss.filter(|miss| miss.nodes > 1 || miss.failure != Failure::Cost(0));
            let miss = miss.or_else(|| missed::nearest(target, self.lifted.graph.dag(), value, is_own));
            self.verdicts.extend(miss.map(|miss| (time.position as usize, Verdict::Missed(miss))));
        }
    }

    /// The caller undoes a failure.
    fn take(&mut self, time: Time, choice: &Choice<'a>, bytes: &mut BTreeMap<Time, usize>) -> Result<(), Failure> {
        let (mark, count, inputs) = (self.lifted.trace.mark(), self.lifted.trace.insts.len(), self.inputs(time));
        let gain = choice.merit.gain.ok_or(Failure::Unsafe)?;
        if gain < 0 {
            return Err(Failure::Cost(gain));
        }
        self.commit(time, choice).map_err(|_| Failure::Registers)?;
        if gain == 0 && choice.merit.added_complexity <= 0 {
            inputs.into_iter().for_each(|slot| self.release(slot));
            (self.lifted.trace.insts.len() as isize + self.delay_since(mark) < count as isize)
                .then_some(())
                .ok_or(Failure::Cost(0))?;
        }
        self.fits(mark, bytes).then_some(()).ok_or(Failure::Size)
    }

    fn inputs(&self, time: Time) -> Vec<SlotId> {
        self.lifted.trace.insts[&time].inputs.iter().filter(|it| it.operand.is_some()).map(|it| it.slot).collect()
    }

    /// LLVM knows nothing of a custom instruction's result, and may extend one that needs no extension.
    fn drop_extension(&mut self, time: Time, value: ValueId) -> bool {
        let is_copy = self.lifted.trace.insts[&time].statement.as_ref().is_some_and(|it| it.is_copy());
        let (mark, source) = (self.lifted.trace.mark(), self.lifted.holder(value, time));
        let is_extension = !is_copy && source.is_some_and(|it| self.is_made_from(time, it));
        is_extension
            && source.and_then(|source| self.lifted.bypass(time, source)).is_some()
            && self.allocator.allocate(&mut self.lifted.trace, mark).is_ok()
    }

    /// Whether an instruction reads a value, itself or through one other instruction.
    fn is_made_from(&self, time: Time, source: SlotId) -> bool {
        let trace = &self.lifted.trace;
        let inputs = |time| self.inputs(time).into_iter();
        let through = inputs(time).filter_map(|slot| trace[slot].writer).flat_map(inputs);
        inputs(time).chain(through).any(|slot| trace[slot].value == trace[source].value)
    }

    /// A match that gains nothing by itself may be the first of several that together leave a value with no reader.
    fn release(&mut self, slot: SlotId) {
        let (mark, verdicts) = (self.lifted.trace.mark(), self.verdicts.len());
        let trace = &self.lifted.trace;
        let writer = trace[slot].writer.and_then(|time| trace.insts[&time].statement.as_ref());
        if !writer.is_some_and(|it| it.is_removable()) || trace[slot].readers.len() > MOST_SHARERS {
            return;
        }
        while let Some(&time) = self.lifted.trace[slot].readers.last() {
            let choices = self.lifted.root(time).map(|value| self.choices(time, value, Some(slot))).unwrap_or_default();
            if !choices.iter().any(|choice| choice.merit.gain >= Some(0) && self.commit(time, choice).is_ok()) {
                self.lifted.trace.undo(mark);
                return self.verdicts.truncate(verdicts);
            }
        }
    }

    /// The best first.
    fn choices(&mut self, time: Time, value: ValueId, shunned: Option<SlotId>) -> Vec<Choice<'a>> {
        let mut choices = Vec::new();
        if self.lifted.trace.insts[&time].statement.as_ref().is_some_and(|it| it.is_copy()) {
            return choices;
        }
        let is_branch = self.lifted.trace.insts[&time].statement.as_ref().is_some_and(|it| it.flow != Flow::Next);
        for (root, increment) in [(value, None)]
            .into_iter()
            .chain(self.lifted.increments(time, value).into_iter().map(|(root, it)| (root, Some(it))))
        {
            for found in self.lifted.graph.matches(root) {
                let accesses: Vec<_> = self.lifted.graph.accesses(&found.nodes).collect();
                let (lifted, natives, pointer) = (&mut *self.lifted, self.natives, increment.map(|it| it.before));
                let Some(plan) = (Planner { lifted, natives, time, shunned, pointer }).of_match(&found) else {
                    continue;
                };
                let rule = self.lifted.target.rules()[found.rule];
                let (added_complexity, complexity) = (rule.added_complexity, rule.complexity);
                let merit = Merit { added_complexity, gain: None, complexity, rule: Reverse(found.rule) };
                let (can_move, loads) =
                    (accesses.is_empty() && !is_branch, accesses.into_iter().filter(|&it| it != time));
                choices.push(Choice { plan, loads: loads.collect(), increment, can_move, merit });
            }
        }
        if self.lifted.graph.is_simplified(value) {
            let (lifted, natives) = (&mut *self.lifted, self.natives);
            let plan = Planner { lifted, natives, time, shunned, pointer: None }.of_native(value);
            let choice =
                |plan| Choice { plan, loads: Vec::new(), increment: None, can_move: true, merit: Merit::default() };
            choices.extend(plan.map(choice));
        }
        choices.iter_mut().for_each(|choice| choice.merit.gain = self.gain(time, choice));
        choices.sort_by_key(|choice| Reverse(choice.merit));
        choices
    }

    /// How many instructions a choice saves, less the cycles by which its own are slower. `None` if it would be wrong.
    fn gain(&mut self, time: Time, choice: &Choice<'a>) -> Option<isize> {
        let (mark, count) = (self.lifted.trace.mark(), self.lifted.trace.insts.len());
        let saved = |this: &Self| count as isize - this.lifted.trace.insts.len() as isize - this.delay_since(mark);
        let gain = self.put(time, choice, time.position).map(|()| saved(self));
        self.lifted.trace.undo(mark);
        gain
    }

    /// By how many cycles the new instructions wait longer than the old ones. A shorter wait is no gain by itself.
    fn delay_since(&self, mark: Mark) -> isize {
        let meanings = self.lifted.target.meanings;
        self.lifted.trace.weight_added_since(mark, |it| meanings.delay(it.inst.opcode)).max(0)
    }

    /// No load moves past a barrier, or is made twice.
    fn put(&mut self, time: Time, choice: &Choice<'a>, position: u32) -> Option<()> {
        self.lifted.replace(time, &choice.plan, position, choice.increment)?;
        let barriers = |time: Time| self.lifted.positions[time.position as usize].barriers;
        let is_moved = |load: &Time| barriers(*load) == barriers(time) && !self.lifted.trace.insts.contains_key(load);
        choice.loads.iter().all(is_moved).then_some(())
    }

    /// Puts a choice in place with registers, or changes nothing.
    fn commit(&mut self, time: Time, choice: &Choice<'a>) -> Result<(), Conflict> {
        let (mark, mut positions) = (self.lifted.trace.mark(), BTreeSet::from([time.position]));
        for _ in 0..MOST_MOVES {
            let Some(position) = positions.pop_last() else { break };
            let is_put = self.put(time, choice, position).is_some() && self.slows_no_exit(mark);
            let deleted: Vec<_> = self.lifted.trace.added_since(mark).filter(|it| it.1 < 0).map(|it| it.0).collect();
            let outcome =
                if is_put { self.allocator.allocate(&mut self.lifted.trace, mark) } else { Err(Conflict::Other) };
            let Err(conflict) = outcome else {
                let taken = |&rule| (time.position as usize, Verdict::Taken(rule));
                self.verdicts.extend(choice.plan.rules.iter().rev().map(taken));
                return Ok(());
            };
            self.lifted.trace.undo(mark);
            let overwriter = if let Conflict::Overwritten(at) = conflict { Some(at) } else { None };
            let earlier = deleted.into_iter().chain(overwriter).map(|it| it.position);
            positions.extend(earlier.filter(|&it| choice.can_move && it < position));
        }
        Err(Conflict::Other)
    }

    /// Whether no more instructions run than before, by whichever branch control leaves.
    fn slows_no_exit(&self, mark: Mark) -> bool {
        let mut added = BTreeMap::<u32, isize>::new();
        for (time, change) in self.lifted.trace.added_since(mark) {
            *added.entry(self.lifted.positions[time.position as usize].exits).or_default() += change;
        }
        added.into_values().try_fold(0, |sum, change| Some(sum + change).filter(|&sum| sum <= 0)).is_some()
    }

    /// The size of each of some instructions, if sizes matter.
    fn bytes(&self, times: impl Iterator<Item = Time>) -> BTreeMap<Time, usize> {
        let Some(sizes) = self.sizes else { return BTreeMap::new() };
        let trace = &self.lifted.trace;
        let size = |time| trace.insts.get(&time).and_then(|it| trace.statement(it)).map_or(0, |it| sizes.of(&it.inst));
        times.map(|time| (time, size(time))).collect()
    }

    /// Whether the edits have not made the code too large. If so, `bytes` takes them in.
    fn fits(&self, mark: Mark, bytes: &mut BTreeMap<Time, usize>) -> bool {
        let now = self.bytes(self.lifted.trace.changed_since(mark).into_iter());
        let fits = now.values().sum::<usize>() <= now.keys().filter_map(|time| bytes.get(time)).sum();
        bytes.extend(now.into_iter().filter(|_| fits));
        fits
    }
}
