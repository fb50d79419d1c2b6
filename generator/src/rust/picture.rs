//! An instruction's bits as a picture, for comments.

use super::tidy::doc_text;
use crate::model::{Instruction, Isa};

/// As `0000100 11111 rs1 111 rd 0101011`.
pub(super) fn line(isa: &Isa, instruction: &Instruction) -> String {
    instruction.cells(&isa.target).iter().map(|cell| doc_text(&cell.label)).collect::<Vec<_>>().join(" ")
}

/// ```text
/// |  31-25  | 24-20 | 19-15 | 14-12 | 11-7 |   6-0   |
/// | 0000100 | 11111 |  rs1  |  111  |  rd  | 0101011 |
/// ```
pub(crate) fn table(isa: &Isa, instruction: &Instruction) -> String {
    let (mut positions, mut contents) = (String::new(), String::new());
    for cell in instruction.cells(&isa.target) {
        let (bits, text) = (cell.bits.to_string(), doc_text(&cell.label));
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
