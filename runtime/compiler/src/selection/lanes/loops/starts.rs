//! The distance between two values of a loop's first iteration, where that is a constant.
//!
//! It is an estimate, which looks through extensions. It decides whether vectors pay, and never whether they are right.

use std::collections::BTreeMap;

use super::body::Body;
use crate::ir::words::{inside, items};
use crate::ir::{Arithmetic, Layout, Operand, Operation, Value};
use crate::selection::early::{Incoming, incoming};

/// How many values are looked at for one distance.
const MOST_VALUES: u32 = 64;

struct Sum<'s, 'a> {
    body: &'s Body<'s, 'a>,
    layout: &'s Layout<'a>,
    /// How many times it holds each value that was not taken apart.
    terms: BTreeMap<String, i64>,
    constant: i64,
    seen: u32,
}

pub(super) fn distance<'a>(body: &Body<'_, 'a>, layout: &Layout<'a>, from: Value<'a>, to: Value<'a>) -> Option<i64> {
    let mut sum = Sum { body, layout, terms: BTreeMap::new(), constant: 0, seen: 0 };
    sum.add(to, 1);
    sum.add(from, -1);
    sum.terms.values().all(|&times| times == 0).then_some(sum.constant)
}

/// How far an address moves in each iteration of a loop around this one, for each counter that it depends on.
pub(super) fn strides<'a>(body: &Body<'_, 'a>, layout: &Layout<'a>, address: Value<'a>) -> Vec<i64> {
    let mut sum = Sum { body, layout, terms: BTreeMap::new(), constant: 0, seen: 0 };
    sum.add(address, 1);
    let strides = sum.terms.iter().filter_map(|(name, times)| {
        let phi = body.facts.instruction(body.facts.definition(Value::parse(name))?);
        let step = |entry: Incoming<'a>| distance(body, layout, Value::Local(phi.result()?), Value::parse(entry.value));
        Some(incoming(phi)?.into_iter().find_map(step)?.wrapping_mul(*times))
    });
    strides.collect()
}

impl<'a> Sum<'_, 'a> {
    fn add(&mut self, value: Value<'a>, times: i64) {
        self.seen += 1;
        if self.seen > MOST_VALUES || self.take_apart(value, times).is_none() {
            let term = self.terms.entry(value.to_string()).or_default();
            *term = term.wrapping_add(times);
        }
    }

    fn take_apart(&mut self, value: Value<'a>, times: i64) -> Option<()> {
        let body = self.body;
        match value {
            Value::Int(constant) => self.constant = self.constant.wrapping_add(constant.wrapping_mul(times)),
            Value::Other(text) => {
                let list = text.starts_with("getelementptr").then(|| inside(&text[text.find('(')?..]))??;
                let (element, mut operands) = (items(list).next()?, items(list).skip(1).map(Operand::parse));
                let (base, indices) = (operands.next()??, operands.collect::<Option<Vec<_>>>()?);
                self.address(element, base, &indices, times)?;
            }
            Value::Local(_) => {
                match (body.phis.iter().find(|phi| phi.own.value == value), body.facts.definition(value)) {
                    (Some(phi), _) if phi.entries.len() == 1 => self.add(Value::parse(phi.entries[0].value), times),
                    (_, site) => self.operation(body.facts.operation(site?), times)?,
                }
            }
        }
        Some(())
    }

    fn operation(&mut self, operation: &Operation<'a>, times: i64) -> Option<()> {
        match *operation {
            Operation::Cast { from, .. } => self.add(from.value, times),
            Operation::Address { element, base, ref indices } => self.address(element, base, indices, times)?,
            Operation::Arithmetic { op, flags, ref operands } => {
                let [left, right] = operands.first_chunk()?.map(|it| it.value);
                let factors = match (op, right) {
                    (Arithmetic::Add, _) => [1, 1],
                    (Arithmetic::Or, _) if flags.has("disjoint") => [1, 1],
                    (Arithmetic::Sub, _) => [1, -1],
                    (Arithmetic::Mul, Value::Int(factor)) => [factor, 0],
                    (Arithmetic::Shl, Value::Int(by @ 0..63)) => [1 << by, 0],
                    _ => return None,
                };
                self.add(left, times.wrapping_mul(factors[0]));
                self.add(right, times.wrapping_mul(factors[1]));
            }
            _ => return None,
        }
        Some(())
    }

    fn address(&mut self, element: &'a str, base: Operand<'a>, indices: &[Operand<'a>], times: i64) -> Option<()> {
        let offset = self.layout.offset(element, indices)?;
        self.add(base.value, times);
        self.add(Value::Int(offset.constant), times);
        offset.terms.iter().for_each(|term| self.add(term.index.value, times.wrapping_mul(term.scale as i64)));
        Some(())
    }
}
