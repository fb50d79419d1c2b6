//! One legal use of an instruction.

use isakit_runtime::Encoding;

use super::formula::Formula;
use super::riscv;
use crate::model::{BitRange, Instruction, Isa};

pub(crate) struct Sample {
    /// One for each operand.
    pub values: Vec<i64>,
    pub encoding: Encoding,
}

/// An instruction in its own syntax.
pub(crate) fn line(isa: &Isa, instruction: &Instruction, values: &[i64]) -> String {
    instruction.syntax.fill(|index| isa.operands.spell(instruction.operands[index].ty, values[index]))
}

impl Sample {
    /// Operands that can be told apart if those are legal, and else the model's own example.
    pub fn new(isa: &Isa, instruction: &Instruction) -> Self {
        let types = || instruction.operands.iter().map(|operand| &isa.operands.types[operand.ty]);
        let own = instruction.operands.iter().zip(types()).map(|(operand, ty)| {
            ty.value_of(operand.extract(instruction.example), operand.placed(), &isa.functions).unwrap_or(ty.min)
        });
        let own: Vec<i64> = own.collect();
        let telling = types().zip(&own).zip(0..).map(|((ty, &own), position)| match ty.class() {
            Some(class) => {
                let mut numbers = class.numbers.clone();
                let cost = |number| isa.operands.register(class.file, number).and_then(|it| riscv::rank(isa, it));
                numbers.sort_by_key(|&number| (cost(number).unwrap_or(usize::MAX), number == 0));
                numbers[position % numbers.len()]
            }
            None => (5..=64).find(|&value| ty.field_of(value, &isa.functions).is_some()).unwrap_or(own),
        });
        let (formula, telling) = (Formula::new(isa), telling.collect::<Vec<_>>());
        let terms: Vec<_> = telling.iter().map(|&value| formula.constant(value)).collect();
        let word = formula.word(instruction, &terms, BitRange { low: 0, width: 8 * instruction.size }).as_constant();
        let (values, word) = match word.filter(|_| formula.is_allowed(instruction, &terms).is_true()) {
            Some(word) => (telling, word as u64),
            None => (own, instruction.example),
        };
        Self { values, encoding: Encoding::new(word, instruction.size as usize, isa.target.byte_order) }
    }
}
