//! Hardware loops: made from C, checked in assembly, and run. Results come from the host's compiler, or are counted by hand.

mod random;

use serde_json::Value;

use crate::harness::Cc;
use crate::sandbox::Run;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/hardware_loops");
const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/library.isa");
const ENGINES: [&str; 2] = ["--interpret", "--compile-at-once"];

fn source(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn on_the_host(cc: &Cc, file: &str) -> String {
    cc.tool("cc", &["-w", file, "-o", "host"]);
    Run::of(&mut cc.command(cc.path("host").to_str().unwrap(), &[])).passed().stdout
}

/// What a run prints, and its counts.
fn counted(cc: &Cc, arguments: &[&str]) -> (String, Value) {
    let run = cc.run(&[&["--max-steps", "100000000", "--stats-json", "stats.json"], arguments].concat()).passed();
    (run.stdout, serde_json::from_str(&cc.read("stats.json")).unwrap())
}

/// The same, once both engines have agreed on it.
fn on_both_engines(cc: &Cc, arguments: &[&str]) -> (String, Value) {
    let [interpreted, compiled] = ENGINES.map(|engine| counted(cc, &[&[engine], arguments].concat()));
    assert_eq!((&compiled.0, &compiled.1["by_mnemonic"]), (&interpreted.0, &interpreted.1["by_mnemonic"]));
    assert!(!cfg!(target_arch = "x86_64") || compiled.1["compiled"].as_u64() > Some(1000), "{}", compiled.1);
    compiled
}

/// Each line of a file that has a comment after its code must have a message with that text. Gives how many have.
fn assert_marked(file: &str, comment: &str, messages: &str) -> usize {
    let text = std::fs::read_to_string(file).unwrap();
    let marked = text.lines().zip(1..).filter_map(|(line, number)| Some((line.split_once(comment)?.1, number)));
    let is_said = |&(part, number): &(&str, u32)| {
        let has = messages.lines().any(|it| it.starts_with(&format!("{file}:{number}:")) && it.contains(part));
        assert!(has, "line {number}: {part}\n{messages}");
        has
    };
    marked.filter(is_said).count()
}

#[test]
#[ignore = "needs clang, lld, picolibc and the host's C compiler"]
fn counted_loops_are_converted_and_the_others_say_why_not() {
    let (cc, file) = (Cc::new(LIBRARY, 22, 32), source("kernels.c"));
    let built = cc.cc(&["-O2", "-g", "-Rpass=isakit", "-Rpass-missed=isakit", &file]).passed();
    assert_eq!(assert_marked(&file, " // ", &built.stderr), 12);
    let (printed, with) = on_both_engines(&cc, &["a.out"]);
    assert_eq!(printed, on_the_host(&cc, &file));

    let without = cc.cc(&["-O2", "--no-select=cv.endi", "-Rpass=isakit", &file, "-o", "plain"]).passed();
    assert!(!without.stderr.contains("hardware loop"));
    // The product alone loses a branch for each of its 16 x 16 x 64 steps.
    let [with, without] = [with, counted(&cc, &["plain"]).1].map(|it| it["instructions"].as_u64().unwrap());
    assert!(with + 16 * 16 * 64 < without, "{with} {without}");

    cc.cc(&["-O2", "-c", &file]).passed();
    cc.cc(&["-O2", "-S", &file]).passed();
    cc.cc(&["-c", "kernels.s", "-o", "again.o"]).passed();
    let [direct, again] = ["kernels.o", "again.o"].map(|object| {
        let listing = cc.tool("llvm-objdump-22", &["-dr", object]);
        listing.split_once("Disassembly").unwrap().1.to_owned()
    });
    assert!(direct == again && direct.contains("R_RISCV_RELAX"));
    cc.cc(&["-O2", "-march=rv32ima", "-c", &file]).passed();
    assert!(cc.tool("llvm-objdump-22", &["-r", "kernels.o"]).contains("R_RISCV_RELAX"));
}

/// `ISAKIT_TEST_SEED` says where the programs' seeds start, and `ISAKIT_TEST_LOOPS` how many each target gets.
#[test]
#[ignore = "needs clang, lld, picolibc and the host's C compiler"]
fn random_loops_give_what_the_hosts_compiler_gives() {
    let number = |variable, default| std::env::var(variable).map_or(default, |text| text.parse::<u64>().unwrap());
    let (first, own) = (number("ISAKIT_TEST_SEED", 1), source("own.isa"));
    let targets = [
        (LIBRARY, 22, 32, "-O2", 40),
        (LIBRARY, 19, 32, "-O1", 40),
        (&own, 22, 32, "-O2", 20),
        (&own, 19, 64, "-O2", 5),
    ];
    for (seed, (isa, clang, bits, level, least)) in
        (4 * first..).zip(targets.iter().cycle()).take(4 * number("ISAKIT_TEST_LOOPS", 1) as usize)
    {
        let cc = Cc::new(isa, *clang, *bits);
        cc.write("a.c", random::program(seed, 80));
        let built = cc.cc(&[level, "-w", "-Rpass=isakit", "a.c"]).passed();
        assert_eq!(on_both_engines(&cc, &["a.out"]).0, on_the_host(&cc, "a.c"), "seed {seed}");
        let made = built.stderr.matches("made a hardware loop").count();
        assert!(made >= *least, "seed {seed}: {made}");
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn loops_in_assembly_nest_move_and_survive_signals() {
    let cc = Cc::new(LIBRARY, 22, 32);
    cc.cc(&["-O2", &source("manual.c")]).passed();
    let expected = format!("nested: 300 40 0\nlater: {}\nsignals: 7 105\n", 1000 * 103 + 1000 * 112);
    assert_eq!(on_both_engines(&cc, &["a.out"]).0, expected);
    assert_eq!(counted(&cc, &["--core", "cv32e40p", "a.out"]).0, expected);
}

#[test]
#[ignore = "needs clang and lld"]
fn going_back_takes_no_instruction_and_no_cycle() {
    let cc = Cc::new(LIBRARY, 22, 32);
    let body = "addi a0, a0, 1\n".repeat(3);
    cc.write(
        "a.s",
        format!(".globl _start\n.option norvc\n.balign 4\n_start: cv.setupi 0, 2000, 1f\n{body}1: li a7, 93\necall\n"),
    );
    cc.cc(&["-nostdlib", "a.s"]).passed();
    let run = |flags: &[&str]| cc.run(&[flags, &["a.out"]].concat());
    let timed = run(&["--core", "cv32e40p", "--stats-json", "-", "--profile", "profile"]).ended(6000 % 256);
    let stats: Value = serde_json::from_str(&timed.stdout).unwrap();
    assert_eq!((&stats["instructions"], &stats["cycles"]), (&6003.into(), &6003.into()));
    timed.says("2000");

    let trace = run(&["--trace", "--max-steps", "5"]).ended(124).stderr;
    let lines: Vec<_> = trace.lines().collect();
    assert!(lines[3].ends_with("a0=0x3 lpcount[0]=0x7cf") && lines[4][..8] == lines[1][..8], "{trace}");
    // The last instruction of a trip, and the first of the next.
    for (steps, line) in [("4500", 3), ("4501", 1)] {
        for engine in ENGINES {
            run(&[engine, "--max-steps", steps]).ended(124).says(lines[line][..8].trim_start_matches('0'));
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn assembly_that_breaks_a_rule_is_refused_at_its_place() {
    let (cc, file) = (Cc::new(LIBRARY, 19, 32), source("broken.s"));
    let refused = cc.cc(&["-c", &file]).failed();
    assert_eq!(assert_marked(&file, "  # ", &refused.stderr), refused.stderr.matches("error:").count());

    cc.write("a.c", "void f(int n) {\n  __asm__(\".balign 4\\n\"\n    \"cv.setup 0, %0, 8\\n .option norvc\\n nop\" : : \"r\"(n));\n}");
    cc.cc(&["-O2", "-c", "a.c"]).failed().says("a.c:3: error: a hardware loop needs at least 3");

    // The linker would make one instruction of the `lui` and the `addi`.
    cc.write("a.s", ".option norvc\n.balign 4\ncv.setup 0, a1, 16\nlui a0, %hi(x)\naddi a0, a0, %lo(x)\nnop\n");
    cc.cc(&["-c", "a.s"]).passed();
    assert!(!cc.tool("llvm-objdump-22", &["-r", "a.o"]).contains("R_RISCV_RELAX"));
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_handler_keeps_the_loops_that_it_interrupts_or_is_refused() {
    let (cc, file) = (Cc::new(LIBRARY, 22, 32), source("interrupted.c"));
    let build = |flags: &[&str]| {
        cc.cc(&[&["--machine=virt", "-O2", "-Wl,--gc-sections", "-ffunction-sections"], flags].concat())
    };
    build(&[&file, "-Rpass=isakit"]).passed().says("at level 1");
    let printed = on_both_engines(&cc, &["--machine=virt", "a.out"]).0;
    assert!(printed.starts_with("same 1, wrong 0, often 1, at the last 1\n"), "{printed}");

    let refused = build(&[&file, "-DRAW"]).failed();
    refused.says("`trap_entry` returns from a trap without saving the hardware loops, and it reaches one in `mix`");
    build(&[&file, "-DRAW", "-DIDLE"]).failed().says("it may switch between tasks");
    build(&[&file, "-DRAW", "-DSAVED"]).passed();
    cc.run(&["--machine=virt", "a.out"]).passed().prints("same 1, wrong 0, often 1");
    // The refusal was right.
    build(&[&file, "-DRAW", "-Wl,--defsym=__isakit_loops_are_saved=1"]).passed();
    cc.run(&["--machine=virt", "a.out"]).passed().prints("same 0");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_handler_that_cannot_save_a_loop_must_not_reach_one() {
    let cc = Cc::new(&source("own.isa"), 22, 32);
    // The linker drops the padding before the handler, which moves its call.
    cc.write(
        "a.c",
        "volatile int v; char b[64];
        __attribute__((noinline)) static int f(int n) { int s = 0; for (int i = 0; i < n; i++) s = s * 3 + b[i]; return s; }
        __attribute__((interrupt(\"machine\"), aligned(4))) void h(void) { v = CALLS ? f(v) : 1; }
        int main(void) { return f(v); }",
    );
    let build = |calls, relaxation| cc.cc(&["--machine=virt", "-O2", calls, relaxation, "a.c"]);
    build("-DCALLS=0", "-mrelax").passed();
    // The call then has no relocation.
    build("-DCALLS=1", "-mno-relax").failed().says("reaches one in `f`");
    build("-DCALLS=1", "-mrelax")
        .failed()
        .says("`h` returns from a trap")
        .says("reaches one in `f`")
        .says("no instructions can save");
}
