//! Reads an instruction of IR, on scalars or on vectors, as the number that each lane then holds.
//!
//! A number has the low bits of its value. Its upper bits are those of the exact result.

use isakit_ir::Sign;
use rustc_hash::FxHashMap;

use super::number::{Binary, Number, NumberId, Numbers, Test};
use super::range::Reading;
use super::shape::Shape;
use crate::ir::words::{inside, items};
use crate::ir::{Arithmetic, Call, Cast, Instruction, Operand, Operation, Predicate, Type, Value};
use crate::selection::early::Facts;
use crate::selection::op::Op;

/// It bounds the depth of every recursion on numbers.
const DEEPEST: usize = 200;

/// A number, or the instruction for which there is none.
pub(super) type Lifted<'a> = Result<NumberId, &'a Instruction>;

pub(super) struct Lifter<'f, 'a> {
    facts: &'f Facts<'a>,
    word: u32,
    /// Any other scalar is the same in every lane, and any other vector is in a register.
    pub known: FxHashMap<&'a str, Lifted<'a>>,
}

/// Those of an integer, or of each lane of a vector.
pub(super) fn bits_of(ty: Type<'_>) -> Option<u32> {
    match ty {
        Type::Int(bits) => Some(bits).filter(|bits| (1..=64).contains(bits)),
        _ => Shape::of(ty).map(|shape| shape.bits),
    }
}

/// As `smax` for `@llvm.smax.i8`.
pub(super) fn intrinsic<'a>(call: &Call<'a>) -> Option<&'a str> {
    Some(call.callee.strip_prefix("@llvm.")?.rsplit_once('.')?.0)
}

/// The operands of an instruction that has no typed view.
pub(super) fn operands_of(instruction: &Instruction) -> Vec<Operand<'_>> {
    let list = instruction.body().split_once(' ').map_or("", |(_, list)| list);
    items(list).filter_map(Operand::parse).collect()
}

impl<'f, 'a> Lifter<'f, 'a> {
    pub fn new(facts: &'f Facts<'a>, word: u32) -> Self {
        Self { facts, word, known: FxHashMap::default() }
    }

    /// `user` is at fault if the operand is of a kind that has no number.
    pub fn operand(&self, numbers: &mut Numbers<'a>, operand: Operand<'a>, user: &'a Instruction) -> Lifted<'a> {
        if let Value::Local(name) = operand.value
            && let Some(&known) = self.known.get(name)
        {
            return known;
        }
        let operand = Operand::new(operand.ty, operand.value);
        let Some(shape) = Shape::of(operand.ty) else { return self.scalar(numbers, operand).ok_or(user) };
        let splat = self.splat(operand).and_then(|scalar| self.scalar(numbers, scalar));
        let packed = || shape.is_in_register(self.word).then(|| numbers.intern(Number::Packed(operand, shape.bits)));
        splat.or_else(packed).ok_or(user)
    }

    /// The optimiser has moved a scalar's extension out of the loop, and it still says what fits a lane.
    fn scalar(&self, numbers: &mut Numbers<'a>, operand: Operand<'a>) -> Option<NumberId> {
        let Type::Int(bits @ (1 | 8 | 16 | 32 | 64)) = operand.ty else { return None };
        let whole = u64::MAX >> (64 - bits);
        let max = match (operand.value, self.facts.definition(operand.value).map(|site| self.facts.operation(site))) {
            (Value::Int(value), _) => return Some(numbers.constant(Reading::signed(bits).of(value.into()))),
            (_, Some(&Operation::Cast { op: op @ (Cast::Sext | Cast::Zext), from, .. })) => {
                let sign = if op == Cast::Sext { Sign::Signed } else { Sign::Unsigned };
                let narrow = self.scalar(numbers, from)?;
                return Some(numbers.wrap(Reading { bits: bits_of(from.ty)?, sign }, narrow));
            }
            (_, Some(Operation::Arithmetic { op: Arithmetic::And, operands, .. })) => match operands[1].value {
                Value::Int(mask) => mask as u64 & whole,
                _ => whole,
            },
            _ => whole,
        };
        Some(numbers.intern(Number::Scalar(Operand::new(operand.ty, operand.value), max)))
    }

    /// The scalar that every lane of a vector is.
    pub fn splat(&self, vector: Operand<'a>) -> Option<Operand<'a>> {
        let lane = Type::Int(bits_of(vector.ty)?);
        let defined_by = |value, opcode| {
            let instruction = self.facts.instruction(self.facts.definition(value)?);
            (instruction.opcode() == opcode).then(|| operands_of(instruction))
        };
        match vector.value {
            Value::Other("zeroinitializer") => Some(Operand::new(lane, Value::Int(0))),
            Value::Other(text) => {
                let list = text.strip_prefix("splat ").and_then(inside);
                let mut lanes = items(list.or_else(|| text.strip_prefix('<')?.strip_suffix('>'))?);
                let first = lanes.next()?;
                Operand::parse(first).filter(|it| matches!(it.value, Value::Int(_)) && lanes.all(|it| it == first))
            }
            _ => {
                let [source, _, mask] = defined_by(vector.value, "shufflevector")?[..] else { return None };
                let [_, scalar, index] = defined_by(source.value, "insertelement")?[..] else { return None };
                (mask.value == Value::Other("zeroinitializer") && index.value == Value::Int(0)).then_some(scalar)
            }
        }
    }

    pub fn lift(
        &self,
        numbers: &mut Numbers<'a>,
        instruction: &'a Instruction,
        operation: &Operation<'a>,
    ) -> Lifted<'a> {
        let operands = match *operation {
            Operation::Arithmetic { ref operands, .. } => operands.clone(),
            Operation::Compare { left, right, .. } => vec![left, right],
            Operation::Cast { from, .. } => vec![from],
            Operation::Select { condition, yes, no } => vec![yes, no, condition],
            Operation::Call(ref call) => call.arguments.clone(),
            _ if instruction.opcode() == "freeze" => operands_of(instruction),
            _ => return Err(instruction),
        };
        let bits = operands.first().and_then(|first| bits_of(first.ty)).ok_or(instruction)?;
        let ids: Vec<_> =
            operands.iter().map(|&it| self.operand(numbers, it, instruction)).collect::<Result<_, _>>()?;
        let number = numbers.operation(operation, &ids, bits);
        number.filter(|&number| numbers.depth(number) <= DEEPEST).ok_or(instruction)
    }
}

impl Numbers<'_> {
    /// `bits` are those of the first operand.
    fn operation(&mut self, operation: &Operation<'_>, operands: &[NumberId], bits: u32) -> Option<NumberId> {
        let [signed, unsigned] = Reading::both(bits);
        Some(match (operation, operands) {
            (&Operation::Arithmetic { op, .. }, &[a, b]) => self.arithmetic(op, a, b, bits)?,
            (&Operation::Compare { predicate, .. }, &[a, b]) => self.comparison(predicate, a, b, bits),
            (Operation::Cast { op: Cast::Sext, .. }, &[a]) => self.wrap(signed, a),
            (Operation::Cast { op: Cast::Zext, .. }, &[a]) => self.wrap(unsigned, a),
            // What is frozen is never poison here.
            (Operation::Cast { op: Cast::Trunc, .. } | Operation::Other, &[a]) => a,
            (Operation::Select { .. }, &[yes, no, condition]) => {
                let mask = self.wrap(Reading::signed(1), condition);
                self.choice(mask, yes, no, bits)
            }
            (Operation::Call(call), _) => self.call(intrinsic(call)?, operands, bits)?,
            _ => return None,
        })
    }

    fn arithmetic(&mut self, op: Arithmetic, a: NumberId, b: NumberId, bits: u32) -> Option<NumberId> {
        let op = match op {
            Arithmetic::Add => Binary::Add,
            Arithmetic::Sub => Binary::Sub,
            Arithmetic::Mul => Binary::Mul,
            Arithmetic::And => Binary::And,
            Arithmetic::Or => Binary::Or,
            Arithmetic::Xor => Binary::Xor,
            Arithmetic::Shl => return Some(self.shift(true, a, b, bits)),
            Arithmetic::Lshr | Arithmetic::Ashr => {
                let value = self.wrap(Reading::both(bits)[usize::from(op == Arithmetic::Lshr)], a);
                return Some(self.shift(false, value, b, bits));
            }
            _ => return Some(self.intern(Number::Node(Op::named(op.name())?, bits, a, Some(b)))),
        };
        Some(self.binary(op, a, b))
    }

    fn comparison(&mut self, predicate: Predicate, a: NumberId, b: NumberId, bits: u32) -> NumberId {
        use Predicate::*;
        let has_sign = match predicate {
            // Either reading will do, and one may need no wrap.
            Eq | Ne => [a, b].iter().any(|&it| self.range(it).min < 0 && self.as_constant(it).is_none()),
            _ => matches!(predicate, Slt | Sle | Sgt | Sge),
        };
        let [a, b] = [a, b].map(|side| self.wrap(Reading::both(bits)[usize::from(!has_sign)], side));
        self.intern(match predicate {
            Eq => Number::Mask(Test::Equal, a, b),
            Ne => Number::Mask(Test::Unequal, a, b),
            Slt | Ult => Number::Mask(Test::Less, a, b),
            Sle | Ule => Number::Mask(Test::AtMost, a, b),
            Sgt | Ugt => Number::Mask(Test::Less, b, a),
            Sge | Uge => Number::Mask(Test::AtMost, b, a),
        })
    }

    fn call(&mut self, name: &str, operands: &[NumberId], bits: u32) -> Option<NumberId> {
        let reading = Reading::both(bits)[usize::from(name.starts_with('u'))];
        Some(match (name, operands) {
            ("abs", &[a, _]) => {
                let a = self.wrap(reading, a);
                self.magnitude(a)
            }
            ("smin" | "smax" | "umin" | "umax", &[a, b]) => {
                let [a, b] = [a, b].map(|side| self.wrap(reading, side));
                self.binary(if name.ends_with("min") { Binary::Min } else { Binary::Max }, a, b)
            }
            ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", &[a, b]) => {
                let [a, b] = [a, b].map(|side| self.wrap(reading, side));
                let exact =
                    self.intern(Number::Binary(if name.contains("add") { Binary::Add } else { Binary::Sub }, a, b));
                self.intern(Number::Saturated(reading, exact))
            }
            ("ctpop" | "ctlz" | "cttz" | "bswap" | "bitreverse", &[a, ..]) => {
                self.intern(Number::Node(Op::named(name)?, bits, a, None))
            }
            ("fshl" | "fshr", &[a, same, amount]) if a == same => {
                self.intern(Number::Node(if name == "fshl" { Op::Rotl } else { Op::Rotr }, bits, a, Some(amount)))
            }
            _ => return None,
        })
    }
}
