//! The RoCC format derives bits 14 to 12 from the operands.

use crate::words::vectors;
use crate::workspace::{Workspace, complaints, stdout};

fn workspace(instructions: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("rocc.isa", format!("include \"riscv/rv64i.isa\"\ninclude \"riscv/rocc.isa\"\n{instructions}"));
    workspace
}

#[test]
fn the_flags_say_which_fields_are_registers_of_the_core() {
    let workspace = workspace(
        r#"
        def PUT   : RVInstRoCC<0, OPC_CUSTOM_0, (outs), (ins GPR:$rs1, GPR:$rs2), "put", "$rs1, $rs2">;
        def SWAP  : RVInstRoCC<0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "swap", "$rd, $rs1, $rs2">;
        def READ  : RVInstRoCC<1, OPC_CUSTOM_0, (outs GPR:$rd), (ins uimm5:$rs2), "read", "$rd, $rs2">;
        def LOAD  : RVInstRoCC<2, OPC_CUSTOM_1, (outs), (ins uimm5:$rd, GPRMem:$rs1), "load", "$rd, (${rs1})">;
        def FLUSH : RVInstRoCC<3, OPC_CUSTOM_0, (outs), (ins), "flush", "">;
        "#,
    );
    workspace.write("rocc.s", "put a0, a1\nswap a0, a0, a1\nread a0, 3\nload 2, (a0)\nflush\n");
    let assembled = stdout(&mut workspace.isakit(&["asm", "--deny-warnings", "rocc.isa", "rocc.s"]));
    let words: Vec<_> = vectors(&assembled).map(|it| u32::from_le_bytes(it.word.0.try_into().unwrap())).collect();
    assert_eq!(words, [0x00b5_300b, 0x00b5_750b, 0x0230_450b, 0x0405_212b, 0x0600_000b]);
}

#[test]
fn operands_that_the_interface_cannot_carry_are_errors() {
    for (operands, message) in [
        ("(outs GPR:$out), (ins)", "at most one register"),
        ("(outs), (ins GPR:$rd)", "cannot read `$rd`"),
        ("(outs), (ins FPR32:$rs1)", "a RoCC register is a `GPR`"),
    ] {
        let workspace = workspace(&format!("def BAD : RVInstRoCC<0, OPC_CUSTOM_0, {operands}, \"bad\", \"\">;"));
        let report = complaints(&mut workspace.isakit(&["check", "rocc.isa"]));
        assert!(report.contains(message) && report.contains("rocc.isa:3:"), "{report}");
    }
}
