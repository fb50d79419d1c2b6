//! A statement becomes the record that was meant, whatever else has its text.

use crate::harness::{Cc, EFFECTS, twice};

const SHARED: &str = "#include <stdio.h>
    #define B(name) __builtin_riscv_##name
    volatile long five = 5, seven = 7;
    __attribute__((noinline)) long second(long a, long b) { return b; }
    int main(void) {
      printf(\"%ld %ld %ld \", -five, five - seven, second(five, seven));
    #ifndef PLAIN
      printf(\"%ld %ld %ld \", B(own_neg)(five), B(own_sub)(five, seven), B(own_mv)(five));
      printf(\"%ld %ld %ld\", B(scale)(five, 3), B(scale)(five, 100), (long)__builtin_alloca(five) % 2 + B(scratch)(1, 2));
    #endif
    }";

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn shared_mnemonics_survive_every_way_to_an_object() {
    twice(EFFECTS, |cc| {
        cc.write("a.c", SHARED);
        for (define, expected) in [("-DPLAIN", "-5 -2 7 "), ("-DALL", "-5 -2 7 2005 1005 3005 15 500 3")] {
            cc.cc(&[define, "-O2", "-c", "a.c"]).passed();
            assert_eq!(cc.build_with_warnings_and_run(&["a.o"]).passed().stdout, expected);
            let direct = cc.disasm("a.o");
            for steps in [&[&["-S", "a.c"][..], &["-c", "a.s"]][..], &[&["-save-temps", "-c", "a.c"]]] {
                steps.iter().for_each(|step| drop(cc.cc(&[&[define, "-O2", "-w"], *step].concat()).passed()));
                assert_eq!(cc.disasm("a.o"), direct, "{define} {steps:?}");
            }
        }
        // Only what needs saying is said.
        let assembly = cc.read("a.s");
        let said = |text: &str| assembly.lines().filter(|line| line.contains(text) && line.contains("isakit:")).count();
        assert_eq!([said("\tscale\t"), said("\tscratch\t"), said("record OWN_NEG")], [1, 0, 0], "{assembly}");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_declared_csr_goes_by_its_name() {
    twice(EFFECTS, |cc| {
        cc.write(
            "b.s",
            ".globl bump\n.macro set csr\ncsrsi \\csr, STEP\n.endm\n.equ STEP, 2\nbump: set GAIN; set fflags; ret",
        );
        let body = r#"__asm__ volatile("csrw gain, %0" :: "r"(0x128)); bump(); __asm__ volatile("csrr %0, gain" : "=r"(gain));"#;
        cc.write("a.c", format!("void bump(void); int main(void) {{ int gain; {body} return gain; }}"));
        cc.build_with_warnings_and_run(&["a.c", "b.s"]).ended(0x2a);
        cc.write("c.s", "csrwi gain, 32");
        cc.cc(&["-c", "c.s"]).failed().says("c.s:1:").says("0 to 31");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_standard_immediate_takes_the_low_part_of_an_address() {
    twice(EFFECTS, |cc| {
        cc.write(
            "a.c",
            r#"int words[900] = {[700] = ~20};
            _Thread_local int own = ~2;
            int main(void) {
              int far, near;
              __asm__("lnot %0, %1" : "=r"(far) : "m"(words[700]));
              __asm__("lnot %0, %1" : "=r"(near) : "m"(own));
              __asm__("snot %1, %0" : "=m"(words[1]) : "r"(~far));
              return far + near + *(volatile int *)&words[1];
            }"#,
        );
        for model in ["-mcmodel=medlow", "-mcmodel=medany"] {
            cc.cc(&[model, "-O2", "-S", "a.c", "-o", "-"]).passed().prints("lo(");
            cc.build_with_warnings_and_run(&[model, "-O2", "a.c", "-Wl,--relax-gp"]).ended(42);
        }
        cc.write("b.s", "lodd a0, %lo(word)(a0)\nlnot a0, %lo(word)+4(a0)");
        cc.cc(&["-c", "b.s"]).failed().says("b.s:1:").says("b.s:2:");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn march_may_name_the_extension_itself() {
    twice(EFFECTS, |cc| {
        cc.write("a.c", "int main(int n, char **v) { return __builtin_riscv_prime(n) + __riscv_xeffects / 100000; }");
        for (rest, status) in [("gc_xeffects", 13), ("imac_xeffects2p0_zicsr", 23), ("gcxeffects", 13)] {
            cc.build_with_warnings_and_run(&[&format!("-march=rv{}{rest}", cc.bits), "-Werror", "a.c"]).ended(status);
        }
        cc.cc(&[&format!("-march=rv{}gc_xeffects_xefects", cc.bits), "-c", "a.c"]).failed().says("'xefects'");
    });
}

#[test]
#[ignore = "needs clang"]
fn debug_information_is_as_asked_for() {
    let source = "#include <stdio.h>\n\
        constexpr int three() { return 3; } long g(long x) { return __builtin_riscv_scale(x, three()); }\n\
        struct Loud { Loud() { puts(\"on\"); } ~Loud() { puts(\"off\"); } } loud;\n\
        long f(long n) { long sum = 0; for (long i = 0; i < n; i++) sum += __builtin_riscv_prime(i); return sum; }";
    for clang in [19, 22] {
        let cc = Cc::new(EFFECTS, clang, 32);
        cc.write("a.cpp", source);
        let ir = cc.cc(&["-O1", "-S", "-emit-llvm", "a.cpp", "-o", "-"]).passed().prints("llvm.loop").stdout;
        assert!(!["!dbg", "!DI", "Debug Info"].iter().any(|it| ir.contains(it)), "{ir}");
        cc.cc(&["-g", "-S", "-emit-llvm", "a.cpp", "-o", "-"]).passed().prints("!dbg");
        for flag in ["-O2", "-save-temps"] {
            let said = cc.cc(&[flag, "-g", "-c", "a.cpp"]).passed().stderr;
            assert!(!said.contains("MD5"), "{said}");
        }
    }
}
