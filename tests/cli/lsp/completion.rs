//! Completion and signature help, mostly in statements that are not finished.

use serde_json::json;

use super::SAMPLE;
use super::editor::Editor;

#[test]
fn what_is_offered_fits_the_place() {
    let mut editor = Editor::new();
    editor.sandbox.write("parts/near.isa", "");
    let family = "defm x : RISCVOpRI<1, OPC_CUSTOM_1, \"x\", [{";
    for (end, wanted, unwanted) in [
        ("de", "def defm class", "GPR"),
        ("def X : RV", "RVInstR Shift", "RISCVOpRR GPR IsakitNode"),
        ("defm x : ", "RISCVOpRR", "RVInstR"),
        ("def X : Shift<1, \"x\"> { let ", "Extra Semantics mayLoad", "GPR Shift"),
        ("def X : Shift<1, \"x\"> { bit Own; let O‸ }", "Own", "def"),
        ("let ‸ in def X : Shift<1, \"x\">;", "Extra", "GPR"),
        ("let Constraints = \"\", ", "Semantics", "Extra"),
        ("def X : RVInstR<0, 0, ", "OPC_CUSTOM_0", "GPR ADD"),
        ("def X : RVInstR<0, 0, OPC_CUSTOM_1, (outs GPR:$rd), (ins ", "GPR simm12", "OPC_CUSTOM_0 ADD"),
        ("def X : RVInstR<0, 0, OPC_CUSTOM_1, (outs GPR:$rd), (ins GPR:$r", "rs1 rs2", "imm12"),
        ("def X : RVInstR<0, 0, OPC_CUSTOM_1, (outs GPR:$to), (ins), \"x\", \"$", "to", "GPR"),
        ("def : Pat<(add GPR:$left, 1), (", "SLIDE ADDI", "def"),
        ("def : Pat<(add GPR:$left, 1), (ADDI $", "left", "a"),
        ("class C<int size> { defvar twice = 2; int F = ", "size twice code3", "funct3"),
        ("defvar v = SLIDE.", "Extra", "GPR"),
        ("defvar v = !", "add listsplat", "GPR"),
        ("include \"", "parts/ riscv/zbb.isa", "riscv/zbb.golden mine.isa"),
        ("include \"parts/‸\"", "parts/near.isa", "riscv/zbb.isa"),
        (family, "rd rs1 imm12 twice umax load calls pc XLEN while", "rs2 low GPR"),
        (
            &format!("{family} if rs1[0] {{ let gone = 1; }} for i in 0..4 {{ var t = rs1; rd = ‸ }} }}]>;"),
            "i t rs1",
            "gone",
        ),
        (&format!("{family} trap("), "Illegal", "rs1"),
        ("def : Functions<[{ fn f(a: bits<8>) -> bits<8> { a } fn g(b: bits<8>) -> bits<8> { ", "b f twice", "a"),
        ("def odd : ImmLeaf<i32, [{ I", "Imm umax", "load calls pc"),
        ("// def X : ", "", "Shift"),
    ] {
        let items = editor.edit(&format!("{SAMPLE}{end}")).ask("completion", json!({}));
        let labels: Vec<_> = items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect();
        assert!(wanted.split_whitespace().all(|label| labels.contains(&label)), "{end}: {labels:?}");
        assert!(!unwanted.split(' ').any(|label| labels.contains(&label)), "{end}: {labels:?}");
    }
}

#[test]
fn an_item_replaces_what_has_been_typed_of_it() {
    let mut editor = Editor::new();
    for (end, typed) in [("def X : RVI", "RVI"), ("include \"riscv/z", "riscv/z"), ("def : Pat<(add $abc, $a", "a")] {
        let items = editor.edit(end).ask("completion", json!({}));
        assert_eq!(editor.at(&editor.uri("mine.isa"), &items[0]["textEdit"]["range"]), typed);
    }
}

#[test]
fn signature_help_follows_the_argument() {
    let mut editor = Editor::new();
    for (end, start, active) in [
        ("def X : Shift<", "Shift<bits<3> funct3, string name>", "bits<3> funct3"),
        ("def X : Shift<{0, 1, 1}, ", "Shift<", "string name"),
        ("def X : Shift<name = ", "Shift<", "string name"),
        ("def X : RVInstR<0, 0, OPC_CUSTOM_1, (outs GPR:$a, ‸), (ins)>;", "RVInstR<bits<7> funct7", "dag outs"),
        ("defm x : RISCVOpRR<0, 0, OPC_CUSTOM_1, \"a, b\", ", "RISCVOpRR<", "code semantics = \"\""),
        ("defm x : RISCVOpR<0, 0, OPC_CUSTOM_1, \"x\", [{ rd = sext(twice((rs1)), ", "sext(x, width)", "width"),
        ("defm x : RISCVOpR<0, 0, OPC_CUSTOM_1, \"x\", [{ rd = sext(twice(", "twice(x: bits<32>) ->", "x: bits<32>"),
    ] {
        let help = editor.edit(&format!("{SAMPLE}{end}")).ask("signatureHelp", json!({}));
        let (signature, position) = (&help["signatures"][0], help["activeParameter"].as_u64().expect(end) as usize);
        assert!(signature["label"].as_str().unwrap().starts_with(start), "{help}");
        assert_eq!(signature["parameters"][position]["label"], active);
    }
    assert!(editor.edit("def X : RVInstR<0>").ask("signatureHelp", json!({})).is_null());
}
