//! The instructions that a match comes to: its rule's own, after any that must make their inputs.

use isakit_runtime::RawInst;
use isakit_runtime::dag::ValueId;
use isakit_runtime::rule::{self, Source};

use super::block::Lifted;
use super::graph::Form;
use super::known::Known;
use super::natives::Native;
use super::reader::{described, of_step};
use super::statement::Statement;
use super::trace::{SlotId, Time};
use crate::selection::found::Found;
use crate::selection::gpr::Gpr;
use crate::selection::meaning::Tree;
use crate::selection::op::Op;
use crate::selection::stage;

/// How many instructions deep an input may be made.
const DEPTH: u32 = 2;
/// What stands for a register in an instruction until it has one.
const SOME_REGISTER: i64 = 1;

/// Where a register operand gets its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Input {
    Zero,
    Slot(SlotId),
    /// The result of this earlier step.
    Step(usize),
}

#[derive(Clone)]
pub(super) struct Step<'a> {
    pub statement: Statement<'a>,
    /// By operand.
    pub inputs: Vec<(usize, Input)>,
    /// What it gives, where that is a value of the graph.
    value: Option<ValueId>,
}

#[derive(Clone, Default)]
pub(super) struct Plan<'a> {
    /// In the order in which they run.
    pub steps: Vec<Step<'a>>,
    /// Those that the steps come from.
    pub rules: Vec<usize>,
}

pub(super) struct Planner<'p, 'a> {
    pub lifted: &'p mut Lifted<'a>,
    pub natives: &'p [Native<'a>],
    /// Of the instruction that is to be replaced.
    pub time: Time,
    /// A slot that the plan must not read.
    pub shunned: Option<SlotId>,
    /// The slot of an address that the plan advances. Its later readers are seen to.
    pub pointer: Option<SlotId>,
}

impl<'a> Planner<'_, 'a> {
    pub fn of_match(&mut self, found: &Found) -> Option<Plan<'a>> {
        let mut plan = Plan::default();
        self.add_match(&mut plan, found, DEPTH)?;
        Some(plan)
    }

    /// One native instruction for a value.
    pub fn of_native(&mut self, value: ValueId) -> Option<Plan<'a>> {
        self.native_ways(&Plan::default(), value, 0).into_iter().next()
    }

    fn add_match(&mut self, plan: &mut Plan<'a>, found: &Found, depth: u32) -> Option<()> {
        let target = self.lifted.target;
        let mut results = Vec::new();
        for step in target.rules()[found.rule].steps.get() {
            let (usage, mut inputs) = (step.usage, Vec::new());
            let mut inst = RawInst::new(usage.opcode, &[]);
            usage.outputs.get().iter().for_each(|port| inst.operands[port.operand] = SOME_REGISTER);
            for (&source, port) in step.inputs.get().iter().zip(usage.inputs.get()) {
                let is_register = port.values.register_bits != 0;
                let input = match source {
                    Source::Variable(index) if is_register => {
                        self.supply_low_bits(plan, found.variables[index], step, port.operand, depth)?
                    }
                    Source::Step(index) => Input::Step(results[index]),
                    Source::Fixed(0) if is_register => Input::Zero,
                    _ => {
                        inst.operands[port.operand] = immediate(source, found).filter(|_| !is_register)?;
                        continue;
                    }
                };
                let input = self.fitted(plan, input, step, port)?;
                inst.operands[port.operand] = if input == Input::Zero { 0 } else { SOME_REGISTER };
                inputs.push((port.operand, input));
            }
            results.push(plan.steps.len());
            plan.steps.push(Step { statement: of_step(target, 0, step, inst), inputs, value: None });
        }
        plan.rules.push(found.rule);
        Some(())
    }

    /// An input, or a copy of it where the instruction cannot take it as it is.
    fn fitted(&mut self, plan: &mut Plan<'a>, input: Input, step: &rule::Step, port: &rule::Port) -> Option<Input> {
        let is_tied = step.usage.outputs.get().iter().any(|output| output.operand == port.operand);
        let needs_copy = match input {
            Input::Zero => {
                let takes_zero = stage::class(self.lifted.target, port)?.has(Gpr::ZERO);
                is_tied || !takes_zero
            }
            Input::Slot(slot) => {
                is_tied
                    && self.pointer.is_none()
                    && self.lifted.trace[slot].readers.last().is_some_and(|&last| last > self.time)
            }
            Input::Step(_) => false,
        };
        if !needs_copy {
            return Some(input);
        }
        let add = self.natives.iter().find(|it| it.immediate.is_some() && it.operands_of(Op::Add).is_some())?;
        Some(push_native(plan, add, &[input], 0, None))
    }

    /// LLVM leaves out the mask of a shift's amount, which the new instruction may not need either.
    fn supply_low_bits(
        &mut self,
        plan: &mut Plan<'a>,
        value: ValueId,
        step: &rule::Step,
        operand: usize,
        depth: u32,
    ) -> Option<Input> {
        let (target, graph) = (self.lifted.target, &self.lifted.graph);
        let bits = target.meanings.of(step.usage.opcode).map_or(target.word, |meaning| meaning.demanded[operand]);
        let source = graph.with_same_low_bits(value, bits);
        source.and_then(|source| self.supply(plan, source, 0)).or_else(|| self.supply(plan, value, depth))
    }

    /// Finds a value in a register, or adds the fewest steps that make it.
    fn supply(&mut self, plan: &mut Plan<'a>, value: ValueId, depth: u32) -> Option<Input> {
        if self.lifted.graph.constant_of(value) == Some(0) {
            return Some(Input::Zero);
        }
        let pointer = self.pointer.filter(|&slot| self.lifted.trace[slot].value == value);
        let held = pointer
            .or_else(|| self.lifted.holder(value, self.time))
            .filter(|&slot| Some(slot) != self.shunned)
            .map(Input::Slot);
        if let Some(input) = held.or_else(|| plan.steps.iter().position(|it| it.value == Some(value)).map(Input::Step))
        {
            return Some(input);
        }
        let depth = depth.checked_sub(1)?;
        // A rule comes first, since it is likelier to leave other instructions with no reader.
        let mut ways = Vec::new();
        for found in self.lifted.graph.matches(value) {
            let mut way = plan.clone();
            if self.lifted.graph.accesses(&found.nodes).next().is_none()
                && self.add_match(&mut way, &found, depth).is_some()
            {
                ways.push(way);
            }
        }
        ways.extend(self.native_ways(plan, value, depth));
        *plan = ways.into_iter().min_by_key(|way| way.steps.len())?;
        plan.steps.last_mut()?.value = Some(value);
        Some(Input::Step(plan.steps.len() - 1))
    }

    /// The plans that end in a native instruction which gives a value.
    fn native_ways(&mut self, plan: &Plan<'a>, value: ValueId, depth: u32) -> Vec<Plan<'a>> {
        let mut ways = Vec::new();
        for native in self.natives {
            for (registers, immediate) in self.operands(native, value) {
                let mut way = plan.clone();
                let inputs: Option<Vec<_>> = registers.iter().map(|&it| self.supply(&mut way, it, depth)).collect();
                ways.extend(inputs.map(|inputs| {
                    push_native(&mut way, native, &inputs, immediate, Some(value));
                    way
                }));
            }
        }
        ways
    }

    /// The values of the registers, and the immediate, with which an instruction gives a value.
    fn operands(&mut self, native: &Native<'_>, value: ValueId) -> Vec<(Vec<ValueId>, i64)> {
        let (graph, reads) = (&mut self.lifted.graph, &native.meaning.reads);
        let mut guesses: Vec<(Vec<ValueId>, i64)> = Vec::new();
        if let Some(constant) = graph.constant_of(value) {
            let (zero, shift) = (graph.constant(0), lowest_bit(native, self.lifted.target.word));
            guesses.push((
                vec![zero; reads.len()],
                if reads.is_empty() { (constant as u32 >> shift).into() } else { constant },
            ));
        } else if let (Some((source, from)), [_]) = (graph.source(value), &reads[..]) {
            guesses.push((vec![source], from.into()));
        }
        for form in graph.forms(value).iter().filter(|form| native.operands_of(form.op).is_some()) {
            guesses.extend(guess(native, form, graph.constant_of(form.operands()[form.operands().len() - 1])));
        }
        guesses.dedup();
        guesses.retain(|(registers, immediate)| {
            let (mut values, mut immediates) = ([value; 3], [0; 3]);
            reads.iter().zip(registers).for_each(|(&operand, &register)| values[operand] = register);
            let is_legal = native.immediate.as_ref().is_none_or(|(operand, range)| {
                immediates[*operand] = *immediate;
                range.contains(immediate)
            });
            is_legal && graph.lift(native.tree(), &values, &immediates, self.time) == value
        });
        guesses
    }
}

/// The operands with which an instruction that is just a form's operator may give that form.
fn guess(native: &Native<'_>, form: &Form, constant: Option<i64>) -> Option<(Vec<ValueId>, i64)> {
    let leaves = native.operands_of(form.op)?;
    let value = |&operand| Some(form.operands()[leaves.iter().position(|it| *it == Tree::Register(operand))?]);
    let registers = native.meaning.reads.iter().map(value).collect::<Option<_>>()?;
    Some((registers, if native.immediate.is_some() { constant? } else { 0 }))
}

/// Where an instruction that reads no register puts its immediate.
fn lowest_bit(native: &Native<'_>, word: u32) -> u32 {
    let one = Known::of_tree(native.tree(), word, &|_| Known::exactly(0), &[1; 3]).constant();
    one.map_or(0, |one| one.trailing_zeros() % word.min(32))
}

fn immediate(source: Source, found: &Found) -> Option<i64> {
    match source {
        Source::Immediate(index) => Some(found.immediates[index]),
        Source::Fixed(value) => Some(value),
        Source::Variable(_) | Source::Step(_) => None,
    }
}

fn push_native<'a>(
    plan: &mut Plan<'a>,
    native: &Native<'a>,
    inputs: &[Input],
    immediate: i64,
    value: Option<ValueId>,
) -> Input {
    let inputs: Vec<_> = native.meaning.reads.iter().copied().zip(inputs.iter().copied()).collect();
    let mut inst = RawInst::new(native.opcode, &[]);
    inst.operands[native.meaning.writes[0].0] = SOME_REGISTER;
    inputs
        .iter()
        .for_each(|&(operand, input)| inst.operands[operand] = if input == Input::Zero { 0 } else { SOME_REGISTER });
    native.immediate.iter().for_each(|(operand, _)| inst.operands[*operand] = immediate);
    let statement = Statement { is_changed: true, ..described(0, inst, native.meaning) };
    plan.steps.push(Step { statement, inputs, value });
    Input::Step(plan.steps.len() - 1)
}
