//! `NAME_tb.v`, and the `NAME_vectors.hex` that it reads.

use std::fmt::Write;

use serde::Serialize;

use super::carried::Carried;
use super::vectors::{MOST_STEPS, Vector};
use crate::GeneratedFile;
use crate::export::{Escape, Scope, render, text};

#[derive(Serialize)]
struct Testbench {
    name: String,
    xlen: u32,
    count: usize,
    patience: u64,
    /// As string literals, by the number that a vector has.
    mnemonics: Vec<String>,
}

pub(super) fn files(scope: &Scope<'_>, all: &[Carried<'_>], vectors: &[Vector]) -> [GeneratedFile; 2] {
    let (name, xlen) = (scope.name(), scope.isa.target.word.bits());
    let mut rows = "// A row is INSTRUCTION_FLAGS_WORD_RS1_RS2_RS3_RESULT. Instructions count from 1, and 0 is a word that is none.\n\
        // The flags are 1 if a register is written, 2 for a trap, 4 for a reset before the row, and 8 for a result in x0.\n"
        .to_owned();
    for Vector { word, resets, usage, inputs: [rs1, rs2, rs3], result, .. } in vectors {
        let writes = result.is_some() && usage.as_ref().is_some_and(|usage| usage.destination.is_some());
        let is_discarded = usage.as_ref().is_some_and(|usage| usage.destination == Some(0));
        let flags =
            u8::from(writes) | u8::from(result.is_none()) << 1 | u8::from(*resets) << 2 | u8::from(is_discarded) << 3;
        let (number, digits) = (usage.as_ref().map_or(0, |usage| usage.position + 1), xlen as usize / 4);
        let values = [*rs1, *rs2, *rs3, result.unwrap_or(0)].map(|value| format!("{value:0digits$x}"));
        let remark = usage.as_ref().map_or("no instruction of the unit".to_owned(), |usage| {
            format!("`{}`{}", text::comment(&usage.line), if usage.is_golden { ", a golden result" } else { "" })
        });
        _ = writeln!(rows, "{number:04x}_{flags:x}_{word:08x}_{} // {remark}", values.join("_"));
    }
    let testbench = Testbench {
        name: name.clone(),
        xlen,
        count: vectors.len(),
        patience: 2 * MOST_STEPS + u64::from(all.iter().map(Carried::latency).max().unwrap_or(1)),
        mnemonics: all.iter().map(|carried| text::assembly_string(&carried.instruction.syntax.mnemonic)).collect(),
    };
    let text = render(include_str!("../../../templates/hardware/tb.v.tera"), &testbench, Escape::Nothing);
    [
        GeneratedFile { path: format!("{name}_tb.v"), text },
        GeneratedFile { path: format!("{name}_vectors.hex"), text: rows },
    ]
}
