//! `isakit disasm` on ELF files and bare machine code.

use crate::sandbox::{FACTORIAL, ISAKIT, Sandbox};

#[test]
fn bare_code_is_listed_from_address_zero() {
    let code = [&[0x2b, 0x75, 0xf5, 0x09, 0xf5, 0xbf, 0x0b, 0, 0, 0][..], &[0; 8], &[0x13]].concat();
    let run = Sandbox::new().fed(&["disasm", FACTORIAL, "--raw"], code).passed();
    let expected = "\n<stdin>:\tfile format binary\n\nDisassembly of section .data:\n\n00000000 <.data>:\n\
        \x20      0: 09f5752b     \tfactorial\ta0, a0\n\
        \x20      4: bff5         \tj\t0x0 <.data>\n\
        \x20      6: 0000000b     \t<unknown>\n\
        \t\t...\n\
        \x20     12: 13           \t<unknown>\n";
    assert_eq!(run.stdout, expected);
}

#[test]
fn files_that_cannot_be_listed_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("words.txt", "09f5752b\n");
    sandbox.isakit(&["disasm", FACTORIAL, "words.txt"]).failed().says("`words.txt`: it is not an ELF").says("--hex");
    sandbox.write("cut.o", b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x01\0\xf3\0");
    sandbox.isakit(&["disasm", FACTORIAL, "cut.o"]).failed().says("`cut.o`: it is a damaged ELF file");
    let host = sandbox.isakit(&["disasm", "rv32imac", "/bin/true"]).failed().says("cannot list `/bin/true`");
    assert_eq!(host.stdout, "");
}

/// Data among code, padding, unknown words, far calls, objects, and several symbols at one address.
const AWKWARD: &str = r#"
    .globl start
start:
also_start:
    addi a0, a0, 1
loop:
    beq a0, a1, loop
    bnez a0, 1f
    call other
    tail start
1:  .word 0x12345678
    .half 0x1234
    .byte 1, 2, 3
    .p2align 1
    .insn 4, 0x09f5752b
    .insn 6, 0x12345678051f
    .insn 8, 0x123456780000003f
    .insn 2, 0x8000
    .rept 7
    .insn 2, 0
    .endr
    auipc t1, 0
    addi t1, t1, 4
    jalr 8(t1)
    auipc t1, 0
    sw t1, 0(sp)
    jalr 8(t1)
    jalr 16(zero)
    ret
    .type table, @object
table:
    .word 1, 2, 0x41424344
after:
    j after
    .section .text.other, "ax"
    nop
other:
    j other
    .data
value: .word 1
"#;

#[track_caller]
fn assert_lists_as_llvm(sandbox: &Sandbox, isa: &str, file: &str, options: &[&str]) -> usize {
    let theirs = sandbox.tool("llvm-objdump-22", &[&["-d", file], options].concat());
    let ours = sandbox.tool(ISAKIT, &[&["disasm", isa, file], options].concat());
    for (number, (ours, theirs)) in ours.lines().zip(theirs.lines()).enumerate() {
        assert_eq!(ours, theirs, "line {} of {file} {options:?}", number + 1);
    }
    assert_eq!(ours.lines().count(), theirs.lines().count(), "{file}");
    ours.lines().count()
}

#[test]
#[ignore = "needs llvm-22 and lld-22"]
fn objects_executables_and_libraries_list_as_in_llvm_objdump() {
    for (isa, triple) in [("rv32gc", "-triple=riscv32"), ("rv64gc", "-triple=riscv64")] {
        let sandbox = Sandbox::new();
        sandbox.write("a.s", format!(".attribute arch, \"{isa}\"\n{AWKWARD}"));
        sandbox.tool("llvm-mc-22", &[triple, "-mattr=+c,+d,+m,+a", "-filetype=obj", "a.s", "-o", "a.o"]);
        sandbox.tool("ld.lld-22", &["a.o", "-e", "start", "-o", "a.out"]);
        sandbox.tool("ld.lld-22", &["a.o", "-shared", "-o", "a.so"]);
        sandbox.tool("llvm-objcopy-22", &["--strip-all", "a.so", "stripped.so"]);
        sandbox.tool("llvm-objcopy-22", &["--strip-all", "a.out", "stripped.out"]);
        sandbox.tool("llvm-objcopy-22", &["-N", "$d", "-N", "$x", "a.out", "unmapped.out"]);
        for file in ["a.o", "a.out", "a.so", "stripped.so", "stripped.out", "unmapped.out"] {
            assert!(assert_lists_as_llvm(&sandbox, isa, file, &[]) > 20);
            assert_lists_as_llvm(&sandbox, isa, file, &["-M", "no-aliases"]);
        }
        let other = if isa == "rv32gc" { "rv64gc" } else { "rv32gc" };
        sandbox.isakit(&["disasm", other, "a.o"]).failed().says("`a.o`: it is a").says("-bit ELF file");
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn a_damaged_object_is_listed_or_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.s", AWKWARD);
    sandbox.tool("llvm-mc-22", &["-triple=riscv32", "-mattr=+c", "-filetype=obj", "a.s", "-o", "a.o"]);
    let whole = std::fs::read(sandbox.path("a.o")).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut damaged = whole.clone();
        (0..8).for_each(|_| damaged[rng.usize(4..whole.len())] = rng.choice([0, 1, 0x7f, 0x80, 0xff]).unwrap());
        let run = sandbox.fed(&["disasm", FACTORIAL], damaged);
        assert!(run.status == Some(0) || (run.status == Some(1) && run.stderr.contains("cannot list")), "{run:?}");
    }
}

#[test]
#[ignore = "needs llvm-22 and libstdc++6-riscv64-cross"]
fn the_cpp_library_lists_as_in_llvm_objdump() {
    let lines = assert_lists_as_llvm(&Sandbox::new(), "rv64gc", "/usr/riscv64-linux-gnu/lib/libstdc++.so.6", &[]);
    assert!(lines > 200_000);
}
