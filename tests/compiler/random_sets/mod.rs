//! Programs on random instruction sets give the same output however they are compiled. The expected output is that of
//! a model in plain C, compiled by GCC and run by qemu-user.

mod set;

use crate::harness::Cc;
use crate::sandbox::Run;

const GCC: &str = "riscv64-unknown-elf-gcc";
/// As a shell reports a breakpoint.
const TRAPPED: i32 = 133;

/// `ISAKIT_TEST_SETS` says how many sets are tried, and `ISAKIT_TEST_SEED` where their seeds start.
#[test]
#[ignore = "needs clang, lld, picolibc, GCC and qemu-user"]
fn random_instruction_sets_agree_with_their_models() {
    let number = |variable, default| std::env::var(variable).map_or(default, |text| text.parse::<u64>().unwrap());
    let first = number("ISAKIT_TEST_SEED", 0);
    (first..first + number("ISAKIT_TEST_SETS", 2)).for_each(compare);
}

fn compare(seed: u64) {
    let set = set::make(seed);
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("random_set.isa");
    std::fs::write(&path, &set.definitions).unwrap();
    std::fs::write(path.with_extension("c"), &set.program).unwrap();
    let [old, new] = [19, 22].map(|clang| Cc::new(path.to_str().unwrap(), clang, set.bits));
    let abi = if set.bits == 32 { "-mabi=ilp32d" } else { "-mabi=lp64d" };
    let gcc = |flags: &[&str]| {
        let target = ["--specs=picolibc.specs", "-fno-builtin", &format!("-march=rv{}gc", set.bits), abi, "-c", "a.c"];
        new.tool(GCC, &[&target, flags].concat());
    };

    new.write("a.c", &set.program);
    gcc(&["-DMODEL", "-O1"]);
    new.cc(&["a.o"]).passed();
    let expected = new.qemu(&["a.out"]).ended(TRAPPED).stdout;
    assert_eq!(expected.lines().count(), 12);
    let agrees = |run: Run, how: &str| {
        assert_eq!((run.status, &run.stdout), (Some(TRAPPED), &expected), "seed {seed}, {how}\n{}", run.stderr);
    };

    for cc in [&old, &new] {
        cc.write("a.c", &set.program);
        for flags in [&["-O0"][..], &["-O2", "--no-auto-select"], &["-O2", "-mno-strict-align"]] {
            agrees(
                cc.build_with_warnings_and_run(&[flags, &["a.c"]].concat()),
                &format!("clang {} {flags:?}", cc.clang),
            );
        }
        let said = cc.cc(&["-O2", "-Rpass=isakit", "-c", "a.c"]).passed().stderr;
        let plain = said.lines().filter(|line| line.contains("remark: selected") && !line.contains("(int_riscv_"));
        assert!(plain.count() >= set.pats / 2, "seed {seed}\n{said}");
        let direct = cc.disasm("a.o");
        cc.cc(&["-O2", "-S", "a.c"]).passed();
        cc.cc(&["-c", "a.s"]).passed();
        assert_eq!(cc.disasm("a.o"), direct, "seed {seed}");
        agrees(cc.build_with_warnings_and_run(&["a.o"]), &format!("clang {} through -S", cc.clang));
    }

    Run::of(&mut new.verb("export", &["--format", "c-header", "-o", "."])).passed();
    for level in ["-O0", "-O2"] {
        gcc(&[level, "-include", "random_set.h"]);
        agrees(new.build_with_warnings_and_run(&["a.o"]), &format!("the header at {level}"));
    }
}
