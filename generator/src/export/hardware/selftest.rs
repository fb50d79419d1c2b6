//! `NAME_selftest.c`: a program that runs the vectors on a core.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::carried::PORTS;
use super::interface::Reach;
use super::vectors::{Usage, Vector};
use crate::GeneratedFile;
use crate::export::{Escape, Scope, render, text};

#[derive(Serialize)]
struct Program {
    xlen: u32,
    words: Vec<Word>,
    /// The rows of the table for each way to the unit.
    cfu: String,
    pcpi: String,
    core: String,
}

/// One encoding, which has a function of its own.
#[derive(Serialize)]
struct Word {
    hex: String,
    /// As a string literal.
    line: String,
    registers: Vec<Register>,
    destination: Option<u8>,
    /// A bit for each port that it reads.
    reads: u8,
}

#[derive(Serialize)]
struct Register {
    number: u8,
    first_value: &'static str,
}

impl Word {
    fn new(word: u32, usage: &Usage) -> Self {
        let mut registers = BTreeMap::from_iter(usage.destination.map(|number| (number, "UNWRITTEN")));
        registers.extend(usage.sources.iter().zip(PORTS).filter_map(|(&number, port)| Some((number?, port))));
        registers.remove(&0);
        Self {
            hex: format!("{word:08x}"),
            line: text::c_string(&usage.line),
            registers: registers.into_iter().map(|(number, first_value)| Register { number, first_value }).collect(),
            destination: usage.destination,
            reads: usage.sources.iter().rfold(0, |reads, source| reads << 1 | u8::from(source.is_some())),
        }
    }
}

/// A vector that traps changes nothing, so the program can pass over it.
pub(super) fn file(scope: &Scope<'_>, vectors: &[Vector]) -> GeneratedFile {
    let mut words = IndexMap::new();
    let [cfu, pcpi, core] = [Reach::Cfu, Reach::Pcpi, Reach::Core].map(|reach| {
        let rows = vectors.iter().filter(|vector| vector.reach == reach).filter_map(|vector| {
            let (usage, result) = (vector.usage.as_ref()?, vector.result?);
            let [rs1, rs2, rs3] = [0, 1, 2].map(|port| usage.sources[port].map_or(0, |_| vector.inputs[port]));
            let entry = words.entry(vector.word);
            let position = entry.index();
            entry.or_insert_with(|| Word::new(vector.word, usage));
            Some(format!("    {{&forms[{position}], {{{rs1:#x}, {rs2:#x}, {rs3:#x}}}, {result:#x}}},\n"))
        });
        rows.collect()
    });
    let program = Program { xlen: scope.isa.target.word.bits(), words: words.into_values().collect(), cfu, pcpi, core };
    let text = render(include_str!("../../../templates/hardware/selftest.c.tera"), &program, Escape::Nothing);
    GeneratedFile { path: format!("{}_selftest.c", scope.name()), text }
}
