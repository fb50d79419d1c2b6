//! An instruction's bits as a picture, for comments.

use super::tidy::doc_text;
use crate::model::{BitRange, Bits, Instruction, Isa};

struct Cell {
    bits: BitRange,
    text: String,
}

/// From the high end. Fixed bits are split where the manual's fields are.
fn cells(isa: &Isa, instruction: &Instruction) -> Vec<Cell> {
    let mut cells = Vec::new();
    for operand in &instruction.operands {
        for piece in operand.pieces.iter().chain(&operand.copies) {
            let name = doc_text(&operand.name);
            let text = match piece.field {
                field if field.low == 0 && field.mask() == operand.placed() => name,
                field if field.width == 1 => format!("{name}[{}]", field.low),
                field => format!("{name}[{}:{}]", field.high(), field.low),
            };
            cells.push(Cell { bits: piece.word(), text });
        }
    }
    let mut rest = instruction.fixed;
    let mut ranges = Vec::new();
    for field in isa.target.field_names.iter().filter(|field| field.size == instruction.size) {
        if rest & field.bits.mask() == field.bits.mask() {
            rest &= !field.bits.mask();
            ranges.push(field.bits);
        }
    }
    let digits = |bits: BitRange| format!("{:0width$b}", bits.extract(instruction.value), width = bits.width as usize);
    cells.extend(ranges.into_iter().chain(Bits(rest).ranges()).map(|bits| Cell { bits, text: digits(bits) }));
    cells.sort_by_key(|cell| std::cmp::Reverse(cell.bits.low));
    cells
}

/// As `0000100 11111 rs1 111 rd 0101011`.
pub(super) fn line(isa: &Isa, instruction: &Instruction) -> String {
    cells(isa, instruction).into_iter().map(|cell| cell.text).collect::<Vec<_>>().join(" ")
}

/// ```text
/// |  31-25  | 24-20 | 19-15 | 14-12 | 11-7 |   6-0   |
/// | 0000100 | 11111 |  rs1  |  111  |  rd  | 0101011 |
/// ```
fn table(isa: &Isa, instruction: &Instruction) -> String {
    let (mut positions, mut contents) = (String::new(), String::new());
    for Cell { bits, text } in cells(isa, instruction) {
        let bits = bits.to_string();
        let width = bits.len().max(text.len());
        positions += &format!("| {bits:^width$} ");
        contents += &format!("| {text:^width$} ");
    }
    format!("{positions}|\n{contents}|")
}

/// An instruction's doc comment: its syntax, its source line and its table.
pub(super) fn doc(isa: &Isa, instruction: &Instruction) -> String {
    let syntax = doc_text(&instruction.syntax.fill(|index| instruction.operands[index].name.clone()));
    let place = doc_text(&instruction.place.to_string());
    format!("`{syntax}`, from `{place}`.\n\n```text\n{}\n```", table(isa, instruction))
}
