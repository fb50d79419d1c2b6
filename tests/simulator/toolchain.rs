//! Builds C into static programs that both `isakit run` and qemu-user run, with GCC, picolibc and the compiler's start-up files.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use tempfile::NamedTempFile;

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

    /// The `-march` and the ABI of its build of picolibc.
    fn libraries(self) -> (&'static str, &'static str) {
        match self {
            Self::Rv32 => ("rv32imafdc", "ilp32d"),
            Self::Rv64 => ("rv64imafdc", "lp64d"),
        }
    }

    pub fn qemu(self) -> &'static str {
        match self {
            Self::Rv32 => "qemu-riscv32",
            Self::Rv64 => "qemu-riscv64",
        }
    }
}

/// GCC for a width, on picolibc's headers.
fn gcc(width: Width) -> Command {
    let mut gcc = Command::new("riscv64-unknown-elf-gcc");
    gcc.args([format!("-march={}", width.target()), format!("-mabi={}", width.libraries().1)]);
    gcc.args(["-O2", "-nostdlib", "-ftls-model=local-exec", "-isystem", &format!("{PICOLIBC}/include"), "-I", GUEST]);
    gcc
}

fn run(gcc: &mut Command) -> Vec<u8> {
    let output = gcc.output().expect("GCC is missing: run `tests/run --install`");
    assert!(output.status.success(), "{gcc:?}\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The start-up files as one object.
fn start_up(width: Width) -> &'static [u8] {
    static OBJECTS: [OnceLock<Vec<u8>>; 2] = [OnceLock::new(), OnceLock::new()];
    OBJECTS[width as usize].get_or_init(|| {
        let (names, object) = ("start system signals streams input stdio", NamedTempFile::new().unwrap());
        let sources = names.split(' ').map(|name| format!("{GUEST}/{name}.c"));
        run(gcc(width).args(["-r", "-ffunction-sections", "-o"]).arg(object.path()).args(sources));
        std::fs::read(object.path()).unwrap()
    })
}

/// Compiles and links `sources`, which are C or assembly, into `output`. `flags` come after `-O2` and `-march`, and so
/// override them.
pub fn build(width: Width, sources: &[&Path], flags: &[&str], output: &Path) {
    let (object, (march, abi)) = (output.with_extension("start-up.o"), width.libraries());
    std::fs::write(&object, start_up(width)).unwrap();
    // Asked without `flags`, because GCC has no libgcc for a `-march` with more extensions.
    let libgcc = String::from_utf8(run(gcc(width).arg("-print-libgcc-file-name"))).unwrap();
    let mut gcc = gcc(width);
    gcc.args(["-static", "-Wl,--gc-sections,--no-warn-rwx-segments"]).args(flags).args(sources).arg(object);
    gcc.args([
        &format!("-L{PICOLIBC}/lib/{march}/{abi}"),
        "-Wl,--start-group",
        "-lc",
        libgcc.trim(),
        "-Wl,--end-group",
    ]);
    run(gcc.arg("-o").arg(output));
}
