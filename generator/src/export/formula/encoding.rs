//! The lowered operands and encodings, as formulas.

use isakit_ir::{Builder, Expr, Width};

use super::code::Outcome;
use super::{Formula, Term};
use crate::lower::{self, Word};
use crate::model::{BitRange, Instruction, Operand, OperandType};

/// Something that must hold, and what to say if it does not.
#[derive(Clone)]
pub(in crate::export) struct Check<'f> {
    pub holds: Term<'f>,
    pub message: String,
}

impl Formula<'_> {
    fn lowered<'f>(&'f self, values: &[Term<'f>], write: impl FnOnce(&mut Builder, &[Expr]) -> Expr) -> Outcome<'f> {
        self.run(&Builder::body(values.iter().map(|_| Width::DOUBLE), write), values)
    }

    /// Its value is the field that holds `value`, and it succeeds if that is legal.
    pub fn encode<'f>(&'f self, ty: &OperandType, value: Term<'f>) -> Outcome<'f> {
        self.run(ty.encoder(&self.isa.functions).body(), &[value])
    }

    pub fn is_legal<'f>(&'f self, ty: &OperandType, value: Term<'f>) -> Term<'f> {
        self.encode(ty, value).succeeds
    }

    /// The value whose field has `bits` in the bits `placed`, if there is one.
    pub fn decode<'f>(&'f self, ty: &OperandType, bits: Term<'f>, placed: u64) -> Outcome<'f> {
        self.lowered(&[bits], |b, bits| lower::value_of(b, ty, bits[0].clone(), placed))
    }

    /// Some bits of the word for these values of the operands, moved down to bit 0.
    pub fn word<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>], bits: BitRange) -> Term<'f> {
        self.lowered(values, |b, values| Word::of(b, self.isa, instruction, values).bits(bits)).value
    }

    /// That an operand's value is legal by itself.
    pub fn operand_check<'f>(&'f self, instruction: &Instruction, operand: &Operand, value: Term<'f>) -> Check<'f> {
        let ty = &self.isa.operands.types[operand.ty];
        let message = format!("`{}` of `{}` must be {}", operand.name, instruction.syntax.mnemonic, ty.legal);
        Check { holds: self.is_legal(ty, value), message }
    }

    /// That legal values keep the instruction's condition, and make no word of a narrower instruction.
    pub fn restrictions<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>]) -> Vec<Check<'f>> {
        let (isa, mnemonic) = (self.isa, &instruction.syntax.mnemonic);
        let condition = instruction.condition.iter().map(|condition| Check {
            holds: self.holds(condition, &Vec::from_iter(instruction.ports().map(|port| values[port.operand]))),
            message: format!("the operands of `{mnemonic}` must keep its condition: `{}`", condition.text()),
        });
        let shadows = instruction.narrower.iter().map(|&id| &isa.instructions[id]).map(|narrower| {
            let decoding = self.lowered(values, |b, values| {
                Word::of(b, isa, instruction, values).decode(b, &isa.operands, narrower);
                Expr::truth(true)
            });
            let message = format!("these operands would turn `{mnemonic}` into `{}`", narrower.syntax.mnemonic);
            Check { holds: !decoding.succeeds.or(decoding.is_beyond), message }
        });
        condition.chain(shadows).collect()
    }

    /// Whether all of [`Self::restrictions`] hold.
    pub fn is_allowed<'f>(&'f self, instruction: &Instruction, values: &[Term<'f>]) -> Term<'f> {
        self.all(self.restrictions(instruction, values).iter().map(|check| check.holds))
    }
}
