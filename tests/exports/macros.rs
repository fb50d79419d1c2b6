//! The assembler macros under GNU as and LLVM's assembler.

use crate::{COMPILERS, EFFECTS, HARD, ODDITIES, ROOT, Run, Sandbox, example};

fn assemble(sandbox: &Sandbox, compiler: &[&str], lines: &str) -> Run {
    sandbox.write("lines.s", format!(".include \"{}\"\n{lines}\n", sandbox.file("", ".inc")));
    sandbox.compile(compiler, &["-march=rv32gc", "-mabi=ilp32d", "-c", "lines.s"])
}

fn code(sandbox: &Sandbox, object: &str) -> Vec<u8> {
    sandbox.tool("llvm-objcopy-22", &["-O", "binary", "-j", ".text", object, "code"]);
    std::fs::read(sandbox.path("code")).unwrap()
}

/// Each line with an encoding must give it, and each with an error must be refused.
pub fn check(isa: &[&str], golden: &str) {
    let sandbox = Sandbox::new();
    sandbox.export(isa, "c-header");
    let good: Vec<_> = golden.lines().filter_map(|line| line.split_once("# encoding: [")).collect();
    let bytes = good.iter().flat_map(|(_, bytes)| bytes.split(']').next().unwrap().split(','));
    let bytes: Vec<_> = bytes.map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap()).collect();
    let bad: Vec<_> = golden.lines().filter_map(|line| Some(line.split_once("# error:")?.0)).collect();
    assert!(!good.is_empty());
    for compiler in COMPILERS {
        assemble(&sandbox, compiler, &good.iter().map(|(line, _)| *line).collect::<Vec<_>>().join("\n")).passed();
        assert_eq!(code(&sandbox, "lines.o"), bytes, "{isa:?} {compiler:?}");
        let errors = assemble(&sandbox, compiler, &bad.join("\n")).stderr;
        assert_eq!(errors.to_lowercase().matches("error: ").count(), bad.len(), "{errors}");
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn golden_lines_give_their_bytes() {
    let read = |path: &str| std::fs::read_to_string(format!("{ROOT}/defs/{path}.golden")).unwrap();
    for name in ["factorial", "dsp"] {
        check(&[&example(name)], &read(&format!("examples/{name}/{name}")));
    }
    let sandbox = Sandbox::new();
    let vendors = ["xcvalu.32", "xcvbi.32", "xcvmem.32", "xqcili.32", "xtheadmempair"];
    let includes = vendors.map(|name| format!("include \"riscv/vendor/{}.isa\"\n", name.trim_end_matches(".32")));
    for (vendor, include) in vendors.into_iter().zip(includes) {
        sandbox.write("vendor.isa", format!("include \"riscv/rv32imac.isa\"\n{include}"));
        check(&[sandbox.path("vendor.isa").to_str().unwrap()], &read(&format!("riscv/vendor/{vendor}")));
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19 and clang-22"]
fn standard_mnemonics_stay_the_assemblers_own() {
    let sandbox = Sandbox::new();
    sandbox.export(&[HARD, "--all"], "c-header");
    for compiler in COMPILERS {
        assemble(&sandbox, compiler, "lw a0, %lo(x)(a0)\nnand a0, a1, a2").passed();
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn odd_layouts_and_syntax_give_the_encoders_bytes() {
    let hard = "scramble t6, s5, -250\nscramble a0, t6, 258\nc.nand a5, s0\nxor48 t6, -2147483648\nadd64 a0, t6, 4294967295
        saved ra, s1, s5\nlinked a0, t0\nfsum ft11, fa0, fs1\npair t5, a0, a1\nextract a0, a1, 4, 28\nnext a0, a1, a2
        coded a0, a1, 13\ncoded a0, a1, 7, exact\nput a0, [sp + -4]\nbodd a0, a1, -4096\nqmove q3, a0, a1\ntwice a0, a1";
    let refused = "scramble a0, a0, 10 # error:\nc.nand a6, s0 # error:\nextract a0, a0, 0, 1 # error:
        wider a1, a0, a2 # error:\npair a1, a0, a1 # error:\nput a0, (sp + 4) # error:\nnand a0, a1 # error:";
    let odd = "type a0, [t6 + -16]\nvector %v7, s7.h, self\nvector %v1, s0.h\nwide t5, -140737488355328";
    for (isa, lines, refused) in [(HARD, hard, refused), (ODDITIES, odd, "")] {
        check(&[isa], &(Sandbox::new().fed(&["asm", isa], lines).passed().stdout + refused));
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn a_constant_is_a_distance_and_a_label_may_have_an_offset() {
    let sandbox = Sandbox::new();
    sandbox.export(&[HARD], "c-header");
    for compiler in COMPILERS {
        let linked = |targets: [&str; 6]| {
            let branches = targets.map(|target| format!("bodd a0, a1, {target}\n")).concat();
            assemble(&sandbox, compiler, &format!(".equ K, 8\n.globl _start\n_start:\n1: {branches}1: ret")).passed();
            sandbox.compile(COMPILERS[0], &["-march=rv32gc", "-mabi=ilp32d", "-nostdlib", "lines.o"]).passed();
            code(&sandbox, "a.out")
        };
        let named = linked(["K", "K*2", "1b+2", "1f-2", "2+_start", ".+K"]);
        assert_eq!(named, linked(["8", "16", "-6", "10", "-14", "8"]), "{compiler:?}");
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn a_branch_reaches_its_label_after_relaxation() {
    let sandbox = Sandbox::new();
    sandbox.export(&[HARD], "c-header");
    let expected = sandbox.fed(&["asm", HARD], "bodd a0, a1, 10\nbodd a0, a1, -6").passed().stdout;
    for compiler in COMPILERS {
        // The linker shrinks the call from 8 bytes to 2.
        assemble(
            &sandbox,
            compiler,
            ".globl _start\n_start: bodd a0, a1, 1f\ncall _start\nbodd a0, a1, _start\n1: ret",
        )
        .passed();
        sandbox.compile(COMPILERS[0], &["-march=rv32gc", "-mabi=ilp32d", "-nostdlib", "lines.o"]).passed();
        let code = code(&sandbox, "a.out");
        for word in [&code[..4], &code[6..10]] {
            let bytes: Vec<_> = word.iter().map(|byte| format!("{byte:#04x}")).collect();
            assert!(expected.contains(&bytes.join(",")), "{compiler:?} {bytes:?}\n{expected}");
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn a_constant_is_never_taken_for_an_address() {
    let sandbox = Sandbox::new();
    sandbox.export(&[EFFECTS], "c-header");
    for compiler in COMPILERS {
        let late = "leap ra, LATE\nleap ra, NONE\n.equ LATE, 12\n.equ NONE, 0";
        let errors = assemble(&sandbox, compiler, late).failed().stderr;
        for distance in ["LATE", "NONE"] {
            assert!(errors.contains(&format!("the distance `{distance}` is a constant")), "{compiler:?}\n{errors}");
        }
        for difference in ["2f-1b", "2f-."] {
            assemble(&sandbox, compiler, &format!("1: leap ra, {difference}\n2: nop")).failed();
        }
        // The linker may shrink the call.
        assemble(&sandbox, compiler, "1: call there\nhop a0, a1, 1b-.").failed();
        assemble(&sandbox, compiler, "1: call there\n2: nudge a0, a1, 2b-1b").failed();
        assemble(&sandbox, compiler, "1: .4byte 0\n2: nudge a0, a1, 2b-1b").passed();
        for (line, word) in [("leap ra, 1b-.", 0xffdff0ab_u32), ("hop a0, a1, 1b-.", 0xffc5b50b)] {
            assemble(&sandbox, compiler, &format!("1: .4byte 0\n{line}")).passed();
            assert_eq!(code(&sandbox, "lines.o")[4..], word.to_le_bytes(), "{compiler:?}");
        }
    }
}

/// Its bits are those of `jal` under another opcode, so the assembler says what they should be.
#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn a_jump_reaches_what_jal_reaches() {
    let sandbox = Sandbox::new();
    sandbox.export(&[EFFECTS], "c-header");
    sandbox.write("strong.s", ".globl handler, outside\nnop\nhandler: nop\noutside: nop\n");
    for compiler in COMPILERS {
        let linked = |mnemonic: &str, last: &str| {
            let targets = ["handler", "outside", "2+outside", "1f", last];
            let jumps: String = targets.iter().map(|target| format!("{mnemonic} t0, {target}\n")).collect();
            let rest = ".weak handler\n1: nop\nhandler: nop\n.equ LATE, 2";
            assemble(&sandbox, compiler, &format!(".globl _start\n_start: call _start\n{jumps}{rest}")).passed();
            sandbox
                .compile(COMPILERS[0], &["-march=rv32gc", "-mabi=ilp32d", "-nostdlib", "lines.o", "strong.s"])
                .passed();
            let code = code(&sandbox, "a.out");
            Vec::from_iter(code[2..].chunks(4).take(targets.len()).map(|word| word[1..].to_vec()))
        };
        // LLVM 22 refuses an offset that is yet to come.
        let late = if compiler == COMPILERS[2] { "1f+2" } else { "1f+LATE" };
        assert_eq!(linked("leap", late), linked("jal", "1f+2"), "{compiler:?}");
    }
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19, clang-22 and llvm-22"]
fn a_custom_line_under_a_standard_mnemonic_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.export(&[EFFECTS], "c-header");
    let standard = "1: lw a0, 4(a1)\nlw a0, (a1)\nlw a0, %lo(x)(a0)\nlw a0, x\nsub a0, a1, a2";
    sandbox.write("plain.s", standard);
    for compiler in COMPILERS {
        let errors = assemble(&sandbox, compiler, "neg a0, a1\nlw a0, 4(a1)\nlw a0, a2(a1)").failed().stderr;
        for mnemonic in ["neg", "lw"] {
            assert!(errors.contains(&format!("read this `{mnemonic}` as a custom")), "{compiler:?}\n{errors}");
        }
        assemble(&sandbox, compiler, standard).passed();
        sandbox.compile(compiler, &["-march=rv32gc", "-mabi=ilp32d", "-c", "plain.s"]).passed();
        assert_eq!(code(&sandbox, "lines.o"), code(&sandbox, "plain.o"), "{compiler:?}");
    }
}
