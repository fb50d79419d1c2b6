//! The golden files pass, leave nothing unexercised, and would notice a wrong bit.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::targets::{self, Base};
use crate::words::{Vector, vectors};
use crate::workspace::{Workspace, complaints, defs, stdout};

const TINY16: &str = "examples/tiny16/tiny16.isa";

/// What `verify` finds that no golden line exercises. It looks only at the user's files, so `-I` stands in for the
/// library.
fn gaps(command: &mut Command) -> String {
    let output = command.args(["--deny-warnings", "-I"]).arg(defs("")).output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    // Each width leaves out the other's records, which is no gap.
    let is_gap = |note: &&str| !note.lines().next().is_some_and(|line| line.contains(" left out, as "));
    notes.split("\n\n").filter(is_gap).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn they_pass_and_exercise_every_instruction_and_operand_bit() {
    for target in targets::all() {
        let workspace = Workspace::new();
        workspace.write("target.isa", target.entry());
        let gaps_without = |left_out: &str| {
            let goldens = target.goldens().into_iter().filter(|golden| golden.path != left_out);
            let notes = gaps(workspace.isakit(&["verify", "target.isa"]).args(goldens.map(|golden| defs(golden.path))));
            // The library's semantics are held against qemu, and not against golden results.
            String::from_iter(notes.split("\n\n").filter(|note| !note.contains(" have no golden result: ")))
        };
        assert_eq!(gaps_without(""), "");
        if target.base == Base::Gc {
            assert!(gaps_without("riscv/zifencei.golden").contains("`FENCE_I` has no golden line"));
        }
    }
}

#[test]
fn every_stock_target_verifies_without_a_warning() {
    for name in isakit_defs::stock_targets() {
        stdout(&mut Workspace::new().isakit(&["verify", "--deny-warnings", name]));
    }
}

#[test]
fn tiny16_passes_with_every_instruction_and_operand_bit_exercised() {
    assert_eq!(gaps(Workspace::new().isakit(&["verify"]).arg(defs(TINY16))), "");
}

#[test]
fn tiny16_assembles_high_byte_first_and_disassembles() {
    let workspace = Workspace::new();
    workspace.write("loop.s", "top: ldi r1, 0x1234\nldw r2, [sp, 4]\nbne r1, r2, top\n");
    let assembled = stdout(workspace.isakit(&["asm"]).arg(defs(TINY16)).arg("loop.s"));
    let bytes: Vec<u8> = vectors(&assembled).flat_map(|vector| vector.word.0).collect();
    assert_eq!(bytes, [0xf2, 0x00, 0x12, 0x34, 0x25, 0xc2, 0x72, 0xbd]);

    workspace.write("loop.hex", "f2 00 12 34 25 c2 72 bd");
    let text = stdout(workspace.isakit(&["disasm", "--hex"]).arg(defs(TINY16)).arg("loop.hex"));
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    assert_eq!(lines, ["ldi\tr1, 4660", "ldw\tr2, [sp, 4]", "bne\tr1, r2, -6"]);
}

/// Writes each line once for each of its bits, with that bit flipped. One run must report them all.
fn assert_every_flip_fails<'a>(workspace: &Workspace, isa: &[PathBuf], vectors: impl Iterator<Item = Vector<'a>>) {
    let flips = |Vector { text, word }: Vector<'a>| {
        (0..word.bits()).map(move |bit| format!("{text} # encoding: {}\n", word.flipped(bit)))
    };
    let lines: Vec<String> = vectors.flat_map(flips).collect();
    assert!(!lines.is_empty());
    workspace.write("flipped.golden", lines.concat());

    let report = complaints(workspace.isakit(&["verify", "--message-format", "json"]).args(isa).arg("flipped.golden"));
    let diagnostics = report.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let errors = diagnostics.filter(|it| it["severity"] == "error" && it["file"] == "flipped.golden");
    let reported: BTreeSet<u64> = errors.map(|error| error["line"].as_u64().unwrap()).collect();
    let passed: Vec<_> = (1..).zip(&lines).filter(|(number, _)| !reported.contains(number)).take(10).collect();
    assert!(passed.is_empty(), "{passed:#?}");
}

#[test]
fn any_flipped_bit_of_any_line_fails() {
    let workspace = Workspace::new();
    let mut seen = BTreeSet::new();
    for target in targets::all() {
        workspace.write("target.isa", target.entry());
        if target.base == Base::Gc {
            // So much code gets the optimised backend, which the oracle's tests need too, and which serves this one.
            workspace.write("nops.bin", [0x13, 0, 0, 0].repeat(64 << 10));
            stdout(&mut workspace.isakit(&["disasm", "--raw", "target.isa", "nops.bin"]));
        }
        let unseen = target.goldens().into_iter().filter(|golden| seen.insert((golden.path, target.width)));
        let isa = [target.sharing_args(), vec!["target.isa".into()]].concat();
        assert_every_flip_fails(&workspace, &isa, unseen.flat_map(|golden| vectors(golden.text)));
    }
    let golden = fs::read_to_string(defs(TINY16).with_extension("golden")).unwrap();
    assert_every_flip_fails(&workspace, &[defs(TINY16)], vectors(&golden));
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn their_bytes_are_what_llvm_mc_gives() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/refresh-golden");
    let is_llvms = |path: &str| path.ends_with(".golden") && !path.contains("xcvhwlp");
    for (path, text) in isakit_defs::FILES.iter().filter(|(path, _)| is_llvms(path)) {
        assert_eq!(stdout(Command::new(&script).arg(defs(path))), *text, "{path}");
    }
}
