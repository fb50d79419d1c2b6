//! The block before a vector loop: the first iteration's addresses, the trip count, and the tests of both.

use std::fmt::Display;

use isakit_runtime::dag::Type;
use rustc_hash::FxHashMap;

use super::body::{Access, is_hint, result_type};
use super::gain;
use super::rewrite::Rewriter;
use crate::ir::words::renamed;
use crate::ir::{self, Arithmetic, Operand, Predicate, Value};
use crate::selection::early::{Extension, Held, Incoming};

/// Numbers of iterations, as words.
pub(super) struct Counts {
    pub all: Held,
    /// Those that fill vectors.
    pub whole: Held,
    /// The bytes of each array that those go through.
    pub bytes: Held,
}

pub(super) fn held_type(ty: ir::Type<'_>) -> Type {
    match ty {
        ir::Type::Int(bits) => Type::Int(bits as u8),
        _ => Type::Pointer,
    }
}

impl<'a> Rewriter<'_, '_, '_, 'a> {
    /// A value as it is in the first iteration.
    pub fn first(&self, operand: Operand<'a>) -> Held {
        let own = || Held { ty: held_type(operand.ty), text: operand.value.to_string() };
        self.writer.given.get(&operand.value).cloned().unwrap_or_else(own)
    }

    /// Copies the phis, and each instruction that has a step. The optimiser drops those that nothing needs.
    /// `after` has the names of the loop's values once it has ended.
    pub fn first_iteration(&mut self, after: &FxHashMap<String, String>) {
        let body = self.body;
        for phi in &body.phis {
            let value = |entry: &Incoming<'a>| after.get(entry.value).map_or(entry.value, String::as_str).to_owned();
            let entries: Vec<_> = phi.entries.iter().map(|it| format!("[ {}, %{} ]", value(it), it.label)).collect();
            let held = self
                .writer
                .code
                .define(held_type(phi.own.ty), format_args!("phi {} {}", phi.own.ty, entries.join(", ")));
            self.writer.given.insert(phi.own.value, held);
        }
        for (position, instruction) in body.instructions().iter().enumerate().filter(|(_, it)| !is_hint(it)) {
            let name = instruction.result().map(Value::Local).filter(|&name| body.steps.of(name).is_some());
            let Some((name, ty)) = name.zip(result_type(body.operation(position))) else { continue };
            let copy = |local: &str| {
                self.writer.given.iter().find(|(own, _)| **own == Value::Local(local)).map(|(_, it)| it.text.clone())
            };
            let text = renamed(instruction.body(), b'%', copy);
            let held = self.writer.code.define(held_type(ty), text);
            self.writer.given.insert(name, held);
        }
    }

    fn number(&mut self, operand: Operand<'a>) -> Held {
        let held = self.first(operand);
        let ty = if held.ty == Type::Pointer { self.writer.code.word_type() } else { held.ty };
        self.writer.code.convert(held, ty, Extension::Any)
    }

    fn address(&mut self, access: &Access<'a>) -> Held {
        self.number(Operand::new(ir::Type::Pointer, access.address))
    }

    pub fn compare(&mut self, predicate: Predicate, left: &Held, right: impl Display) -> Held {
        self.writer.code.define(Type::Int(1), format_args!("icmp {predicate} {left}, {right}"))
    }

    /// A count that would wrap is 0, and so leaves the work to the scalar loop.
    pub fn counts(&mut self) -> Counts {
        let (test, shape) = (&self.body.test, self.plan.shape);
        let [counter, bound] = [test.counter, test.bound].map(|operand| self.number(operand));
        let [from, to] = if test.by > 0 { [&counter, &bound] } else { [&bound, &counter] };
        let (mut span, by) = (self.writer.apply(Arithmetic::Sub, to, &from.text), test.by.unsigned_abs());
        if test.predicate != Predicate::Ne {
            let goes_on = self.compare(test.predicate, &counter, &bound.text);
            let up = self.writer.apply(Arithmetic::Add, &span, by - 1);
            let none = Held { ty: up.ty, text: "0".to_owned() };
            span = self.writer.code.define(up.ty, format_args!("select {goes_on}, {up}, {none}"));
        }
        let more = self.writer.apply(Arithmetic::Lshr, &span, by.ilog2());
        let more = self.writer.code.convert(more, self.writer.code.word_type(), Extension::Zero);
        let all = self.writer.apply(Arithmetic::Add, &more, 1);
        let whole = self.writer.apply(Arithmetic::And, &all, -i64::from(shape.lanes));
        Counts { bytes: self.writer.apply(Arithmetic::Mul, &whole, shape.bits / 8), all, whole }
    }

    /// Whether the vector loop does what the scalar one would.
    ///
    /// Two arrays that are both aligned are the same or whole vectors apart, so no lane of one meets another lane of
    /// the other in one round, and they need no test of overlap.
    pub fn is_safe(&mut self, counts: &Counts) -> Held {
        let (body, bytes, mut tests) = (self.body, self.plan.shape.total() / 8, Vec::new());
        if self.plan.cover.graph.target.allows_misaligned() {
            for [a, b] in gain::pairs(body).filter(|[a, b]| a.is_store || b.is_store) {
                let [a, b] = [a, b].map(|access| self.address(access));
                let distance = self.writer.apply(Arithmetic::Sub, &a, b.text);
                let shifted = self.writer.apply(Arithmetic::Add, &distance, bytes - 1);
                let is_far = self.compare(Predicate::Uge, &shifted, 2 * bytes - 1);
                let is_same = self.compare(Predicate::Eq, &distance, 0);
                tests.push(self.writer.apply(Arithmetic::Or, &is_far, is_same.text));
            }
        } else {
            let zero = Held { ty: self.writer.code.word_type(), text: "0".to_owned() };
            let all = body.streams.iter().fold(zero, |all, access| {
                let address = self.address(access);
                self.writer.apply(Arithmetic::Or, &all, address.text)
            });
            let low = self.writer.apply(Arithmetic::And, &all, bytes - 1);
            tests.push(self.compare(Predicate::Eq, &low, 0));
        }
        for [fixed, other] in gain::apart(body) {
            let is_array = body.streams.iter().any(|it| it.position == other.position);
            let length =
                if is_array { counts.bytes.clone() } else { Held { text: other.bytes.to_string(), ..counts.bytes } };
            let [own, start] = [fixed, other].map(|access| self.address(access));
            let last = self.writer.apply(Arithmetic::Add, &own, fixed.bytes - 1);
            let offset = self.writer.apply(Arithmetic::Sub, &last, start.text);
            let reach = self.writer.apply(Arithmetic::Add, &length, fixed.bytes - 1);
            tests.push(self.compare(Predicate::Uge, &offset, reach.text));
        }
        let always = Held { ty: Type::Int(1), text: "true".to_owned() };
        tests.into_iter().fold(always, |all, test| self.writer.apply(Arithmetic::And, &all, test.text))
    }
}
