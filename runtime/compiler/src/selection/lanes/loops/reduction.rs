//! A value that a loop folds each iteration's into, by an operation whose order does not matter.

use isakit_ir::Sign;

use super::body::{Body, Phi};
use crate::ir::{Arithmetic, Instruction, Operand, Operation, Type, Value};
use crate::selection::lanes::lift::intrinsic;
use crate::selection::lanes::number::Binary;
use crate::selection::lanes::range::Reading;

/// What one instruction folds in.
pub(super) struct Part<'a> {
    pub operand: Operand<'a>,
    pub is_subtracted: bool,
    pub instruction: &'a Instruction,
}

pub(super) struct Reduction<'a> {
    pub phi: Operand<'a>,
    pub next: Value<'a>,
    pub op: Binary,
    /// The sign matters to a minimum or a maximum.
    pub reading: Reading,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Reduction<'a> {
    /// `None` unless a chain of one operation leads from the phi to its next value, and nothing else uses a link.
    pub fn read(body: &Body<'_, 'a>, phi: &Phi<'a>) -> Option<Self> {
        let Type::Int(bits @ (8 | 16 | 32 | 64)) = phi.own.ty else { return None };
        let (mut link, mut kind, mut parts) = (phi.own.value, None, Vec::new());
        while link != phi.next {
            let Value::Local(name) = link else { return None };
            let [user] = *body.facts.users(name) else { return None };
            let (op, sign, [left, right]) = step(body.facts.operation(user)).filter(|_| user.block == body.block)?;
            let is_subtracted = op == Binary::Sub;
            let own = (if is_subtracted { Binary::Add } else { op }, sign);
            (*kind.get_or_insert(own) == own && (left.value == link || !is_subtracted)).then_some(())?;
            let instruction = body.facts.instruction(user);
            parts.push(Part { operand: if left.value == link { right } else { left }, is_subtracted, instruction });
            link = Value::Local(instruction.result()?);
            (parts.len() <= body.instructions().len()).then_some(())?;
        }
        let is_stored = |position| body.fixed.iter().any(|it| it.position == position && it.value.value == link);
        let inside = body.facts.users(&link.to_string()).iter().filter(|user| user.block == body.block);
        let is_private = inside.into_iter().all(|user| user.position == phi.position || is_stored(user.position));
        let (op, sign) = kind.filter(|_| is_private)?;
        Some(Self { phi: phi.own, next: link, op, reading: Reading { bits, sign }, parts })
    }
}

fn step<'a>(operation: &Operation<'a>) -> Option<(Binary, Sign, [Operand<'a>; 2])> {
    let (op, sign, operands) = match operation {
        Operation::Arithmetic { op, operands, .. } => {
            let op = match op {
                Arithmetic::Add => Binary::Add,
                Arithmetic::Sub => Binary::Sub,
                Arithmetic::And => Binary::And,
                Arithmetic::Or => Binary::Or,
                Arithmetic::Xor => Binary::Xor,
                _ => return None,
            };
            (op, Sign::Signed, operands)
        }
        Operation::Call(call) => match intrinsic(call)? {
            "smin" => (Binary::Min, Sign::Signed, &call.arguments),
            "smax" => (Binary::Max, Sign::Signed, &call.arguments),
            "umin" => (Binary::Min, Sign::Unsigned, &call.arguments),
            "umax" => (Binary::Max, Sign::Unsigned, &call.arguments),
            _ => return None,
        },
        _ => return None,
    };
    Some((op, sign, *operands.first_chunk()?))
}
