//! Builds C into static programs that both `isakit run` and qemu-user run, with GCC, picolibc and the compiler's start-up files.

use std::path::Path;
use std::process::Command;

const GUEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime/compiler/start-up");
const PICOLIBC: &str = "/usr/lib/picolibc/riscv64-unknown-elf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Rv32,
    Rv64,
}

impl Width {
    pub const BOTH: [Self; 2] = [Self::Rv32, Self::Rv64];

    /// The stock target, which is also GCC's `-march`.
    pub fn target(self) -> &'static str {
        match self {
            Self::Rv32 => "rv32gc",
            Self::Rv64 => "rv64gc",
        }
    }

    pub fn qemu(self) -> &'static str {
        match self {
            Self::Rv32 => "qemu-riscv32",
            Self::Rv64 => "qemu-riscv64",
        }
    }
}

/// Compiles and links `sources`, which are C or assembly, into `output`. `flags` come after `-O2` and `-march`, and so
/// override them.
pub fn build(width: Width, sources: &[&Path], flags: &[&str], output: &Path) {
    let (abi, libraries) = match width {
        Width::Rv32 => ("ilp32d", "rv32imafdc/ilp32d"),
        Width::Rv64 => ("lp64d", "rv64imafdc/lp64d"),
    };
    let mut gcc = Command::new("riscv64-unknown-elf-gcc");
    gcc.args([format!("-march={}", width.target()), format!("-mabi={abi}")]);
    // Asked before `flags`, because GCC has no libgcc for a `-march` with more extensions.
    let libgcc = Command::new(gcc.get_program()).args(gcc.get_args()).arg("-print-libgcc-file-name").output();
    let libgcc = String::from_utf8(libgcc.expect("GCC is missing: run `tests/run --install`").stdout).unwrap();
    gcc.args(["-O2", "-static", "-nostdlib", "-ftls-model=local-exec", "-Wl,--gc-sections,--no-warn-rwx-segments"]);
    gcc.args(["-isystem", &format!("{PICOLIBC}/include"), "-I", GUEST]).args(flags).args(sources);
    gcc.args([format!("{GUEST}/start.c"), format!("{GUEST}/system.c"), format!("-L{PICOLIBC}/lib/{libraries}")]);
    gcc.args(["-Wl,--start-group", "-lc", libgcc.trim(), "-Wl,--end-group"]);
    let built = gcc.arg("-o").arg(output).output().unwrap();
    assert!(built.status.success(), "{gcc:?}\n{}", String::from_utf8_lossy(&built.stderr));
}
