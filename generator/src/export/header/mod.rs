//! `NAME.h`, with the builtins as inline assembly, and `NAME.inc`, with a macro for each mnemonic.

mod builtin;
mod form;
mod macros;
mod registers;
mod statement;
mod types;

use isakit_dsl::{Diagnostic, Report, Severity};
use isakit_runtime::ByteOrder;
use serde::Serialize;

use super::formula::{Formula, Term};
use super::riscv::{self, Bank};
use super::text::{self, Namespace};
use super::{Escape, Scope, render};
use crate::GeneratedFile;
use crate::model::{BitRange, Instruction, Isa, Matched, prose};

#[derive(Serialize)]
struct Header {
    name: String,
    title: String,
    xlen: u32,
    constants: Vec<Constants>,
    /// The names of the integer and floating-point registers, in runs of `bank_size` from number 0.
    registers: Vec<String>,
    bank_size: usize,
    builtins: builtin::Builtins,
}

#[derive(Serialize)]
struct Constants {
    name: String,
    syntax: String,
    pattern: String,
    mask: String,
}

pub(super) fn files(scope: &Scope<'_>, report: &mut Report) -> Vec<GeneratedFile> {
    let (isa, name) = (scope.isa, scope.name());
    let (registers, bank_size) = register_names(isa);
    let header = Header {
        title: text::comment(&isa.name),
        xlen: isa.target.word.bits(),
        constants: constants(scope),
        registers,
        bank_size,
        builtins: builtin::define_all(scope, report),
        name: name.clone(),
    };
    report_the_rest(scope, report);
    let text = render(include_str!("../../../templates/c-header/header.h.tera"), &header, Escape::Nothing);
    vec![
        GeneratedFile { path: format!("{name}.h"), text },
        GeneratedFile { path: format!("{name}.inc"), text: macros::text(scope, report) },
    ]
}

fn constants(scope: &Scope<'_>) -> Vec<Constants> {
    let mut names = Namespace::default();
    let constants = scope.instructions().map(|(_, instruction)| Constants {
        name: names.claim(&text::identifier(&instruction.syntax.mnemonic).to_ascii_uppercase()),
        syntax: text::comment(&instruction.syntax.fill(|index| instruction.operands[index].name.clone())),
        pattern: instruction.hex(instruction.pattern()),
        mask: instruction.hex(instruction.mask()),
    });
    constants.collect()
}

/// A compiler writes either a register's ABI name or its architectural one.
fn register_names(isa: &Isa) -> (Vec<String>, usize) {
    let files = [Bank::Integer, Bank::Single].into_iter().filter_map(|bank| bank.file(isa));
    let files: Vec<_> = files.map(|file| &isa.operands.files[file].registers).collect();
    let runs = files.iter().flat_map(|registers| {
        let spellings = || registers.iter().map(|&id| &isa.operands.registers[id].spellings);
        let abi: Vec<_> = spellings().map(|spellings| spellings[0].as_str()).collect();
        let architectural: Vec<_> = spellings().map(|spellings| spellings[spellings.len() - 1].as_str()).collect();
        [abi.join(","), architectural.join(",")]
    });
    (runs.collect(), files.first().map_or(1, |registers| registers.len()))
}

fn report_the_rest(scope: &Scope<'_>, report: &mut Report) {
    let others = scope.patterns().filter(|pattern| pattern.bare_call().is_none());
    let (calls, plain): (Vec<_>, Vec<_>) = others.partition(|it| matches!(it.from, Matched::Intrinsic { .. }));
    for (patterns, why) in [
        (plain, "cannot select from plain C"),
        (calls, "cannot see how a builtin's arguments were computed, or that two are the same"),
    ] {
        let Some(first) = patterns.first() else { continue };
        let count = prose::count(patterns.len(), "Pat");
        let note = Diagnostic::new(Severity::Note, format!("a header {why}, so it leaves out {count}"));
        report.push(note.label(first.place.span, "").help("`isakit cc` and `--format llvm` have them"));
    }
    for pragma in &scope.isa.pragmas {
        let warning =
            Diagnostic::warning(pragma.place.span, format!("a header cannot declare the pragma `{}`", pragma.name));
        report.push(warning.help("only `isakit cc` takes it"));
    }
}

/// How some bytes of an instruction are written in assembly.
#[derive(Clone, Copy)]
enum Directive {
    /// Four bytes of RISC-V, which `.insn` marks as code where the assembler has it.
    Word,
    Parcel,
    Byte,
}

impl Directive {
    fn bytes(self) -> u32 {
        match self {
            Self::Word => 4,
            Self::Parcel => 2,
            Self::Byte => 1,
        }
    }
}

/// The word for these values of the operands, in the order of memory.
fn encoding<'f>(
    formula: &'f Formula<'f>,
    instruction: &Instruction,
    values: &[Term<'f>],
) -> Vec<(Directive, Term<'f>)> {
    let directive = match instruction.size {
        _ if !riscv::is_riscv(formula.isa) => Directive::Byte,
        4 => Directive::Word,
        _ => Directive::Parcel,
    };
    let width = 8 * directive.bytes();
    let lows = (0..8 * instruction.size).step_by(width as usize);
    let mut parts: Vec<_> =
        lows.map(|low| (directive, formula.word(instruction, values, BitRange { low, width }))).collect();
    if formula.isa.target.byte_order == ByteOrder::Big {
        parts.reverse();
    }
    parts
}
