//! Instructions that can both take one line of assembly. isakit gives it to the first, and LLVM sorts by operand class.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Instruction, InstructionId, OperandType, Operands, Token};

#[derive(Clone, Copy)]
pub(crate) struct Rivals {
    pub first: InstructionId,
    pub second: InstructionId,
    /// They differ only in register classes, of which the first has the smaller. So LLVM tries it first too.
    pub is_agreed: bool,
}

fn overlap(a: &OperandType, b: &OperandType) -> bool {
    match (a.class(), b.class()) {
        (Some(a), Some(b)) => a.file == b.file && a.numbers.iter().any(|number| b.numbers.contains(number)),
        (None, None) => a.min <= b.max && b.min <= a.max,
        _ => false,
    }
}

fn is_inside(a: &OperandType, b: &OperandType) -> bool {
    let is_subset = |(a, b): (&super::Class, &super::Class)| a.numbers.iter().all(|number| b.numbers.contains(number));
    a.name == b.name || a.class().zip(b.class()).is_some_and(is_subset)
}

impl Rivals {
    /// One pair for each instruction that has an earlier rival.
    pub fn all(operands: &Operands, instructions: &IndexVec<InstructionId, Instruction>) -> Vec<Self> {
        let types = |id: InstructionId| {
            let written = instructions[id].syntax.tokens.iter();
            let written =
                written.filter_map(|token| if let Token::Operand(index) = token { Some(*index) } else { None });
            written.map(move |index| &operands.types[instructions[id].operands[index].ty])
        };
        let (mut shapes, mut found): (FxHashMap<String, Vec<InstructionId>>, Vec<Self>) = Default::default();
        for (second, instruction) in instructions.iter_enumerated() {
            let shape = instruction.syntax.fill(|_| "$".to_owned()).to_lowercase().replace(", ", ",");
            let earlier = shapes.entry(shape).or_default();
            let pairs = |first| types(first).zip(types(second));
            let rivals = earlier.iter().filter(|&&first| pairs(first).all(|(a, b)| overlap(a, b))).map(|&first| {
                let is_agreed =
                    pairs(first).all(|(a, b)| is_inside(a, b)) && !pairs(first).all(|(a, b)| is_inside(b, a));
                Self { first, second, is_agreed }
            });
            found.extend(rivals.min_by_key(|rivals| rivals.is_agreed));
            earlier.push(second);
        }
        found
    }
}
