//! The tests that are exported for LLVM, run on an LLVM that has the extension already.

use crate::{Run, Sandbox};

/// Some of CORE-V, under LLVM's name for it.
const CORE_V: &str = r#"include "riscv/rv32i.isa"
def FeatureVendorXCValu : RISCVExtension<1, 0, "CORE-V ALU operations">;
def FeatureVendorXCVbi : RISCVExtension<1, 0, "CORE-V immediate branches">;
def HasVendorXCValu : Predicate<"">, AssemblerPredicate<(all_of FeatureVendorXCValu)>;
def HasVendorXCVbi : Predicate<"">, AssemblerPredicate<(all_of FeatureVendorXCVbi)>;
let Predicates = [HasVendorXCValu] in {
  def CLIPR : RVInstR<0b0111010, 3, OPC_CUSTOM_1, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "cv.clipr", "$rd, $rs1, $rs2">;
  def ADDN : RVInstRBase<2, OPC_CUSTOM_2, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, uimm5:$n), "cv.addn", "$rd, $rs1, $rs2, $n"> {
    bits<5> n;
    let Inst{31-25} = {0b00, n};
  }
}
let Predicates = [HasVendorXCVbi] in
def BEQIMM : RVInstB<6, OPC_CUSTOM_0, (outs), (ins GPR:$rs1, simm5:$rs2, simm13_lsb0:$imm12), "cv.beqimm", "$rs1, $rs2, $imm12">;

def cv_alu_clip : RISCVBuiltin<"int(int, int)">;
def int_riscv_cv_alu_clip : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem]>;
def : Pat<(int_riscv_cv_alu_clip GPR:$a, GPR:$b), (CLIPR $a, $b)>;
def cv_alu_addN : RISCVBuiltin<"int(int, int, unsigned)">;
def int_riscv_cv_alu_addN : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty, llvm_i32_ty], [IntrNoMem]>;
def : Pat<(int_riscv_cv_alu_addN GPR:$a, GPR:$b, uimm5:$n), (ADDN $a, $b, $n)>;
"#;

/// The bytes are llvm-mc's.
const GOLDEN: &str = "CV.CLIPR x10, x11, x12 # encoding: [0x2b,0xb5,0xc5,0x74]
cv.addn a0, a1, a2, -1 # error: 0 to 31
";

/// Runs a file's `RUN:` lines as lit does, once `edit` has had its text.
fn lit(sandbox: &Sandbox, name: &str, edit: impl Fn(String) -> String) -> Run {
    // The export steps aside from the names that LLVM has.
    let text = edit(sandbox.read(name).replace("xcorev_cv_", "cv_").replace("xcorev.cv.", "cv."));
    let copy = format!("copy-{name}");
    sandbox.write(&copy, &text);
    let lines: Vec<_> = text.lines().filter_map(|line| Some(line.split_once(" RUN: ")?.1)).collect();
    let script = lines
        .join("\n")
        .replace("%s", &copy)
        .replace("%clang_cc1", "clang -cc1 -I$(clang -print-resource-dir)/include");
    let path = format!("/usr/lib/llvm-22/bin:{}", std::env::var("PATH").unwrap());
    Run::of(sandbox.command("bash", &["-e", "-o", "pipefail", "-c", &script]).env("PATH", path))
}

#[test]
#[ignore = "needs llvm-22, llvm-22-tools and clang-22"]
fn llvm_passes_them_and_fails_them_once_they_are_wrong() {
    let sandbox = Sandbox::new();
    sandbox.write("corev.isa", CORE_V);
    sandbox.write("corev.golden", GOLDEN);
    sandbox.export(&["corev.isa"], "llvm");
    for (name, right, wrong) in [
        ("xcorev-valid.s", "[0x2b,0xb5,0xc5,0x74]\ncv.clipr a0, a1, a2", "[0x2b,0xb5,0xc5,0x75]\ncv.clipr a0, a1, a2"),
        ("xcorev-invalid.s", "cv.addn a0, a1, a2, -1 #", "cv.addn a0, a1, a2, 1 #"),
        ("xcorev-intrinsics.ll", "i32 31)", "i32 30)"),
        ("xcorev-builtins.c", "return __builtin_riscv_cv_alu_clip", "return __builtin_riscv_cv_alu_clipu"),
    ] {
        lit(&sandbox, name, |text| text).passed();
        lit(&sandbox, name, |text| text.replace(right, wrong)).failed();
    }
    let valid = sandbox.read("xcorev-valid.s");
    let (golden, others) = valid.split_once("No golden line").unwrap();
    assert!(golden.contains("cv.clipr") && others.contains("cv.addn") && others.contains("cv.beqimm"), "{valid}");

    sandbox.write("corev.golden", GOLDEN.replace("0x74", "0x76"));
    sandbox.export(&["corev.isa"], "llvm").says("lack 1 golden line that the definitions fail");
    assert!(!sandbox.read("xcorev-valid.s").contains("0x76"));
    let arguments = ["export", "corev.isa", "--format", "llvm", "-o", "."];
    Run::of(sandbox.command(crate::sandbox::ISAKIT, &arguments).env("RUSTC", "/nowhere")).passed().says("needs rustc");
}
