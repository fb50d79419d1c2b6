//! Writes the plans for some values as IR. A vector is an integer there, and a match is inline asm.

use isakit_ir::Sign;
use isakit_runtime::dag::{Type, ValueId};
use rustc_hash::FxHashMap;

use super::cover::{self, Cover, How};
use super::number::{Number, NumberId};
use super::range::Reading;
use super::shape::Shape;
use crate::ir::{self, Arithmetic, Operand, Value};
use crate::selection::early::{self, Code, Extension, Facts, Held};

/// A match that has been written.
pub(super) struct Written {
    pub rule: usize,
    pub result: String,
}

pub(super) struct Writer<'w, 'g, 'a> {
    cover: &'w Cover<'g, 'a>,
    facts: &'w Facts<'a>,
    pub code: &'w mut Code,
    /// What stands for values of the old IR.
    pub given: FxHashMap<Value<'a>, Held>,
    held: FxHashMap<ValueId, Held>,
    /// What [`How::Accumulator`] stands for.
    accumulator: Option<Held>,
    pub matches: Vec<Written>,
    /// The instructions that have been written, but for those that a loop would hoist.
    pub spent: u32,
}

pub(super) fn extension(sign: Sign) -> Extension {
    if sign == Sign::Signed { Extension::Sign } else { Extension::Zero }
}

pub(super) fn integer(bits: u32) -> Type {
    Type::Int(bits as u8)
}

impl<'w, 'g, 'a> Writer<'w, 'g, 'a> {
    pub fn new(cover: &'w Cover<'g, 'a>, facts: &'w Facts<'a>, code: &'w mut Code) -> Self {
        let (given, held, matches) = Default::default();
        Self { cover, facts, code, given, held, accumulator: None, matches, spent: 0 }
    }

    pub fn apply(&mut self, op: Arithmetic, left: &Held, right: impl std::fmt::Display) -> Held {
        self.code.define(left.ty, format_args!("{op} {left}, {right}"))
    }

    /// A `select` hides the poison in the arm that it does not take, and the logic that may stand for it does not.
    pub fn frozen(&mut self, held: &Held) -> Held {
        self.code.define(held.ty, format_args!("freeze {held}"))
    }

    /// The low bits of a uniform number.
    pub fn scalar(&mut self, number: NumberId, bits: u32) -> Held {
        let (held, extension) = match self.cover.graph.numbers[number] {
            Number::Wrap(reading, inner) => (self.scalar(inner, reading.bits), extension(reading.sign)),
            Number::Scalar(Operand { ty: ir::Type::Int(own), value, .. }, _) => {
                let held = self.given.get(&value).cloned();
                (
                    self.frozen(&held.unwrap_or_else(|| Held { ty: integer(own), text: value.to_string() })),
                    Extension::Zero,
                )
            }
            _ => {
                let constant = Reading::signed(bits).of(self.cover.graph.numbers.range(number).min);
                let text = if bits == 1 { (constant != 0).to_string() } else { constant.to_string() };
                return Held { ty: integer(bits), text };
            }
        };
        match bits {
            1 if held.ty != integer(1) => self.code.define(integer(1), format_args!("trunc {held} to i1")),
            _ => self.code.convert(held, integer(bits), extension),
        }
    }

    /// A sum over the lanes, added to `accumulator` if its plan has one.
    pub fn sum(&mut self, value: ValueId, accumulator: Held) -> Held {
        self.accumulator = Some(accumulator);
        self.held.remove(&value);
        self.value(value)
    }

    /// The cover must have a plan for it.
    pub fn value(&mut self, value: ValueId) -> Held {
        if let Some(held) = self.held.get(&value) {
            return held.clone();
        }
        let cover = self.cover;
        let ty = match cover.graph.ty(value) {
            Type::Vector(lanes, bits) => Type::Int(lanes * bits),
            scalar => scalar,
        };
        let held = match cover.plan(value).expect("a plan's operands have plans").how {
            How::Accumulator => return self.accumulator.clone().expect("only a sum has an accumulator"),
            How::Given(operand) => self.given.get(&operand.value).cloned().unwrap_or_else(|| self.packed(operand, ty)),
            How::Word(number, bits) => self.scalar(number, bits),
            How::Splat(number, shape) => self.splat(number, shape),
            How::Logic(op, operands) => {
                let [left, right] = operands.map(|operand| self.value(operand));
                self.spent += 1;
                self.apply(op, &left, right.text)
            }
            How::Shifted { op, value, by, shape } => {
                let (whole, ones) = (self.value(value), Reading::unsigned(shape.bits).range().max);
                let shifted = self.apply(op, &whole, by);
                self.spent += 2;
                self.apply(
                    Arithmetic::And,
                    &shifted,
                    shape.repeat(if op == Arithmetic::Shl { ones << by } else { ones >> by }),
                )
            }
            How::Rule { rule, ref inputs, ref allocations } => {
                let input = |(index, input): (usize, &Option<ValueId>)| Some(self.input(rule, index, (*input)?));
                let inputs: Vec<_> = inputs.iter().enumerate().map(input).collect();
                let result = early::write_match(cover.graph.target, rule, allocations, &inputs, ty, self.code);
                self.spent += cover::instructions(cover.graph.target, rule);
                self.matches.push(Written { rule, result: result.text.clone() });
                result
            }
        };
        self.held.insert(value, held.clone());
        held
    }

    /// A Pat is proved for a narrow input that has its sign.
    fn input(&mut self, rule: usize, variable: usize, value: ValueId) -> Held {
        let (held, target) = (self.value(value), self.cover.graph.target);
        match self.cover.graph.ty(value) {
            ty if ty == self.code.word_type() => held,
            _ if matches!(held.ty, Type::Int(bits) if target.demanded_bits(target.rules()[rule], variable).min(target.word) <= bits.into()) => {
                held
            }
            _ => self.code.convert(held, self.code.word_type(), Extension::Sign),
        }
    }

    fn splat(&mut self, number: NumberId, shape: Shape) -> Held {
        if let Some(constant) = self.cover.graph.numbers.as_constant(number) {
            return Held { ty: shape.packed(), text: shape.repeat(constant).to_string() };
        }
        let lane = self.scalar(number, shape.bits);
        let wide = self.code.convert(lane, shape.packed(), Extension::Zero);
        self.apply(Arithmetic::Mul, &wide, shape.repeat(1))
    }

    /// The optimiser makes poison of the lanes that nothing reads, and one such lane would spoil the whole integer.
    fn packed(&mut self, vector: Operand<'a>, ty: Type) -> Held {
        let definition = self.facts.definition(vector.value).map(|site| self.facts.instruction(site).opcode());
        let mut text = vector.value.to_string();
        if !matches!(definition, Some("load" | "phi" | "bitcast")) {
            text = self.code.define(Type::Void, format_args!("freeze {vector}")).text;
        }
        self.code
            .define(ty, format_args!("bitcast {} {text} to {}", vector.ty, crate::builtins::intrinsic::ir_type(ty)))
    }
}
