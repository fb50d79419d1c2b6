//! The native instructions that can make a value which a match needs and no register holds.

use std::ops::RangeInclusive;

use isakit_runtime::OperandKind;

use crate::selection::meaning::{Action, Meaning, Tree};
use crate::selection::op::Op;
use crate::selection::target::Target;

/// One that only computes a word from registers and at most one immediate.
pub(super) struct Native<'a> {
    pub opcode: usize,
    pub meaning: &'a Meaning,
    /// Its operand, and its legal values.
    pub immediate: Option<(usize, RangeInclusive<i64>)>,
}

impl<'a> Native<'a> {
    /// Those of the base, and multiplication.
    pub fn all(target: &'a Target<'a>) -> Vec<Self> {
        let is_basic = |name: &str| matches!(name, "i" | "m") && target.has(name);
        let instructions = target.backend.instructions().filter(|it| it.extension().is_some_and(is_basic));
        let native = |instruction: isakit_runtime::Instruction| {
            let meaning = target.meanings.of(instruction.opcode()).filter(|it| it.action == Action::None)?;
            let mut operands = instruction.operands().enumerate();
            let immediate =
                operands.find(|(_, it)| it.kind() != OperandKind::Register).map(|(at, it)| (at, it.range()));
            Some(Self { opcode: instruction.opcode(), meaning, immediate })
        };
        instructions.filter_map(native).collect()
    }

    pub fn tree(&self) -> &'a Tree {
        &self.meaning.writes[0].1
    }

    /// If it is just `op` on two of its operands, those.
    pub fn operands_of(&self, op: Op) -> Option<&'a [Tree]> {
        let Tree::Node(own, operands) = self.tree() else { return None };
        let is_operand = |it: &Tree| matches!(it, Tree::Register(_) | Tree::Immediate(_));
        (*own == op && operands.iter().all(is_operand)).then_some(operands)
    }
}
