//! What the compiler is told of an instruction follows from its semantics.

use crate::harness::{EFFECTS, twice};

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn traps_and_the_floating_point_environment_are_effects() {
    twice(EFFECTS, |cc| {
        cc.write("a.c", include_str!("programs/effects.c"));
        // With no M, a division is worth matching.
        let march = format!("-march=rv{}iafdc", cc.bits);
        let built = cc.cc(&[&march, "-O2", "-mno-strict-align", "-Rpass=isakit", "-c", "a.c"]);
        built.passed().says("selected `quotient`");
        assert_eq!(cc.build_with_warnings_and_run(&["a.o"]).ended(133).stdout, "done\n");
    });
}

#[test]
#[ignore = "needs clang"]
fn a_match_is_as_aligned_as_the_program_says() {
    let source = "#define ALIGNED(p, n) ((unsigned char *)__builtin_assume_aligned(p, n))\n\
        typedef int Loose __attribute__((aligned(1)));\n\
        long odd(unsigned char *p) { return p[0] ^ p[1]; }\n\
        long even(void *p) { return ALIGNED(p, 2)[0] ^ ALIGNED(p, 2)[1]; }\n\
        int loose(char *p, long i) { return *(Loose *)(p + i); }\n\
        int word(char *p, long i) { return *(int *)(p + i); }\n\
        double whole(char *p, long i) { return *(double *)(p + i); }\n";
    twice(EFFECTS, |cc| {
        cc.write("a.c", source);
        for (flag, lines) in [("-mstrict-align", &[4, 6, 7][..]), ("-mno-strict-align", &[3, 4, 5, 6, 7])] {
            let said = cc.cc(&["-O2", flag, "-Rpass=isakit", "-c", "a.c"]).passed().stderr;
            let remarks = said.lines().filter(|line| line.contains("remark: selected"));
            let matched: Vec<u32> = remarks.map(|line| line.split(':').nth(1).unwrap().parse().unwrap()).collect();
            assert_eq!(matched, lines, "{flag}\n{said}");
        }
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn rv32e_has_sixteen_registers_and_a_loose_stack() {
    let source = "__attribute__((noinline)) void keep(long long *p) { __asm__ volatile(\"\" :: \"r\"(p) : \"memory\"); }\n\
        __attribute__((noinline)) long realigned(long a, long b) {\n\
          long long x[2] = {a, b};\n\
          keep(x);\n\
          return __builtin_riscv_scratch(x[0], x[1]) + x[1];\n\
        }\n\
        int main(int n, char **v) { return __builtin_riscv_narrow(realigned(n, 20), n); }";
    let cc = crate::harness::Cc::new(EFFECTS, 22, 32);
    let target = ["-march=rv32emac", "-mabi=ilp32e"];
    cc.write("a.c", source);
    cc.build_with_warnings_and_run(&[&target[..], &["-O2", "a.c"]].concat()).ended(40);
    for (name, text, register) in [
        ("b.s", "narrow t2, a0, a6", "`x16`"),
        ("c.s", "gather a0, a0", "`x28`"),
        ("d.c", "long f(long x) { return __builtin_riscv_gather(x); }", "`x28`"),
    ] {
        cc.write(name, text);
        cc.cc(&[&target[..], &["-c", name]].concat()).failed().says(&format!("{name}:1:")).says(register);
    }
}
