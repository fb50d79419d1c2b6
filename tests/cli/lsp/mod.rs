//! The language server, over the protocol and in a real editor.

mod completion;
mod connection;
mod diagnostics;
mod editor;
mod fixes;
mod names;
mod neovim;
mod protocol;
mod typing;

/// One of each thing that can be named. Its instructions are in custom-0.
const SAMPLE: &str = r#"
// Counts the calls.
def calls : State<8>;
def : Functions<[{
  // Doubles it.
  fn twice(x: bits<32>) -> bits<32> { x + x }
}]>;
defvar code3 = 0b011;
class Shift<bits<3> funct3, string name>
    : RVInstI<funct3, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12), name, "$rd, $rs1, $imm12"> {
  int Extra = 0;
}
def SLIDE : Shift<code3, "slide"> {
  let Extra = 2;
  let Semantics = /*é😀*/ [{ let low = rs1[7:0]; calls = calls + low; rd = twice(rs1) + imm12; }];
}
defm gap : RISCVOpRR<1, 0b000, OPC_CUSTOM_0, "gap", [{ rd = umax(rs1, rs2) - umin(rs1, rs2); }]>;
def : Pat<(sub (umax GPR:$a, GPR:$b), (umin $a, $b)), (GAP $a, $b)>;
"#;
