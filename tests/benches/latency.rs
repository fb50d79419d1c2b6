//! How long a user waits: from an edit to a finished `verify`, and for `asm` on a cached backend. Both on RV64GC.

use crate::measure::{Bench, compare, cost};
use crate::records::{PEER, tblgen};

/// One instruction whose bits, mnemonic and operands all change with `edit`, so that no cache entry fits.
fn write_definitions(bench: &Bench, edit: u32) {
    let (kind, operands, rs2) = if edit.is_multiple_of(2) { ("RR", ", a2", 12) } else { ("R", "", 0) };
    let definition = format!("defm op{edit} : RISCVOp{kind}<{edit}, 0, OPC_CUSTOM_0, \"op{edit}\">;");
    bench.write("mine.isa", format!("include \"riscv/rv64gc.isa\"\n{definition}\n"));
    let word: u32 = (edit << 25) | (rs2 << 20) | (11 << 15) | (10 << 7) | 0x0b;
    let bytes = word.to_le_bytes().map(|byte| format!("{byte:#04x}")).join(",");
    bench.write("mine.golden", format!("op{edit} a0, a1{operands} # encoding: [{bytes}]\n"));
}

pub fn edit() {
    let bench = Bench::new();
    write_definitions(&bench, 0);
    println!("  verify, empty cache: {}", cost(&mut bench.isakit(&["verify", "mine.isa"])));
    let mut edits = 1..;
    compare(
        7,
        ["verify after an edit", PEER],
        || {
            write_definitions(&bench, edits.next().unwrap());
            cost(&mut bench.isakit(&["verify", "mine.isa"]))
        },
        || tblgen(&bench),
    );
}

pub fn asm() {
    let bench = Bench::new();
    write_definitions(&bench, 0);
    bench.write("line.s", "addi a0, a1, 5\n");
    let ours = || cost(&mut bench.isakit(&["asm", "mine.isa", "line.s"]));
    ours();
    let peer = || cost(&mut bench.command("llvm-mc-22", &["-triple=riscv64", "-show-encoding", "line.s"]));
    compare(31, ["asm, cached", "llvm-mc"], ours, peer);
}
