//! Finds the cheapest way to have each value in a register: by a Pat, or by logic on the whole word.

use std::rc::Rc;

use isakit_runtime::dag::ValueId;
use isakit_runtime::rule::{Role, Source};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Kind};
use super::number::{Binary, Number, NumberId, Shift};
use super::range::Reading;
use super::shape::Shape;
use crate::ir::{Arithmetic, Operand};
use crate::selection::early::registers::{Allocation, Slot};
use crate::selection::found::Found;
use crate::selection::target::Target;

/// Costs are in quarters of an instruction.
const ONE: u32 = 4;
/// What is hoisted out of a loop still takes a register.
const HOISTED: u32 = 1;

#[derive(Clone)]
pub(super) enum How<'a> {
    /// IR has it already.
    Given(Operand<'a>),
    Splat(NumberId, Shape),
    /// With the number of low bits that matter.
    Word(NumberId, u32),
    Accumulator,
    Logic(Arithmetic, [ValueId; 2]),
    /// A shift of the whole word, less the bits that have crossed into another lane.
    Shifted {
        op: Arithmetic,
        value: ValueId,
        by: u32,
        shape: Shape,
    },
    /// With the value of each variable that goes into a register.
    Rule {
        rule: usize,
        inputs: Vec<Option<ValueId>>,
        allocations: Rc<[Allocation]>,
    },
}

#[derive(Clone)]
pub(super) struct Plan<'a> {
    pub how: How<'a>,
    /// With that of its operands.
    pub cost: u32,
}

pub(super) struct Cover<'g, 'a> {
    pub graph: Graph<'g, 'a>,
    is_in_loop: bool,
    /// `None` also while a plan is being looked for, since a value cannot be made from itself.
    plans: FxHashMap<ValueId, Option<Plan<'a>>>,
}

impl<'g, 'a> Cover<'g, 'a> {
    pub fn new(target: &'g Target<'g>, is_in_loop: bool) -> Self {
        Self { graph: Graph::new(target), is_in_loop, plans: FxHashMap::default() }
    }

    pub fn plan(&self, value: ValueId) -> Option<&Plan<'a>> {
        self.plans.get(&value)?.as_ref()
    }

    /// Leaves a value that has no plan to LLVM, which takes the lanes apart and puts them together again.
    pub fn leave(&mut self, value: ValueId, operand: Operand<'a>, shape: Shape) {
        self.plans.insert(value, Some(Plan { how: How::Given(operand), cost: 4 * shape.lanes * ONE }));
    }

    /// `None` if there is no way.
    pub fn cost(&mut self, value: ValueId) -> Option<u32> {
        if let Some(known) = self.plans.get(&value) {
            return known.as_ref().map(|plan| plan.cost);
        }
        self.plans.insert(value, None);
        let mut plans = self.native(value);
        if plans.iter().all(|plan| plan.cost > ONE) {
            let mut matches = self.graph.matches(value);
            matches.sort_by_key(|found| (-self.graph.target.rules()[found.rule].added_complexity, found.rule));
            plans.extend(matches.iter().filter_map(|found| self.selected(found)));
        }
        let best = plans.into_iter().min_by_key(|plan| plan.cost);
        self.plans.entry(value).insert_entry(best).get().as_ref().map(|plan| plan.cost)
    }

    fn invariant(&self, instructions: u32) -> u32 {
        if self.is_in_loop { instructions.min(HOISTED) } else { instructions * ONE }
    }

    fn native(&mut self, value: ValueId) -> Vec<Plan<'a>> {
        let constant = |number| self.graph.numbers.as_constant(number);
        let (how, cost) = match self.graph[value] {
            Kind::Accumulator(_) => (How::Accumulator, 0),
            Kind::Word(number, bits) => {
                (How::Word(number, bits), self.invariant(constant(number).is_some_and(|it| it != 0).into()))
            }
            Kind::View(_, shape) if !shape.is_in_register(self.graph.target.word) => return Vec::new(),
            Kind::View(number, shape) => match self.graph.numbers[number] {
                Number::Packed(operand, bits) if bits == shape.bits => (How::Given(operand), 0),
                Number::Constant(0) => (How::Splat(number, shape), 0),
                Number::Constant(_) => (How::Splat(number, shape), self.invariant(2)),
                _ if self.graph.numbers.is_uniform(number) => (How::Splat(number, shape), self.invariant(4)),
                _ => {
                    let equals = self.graph.numbers.equals(number, shape.bits);
                    return equals.into_iter().filter_map(|number| self.on_the_word(number, shape)).collect();
                }
            },
            Kind::Node(..) => return Vec::new(),
        };
        vec![Plan { how, cost }]
    }

    fn on_the_word(&mut self, number: NumberId, shape: Shape) -> Option<Plan<'a>> {
        let numbers = &self.graph.numbers;
        let (op, a, b) = match numbers[number] {
            Number::Binary(Binary::And, a, b) => (Arithmetic::And, a, b),
            Number::Binary(Binary::Or, a, b) => (Arithmetic::Or, a, b),
            Number::Binary(Binary::Xor, a, b) => (Arithmetic::Xor, a, b),
            Number::Binary(Binary::Mul, value, factor) => {
                let factor = numbers.as_constant(factor).filter(|&it| it > 0 && it.count_ones() == 1)?;
                return self.shifted(Arithmetic::Shl, value, factor.ilog2().into(), shape);
            }
            Number::Shift(Shift { is_left: false, value, amount, .. }) => {
                let by = numbers.as_constant(amount).filter(|_| numbers.fits(value, Reading::unsigned(shape.bits)))?;
                return self.shifted(Arithmetic::Lshr, value, by, shape);
            }
            _ => return None,
        };
        let operands = [a, b].map(|side| self.graph.view(side, shape));
        let cost = self.cost(operands[0])?.saturating_add(self.cost(operands[1])?).saturating_add(ONE);
        Some(Plan { how: How::Logic(op, operands), cost })
    }

    fn shifted(&mut self, op: Arithmetic, number: NumberId, by: i128, shape: Shape) -> Option<Plan<'a>> {
        let (by, value) = (u32::try_from(by).ok().filter(|&by| by < shape.bits)?, self.graph.view(number, shape));
        let cost = self.cost(value)?.saturating_add(2 * ONE + self.invariant(2));
        Some(Plan { how: How::Shifted { op, value, by, shape }, cost })
    }

    fn selected(&mut self, found: &Found) -> Option<Plan<'a>> {
        let (target, mut inputs) = (self.graph.target, Vec::new());
        let (rule, allocations) = (target.rules()[found.rule], target.allocations(found.rule, &found.immediates).ok()?);
        // The function may yet be inlined into one that has a frame.
        let is_frames =
            |slot: &Slot| matches!(slot, Slot::Fixed(it) if it.is(Role::FramePointer) || it.is(Role::BasePointer));
        allocations.iter().flat_map(|it| &it.slots).all(|slot| !is_frames(slot)).then_some(())?;
        let mut cost = ONE * instructions(target, found.rule);
        for (index, (&value, &ty)) in found.variables.iter().zip(rule.variables.get()).enumerate() {
            let is_read = rule.steps.get().iter().any(|step| step.inputs.get().contains(&Source::Variable(index)));
            (self.graph.ty(value) == ty).then_some(())?;
            cost = cost.saturating_add(if is_read { self.cost(value)? } else { 0 });
            inputs.push(is_read.then_some(value));
        }
        Some(Plan { how: How::Rule { rule: found.rule, inputs, allocations }, cost })
    }
}

/// Those of a rule, and the further cycles that they take.
pub(super) fn instructions(target: &Target<'_>, rule: usize) -> u32 {
    target.rules()[rule].steps.get().iter().map(|step| 1 + target.meanings.delay(step.usage.opcode)).sum()
}
