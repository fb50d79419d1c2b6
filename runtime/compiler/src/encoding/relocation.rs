//! `%lo(symbol)` and its kin in a custom instruction, and the target of a branch that selection has written.
//!
//! The linker fills in the immediates of `addi`, `sw` and `beq`. An instruction that holds its own in just the same way is
//! written as an `.insn` of that format, so that the assembler makes the relocation.

use std::ops::Range;

use isakit_runtime::{Backend, Instruction, OperandKind, RawInst};

const MODIFIERS: [&str; 3] = ["%lo(", "%pcrel_lo(", "%tprel_lo("];
/// The bits of a word that `.insn` takes as its opcode.
const OPCODE: u64 = 0x7f;

/// Where a statement has a modifier, with its brackets.
pub(super) fn find(text: &str) -> Option<Range<usize>> {
    let start = MODIFIERS.iter().find_map(|modifier| text.find(modifier))?;
    let mut depth = 0;
    let length = text[start..].find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ')' && depth == 0
    })?;
    Some(start..start + length + 1)
}

/// A standard instruction whose immediate the linker can fill in.
#[derive(Clone, Copy)]
pub(super) struct Format {
    model: Instruction,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Load,
    Store,
    Branch,
}

impl Format {
    /// Those for the target of a branch, or else those for a modifier.
    pub fn all(backend: Backend, is_branch: bool) -> impl Iterator<Item = Self> {
        let all = [("ADDI", Layout::Load), ("SW", Layout::Store), ("BEQ", Layout::Branch)].into_iter();
        all.filter(move |(_, layout)| (*layout == Layout::Branch) == is_branch).filter_map(move |(name, layout)| {
            Some(Self { model: crate::standard::instruction(backend, name)?, layout })
        })
    }

    /// The index of its immediate, and that operand.
    fn immediate(self) -> Option<(usize, isakit_runtime::Operand)> {
        self.model.operands().enumerate().find(|(_, operand)| operand.kind() != OperandKind::Register)
    }

    /// The least and the greatest value that the linker may put in.
    pub fn extremes(self) -> Option<[i64; 2]> {
        self.immediate().map(|(_, operand)| [*operand.range().start(), *operand.range().end()])
    }

    /// Whether `inst` takes each such value as its operand `index`, and puts it where the linker would.
    pub fn fits(self, backend: Backend, inst: &RawInst, index: usize) -> bool {
        let Some((own, immediate)) = self.immediate() else { return false };
        let word = |mut inst: RawInst, index: usize, value| {
            inst.operands[index] = value;
            backend.encode(&inst, &mut String::new()).filter(|it| it.as_bytes().len() == 4).map(|it| it.word())
        };
        let (model, bits) = (RawInst::new(self.model.opcode(), &[]), immediate.bits());
        let Some(rest) = word(*inst, index, 0) else { return false };
        let expected = |value| word(model, own, value).map(|word| word & bits | rest & !bits);
        immediate.range().step_by(immediate.step() as usize).all(|value| word(*inst, index, value) == expected(value))
    }

    /// The `.insn` that has the other bits of `word`, and `modifier` for its immediate.
    pub fn directive(self, word: u64, modifier: &str) -> String {
        let field = |bits: u64| (word & bits) >> bits.trailing_zeros();
        let named = |name| self.model.operands().find(|it| it.name() == name).map_or(0, |it| field(it.bits()));
        let (opcode, funct3, base) = (field(OPCODE), field(self.model.fixed_bits() & !OPCODE), named("rs1"));
        match self.layout {
            Layout::Load => format!(".insn i {opcode:#x}, {funct3}, x{}, {modifier}(x{base})", named("rd")),
            Layout::Store => format!(".insn s {opcode:#x}, {funct3}, x{}, {modifier}(x{base})", named("rs2")),
            Layout::Branch => format!(".insn b {opcode:#x}, {funct3}, x{base}, x{}, {modifier}", named("rs2")),
        }
    }
}
