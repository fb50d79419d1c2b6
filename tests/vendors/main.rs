//! Runs the instructions that qemu lacks, on generated crates, against what their specifications give.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each crate's name and its files under `defs/`. CORE-V and T-Head both use custom-0, so they cannot share one.
const CRATES: [(&str, &str); 4] = [
    (
        "corev32",
        "riscv/rv32gc riscv/zba riscv/zbb riscv/zbs riscv/zicbom riscv/zicond \
         riscv/vendor/xcvalu riscv/vendor/xcvbi riscv/vendor/xcvmac riscv/vendor/xcvmem",
    ),
    (
        "thead32",
        "examples/factorial/factorial riscv/zcmp riscv/vendor/xqcili \
         riscv/vendor/xtheadba riscv/vendor/xtheadmac riscv/vendor/xtheadmempair",
    ),
    (
        "thead64",
        "riscv/rv64gc riscv/zba riscv/zbb riscv/zbs riscv/zicbom riscv/zicond \
         riscv/vendor/xtheadba riscv/vendor/xtheadmac riscv/vendor/xtheadmempair",
    ),
    ("tiny16", "examples/tiny16/tiny16"),
];

/// No crate holds these vendors' files, as `tests/library` runs their golden results.
const WITH_RESULTS: [&str; 4] = ["xcvbitmanip", "xcvelw", "xcvhwlp", "xcvsimd"];

/// What the command printed, on both streams.
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{command:?}\n{printed}");
    printed
}

fn isakit(subcommand: &str, isa: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isakit"));
    command.env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")).arg(subcommand).arg(isa);
    command
}

#[test]
fn the_crates_hold_every_extension_and_example() {
    // The files with instructions are those with golden lines. The presets bring the rest of these.
    let in_presets = ["a", "c", "d", "f", "i", "m", "privileged", "unimp", "zcd", "zcf", "zicsr", "zifencei"];
    let listed = CRATES.iter().flat_map(|(_, files)| files.split(' ')).map(|file| file.rsplit('/').next().unwrap());
    // The compiler's and the simulator's tests run these against plain C.
    let against_c = ["crc", "dsp"];
    // `tests/instructions` runs these against qemu.
    let against_qemu = ["rv32e", "zbc", "zbkb", "zcb", "zcb_m", "zcb_zba", "zcb_zbb", "zcmp", "zfinx", "zknh"];
    let held: Vec<_> = listed.chain(in_presets).chain(against_c).chain(against_qemu).chain(WITH_RESULTS).collect();
    let goldens: Vec<_> = glob::glob(&format!("{ROOT}/defs/**/*.golden")).unwrap().map(Result::unwrap).collect();
    assert!(goldens.len() >= held.len());
    for golden in goldens {
        let name = golden.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
        assert!(held.contains(&name), "no crate holds `{name}`");
    }
}

#[test]
fn what_no_crate_holds_has_a_golden_result_for_each_instruction() {
    for name in WITH_RESULTS {
        let golden = fs::read_to_string(format!("{ROOT}/defs/riscv/vendor/{name}.32.golden")).unwrap();
        let [with_bytes, with_results] = ["# encoding:", "# result:"].map(|kind| {
            BTreeSet::from_iter(golden.lines().filter(|line| line.contains(kind)).map(|line| line.split(' ').next()))
        });
        assert!(!with_bytes.is_empty());
        assert_eq!(with_bytes.difference(&with_results).next(), None, "{name}");
    }
}

#[test]
fn instructions_do_what_their_specifications_say() {
    let project = TempDir::new().unwrap();
    let mut manifest = format!(
        "[package]\nname = \"user\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
         [[bin]]\nname = \"user\"\npath = '{ROOT}/tests/vendors/programs/main.rs'\n\n\
         [profile.dev]\ndebug = false\nincremental = false\n\n[dependencies]\n"
    );
    let mut cargo = Command::new(env!("CARGO"));
    for (name, files) in CRATES {
        let isa = project.path().join(name).with_extension("isa");
        let include = |file: &str| {
            let folder = if file.starts_with("examples/") { format!("{ROOT}/defs/") } else { String::new() };
            format!("include \"{folder}{file}.isa\"\n")
        };
        fs::write(&isa, files.split(' ').map(include).collect::<String>()).unwrap();
        succeed(isakit("gen", &isa).args(["--no-verify", "-o"]).arg(project.path().join(name)));
        writeln!(manifest, "{name} = {{ path = \"{name}\" }}").unwrap();

        let summary = succeed(&mut isakit("check", &isa));
        let counts = summary.match_indices(" instruction").map(|(at, _)| summary[..at].rsplit(' ').next().unwrap());
        let count: usize = counts.map(|count| count.parse::<usize>().unwrap()).sum();
        cargo.env(format!("INSTRUCTIONS_{name}"), count.to_string());
    }
    fs::write(project.path().join("Cargo.toml"), manifest).unwrap();
    cargo.current_dir(project.path()).env("CARGO_TARGET_DIR", project.path().join("target"));
    succeed(cargo.args(["run", "--quiet", "--offline"]));
}
