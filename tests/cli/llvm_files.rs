//! A `.td` file in the vocabulary of LLVM's RISC-V backend, held against llvm-mc.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

const SAMPLER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/llvm/sampler.isa");
const ATTRIBUTES: &str = "-mattr=+a,+zca,+zicond,+zbkb,+zabha,+zalasr,+zkne,+xventanacondops,+xcvalu,+xcvmem,+xcvbi,+xandesperf,+xmipslsp,+xwchc";

fn hex(value: &Value) -> u64 {
    u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap()
}

fn squeezed(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn llvm_mc_gives_each_words_text_the_same_word_and_text() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    sandbox.isakit(&["export", SAMPLER, "--format", "json", "-o", "."]).passed();
    let json: Value = serde_json::from_str(&sandbox.read("sampler.json")).unwrap();
    let (instructions, mut words) = (json["instructions"].as_array().unwrap(), Vec::new());
    assert_eq!(instructions.len(), 16);
    for instruction in instructions {
        for noise in [0, u64::MAX].into_iter().chain((0..30).map(|_| random.u64(..))) {
            let word = hex(&instruction["match"]) | (noise & !hex(&instruction["mask"]));
            let bytes = word.to_le_bytes().map(|byte| format!("{byte:#04x}"));
            words.push(bytes[..instruction["size"].as_u64().unwrap() as usize].join(","));
        }
    }
    let text = sandbox.fed(&["disasm", SAMPLER, "--hex", "-M", "no-aliases"], words.join("\n")).passed().stdout;
    sandbox.write("all.s", text.clone() + "lh.aq a0, 0(a1)\n");
    let golden =
        sandbox.tool("llvm-mc-22", &["-triple=riscv32", ATTRIBUTES, "-M", "no-aliases", "-show-encoding", "all.s"]);
    let theirs: Vec<_> = golden.lines().filter(|line| line.contains("encoding:")).map(squeezed).collect();
    assert_eq!((text.lines().count(), theirs.len()), (words.len(), words.len() + 1));
    for ((line, word), theirs) in text.lines().zip(&words).zip(&theirs) {
        assert_eq!(&squeezed(&format!("{line} # encoding: [{word}]")), theirs);
    }
    let other_spelling = theirs[words.len()].replace(" (a1)", " 0(a1)");
    let run = sandbox.fed(&["verify", SAMPLER, "-"], format!("{golden}{other_spelling}\n")).passed();
    run.prints(&format!("{} golden lines passed", theirs.len() + 1)).prints("5 Pats proved");
}

#[test]
fn what_cannot_be_read_is_listed() {
    let run = Sandbox::new().isakit(&["check", "--deny-warnings", SAMPLER]).passed();
    let run = run.prints("16 instructions, 0 builtins and 6 patterns").says("`WIDE_ROUND` is left out");
    run.says("`PseudoClampTwice`").says("`riscv_twice`").says("`extloadi8`").says("`RISCVMatInt::getIntMatCost`");
}

/// Checks a `.td` file, whose `Op` takes a function code, a class and a mnemonic. `after` follows its `include`.
fn check(records: &str, after: &str) -> Run {
    let sandbox = Sandbox::new();
    let class = r#"class Op<int code_, DAGOperand source, string name>
        : RVInstR<code_, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, source:$rs2), name, "$rd, $rs1, $rs2">;"#;
    sandbox.write("Own.td", format!("{class}\n{records}"));
    let includes = ["riscv/rv32imac.isa", "llvm/riscv.isa", "Own.td"].map(|file| format!("include \"{file}\"\n"));
    sandbox.write("own.isa", includes.concat() + after);
    sandbox.isakit(&["check", "own.isa"])
}

#[test]
fn a_line_that_llvm_may_give_to_another_instruction_is_an_error() {
    let [whole, part] = [r#"def WHOLE : Op<0, GPR, "go">;"#, r#"def PART : Op<1, GPRC, "go">;"#];
    check(&[part, whole].concat(), "").passed();
    check(&[whole, r#"def NUMBER : Op<1, uimm5, "go">;"#].concat(), "").passed();
    check(&[whole, part].concat(), "").failed().says("a line can be both `WHOLE` and `PART`");
    check(&[whole, part].concat(), "def : Amend<PART> { let ParsedInOrder = true; }").passed();
    check(&[whole, r#"def B : Op<1, GPR, "b">; def : MnemonicAlias<"go", "b">;"#].concat(), "")
        .failed()
        .says("takes every line");
}

#[test]
fn a_declared_predicate_fails_where_its_code_or_its_features_say() {
    for (predicate, count) in [
        (r#"Predicate<"!Subtarget->hasVendorXAcme()">"#, 0),
        (r#"Predicate<"Subtarget->getXLen() == 64">"#, 0),
        (r#"Predicate<"Subtarget->getXLen() != 64 && Subtarget->hasVendorXAcme()">"#, 1),
        (r#"Predicate<"">, AssemblerPredicate<(all_of Feature64Bit)>"#, 0),
        (r#"Predicate<"">, AssemblerPredicate<(all_of (not Feature64Bit))>"#, 1),
    ] {
        let records = format!(
            r#"def HasVendorXAcme : Predicate<"">; def Own : {predicate}; let Predicates = [Own] in def A : Op<0, GPR, "a">;"#
        );
        check(&records, "").passed().prints(&format!("own.isa: {count} instruction"));
    }
}

#[test]
#[ignore = "needs llvm-22-dev"]
fn llvms_own_intrinsics_load() {
    let sandbox = Sandbox::new();
    let text = r#"include "riscv/rv32imac.isa"
        include "llvm/riscv.isa"
        include "llvm/IR/IntrinsicsRISCVXCV.td"
        def MAC : RVInstR4<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, GPR:$rs3), "mac", "$rd, $rs1, $rs2, $rs3">;
        def : Pat<(int_riscv_cv_mac_mac GPR:$a, GPR:$b, GPR:$c), (MAC $a, $b, $c)>;
        def cv_mac_mac : RISCVBuiltin<"int(int, int, int)">;"#;
    sandbox.write("own.isa", text);
    sandbox.isakit(&["check", "-I/usr/include/llvm-22", "own.isa"]).passed().prints("1 builtin and 1 pattern");
}
