//! What the hardware team gets: a decoder and a unit in Verilog, wrappers for two buses, a testbench and a self-test.

mod bus;
mod carried;
mod decoder;
mod gates;
mod interface;
mod logic;
mod netlist;
mod selftest;
mod testbench;
mod unit;
mod vectors;

use std::collections::BTreeMap;

use isakit_dsl::{Diagnostic, Report, Severity};
use isakit_runtime::{Encoding, RawInst};

use self::decoder::Decoder;
use self::interface::Reach;
use self::netlist::Netlist;
use super::{Scope, riscv, text};
use crate::GeneratedFile;
use crate::model::Instruction;

/// How many expressions one instruction may come to, once its helpers are inlined.
const STEPS: usize = 1 << 20;
/// The names that the templates and the functions use.
const RESERVED: &str = "insn clk reset in_valid in_ready in_known in_insn in_rs1 in_rs2 in_rs3 out_valid out_ready \
    out_trap out_writes out_result known busy traps writes result entry takes moves idle filled answer decoder unused value count i";

/// The values of integer registers, by number.
#[doc(hidden)]
pub type Registers = BTreeMap<u8, u64>;

/// The compiled backend, which gives the vectors their results.
#[doc(hidden)]
pub trait Reference {
    /// `None` unless all the bytes are one instruction.
    fn decode(&self, encoding: Encoding) -> Option<RawInst>;
    /// Gives all `State` its first values.
    fn reset(&mut self);
    /// What the register `destination` holds afterwards. `None` if the instruction traps.
    fn execute(&mut self, encoding: Encoding, registers: &Registers, destination: u8) -> Option<u64>;
    /// The inputs of the golden results that hold, and that start from integer registers alone.
    fn golden(&self) -> Vec<GoldenInput>;
}

#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct GoldenInput {
    pub encoding: Encoding,
    pub registers: Registers,
}

/// Which of the two exports are wanted.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct HardwareFormats {
    pub verilog: bool,
    pub selftest: bool,
}

pub(super) fn files(
    scope: &Scope<'_>,
    formats: HardwareFormats,
    reference: &mut dyn Reference,
    report: &mut Report,
) -> Vec<GeneratedFile> {
    let (name, decoder, mut files) = (scope.name(), Decoder::new(scope, report), Vec::new());
    if formats.verilog && !decoder.outputs.is_empty() {
        files.push(GeneratedFile { path: format!("{name}_decoder.v"), text: decoder.text.clone() });
    }
    if !riscv::is_riscv(scope.isa) {
        report.push(Diagnostic::new(Severity::Warning, "a unit and its tests are for RISC-V alone"));
        return files;
    }
    let all = carried::survey(scope, &decoder, report);
    if all.is_empty() {
        report.push(Diagnostic::new(Severity::Warning, "no instruction is left for a unit or its tests"));
        return files;
    }
    let vectors = vectors::make(scope.isa, &all, reference);
    vectors::report_gaps(&all, &vectors, if formats.selftest { Reach::Core } else { Reach::Ports }, report);
    if formats.verilog {
        files.push(GeneratedFile { path: format!("{name}_unit.v"), text: unit::text(scope, &decoder, &all) });
        files.extend(interface::files(scope, &decoder, &all, report));
        files.extend(testbench::files(scope, &all, &vectors));
    }
    files.extend(formats.selftest.then(|| selftest::file(scope, &vectors)));
    files
}

/// One in which no wire hides a module.
fn netlist(scope: &Scope<'_>) -> Netlist {
    Netlist::new(&format!("{RESERVED} {0}_unit {0}_decoder", scope.name()))
}

/// The comment above an instruction's logic.
fn heading(instruction: &Instruction) -> String {
    let syntax = instruction.syntax.fill(|index| instruction.operands[index].name.clone());
    format!("\n  // `{}`, from {}", text::comment(&syntax), text::comment(&instruction.place.to_string()))
}
