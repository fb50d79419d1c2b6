//! The TableGen and C++ that add the instructions to LLVM 22, and a page that says where each piece goes.
//!
//! A target that is not RISC-V gets its registers, operands, instructions and Pats alone, for a backend of its own.

mod accesses;
mod aliases;
mod amendments;
mod builtins;
mod call_tests;
mod constants;
mod cxx;
mod dags;
mod features;
mod flags;
mod formats;
mod immediates;
mod instructions;
mod intrinsics;
mod legality;
mod mc_tests;
mod names;
mod patterns;
mod records;
mod registers;
mod reservations;
mod sema;
mod support;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Report, Severity};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Escape, GoldenLines, Scope, render, text};
use crate::GeneratedFile;
use crate::model::{Effects, InstructionId, Isa, OperandTypeId, Place, Rivals};
use features::{Block, Features, Needs, WrittenBlock};
use names::Names;
use records::{Record, Records};

/// What the templates show.
#[derive(Default, Serialize)]
struct Output {
    sched_classes: Records,
    registers: Records,
    operands: Records,
    /// The leaves, transforms and fragments of the Pats.
    pieces: Records,
    intrinsics: Records,
    builtins: Records,
    amendments: Records,
    call_tests: Vec<call_tests::CallTest>,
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
    lacks_sched: bool,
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
    features: Features,
    rivals: Vec<Rivals>,
    blocks: BTreeMap<Needs, Block>,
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
struct FeatureNames {
    stem: String,
    march: String,
}

#[derive(Serialize)]
struct Variables<'a> {
    title: String,
    xlen: u32,
    features: Vec<FeatureNames>,
    feature_records: Records,
    blocks: Vec<WrittenBlock>,
    /// The standard instructions are not among its records, so they can be included beside them.
    reads_back: bool,
    includes: Vec<&'a str>,
    declarations: Records,
    mc_tests: mc_tests::McTests,
    call_attributes: Vec<String>,
    #[serde(flatten)]
    names: &'a names::Target,
    #[serde(flatten)]
    output: &'a Output,
}

pub(super) fn files(scope: &Scope<'_>, golden: &GoldenLines, report: &mut Report) -> Vec<GeneratedFile> {
    let (isa, features) = (scope.isa, Features::new(scope));
    let mut exporter = Exporter {
        scope,
        isa,
        names: Names::new(scope, &features.all),
        features,
        rivals: Rivals::all(&isa.operands, &isa.instructions),
        blocks: BTreeMap::new(),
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
    if let Some(own) = &isa.hardware_loop {
        exporter
            .omit(&own.place, "the `HardwareLoop` is left out: LLVM needs a pass in C++ to form such loops".to_owned());
    }
    let blocks = std::mem::take(&mut exporter.blocks);
    let Exporter { names, features, output, .. } = &exporter;
    let called = selected.iter().filter(|pattern| pattern.bare_call().is_some()).flat_map(|it| it.to.instructions());
    let variables = Variables {
        title: text::comment(&names.target.extension),
        xlen: isa.target.word.bits(),
        features: features.all.iter().map(|it| FeatureNames { stem: it.stem(), march: it.march() }).collect(),
        feature_records: features.records(),
        blocks: exporter.write_blocks(blocks),
        reads_back: !scope.all,
        includes: isa.surroundings.includes.iter().map(String::as_str).filter(|it| !it.starts_with("llvm/")).collect(),
        declarations: amendments::declarations(isa),
        mc_tests: exporter.mc_tests(golden),
        call_attributes: exporter.attributes(called.map(|(id, _)| id)),
        names: &names.target,
        output,
    };
    let files = templates(&variables).into_iter();
    files.map(|(path, template)| GeneratedFile { path, text: render(template, &variables, Escape::Nothing) }).collect()
}

fn templates(variables: &Variables<'_>) -> Vec<(String, &'static str)> {
    macro_rules! template {
        ($name:literal) => {
            concat!(
                include_str!("../../../templates/llvm/parts.tera"),
                include_str!(concat!("../../../templates/llvm/", $name, ".tera"))
            )
        };
    }
    let names @ names::Target { extension, feature, records_file, support, .. } = variables.names;
    let mut files = vec![
        (records_file.clone(), template!("InstrInfo.td")),
        (format!("{support}.h"), template!("Support.h")),
        (format!("README-{extension}.md"), template!("README.md")),
    ];
    files.extend(variables.reads_back.then(|| (format!("Semantics-{extension}.isa"), template!("Semantics.isa"))));
    if names.is_riscv {
        files.extend([
            (format!("IntrinsicsRISCV{extension}.td"), template!("Intrinsics.td")),
            (format!("BuiltinsRISCV{extension}.td"), template!("Builtins.td")),
            (format!("SemaRISCV{extension}.inc"), template!("Sema.inc")),
            (format!("CGBuiltinRISCV{extension}.inc"), template!("CGBuiltin.inc")),
            (format!("RISCVISelLowering{extension}.inc"), template!("ISelLowering.inc")),
        ]);
        // FileCheck fails on a file with no check.
        let (mc, has_calls) = (&variables.mc_tests, !variables.output.call_tests.is_empty());
        files.extend(mc.has_valid().then(|| (format!("{feature}-valid.s"), template!("valid.s"))));
        files.extend(mc.has_invalid().then(|| (format!("{feature}-invalid.s"), template!("invalid.s"))));
        files.extend(has_calls.then(|| (format!("{feature}-intrinsics.ll"), template!("intrinsics.ll"))));
        files.extend(has_calls.then(|| (format!("{feature}-builtins.c"), template!("builtins.c"))));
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
