//! `isakit cc` in the place of clang, `isakit run` on a source file, and `isakit new`.

use std::fs::File;

use crate::harness::{CUSTOM, Cc, twice};
use crate::sandbox::{Run, Sandbox, TOY};

const BUILTIN: &str = "int main(int count, char **arguments) { return __builtin_riscv_plusi(count, 4); }\n";

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn every_kind_of_output_can_be_compiled_further() {
    twice(CUSTOM, |cc| {
        cc.write("a.c", BUILTIN);
        let steps: [(&[&str], &str); 5] = [
            (&["-E", "-o", "a.i"], "a.i"),
            (&["-S", "-emit-llvm"], "a.ll"),
            (&["-c", "-emit-llvm", "-O1"], "a.bc"),
            (&["-S", "-Oz", "-g"], "a.s"),
            (&["-c", "-O3", "-save-temps", "-o", "b.o"], "b.o"),
        ];
        for (flags, made) in steps {
            assert_eq!(cc.cc(&[flags, &["a.c"]].concat()).passed().stderr, "", "{flags:?}");
            assert!(!String::from_utf8_lossy(&cc.bytes(made)).contains("isakit-"), "{flags:?}");
            cc.build_and_run(&[made]).ended(5);
        }
    });
}

#[test]
#[ignore = "needs clang"]
fn debug_information_names_a_source_as_plain_clangs_does_whatever_its_path() {
    twice(CUSTOM, |cc| {
        let source = |statement| format!("void f(void) {{ __asm__(\"{statement}\"); }}\n");
        let files = |object| {
            let table = cc.tool("llvm-dwarfdump-22", &["--debug-line", object]);
            let is_name =
                |line: &&str| ["include_directories", " name:", "dir_index"].iter().any(|it| line.contains(it));
            table.lines().filter(is_name).collect::<Vec<_>>().join("\n")
        };
        for path in ["./a.c", "./é/a.c", cc.path("a.c").to_str().unwrap()] {
            cc.write(path, source("nop"));
            cc.plain(&["-g", "-c", path, "-o", "plain.o"]).passed();
            cc.write(path, source("seven a0"));
            cc.cc(&["-g", "-c", path]).passed();
            assert!(files("a.o").contains("a.c"));
            assert_eq!(files("a.o"), files("plain.o"), "{path}");
        }
        cc.cc(&["-g", "-S", "./a.c"]).passed();
        cc.cc(&["-c", "a.s"]).passed();
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn standard_streams_and_response_files_serve() {
    twice(CUSTOM, |cc| {
        cc.write("a b.c", BUILTIN);
        let fed = |arguments| Run::of(cc.verb("cc", arguments).stdin(File::open(cc.path("a b.c")).unwrap())).passed();
        fed(&["-x", "c", "-", "-S", "-o", "-"]).prints("\tplusi");
        cc.write("inner", "-g 'a b.c'\n");
        cc.write("outer", "-O2 @inner\n--no-auto-select");
        cc.build_and_run(&["@outer"]).ended(5);
        cc.cc(&["-c", "@outer"]).passed();
        assert!(cc.verb("cc", &["-c", "@outer", "-o", "-"]).output().unwrap().stdout == cc.bytes("a b.o"));
        cc.cc(&["-S", "a b.c", "-o", "/dev/null"]).passed();
        cc.cc(&["-S", "a b.c", "-o", "nowhere/a.s"]).failed().says("cannot write 'nowhere/a.s'");
    });
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_precompiled_header_may_call_builtins() {
    twice(CUSTOM, |cc| {
        cc.write("a.h", "static inline long more(long x) { return __builtin_riscv_plusi(x, 4); }\n");
        cc.write("a.c", "int main(int count, char **arguments) { return __builtin_riscv_plus(more(count), 1); }\n");
        cc.cc(&["-x", "c-header", "a.h", "-o", "a.pch"]).passed();
        cc.build_and_run(&["-include-pch", "a.pch", "a.c"]).ended(6);
    });
}

#[test]
#[ignore = "needs clang and picolibc"]
fn warnings_come_once_and_unchanged() {
    twice(CUSTOM, |cc| {
        for statement in ["", "__asm__(\"plus a0, a0, a0\");"] {
            let source =
                |statement| format!("int f(int x) {{\n  int unused;\n  if (x = 1) return 2;\n{statement}\n}}\n");
            cc.write("a.c", source(""));
            let flags = ["-c", "-O2", "-Wall", "-lm", "a.c"];
            let expected = cc.plain(&flags).passed().says("unused variable").says("-lm").stderr;
            cc.write("a.c", source(statement));
            assert_eq!(cc.cc(&flags).passed().stderr, expected);
            cc.cc(&["-c", "-Wall", "-Werror", "a.c"]).failed().says("a.c:2:7: error: unused variable");
            assert!(!cc.path("a.o").exists());
        }
        cc.write("good.c", "long f(void);\nlong f(void) { return __builtin_riscv_plus(1, 2); }\n");
        cc.cc(&["-c", "-std=c89", "-pedantic", "-Weverything", "-Werror", "a.c", "good.c"]).failed();
        assert!(cc.path("good.o").exists());
    });
}

#[test]
#[ignore = "needs clang and picolibc"]
fn queries_are_answered_as_clang_answers_them() {
    twice(CUSTOM, |cc| {
        cc.write("script.ld", "#define START 16\n. = START;\n");
        for query in ["--version", "-dumpversion", "-dumpmachine", "-print-resource-dir", "-v", "-E -P -x c script.ld"]
        {
            let query: Vec<&str> = query.split(' ').collect();
            let (ours, theirs) = (cc.cc(&query).passed(), cc.plain(&query).passed());
            assert_eq!((ours.stdout.trim(), ours.stderr), (theirs.stdout.trim(), theirs.stderr));
        }
        // The reader is gone before anything is written.
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(Run::of(cc.verb("cc", &["--version"]).stdout(closed)).passed().stderr, "");
        cc.write("a.c", BUILTIN);
        cc.cc(&["-###", "-c", "a.c"]).passed().says("\"-cc1\"");
        assert_eq!(cc.cc(&["-fsyntax-only", "a.c"]).passed().stderr, "");
        assert!(!cc.path("a.o").exists());
        cc.cc(&["-v", "-c", "a.c"]).passed().says("clang version").says("search starts here");
        cc.cc(&[]).failed().says("no input files");
        cc.cc(&["-fnone-such", "a.c"]).failed().says("unknown argument");
        cc.cc(&["none.c"]).failed().says("no such file or directory: 'none.c'");
    });
}

#[test]
#[ignore = "needs clang and picolibc"]
fn rules_for_make_name_the_definitions_and_no_temporary_file() {
    twice(CUSTOM, |cc| {
        cc.write("a.h", "");
        cc.write("a.c", format!("#include \"a.h\"\n{BUILTIN}"));
        let words = |rule: String| rule.replace("\\\n", "").split_whitespace().collect::<Vec<_>>().join(" ");
        let isa = CUSTOM.replace(' ', "\\ ");
        assert_eq!(words(cc.cc(&["-M", "a.c"]).passed().stdout), format!("a.o: a.c a.h {isa}"));
        cc.cc(&["-MD", "-MP", "-c", "a.c", "-o", "b.o"]).passed();
        assert_eq!(words(cc.read("b.d")), format!("b.o: a.c a.h {isa} a.h: {isa}:"));
    });
}

#[test]
#[ignore = "needs clang and picolibc"]
fn a_warning_about_the_definitions_comes_once() {
    let cc = Cc::new("warned.isa", 22, 32);
    cc.write("warned.isa", format!("include \"{CUSTOM}\"\ndump \"a note\";\n"));
    cc.write("a.c", BUILTIN);
    cc.cc(&["-c", "-Werror", "a.c"]).passed().says("a note");
    assert_eq!(cc.cc(&["-c", "-Werror", "a.c"]).passed().stderr, "");
}

#[test]
fn what_cannot_work_is_refused_by_name() {
    let cc = Cc::new(CUSTOM, 22, 32);
    for flag in
        ["-flto", "-flto=thin", "-MJ", "-gsplit-dwarf", "-fno-integrated-as", "-march=rv64gc", "--target=x86_64-linux"]
    {
        cc.cc(&["-c", "a.c", flag]).failed().says(&format!("isakit: error: '{flag}' cannot be used: "));
    }
    cc.cc(&["-flto", "-fno-lto", "--dump-dags"]).failed().says("argument to '--dump-dags' is missing");
    cc.write("loop", "@loop");
    cc.cc(&["@loop"]).failed().says("the response file 'loop' includes itself");
    cc.write("toy.isa", TOY);
    cc.isakit(&["cc", "toy.isa", "a.c"]).failed().says("the C compiler is for RISC-V");
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_new_folder_verifies_and_runs() {
    let sandbox = Sandbox::new();
    sandbox.isakit(&["new", "work/my-isa"]).passed().prints("isakit run my-isa.isa main.c");
    sandbox.isakit(&["verify", "--deny-warnings", "work/my-isa/my-isa.isa"]).passed().prints("3 golden lines passed");
    let run = sandbox.isakit(&["run", "work/my-isa/my-isa.isa", "work/my-isa/main.c"]).passed();
    assert_eq!(run.stdout, "absdiff(3, 10) = 7\nthe row has moved by 12 pixels\n");
}

#[test]
fn a_new_folder_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/main.c", "precious");
    sandbox.isakit(&["new", "mine"]).failed().says("`mine` exists already");
    sandbox.isakit(&["new", ".."]).failed().says("`..` exists already");
    sandbox.isakit(&["new", "two\nlines"]).failed().says("does not end in a name");
    assert_eq!(sandbox.read("mine/main.c"), "precious");
}
