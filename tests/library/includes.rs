//! Extensions may be included in any order and any number of times.

use std::collections::BTreeSet;

use fastrand::Rng;
use isakit_defs::FILES;
use isakit_dsl::{Input, Report, Sources, evaluate};

use crate::workspace::{Workspace, complaints, defs, stdout};

/// The files that a user may include after a base.
fn extensions() -> Vec<&'static str> {
    let is_inner =
        |path: &str| path.starts_with("riscv/base/") || path.starts_with("riscv/rv") || path == "riscv/i.isa";
    let paths = FILES.iter().map(|&(path, _)| path);
    paths.filter(|path| path.starts_with("riscv/") && path.ends_with(".isa") && !is_inner(path)).collect()
}

/// These take the encodings of F and of Zcd.
const RIVALS: [&str; 2] = ["riscv/zfinx.isa", "riscv/zcmp.isa"];
const FLOATS: [&str; 4] = ["riscv/f.isa", "riscv/d.isa", "riscv/zcf.isa", "riscv/zcd.isa"];

fn all_but(left_out: &[&str]) -> Vec<&'static str> {
    extensions().into_iter().filter(|path| !left_out.contains(path)).collect()
}

fn entry(base: &str, files: &[&str]) -> String {
    [base].iter().chain(files).map(|path| format!("include \"{path}\"\n")).collect()
}

fn workspace(base: &str, files: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("target.isa", entry(base, files));
    workspace
}

/// The names that are defined, and how many aliases and `CompressPat`s there are.
fn contents(base: &str, files: &[&str]) -> (BTreeSet<String>, [usize; 2]) {
    let input = Input::Text { name: "target.isa".into(), text: entry(base, files) };
    let options = isakit_generator::options();
    let records = evaluate(&input, &options, &mut Sources::default(), &mut Report::default());
    let records = records.unwrap_or_else(|| panic!("{files:?}"));
    let names = records.defs().filter(|record| !record.is_anonymous()).map(|record| record.name().to_owned());
    (names.collect(), ["InstAlias", "CompressPat"].map(|class| records.instances_of(class).count()))
}

#[test]
fn order_and_repetition_change_nothing() {
    let mut rng = Rng::with_seed(0);
    for (base, preset, extensions) in [
        ("riscv/rv32i.isa", "riscv/rv32gc.isa", all_but(&RIVALS)),
        ("riscv/rv64i.isa", "riscv/rv64gc.isa", all_but(&RIVALS)),
        ("riscv/rv32e.isa", "riscv/rv32e.isa", all_but(&FLOATS)),
    ] {
        let expected = contents(preset, &extensions);
        for _ in 0..8 {
            let mut files = [extensions.clone(), extensions.clone(), vec![base, preset]].concat();
            rng.shuffle(&mut files);
            assert_eq!(contents(base, &files), expected, "{files:?}");
        }
    }
}

#[test]
fn what_needs_two_extensions_comes_with_the_later() {
    let has = |files: &[&str], name: &str| contents("riscv/rv32i.isa", files).0.contains(name);
    for (float, name) in [("riscv/f.isa", "C_FLW"), ("riscv/d.isa", "C_FLD")] {
        assert!(has(&["riscv/c.isa", float], name) && has(&[float, "riscv/c.isa"], name));
        assert!(!has(&["riscv/c.isa"], name) && !has(&[float], name));
    }
}

#[test]
fn each_extension_checks_by_itself_on_both_widths() {
    for base in ["riscv/rv32i.isa", "riscv/rv64i.isa"] {
        for extension in extensions() {
            stdout(&mut workspace(base, &[extension]).isakit(&["check", "--deny-warnings", "target.isa"]));
        }
    }
}

#[test]
fn a_missing_base_and_a_second_base_are_errors() {
    let check = |first, second| complaints(&mut workspace(first, &[second]).isakit(&["check", "target.isa"]));
    assert!(check("riscv/m.isa", "riscv/rv32i.isa").contains("an extension needs a base"));
    assert!(check("riscv/rv32gc.isa", "riscv/rv64i.isa").contains("a target has one base"));
    assert!(check("riscv/rv32e.isa", "riscv/rv32imac.isa").contains("a target has one base"));
    assert!(check("riscv/rv32i.isa", "riscv/rv32e.isa").contains("a target has one base"));
}

#[test]
fn extensions_that_share_encodings_are_one_error_in_either_order() {
    for (rival, other, message) in [
        ("riscv/zfinx.isa", "riscv/f.isa", "Zfinx takes the encodings of F"),
        ("riscv/zfinx.isa", "riscv/d.isa", "Zfinx takes the encodings of F"),
        ("riscv/zcmp.isa", "riscv/d.isa", "Zcmp takes the encodings of Zcd"),
    ] {
        for files in [[rival, other, rival], [other, rival, other]] {
            let said = complaints(&mut workspace("riscv/rv32imac.isa", &files).isakit(&["check", "target.isa"]));
            assert!(said.contains(message) && said.matches("error: ").count() == 1, "{files:?}\n{said}");
        }
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn llvm_tblgen_takes_the_whole_library() {
    for (base, left_out, record) in [
        ("riscv/rv32i.isa", &RIVALS[..], "C_FLD"),
        ("riscv/rv64i.isa", &RIVALS, "C_FLD"),
        ("riscv/rv32e.isa", &FLOATS, "CM_PUSH_RA_S0_S1"),
    ] {
        let workspace = workspace(base, &all_but(left_out));
        let mut tblgen = workspace.command("llvm-tblgen-22");
        tblgen.args(["--no-warn-on-unused-template-args", "target.isa", "-I"]).arg(defs(""));
        assert!(stdout(&mut tblgen).contains(&format!("\ndef {record} {{")));
    }
}
