//! Checks `.isa` definitions, and generates their Rust backend and their exports.
//!
//! A `build.rs` needs only [`build`]. A program calls [`check`] for a [`Model`], which gives files as text and writes none.
//!
//! ```
//! use isakit_dsl::{Input, Report, Sources};
//! use isakit_generator::{CrateOptions, ExportFormat, ExportOptions, check, options};
//!
//! let text = r#"
//!     include "riscv/rv32i.isa"
//!     defm twice : RISCVOpR<0, 0b000, OPC_CUSTOM_0, "twice", [{ rd = rs1 + rs1; }]>;
//! "#;
//! let input = Input::Text { name: "twice.isa".into(), text: text.into() };
//! let (mut sources, mut report) = (Sources::default(), Report::default());
//! let model = check(&input, &options(), &mut sources, &mut report).expect("the report has no error");
//!
//! let files = model.generate(CrateOptions::default());
//! assert!(files.iter().any(|file| file.path == "src/twice.rs"));
//! let files = model.export(ExportFormat::CHeader, ExportOptions::default(), &mut report);
//! assert!(files.iter().any(|file| file.text.contains("__builtin_riscv_twice")));
//! ```
//!
//! Items that are hidden from this documentation serve the `isakit` command, and are no part of the API.

mod build_script;
mod check;
mod code;
#[doc(hidden)]
pub mod comparison;
mod export;
#[doc(hidden)]
pub mod insight;
mod library;
mod lower;
mod model;
#[doc(hidden)]
pub mod queries;
mod rust;
#[doc(hidden)]
pub mod standard_words;

use std::path::Path;

use isakit_dsl::{Diagnostic, Input, Options, Origin, Records, Report, Sources, Span};

pub use build_script::{BuildError, build};
pub use export::{ExportFormat, ExportOptions};
#[doc(hidden)]
pub use export::{GoldenEncoding, GoldenInput, GoldenLines, HardwareFormats, Reference, Registers, is_exported};
#[doc(hidden)]
pub use model::prose::{count, list};
#[doc(hidden)]
pub use rust::{Base, Layers, is_generated};
pub use rust::{CrateOptions, GeneratedFile};

/// What an ISA argument names: a file if there is one, and else a stock target such as `rv32imac`.
#[doc(hidden)]
pub fn input(isa: &Path) -> Input {
    match isa.to_str().and_then(isakit_defs::stock_target) {
        Some(path) if !isa.is_file() => Input::Library(path.to_owned()),
        _ => Input::File(isa.to_owned()),
    }
}

/// The options under which an `include` finds isakit's library.
pub fn options() -> Options {
    let mut options = Options::default();
    options.library = isakit_defs::FILES;
    options.adviser = Some(library::advise);
    options
}

/// Evaluates the definitions and runs every static check. `None` says that `report` has got an error.
pub fn check(input: &Input, options: &Options, sources: &mut Sources, report: &mut Report) -> Option<Model> {
    let records = records(input, options, sources, report)?;
    let (isa, dropped) = check::build(&name_of(input), &records, sources, report)?;
    if report.is_clean() {
        return Some(Model(isa, dropped));
    }
    dropped.into_iter().for_each(|note| report.push(note));
    None
}

/// The records that have no error, as the checks read them.
fn records(input: &Input, options: &Options, sources: &mut Sources, report: &mut Report) -> Option<Records> {
    let mut records = isakit_dsl::evaluate_partly(input, options, sources, report)?.seen_from_library();
    records.apply_amendments(check::amendments::CLASS, check::amendments::LINK);
    Some(records)
}

fn name_of(input: &Input) -> String {
    input.path().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// An instruction set that has passed every check.
#[derive(Debug)]
pub struct Model(model::Isa, Vec<Diagnostic>);

impl Model {
    /// The entry file's name, without its extension.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Notes that name the user's records which are left out, as under a `Predicate` that fails, and say why.
    pub fn dropped(&self) -> &[Diagnostic] {
        &self.1
    }

    /// The files of the generated crate. The same definitions give the same bytes on every machine.
    pub fn generate(&self, options: CrateOptions) -> Vec<GeneratedFile> {
        rust::crate_files(&self.0, options)
    }

    /// The files of one export, which lie in no folder. `report` gets all that the format cannot express, and if
    /// that is an error, the files are not to be used.
    pub fn export(&self, format: ExportFormat, options: ExportOptions, report: &mut Report) -> Vec<GeneratedFile> {
        self.export_with(format, options, &GoldenLines::default(), report)
    }

    /// The same, with lines for the tests of LLVM's assembler.
    #[doc(hidden)]
    pub fn export_with(
        &self,
        format: ExportFormat,
        options: ExportOptions,
        golden: &GoldenLines,
        report: &mut Report,
    ) -> Vec<GeneratedFile> {
        export::files(&self.0, format, options, golden, report)
    }

    /// The Verilog and the self-test, whose vectors need the compiled backend.
    #[doc(hidden)]
    pub fn export_hardware(
        &self,
        formats: HardwareFormats,
        options: ExportOptions,
        reference: &mut dyn Reference,
        report: &mut Report,
    ) -> Vec<GeneratedFile> {
        export::hardware_files(&self.0, formats, options, reference, report)
    }
}

/// How many records of each kind there are.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: usize,
    pub builtins: usize,
    pub pragmas: usize,
    pub patterns: usize,
}

/// What the `isakit` command reports.
#[doc(hidden)]
impl Model {
    /// How many instructions there are.
    pub fn instruction_count(&self) -> usize {
        self.0.instructions.len()
    }

    /// How many records come from the user's files, or from the library.
    pub fn counts(&self, origin: Origin) -> Counts {
        let count = |places: Vec<&model::Place>| {
            places.iter().filter(|place| place.is_in_library() == (origin == Origin::Library)).count()
        };
        Counts {
            instructions: count(self.0.instructions.iter().map(|it| &it.place).collect()),
            builtins: count(self.0.builtins.iter().map(|it| &it.place).collect()),
            pragmas: count(self.0.pragmas.iter().map(|it| &it.place).collect()),
            patterns: count(self.0.patterns.iter().map(|it| &it.place).collect()),
        }
    }

    /// Where the instruction with this opcode in the generated code was declared.
    pub fn place(&self, opcode: usize) -> Option<Span> {
        self.0.instructions.raw.get(opcode).map(|instruction| instruction.place.span)
    }

    /// The generated code in the form that is quickest to compile again after an edit.
    pub fn layers(&self) -> Layers<'_> {
        rust::layers(&self.0)
    }

    /// Whether the instruction with this opcode has `Semantics`.
    pub fn has_semantics(&self, opcode: usize) -> bool {
        self.0.instructions.raw.get(opcode).is_some_and(|instruction| instruction.behaviour.is_some())
    }

    /// What the checks ask the prover about encodings.
    pub fn questions(&self) -> Vec<queries::Question> {
        queries::of(&self.0)
    }

    /// How `verify` compares the two sides of each pattern.
    pub fn comparisons(&self, scope: comparison::Scope) -> Vec<comparison::Comparison> {
        comparison::of(&self.0, scope)
    }
}
