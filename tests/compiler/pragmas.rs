//! Loop pragmas that the definitions declare.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Cc, twice};
use crate::sandbox::Run;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/pragmas");
const ACME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler/pragmas/pragmas.isa");
const NVM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/nvm/nvm.isa");
const MULTIPLY: &str = include_str!("../../defs/examples/nvm/main.c");
const RECOMPUTE: &str = "#pragma clang loop recompute (c ii)";

/// Only RV32, which spares a backend.
fn on_each_clang(isa: &str, case: impl Fn(&Cc)) {
    [19, 22].into_iter().for_each(|clang| case(&Cc::new(isa, clang, 32)));
}

/// Unoptimised IR that the same version of LLVM accepts.
fn checked_ir(cc: &Cc, arguments: &[&str]) -> String {
    cc.cc(&[&["-S", "-emit-llvm", "-o", "out.ll"], arguments].concat()).passed();
    cc.tool(&format!("llvm-as-{}", cc.clang), &["out.ll"]);
    cc.read("out.ll")
}

/// The operands of each loop's node, in the order of the loops' ends.
fn loop_nodes(ir: &str) -> Vec<Vec<&str>> {
    let node = |id: &str| ir.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix(" = ")).unwrap();
    let ids = ir.lines().filter_map(|line| Some(line.split_once("!llvm.loop ")?.1));
    ids.map(|id| node(id).trim_start_matches("distinct !{").trim_end_matches('}').split(", ").map(node).collect())
        .collect()
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn the_examples_metadata_is_on_the_outermost_loop_under_both_spellings() {
    on_each_clang(NVM, |cc| {
        cc.write("main.c", MULTIPLY);
        let ir = checked_ir(cc, &["main.c"]);
        let multiply = &ir[ir.find("define internal void @multiply").unwrap()..];
        let is_marked = |node: &Vec<&str>| node.contains(&r#"!{!"llvm.NVM.recompute.persist", !"c ii"}"#);
        let nodes = loop_nodes(multiply);
        // The loop of `kk` is the last of the six to end.
        assert_eq!(nodes.iter().position(is_marked), Some(5));
        assert_eq!(loop_nodes(&ir).into_iter().filter(is_marked).count(), 1);
        assert!(nodes[5].contains(&r#"!{!"llvm.loop.mustprogress"}"#));
        assert!(!ir.contains("isakit_"));

        cc.write("main.c", MULTIPLY.replace(RECOMPUTE, "#pragma NVM recompute (c ii)"));
        assert_eq!(checked_ir(cc, &["main.c"]), ir);
    });
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn the_example_multiplies_and_flushes_each_line_of_each_band() {
    let (n, tile, line) = (32_i64, 8, 64);
    let element = |i, j| (0..n).map(|k| (i + 2 * k) * (3 * k - j)).sum::<i64>();
    let checksum: i64 = (0..n * n).map(|at| element(at / n, at % n) * (at + 1)).sum();
    let bands = (n / tile) * (n / tile);
    on_each_clang(NVM, |cc| {
        cc.write("with.c", MULTIPLY);
        cc.write("without.c", MULTIPLY.replace(RECOMPUTE, ""));
        for level in ["-O0", "-O2"] {
            for (file, flushes) in [("with.c", bands * tile * n * 8 / line), ("without.c", 0)] {
                cc.cc(&[level, file]).passed();
                let run = cc.run(&["--stats", "--stats-json", "stats.json", "a.out"]).passed();
                assert_eq!(run.stdout, format!("checksum {checksum}\n"));
                let stats: Value = serde_json::from_str(&cc.read("stats.json")).unwrap();
                assert_eq!(stats["by_mnemonic"]["cbo.flush"].as_i64().unwrap_or(0), flushes, "{file} {level}");
                assert_eq!(run.stderr.contains("cbo.flush"), flushes > 0);
            }
        }
    });
}

/// Each `EXPECT` of the file must run, and print nothing.
fn passes_its_checks(cc: &Cc, name: &str, flags: &[&str]) {
    let file = format!("{FILES}/{name}");
    let run = cc.cc(&[&["-Wall", "-Wextra", "-Werror"], flags, &[&file]].concat()).passed();
    assert_eq!(run.stderr, "");
    let checks = fs::read_to_string(&file).unwrap().matches("EXPECT(").count();
    assert_eq!(cc.qemu(&["a.out"]).passed().stdout, format!("{checks} checks\n"), "{flags:?}");
}

#[test]
#[ignore = "needs clang 19 and 22, and qemu"]
fn hooks_run_after_each_iteration_at_every_level() {
    twice(ACME, |cc| {
        for flags in
            [&["-O0", "-g"][..], &["-O1"], &["-O2", "-g"], &["-O3"], &["-Oz"], &["-O2", "-x", "c++", "-fno-exceptions"]]
        {
            passes_its_checks(cc, "loops.c", flags);
        }
        checked_ir(cc, &["-O2", "-Xclang", "-disable-llvm-passes", &format!("{FILES}/loops.c")]);
    });
}

#[test]
#[ignore = "needs clang 19 and 22, and qemu"]
fn templates_lambdas_and_constexpr_functions_have_pragmas() {
    twice(ACME, |cc| {
        for level in ["-O0", "-O2"] {
            passes_its_checks(cc, "templates.cpp", &[level, "-fno-exceptions"]);
        }
        // With exceptions, a hook's call can be an `invoke`.
        let ir = checked_ir(cc, &["-fexceptions", &format!("{FILES}/templates.cpp")]);
        for distance in [4, 17] {
            let wanted = format!(r#"!{{!"acme.prefetch", i32 {distance}, !"write"}}"#);
            assert_eq!(loop_nodes(&ir).iter().filter(|node| node.contains(&&*wanted)).count(), 1);
        }
        let source = "struct S { ~S(); }; void tick(); void f(int n) { S s;\n#pragma acme tick\nwhile (n--) { S t; } }";
        cc.write("throws.cpp", source);
        assert_eq!(checked_ir(cc, &["-fexceptions", "throws.cpp"]).matches("invoke void @_Z4tickv()").count(), 1);
    });
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn clangs_own_options_keep_working() {
    twice(ACME, |cc| {
        let pragmas = "#pragma acme keep (n)\n#pragma clang loop unroll_count(4) stream(-8) distribute(disable)";
        cc.write("a.c", format!("void g(void); void f(int n) {{\n{pragmas}\nfor (int i = 0; i < 64; i++) g(); }}"));
        let ir = checked_ir(cc, &["a.c"]);
        let node = &loop_nodes(&ir)[0];
        for wanted in [
            r#"!{!"isakit.loop.keep", !"n"}"#,
            r#"!{!"isakit.loop.stream", i32 -8}"#,
            r#"!{!"llvm.loop.unroll.count", i32 4}"#,
        ] {
            assert!(node.contains(&wanted), "{node:?}");
        }
        assert_eq!(cc.cc(&["-O2", "-S", "a.c", "-o", "-"]).passed().stdout.matches("call\tg").count(), 4);
    });
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn each_fault_is_an_error_at_its_place() {
    twice(ACME, |cc| {
        for (name, language) in
            [("refused-text.c", "c"), ("refused-text.c", "c++"), ("refused-loops.c", "c"), ("refused-loops.c", "c++")]
        {
            let source = fs::read_to_string(format!("{FILES}/{name}")).unwrap();
            cc.write(name, &source);
            let action = if language == "c" { "-c" } else { "-fsyntax-only" };
            let stderr = cc.cc(&[action, "-x", language, name]).failed().stderr;
            let mut errors = stderr.lines().filter(|line| line.contains(": error: "));
            for (text, line) in source.lines().zip(0..) {
                let expectation = text.trim_start().strip_prefix("// ").and_then(|text| text.split_once(": "));
                let Some((column, text)) = expectation.filter(|(column, _)| column.parse::<u32>().is_ok()) else {
                    continue;
                };
                let error = errors.next().unwrap_or("");
                let is_met = error.starts_with(&format!("{name}:{line}:{column}: error: ")) && error.contains(text);
                assert!(is_met, "{language}, line {line}: expected {text:?}, and got {error:?} in\n{stderr}");
            }
            assert_eq!(errors.next(), None);
            assert!(!cc.path(name).with_extension("o").exists());
        }
        cc.write("omp.c", "void f(int n) {\n#pragma acme keep (n)\n#pragma omp simd\nfor (int i = 0; i < n; i++); }");
        cc.cc(&["-c", "omp.c"]).passed();
        cc.cc(&["-c", "-fopenmp-simd", "omp.c"]).failed().says("omp.c:2:14: error").says("cannot share a loop");

        let hook = "extern int all[]; void persist(void *, __SIZE_TYPE__, long);";
        cc.write("size.c", format!("{hook} void f(int n) {{\n#pragma acme persist (all n)\nwhile (n--); }}"));
        let run = cc.cc(&["-c", "size.c"]).failed().says("size.c:2:23: error").says("whose type is incomplete");
        assert_eq!(run.stderr.matches("error: ").count(), 1);

        cc.write("slip.c", "void f(int n) {\n#pragma acme tcik\nwhile (n--); }");
        cc.cc(&["-c", "slip.c"]).passed().says("slip.c:2:1: warning: `#pragma acme tcik` is not declared");
    });
}

const HEADER: &str =
    "#define TWICE(x) ((x) == (x))\nstatic inline void h(int n) {\n@1\n  while (n--) { int in_header; }\n}\n";
const WARNED: &str = r#"#include "a.h"
#warning once
#define PRAGMA(text) _Pragma(#text)
int f(int n, unsigned u) {
  int   unused,   unset;
  if ((TWICE(n)))
@1
    for (int i = 0;   i < u; i++) n += unset;
  @2 while (n--)   u == 1;
  h(n);
}
"#;

#[test]
#[ignore = "needs clang 19 and 22"]
fn clangs_messages_are_those_of_the_file_without_its_pragmas() {
    twice(ACME, |cc| {
        for (line_break, mistake) in [("\n", ""), ("\r\n", "int g(void) { return missing; }\n")] {
            let write = |directive: &str, call: &str| {
                let fill = |text: &str| text.replace("@1", directive).replace("@2", call).replace('\n', line_break);
                cc.write("a.h", fill(HEADER));
                cc.write("a.c", fill(&format!("{WARNED}{mistake}")));
            };
            let flags = ["-Wall", "-Wextra", "-pedantic", "-fno-caret-diagnostics", "-c", "a.c", "-MD"];
            write("#pragma clang loop \\\n unroll(disable)", "PRAGMA(nounroll     )");
            let plain = cc.plain(&flags);
            assert!(plain.stderr.matches("warning: ").count() >= 5, "{}", plain.stderr);
            write("#pragma clang loop stream(4) \\\n unroll(disable)", "PRAGMA(acme keep (n))");
            let run = cc.cc(&flags).ended(i32::from(!mistake.is_empty()));
            assert_eq!(run.stderr, plain.stderr);
            assert!(cc.read("a.d").starts_with("a.o: a.c a.h"), "{}", cc.read("a.d"));
        }

        cc.write("own.c", "void f(int n) {\n#pragma clang loop stream(4) unroll_count(0)\nwhile (n--); }");
        let run = cc.cc(&["-c", "own.c"]).failed().says("own.c:2:43: error: invalid value '0'");
        assert_eq!(run.stderr.matches("error: ").count(), 1);
    });
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn a_pragma_survives_every_way_of_reaching_the_compiler() {
    const SOURCE: &str = "#define N 12\nvoid f(int n) {\n  int unused;\n#pragma clang loop stream(N)\nwhile (n--); }\n";
    twice(ACME, |cc| {
        let is_marked = |run: Run, place: &str| {
            let run = run.passed().prints(r#"!{!"isakit.loop.stream", i32 12}"#).says(place);
            assert_eq!(run.stderr.matches("warning: ").count(), 1, "{}", run.stderr);
        };
        let compile = |file| cc.verb("cc", &["-Wall", "-S", "-emit-llvm", "-o", "-", file]);
        cc.write("a.c", SOURCE);
        let mut piped = cc.verb("cc", &["-Wall", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"]);
        is_marked(Run::of(piped.stdin(fs::File::open(cc.path("a.c")).unwrap())), "<stdin>:3:7: warning");

        cc.cc(&["-E", "a.c", "-o", "a.i"]).passed();
        is_marked(Run::of(&mut compile("a.i")), "a.c:3:7: warning");

        cc.cc(&["-c", "-g", "a.i"]).passed();
        assert!(cc.tool("llvm-dwarfdump-22", &["a.o"]).contains("DW_AT_name\t(\"a.c\")"));

        cc.write("parser.c", format!("#line 100 \"parser.y\"\n{SOURCE}"));
        is_marked(Run::of(&mut compile("parser.c")), "parser.y:102:7: warning");

        let both = r#"_Pragma("GCC diagnostic ignored \"-Wunused-label\"") _Pragma("acme stream (N)")"#;
        cc.write("both.c", SOURCE.replace("#pragma clang loop stream(N)", both));
        is_marked(Run::of(&mut compile("both.c")), "both.c:3:7: warning");

        cc.write("a.h", SOURCE);
        cc.cc(&["-x", "c-header", "a.h", "-o", "a.pch"]).failed().says("a.h:4:20: error").says("precompiled header");
        cc.write("a.h", SOURCE.replace("clang loop", "acme"));
        cc.cc(&["-x", "c-header", "a.h", "-o", "a.pch"]).passed();
        cc.write("user.c", "int user;");
        is_marked(Run::of(compile("user.c").args(["-include-pch", "a.pch"])), "a.h:3:7: warning");

        for (flag, has_lines, has_variables) in
            [("-g0", false, false), ("-gline-tables-only", true, false), ("-g", true, true)]
        {
            cc.cc(&["-c", flag, "a.c"]).passed();
            let dwarf = cc.tool("llvm-dwarfdump-22", &["--all", "a.o"]);
            assert_eq!(
                (dwarf.contains("\"a.c\""), dwarf.contains("(\"unused\")")),
                (has_lines, has_variables),
                "{flag}"
            );
        }
    });
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn a_hook_may_call_a_builtin_whose_constants_are_still_checked() {
    const SOURCE: &str = "constexpr int step() { return STEP; }\nstatic long total;\n\
                          static void trace(long i) { total = __builtin_riscv_bump(total + i, step()); }\n\
                          int main() {\n#pragma acme trace (i)\nfor (int i = 0; i < 4; i++) {}\nreturn total; }\n";
    twice(ACME, |cc| {
        cc.write("a.cpp", SOURCE);
        let run = cc.cc(&["-O2", "-DSTEP=10", "-S", "a.cpp", "-o", "-", "--pragma-report", "report.json"]).passed();
        assert_eq!(run.stdout.lines().filter(|line| line.contains("bump") && line.ends_with(", 10")).count(), 4);
        assert_eq!(cc.read("report.json").matches("\"Trace\"").count(), 1);
        let run = cc.cc(&["-c", "-DSTEP=2048", "a.cpp"]).failed().says("a.cpp:3:").says("-2048 to 2047");
        assert_eq!(run.stderr.matches("error: ").count(), 1);
    });
}

#[test]
#[ignore = "needs clang 19 and 22"]
fn a_file_with_no_declared_pragma_compiles_to_the_same_bytes() {
    const SOURCE: &str = "int tick, acme;\n#if 0\n#pragma acme tick\n#endif\nint f(int *p, int n) {\n\
                          #pragma clang loop unroll_count(2)\nwhile (n--) tick += p[n];\nreturn tick; }\n";
    twice(ACME, |cc| {
        cc.write("a.c", SOURCE);
        for flags in [["-O0", "-g"], ["-O2", "-g0"]] {
            cc.cc(&[flags[0], flags[1], "-c", "a.c"]).passed();
            let stock = format!("rv{}gc", cc.bits);
            let mut command =
                cc.command(crate::sandbox::ISAKIT, &["cc", &stock, flags[0], flags[1], "-c", "a.c", "-o", "stock.o"]);
            Run::of(command.env("ISAKIT_CLANG", format!("clang-{}", cc.clang))).passed();
            assert!(cc.bytes("a.o") == cc.bytes("stock.o"));
        }
    });
}

#[test]
#[ignore = "needs clang 19 and 22, and python3-jsonschema"]
fn the_report_follows_the_schema() {
    const VALIDATE: &str = "import json, sys, jsonschema\n\
                            schema, *reports = (json.load(open(name)) for name in sys.argv[1:])\n\
                            jsonschema.Draft202012Validator.check_schema(schema)\n\
                            print(*(jsonschema.Draft202012Validator(schema).is_valid(it) for it in reports))";
    twice(ACME, |cc| {
        cc.write("a.c", "void f(int n) {\n  #pragma acme stream (2 * 4)\n  while (n--);\n}\n");
        let inputs = ["a.c", &format!("{FILES}/loops.c"), &format!("{FILES}/templates.cpp")];
        cc.cc(&[&["-fsyntax-only", "--pragma-report", "report.json"], &inputs[..]].concat()).passed();
        let report: Value = serde_json::from_str(&cc.read("report.json")).unwrap();
        let uses = report["pragmas"].as_array().unwrap();
        let first = json!({
            "pragma": "Stream", "spelling": "acme stream", "file": "a.c", "line": 2, "column": 16, "function": "f",
            "symbol": "f", "arguments": {"stride": 8}, "metadata": ["isakit.loop.stream", 8],
        });
        assert_eq!(uses[0], first);
        assert!(uses.iter().any(|it| it["function"] == "sum<16, double>" && it["arguments"]["distance"] == 17));

        for (name, pointer, value) in
            [("hole.json", "/arguments/stride", json!(0)), ("name.json", "/metadata/0", json!("x"))]
        {
            let mut wrong = first.clone();
            *wrong.pointer_mut(pointer).unwrap() = value;
            cc.write(name, json!({"pragmas": [wrong]}).to_string());
        }
        Run::of(&mut cc.verb("gen", &["--no-verify", "-o", "crate"])).passed();
        let files = ["-c", VALIDATE, "crate/pragmas.schema.json", "report.json", "hole.json", "name.json"];
        assert_eq!(cc.tool("/usr/bin/python3", &files).trim(), "True False False");
    });
}
