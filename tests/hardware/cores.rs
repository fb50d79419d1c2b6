//! Firmware on the real PicoRV32 and VexRiscv under Verilator, with the exported unit.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};
use crate::soc::{ISA, MAIN, Soc};

const BOTH: [Soc; 2] = [Soc::PicoRv32, Soc::VexRiscv];
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// `isakit run` of the sandbox's `main.elf`, and its statistics.
fn simulate(sandbox: &Sandbox) -> (Run, Value) {
    let run = sandbox.isakit(&["run", ISA, "--machine=virt", "--core=picorv32", "--stats-json=stats.json", "main.elf"]);
    (run.passed(), serde_json::from_str(&sandbox.read("stats.json")).unwrap())
}

/// The cycles of `main.elf` on the RTL and in `isakit run`, which must print the same.
fn cycles(sandbox: &Sandbox) -> (u64, u64) {
    let (real, (simulated, statistics)) = (Soc::PicoRv32.run(sandbox, &["+cycles"]).passed(), simulate(sandbox));
    assert_eq!(real.stdout, simulated.stdout);
    (real.stderr.trim().strip_prefix("cycles: ").unwrap().parse().unwrap(), statistics["cycles"].as_u64().unwrap())
}

/// Builds `main.elf` from instructions that start at the reset address.
fn assemble(soc: Soc, sandbox: &Sandbox, text: &str) {
    sandbox.write("start.s", format!(".section .init, \"ax\"\n.globl _start\n_start: {text}\n"));
    soc.compile(sandbox, &["-nostdlib", "start.s"]);
}

#[test]
#[ignore = "needs clang, lld, picolibc, Verilator and the cores"]
fn a_program_prints_on_both_cores_what_it_prints_in_the_simulator() {
    for soc in BOTH {
        let sandbox = Sandbox::new();
        soc.compile(&sandbox, &[MAIN]);
        let (simulated, statistics) = simulate(&sandbox);
        for mnemonic in ["index", "mul16", "crc.byte", "ones"] {
            assert!(statistics.to_string().contains(&format!("\"{mnemonic}\"")), "no {mnemonic} in {statistics}");
        }
        // CRC-32's published check value.
        let real = soc.run(&sandbox, &[]).passed().prints("crc: cbf43926\n");
        assert_eq!((real.stdout, real.stderr), (simulated.stdout, String::new()), "{soc:?}");
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc, Verilator and the cores"]
fn the_self_test_passes_on_both_cores_and_names_a_planted_fault() {
    let sandbox = Sandbox::new();
    sandbox.isakit(&["export", ISA, "--format=selftest", "-o", "."]).passed();
    for (soc, interface) in [(Soc::VexRiscv, "-DSELFTEST_CFU"), (Soc::PicoRv32, "-DSELFTEST_PCPI")] {
        soc.compile(&sandbox, &[interface, "soc_selftest.c"]);
        soc.run(&sandbox, &[]).passed().prints("PASS");
    }
    Soc::FaultyPicoRv32.run(&sandbox, &[]).failed().prints("FAIL").prints("crc.byte");
}

#[test]
#[ignore = "needs clang, lld, picolibc, Verilator and the cores"]
fn compare_follows_picorv32_and_stops_at_a_planted_fault() {
    let sandbox = Sandbox::new();
    Soc::PicoRv32.compile(&sandbox, &[MAIN]);
    let compare = |soc: Soc| {
        soc.run(&sandbox, &["+log=commits"]).passed();
        sandbox.isakit(&["run", ISA, "--machine=virt", "--compare=commits", "main.elf"])
    };
    compare(Soc::PicoRv32).passed().says("instructions agreed");
    compare(Soc::FaultyPicoRv32).failed().says("the log differs at `crc.byte ").says("expected `x").says("got `x");
}

#[test]
#[ignore = "needs clang, lld, Verilator and the cores"]
fn each_kind_of_instruction_takes_the_cycles_that_it_takes_on_picorv32() {
    let sandbox = Sandbox::new();
    Soc::PicoRv32.compile(&sandbox, &["-nostdlib", &format!("{TESTS}/hardware/timing.s")]);
    let (real, simulated) = cycles(&sandbox);
    // The RTL's count includes the first fetch, and the report of the last instruction.
    assert_eq!(real, simulated + 4);
}

/// With `--nocapture` it prints the figures of docs/performance.md.
#[test]
#[ignore = "needs clang, lld, picolibc, Verilator and the cores"]
fn three_workloads_take_within_3_percent_of_their_cycles_on_picorv32() {
    for (name, rounds) in [("audio", 300), ("digest", 400), ("paths", 150)] {
        let (sandbox, source) = (Sandbox::new(), format!("{TESTS}/benches/workloads/tuned/{name}.c"));
        // One of its rounds.
        Soc::PicoRv32.compile(&sandbox, &[&format!("-DSCALE=1/{rounds}"), &source]);
        let (real, simulated) = cycles(&sandbox);
        println!("{name}: {real} cycles on the RTL, and {simulated} in `isakit run`");
        assert!(real > 1_000_000 && real.abs_diff(simulated) * 100 <= real * 3, "{name}: {real} and {simulated}");
    }
}

#[test]
#[ignore = "needs clang, lld, Verilator and the cores"]
fn picorv32_writes_spikes_commit_log() {
    let sandbox = Sandbox::new();
    // RVFI hides the result of this `mul16`, which has the bits of the core's own `setq`.
    let text = "lui s0, 0x80001; c.li a0, -3; sh a0, 2(s0); lbu t0, 3(s0); c.lw a1, 0(s0); mul16 ra, a0, a0
                sb ra, 1(s0); lui t0, 0x100; lui t1, 5; addi t1, t1, 0x555; sw t1, 0(t0)";
    assemble(Soc::PicoRv32, &sandbox, text);
    Soc::PicoRv32.run(&sandbox, &["+log=commits"]).passed();
    let expected = "\
core   0: 3 0x80000000 (0x80001437) x8  0x80001000
core   0: 3 0x80000004 (0x5575) x10 0xfffffffd
core   0: 3 0x80000006 (0x00a41123) mem 0x80001002 0xfffd
core   0: 3 0x8000000a (0x00344283) x5  0x000000ff mem 0x80001003
core   0: 3 0x8000000e (0x400c) x11 0xfffd0000 mem 0x80001000
core   0: 3 0x80000010 (0x02a5008b) x1  0x00000009
core   0: 3 0x80000014 (0x001400a3) mem 0x80001001 0x09
core   0: 3 0x80000018 (0x001002b7) x5  0x00100000
core   0: 3 0x8000001c (0x6315) x6  0x00005000
core   0: 3 0x8000001e (0x55530313) x6  0x00005555
core   0: 3 0x80000022 (0x0062a023) mem 0x00100000 0x00005555
";
    assert_eq!(sandbox.read("commits"), expected);
}

#[test]
#[ignore = "needs clang, lld, Verilator and the cores"]
fn a_run_ends_with_the_firmwares_status_or_says_why_not() {
    let sandbox = Sandbox::new();
    for (text, status, message) in [
        ("li t0, 0x100000; li t1, 7 << 16 | 0x3333; sw t1, 0(t0); 1: j 1b", 7, ""),
        ("nop; .word 0", 125, "trapped at pc 0x80000004"),
        ("li t0, 0x5000; sw t0, 0(t0); 1: j 1b", 125, "an access to 0x00005000"),
        ("1: j 1b", 124, "has not ended after 2000 cycles"),
    ] {
        assemble(Soc::VexRiscv, &sandbox, text);
        for soc in BOTH {
            assert_eq!(soc.run(&sandbox, &["+max-cycles=2000"]).ended(status).says(message).stdout, "");
        }
    }
    Soc::PicoRv32.run(&sandbox, &["+firmware=none"]).ended(125).says("none cannot be opened");
    Soc::PicoRv32.run(&sandbox, &["+firmware=start.s"]).ended(125).says("start.s is no ELF file for RV32");
}
