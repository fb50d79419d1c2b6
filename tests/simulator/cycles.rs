//! `run --core`. The expected cycles are from the CV32E40P manual's table of the pipeline, and PicoRV32's of cycles per
//! instruction. What that table leaves out is from PicoRV32's RTL, as `tests/hardware` measures it.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// The rounds of a loop: enough that a run with no core would compile it.
const ROUNDS: u64 = 5000;

const CUSTOM: &str = r#"include "riscv/rv32gc.isa"
def SLOW : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "slow", "$rd, $rs1, $rs2"> {
  let Semantics = [{ rd = sext(rs1[15:0], XLEN) * sext(rs2[15:0], XLEN); }];
  let Select = true;
  let Latency = 4;
}
def overlapping : Core { let Blocks = false; }
def early : Core { let Blocks = false; let Timings = [Timing<Divisions, 1, [{ b }]>]; }
def picorv32;
def Mine : InstructionClass<["slow"]>;
def tuned : CV32E40P { let Timings = [Timing<Mine, 2, [{ zext(b[3:0], XLEN) }]>]; }
def timed : PicoRV32 { let Timings = [Timing<Mine, 6>]; }
"#;

/// A program with a loop of `body`, `addi` and `bnez`. `s1` points at a word, and `s2` to `s5` hold 1, 0, -1 and 7.
fn build(sandbox: &Sandbox, isa: &str, body: &str, rounds: u64) {
    let program = format!(
        ".option norvc\n.option norelax\n.globl _start\n.balign 4\n_start: li s0, {rounds}; addi s1, sp, -16
         li s2, 1; li s3, 0; li s4, -1; li s5, 7
         1: {body}\n addi s0, s0, -1; bnez s0, 1b\n li a0, 0; li a7, 93; ecall\n"
    );
    sandbox.write("loop.s", program);
    sandbox.isakit(&["cc", isa, "-nostdlib", "loop.s", "-o", "loop"]).passed();
}

fn statistics(sandbox: &Sandbox, isa: &str, options: &[&str]) -> Value {
    let run = sandbox.isakit(&[&["run", isa, "--stats-json=-"], options, &["loop"]].concat()).passed();
    serde_json::from_str(&run.stdout).unwrap()
}

/// What a round takes on each core.
fn round<const N: usize>(isa: &str, cores: [&str; N], body: &str) -> [u64; N] {
    let sandbox = Sandbox::new();
    sandbox.write("custom.isa", CUSTOM);
    build(&sandbox, isa, body, ROUNDS);
    cores.map(|core| {
        let cycles = statistics(&sandbox, isa, &["--core", core])["cycles"].as_u64().unwrap();
        assert_eq!(statistics(&sandbox, isa, &["--core", core, "--interpret"])["cycles"], cycles);
        // What lies outside the loop takes less than a cycle for each round.
        cycles / ROUNDS
    })
}

#[test]
#[ignore = "needs clang and lld"]
fn loops_take_what_the_manuals_say() {
    // `addi` and a taken branch.
    let (pipelined, sequential) = (1 + 3, 3 + 5);
    for (body, cv32e40p, picorv32) in [
        ("add a0, a0, s2; lui a1, 5", 1 + 1, 3 + 3),
        ("lw a0, 0(s1); add a1, a0, a0", 1 + 1 + 1, 5 + 3),
        ("lw a0, 0(s1); nop; sw a0, 0(s1)", 1 + 1 + 1, 5 + 3 + 5),
        ("lw zero, 0(s1); add a1, zero, zero", 1 + 1, 5 + 3),
        ("beqz s2, 1b; j 2f; nop; 2:", 1 + 2, 3 + 3),
        ("auipc a0, 0; nop; jalr zero, 12(a0)", 1 + 1 + 2, 3 + 3 + 6),
        ("auipc a0, 0; jalr zero, 8(a0)", 1 + 1 + 2, 3 + 6),
        ("slli a0, s2, 0; srl a0, s2, s4", 1 + 1, 4 + 14),
        ("mul a0, s2, s5; mulhu a0, s2, s5", 1 + 5, 40 + 72),
        ("divu a0, s2, s4; remu a0, s2, s3", 3 + 35, 40 + 40),
    ] {
        let expected = [cv32e40p + pipelined, picorv32 + sequential];
        assert_eq!(round("rv32gc", ["cv32e40p", "picorv32"], body), expected, "{body}");
    }
    for (body, cycles) in [
        ("sw a0, 2(s1); sh a0, 1(s1)", 2 + 1),
        // The first `nop` lies in two words.
        ("j 2f; .half 1; 2: nop; .half 1", 2 + 2 + 1),
    ] {
        assert_eq!(round("rv32gc", ["cv32e40p"], body), [cycles + pipelined], "{body}");
    }
    // `.half 1` is `c.nop`, and what stands between two lies in two words. The `nop` is fetched even if it is skipped.
    for (body, cycles) in
        [(".half 1; nop; .half 1", 3 + 4 + 3), (".half 1; bnez s2, 2f; nop; .half 1; 2:", 3 + 4 + 2 + 1)]
    {
        assert_eq!(round("rv32gc", ["picorv32"], body), [cycles + sequential], "{body}");
    }
}

#[test]
#[ignore = "needs clang and lld"]
fn a_latency_holds_up_all_that_follows_or_only_what_needs_it() {
    let cores = ["ideal", "overlapping", "tuned"];
    assert_eq!(round("custom.isa", cores, "slow a0, s2, s5; nop"), [4 + 3, 1 + 3, 2 + 7 + 1 + 4]);
    assert_eq!(round("custom.isa", cores, "slow a0, s2, s2; mv a1, a0"), [4 + 3, 4 + 3, 2 + 1 + 1 + 4]);
    assert_eq!(round("custom.isa", ["early", "picorv32"], "div a0, s2, s5"), [1 + 2, 40 + 8]);
    assert_eq!(round("custom.isa", ["picorv32", "timed"], "slow a0, s2, s5"), [4 + 4 + 8, 6 + 8]);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_counters_read_the_cores_cycles() {
    let sandbox = Sandbox::new();
    for (machine, counter) in [("linux", "cycle"), ("linux", "mcycle"), ("virt", "mcycle")] {
        let timed = format!(".balign 4; csrr %0, {counter}; mul %1, %0, %0; csrr %1, {counter}");
        let program =
            format!("int main(void) {{ long a, b; asm volatile(\"{timed}\" : \"=&r\"(a), \"=r\"(b)); return b - a; }}");
        sandbox.write("timed.c", program);
        sandbox.isakit(&["run", "rv32gc", "--machine", machine, "--core=picorv32", "timed.c"]).ended(4 + 40);
    }
    sandbox.isakit(&["run", "rv32gc", "--machine=virt", "timed.c"]).ended(2);

    // The timer ticks once in 100 cycles, and these take 5 + 25 * 72 + 5 * 3 + 2 * 40.
    let timed = r".balign 4\n.option push\n.option norvc\nlw %0, (%2)\n.rept 25\nmulh %1, %0, %0\n.endr\n.rept 5\nnop\n.endr\nmul %1, %0, %0; mul %1, %0, %0; lw %1, (%2)\n.option pop";
    let operands = r#": "=&r"(a), "=&r"(b) : "r"(0x200bff8)"#;
    sandbox.write(
        "timed.c",
        format!("int main(void) {{ long a, b; asm volatile(\"{timed}\" {operands}); return b - a; }}"),
    );
    sandbox.isakit(&["run", "rv32gc", "--machine=virt", "--core=picorv32", "timed.c"]).ended(19);
}

#[test]
#[ignore = "needs clang and lld"]
fn only_a_known_core_has_cycles() {
    let sandbox = Sandbox::new();
    build(&sandbox, "rv32gc", "", 1);
    assert_eq!(statistics(&sandbox, "rv32gc", &[]).get("cycles"), None);
    sandbox.isakit(&["run", "rv32gc", "--core=picorv", "loop"]).failed().says("picorv32");
}

#[test]
#[ignore = "needs clang"]
fn selection_takes_no_instruction_that_is_slower_than_what_it_replaces() {
    let sandbox = Sandbox::new();
    sandbox.write("f.c", "int f(int a, int b) { return (short)a * (short)b; }");
    // It replaces four shifts, and a product that is taken to need three cycles.
    for (latency, is_used) in [(6, true), (7, false)] {
        sandbox.write("custom.isa", CUSTOM.replace("Latency = 4", &format!("Latency = {latency}")));
        let assembly = sandbox.isakit(&["cc", "custom.isa", "-O2", "-S", "f.c", "-o", "-"]).passed().stdout;
        assert_eq!(assembly.contains("slow"), is_used, "{assembly}");
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and valgrind"]
fn a_profile_has_each_function_and_loop_and_is_read_by_callgrind_annotate() {
    let sandbox = Sandbox::new();
    sandbox.write("custom.isa", CUSTOM);
    sandbox.write(
        "hot.c",
        r#"__attribute__((noinline)) static void hot(long n) {
             asm volatile("1: slow a5, %0, %0; nop; addi %0, %0, -1; bnez %0, 1b" : "+r"(n) : : "a5");
           }
           volatile long rounds = 1000000;
           int main(void) { hot(rounds); }"#,
    );
    sandbox.isakit(&["cc", "custom.isa", "-O2", "-g", "hot.c", "-o", "hot"]).passed();
    let profiles = [&[][..], &["--interpret"], &["--compile-at-once"]].map(|options| {
        let run = sandbox.isakit(&[&["run", "custom.isa", "--profile=out"], options, &["hot"]].concat()).passed();
        run.says("4000001   25.0%  hot, hot.c:").says("4000000   25.0%  hot, hot.c:2, 1000000 rounds");
        sandbox.read("out")
    });
    assert!(profiles.iter().all(|profile| *profile == profiles[0]));
    let annotated = sandbox.tool("callgrind_annotate", &["--show-percs=no", "out"]);
    let has = |parts: [&str; 3]| annotated.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(has(["4,000,001", "1,000,000", "hot.c:hot"]), "{annotated}");
    assert!(has(["4,000,000", "1,000,000", "asm volatile"]), "{annotated}");

    // A round has 4 cycles for `slow`, and 1 for each of the others.
    sandbox.isakit(&["run", "custom.isa", "--profile=out", "--core=ideal", "hot"]).says("7000000       4000000");
}
