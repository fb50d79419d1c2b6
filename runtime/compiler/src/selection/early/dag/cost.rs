//! What LLVM spends on an operation: the count in the definitions, unless the operands at hand make it cheaper.

use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Mul, Sub};

use isakit_runtime::dag::{Type, ValueId};
use isakit_runtime::rule::Operands;

use super::{Extension, Graph, How, Plan, Shape};
use crate::ir::{self, Operand, Predicate, Value};
use crate::selection::op::Op;

/// In quarters of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost(i64);

impl Cost {
    pub const FREE: Self = Self(0);
    /// What is hoisted out of a loop still takes a register.
    const HOISTED: Self = Self(1);
    pub const ONE: Self = Self(4);

    /// In instructions, rounded down.
    pub fn whole(self) -> isize {
        self.0.div_euclid(Self::ONE.0) as isize
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<u32> for Cost {
    type Output = Self;

    fn mul(self, times: u32) -> Self {
        Self(self.0 * i64::from(times))
    }
}

impl Graph<'_, '_> {
    pub fn in_loop(&self) -> bool {
        self.facts.in_loop[self.site.block]
    }

    /// Of putting a constant in a register.
    pub fn constant_cost(&self, value: i64) -> Cost {
        match value {
            0 => Cost::FREE,
            _ if self.in_loop() => Cost::HOISTED,
            _ if self.target.small.contains(&value)
                || value.trailing_zeros() > self.target.small.end().count_ones() =>
            {
                Cost::ONE
            }
            _ => Cost::ONE * 2,
        }
    }

    /// Of having a value from outside the block in a register. A load or a store needs no whole address of a variable.
    pub fn leaf_cost(&self, operand: Operand<'_>) -> Cost {
        match (operand.value, self.facts.definition(operand.value)) {
            (Value::Other(_), _) if operand.ty == ir::Type::Pointer => self.constant_cost(1),
            (_, Some(site)) if self.facts.instruction(site).opcode() == "alloca" => Cost::ONE,
            _ => Cost::FREE,
        }
    }

    /// Of extending a narrow value that LLVM computes.
    pub fn view_cost(&self, value: ValueId, extension: Extension) -> Cost {
        match (&self[value].shape, self[value].name) {
            (&Shape::Compared(predicate, [_, right]), _) => {
                let is_direct = match predicate {
                    Predicate::Eq | Predicate::Ne => self.constant_of(right) == Some(0),
                    _ => matches!(predicate, Predicate::Slt | Predicate::Sgt | Predicate::Ult | Predicate::Ugt),
                };
                Cost::ONE * if is_direct { 1 } else { 2 }
            }
            (_, Some(name)) if self.facts.is_extended(name, extension) => Cost::FREE,
            _ => self.extension_cost(self.bits(value), extension),
        }
    }

    /// Of extending a value of which nothing is known.
    pub fn extension_cost(&self, bits: u32, extension: Extension) -> Cost {
        let count = match (extension, bits) {
            (Extension::Any, _) | (_, 1) => 0,
            (Extension::Sign, 32) | (Extension::Zero, 8) => 1,
            _ if self.target.has(if bits == 32 { "zba" } else { "zbb" }) => 1,
            _ => 2,
        };
        Cost::ONE * count
    }

    /// The plan in which LLVM selects an operation.
    pub fn native(&self, op: Op, ty: Type, operands: &[ValueId]) -> Plan {
        let right = operands.last().and_then(|&last| self.constant_of(last));
        let folded = right.and_then(|constant| self.count_with(op, operands[0], constant));
        let count = match (ty, folded) {
            (Type::Float(bits), _) if !self.target.has_floats(bits.into()) => {
                self.target.count(op, Operands::SoftFloats, bits.into()).unwrap_or_else(|| self.count(op, ty))
            }
            (Type::Int(bits), _) if u32::from(bits) > self.target.word => self.count_for_pair(op, right),
            (_, Some(count)) => count,
            _ => self.count(op, ty),
        };
        let needs = operands[..operands.len() - usize::from(folded.is_some())].to_vec();
        Plan { how: How::Compute(op, operands.to_vec()), cost: Cost::ONE * count, needs }
    }

    /// With operands in registers.
    fn count(&self, op: Op, ty: Type) -> u32 {
        let bits = if let Type::Int(bits) | Type::Float(bits) = ty { bits.into() } else { 0 };
        self.target.count(op, Operands::Registers, bits).unwrap_or(1)
    }

    /// With a constant on the right, if that then needs no register.
    fn count_with(&self, op: Op, left: ValueId, constant: i64) -> Option<u32> {
        let is_small = self.target.small.contains(&constant);
        let is_run = |value: i64| value > 0 && ((value >> value.trailing_zeros()) as u64 + 1).is_power_of_two();
        // An extension is two shifts, and a third merges with the second.
        let is_extension = self[left]
            .view_of
            .is_some_and(|(narrow, how)| self.bits(narrow) > 1 && (how == Extension::Zero || op == Op::Sra))
            && self[left].plan.cost > Cost::ONE
            && matches!(self[left].plan.how, How::Convert(..));
        let is_loaded = matches!(self[left].shape, Shape::Loaded { .. }) && self.has_one_user(left);
        match op {
            Op::Shl | Op::Srl | Op::Sra if is_extension => Some(0),
            Op::Srl | Op::Sra if (8..32).contains(&self.bits(left)) => Some(2),
            Op::And if is_loaded && matches!(constant, 0xff | 0xffff | 0xffff_ffff) => Some(0),
            Op::Add | Op::And | Op::Or | Op::Xor if is_small => Some(1),
            Op::And if is_run(constant) && constant % 2 == 1 && !self.in_loop() => Some(2),
            Op::Mul if constant.count_ones() == 2 || is_run(constant) => {
                let is_cheap = self.target.has("zba") && matches!(constant >> constant.trailing_zeros(), 3 | 5 | 9);
                Some(2 + u32::from(constant % 2 == 0) - u32::from(is_cheap))
            }
            _ => self.target.count(op, Operands::Constant, self.target.word),
        }
    }

    /// On values that take two registers.
    fn count_for_pair(&self, op: Op, right: Option<i64>) -> u32 {
        let word = self.target.word;
        match (op, right.map(|amount| amount.cmp(&word.into()))) {
            (Op::Shl | Op::Srl | Op::Sra, Some(Ordering::Equal)) => 0,
            (Op::Shl | Op::Srl | Op::Sra, Some(Ordering::Greater)) => 1,
            (Op::Shl | Op::Srl | Op::Sra, Some(Ordering::Less)) => 4,
            _ => {
                self.target.count(op, Operands::Pairs, 2 * word).unwrap_or_else(|| 2 * self.count(op, self.word_type()))
            }
        }
    }

    fn has_one_user(&self, value: ValueId) -> bool {
        matches!(self[value].name.map(|it| it.value), Some(Value::Local(name)) if self.facts.users(name).len() == 1)
    }
}
