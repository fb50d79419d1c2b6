//! What `isakit verify` proves of Pats, what it only tests, and what it remembers.

use crate::sandbox::{ISAKIT, Run, Sandbox};

/// A 16-bit machine, so that a backend is quick to build.
const MACHINE: &str = r##"
include "isakit/core.isa"
def Small : Target<16, 2>;
foreach i = 0...3 in def R#i : Register<"r"#i> { let HWEncoding = i; }
def Reg : RegisterClass<"Small", [i16], 16, (sequence "R%u", 0, 3)>;
class Op<bits<10> op, code semantics> : Instruction {
  let OutOperandList = (outs Reg:$rd);
  let InOperandList = (ins Reg:$rs, Reg:$rt);
  let AsmString = NAME # " $rd, $rs, $rt";
  let Semantics = semantics;
  bits<2> rd;
  bits<2> rs;
  bits<2> rt;
  bits<16> Inst = {op, rd, rs, rt};
}
"##;

fn with(pats: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("my.isa", format!("{MACHINE}{pats}"));
    sandbox
}

fn isakit(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    Run::of(sandbox.command(ISAKIT, arguments).env("ISAKIT_CACHE_DIR", sandbox.path("cache")))
}

/// The loop outlasts its unrolling, so no solver sees past it.
fn counting(value: &str) -> String {
    format!(
        "var n: bits<16> = 0; if rs * 3 == 0x36a5 && rt * 5 == 0x1db {{ while n != 200 {{ n = n + 1; }} }} rd = {value};"
    )
}

#[test]
fn a_pat_that_stays_open_is_named_and_never_called_proved() {
    let sandbox = with(&format!(
        "def add2 : Op<0, [{{ rd = rs + rt; }}]>;\ndef : Pat<(add Reg:$a, Reg:$b), (add2 $b, $a)>;\n\
         def slow : Op<1, [{{ {} }}]>;\ndef : Pat<(xor Reg:$a, Reg:$b), (slow $a, $b)>;\n\
         def : Pat<(xor Reg:$a, 0), (slow $a, (add2 (slow $a, $a), (slow $a, $a)))>;\n",
        counting("rs ^ rt")
    ));
    // The last has 16 bits of input, and all are run.
    isakit(&sandbox, &["verify", "my.isa"]).passed().prints(
        "my.isa: 2 Pats proved; 1 Pat only tested\n  my.isa:19: `(xor $a, $b)` to `(slow $a, $b)` was only tested",
    );
}

#[test]
fn an_edit_proves_only_what_it_has_changed() {
    let pats = |last: &str| {
        format!(
            "def add2 : Op<0, [{{ rd = rs + rt; }}]>;\ndef : Pat<(add Reg:$a, Reg:$b), (add2 $b, $a)>;\n\
             def or2 : Op<1, [{{ rd = {last}; }}]>;\ndef : Pat<(or Reg:$a, Reg:$b), (or2 $a, $b)>;\n"
        )
    };
    let sandbox = with(&pats("rs | rt"));
    let proofs = || glob::glob(sandbox.path("cache/*/*.proof").to_str().unwrap()).unwrap().count();
    isakit(&sandbox, &["verify", "my.isa"]).passed().prints("2 Pats proved");
    assert_eq!(proofs(), 2);
    sandbox.write("my.isa", format!("{MACHINE}def Unused : State<8>;\n{}", pats("(rs ^ rt) + (rs & rt)")));
    isakit(&sandbox, &["verify", "my.isa"]).passed().prints("2 Pats proved");
    assert_eq!(proofs(), 3);
    sandbox.write("my.isa", format!("{MACHINE}{}", pats("rs ^ rt")));
    isakit(&sandbox, &["verify", "my.isa"]).failed().prints("1 Pat proved; 1 Pat failed");
}

#[test]
fn thorough_runs_every_input_and_what_it_refutes_stays_refuted() {
    // The one input that loops is wrong, and no constant gives it away.
    let sandbox = with(&format!(
        "def slow : Op<0, [{{ {} }}]>;\ndef : Pat<(xor Reg:$a, Reg:$b), (slow $a, $b)>;\n",
        counting("(rs ^ rt) + n")
    ));
    isakit(&sandbox, &["verify", "my.isa"]).passed().prints("1 Pat only tested");
    isakit(&sandbox, &["verify", "my.isa", "--thorough"]).failed().says("with $a = 4663 (0x1237) and $b = 95 (0x5f)");
    isakit(&sandbox, &["verify", "my.isa"]).failed().says("with $a = 4663 (0x1237) and $b = 95 (0x5f)");
}

#[test]
fn queries_are_written_with_their_verdicts_and_old_ones_removed() {
    let pats = "def add2 : Op<0, [{ rd = rs + rt; }]>;\ndef : Pat<(add Reg:$a, Reg:$b), (add2 $a, $b)>;\n";
    let sandbox = with(&format!("{pats}def : Pat<(sub Reg:$a, Reg:$b), (add2 $a, $b)>;\n"));
    sandbox.write("smt/mine.smt2", "(check-sat)");
    sandbox.isakit(&["verify", "my.isa", "--dump-smt", "smt"]).failed().prints("smt: 2 files written");
    assert!(sandbox.read("smt/pat-0001.smt2").contains("(set-info :status unsat)"));
    assert!(sandbox.read("smt/pat-0002.smt2").contains("(set-info :status sat)"));
    sandbox.write("my.isa", format!("{MACHINE}{pats}"));
    sandbox.isakit(&["verify", "my.isa", "--dump-smt", "smt"]).passed().prints("1 removed");
    assert_eq!(sandbox.read("smt/mine.smt2"), "(check-sat)");
}

#[test]
fn a_compressed_instruction_must_round_and_raise_flags_as_the_wide_one_does() {
    let machine = |wide: &str, narrow: &str| {
        format!(
            r#"include "riscv/rv32gc.isa"
def WIDE : RVInstR<0, 0, OPC_CUSTOM_0, (outs FPR32:$rd), (ins FPR32:$rs1, FPR32:$rs2), "wide", "$rd, $rs1, $rs2"> {{
  let Semantics = [{{ {wide} }}];
}}
def NARROW : RVInst16<(outs FPR32C:$rd_wb), (ins FPR32C:$rd, FPR32C:$rs), "narrow", "$rd, $rs", [], InstFormatOther> {{
  bits<3> rd;
  bits<3> rs;
  let Constraints = "$rd = $rd_wb";
  let Inst = {{0b100111, rd, 0b11, rs, 0b01}};
  let Semantics = [{{ {narrow} }}];
}}
def : CompressPat<(WIDE FPR32C:$a, FPR32C:$a, FPR32C:$b), (NARROW FPR32C:$a, FPR32C:$b)>;
"#
        )
    };
    let verify = |wide, narrow| {
        let sandbox = Sandbox::new();
        sandbox.write("my.isa", machine(wide, narrow));
        sandbox.isakit(&["verify", "my.isa"])
    };
    verify("rd = fadd(rs1, rs2);", "rd_wb = fadd(rd, rs);").passed().prints("1 CompressPat proved");
    verify("rd = fadd(rs1, rs2);", "rd_wb = fadd(rd, rs, 0);").failed().says("isakit_frm = ");
    verify("rd = rs1; if flt(rs1, rs2) { rd = rs1; }", "rd_wb = rd;").failed().says("isakit_fflags");
}
