//! Each quick fix turns a slip back into the text that was meant.

use serde_json::{Value, json};

use super::SAMPLE;
use super::editor::{Editor, bytes};

/// The text after the fix with this title, which must be offered at the cursor.
fn fixed(editor: &mut Editor, title: &str) -> String {
    let actions = editor.ask("codeAction", json!({ "context": { "diagnostics": [] } }));
    let action = actions.as_array().unwrap().iter().find(|action| action["title"] == title);
    let action = action.unwrap_or_else(|| panic!("no `{title}` in {actions} for {:?}", editor.diagnostics("mine.isa")));
    assert_eq!(action["kind"], "quickfix");
    let edits: &Vec<Value> = action["edit"]["changes"][editor.uri("mine.isa")].as_array().unwrap();
    let mut text = editor.text().to_owned();
    for edit in edits.iter().rev() {
        text.replace_range(bytes(editor.text(), &edit["range"]), edit["newText"].as_str().unwrap());
    }
    text
}

#[test]
fn slips_are_undone() {
    let mut editor = Editor::new();
    let meant = editor.edit(SAMPLE).text().to_owned();
    for (right, wrong, title) in [
        (": Shift<", ": ‸Shfit<", "Write `Shift`"),
        ("let Extra", "let ‸Extar", "Write `Extra`"),
        ("Extra = 2;", "Extra = 2‸", "Add `;`"),
        ("}\ndef SLIDE", "};‸\ndef SLIDE", "Remove `;`"),
        ("riscv/rv32i.isa", "‸rv32i.isa", "Write `riscv/rv32i.isa`"),
        ("$rs1, $imm12\"", "$rs1, ‸$imm21\"", "Write `imm12`"),
        ("twice(rs1)", "‸twise(rs1)", "Write `twice`"),
        ("= umax(", "= ‸max(", "Write `umax`"),
        ("+ imm12; }]", "+ imm12‸ }]", "Add `;`"),
        ("rs1[7:0]", "rs1[‸0:7]", "Swap `0` and `7`"),
    ] {
        assert_eq!(fixed(editor.show("mine.isa", &meant.replacen(right, wrong, 1)), title), meant);
    }
}

#[test]
fn what_is_missing_is_added() {
    let mut editor = Editor::new();
    let code = |code: &str| format!("defm op : RISCVOpRR<0, 0, OPC_CUSTOM_0, \"op\", [{{ {code} }}]>;");
    let mac = "def MAC : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd_wb), (ins GPR:$rd, GPR:$rs1, GPR:$rs2), \"mac\", \"$rd, $rs1, $rs2\">;";
    let inner = "def ONE : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1), \"one\", \"$rd, $rs1\"> { let rs2 = 1; }";
    for (text, title, part) in [
        (code("rd = (rs1 + 1) >> rs2;"), "Use `ashr`", "rd = ashr((rs1 + 1), rs2);"),
        (code("rd = rs1[7:0];"), "Use `sext`", "rd = sext(rs1[7:0], 32);"),
        (code("rd = rs1 + rs2[3:0];"), "Use `zext`", "rd = rs1 + zext(rs2[3:0], 32);"),
        (code("rd = concat(rs1, rs2);"), "Use `trunc`", "rd = trunc(concat(rs1, rs2), 32);"),
        (mac.to_owned(), "Add `let Constraints = \"$rd = $rd_wb\"`", "let Constraints = \"$rd = $rd_wb\" in\ndef MAC"),
        (format!("{}\n{inner}", code("rd = rs1;")), "Add `let Shadows = [OP]`", "let Shadows = [OP] in\ndef ONE"),
        ("defvar m = MUL;".to_owned(), "Add `include \"riscv/m.isa\"`", ".isa\"\ninclude \"riscv/m.isa\"\ndefvar"),
    ] {
        let text = fixed(editor.edit(&text), title);
        assert!(text.contains(part), "{text}");
        assert_eq!(editor.show("mine.isa", &text).diagnostics("mine.isa"), [""; 0], "{text}");
    }
}

#[test]
fn an_include_is_added_where_it_is_read() {
    let rest = "#ifdef X\ninclude \"a.isa\"\n#endif\n/*\ninclude \"b.isa\"\n*/\ndefvar m = MUL;";
    let mut editor = Editor::new();
    let text = fixed(
        editor.show("mine.isa", &format!("\u{feff}include \"riscv/rv32i.isa\" // Base\n{rest}")),
        "Add `include \"riscv/m.isa\"`",
    );
    assert_eq!(text, format!("\u{feff}include \"riscv/rv32i.isa\" // Base\ninclude \"riscv/m.isa\"\n{rest}"));
}

#[test]
fn no_fix_is_offered_that_could_be_wrong() {
    let mut editor = Editor::new();
    let op = |name: &str, code: &str| format!("defm {name} : RISCVOpRR<0, 0, OPC_CUSTOM_0, \"op\", {code}>;");
    let inner = "foreach i = [1] in def N#i : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1), \"n\", \"$rd, $rs1\"> { let rs2 = i; }";
    for text in [
        op("pasted", "[{ rd = rs1 }] # \">> rs2;\""),
        op("narrow", "[{ rd = rs1[15:0] * rs2[15:0]; }]"),
        op("carry", "[{ rd = rs1 | (rs1[7:0] + rs2[7:0]); }]"),
        op("wide", "[{ rd = rs1; }]") + inner,
    ] {
        assert_eq!(editor.edit(&text).diagnostics("mine.isa").len(), 1, "{text}");
        assert_eq!(editor.ask("codeAction", json!({ "context": { "diagnostics": [] } })), json!([]), "{text}");
    }
}

#[test]
fn a_name_with_another_number_is_no_fix() {
    let mut editor = Editor::new();
    editor.edit("defm op : RISCVOpR<0, 0, OPC_CUSTOM_0, \"op\", [{ rd = rs1 + ‸rs2; }]>;");
    assert_eq!(editor.diagnostics("mine.isa").len(), 1);
    assert_eq!(editor.ask("codeAction", json!({ "context": { "diagnostics": [] } })), json!([]));
}
