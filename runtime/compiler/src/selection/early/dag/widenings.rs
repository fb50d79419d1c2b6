//! A value that is wider than a word, as the extension of a word.

use isakit_runtime::dag::ValueId;

use super::{Extension, Graph, Shape, mask, signed};
use crate::ir::{Cast, Operation, Type, Value};
use crate::selection::op::Op;

impl Graph<'_, '_> {
    /// For an extension in the block. Its source may be a narrow value.
    pub(super) fn add_widenings(
        &mut self,
        pair: ValueId,
        source: ValueId,
        extension: Extension,
        is_non_negative: bool,
    ) {
        for (op, own) in [(Op::Sext, Extension::Sign), (Op::Zext, Extension::Zero)] {
            if own == extension || is_non_negative {
                self.add_node(pair, op, |_| vec![source]);
            }
            if self.is_narrow(source) && (own == extension || extension == Extension::Zero) {
                self.add_node(pair, op, |it| vec![it.view(source, extension)]);
            }
        }
    }

    /// For an extension that the optimiser has folded into a constant.
    pub(super) fn add_folded_widenings(&mut self, constant: ValueId, value: i64) {
        let word = self.target.word;
        if self.bits(constant) <= word || self[constant].nodes.len() > 1 {
            return;
        }
        for (op, fits) in
            [(Op::Sext, signed(value, word) == value), (Op::Zext, value >= 0 && value & mask(word) == value)]
        {
            if fits {
                self.add_node(constant, op, |it| vec![it.constant(it.word_type(), value)]);
            }
        }
    }

    /// The optimiser clears the bits of a constant that a truncated result does not depend on, so that a negative factor
    /// no longer fits in a word.
    pub(super) fn add_restored_signs(&mut self, value: ValueId, wide: ValueId) {
        let Some((sum, down)) = self.applied(wide, Op::Srl).filter(|_| self.bits(wide) > self.target.word) else {
            return;
        };
        let Some(needed) = u32::try_from(down).ok().map(|down| down.saturating_add(self.bits(value))) else { return };
        if needed < self.bits(wide).min(64)
            && let Some(sum) = self.with_signs(sum, needed, 2)
        {
            self.add_node(value, Op::Trunc, |it| vec![it.with_constant(Op::Srl, sum, down)]);
        }
    }

    /// Another value with the same low bits, if extending its constants from those changes any.
    fn with_signs(&mut self, value: ValueId, bits: u32, depth: u32) -> Option<ValueId> {
        let ty = self[value].ty;
        if let Some(old) = self.constant_of(value) {
            let new = Some(signed(old, bits)).filter(|&new| new != old)?;
            let constant = self.constant(ty, new);
            self.add_folded_widenings(constant, new);
            return Some(constant);
        }
        let Shape::Operation(op @ (Op::Add | Op::Sub | Op::Mul), old, _) = self[value].shape.clone() else {
            return None;
        };
        let depth = depth.checked_sub(1)?;
        let new: Vec<_> = old.iter().map(|&operand| self.with_signs(operand, bits, depth).unwrap_or(operand)).collect();
        (new != old).then(|| self.compute(op, ty, new))
    }

    /// For an extension in another block, as before a loop. A match there may take its source away, so the word is the
    /// pair's own low half.
    pub(super) fn add_hoisted_widenings(&mut self, pair: ValueId, name: Value<'_>) {
        let definition = self.facts.definition(name).filter(|_| self.bits(pair) > self.target.word);
        let Some(&Operation::Cast { op, flags, from, .. }) = definition.map(|site| self.facts.operation(site)) else {
            return;
        };
        if !matches!(from.ty, Type::Int(bits) if bits <= self.target.word) {
            return;
        }
        let is_non_negative = op == Cast::Zext && (flags.has("nneg") || from.ty != Type::Int(self.target.word));
        for (node, holds) in [(Op::Sext, op == Cast::Sext || is_non_negative), (Op::Zext, op == Cast::Zext)] {
            if holds {
                self.add_node(pair, node, |it| vec![it.converted(pair, it.word_type())]);
            }
        }
    }
}
