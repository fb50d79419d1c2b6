//! Holds every standard instruction against qemu-user: one program tries each on many operands, and must report the
//! same registers, flags and memory under both. `ISAKIT_TEST_OPERANDS` sets how many random rows each table has.
//! Where qemu lacks a compressed instruction, it runs the manual's expansion.

mod frames;
mod operands;
mod probes;
mod program;
mod small_cores;
#[path = "../compiler/unoptimised.rs"]
mod unoptimised;

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use operands::Row;
use program::{Probe, Program, STATE};

const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/riscv");

/// The two targets, which between them have every standard extension but Zicond and Zicbom. qemu 7.2 has neither.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Core {
    /// GC, and all that goes with it.
    Large,
    /// It has Zfinx and Zcmp, which do not.
    Small,
}

impl Core {
    /// `variant` is as `RV32`.
    fn definitions(self, variant: &str) -> String {
        let preset = format!("{}gc", variant.to_lowercase());
        let includes = [&preset, "zba", "zbb", "zbc", "zbkb", "zbs", "zcb", "zknh"];
        match self {
            Self::Large => includes.map(|name| format!("include \"riscv/{name}.isa\"\n")).concat(),
            Self::Small => format!("#define {variant}\n{}", include_str!("small.isa")),
        }
    }

    /// The golden files whose instructions its probes must cover.
    fn goldens(self) -> &'static str {
        match self {
            Self::Large => {
                "i m a f d c zcf zcd zicsr zifencei privileged zba zbb zbc zbkb zbs zknh zcb base/zcb_m base/zcb_zba base/zcb_zbb"
            }
            Self::Small => "zfinx",
        }
    }

    /// As llvm-mc is told of it.
    fn features(self) -> &'static str {
        match self {
            Self::Large => "+m,+a,+f,+d,+c,+zba,+zbb,+zbc,+zbkb,+zbs,+zcb,+zknh",
            Self::Small => "+m,+c,+zfinx,+zcmp",
        }
    }

    /// The command line that runs `expanded`.
    fn qemu(self, xlen: u32) -> String {
        let properties = match self {
            Self::Large => "zba=true,zbb=true,zbc=true,zbkb=true,zbs=true,zknh=true",
            Self::Small => "f=false,d=false,zfinx=true",
        };
        format!("qemu-riscv{xlen} -cpu rv{xlen},{properties} expanded")
    }

    /// The small core's programs are too short to pay for an optimised backend.
    fn isakit(self) -> &'static str {
        if self == Self::Large { "isakit" } else { "unoptimised-isakit" }
    }

    fn run(self, engine: &str, program: &str) -> String {
        format!("{} run {engine} --stats-json stats.json target.isa {program}", self.isakit())
    }
}

const ENGINES: [&str; 2] = ["--interpret", "--compile-at-once"];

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
    agrees_with_qemu(Core::Large, 32);
}

#[test]
#[ignore = "needs qemu-user, llvm-22 and gcc-riscv64-unknown-elf"]
fn rv32_with_zfinx_and_zcmp_agrees_with_qemu() {
    agrees_with_qemu(Core::Small, 32);
    frames_agree_with_qemu(32);
}

#[test]
#[ignore = "needs qemu-user, llvm-22 and gcc-riscv64-unknown-elf"]
fn rv64_agrees_with_qemu() {
    agrees_with_qemu(Core::Large, 64);
}

#[test]
#[ignore = "needs qemu-user, llvm-22 and gcc-riscv64-unknown-elf"]
fn rv64_with_zfinx_and_zcmp_agrees_with_qemu() {
    agrees_with_qemu(Core::Small, 64);
    frames_agree_with_qemu(64);
}

fn agrees_with_qemu(core: Core, xlen: u32) {
    // Zfinx has the arithmetic of F.
    let usual_rows = if core == Core::Large { 2000 } else { 100 };
    let random_rows = std::env::var("ISAKIT_TEST_OPERANDS")
        .map_or(usual_rows, |count| count.parse().expect("ISAKIT_TEST_OPERANDS must be a number"));
    let program = Program::new(core, xlen, probes::all(core, xlen), random_rows);
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, bytes) in program.data() {
        fs::write(folder.join(name), bytes).unwrap();
    }
    build(core, xlen, folder, |is_expanded| program.assembly(is_expanded));

    for engine in ENGINES {
        let differences = compare(&program, folder, engine);
        assert!(differences.is_empty(), "isakit {engine} and qemu differ:\n\n{}", differences.join("\n"));
    }

    let stats: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("stats.json")).unwrap()).unwrap();
    assert!(stats["compiled"].as_u64().unwrap() > stats["instructions"].as_u64().unwrap() / 10 * 9);
    let probed: BTreeSet<_> = program.probes.iter().map(Probe::mnemonic).collect();
    let unrun: Vec<_> = probed.iter().filter(|&&name| stats["by_mnemonic"][name].as_u64().unwrap_or(0) == 0).collect();
    assert!(unrun.is_empty(), "these have a probe, and never ran: {unrun:?}");
    let left_out = LEFT_OUT.iter().filter(|_| core == Core::Large);
    let accounted: BTreeSet<_> = probed.iter().chain(left_out).map(ToString::to_string).collect();
    let mnemonics = mnemonics(core, xlen, folder);
    let odd: Vec<_> = mnemonics.symmetric_difference(&accounted).collect();
    assert!(odd.is_empty(), "these have no probe, or are not in the golden files: {odd:?}");

    let cases: usize = program.probes.iter().map(|probe| program.rows(probe).len()).sum();
    println!("RV{xlen}: {cases} cases of {} mnemonics in {} forms", probed.len(), program.probes.len());
}

fn frames_agree_with_qemu(xlen: u32) {
    let (folder, cases) = (tempfile::tempdir().unwrap(), frames::cases(xlen));
    let folder = folder.path();
    build(Core::Small, xlen, folder, |is_expanded| frames::assembly(xlen, &cases, is_expanded));
    let reports = |line: &str| {
        let output = command(folder, line).output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.stdout.len(), cases.len() * frames::REPORT, "{line}");
        output.stdout
    };
    let theirs = reports(&Core::Small.qemu(xlen));
    for engine in ENGINES {
        let ours = reports(&Core::Small.run(engine, "probes"));
        for (case, (ours, theirs)) in cases.iter().zip(ours.chunks(frames::REPORT).zip(theirs.chunks(frames::REPORT))) {
            assert_eq!(ours, theirs, "`{}` under {engine}", case.instruction);
        }
    }
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("stats.json")).unwrap()).unwrap();
    assert!(stats["compiled"].as_u64().unwrap() > stats["instructions"].as_u64().unwrap() / 10 * 9);
}

/// A command line, whose words have no spaces, to run in `folder`.
fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split(' ');
    let program = words.next().unwrap();
    let mut command = Command::new(if program.ends_with("isakit") { env!("CARGO_BIN_EXE_isakit") } else { program });
    command.envs((program == "unoptimised-isakit").then(|| ("RUSTC", &*unoptimised::RUSTC)));
    command.args(words).current_dir(folder);
    command.env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

fn output(folder: &Path, line: &str) -> String {
    let output = command(folder, line).output().unwrap_or_else(|why| panic!("{line}: {why}"));
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Writes the definitions, `probes` for isakit, and `expanded` for qemu.
fn build(core: Core, xlen: u32, folder: &Path, assembly: impl Fn(bool) -> String) {
    fs::write(folder.join("target.isa"), core.definitions(&format!("RV{xlen}"))).unwrap();
    for (name, is_expanded) in [("probes", false), ("expanded", true)] {
        fs::write(folder.join("a.s"), assembly(is_expanded)).unwrap();
        output(folder, &format!("llvm-mc-22 -triple=riscv{xlen} -mattr={} -filetype=obj a.s -o a.o", core.features()));
        // The linker is older than the assembler, and need not understand its list of extensions.
        output(folder, "llvm-objcopy-22 --remove-section=.riscv.attributes a.o");
        output(folder, &format!("riscv64-unknown-elf-ld -m elf{xlen}lriscv --no-relax a.o -o {name}"));
    }
}

/// Runs the program under both at once, and describes the first difference of each mnemonic.
fn compare(program: &Program, folder: &Path, engine: &str) -> Vec<String> {
    let (ours, qemu) = (program.core.run(engine, "probes"), program.core.qemu(program.xlen));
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
fn mnemonics(core: Core, xlen: u32, folder: &Path) -> BTreeSet<String> {
    let names = core.goldens().split(' ').flat_map(|name| [format!("{name}.golden"), format!("{name}.{xlen}.golden")]);
    let paths = names.map(|name| Path::new(LIBRARY).join(name)).filter(|path| path.exists());
    let golden: String = paths.map(|path| fs::read_to_string(path).unwrap()).collect();
    let encodings = golden.lines().filter_map(|line| line.split_once("encoding: [")?.1.split_once(']'));
    let bytes: Vec<_> = encodings.map(|(bytes, _)| bytes).collect();
    fs::write(folder.join("golden.hex"), bytes.join("\n")).unwrap();
    let isakit = core.isakit();
    let listing = output(folder, &format!("{isakit} disasm --hex -M no-aliases target.isa golden.hex"));
    listing.lines().filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect()
}
