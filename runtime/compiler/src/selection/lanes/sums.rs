//! Takes a sum over the lanes apart, into terms that Pats can add up.
//!
//! A quantised dot product adds `(a + offset) * b`, of which `a + offset` fits no lane. So it becomes the sum of
//! `a * b`, and `offset` times the sum of `b`.

use isakit_ir::Sign;
use isakit_runtime::dag::ValueId;

use super::cover::Cover;
use super::graph::Kind;
use super::number::{Binary, Number, NumberId};
use super::range::{Range, Reading};
use super::shape::Shape;
use super::write::{Writer, extension, integer};
use crate::ir::Arithmetic;
use crate::selection::early::{Extension, Held};
use crate::selection::op::Op;

/// How many numbers are tried for one sum.
const MOST_TRIES: u32 = 256;

/// A sum that the cover has a plan for.
#[derive(Clone, Copy)]
pub(super) struct Total {
    value: ValueId,
    bits: u32,
    /// Whether its plan also adds it to an accumulator.
    accumulates: bool,
    /// How it is extended, if the accumulator is wider.
    sign: Sign,
}

#[derive(Clone)]
pub(super) struct Term {
    /// Uniform numbers.
    pub factors: Vec<NumberId>,
    /// `None` for 1 in each lane.
    pub total: Option<Total>,
}

struct Search<'s, 'g, 'a> {
    cover: &'s mut Cover<'g, 'a>,
    lanes: u32,
    bits: u32,
    has_accumulator: bool,
    tries: u32,
}

impl Cover<'_, '_> {
    /// The terms of the low `bits` of a sum over so many lanes, or a part of it for which there is no Pat.
    pub fn terms(
        &mut self,
        number: NumberId,
        lanes: u32,
        bits: u32,
        has_accumulator: bool,
    ) -> Result<Vec<Term>, NumberId> {
        Search { cover: self, lanes, bits, has_accumulator, tries: 0 }.terms(number)
    }
}

fn times(mut terms: Vec<Term>, factor: NumberId) -> Vec<Term> {
    terms.iter_mut().for_each(|term| term.factors.push(factor));
    terms
}

impl Search<'_, '_, '_> {
    fn terms(&mut self, number: NumberId) -> Result<Vec<Term>, NumberId> {
        let (number, bits) = (self.cover.graph.numbers.low(number, self.bits), self.bits);
        self.tries += 1;
        if self.tries > MOST_TRIES {
            return Err(number);
        } else if self.cover.graph.numbers.as_constant(number) == Some(0) {
            return Ok(Vec::new());
        } else if self.cover.graph.numbers.is_uniform(number) {
            return Ok(vec![Term { factors: vec![number], total: None }]);
        } else if let Some(total) = self.total(number) {
            return Ok(vec![Term { factors: Vec::new(), total: Some(total) }]);
        }
        let numbers = &mut self.cover.graph.numbers;
        let Number::Binary(op, a, b) = numbers[number] else { return Err(number) };
        match op {
            Binary::Add => Ok([self.terms(a)?, self.terms(b)?].concat()),
            Binary::Sub if numbers.as_distance(numbers[number]).is_none() => {
                let minus = numbers.constant(-1);
                Ok([self.terms(a)?, times(self.terms(b)?, minus)].concat())
            }
            Binary::Mul if numbers.is_uniform(a) => Ok(times(self.terms(b)?, a)),
            Binary::Mul if numbers.is_uniform(b) => Ok(times(self.terms(a)?, b)),
            Binary::Mul => {
                let split = |[sum, factor]: [NumberId; 2]| match numbers[numbers.low(sum, bits)] {
                    Number::Binary(op @ (Binary::Add | Binary::Sub), x, y) => Some((op, [x, y], factor)),
                    _ => None,
                };
                let (op, terms, factor) = [[a, b], [b, a]].into_iter().find_map(split).ok_or(number)?;
                let [x, y] = terms.map(|term| numbers.binary(Binary::Mul, term, factor));
                let distributed = numbers.binary(op, x, y);
                self.terms(distributed)
            }
            _ => Err(number),
        }
    }

    /// The cheapest that one root gives. A dot product with ones is a plain sum too.
    fn total(&mut self, number: NumberId) -> Option<Total> {
        let (graph, mut all) = (&mut self.cover.graph, Vec::new());
        let (one, lanes) = (graph.numbers.constant(1), i128::from(self.lanes));
        let range = graph.numbers.range(number).with(Range::over([lanes]), i128::saturating_mul);
        for number in [number, graph.numbers.intern(Number::Binary(Binary::Mul, number, one))] {
            for bits in [32, 64, 16, 8] {
                let fitting = Reading::both(bits).into_iter().find(|&it| bits >= self.bits || range.fits(it));
                let Some(Reading { sign, .. }) = fitting else { continue };
                let lanes = graph.view(number, Shape { lanes: self.lanes, bits });
                let (ty, accumulator) = (integer(bits), graph.value(Kind::Accumulator(integer(bits))));
                let alone = graph.node(Op::VecreduceAdd, ty, &[lanes]);
                all.push(Total {
                    value: graph.node(Op::Add, ty, &[accumulator, alone]),
                    bits,
                    accumulates: true,
                    sign,
                });
                all.push(Total { value: alone, bits, accumulates: false, sign });
                if let Number::Binary(Binary::Sub, zero, negated) = graph.numbers[number]
                    && graph.numbers.as_constant(zero) == Some(0)
                {
                    let lanes = graph.view(negated, Shape { lanes: self.lanes, bits });
                    let less = graph.node(Op::VecreduceAdd, ty, &[lanes]);
                    all.push(Total {
                        value: graph.node(Op::Sub, ty, &[accumulator, less]),
                        bits,
                        accumulates: true,
                        sign,
                    });
                }
            }
        }
        let is_fit = |it: &Total| it.accumulates == (self.has_accumulator && it.bits >= self.bits);
        let weighed = all
            .into_iter()
            .filter_map(|it| Some(((self.cover.cost(it.value)?, it.bits < self.bits, !is_fit(&it)), it)));
        weighed.min_by_key(|(weight, _)| *weight).map(|(_, total)| total)
    }
}

impl Writer<'_, '_, '_> {
    /// An accumulator of so many bits, with a total added.
    pub fn accumulate(&mut self, total: Total, accumulator: Held, bits: u32) -> Held {
        if total.accumulates && total.bits >= bits {
            let wide = self.code.convert(accumulator, integer(total.bits), Extension::Any);
            let sum = self.sum(total.value, wide);
            return self.code.convert(sum, integer(bits), Extension::Any);
        }
        let sum = self.sum(total.value, Held { ty: integer(total.bits), text: "0".to_owned() });
        let sum = self.code.convert(sum, integer(bits), extension(total.sign));
        self.spent += 1 + u32::from(total.accumulates) + if total.bits < bits { 2 } else { 0 };
        self.apply(Arithmetic::Add, &accumulator, sum.text)
    }

    /// `sum`, with `part` times a term's factors added.
    pub fn add_scaled(&mut self, sum: &Held, term: &Term, part: Held, bits: u32) -> Held {
        let scaled = term.factors.iter().fold(part, |product, &factor| {
            let factor = self.scalar(factor, bits);
            self.apply(Arithmetic::Mul, &product, factor.text)
        });
        self.apply(Arithmetic::Add, sum, scaled.text)
    }
}
