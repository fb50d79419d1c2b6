//! Names and strings stay text in every format.

use crate::llvm::{stand_in, tblgen};
use crate::{COMPILERS, Sandbox};

const NAME: &str = r#"<script>a("x")</script> */ 'b' {{ 7*7 }} }] \"#;
const FILE: &str = "<script> \"it's\" {{ 7*7 }} *.isa";

const DEFINITIONS: &str = r##"include "riscv/rv32i.isa"
defvar odd = "<script>a(\"x\")</script> */ 'b' {{ 7*7 }} }] \\";
def !cast<string>(odd # " state") : State<8>;
def !cast<string>(odd # " type") : RISCVUImmOp<12>;
defvar type = !cast<ImmediateOperand>(odd # " type");
def : NamedValue<type, "<script>*/'{{", 1>;
def !cast<string>(odd) : RVInstI<0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, type:$imm12), "a<script>*/'",
                                 "$rd, \"$rs1\" */ \\{\\{ $imm12 \\}\\} <script>"> {
  let Semantics = [{ rd = rs1; // <script> */ "quoted" {{ 7*7 }}
  }];
}
def odd_call : RISCVBuiltin<"int(int, int)">;
def int_riscv_odd_call : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem]>;
def : Pat<(int_riscv_odd_call GPR:$a, type:$k), (!cast<Instruction>(odd) $a, $k)>;
def PLAIN : RVInstI<1, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12), "plain", "$rd, $rs1, $imm12">;
def !cast<string>(odd # " pragma") : LoopPragma<["odd pragma"], (args)> { let Metadata = "odd"; }
"##;

fn definitions() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, DEFINITIONS);
    sandbox
}

#[test]
fn in_html_markdown_and_json() {
    let sandbox = definitions();
    sandbox.export(&[FILE], "html,json,llvm");
    let [page, json, readme] = [".html", ".json", ".md"].map(|end| sandbox.read(&sandbox.file("", end)));
    assert!([&page, &json, &readme].iter().all(|text| !text.contains("<script")));
    assert!(page.contains("&lt;script&gt;a(&quot;x&quot;)&lt;&#x2F;script&gt; *&#x2F; &#x27;b&#x27; {{ 7*7 }}"));
    assert!(readme.contains("&#60;script&#62;"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["instructions"][0]["name"], NAME);
}

#[test]
#[ignore = "needs GCC for RISC-V, clang-19 and clang-22"]
fn in_c_and_assembly() {
    let sandbox = definitions();
    sandbox.export(&[FILE], "c-header").says("gets no assembler macro");
    let include = format!("#include \"{}\"\n", sandbox.file("", ".h"));
    sandbox.write("call.c", format!("{include}int f(int a) {{ return __builtin_riscv_odd_call(a, 1); }}\n"));
    sandbox.write("line.S", format!("{include}plain a0, a1, 1\n"));
    for compiler in COMPILERS {
        sandbox
            .compile(compiler, &["-march=rv32i", "-mabi=ilp32", "-Wall", "-Werror", "-c", "call.c", "line.S"])
            .passed();
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn in_tablegen() {
    let definitions = definitions();
    let sandbox = stand_in(&[definitions.path(FILE).to_str().unwrap()]);
    sandbox.isakit(&["check", &sandbox.file("Semantics-", ".isa")]).passed().prints("2 instructions");
    let writer = tblgen(&sandbox, "-gen-asm-writer");
    assert!(writer.contains("a<script>*/'") && writer.contains("*/ {{ "), "{writer}");
}
