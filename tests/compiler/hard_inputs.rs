//! IR, pragmas and assembly that clang would never write. Whatever the text, the readers must come back.

use std::panic::catch_unwind;
use std::sync::LazyLock;

use fastrand::Rng;
use isakit_compiler::fuzzing;
use isakit_runtime::Backend;

use crate::harness::{Cc, RICH};

type Reader = fn(&Backend, &str);

static BACKEND: LazyLock<Backend> = LazyLock::new(|| {
    let is_pragma = |line: &&str| !["#", "include", "defm"].iter().any(|start| line.starts_with(start));
    let pragmas: String = include_str!("pragmas/pragmas.isa").split_inclusive('\n').filter(is_pragma).collect();
    // Both files have a `stride`.
    let definitions = format!("#define RV64\ninclude \"{RICH}\"\n{}", pragmas.replace("stride", "pace"));
    crate::backend::load(&definitions, &["--cfg=isakit_tools", "--cfg=isakit_quick"])
});

#[track_caller]
fn survives(reader: Reader, text: &str) {
    let backend = *BACKEND;
    assert!(catch_unwind(|| reader(&backend, text)).is_ok(), "{text}");
}

/// Words are dropped, repeated, or replaced by others of the text or by extremes.
fn mutated(text: &str, random: &mut Rng) -> String {
    const EXTREMES: &str =
        "0 -1 63 64 4294967295 9223372036854775807 -9223372036854775808 i0 i1 i128 float null é \" \\";
    let mut words: Vec<&str> = text.split_inclusive([' ', '\n', ',', '(', ')', '.']).collect();
    let mut made = Vec::new();
    for _ in 0..random.usize(1..8) {
        let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
        let end = &words[at][words[at].len().saturating_sub(1)..];
        match random.u8(..4) {
            0 => words[at] = "",
            1 => words[at] = other,
            2 => made.push((at, words[at].repeat(2))),
            _ => made.push((at, random.choice(EXTREMES.split(' ').collect::<Vec<_>>()).unwrap().to_owned() + end)),
        }
    }
    made.iter().for_each(|(at, word)| words[*at] = word);
    words.concat()
}

/// `ISAKIT_TEST_MUTANTS` says how many are made of each text.
fn mutants_survive(reader: Reader, texts: &[&str]) {
    let count = std::env::var("ISAKIT_TEST_MUTANTS").map_or(40, |count| count.parse().unwrap());
    let mut random = Rng::with_seed(1);
    for text in texts {
        (0..count).for_each(|_| survives(reader, &mutated(text, &mut random)));
    }
}

#[test]
#[ignore = "needs clang and picolibc"]
fn mutated_ir_and_machine_code_are_read() {
    let cc = Cc::new(RICH, 22, 64);
    cc.write("a.c", crate::expressions::program(0, 20));
    cc.write("b.c", include_str!("programs/plain.c"));
    for file in ["a.c", "b.c"] {
        let ir = cc.cc(&["-O2", "-w", "-S", "-emit-llvm", file, "-o", "-"]).passed().stdout;
        let functions: Vec<&str> = ir.split("; Function Attrs").filter(|it| it.contains("\ndefine ")).collect();
        assert!(functions.len() >= 20);
        mutants_survive(fuzzing::ir, &functions);

        let code = cc.plain(&["-O2", "-w", "-S", "-fno-verbose-asm", file, "-o", "-"]).passed().stdout;
        let functions: Vec<&str> = code.split("\n.Lfunc_end").filter_map(|it| it.rsplit("@function").next()).collect();
        assert!(functions.len() >= 20);
        mutants_survive(fuzzing::machine_code, &functions);
    }
}

#[test]
fn mutated_pragmas_and_assembly_are_read() {
    mutants_survive(fuzzing::pragmas, &[include_str!("pragmas/loops.c"), include_str!("pragmas/refused-text.c")]);
    mutants_survive(fuzzing::assembly, &[&include_str!("programs/expansions.s").replace("plusi", "bseti")]);
}

#[test]
fn instructions_with_the_wrong_operands_are_left_alone() {
    let lines = [
        "add i32 %a",
        "xor i32 %a, %a, %a",
        "icmp slt float %f, 1",
        "sext i64 %b to i8",
        "trunc i8 %a to i32",
        "select i32 %a, i8 1, i64 %b",
        "call i32 @llvm.smax.i32()",
        "call float @llvm.fshl.f32(float %f, float %f, float 1)",
        "load i8, ptr 1",
        &format!("getelementptr {}i8{}, ptr %p, i64 1", "[1 x ".repeat(20_000), "]".repeat(20_000)),
        "add i8 1, 1\n\u{a0}é: br label %1",
    ];
    for line in lines {
        let users = "  %y = xor i32 %x, -1\n  %z = and i32 %y, %a\n  ret i32 %z";
        survives(fuzzing::ir, &format!("define i32 @f(i32 %a) {{\n  %x = {line}\n{users}\n}}\n"));
    }
}
