//! Which registers a function's frame takes. LLVM lets inline asm overwrite them without a word.

use isakit_runtime::rule::Role;

use crate::ir::words::items;
use crate::ir::{Function, Instruction, Module};
use crate::register::Register;

/// No slot that LLVM makes by itself needs more, and most ABIs align the stack so.
const LARGEST_ALIGNMENT: u32 = 16;

/// Whether the stack may be less aligned than that, as under `ilp32e` or `-mstack-alignment`.
pub(crate) fn is_stack_loose(module: &Module) -> bool {
    let usual = format!("-S{}", 8 * LARGEST_ALIGNMENT);
    let is_loose = |line: &String| line.starts_with("target datalayout") && !line.contains(&usual);
    module.lines.iter().any(|line| is_loose(line) || line.contains("!\"override-stack-alignment\""))
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    has_pointer: bool,
    has_base: bool,
}

impl Frame {
    /// It errs towards taking them.
    pub fn of(function: &Function, attributes: &str, is_stack_loose: bool) -> Self {
        let is_alloca = |instruction: &&Instruction| instruction.text().contains(" = alloca ");
        let has_count = |alloca: &Instruction| items(alloca.body()).skip(1).any(|item| item.contains('%'));
        let align = |item: &str| item.strip_prefix("align ")?.parse::<u32>().ok();
        let allocas: Vec<_> = function.instructions().filter(is_alloca).collect();
        let fixed = function.blocks.iter().take(1).flat_map(|block| &block.instructions).filter(is_alloca).count();
        let grows = allocas.len() > fixed || allocas.iter().any(|it| has_count(it));
        let mut alignments = allocas.iter().flat_map(|it| items(it.body()).filter_map(align));
        let is_realigned = attributes.contains("\"stackrealign\"") || alignments.any(|align| align > LARGEST_ALIGNMENT);
        let mut calls = function.instructions().map(Instruction::text).filter(|text| text.contains('@'));
        let is_asked = attributes.contains("\"frame-pointer\"=")
            || calls.any(|it| it.contains("@llvm.frameaddress") || it.contains("@llvm.returnaddress"));
        let has_pointer = is_asked || grows || is_realigned || is_stack_loose;
        Self { has_pointer, has_base: is_realigned || (is_stack_loose && grows) }
    }

    pub fn takes(self, register: Register) -> bool {
        (register.is(Role::FramePointer) && self.has_pointer) || (register.is(Role::BasePointer) && self.has_base)
    }
}
