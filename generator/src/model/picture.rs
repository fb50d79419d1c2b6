//! An instruction's word, cut into the fields that a picture of it shows.

use super::{BitRange, Bits, Instruction, Piece, Target};

pub(crate) struct Cell<'a> {
    pub bits: BitRange,
    pub content: Content<'a>,
    /// As `0101011`, `rd` or `imm12[11:5]`.
    pub label: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    /// Under the manual's name for these bits, if it has one.
    Fixed(Option<&'a str>),
    /// Some bits of the field of the operand with this index.
    Operand(usize, BitRange),
}

impl Instruction {
    /// From the high end. Fixed bits are split where the manual's fields are.
    pub fn cells<'a>(&self, target: &'a Target) -> Vec<Cell<'a>> {
        let mut cells = Vec::new();
        for (index, operand) in self.operands.iter().enumerate() {
            cells.extend(operand.pieces.iter().chain(&operand.copies).map(|piece: &Piece| {
                let name = &operand.name;
                let label = match piece.field {
                    field if field.low == 0 && field.mask() == operand.placed() => name.clone(),
                    field if field.width == 1 => format!("{name}[{}]", field.low),
                    field => format!("{name}[{}:{}]", field.high(), field.low),
                };
                Cell { bits: piece.word(), content: Content::Operand(index, piece.field), label }
            }));
        }
        let fixed = |bits: BitRange, name| {
            let label = format!("{:0width$b}", bits.extract(self.value), width = bits.width as usize);
            Cell { bits, content: Content::Fixed(name), label }
        };
        let mut rest = self.fixed;
        for field in target.field_names.iter().filter(|field| field.size == self.size) {
            if rest & field.bits.mask() == field.bits.mask() {
                rest &= !field.bits.mask();
                cells.push(fixed(field.bits, Some(field.name.as_str())));
            }
        }
        cells.extend(Bits(rest).ranges().map(|bits| fixed(bits, None)));
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.bits.low));
        cells
    }
}
