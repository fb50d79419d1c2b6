//! The TableGen and C++ that add the instructions to LLVM 22, and a page that says where each piece goes.
//!
//! A target that is not RISC-V gets its registers, operands, instructions and Pats alone, for a backend of its own.

mod accesses;
mod aliases;
mod builtins;
mod constants;
mod cxx;
mod dags;
mod flags;
mod immediates;
mod instructions;
mod intrinsics;
mod legality;
mod names;
mod patterns;
mod registers;
mod reservations;
mod sema;
mod support;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Report, Severity};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Escape, Scope, render, text};
use crate::GeneratedFile;
use crate::model::{Effects, InstructionId, Isa, OperandTypeId, Place};
use names::Names;

/// A `def`.
#[derive(Serialize)]
struct Record {
    comment: Option<String>,
    /// What stands between `def` and the body.
    head: String,
    body: Vec<String>,
}

impl Record {
    fn new(head: String) -> Self {
        Self { comment: None, head, body: Vec::new() }
    }

    fn from(self, place: &Place) -> Self {
        Self { comment: Some(text::comment(&place.to_string())), ..self }
    }

    fn set(&mut self, field: &str, value: impl std::fmt::Display) {
        self.body.push(format!("let {field} = {value};"));
    }
}

/// What the templates show.
#[derive(Default, Serialize)]
struct Output {
    registers: Vec<Record>,
    operands: Vec<Record>,
    instructions: Vec<Record>,
    aliases: Vec<Record>,
    /// The leaves, transforms and fragments of the Pats.
    pieces: Vec<Record>,
    patterns: Vec<Record>,
    intrinsics: Vec<Record>,
    builtins: Vec<Record>,
    /// The header's.
    functions: Vec<cxx::Function>,
    restrictions: Vec<cxx::Case>,
    /// For each instruction that holds some bits twice.
    copies: Vec<cxx::Case>,
    sema: Vec<cxx::Case>,
    lowerings: Vec<cxx::Case>,
    legal_nodes: BTreeSet<legality::LegalNode>,
    /// In the order in which the disassembler must try them.
    decoder_tables: BTreeSet<instructions::DecoderTable>,
    has_own_predicates: bool,
    has_named_values: bool,
    has_offset_registers: bool,
    /// The registers that carry values between intrinsics.
    reserved: BTreeSet<String>,
    /// In Markdown.
    omissions: Vec<String>,
}

/// What its Pats demand of an instruction's record.
#[derive(Clone, Copy, Default)]
struct Demands {
    effects: Effects,
    early_clobber: bool,
}

struct Exporter<'a, 'r> {
    scope: &'a Scope<'a>,
    isa: &'a Isa,
    names: Names,
    report: &'r mut Report,
    output: Output,
    /// The record for each operand type, by the bits of its field that an instruction holds.
    operands: FxHashMap<(OperandTypeId, u64), String>,
    /// The same, for a register that is the offset in `offset(base)`.
    offsets: FxHashMap<(OperandTypeId, u64), String>,
    classes: FxHashMap<OperandTypeId, String>,
    /// The name of each of [`Output::pieces`], by its text.
    pieces: FxHashMap<String, String>,
    demands: BTreeMap<InstructionId, Demands>,
}

#[derive(Serialize)]
struct Variables<'a> {
    title: String,
    xlen: u32,
    #[serde(flatten)]
    names: &'a names::Target,
    #[serde(flatten)]
    output: &'a Output,
}

pub(super) fn files(scope: &Scope<'_>, report: &mut Report) -> Vec<GeneratedFile> {
    let isa = scope.isa;
    let mut exporter = Exporter {
        scope,
        isa,
        names: Names::new(scope),
        report,
        output: Output::default(),
        operands: FxHashMap::default(),
        offsets: FxHashMap::default(),
        classes: FxHashMap::default(),
        pieces: FxHashMap::default(),
        demands: BTreeMap::new(),
    };
    exporter.intrinsics();
    let selected = exporter.patterns();
    exporter.builtins(&selected);
    exporter.instructions();
    exporter.aliases();
    for pragma in &isa.pragmas {
        let message = format!("the pragma `{}` is left out: clang declares no pragma in TableGen", pragma.name);
        exporter.omit(&pragma.place, message);
    }
    let (names, output) = (&exporter.names.target, &exporter.output);
    let variables = Variables { title: text::comment(&isa.name), xlen: isa.target.word.bits(), names, output };
    let files = templates(names).into_iter();
    files.map(|(path, template)| GeneratedFile { path, text: render(template, &variables, Escape::Nothing) }).collect()
}

fn templates(names: &names::Target) -> Vec<(String, &'static str)> {
    macro_rules! template {
        ($name:literal) => {
            concat!(
                include_str!("../../../templates/llvm/parts.tera"),
                include_str!(concat!("../../../templates/llvm/", $name, ".tera"))
            )
        };
    }
    let names::Target { extension, records_file, support, .. } = names;
    let mut files = vec![
        (records_file.clone(), template!("InstrInfo.td")),
        (format!("{support}.h"), template!("Support.h")),
        (format!("README-{extension}.md"), template!("README.md")),
    ];
    if names.is_riscv {
        files.extend([
            (format!("IntrinsicsRISCV{extension}.td"), template!("Intrinsics.td")),
            (format!("BuiltinsRISCV{extension}.td"), template!("Builtins.td")),
            (format!("SemaRISCV{extension}.inc"), template!("Sema.inc")),
            (format!("CGBuiltinRISCV{extension}.inc"), template!("CGBuiltin.inc")),
            (format!("RISCVISelLowering{extension}.inc"), template!("ISelLowering.inc")),
        ]);
    }
    files
}

impl Exporter<'_, '_> {
    /// Says, to the user and on the page, that LLVM gets less than the definitions have.
    fn omit(&mut self, place: &Place, message: String) {
        self.remark(Severity::Warning, place, message);
    }

    fn remark(&mut self, severity: Severity, place: &Place, message: String) {
        let line = text::markdown(&format!("{place}: {message}."));
        if !self.output.omissions.contains(&line) {
            self.output.omissions.push(line);
            self.report.push(Diagnostic::new(severity, message).label(place.span, ""));
        }
    }
}
