//! Runs the examples in the README and the manual.

use std::path::Path;

use crate::sandbox::{FACTORIAL, ISAKIT, Run, Sandbox};

const README: &str = include_str!("../../README.md");
const TUTORIAL: &str = include_str!("../../docs/tutorial.md");
const SEMANTICS: &str = include_str!("../../docs/semantics.md");
const LANGUAGE: &str = include_str!("../../docs/language.md");
const LIBRARY: &str = include_str!("../../docs/library.md");
const COMMAND_LINE: &str = include_str!("../../docs/command-line.md");
const COMPILER: &str = include_str!("../../docs/compiler.md");
const SELECTION: &str = include_str!("../../docs/selection.md");
const EXPORTS: &str = include_str!("../../docs/exports.md");
const EXPORT_JSON: &str = include_str!("../../docs/export-json.md");
const TABLEGEN: &str = include_str!("../../docs/tablegen.md");
const PRAGMAS: &str = include_str!("../../docs/pragmas.md");
const GOLDEN_FILES: &str = include_str!("../../docs/golden-files.md");
const LLVM: &str = include_str!("../../docs/llvm.md");
const SIMULATOR: &str = include_str!("../../docs/simulator.md");
const FIRMWARE: &str = include_str!("../../docs/firmware.md");
const DEBUGGING: &str = include_str!("../../docs/debugging.md");
const HARDWARE: &str = include_str!("../../docs/hardware.md");
const HARDWARE_LOOPS: &str = include_str!("../../docs/hardware-loops.md");
const MEASURING: &str = include_str!("../../docs/measuring.md");
const PACKED: &str = include_str!("../../docs/packed.md");
const PROOFS: &str = include_str!("../../docs/proofs.md");

/// What stands between two fences. The first line names the language, and may name a file.
struct Block {
    heading: &'static str,
    text: &'static str,
}

fn all_blocks(page: &'static str) -> impl Iterator<Item = Block> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').map(|(heading, text)| Block { heading, text }).unwrap())
}

fn blocks(page: &'static str, language: &str) -> Vec<&'static str> {
    all_blocks(page).filter(|block| block.heading == language).map(|block| block.text).collect()
}

/// Each `$ ` line must print the lines below it. `...` stands for any text. A lone `cd` changes `folder`.
fn follow_session(sandbox: &Sandbox, folder: &mut String, session: &str) {
    let tools = concat!(env!("CARGO_TARGET_TMPDIR"), "/build-tools/bin");
    let path = format!("{}:{tools}:{}", Path::new(ISAKIT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    for step in session.strip_prefix("$ ").unwrap().split("\n$ ") {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = sandbox.command("sh", &["-c", &format!("exec 2>&1; {command}")]);
        let run = Run::of(shell.env("PATH", &path).current_dir(sandbox.path(folder)));
        folder.extend(command.strip_prefix("cd ").filter(|name| !name.contains(' ')).map(|name| format!("{name}/")));
        let words = |text: &str| format!("^{}$", text.split_whitespace().collect::<Vec<_>>().join(" "));
        let printed = words(&run.stdout);
        let rest = words(expected).split("...").try_fold(&*printed, |rest, part| Some(rest.split_once(part)?.1));
        assert!(rest.is_some(), "$ {command}\n{}", run.stdout);
    }
}

/// Follows a page from the top. A block headed `file=NAME` or `append=NAME` goes into that file.
fn follow_page(sandbox: &Sandbox, page: &'static str) {
    assert!(!blocks(page, "console").is_empty());
    let mut folder = String::new();
    for Block { heading, text } in all_blocks(page) {
        let named = |key| heading.split_once(key).map(|(_, name)| format!("{folder}{name}"));
        if let Some(name) = named(" file=") {
            sandbox.write(&name, text);
        } else if let Some(name) = named(" append=") {
            sandbox.write(&name, sandbox.read(&name) + text);
        } else if heading == "console" {
            follow_session(sandbox, &mut folder, text);
        }
    }
}

/// Follows each page in a folder that has the factorial example and these files.
fn follow_sessions(pages: &[&'static str], files: &[(&str, &str)]) {
    for page in pages {
        let sandbox = Sandbox::new();
        copy_factorial(&sandbox, "");
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        follow_page(&sandbox, page);
    }
}

fn copy_factorial(sandbox: &Sandbox, folder: &str) {
    for name in ["factorial.isa", "factorial.golden"] {
        sandbox.write(&format!("{folder}{name}"), std::fs::read(Path::new(FACTORIAL).with_file_name(name)).unwrap());
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and make"]
fn the_tutorial_goes_as_shown() {
    let sandbox = Sandbox::new();
    follow_page(&sandbox, TUTORIAL);
    assert!(sandbox.read("demo/demo.isa").contains(blocks(TUTORIAL, "tablegen")[0].split_once("\n\n").unwrap().1));
    assert!(sandbox.read("demo/main.c").contains(blocks(TUTORIAL, "c")[0]));
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_readmes_example_is_what_new_writes_and_goes_as_shown() {
    let sandbox = Sandbox::new();
    follow_page(&sandbox, README);
    let isa = sandbox.read("demo/demo.isa");
    let code: String = isa.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect();
    assert_eq!(code.trim_start(), blocks(README, "tablegen")[0]);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_td_file_leads_to_a_program_as_shown() {
    follow_page(&Sandbox::new(), LLVM);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_loop_is_vectorised_as_shown() {
    let sandbox = Sandbox::new();
    follow_page(&sandbox, PACKED);
    sandbox.write("square.c", blocks(PACKED, "c")[0]);
    sandbox.isakit(&["cc", "simd.isa", "-S", "square.c", "-o", "-"]).passed().prints("dot4");
}

#[test]
fn sessions_go_as_shown() {
    follow_sessions(&[COMMAND_LINE, EXPORTS, EXPORT_JSON, GOLDEN_FILES, PROOFS, TABLEGEN], &[]);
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
#[ignore = "needs clang, lld, picolibc and gdb-multiarch"]
fn firmware_runs_and_is_debugged_as_shown() {
    let crc = [include_str!("../../defs/examples/crc/crc.isa"), include_str!("../../defs/examples/crc/main.c")];
    follow_sessions(&[FIRMWARE, DEBUGGING, MEASURING], &[("crc.isa", crc[0]), ("main.c", crc[1])]);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn hardware_loops_go_as_shown() {
    follow_page(&Sandbox::new(), HARDWARE_LOOPS);
}

#[test]
#[ignore = "needs clang, lld, picolibc, Icarus Verilog, Verilator, yosys and the cores"]
fn a_new_project_runs_on_a_real_core_as_shown() {
    let sandbox = Sandbox::with_plain_name();
    sandbox.tool("cp", &["-r", concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/soc"), "soc"]);
    follow_page(&sandbox, HARDWARE);
}

#[test]
#[ignore = "needs clang and lld"]
fn a_commit_log_is_written_and_followed_as_shown() {
    follow_page(&Sandbox::new(), SIMULATOR);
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
    for page in [README, LANGUAGE, LIBRARY, MEASURING, SEMANTICS] {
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
fn the_readmes_first_command_verifies_and_writes_a_crate() {
    let command = blocks(README, "sh")[0].lines().next().unwrap();
    let arguments: Vec<_> = command.strip_prefix("cargo run --release -- ").unwrap().split(' ').collect();
    let sandbox = Sandbox::new();
    copy_factorial(&sandbox, "defs/examples/factorial/");
    sandbox.isakit(&arguments).passed().prints("13 golden lines passed").prints("files written");
}

#[test]
fn links_lead_to_files_and_headings() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = glob::glob(root.join("docs/*.md").to_str().unwrap()).unwrap().map(Result::unwrap);
    for page in pages.chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = if anchor.is_empty() { target.exists() } else { anchors(&target).contains(&anchor.into()) };
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
}

/// What a link calls each heading of a page.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |character: &char| character.is_alphanumeric() || "-_".contains(*character);
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()).collect()
}
