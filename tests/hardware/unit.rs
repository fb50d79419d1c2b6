//! The unit under its own testbench, lint and synthesis. `ISAKIT_TEST_SEED` picks other random semantics.

use fastrand::Rng;

use crate::sandbox::{Run, Sandbox};
use crate::semantics::{self, Runner};

const CORNERS: &str = include_str!("corners.isa");
const RANDOM: usize = 12;
/// Euclid's own example, and one that is worked by hand.
const GOLDEN: &str = "gcd a0, a1, a2  # result: a1=1071 a2=462 -> a0=21
                      nested a0, a1, a2  # result: a1=4 a2=1 -> a0=0x01f40ffb COUNT=251 QUEUE[0]=508\n";

/// The files of `my.isa` are then in the sandbox's own folder.
fn exported(definitions: &str, golden: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("my.isa", definitions);
    sandbox.write("my.golden", golden);
    sandbox.isakit(&["export", "my.isa", "--format=verilog,selftest", "-o", "."]).passed();
    sandbox
}

fn under_icarus(sandbox: &Sandbox, options: &[&str]) -> Run {
    sandbox.tool("iverilog", &[options, &["-g2005", "-o", "tb", "my_tb.v", "my_unit.v", "my_decoder.v"]].concat());
    Run::of(&mut sandbox.command("vvp", &["tb"]))
}

fn lint(sandbox: &Sandbox, files: &[&str]) {
    for file in files {
        let said = Run::of(&mut sandbox.command("verilator", &["--lint-only", "-Wall", "--timing", file])).passed();
        assert_eq!(said.stderr, "");
    }
}

fn assert_no_latch(sandbox: &Sandbox, passes: &str) {
    let script = format!(
        "read_verilog my_unit.v my_decoder.v; {passes}; check -assert; select -assert-none t:*latch* t:*LATCH*"
    );
    assert_eq!(Run::of(&mut sandbox.command("yosys", &["-q", "-p", &script])).passed().stderr, "");
}

#[test]
#[ignore = "needs Icarus Verilog, Verilator and yosys"]
fn the_unit_of_random_semantics_agrees_with_the_generated_rust() {
    let seed: u64 = std::env::var("ISAKIT_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    for xlen in [32, 64] {
        let random =
            semantics::definitions(&mut Rng::with_seed(seed + 1000 * u64::from(xlen)), xlen, RANDOM, Runner::Unit);
        let sandbox = exported(&format!("include \"riscv/rv{xlen}i.isa\"\n{random}"), "");
        assert_eq!(sandbox.read("my_unit.v").matches("parameter [0:0] HAS_").count(), RANDOM);
        under_icarus(&sandbox, &[]).passed().prints("PASS");
        lint(&sandbox, &["my_unit.v"]);
        assert_no_latch(&sandbox, "hierarchy -top my_unit; proc");
    }
}

#[test]
#[ignore = "needs Icarus Verilog, Verilator and yosys"]
fn loops_tables_stages_and_traps_pass_the_testbench_and_synthesise() {
    let sandbox = exported(CORNERS, GOLDEN);
    let vectors = sandbox.read("my_vectors.hex");
    for row in
        ["_0000042f_000001ce_", "_00000015 // `gcd a0, a1, a2`, a golden", "_01f40ffb // `nested", "0001_2_", "0003_2_"]
    {
        assert!(vectors.contains(row), "no {row}");
    }
    under_icarus(&sandbox, &[]).passed().prints("PASS");
    lint(&sandbox, &["my_decoder.v", "my_unit.v", "my_pcpi.v", "my_cfu.v", "my_tb.v"]);
    assert_no_latch(&sandbox, "synth -top my_unit -run :fine");
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_testbench_catches_each_kind_of_fault_in_another_unit() {
    let sandbox = exported(CORNERS, GOLDEN);
    let own = sandbox.read("my_unit.v").replace("module my_unit", "module theirs");
    for (right, wrong, message) in [
        ("8'h31", "8'h30", "square (0x"),
        ("state_count <= 8'hfa", "state_count <= 8'hfb", "nested (0x"),
        ("takes && !traps", "takes", "nested (0x"),
        ("traps = square_traps", "traps = 1'b0", "expected trap=1 writes=0, got trap=0"),
        (" && (filled >> 1) < entry", "", "FAIL: vector"),
        ("!out_valid || out_ready", "1'b1", "FAIL: vector"),
        ("takes && !traps", "takes && !traps && field_rd != 5'd0", "FAIL: vector"),
        ("state_ring[2] <= 8'd0;", "if (state_ring[2] === 8'bx) state_ring[2] <= 8'd0;", "ring (0x"),
        (
            "known = 1'b0;",
            "known = in_insn[31:26] == 6'd21 && in_insn[25:20] == 0 && in_insn[14:12] == 1;",
            "in_known is 1",
        ),
        ("in_known = known", "in_known = 1'b1", "in_known is 1"),
    ] {
        assert!(own.contains(right), "no {right} in {own}");
        sandbox.write("theirs.v", own.replace(right, wrong));
        let run = under_icarus(&sandbox, &["-DUNIT=theirs", "theirs.v"]);
        assert!(run.status == Some(1) && run.stdout.contains(message), "{wrong}: {}", run.stdout);
    }
    sandbox.write("my_vectors.hex", "");
    under_icarus(&sandbox, &[]).failed().prints("FAIL: my_vectors.hex does not hold");
}

#[test]
#[ignore = "needs GCC for RISC-V and picolibc"]
fn the_self_test_builds_with_gcc_and_names_the_first_result_that_differs() {
    let sandbox = exported(CORNERS, GOLDEN);
    let flags = "-march=rv32imac -mabi=ilp32 -O2 -Wall -Wextra -Werror --specs=picolibc.specs --oslib=semihost --crt0=semihost \
        -Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80400000,--defsym=__ram_size=0x10000 my_selftest.c";
    sandbox.tool("riscv64-unknown-elf-gcc", &flags.split_whitespace().collect::<Vec<_>>());
    sandbox.isakit(&["run", "my.isa", "--machine=virt", "a.out"]).passed().prints("PASS");
    sandbox.write("my.isa", CORNERS.replace("rd = a;", "rd = if a == 21 && rs2 == 462 { 22 } else { a };"));
    let line = "FAIL: gcd a0, a1, a2 with rs1=0x0000042f rs2=0x000001ce: expected 0x00000015, got 0x00000016\n";
    sandbox.isakit(&["run", "my.isa", "--machine=virt", "a.out"]).failed().prints(line);
    sandbox.isakit(&["export", "my.isa", "--format=verilog", "-o", "wrong"]).failed().says("fail 1 golden line");
    assert!(!sandbox.path("wrong").exists());
}
