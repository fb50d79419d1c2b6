//! C programs on the extensions of small cores print what they do under qemu without those extensions.

use std::fs;

use tempfile::TempDir;

use crate::{Core, command, output};

const SOURCE: &str = include_str!("small.c");

/// `plain` is an `-march` that qemu has, for the same ABI.
fn agrees_with_qemu(variant: &str, plain: &str, used: &[&str]) -> TempDir {
    let temporary = TempDir::new().unwrap();
    let folder = temporary.path();
    fs::write(folder.join("a.c"), SOURCE).unwrap();
    fs::write(folder.join("target.isa"), Core::Small.definitions(variant)).unwrap();
    // `run` comes first, because `cc` can use its backend.
    let from_source = output(folder, &Core::Small.run("--interpret", "a.c"));
    let cc = |flags: &str| output(folder, &format!("unoptimised-isakit cc target.isa {flags} a.c"));
    cc(&format!("-O1 --no-auto-select -march={plain}"));
    let expected = output(folder, &format!("qemu-riscv{} a.out", &plain[2..4]));
    assert_eq!((expected.lines().count(), &from_source), (40, &expected));
    for (level, engine) in [("-O2", "--compile-at-once"), ("-Os", "--interpret")] {
        cc(level);
        let printed = output(folder, &Core::Small.run(engine, "a.out"));
        assert_eq!(printed, expected, "{level} {engine}");
        let stats: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("stats.json")).unwrap()).unwrap();
        let all = ["cm.push", "cm.popret", "cm.popretz", "c.lbu", "c.mul", "fdiv.s", "sha256sig0", "blend", "mac"];
        let unrun: Vec<_> = all.iter().chain(used).filter(|&&name| stats["by_mnemonic"][name].is_null()).collect();
        assert!(unrun.is_empty(), "{level}: {unrun:?} never ran");
    }
    // A pop reads only what a return does, so the shift before it is dead once `blend` has taken it in.
    let assembly = cc("-Os -S -o -");
    let function = assembly.split_once("\none_saved:").unwrap().1.split_once(".Lfunc_end").unwrap().0;
    assert!(function.contains("blend") && function.contains("cm.popret") && !function.contains("slli"), "{function}");
    temporary
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn rv32e() {
    let folder = agrees_with_qemu("RV32E", "rv32em", &[]);
    let complaint = |line: &str| {
        let output = command(folder.path(), line).output().unwrap();
        assert!(!output.status.success(), "{line}");
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint("unoptimised-isakit cc target.isa -march=rv32imc a.c").contains("the definitions are for RV32E"));
    assert!(complaint("unoptimised-isakit cc target.isa -ffixed-x9 -c a.c").contains("`cm.pop` would undo the value"));

    // The words are llvm-mc's.
    for (word, note) in [
        ("0x0ac59533", "with `include \"riscv/zbc.isa\"` the word is `clmul a0, a1, a2`"),
        ("0x00b50833", "the word would be `add a6, a0, a1`, but this base has no `a6`"),
    ] {
        fs::write(folder.path().join("b.s"), format!(".globl main\nmain: .insn 4, {word}\n")).unwrap();
        output(folder.path(), "unoptimised-isakit cc target.isa b.s");
        let said = complaint(&Core::Small.run("--interpret", "a.out"));
        assert!(said.contains(note), "{said}");
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and qemu-user"]
fn rv64() {
    agrees_with_qemu("RV64", "rv64im", &["cm.mvsa01", "cm.mva01s"]);
}
