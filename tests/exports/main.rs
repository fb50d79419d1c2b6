//! `isakit export`, held against llvm-tblgen, GCC, clang and the golden files.

mod code;
mod command;
mod header;
mod lit;
mod llvm;
mod macros;
mod page;
mod read_back;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod text;

use sandbox::{Run, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const HARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/exports/hard.isa");
const DERIVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/derived.isa");
const EFFECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/exports/effects.isa");
const ODDITIES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/generated/oddities.isa");

/// Each stock compiler, with what makes it one for RISC-V.
const COMPILERS: [&[&str]; 3] =
    [&["riscv64-unknown-elf-gcc"], &["clang-19", "--target=riscv32"], &["clang-22", "--target=riscv32"]];

fn example(name: &str) -> String {
    format!("{ROOT}/defs/examples/{name}/{name}.isa")
}

impl Sandbox {
    /// Into the sandbox itself. `isa` is the file and its options.
    fn export(&self, isa: &[&str], format: &str) -> Run {
        self.isakit(&[&["export"], isa, &["--format", format, "-o", "."]].concat()).passed()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The one file whose name starts and ends so.
    fn file(&self, start: &str, end: &str) -> String {
        let names = self.snapshot("").into_keys().filter_map(|path| path.file_name()?.to_str().map(str::to_owned));
        let found: Vec<_> = names.filter(|name| name.starts_with(start) && name.ends_with(end)).collect();
        assert_eq!(found.len(), 1, "{start}*{end}: {found:?}");
        found[0].clone()
    }

    /// Those of a builtin in a file for clang.
    fn attributes(&self, file: &str, builtin: &str) -> String {
        let text = self.read(file);
        let (_, scope) =
            text.split_once(&format!("def {builtin} ")).unwrap().0.rsplit_once("let Attributes = [").unwrap();
        scope.split(']').next().unwrap().to_owned()
    }

    fn compile(&self, compiler: &[&str], arguments: &[&str]) -> Run {
        Run::of(self.command(compiler[0], &compiler[1..]).args(arguments))
    }
}
