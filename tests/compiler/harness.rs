//! Runs a case on each clang and each width.

use std::ops::Deref;
use std::process::Command;

use crate::sandbox::{ISAKIT, Run, Sandbox};
use crate::unoptimised;

/// The target that the driver's tests share. Like every target here, it is RV64 with `-D RV64`, and RV32 without.
pub const CUSTOM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/custom.isa");
/// A builtin of every kind, and Pats on plain C.
pub const RICH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/rich.isa");
/// Traps, implicit registers, wide accesses and shared mnemonics. The last give it warnings.
pub const EFFECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/effects.isa");

/// `isakit cc` for one target on one clang, in a folder of its own.
pub struct Cc {
    sandbox: Sandbox,
    pub isa: String,
    /// Its major version.
    pub clang: u32,
    pub bits: u32,
}

/// On clang 19 and 22, for RV32 and RV64.
pub fn each(isa: &str, case: impl Fn(&Cc)) {
    for (clang, bits) in [(19, 32), (19, 64), (22, 32), (22, 64)] {
        case(&Cc::new(isa, clang, bits));
    }
}

/// On each clang and each width once, for what does not depend on both together.
pub fn twice(isa: &str, case: impl Fn(&Cc)) {
    for (clang, bits) in [(19, 64), (22, 32)] {
        case(&Cc::new(isa, clang, bits));
    }
}

impl Cc {
    pub fn new(isa: &str, clang: u32, bits: u32) -> Self {
        // It shows only if the test fails.
        println!("clang {clang}, RV{bits}");
        Self { sandbox: Sandbox::new(), isa: isa.to_owned(), clang, bits }
    }

    /// `isakit VERB ISA ARGUMENTS...`, not yet started.
    pub fn verb(&self, verb: &str, arguments: &[&str]) -> Command {
        let mut command = self.command(ISAKIT, &[verb, "-D", &format!("RV{}", self.bits), &self.isa]);
        command.args(arguments).env("ISAKIT_CLANG", format!("clang-{}", self.clang));
        command.envs((verb == "run").then(|| ("RUSTC", &*unoptimised::RUSTC)));
        command
    }

    pub fn cc(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.verb("cc", arguments))
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.verb("run", arguments))
    }

    pub fn disasm(&self, file: &str) -> String {
        Run::of(&mut self.verb("disasm", &[file])).passed().stdout
    }

    /// Builds `a.out` with no message, and runs it.
    #[track_caller]
    pub fn build_and_run(&self, arguments: &[&str]) -> Run {
        assert_eq!(self.cc(arguments).passed().stderr, "");
        self.run(&["a.out"])
    }

    /// The same for definitions that have warnings.
    #[track_caller]
    pub fn build_with_warnings_and_run(&self, arguments: &[&str]) -> Run {
        let built = self.cc(arguments).passed();
        assert!(!built.stderr.contains(": warning: "), "{}", built.stderr);
        self.run(&["a.out"])
    }

    /// clang by itself, for the standard extensions of [`CUSTOM`].
    pub fn plain(&self, arguments: &[&str]) -> Run {
        let target = [format!("--target=riscv{}-unknown-elf", self.bits), format!("-march=rv{}imac", self.bits)];
        let headers = "-idirafter/usr/lib/picolibc/riscv64-unknown-elf/include";
        let headers = ["--start-no-unused-arguments", headers, "--end-no-unused-arguments"];
        Run::of(self.command(&format!("clang-{}", self.clang), &headers).args(target).args(arguments))
    }

    pub fn qemu(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(&format!("qemu-riscv{}", self.bits), arguments))
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }
}

impl Deref for Cc {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
