//! An instruction's word, and what it demands of its operands together, as terms.

use super::{Formula, Term};
use crate::model::{BitRange, Bits, Instruction, Operand, Piece};

/// Something that must hold, and what to say if it does not.
#[derive(Clone)]
pub(in crate::export) struct Check<'f> {
    pub holds: Term<'f>,
    pub message: String,
}

/// An instruction with a field for each operand.
struct Word<'f, 'i> {
    formula: &'f Formula<'f>,
    instruction: &'i Instruction,
    fields: Vec<Term<'f>>,
}

impl Formula<'_> {
    fn fill<'f, 'i>(&'f self, instruction: &'i Instruction, values: &[Term<'f>]) -> Word<'f, 'i> {
        let field = |(operand, &value): (&Operand, _)| self.field(&self.isa.operands.types[operand.ty], value);
        Word { formula: self, instruction, fields: instruction.operands.iter().zip(values).map(field).collect() }
    }

    /// Some bits of the word for these values of the operands, moved down to bit 0.
    pub fn word<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>], bits: BitRange) -> Term<'f> {
        self.fill(instruction, values).bits(bits)
    }

    /// That an operand's value is legal by itself.
    pub fn operand_check<'f>(&'f self, instruction: &Instruction, operand: &Operand, value: Term<'f>) -> Check<'f> {
        let ty = &self.isa.operands.types[operand.ty];
        let message = format!("`{}` of `{}` must be {}", operand.name, instruction.syntax.mnemonic, ty.legal);
        Check { holds: self.is_legal(ty, value), message }
    }

    /// That legal values keep the instruction's condition, and make no word of a narrower instruction.
    pub fn restrictions<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>]) -> Vec<Check<'f>> {
        let mnemonic = &instruction.syntax.mnemonic;
        let condition = instruction.condition.iter().map(|condition| Check {
            holds: self.keeps_condition(instruction, values),
            message: format!("the operands of `{mnemonic}` must keep its condition: `{}`", condition.text()),
        });
        let shadows = instruction.narrower.iter().map(|&id| &self.isa.instructions[id]).map(|narrower| {
            let word = self.fill(instruction, values);
            let message = format!("these operands would turn `{mnemonic}` into `{}`", narrower.syntax.mnemonic);
            Check { holds: !self.possibly(|| word.decodes_as(narrower)), message }
        });
        condition.chain(shadows).collect()
    }

    /// Whether all of [`Self::restrictions`] hold.
    pub fn is_allowed<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>]) -> Term<'f> {
        self.all(self.restrictions(instruction, values).iter().map(|check| check.holds))
    }

    fn keeps_condition<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>]) -> Term<'f> {
        let arguments: Vec<_> = instruction.ports().map(|port| values[port.operand]).collect();
        self.all(instruction.condition.iter().map(|condition| self.holds(condition, &arguments)))
    }
}

impl<'f> Word<'f, '_> {
    fn pieces(&self) -> impl Iterator<Item = (&Piece, Term<'f>)> {
        let operands = self.instruction.operands.iter().zip(&self.fields);
        operands.flat_map(|(operand, &field)| operand.pieces.iter().chain(&operand.copies).map(move |it| (it, field)))
    }

    fn bits(&self, wanted: BitRange) -> Term<'f> {
        let parts = self.pieces().filter_map(|(piece, field)| {
            let shared = Bits(piece.word().mask() & wanted.mask()).ranges().next()?;
            let part = (field >> i64::from(piece.field.low + shared.low - piece.at)).low(shared.width);
            Some(part << i64::from(shared.low - wanted.low))
        });
        let fixed = wanted.extract(self.instruction.value & self.instruction.fixed) as i64;
        parts.fold(self.formula.constant(0), |word, part| word | part) | fixed
    }

    fn decodes_as(&self, other: &Instruction) -> Term<'f> {
        let (formula, own) = (self.formula, self.instruction);
        let mut tests = vec![formula.truth((own.value ^ other.value) & own.fixed & other.mask() == 0)];
        for (piece, field) in self.pieces() {
            let in_field = |word: u64| (piece.word().extract(word) << piece.field.low) as i64;
            tests.push((field & in_field(other.mask())).equals(in_field(other.pattern())));
        }
        let mut values = Vec::new();
        for operand in &other.operands {
            let read = |piece: &Piece| self.bits(piece.word()) << i64::from(piece.field.low);
            let bits = operand.pieces.iter().fold(formula.constant(0), |bits, piece| bits | read(piece));
            tests.extend(operand.copies.iter().map(|copy| (bits & copy.field.mask() as i64).equals(read(copy))));
            let (value, is_legal) = formula.decode(&formula.isa.operands.types[operand.ty], bits, operand.placed());
            values.push(value);
            tests.push(is_legal);
        }
        formula.all(tests).and(formula.keeps_condition(other, &values))
    }
}
