//! Registers in `Defs` and `Uses` keep their values, or the program is refused.

use crate::harness::{Cc, EFFECTS, twice};

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn values_outlast_calls_libraries_and_matches() {
    twice(EFFECTS, |cc| {
        cc.write("a.c", include_str!("programs/carried.c"));
        for [own, other] in [["-O2", "-O0"], ["-O0", "-O2"]] {
            cc.cc(&[other, "-DOTHER", "-c", "a.c", "-o", "other.o"]).passed();
            let run = cc.build_with_warnings_and_run(&[own, "a.c", "other.o", "-s"]);
            assert_eq!(run.passed().stdout, "1 9 0.5\n", "{own}");
        }
    });
}

#[test]
#[ignore = "needs clang"]
fn a_match_leaves_a_reserved_register_alone() {
    let cc = Cc::new(EFFECTS, 22, 32);
    cc.write("a.c", "long f(long a, long b) { return a << 5 ^ b; }\nlong g(long a, long b) { return a << 6 ^ b; }");
    for (flag, expected) in [("-O2", [true, true]), ("-ffixed-x28", [false, true]), ("-ffixed-x27", [true, false])] {
        let assembly = cc.cc(&["-O2", flag, "-S", "a.c", "-o", "-"]).passed().stdout;
        assert_eq!(["mix", "blend"].map(|name| assembly.contains(name)), expected, "{flag}\n{assembly}");
    }
}

/// Functions in assembly, as a library would have them.
const LIBRARY: &str = "
    .macro function name; .globl \\name; .type \\name, @function; \\name:; .endm
    function careless; li t3, 1; add a0, a0, t3; ret
    function passing_on; tail careless
    function careful; addi sp, sp, -16; sw s2, 0(sp); li s2, 1; add a0, a0, s2; lw s2, 0(sp); addi sp, sp, 16; ret
    function calling_back; addi sp, sp, -16; sw s2, 0(sp); sw ra, 4(sp); li s2, 1; jalr a0
      add a0, a0, s2; lw s2, 0(sp); lw ra, 4(sp); addi sp, sp, 16; ret
    function set_by_hand; set.temporary a0, a0; ret
    function add_by_hand; add.temporary a0, a0; ret
";

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn linked_code_that_loses_a_value_is_refused_by_name() {
    let cc = Cc::new(EFFECTS, 22, 32);
    cc.write("library.s", LIBRARY);
    cc.cc(&["-c", "library.s"]).passed();
    let fixed = ["-ffixed-x28", "-ffixed-x18", "-ffixed-x29"];
    let build = |flags: &[&str], body: &str| {
        let declarations = "#include <setjmp.h>\n#define B(name) __builtin_riscv_##name\n\
            long careless(long), passing_on(long), careful(long), calling_back(long (*)()), set_by_hand(long), add_by_hand(long);\n\
            static inline long reads() { return B(add_saved)(0); }\n\
            static inline long sets() { return B(set_saved)(0); }\n";
        cc.write("a.c", format!("{declarations}int main(int n, char **v) {{ {body} }}"));
        cc.cc(&[flags, &["-O2", "a.c", "library.o", "-Wl,--gc-sections", "-s"]].concat())
    };
    for body in [
        "B(set_temporary)(40); return careless(B(add_temporary)(n));",
        "B(set_saved)(40); return B(add_saved)(careful(n));",
        "set_by_hand(40); n = B(add_temporary)(n); B(set_temporary)(1); return add_by_hand(n);",
    ] {
        build(&fixed, body).passed();
        cc.run(&["a.out"]).ended(42);
    }
    for (flags, body, message) in [
        (&fixed[..], "B(set_temporary)(1); return B(add_temporary)(passing_on(n));", "`careless` overwrites x28 (t3)"),
        (&fixed, "B(set_temporary)(1); while (n < 9) n = careless(B(add_temporary)(n));", "`careless` overwrites x28"),
        (
            &fixed,
            "B(set_saved)(1); return calling_back(reads);",
            "`calling_back` overwrites x18 (s2) before an instruction in `reads`",
        ),
        (
            &fixed,
            "return calling_back(sets) + B(add_saved)(0);",
            "`sets` sets x18 (s2) while its caller `calling_back`",
        ),
        (
            &[],
            "set_by_hand(1); return B(add_temporary)(n);",
            "`main` does not get the value that `set_by_hand` gives x28",
        ),
        (
            &[],
            r#"B(set_temporary)(1); asm volatile(".insn r 0x0b, 0, 16, zero, %0, x0" :: "r"(n) : "t3"); return B(add_temporary)(n);"#,
            "assembly in `main` reaches x28 (t3) by a directive or a macro",
        ),
        (
            &fixed,
            "static jmp_buf to; if (!setjmp(to)) B(set_saved)(n), longjmp(to, 1); return B(add_saved)(n);",
            "longjmp` overwrites x18",
        ),
        (&[], r#"asm volatile("add.frame %0, %0" : "+r"(n)); return n;"#, "cannot share `x8`"),
        (&[], "B(set_temporary)(1); return add_by_hand(n);", "compile every file with '-ffixed-x28'"),
    ] {
        build(flags, body).failed().says(message).says("`State`");
        assert!(!cc.path("a.out").exists());
    }
    cc.write("b.c", "#include <stdio.h>\nint main(void) { __builtin_riscv_set_argument(1); puts(\"so\"); return __builtin_riscv_add_argument(1); }");
    cc.cc(&["-ffixed-x15", "-O2", "b.c"]).failed().says("`puts` overwrites x15 (a5)");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn code_that_sets_no_value_links_in_every_way() {
    let cc = Cc::new(EFFECTS, 22, 32);
    cc.write("start.s", ".globl _start\n_start: li t3, 0\ncall main\nli a7, 93\necall\n");
    cc.write(
        "a.c",
        r#"__attribute__((noinline)) void other(void) { asm volatile(".insn r 0x7b, 0, 0, a0, a0, a0" ::: "a0"); }
        __attribute__((interrupt)) void handler(void) { __builtin_riscv_set_temporary(1); }
        int main(void) { static volatile int never; __builtin_riscv_gather(40); if (never) other(); return __builtin_riscv_gather(2) + 2; }"#,
    );
    cc.write("binary.ld", "OUTPUT_FORMAT(binary) SECTIONS { . = 0x10000; .text : { *(.text*) } }");
    let link = |flags: &[&str]| cc.cc(&[&["-O2", "-nostdlib", "start.s", "a.c"], flags].concat());
    for flag in ["-O0", "-ffixed-x28", "-Wl,-strip-all"] {
        link(&[flag]).passed();
        cc.run(&["a.out"]).ended(42);
    }
    link(&["-Tbinary.ld"]).passed();
    assert!(!cc.bytes("a.out").starts_with(b"\x7fELF"));
    link(&["-Wl,--version"]).passed().prints("LLD");
    link(&["--target=riscv32-linux-gnu", "-static"]).failed().says("never sets `tp`");

    let ir = cc.cc(&["-O2", "-S", "-emit-llvm", "a.c", "-o", "-"]).passed().stdout;
    assert!(ir.contains("store volatile i32 %__isakit_x28.saved, ptr @__isakit_x28"), "{ir}");
}
