//! Builtins, from their calls in C to running instructions, and the calls that must be refused.

use crate::harness::{Cc, RICH, each, twice};
use crate::sandbox::FACTORIAL;

const PROGRAM: &str = include_str!("programs/builtins.c");

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn builtins_of_every_kind_run() {
    let expected = format!("{} checked\n", PROGRAM.matches("  EXPECT(").count());
    each(RICH, |cc| {
        cc.write("a.c", PROGRAM);
        for flags in
            [&["-O0"][..], &["-O2"], &[if cc.bits == 32 { "-O1" } else { "-Oz" }, "-g", "-fsigned-char", "-xc++"]]
        {
            let run = cc.build_and_run(&[flags, &["-Wall", "-Wextra", "-Wno-c++11-narrowing", "a.c"]].concat());
            assert_eq!(run.passed().stdout, expected, "{flags:?}");
        }
    });
}

/// The bytes are those that llvm-mc gives `.insn i 0x7b, 2, a0, a0, 8 << 5 | 12`.
#[test]
#[ignore = "needs clang"]
fn immediates_reach_their_bits_by_name() {
    twice(RICH, |cc| {
        cc.write("a.c", "unsigned f(unsigned x) { return __builtin_riscv_field(x, 8, 12); }");
        cc.cc(&["-O2", "-c", "a.c"]).passed();
        let listing = cc.disasm("a.o");
        assert!(listing.contains("10c5257b") && listing.contains("field\ta0, 0xc, a0, 0x8"), "{listing}");
    });
}

/// Bits 14 to 12 say which of the three registers a RoCC instruction has.
#[test]
#[ignore = "needs clang"]
fn rocc_builtins_have_their_words() {
    twice(RICH, |cc| {
        cc.write("a.c", "long f(long a, long b) { __builtin_riscv_send(a, b); return __builtin_riscv_ask(a, b); }");
        cc.cc(&["-O2", "-c", "a.c"]).passed();
        let listing = cc.disasm("a.o");
        assert!(listing.contains("00b5300b") && listing.contains("00b5750b"), "{listing}");
    });
}

/// Each line of `source` with a comment must have an error that says what the comment does, and no other may have one.
#[track_caller]
fn refuses(cc: &Cc, name: &str, source: &str) {
    cc.write(name, source);
    for level in ["-O0", "-O2"] {
        let run = cc.cc(&[level, "-c", "-w", "-ferror-limit=0", name]).failed();
        assert!(!run.stderr.contains("builtins.h") && !run.stderr.contains("diagnose_if"), "{}", run.stderr);
        for (line, number) in source.lines().zip(1..) {
            let place = format!("{name}:{number}:");
            let errors: Vec<_> =
                run.stderr.lines().filter(|it| it.starts_with(&place) && it.contains(": error: ")).collect();
            match line.split_once("// ") {
                Some((_, why)) => assert!(errors.len() == 1 && errors[0].contains(why), "{line}\n{}", run.stderr),
                None => assert!(errors.is_empty(), "{line}\n{}", run.stderr),
            }
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn constants_that_do_not_fit_are_refused_at_their_lines() {
    each(RICH, |cc| {
        let source = "int f(int x) {\n\
            x += __builtin_riscv_lane(x, 1);\n\
            x += __builtin_riscv_lane(x, 2); // it must be 0 or 1\n\
            x += __builtin_riscv_lane(x, 65); // out of range for argument 2 of `__builtin_riscv_lane`\n\
            x += __builtin_riscv_lane(x, x); // must be an integer constant expression\n\
            x += __builtin_riscv_step(x, 6); // multiple of 4\n\
            if (0) x += __builtin_riscv_step(x, 12); // not allowed\n\
            return x; }";
        refuses(cc, "a.c", source);
        let source = "int f(int x) {\n\
            x += __builtin_riscv_field(x, 20, 12);\n\
            __builtin_riscv_field(x, 21, 12); // ule(pos + len, 32)\n\
            int (*g)(int) = __builtin_riscv_spoil; // must be called directly\n\
            return g(x); }";
        refuses(cc, "b.c", source);
        refuses(cc, "c.c", "void f(void) {\n__asm__(\"ldpair a0, a1, (a0)\"); // rd != rs1\n}");
    });
}

#[test]
#[ignore = "needs clang"]
fn an_argument_that_its_type_cuts_short_gets_clangs_warning() {
    twice(RICH, |cc| {
        cc.write("a.c", "long f(long x) { return __builtin_riscv_offset(x, 300); }");
        cc.cc(&["-c", "a.c"]).passed().says("a.c:1:51: warning: ").says("changes value from 300 to 44");
        cc.write("b.c", "long f(long x);\nlong f(long x) { return __builtin_riscv_offset(x, 200); }\n");
        assert_eq!(cc.cc(&["-c", "-Weverything", "-pedantic", "b.c"]).passed().stderr, "");
    });
}

#[test]
#[ignore = "needs clang"]
fn a_builtin_that_has_no_registers_is_refused() {
    twice(RICH, |cc| {
        refuses(cc, "a.c", "long f(long x) {\nreturn __builtin_riscv_stranded(x); // register file\n}");
        cc.write("b.c", "float f(float x) { return __builtin_riscv_favgf(x, x); }");
        let march = format!("-march=rv{}imac", cc.bits);
        cc.cc(&[&march, "-O2", "-c", "b.c"]).failed().says("b.c:1:").says("this `-march` does not have");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn constants_of_cpp_are_constants() {
    twice(RICH, |cc| {
        cc.write(
            "a.cpp",
            "constexpr int words(int n) { return 4 * n; }\n\
             template <int N> int step(int x) { return __builtin_riscv_step(x, words(N)); }\n\
             int main(int count, char **) { return step<2>(count) + step<5>(0); }",
        );
        cc.build_and_run(&["a.cpp"]).ended(29);
        let source = "template <int N> int field(int x) {\n\
            return __builtin_riscv_field(x, N, 30); // break the condition\n\
            } int f(int x) { return field<2>(x) + field<3>(x) + field<4>(x); }";
        refuses(cc, "b.cpp", source);
    });
}

#[test]
#[ignore = "needs clang"]
fn a_pure_builtin_is_merged_and_hoisted() {
    twice(RICH, |cc| {
        let body = "do *p++ = __builtin_riscv_top(x) * __builtin_riscv_top(x); while (--n);";
        cc.write("a.c", format!("void f(unsigned *p, unsigned x, int n) {{ {body} }}"));
        let assembly = cc.cc(&["-O2", "-S", "a.c", "-o", "-"]).passed().stdout;
        assert_eq!(assembly.matches("twice").count(), 1, "{assembly}");
        assert!(assembly.find("twice") < assembly.find(".LBB0_"), "{assembly}");
    });
}

/// The example is for RV32, and is the same on RV64 but for its first line.
fn with_factorial(case: impl Fn(&Cc)) {
    let wide = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("factorial64.isa");
    let text = std::fs::read_to_string(FACTORIAL).unwrap().replace("rv32imac.isa", "rv64i.isa");
    std::fs::write(&wide, text).unwrap();
    for clang in [19, 22] {
        case(&Cc::new(FACTORIAL, clang, 32));
        case(&Cc::new(wide.to_str().unwrap(), clang, 64));
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and Graphviz"]
fn the_factorial_example_goes_from_c_to_720() {
    with_factorial(|cc| {
        cc.write(
            "a.c",
            "#include <stdio.h>\nint main(void) { unsigned j = __builtin_riscv_factorial(6); printf(\"%u\", j); }",
        );
        for level in ["-O0", "-O2"] {
            cc.cc(&[level, "-S", "-emit-llvm", "a.c", "-o", "-"]).passed().prints("@llvm.riscv.factorial(");
            cc.cc(&[level, "-S", "a.c", "-o", "-"]).passed().prints("\tfactorial\t");
            assert_eq!(cc.build_and_run(&[level, "--dump-dags", "dags", "a.c"]).passed().stdout, "720");
            assert!(cc.disasm("a.out").contains("\tfactorial\t"));
            let [before, after] = ["before", "after"].map(|when| cc.read(&format!("dags/a.main.{when}.dot")));
            assert!(before.contains("llvm.riscv.factorial") && !before.contains("FACTORIAL"), "{before}");
            assert!(after.contains("FACTORIAL") && !after.contains("llvm.riscv.factorial"), "{after}");
            assert!(cc.read("dags/a.main.after.svg").contains("FACTORIAL"));
        }

        let call = |constant: &str| format!("x = __builtin_riscv_dummy_IType(x, {constant});");
        let calls = ["-2048", "2047", "TWO * 3 + 1"].map(call).concat();
        cc.write("b.c", format!("enum {{ TWO = 2 }}; int main(int x, char **v) {{ {calls} return x; }}"));
        for level in ["-O0", "-O2"] {
            cc.build_and_run(&[level, "b.c"]).ended(7);
        }
        let refused = [("2048", "-2048 to 2047"), ("-2049", "-2048 to 2047"), ("x", "constant expression")];
        let lines = refused.map(|(constant, why)| format!("{} // {why}\n", call(constant))).concat();
        refuses(cc, "c.c", &format!("int f(int x) {{\n{lines}return x; }}"));
        refuses(cc, "d.c", &format!("int f(int x) {{\n{} // `factorial`\nreturn x; }}", call("159")));
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn preprocessed_text_and_ir_compile_again() {
    twice(RICH, |cc| {
        cc.write("a.c", "int main(int n, char **v) { return __builtin_riscv_offset(n, 200); }");
        cc.cc(&["-E", "a.c", "-o", "a.i"]).passed();
        cc.cc(&["-O2", "-S", "-emit-llvm", "a.i"]).passed();
        cc.build_and_run(&["-O2", "a.ll"]).ended(201);
    });
}
