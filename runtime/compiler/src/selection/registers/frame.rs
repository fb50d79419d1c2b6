//! Which registers a function's frame takes. LLVM lets inline asm overwrite them without a word.

use super::{Bank, Register};
use crate::ir::words::items;
use crate::ir::{Function, Instruction};

const STACK_ALIGNMENT: u32 = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    has_pointer: bool,
    has_base: bool,
}

impl Frame {
    /// It errs towards taking them.
    pub fn of(function: &Function, attributes: &str) -> Self {
        let is_alloca = |instruction: &&Instruction| instruction.text().contains(" = alloca ");
        let has_count = |alloca: &Instruction| items(alloca.body()).skip(1).any(|item| item.contains('%'));
        let align = |item: &str| item.strip_prefix("align ")?.parse::<u32>().ok();
        let later = function.blocks.iter().skip(1).flat_map(|block| &block.instructions);
        let grows = later.filter(is_alloca).count() > 0 || function.instructions().filter(is_alloca).any(has_count);
        let mut alignments =
            function.instructions().filter(is_alloca).flat_map(|it| items(it.body()).filter_map(align));
        let is_realigned = attributes.contains("\"stackrealign\"") || alignments.any(|align| align > STACK_ALIGNMENT);
        let is_asked = attributes.contains("\"frame-pointer\"=")
            || function
                .instructions()
                .any(|it| it.text().contains("@llvm.frameaddress") || it.text().contains("@llvm.returnaddress"));
        Self { has_pointer: is_asked || grows || is_realigned, has_base: is_realigned }
    }

    pub fn takes(self, register: Register) -> bool {
        register.bank == Bank::Integer
            && ((register.number == 8 && self.has_pointer) || (register.number == 9 && self.has_base))
    }
}
