//! Runs the examples in the README and the manual.

use std::path::Path;

use crate::sandbox::{FACTORIAL, ISAKIT, Run, Sandbox};

const README: &str = include_str!("../../README.md");
const SEMANTICS: &str = include_str!("../../docs/semantics.md");
const LANGUAGE: &str = include_str!("../../docs/language.md");
const LIBRARY: &str = include_str!("../../docs/library.md");
const COMMAND_LINE: &str = include_str!("../../docs/command-line.md");
const COMPILER: &str = include_str!("../../docs/compiler.md");
const SELECTION: &str = include_str!("../../docs/selection.md");
const EXPORTS: &str = include_str!("../../docs/exports.md");
const PRAGMAS: &str = include_str!("../../docs/pragmas.md");
const GOLDEN_FILES: &str = include_str!("../../docs/golden-files.md");

fn blocks(page: &'static str, language: &'static str) -> Vec<&'static str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Each `$ ` line must print the lines below it. `...` stands for any text.
fn follow_sessions(pages: &[&'static str], files: &[(&str, &str)]) {
    let folder = Path::new(ISAKIT).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    for page in pages {
        let sandbox = Sandbox::new();
        for name in ["factorial.isa", "factorial.golden"] {
            sandbox.write(name, std::fs::read(Path::new(FACTORIAL).with_file_name(name)).unwrap());
        }
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        let sessions = format!("\n{}", blocks(page, "console").concat());
        assert!(sessions.contains("\n$ "));
        for step in sessions.split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let run = Run::of(sandbox.command("sh", &["-c", &format!("exec 2>&1; {command}")]).env("PATH", &path));
            let words = |text: &str| format!("^{}$", text.split_whitespace().collect::<Vec<_>>().join(" "));
            let printed = words(&run.stdout);
            let rest = words(expected).split("...").try_fold(&*printed, |rest, part| Some(rest.split_once(part)?.1));
            assert!(rest.is_some(), "$ {command}\n{}", run.stdout);
        }
    }
}

#[test]
fn sessions_go_as_shown() {
    follow_sessions(&[COMMAND_LINE, EXPORTS, GOLDEN_FILES], &[]);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_compilers_sessions_go_as_shown() {
    follow_sessions(&[COMPILER, SELECTION], &[("dsp.isa", include_str!("../../defs/examples/dsp/dsp.isa"))]);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_pragmas_sessions_go_as_shown() {
    follow_sessions(&[PRAGMAS], &[("acme.isa", blocks(PRAGMAS, "tablegen")[0]), ("main.c", blocks(PRAGMAS, "c")[0])]);
}

#[test]
fn golden_files_pass_as_shown() {
    let files = blocks(GOLDEN_FILES, "golden");
    assert!(files.len() >= 4);
    for file in files {
        Sandbox::new().fed(&["verify", FACTORIAL, "-", "--deny-warnings"], file).passed();
    }
}

/// One that includes nothing is for RV32IMAC.
#[test]
fn definitions_check_as_shown() {
    for page in [README, LANGUAGE, LIBRARY, SEMANTICS] {
        assert!(!blocks(page, "tablegen").is_empty());
        for example in blocks(page, "tablegen") {
            let preset = if example.contains("include ") { "" } else { "include \"riscv/rv32imac.isa\"\n" };
            let sandbox = Sandbox::new();
            sandbox.write("example.isa", format!("{preset}{example}"));
            sandbox.isakit(&["check", "--deny-warnings", "example.isa"]).passed();
        }
    }
}

#[test]
fn the_readmes_first_command_goes_as_shown() {
    let (command, expected) = blocks(README, "console")[0].split_once('\n').unwrap();
    let arguments: Vec<_> = command.strip_prefix("$ cargo run --release -- ").unwrap().split(' ').collect();
    let (sandbox, isa) = (Sandbox::new(), Path::new(arguments[1]));
    std::fs::create_dir_all(sandbox.path(isa.parent().unwrap().to_str().unwrap())).unwrap();
    for file in [isa.to_owned(), isa.with_extension("golden")] {
        sandbox
            .write(file.to_str().unwrap(), std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(&file)).unwrap());
    }
    // The README leaves out how many files there are.
    let (printed, (before, after)) = (sandbox.isakit(&arguments).passed().stdout, expected.split_once("...").unwrap());
    let files = printed.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    assert!(files.is_some_and(|files| files.parse::<usize>().is_ok()), "{printed}");
}
