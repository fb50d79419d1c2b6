//! Finds instructions for all that a loop stores and reduces, in vectors of one shape.

use isakit_runtime::dag::ValueId;

use super::body::{Body, is_hint};
use super::reduction::Reduction;
use super::refusal::Refusal;
use crate::ir::{Instruction, Value};
use crate::selection::lanes::cover::Cover;
use crate::selection::lanes::lift::Lifter;
use crate::selection::lanes::number::{Binary, Number, NumberId};
use crate::selection::lanes::range::Reading;
use crate::selection::lanes::shape::Shape;
use crate::selection::lanes::sums::Term;
use crate::selection::target::Target;

/// How a reduction is carried through the vector loop.
pub(super) enum Carried {
    /// In a scalar for each term.
    Sum(Vec<Term>),
    /// In a vector, whose lanes are folded afterwards. They are read so.
    Lanes { next: ValueId, reading: Reading },
}

pub(super) struct Plan<'g, 'a> {
    pub cover: Cover<'g, 'a>,
    pub shape: Shape,
    /// By stream: what it stores.
    pub stored: Vec<Option<ValueId>>,
    /// By reduction.
    pub carried: Vec<Carried>,
}

impl<'g, 'a> Plan<'g, 'a> {
    pub fn new(target: &'g Target<'g>, body: &Body<'_, 'a>, shape: Shape) -> Result<Self, Refusal<'a>> {
        let mut plan = Self { cover: Cover::new(target, true), shape, stored: Vec::new(), carried: Vec::new() };
        let lifter = plan.lift(body);
        let refuse = |culprit: &'a Instruction| match culprit.result().and_then(|it| body.steps.of(Value::Local(it))) {
            Some(_) => Refusal::CounterAsValue,
            None => Refusal::Instruction(culprit),
        };
        for access in &body.streams {
            let user = &body.instructions()[access.position];
            let number = access.is_store.then(|| lifter.operand(&mut plan.cover.graph.numbers, access.value, user));
            let stored = number.transpose().map_err(refuse)?.map(|number| plan.in_register(number)).transpose()?;
            plan.stored.push(stored);
        }
        for reduction in &body.reductions {
            let numbers = &mut plan.cover.graph.numbers;
            let parts = reduction.parts.iter().map(|part| lifter.operand(numbers, part.operand, part.instruction));
            let parts = parts.collect::<Result<Vec<_>, _>>().map_err(refuse)?;
            let carried = plan.reduce(reduction, &parts)?;
            plan.carried.push(carried);
        }
        Ok(plan)
    }

    fn lift<'f>(&mut self, body: &Body<'f, 'a>) -> Lifter<'f, 'a> {
        let (mut lifter, numbers) =
            (Lifter::new(body.facts, self.cover.graph.target.word), &mut self.cover.graph.numbers);
        for (position, instruction) in body.instructions().iter().enumerate().filter(|(_, it)| !is_hint(it)) {
            let Some(name) = instruction.result() else { continue };
            let stream = body.streams.iter().find(|access| access.position == position);
            let lifted = match (stream, body.steps.of(Value::Local(name)).map(|step| step.by)) {
                (Some(load), _) => Ok(numbers.intern(Number::Packed(load.value, self.shape.bits))),
                (_, Some(0)) => continue,
                (_, Some(_)) => Err(instruction),
                (_, None) => lifter.lift(numbers, instruction, body.operation(position)),
            };
            lifter.known.insert(name, lifted);
        }
        lifter
    }

    fn in_register(&mut self, number: NumberId) -> Result<ValueId, Refusal<'a>> {
        let value = self.cover.graph.view(number, self.shape);
        if self.cover.cost(value).is_some() {
            return Ok(value);
        }
        let (numbers, bits) = (&self.cover.graph.numbers, self.shape.bits);
        let own = numbers[numbers.low(number, bits)];
        let needed = match own {
            Number::Binary(Binary::Min | Binary::Max, a, b) | Number::Mask(_, a, b) => vec![a, b],
            Number::Shift(shift) if !shift.is_left => vec![shift.value],
            _ => Vec::new(),
        };
        let is_too_wide = numbers.readings(&needed, bits).is_empty();
        for operand in own.operands() {
            self.in_register(operand)?;
        }
        Err(if is_too_wide { Refusal::TooWide(name(own), self.shape) } else { Refusal::NoPat(name(own), self.shape) })
    }

    fn reduce(&mut self, reduction: &Reduction<'a>, parts: &[NumberId]) -> Result<Carried, Refusal<'a>> {
        let by_lanes = self.by_lanes(reduction, parts);
        if reduction.op != Binary::Add || by_lanes.is_ok() {
            return by_lanes;
        }
        let (mut terms, shape) = (Vec::new(), self.shape);
        for (&number, part) in parts.iter().zip(&reduction.parts) {
            let (numbers, op) =
                (&mut self.cover.graph.numbers, if part.is_subtracted { Binary::Sub } else { Binary::Add });
            let zero = numbers.constant(0);
            let number = numbers.binary(op, zero, number);
            let own = self.cover.terms(number, shape.lanes, reduction.reading.bits, true);
            terms.extend(own.map_err(|culprit| Refusal::NoSum(name(self.cover.graph.numbers[culprit]), shape))?);
        }
        Ok(Carried::Sum(terms))
    }

    fn by_lanes(&mut self, reduction: &Reduction<'a>, parts: &[NumberId]) -> Result<Carried, Refusal<'a>> {
        let (numbers, op, bits) = (&mut self.cover.graph.numbers, reduction.op, self.shape.bits);
        let parts: Vec<_> = parts.iter().map(|&part| numbers.wrap(reduction.reading, part)).collect();
        let fitting = numbers.readings(&parts, bits);
        // A sum of lanes that fit does not fit, unless it wraps as they do.
        let is_exact = op != Binary::Add || reduction.reading.bits <= bits;
        let reading =
            fitting.iter().find(|it| it.sign == reduction.reading.sign).or(fitting.first()).filter(|_| is_exact);
        let reading = *reading.ok_or(Refusal::TooWide(name(Number::Binary(op, parts[0], parts[0])), self.shape))?;
        let packed = numbers.intern(Number::Packed(reduction.phi, bits));
        let next = parts.iter().zip(&reduction.parts).fold(numbers.wrap(reading, packed), |folded, (&number, part)| {
            numbers.binary(if part.is_subtracted { Binary::Sub } else { op }, folded, number)
        });
        Ok(Carried::Lanes { next: self.in_register(next)?, reading })
    }
}

/// As near as can be, that of the node which a Pat would have.
fn name(number: Number<'_>) -> &'static str {
    match number {
        Number::Binary(Binary::Add, ..) => "add",
        Number::Binary(Binary::Sub, ..) => "sub",
        Number::Binary(Binary::Mul, ..) => "mul",
        Number::Binary(Binary::And, ..) => "and",
        Number::Binary(Binary::Or, ..) => "or",
        Number::Binary(Binary::Xor, ..) => "xor",
        Number::Binary(Binary::Min, ..) => "min",
        Number::Binary(Binary::Max, ..) => "max",
        Number::Shift(_) => "shift",
        Number::Mask(..) => "comparison",
        Number::Choice(..) => "vselect",
        Number::Saturated(..) => "saturation",
        Number::Node(..) => "division, rotation or count of bits",
        Number::Constant(_) | Number::Packed(..) | Number::Scalar(..) | Number::Wrap(..) => "elements",
    }
}
