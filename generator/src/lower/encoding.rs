//! An instruction's word from the values of its operands, and those from the word.

use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Unary};

use super::{bits, number, operand};
use crate::model::{BitRange, Bits, Instruction, Isa, Operands, Piece};

/// The bits `from` of `value`, moved to start at bit `to`.
fn moved(value: &Expr, from: BitRange, to: u32) -> Expr {
    let low = value.clone().binary(Binary::ShiftRight(Sign::Unsigned), number(from.low.into()));
    low.binary(Binary::And, bits(Bits::low(from.width))).binary(Binary::ShiftLeft, number(to.into()))
}

/// A word in its parts, so that what is read of it depends only on the fields that lie there.
pub(crate) struct Word {
    /// The bits that no piece covers, and their value.
    fixed: u64,
    value: u64,
    /// Each with the field that it is a piece of.
    pieces: Vec<(Piece, Expr)>,
}

impl Word {
    /// One of which nothing is known.
    pub fn whole(word: Expr) -> Self {
        Self { fixed: 0, value: 0, pieces: vec![(Piece { field: BitRange { low: 0, width: 64 }, at: 0 }, word)] }
    }

    /// The word for some values of the operands, which are taken to be legal.
    pub fn of(b: &mut Builder, isa: &Isa, instruction: &Instruction, values: &[Expr]) -> Self {
        let mut pieces = Vec::new();
        for (operand, value) in instruction.operands.iter().zip(values) {
            let immediate = isa.operands.types[operand.ty].immediate();
            let field = immediate.map_or(value.clone(), |immediate| operand::field_for(b, immediate, value.clone()));
            let field = b.bind(field);
            pieces.extend(operand.pieces.iter().chain(&operand.copies).map(|&piece| (piece, field.clone())));
        }
        Self { fixed: instruction.fixed, value: instruction.value & instruction.fixed, pieces }
    }

    /// Some of its bits, moved down to bit 0.
    pub fn bits(&self, wanted: BitRange) -> Expr {
        let parts = self.pieces.iter().filter_map(|(piece, field)| {
            let shared = Bits(piece.word().mask() & wanted.mask()).ranges().next()?;
            let from = BitRange { low: piece.field.low + shared.low - piece.at, ..shared };
            Some(moved(field, from, shared.low - wanted.low))
        });
        parts.chain([bits(wanted.extract(self.value))]).fold(bits(0), |word, part| word.binary(Binary::Or, part))
    }

    /// The operands that it has as this instruction. It takes the words of narrower instructions too.
    pub fn decode(&self, b: &mut Builder, operands: &Operands, instruction: &Instruction) -> Vec<Expr> {
        b.require(Expr::truth((self.value ^ instruction.value) & self.fixed & instruction.mask() == 0));
        for (piece, field) in &self.pieces {
            let in_field = |word: u64| bits(piece.word().extract(word) << piece.field.low);
            let fixed = field.clone().binary(Binary::And, in_field(instruction.mask()));
            b.require(fixed.compare(Comparison::Eq, in_field(instruction.pattern())));
        }
        let read = |piece: &Piece| self.bits(piece.word()).binary(Binary::ShiftLeft, number(piece.field.low.into()));
        let mut values = Vec::new();
        for operand in &instruction.operands {
            let field = b.bind(operand.pieces.iter().fold(bits(0), |field, it| field.binary(Binary::Or, read(it))));
            for copy in &operand.copies {
                b.require(
                    field.clone().binary(Binary::And, bits(copy.field.mask())).compare(Comparison::Eq, read(copy)),
                );
            }
            values.push(operand::value_of(b, &operands.types[operand.ty], field, operand.placed()));
        }
        require_condition(b, instruction, &values);
        values
    }
}

fn require_condition(b: &mut Builder, instruction: &Instruction, values: &[Expr]) {
    if let Some(condition) = &instruction.condition {
        operand::require(b, condition, instruction.ports().map(|port| values[port.operand].clone()));
    }
}

/// It traps too where the word would be that of a narrower instruction.
pub(crate) fn encode(b: &mut Builder, isa: &Isa, instruction: &Instruction, values: &[Expr]) -> Expr {
    for (operand, value) in instruction.operands.iter().zip(values) {
        operand::field_of(b, &isa.operands.types[operand.ty], value.clone());
    }
    require_condition(b, instruction, values);
    let word = Word::of(b, isa, instruction, values);
    for &narrower in &instruction.narrower {
        let is_taken = b.attempt(|b| _ = word.decode(b, &isa.operands, &isa.instructions[narrower]));
        b.require(is_taken.unary(Unary::Not));
    }
    word.bits(BitRange { low: 0, width: 8 * instruction.size })
}
