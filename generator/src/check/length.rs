//! Checks that each instruction's first parcel announces the length that it has.

use index_vec::IndexVec;
use isakit_dsl::{Diagnostic, Report};

use super::context::Context;
use super::opcode_space;
use crate::code::Pure;
use crate::model::{Bits, Instruction, InstructionId};

pub(super) fn check(cx: &Context<'_>, instructions: &IndexVec<InstructionId, Instruction>, report: &mut Report) {
    let Some(rule) = &cx.target.length else {
        for instruction in instructions.iter().filter(|instruction| instruction.size != cx.target.parcel_size) {
            let (name, size) = (&instruction.name, instruction.size);
            let message = format!("`{name}` is {size} bytes long, and every instruction is {}", cx.target.parcel_size);
            report.push(Diagnostic::error(instruction.place.span, message).help("give the target a `Length` rule"));
        }
        return;
    };
    let mut lengths = Lengths { cx, rule, known: vec![None; 1 << (8 * cx.target.parcel_size)] };
    for instruction in instructions {
        if let Some(error) = lengths.check(instruction) {
            report.push(error);
        }
    }
}

struct Lengths<'c> {
    cx: &'c Context<'c>,
    rule: &'c Pure,
    /// By parcel.
    known: Vec<Option<u32>>,
}

impl Lengths<'_> {
    fn of(&mut self, parcel: u64) -> u32 {
        let announced = || self.cx.functions.evaluate(self.rule, &[parcel.into()]).unwrap_or(0) as u32;
        *self.known[parcel as usize].get_or_insert_with(announced)
    }

    fn check(&mut self, instruction: &Instruction) -> Option<Diagnostic> {
        let target = &self.cx.target;
        let range = target.first_parcel(instruction.size);
        let (fixed, free) = (range.extract(instruction.pattern()), range.extract(!instruction.mask()));
        let parcel =
            Bits(free).values().map(|bits| fixed | bits).find(|&parcel| self.of(parcel) != instruction.size)?;
        let announced = self.of(parcel);
        let end = if range.low == 0 { "low" } else { "first" };
        let (name, bits) = (&instruction.name, 8 * instruction.size);
        let message =
            format!("`{name}` has {bits} bits, but its {end} bits announce another length: {} bits", 8 * announced);
        let mut error = Diagnostic::error(instruction.place.span, message);
        if Bits(free).values().any(|bits| self.of(fixed | bits) == instruction.size) {
            let word = instruction.hex((instruction.value & !range.mask()) | (parcel << range.low));
            error = error.note(format!("the bits that tell the length are not all fixed, so it can be {word}"));
        }
        Some(match opcode_space::list(target, instruction.size) {
            Some(opcodes) => error.help(opcodes),
            None => error,
        })
    }
}
