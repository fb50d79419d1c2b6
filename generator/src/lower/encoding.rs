//! An instruction's word from the values of its operands, and those from the word.

use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Unary};

use super::{bits, number, operand};
use crate::model::{BitRange, Bits, Instruction, Isa};

/// The bits `from` of `value`, moved to start at bit `to`.
fn moved(value: &Expr, from: BitRange, to: u32) -> Expr {
    let low = value.clone().binary(Binary::ShiftRight(Sign::Unsigned), number(from.low.into()));
    low.binary(Binary::And, bits(Bits::low(from.width))).binary(Binary::ShiftLeft, number(to.into()))
}

fn require_condition(b: &mut Builder, instruction: &Instruction, values: &[Expr]) {
    if let Some(condition) = &instruction.condition {
        operand::require(b, condition, instruction.ports().map(|port| values[port.operand].clone()));
    }
}

/// It traps too where the word would be that of a narrower instruction.
pub(crate) fn encode(b: &mut Builder, isa: &Isa, instruction: &Instruction, values: &[Expr]) -> Expr {
    let mut word = bits(instruction.value);
    for (operand, value) in instruction.operands.iter().zip(values) {
        let field = operand::field_of(b, &isa.operands.types[operand.ty], value.clone());
        for piece in operand.pieces.iter().chain(&operand.copies) {
            word = word.binary(Binary::Or, moved(&field, piece.field, piece.at));
        }
    }
    require_condition(b, instruction, values);
    let word = b.bind(word);
    for &narrower in &instruction.narrower {
        let is_taken = b.attempt(|b| _ = decode(b, isa, &isa.instructions[narrower], &word));
        b.require(is_taken.unary(Unary::Not));
    }
    word
}

/// It takes the words of narrower instructions too.
pub(crate) fn decode(b: &mut Builder, isa: &Isa, instruction: &Instruction, word: &Expr) -> Vec<Expr> {
    let fixed = word.clone().binary(Binary::And, bits(instruction.mask()));
    b.require(fixed.compare(Comparison::Eq, bits(instruction.pattern())));
    let mut values = Vec::new();
    for operand in &instruction.operands {
        let parts = operand.pieces.iter().map(|piece| moved(word, piece.word(), piece.field.low));
        let field = b.bind(parts.fold(bits(0), |field, part| field.binary(Binary::Or, part)));
        for copy in &operand.copies {
            b.require(moved(&field, copy.field, 0).compare(Comparison::Eq, moved(word, copy.word(), 0)));
        }
        values.push(operand::value_of(b, &isa.operands.types[operand.ty], field, operand.placed()));
    }
    require_condition(b, instruction, &values);
    values
}
