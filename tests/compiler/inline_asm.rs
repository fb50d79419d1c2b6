//! Custom mnemonics in inline assembly.

use crate::harness::{CUSTOM, Cc, RICH, each, twice};

const PRINTED: &str = "14 55 10 200003 1\nthey differ\n";

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn labels_macros_and_long_instructions_run() {
    each(CUSTOM, |cc| {
        cc.write("a.c", include_str!("programs/inline.c"));
        for level in ["-O0", "-O2"] {
            assert_eq!(cc.build_and_run(&["a.c", level, "-g"]).passed().stdout, PRINTED);
        }
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_output_of_s_shows_mnemonics_and_assembles() {
    twice(CUSTOM, |cc| {
        cc.write("a.c", include_str!("programs/inline.c"));
        cc.cc(&["-S", "-Os", "-g", "a.c"]).passed();
        let assembly = cc.read("a.s");
        assert!(
            assembly.contains("\tli48 ") && !assembly.contains(".space") && !assembly.contains("isakit\n"),
            "{assembly}"
        );
        assert_eq!(cc.build_and_run(&["a.s"]).passed().stdout, PRINTED);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn an_address_operand_fits_a_syntax_with_no_offset() {
    let cc = Cc::new(RICH, 22, 32);
    let load = r#"__asm__("ldpair %0, %1, %2" : "=&r"(a), "=&r"(b) : "A"(cells))"#;
    cc.write("a.c", format!("int cells[2] = {{50, 8}};\nint main(void) {{ long a, b; {load}; return a - b; }}"));
    cc.run(&["a.c"]).ended(42);
    cc.write("a.s", "ldpair a0, a1, 10(a2)\n");
    cc.cc(&["-c", "a.s"]).failed().says("a.s:1:");
}

/// A jump reaches 1 MiB. At four bytes an instruction, LLVM would take this one to be near enough.
#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_jump_over_long_instructions_is_far_enough() {
    twice(CUSTOM, |cc| {
        let body = format!("__asm__ volatile(\"{}\\n.space 1046000\" : \"+r\"(n));", "add64 %0, %0, 1;".repeat(400));
        cc.write(
            "a.c",
            format!("int main(int n, char **v) {{ if (__builtin_expect(n > 1, 1)) {body} return n + 4; }}"),
        );
        cc.build_and_run(&["-O0", "a.c"]).ended(5);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn errors_name_the_line_of_c() {
    twice(CUSTOM, |cc| {
        let failure = |text: &str, flags: &[&str]| {
            cc.write("a.c", format!("long f(long x) {{\n  __asm__(\"plus %0, %0, %0\" : \"+r\"(x));\n{text}"));
            let run = cc.cc(&[&["a.c"], flags].concat()).failed();
            assert!(!run.stderr.contains("isakit-") && !cc.path("a.s").exists(), "{}", run.stderr);
            run
        };
        let three_lines =
            |last: &str| format!("  __asm__(\"nop\\n\"\n  \"nop\\n\"\n  \"{last}\" : \"+r\"(x));\n return x; }}");
        failure(&three_lines("plusi %0, %0, 4096"), &["-c", "-O2"]).says("a.c:5: error: in `plusi a0, a0, 4096`");
        failure(&three_lines("minus %0"), &["-S"]).says("a.c:5:1: error: unrecognized instruction mnemonic");
        failure("  __asm__(\"\" :: \"I\"(x)); return x; }", &["-c", "-O1"])
            .says("a.c:3:3: error: constraint 'I' expects");
        failure("return x; }\n__asm__(\"nop\\n\"\n\"seven 7\");", &["-c"]).says("a.c:5: error: in `seven 7`");
        failure("volatile long a[99]; return a[x]; }", &["-c", "-O2", "-Werror", "-Wframe-larger-than=99"])
            .says("a.c:1: error: stack frame size");
        let forbidden = "void no(void) __attribute__((error(\"never\")));\n no(); return x; }";
        failure(forbidden, &["-c"]).says("a.c:4:2: error: call to 'no' declared with 'error' attribute: never");
    });
}
