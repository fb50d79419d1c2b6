//! Messages as one types and on saving, and which file a text is checked through.

use super::SAMPLE;
use super::editor::{BASE, Editor};
use crate::sandbox::Sandbox;

const TWICE: &str = "defm twice : RISCVOpR<0, 0, OPC_CUSTOM_0, \"twice\", [{ rd = rs1 + rs1; }]>;\n";

#[track_caller]
fn assert_start(found: &[String], starts: &[&str]) {
    let fits = found.len() == starts.len() && found.iter().zip(starts).all(|(it, start)| it.starts_with(start));
    assert!(fits, "{found:#?}");
}

#[test]
fn they_come_and_go_with_unsaved_text() {
    let mut editor = Editor::new();
    assert_start(&editor.edit(SAMPLE).diagnostics("mine.isa"), &[]);
    // The comment before the name has characters of two and of four bytes.
    let found = editor.edit(&SAMPLE.replace("twice(rs1)", "twice(rs9)")).diagnostics("mine.isa");
    assert_eq!(found, ["rs9: unknown name `rs9`\nhelp: did you mean `rs1`?"]);
    let windows = format!("{BASE}{SAMPLE}").replace("+ low", "+ lov").replace('\n', "\r\n");
    assert_start(&editor.show("mine.isa", &windows).diagnostics("mine.isa"), &["lov: unknown name"]);
    editor.close("mine.isa");
    assert_start(
        &editor.show("untitled:1", &format!("{BASE}def X : Nothing;")).diagnostics("untitled:1"),
        &["Nothing"],
    );
    assert_start(&editor.diagnostics("mine.isa"), &[]);
}

#[test]
fn an_error_in_an_operand_or_a_pat_is_at_its_token() {
    let mut editor = Editor::new();
    for (right, wrong, start) in [
        ("(GAP $a, $b)", "(GAP $a, $c)", "$c: `$c` is in the result of this Pat"),
        ("(GAP $a, $b)", "(GAP $a)", "GAP: `GAP` takes 2 operands"),
        ("(GAP $a, $b)", "(GAP $a, (SLIDE $b, 5000))", "5000: `5000` cannot fill `$imm12`"),
        ("(GAP $a, $b)", "(GAP $a, $a)", "GPR:$b: the result of this Pat does not use `$b`"),
        ("(umin $a, $b)", "(umin $a)", "umin: `umin` takes 2 operands"),
        ("(umin $a, $b)", "(ADD $a, $b)", "ADD: `ADD` is an instruction"),
        ("GPR:$b", "X1:$b", "X1:$b: `X1` cannot be matched"),
        ("simm12:$imm12", "X1:$imm12", "X1: the `InOperandList` of `SLIDE` has `X1`"),
        ("simm12:$imm12", "simm12:$rs1", "$rs1: `SLIDE` has two operands called `$rs1`"),
        ("$rs1, $imm12\"", "$rs1, $imm13\"", "$imm13: the syntax of `SLIDE` names `$imm13`"),
        ("let Extra = 2;", "let InOperandList = (ins GPR:$rs1, uimm20:$imm12);", "$imm12: bits"),
        ("let Extra = 2;", "let Constraints = \"$rd = $rs7\";", "$rd = $rs7: the constraint"),
    ] {
        assert_start(&editor.edit(&SAMPLE.replacen(right, wrong, 1)).diagnostics("mine.isa"), &[start]);
    }
    for (text, start) in [
        ("def low : RISCVUImmOp<5> { let Min = -1; }", "Min: the `Min` of `low`"),
        ("def Two : LoopPragma<[\"acme two\"], (args Object:$a, uimm5:$a)>;", "$a: two arguments"),
        ("def Reg : LoopPragma<[\"acme reg\"], (args GPR:$r)>;", "GPR: `$r` has no type"),
        ("def : CompressPat<(ADD GPR:$a, GPR:$b, GPR:$c), (ADDI GPR:$a, GPR:$b, 0)>;", "$c: `$c` is not an operand"),
        ("def : MnemonicAlias<\"plus\", \"addd\">;", "addd: no instruction"),
    ] {
        assert_start(&editor.edit(text).diagnostics("mine.isa"), &[start]);
    }
}

#[test]
fn an_included_file_is_checked_through_its_includer() {
    let mut editor = Editor::new();
    editor
        .sandbox
        .write("top.isa", format!("{BASE}include \"parts/middle.isa\"\ndef : Pat<(shl GPR:$a, 1), (TWICE $a)>;"));
    editor.sandbox.write("parts/middle.isa", "include \"part.isa\"");
    editor.sandbox.write("parts/part.isa", TWICE);
    assert_start(&editor.show("parts/part.isa", TWICE).diagnostics("parts/part.isa"), &[]);
    // The unsaved text counts, and what it breaks shows in a file that is not open.
    editor.show("parts/part.isa", &TWICE.replace("defm twice", "defm doubled").replace("+ rs1", "+ rs2"));
    assert_start(&editor.diagnostics("parts/part.isa"), &["rs2: unknown name"]);
    assert_start(&editor.diagnostics("top.isa"), &["TWICE: unknown name"]);
    assert_start(&editor.show("parts/part.isa", TWICE).diagnostics("top.isa"), &[]);
    // An includer that stops before the `include` leaves no errors in the part.
    assert_start(
        &editor.show("top.isa", &format!("{BASE}/*\ninclude \"parts/middle.isa\"")).diagnostics("parts/part.isa"),
        &[],
    );

    editor.sandbox.write("real/lib.isa", TWICE);
    editor.sandbox.write("linked/top.isa", format!("{BASE}include \"link.isa\""));
    editor.sandbox.tool("ln", &["-s", "../real/lib.isa", "linked/link.isa"]);
    assert_start(&editor.show("linked/link.isa", TWICE).diagnostics("linked/link.isa"), &[]);
}

#[test]
fn includes_may_be_unsaved_or_change_on_disk_and_options_hold() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/far.isa", "#ifdef WIDE\ndefvar width = 9;\n#endif\n");
    let mut editor = Editor::with(sandbox, &["-I", "lib", "-D", "WIDE"]);
    editor.edit("include \"far.isa\"\ninclude \"new.isa\"\ndef acc : State<!add(width, more)>;");
    assert_start(&editor.diagnostics("mine.isa"), &["\"new.isa\": cannot find"]);
    assert_start(&editor.show("new.isa", "defvar more = 1;").diagnostics("mine.isa"), &[]);
    editor.sandbox.write("lib/far.isa", "");
    assert_start(&editor.diagnostics("mine.isa"), &["width: unknown name"]);
}

#[test]
fn saving_shows_failed_golden_lines_and_wrong_pats() {
    let mut editor = Editor::with(Sandbox::with_starter(), &[]);
    let right = editor.sandbox.read("mac/mac.isa");
    let wrong = format!("{right}def : Pat<(xor GPR:$a, GPR:$b), (ABSDIFF $a, $b)>;\n");
    let golden = editor.sandbox.read("mac/mac.golden");
    editor.sandbox.write("mac/mac.golden", golden.replace("[0x0b,0x85,0xc5,0x02]", "[0x0b,0x85,0xc5,0x04]"));
    assert_start(&editor.show("mac/mac.isa", &wrong).diagnostics("mac/mac.isa"), &[]);
    editor.save("mac/mac.isa");
    let found = editor.await_diagnostics("mac/mac.isa", |found| !found.is_empty());
    assert_start(&found, &["absdiff: `absdiff a0, a1, a2`", "def: the two sides of this Pat give different results"]);
    let lines = editor.diagnostics("mac/mac.golden");
    assert!(lines.len() == 1 && lines[0].contains("0x04c5850b"), "{lines:?}");

    // An edit takes away those in its own file, and saving the golden file verifies again.
    assert_start(&editor.show("mac/mac.isa", &right).diagnostics("mac/mac.isa"), &[]);
    assert_eq!(editor.diagnostics("mac/mac.golden").len(), 1);
    editor.sandbox.write("mac/mac.isa", &right);
    editor.show("mac/mac.golden", &golden.replace("a0=7", "a0=8")).save("mac/mac.golden");
    let found = editor.await_diagnostics("mac/mac.golden", |found| !found.is_empty());
    assert!(found.len() == 1 && found[0].contains("a0"), "{found:?}");
    assert!(editor.ask("hover", serde_json::json!({})).is_null());
}
