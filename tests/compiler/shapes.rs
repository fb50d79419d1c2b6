//! What plain C reaches through `Select`, and through Pats that are more than a tree of integer nodes.

use crate::harness::{Cc, RICH, twice};
use crate::sandbox::Run;

const DERIVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/derived.isa");
const SHAPES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/shapes.isa");

/// The mnemonics of one function of a listing.
fn mnemonics<'a>(listing: &'a str, function: &str) -> Vec<&'a str> {
    let lines = listing.split_once(&format!("<{function}>:\n")).unwrap().1.lines();
    let own = lines.take_while(|line| !line.ends_with(">:") || line.contains("<.L"));
    own.filter_map(|line| line.split('\t').nth(1)).collect()
}

/// Each function of `source` has the mnemonics that the comment before it names. With `(none)`, it has none of `shunned`.
fn has_its_mnemonics(cc: &Cc, source: &str, shunned: &[&str]) {
    let listing = Run::of(&mut cc.verb("disasm", &["a.out", "-M", "no-aliases"])).passed().stdout;
    let lines: Vec<_> = source.lines().collect();
    for two in lines.windows(2).filter(|two| two[1].starts_with("F ")) {
        let found = mnemonics(&listing, two[1].split('(').next().unwrap().rsplit(' ').next().unwrap());
        let holds = |name| match name {
            "(none)" => !found.is_empty() && !shunned.iter().any(|it| found.contains(it)),
            _ => found.contains(&name),
        };
        assert!(two[0][3..].split(' ').all(holds), "{two:?}: {found:?}");
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn select_alone_reaches_each_instruction_and_changes_no_result() {
    twice(DERIVED, |cc| {
        let (source, march) = (include_str!("programs/derived.c"), format!("-march=rv{}gc", cc.bits));
        cc.write("a.c", source);
        cc.plain(&[&march, "-O2", "-c", "a.c"]).passed();
        cc.cc(&["a.o", "-o", "plain"]).passed();
        assert_eq!(cc.build_and_run(&["-O2", "a.c"]).passed().stdout, cc.qemu(&["plain"]).passed().stdout);
        has_its_mnemonics(cc, source, &[]);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn floats_halves_short_forms_and_native_rivals_are_selected() {
    twice(SHAPES, |cc| {
        let source = include_str!("programs/shapes.c");
        cc.write("a.c", source);
        let run = cc.build_with_warnings_and_run(&["-O2", "-fno-math-errno", "a.c", "-lm"]).passed();
        assert_eq!(run.stdout, "-9 -7 -4 4 1 1 3 nan 2.5 0 5.5 -2.5 3fc0\n");
        has_its_mnemonics(cc, source, &["divide", "lowest"]);
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_branch_that_is_out_of_reach_goes_through_a_jump() {
    let cc = Cc::new(SHAPES, 22, 32);
    let far = |bit| format!("bbs a1, {bit}, 1f\naddi a0, a0, {}\nj 1f\n.space 5000\n1:\n", 1 << bit);
    let back = "j 2f\n1: addi a0, a0, 16\nret\n.space 5000\n2: bbs a1, 1, 1b\nret\n";
    cc.write("a.s", format!(".globl main\nmain: li a0, 0\nli a1, 0b1010\n{}{back}", [0, 1, 2, 3].map(far).concat()));
    cc.build_with_warnings_and_run(&["a.s"]).ended(0b10101);
}

#[test]
#[ignore = "needs clang"]
fn a_match_that_is_larger_is_left_out_for_size() {
    let cc = Cc::new(SHAPES, 22, 32);
    cc.write("a.c", "long f(long a, long b, long c) { return a + b + c; }");
    cc.cc(&["-O2", "-S", "a.c", "-o", "-"]).passed().prints("\tsum3\t");
    let small = cc.cc(&["-Os", "-Rpass-missed=isakit", "-S", "a.c", "-o", "-"]).passed().says("makes the code larger");
    assert!(!small.stdout.contains("sum3"));

    // On IR, a maximum takes several instructions, though here they are short.
    cc.write("b.c", "long f(long a, long b) { return a > b ? a : b; }");
    cc.cc(&["-O2", "-S", "b.c", "-o", "-"]).passed().prints("\tlongmax\t");
    assert!(!cc.cc(&["-Os", "-S", "b.c", "-o", "-"]).passed().stdout.contains("longmax"));
}

#[test]
#[ignore = "needs clang"]
fn a_miss_names_the_nearest_pat_and_the_reason() {
    let cc = Cc::new(SHAPES, 22, 32);
    let lines = [
        "long f(long a, long b) { return a << 11 ^ b; }",
        "long g(long a, long b) { return a << 10 ^ b; }",
        "long h(long a, long b, long *p) { return (*p = a << 10) ^ b; }",
    ];
    cc.write("a.c", lines.join("\n"));
    let said = cc.cc(&["-O2", "-Rpass-missed=isakit", "-c", "a.c"]).passed().stderr;
    let remarks: Vec<_> = said.lines().filter(|line| line.contains("remark: missed `tenfold` by the Pat at")).collect();
    let [constant, cost] = remarks[..] else { panic!("{said}") };
    assert!(constant.starts_with("a.c:1:") && constant.contains("the `shl` has 11, not 10"), "{said}");
    assert!(cost.starts_with("a.c:3:") && cost.contains("saves no instruction"), "{said}");
}

#[test]
#[ignore = "needs clang"]
fn a_place_gets_one_miss_of_the_pat_with_the_fewest_faults() {
    let cc = Cc::new(RICH, 22, 32);
    let source = "#define TURN(a, n) (a << n | a >> (32 - n))\n#define MIX(a) (a ^ TURN(a, 15) ^ TURN(a, 22))\n\
                  unsigned f(unsigned a) { return MIX(a); }";
    cc.write("a.c", source);
    let said = cc.cc(&["-march=rv32gc", "-O2", "-Rpass-missed=isakit", "-c", "a.c"]).passed().stderr;
    let [miss] = said.lines().filter(|line| line.contains("Pat at rich.isa")).collect::<Vec<_>>()[..] else {
        panic!("{said}")
    };
    assert!(miss.contains("missed `diffuse`") && miss.contains("has 22, not 23"), "{said}");
}

#[test]
#[ignore = "needs clang"]
fn a_match_changes_no_other_function() {
    twice(SHAPES, |cc| {
        let functions = "static short a[200], b[200];\n\
                         void fill(int n) { for (int i = 0; i < n; i++) a[i] = b[i] * 3 >> 4, b[i] = i; }\n\
                         void clear(void) { __builtin_memset(a, 0, 24); }\n\
                         int read(int i) { return a[i]; }\n";
        cc.write("a.c", format!("{functions}long last(long a, long b) {{ return a << 10 ^ b; }}"));
        let march = format!("-march=rv{}gc", cc.bits);
        cc.plain(&[&march, "-Os", "-c", "a.c", "-o", "plain.o"]).passed();
        cc.cc(&["-Os", "-c", "a.c"]).passed();
        let [ours, theirs] = ["a.o", "plain.o"].map(|file| cc.disasm(file));
        assert!(mnemonics(&ours, "last").contains(&"tenfold"), "{ours}");
        for function in ["fill", "clear", "read"] {
            assert_eq!(mnemonics(&ours, function), mnemonics(&theirs, function));
        }
    });
}

#[test]
#[ignore = "needs clang"]
fn empty_assembly_barriers_and_labels_keep_their_places() {
    twice(RICH, |cc| {
        cc.write("a.c", include_str!("programs/fences.c"));
        cc.cc(&[&format!("-march=rv{}gc", cc.bits), "-O2", "-c", "a.c"]).passed();
        let listing = cc.disasm("a.o");
        let has = |function, mnemonic| mnemonics(&listing, function).contains(&mnemonic);
        assert!(has("adjoining", "addld") && !has("past_asm", "addld") && !has("past_fence", "addld"), "{listing}");
        assert!(!has("past_asm_operand", "andn") && has("measured", "andn") && has("measured", "div"), "{listing}");
    });
}

#[test]
#[ignore = "needs clang"]
fn no_value_stays_in_a_register_that_the_embedded_abi_lets_a_call_overwrite() {
    let cc = Cc::new(RICH, 22, 32);
    let [loads, stores] = [|i| format!("int x{i} = v[{i}]; "), |i| format!("v[{i}] = x{i}; ")]
        .map(|line: fn(u32) -> String| (0..20).map(line).collect::<String>());
    let body = format!(
        "{loads}{} int product = x18 * x19; return (g() + product) ^ v[0];",
        stores.split("v[18]").next().unwrap()
    );
    cc.write("a.c", format!("volatile int v[20]; int g(void); int f(void) {{ {body} }}"));
    let code = cc.cc(&["-march=rv32imc", "-mabi=ilp32e", "-O2", "-S", "a.c", "-o", "-"]).passed().stdout;
    let (before, after) = code.split_once("\tcall\tg").unwrap();
    let has_scratch =
        |code: &str| code.split(['\t', ' ', ',', '\n']).any(|word| (2..12).any(|n| word == format!("s{n}")));
    assert!(has_scratch(before) && !has_scratch(after), "{code}");
}

#[test]
#[ignore = "needs clang and llvm-dwarfdump-22"]
fn a_variable_that_a_match_has_taken_in_is_optimised_out() {
    twice(SHAPES, |cc| {
        cc.write("a.c", "long f(long a, long b) { long shifted = a << 10; return shifted ^ b; }");
        for version in ["-gdwarf-4", "-gdwarf-5"] {
            let is_in_a_register = |name| {
                let entry = cc.tool("llvm-dwarfdump-22", &["--name", name, "a.o"]);
                entry.contains("DW_OP_reg")
            };
            cc.cc(&["-O2", version, "--no-auto-select", "-c", "a.c"]).passed();
            assert!(is_in_a_register("shifted"));
            cc.cc(&["-O2", version, "-c", "a.c"]).passed();
            assert!(cc.disasm("a.o").contains("tenfold") && !is_in_a_register("shifted") && is_in_a_register("b"));
            cc.tool("llvm-dwarfdump-22", &["--verify", "a.o"]);
        }
    });
}
