//! The lines of LLVM's two tests of the assembler: the golden file's, and others for the instructions that it lacks.

use isakit_runtime::Encoding;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Exporter;
use super::syntax::is_parsable;
use crate::code::words;
use crate::export::GoldenLines;
use crate::export::sample::{Sample, line};
use crate::model::{Instruction, InstructionId, Isa, Operand};

#[derive(Default, Serialize)]
pub(super) struct McTests {
    /// For `-mattr`.
    attributes: Vec<String>,
    golden: Vec<Valid>,
    /// Their bytes are isakit's own.
    examples: Vec<Valid>,
    invalid: Vec<String>,
}

impl McTests {
    pub fn has_valid(&self) -> bool {
        !self.golden.is_empty() || !self.examples.is_empty()
    }

    pub fn has_invalid(&self) -> bool {
        !self.invalid.is_empty()
    }
}

#[derive(Serialize)]
struct Valid {
    text: String,
    bytes: String,
    /// A disassembler prints an address in place of its distance.
    has_target: bool,
}

/// LLVM reads a number modulo the width of a register, and this is the least width.
const WRAPPING: i64 = 1 << 31;

fn valid(isa: &Isa, instruction: &Instruction, values: &[i64], encoding: Encoding) -> Valid {
    let is_target = |it: &Operand| isa.operands.types[it.ty].immediate().is_some_and(|it| it.pc_relative);
    let bytes: Vec<_> = encoding.as_bytes().iter().map(|byte| format!("{byte:#04x}")).collect();
    let has_target = instruction.operands.iter().any(is_target);
    Valid { text: line(isa, instruction, values), bytes: bytes.join(","), has_target }
}

/// Whether LLVM is sure to take it for one instruction, and lit and FileCheck for nothing but text.
pub(super) fn is_plain(text: &str) -> bool {
    text.chars().all(|it| it.is_ascii_alphanumeric() || " \t_.,()+-".contains(it))
}

/// Whether LLVM reads the same numbers in it.
fn has_small_numbers(text: &str) -> bool {
    words(text).filter(|word| word.starts_with(|first: char| first.is_ascii_digit())).all(|word| {
        let number = word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i64::from_str_radix(digits, 16));
        number.is_ok_and(|number| number < WRAPPING)
    })
}

/// Lines that are wrong in one way each: a number past its greatest value, or else an operand too many.
fn spoilt(isa: &Isa, instruction: &Instruction, values: &[i64]) -> Vec<String> {
    let each = instruction.operands.iter().enumerate().filter_map(|(index, operand)| {
        let (ty, mut values) = (&isa.operands.types[operand.ty], values.to_vec());
        values[index] = ty.immediate().and(ty.max.checked_add(ty.step)).filter(|&value| value < WRAPPING)?;
        Some(line(isa, instruction, &values))
    });
    let lines: Vec<_> = each.collect();
    let gap = if instruction.syntax.tokens.is_empty() { "" } else { "," };
    if lines.is_empty() { vec![format!("{}{gap} 0", line(isa, instruction, values))] } else { lines }
}

/// The instructions that each mnemonic can be, in lower case.
fn mnemonics(isa: &Isa) -> FxHashMap<String, Vec<InstructionId>> {
    let mut all: FxHashMap<String, Vec<InstructionId>> = FxHashMap::default();
    for (id, instruction) in isa.instructions.iter_enumerated() {
        for syntax in instruction.aliases.iter().map(|alias| &alias.syntax).chain([&instruction.syntax]) {
            all.entry(syntax.mnemonic.to_lowercase()).or_default().push(id);
        }
    }
    all
}

impl Exporter<'_, '_> {
    pub(super) fn mc_tests(&self, golden: &GoldenLines) -> McTests {
        let (isa, mut tests, mnemonics) = (self.isa, McTests::default(), mnemonics(self.isa));
        let mut encodings: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        golden.encodings.iter().for_each(|it| encodings.entry(it.inst.opcode).or_default().push(it));
        let mut refused: FxHashMap<InstructionId, Vec<String>> = FxHashMap::default();
        for text in golden.refused.iter().filter(|text| has_small_numbers(text)) {
            let mnemonic = text.split_whitespace().next().unwrap_or_default().to_lowercase();
            // Under a standard mnemonic, LLVM may know forms that the definitions lack.
            if let Some(ids) = mnemonics.get(&mnemonic).filter(|ids| ids.iter().all(|&id| self.scope.has(id))) {
                refused.entry(ids[0]).or_default().push(text.clone());
            }
        }
        for (id, instruction) in self.scope.instructions() {
            let types: Vec<_> = instruction.operands.iter().map(|operand| operand.ty).collect();
            let has_rival =
                self.rivals.iter().any(|rivals| rivals.second == id || (rivals.first == id && !rivals.is_agreed));
            if has_rival || !is_parsable(isa, &instruction.syntax, &types) {
                continue;
            }
            let Sample { values, encoding } = Sample::new(isa, instruction);
            match encodings.get(&id.index()) {
                Some(all) => {
                    tests.golden.extend(all.iter().map(|it| valid(isa, instruction, &it.inst.operands, it.bytes)))
                }
                None => tests.examples.push(valid(isa, instruction, &values, encoding)),
            }
            let is_alone = mnemonics[&instruction.syntax.mnemonic.to_lowercase()].len() == 1;
            let lines = refused.remove(&id).or_else(|| is_alone.then(|| spoilt(isa, instruction, &values)));
            tests.invalid.extend(lines.into_iter().flatten());
        }
        tests.golden.retain(|valid| is_plain(&valid.text));
        tests.examples.retain(|valid| is_plain(&valid.text));
        tests.invalid.retain(|text| is_plain(text));
        tests.attributes = self.attributes(self.scope.instructions().map(|(id, _)| id));
        tests
    }

    /// What LLVM's tools need for these instructions, and to compress none of them.
    pub(super) fn attributes(&self, ids: impl IntoIterator<Item = InstructionId>) -> Vec<String> {
        let compresses = self.scope.instructions().any(|(_, instruction)| !instruction.expansions.is_empty());
        let mut attributes = self.features.attributes(&self.needs(ids, None));
        attributes.extend(compresses.then(|| "exact-asm".to_owned()));
        attributes
    }
}
