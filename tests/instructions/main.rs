//! Holds every standard instruction against qemu-user: one program tries each on many operands, and must report the
//! same registers, flags and memory under both. `ISAKIT_TEST_OPERANDS` sets how many random rows each table has.

mod operands;
mod probes;
mod program;

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use operands::Row;
use program::{Probe, Program, STATE};

const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/riscv");

/// The golden files of the target. Zicond and Zicbom are not in it, because qemu 7.2 has neither.
const EXTENSIONS: [&str; 14] =
    ["i", "m", "a", "f", "d", "c", "zcf", "zcd", "zicsr", "zifencei", "zba", "zbb", "zbs", "privileged"];

const LEFT_OUT: [&str; 10] = [
    // These trap by design.
    "ecall",
    "ebreak",
    "c.ebreak",
    "unimp",
    "c.unimp",
    // These are illegal in user mode.
    "dret",
    "mret",
    "sret",
    "sfence.vma",
    "wfi",
];

#[test]
#[ignore = "needs qemu-user, llvm-22 and gcc-riscv64-unknown-elf"]
fn rv32_agrees_with_qemu() {
    agrees_with_qemu(32);
}

#[test]
#[ignore = "needs qemu-user, llvm-22 and gcc-riscv64-unknown-elf"]
fn rv64_agrees_with_qemu() {
    agrees_with_qemu(64);
}

fn agrees_with_qemu(xlen: u32) {
    let random_rows = std::env::var("ISAKIT_TEST_OPERANDS")
        .map_or(2000, |count| count.parse().expect("ISAKIT_TEST_OPERANDS must be a number"));
    let program = Program::new(xlen, probes::all(xlen), random_rows);
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    build(&program, folder);
    let includes = [&format!("rv{xlen}gc"), "zba", "zbb", "zbs"].map(|name| format!("include \"riscv/{name}.isa\"\n"));
    fs::write(folder.join("target.isa"), includes.concat()).unwrap();

    for engine in ["--interpret", "--compile-at-once"] {
        let differences = compare(&program, folder, engine);
        assert!(differences.is_empty(), "isakit {engine} and qemu differ:\n\n{}", differences.join("\n"));
    }

    let stats: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("stats.json")).unwrap()).unwrap();
    assert!(stats["compiled"].as_u64().unwrap() > stats["instructions"].as_u64().unwrap() / 10 * 9);
    let probed: BTreeSet<_> = program.probes.iter().map(Probe::mnemonic).collect();
    let unrun: Vec<_> = probed.iter().filter(|&&name| stats["by_mnemonic"][name].as_u64().unwrap_or(0) == 0).collect();
    assert!(unrun.is_empty(), "these have a probe, and never ran: {unrun:?}");
    let accounted: BTreeSet<_> = probed.iter().chain(&LEFT_OUT).map(ToString::to_string).collect();
    let mnemonics = mnemonics(xlen, folder);
    let odd: Vec<_> = mnemonics.symmetric_difference(&accounted).collect();
    assert!(odd.is_empty(), "these have no probe, or are not in the golden files: {odd:?}");

    let cases: usize = program.probes.iter().map(|probe| program.rows(probe).len()).sum();
    println!("RV{xlen}: {cases} cases of {} mnemonics in {} forms", probed.len(), program.probes.len());
}

/// A command line, whose words have no spaces, to run in `folder`.
fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split(' ');
    let program = words.next().unwrap();
    let mut command = Command::new(if program == "isakit" { env!("CARGO_BIN_EXE_isakit") } else { program });
    command.args(words).current_dir(folder);
    command.env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

fn output(folder: &Path, line: &str) -> String {
    let output = command(folder, line).output().unwrap_or_else(|why| panic!("{line}: {why}"));
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn build(program: &Program, folder: &Path) {
    fs::write(folder.join("probes.s"), program.assembly()).unwrap();
    for (name, bytes) in program.data() {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let (xlen, features) = (program.xlen, "+m,+a,+f,+d,+c,+zba,+zbb,+zbs");
    output(folder, &format!("llvm-mc-22 -triple=riscv{xlen} -mattr={features} -filetype=obj probes.s -o probes.o"));
    // The linker is older than the assembler, and need not understand its list of extensions.
    output(folder, "llvm-objcopy-22 --remove-section=.riscv.attributes probes.o");
    output(folder, &format!("riscv64-unknown-elf-ld -m elf{xlen}lriscv --no-relax probes.o -o probes"));
}

/// Runs the program under both at once, and describes the first difference of each mnemonic.
fn compare(program: &Program, folder: &Path, engine: &str) -> Vec<String> {
    let ours = format!("isakit run {engine} --stats-json stats.json target.isa probes");
    let qemu = format!("qemu-riscv{0} -cpu rv{0},zba=true,zbb=true,zbs=true probes", program.xlen);
    let mut runs = [&ours, &qemu].map(|line| {
        let child = command(folder, line).stdout(Stdio::piped()).spawn();
        (line, child.unwrap_or_else(|why| panic!("{line}: {why}")))
    });
    let (mut differences, mut reported) = (Vec::new(), BTreeSet::new());
    let mut reports = [Vec::new(), Vec::new()];
    for probe in &program.probes {
        let (rows, size) = (program.rows(probe), 8 * STATE.len());
        for ((line, child), report) in runs.iter_mut().zip(&mut reports) {
            report.resize(rows.len() * size, 0);
            if child.stdout.as_mut().unwrap().read_exact(report).is_err() {
                differences.push(format!("`{line}` ended in `{}`: {}", probe.instruction, child.wait().unwrap()));
                return differences;
            }
        }
        correct_qemu(probe, &mut reports[1]);
        let mut cases = rows.iter().zip(reports[0].chunks(size).zip(reports[1].chunks(size)));
        if let Some((row, (ours, theirs))) = cases.find(|(_, (ours, theirs))| ours != theirs)
            && reported.insert(probe.mnemonic())
        {
            differences.push(describe(probe, row, ours, theirs));
        }
    }
    for (line, child) in runs {
        let rest = child.wait_with_output().unwrap();
        assert!(rest.status.success() && rest.stdout.is_empty(), "{line}: {}", rest.status);
    }
    differences
}

/// qemu 7.2 lets `ctzw` count on into the upper word. The manual says that it stops at 32.
fn correct_qemu(probe: &Probe, report: &mut [u8]) {
    let Some(operands) = probe.instruction.strip_prefix("ctzw ") else { return };
    let destination = STATE.iter().position(|name| operands.starts_with(name)).unwrap();
    for count in report.as_chunks_mut().0.iter_mut().skip(destination).step_by(STATE.len()) {
        *count = u64::from_le_bytes(*count).min(32).to_le_bytes();
    }
}

fn describe(probe: &Probe, row: &Row, ours: &[u8], theirs: &[u8]) -> String {
    let Row { operands: [first, second, third], fcsr } = row;
    let mut text = format!("{}\n", probe.instruction);
    text += &format!("  from a1/fa1 = {first:#x}, a2/fa2 = {second:#x}, a0/fa0 = {third:#x}, fcsr = {fcsr:#x}\n");
    if !probe.before.is_empty() {
        text += &format!("  after `{}`\n", probe.before);
    }
    for (name, (ours, theirs)) in STATE.iter().zip(ours.as_chunks().0.iter().zip(theirs.as_chunks().0)) {
        let (ours, theirs) = (u64::from_le_bytes(*ours), u64::from_le_bytes(*theirs));
        if ours != theirs {
            text += &format!("  {name}: isakit {ours:#x}, qemu {theirs:#x}\n");
        }
    }
    text
}

/// The target's mnemonics. The golden files hold aliases too, so their bytes are disassembled without any.
fn mnemonics(xlen: u32, folder: &Path) -> BTreeSet<String> {
    let names = EXTENSIONS.iter().flat_map(|name| [format!("{name}.golden"), format!("{name}.{xlen}.golden")]);
    let paths = names.map(|name| Path::new(LIBRARY).join(name)).filter(|path| path.exists());
    let golden: String = paths.map(|path| fs::read_to_string(path).unwrap()).collect();
    let encodings = golden.lines().filter_map(|line| line.split_once("encoding: [")?.1.split_once(']'));
    let bytes: Vec<_> = encodings.map(|(bytes, _)| bytes).collect();
    fs::write(folder.join("golden.hex"), bytes.join("\n")).unwrap();
    let listing = output(folder, "isakit disasm --hex -M no-aliases target.isa golden.hex");
    listing.lines().filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect()
}
