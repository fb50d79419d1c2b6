//! Builds the SoCs of `defs/examples/soc` around that example's unit, with its Makefile, and runs firmware on them.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use crate::sandbox::{Run, Sandbox};

pub const ISA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/soc/soc.isa");
pub const MAIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/soc/main.c");
const MAKEFILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/soc/Makefile");
/// `tests/run` installs the cores for it.
const PYTHON: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/build-tools/bin/python3");

/// What is replaced in the unit's Verilog to plant a fault, and by what: one bit of the CRC's polynomial.
const FAULT: (&str, &str) = ("edb88320", "edb88321");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Soc {
    PicoRv32,
    VexRiscv,
    /// Its `crc.byte` is wrong.
    FaultyPicoRv32,
}

impl Soc {
    /// Builds `main.elf` in the sandbox from sources and flags, with all the standard extensions that the core has.
    pub fn compile(self, sandbox: &Sandbox, arguments: &[&str]) {
        let march = if self == Self::VexRiscv { "-march=rv32im" } else { "-march=rv32imc" };
        sandbox.isakit(&[&["cc", ISA, "--machine=virt", march, "-O2", "-o", "main.elf"], arguments].concat()).passed();
    }

    /// Runs the sandbox's `main.elf`. On PicoRV32, the option `+log=FILE` leaves a commit log there.
    pub fn run(self, sandbox: &Sandbox, options: &[&str]) -> Run {
        // The first of two plusargs holds.
        let arguments = [options, &["+firmware=main.elf", "+max-cycles=50000000"]].concat();
        Run::of(&mut sandbox.command(self.simulator(), &arguments))
    }

    fn simulator(self) -> &'static str {
        static BUILT: [OnceLock<String>; 3] = [const { OnceLock::new() }; 3];
        BUILT[self as usize].get_or_init(|| self.build())
    }

    /// Not in a sandbox, whose path has a space: Verilator's makefiles refuse that.
    fn build(self) -> String {
        let folder = format!("{}/soc/{self:?}", env!("CARGO_TARGET_TMPDIR"));
        if Path::new(&folder).exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        let sandbox = Sandbox::new();
        sandbox.isakit(&["export", ISA, "--format=verilog", "-o", &format!("{folder}/rtl")]).passed();
        if self == Self::FaultyPicoRv32 {
            let path = format!("{folder}/rtl/soc_unit.v");
            let unit = fs::read_to_string(&path).unwrap();
            assert!(unit.contains(FAULT.0), "{unit}");
            fs::write(path, unit.replace(FAULT.0, FAULT.1)).unwrap();
        }
        let core = if self == Self::VexRiscv { "vexriscv" } else { "picorv32" };
        // Only the workloads run for long enough to repay optimising.
        let optimise = if self == Self::PicoRv32 { "OPTIMISE=-O1" } else { "OPTIMISE=-O0" };
        sandbox.tool("make", &["-C", &folder, "-f", MAKEFILE, &format!("PYTHON={PYTHON}"), optimise, core]);
        format!("{folder}/{core}")
    }
}
