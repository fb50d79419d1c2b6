//! The library's part of a backend is compiled once, and the user's part behaves on it as in one crate.

use crate::bench::Bench;
use crate::sandbox::{ISAKIT, Run, Sandbox};

const PLUS: &str = r#"defm plus : RISCVOpRR<0, 0, OPC_CUSTOM_0, "plus", [{ rd = rs1 + rs2; }]>;"#;

#[test]
fn a_base_is_compiled_once_for_all_that_is_built_on_it() {
    let bench = Bench::new();
    let assemble = |file: &str, own: &str, line: &str| {
        let runs = bench.runs();
        bench.0.write(file, format!("include \"riscv/rv32i.isa\"\n{own}\n"));
        bench.0.write("a.s", format!("addi a0, a1, 5\n{line}\n"));
        let mut command = bench.0.command(ISAKIT, &["asm", file, "a.s"]);
        let run = Run::of(command.env("ISAKIT_CACHE_DIR", "cache").env("RUSTC", bench.0.path("counting-rustc")));
        (run.passed().prints("[0x13,0x85,0x55,0x00]"), bench.runs() - runs)
    };
    let (run, runs) = assemble("a.isa", PLUS, "plus a0, a1, a2");
    assert_eq!((run.prints("[0x0b,0x85,0xc5,0x00]").stderr.as_str(), runs), ("", 2));

    // Another file, with another encoding, `State`, a helper and a Pat of its own.
    let own = r#"def Sum : State<32, 4>;
        def : Functions<[{ fn twice(x: bits<32>) -> bits<32> { x + x } }]>;
        defm plus : RISCVOpRR<1, 0, OPC_CUSTOM_0, "plus", [{ rd = twice(rs1) + rs2; }]>;
        defm keep : RISCVOpR<2, 0, OPC_CUSTOM_0, "keep", [{ rd = Sum[0]; Sum[0] = rs1; }]>;
        def : Pat<(add (shl GPR:$a, 1), GPR:$b), (PLUS $a, $b)>;"#;
    let (run, runs) = assemble("b.isa", own, "plus a0, a1, a2");
    run.prints("[0x0b,0x85,0xc5,0x02]");
    assert_eq!((runs, bench.entries("base").len()), (1, 1));

    let base = &bench.entries("base")[0];
    let mut content = std::fs::read(base).unwrap();
    let middle = content.len() / 2;
    content[middle] ^= 1;
    std::fs::write(base, content).unwrap();
    assert_eq!(assemble("c.isa", PLUS, "").1, 2, "a damaged base is built again");
}

/// Each of these changes what an instruction of the library does, or how it is written.
#[test]
fn what_the_user_adds_to_the_librarys_instructions_holds() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mine.isa",
        r#"include "riscv/rv32imac.isa"
        def HINT : RVInstI<0b110, OPC_OP_IMM, (outs), (ins GPR:$rs1), "hint", "$rs1"> {
          let rd = 0;
          let imm12 = 7;
        }
        def : InstAlias<"double $rd, $rs", (ADD GPR:$rd, GPR:$rs, GPR:$rs)>;"#,
    );
    // The words are llvm-mc's for `ori zero, a0, 7`, `ori zero, a0, 8` and `add a0, a1, a1`.
    let listing = sandbox.fed(&["disasm", "mine.isa", "--hex"], "13 60 75 00  13 60 85 00  33 85 b5 00").passed();
    listing.prints("hint\ta0").prints("ori\tzero, a0, 8").prints("double\ta0, a1");
    sandbox.fed(&["asm", "mine.isa"], "ori zero, a0, 7").failed().says("hint");
}
