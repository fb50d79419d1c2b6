//! A `.td` file in the vocabulary of LLVM's RISC-V backend, held against llvm-mc.

use serde_json::Value;

use crate::sandbox::Sandbox;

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
