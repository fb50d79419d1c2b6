//! C with nothing custom in it, against plain clang.

use crate::harness::{CUSTOM, Cc, each};
use crate::sandbox::Run;

#[test]
#[ignore = "needs clang and picolibc"]
fn the_output_is_plain_clangs_byte_for_byte() {
    each(CUSTOM, |cc| {
        cc.write("a.c", include_str!("programs/hosted.c"));
        cc.write("b.s", "addi a0, a0, 1\n");
        for flags in [&["-c", "-O2", "-g", "a.c"][..], &["-S", "a.c"], &["-c", "-g", "b.s"]] {
            cc.cc(&[flags, &["-o", "out"]].concat()).passed();
            let ours = cc.bytes("out");
            cc.plain(&[flags, &["-o", "out"]].concat()).passed();
            assert!(ours == cc.bytes("out"), "{flags:?}");
        }
    });
}

/// The DSP example has Pats on plain C, so the file is optimised before it turns out to have no match.
#[test]
#[ignore = "needs clang and picolibc"]
fn with_no_match_the_output_and_the_messages_are_plain_clangs() {
    for clang in [19, 22] {
        let cc = Cc::new(concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/dsp/dsp.isa"), clang, 32);
        let flags = ["-c", "-O2", "-Wall", "-march=rv32imac", "a.c"];
        for statement in ["", "int unused;", "__asm__(\"none.such\");"] {
            let near_miss = format!("int f(int a, int b) {{ {statement} return (a + b) * (a - b); }}\n");
            cc.write("a.c", [include_str!("programs/hosted.c"), &near_miss].concat());
            let outcome = |run: Run| (run.status, run.stderr, std::fs::read(cc.path("a.o")).ok());
            let (ours, theirs) = (outcome(cc.cc(&flags)), outcome(cc.plain(&flags)));
            assert!(ours == theirs, "{statement}: {}", ours.1);
        }
    }
}

/// `ISAKIT_TEST_CSMITH` says how many programs are compared. One custom instruction takes each through every step.
#[test]
#[ignore = "needs clang, lld, picolibc, csmith and qemu-user"]
fn random_programs_print_what_they_do_from_plain_clang() {
    let (wanted, mut compared) = (std::env::var("ISAKIT_TEST_CSMITH").map_or(4, |count| count.parse().unwrap()), 0);
    for seed in 1..=2 * wanted + 10 {
        let cc = Cc::new(CUSTOM, [19, 22][compared % 2], [32, 64][compared / 2 % 2]);
        cc.tool("csmith", &["--seed", &seed.to_string(), "--output", "random.c"]);
        let flags = ["-w", "-I/usr/include/csmith", ["-O2", "-O0", "-Oz", "-O1", "-O3"][compared % 5], "random.c"];
        cc.plain(&[&flags[..], &["-c"]].concat()).passed();
        cc.cc(&["random.o", "-o", "plain"]).passed();
        // With the argument 1 a program prints its checksum after every variable.
        let expected = Run::of(&mut cc.command("timeout", &["1", &format!("qemu-riscv{}", cc.bits), "plain", "1"]));
        // A program that never ends is undefined, and may crash instead.
        if expected.status != Some(0) {
            continue;
        }
        cc.write("custom.h", "__attribute__((constructor)) static void custom(void) { __asm__(\"plus x0, x0, x0\"); }");
        cc.cc(&[&flags[..], &["-include", "custom.h"]].concat()).passed();
        let run = cc.run(&["--stats", "--max-steps", "20000000000", "a.out", "1"]).passed().says("plus");
        assert_eq!(run.stdout, expected.passed().prints("checksum = ").stdout, "seed {seed}");
        compared += 1;
        if compared == wanted {
            return;
        }
    }
    panic!("only {compared} programs ended under qemu");
}
