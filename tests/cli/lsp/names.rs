//! Definitions, references, the outline, hover and highlighting.

use serde_json::{Value, json};

use super::SAMPLE;
use super::editor::Editor;

fn definitions(editor: &mut Editor, marked: &str) -> Vec<String> {
    let found = editor.go(marked).ask("definition", json!({}));
    editor.places(&found)
}

fn hover(editor: &mut Editor, marked: &str) -> String {
    editor.go(marked).ask("hover", json!({}))["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_name_leads_to_its_declaration() {
    let mut editor = Editor::new();
    editor.edit(SAMPLE);
    for (marked, place) in [
        (": Sh‸ift<", "mine.isa: class «Shift»<"),
        ("Shift<‸code3", "mine.isa: defvar «code3»"),
        ("RVInstI<funct3‸,", "bits<3> «funct3»"),
        ("let ‸Extra", "mine.isa: int «Extra» = 0;"),
        ("(‸GAP", "mine.isa: defm «gap»"),
        ("(GAP $a, ‸$b", "GPR:«$b»"),
        ("\"$rd, ‸$rs1", "(ins GPR:«$rs1»"),
        ("+ ‸imm12", "simm12:«$imm12»"),
        ("+ ‸low", "let «low»"),
        ("{ ‸x + x", "twice(«x»"),
        ("= ‸twice(", "fn «twice»"),
        ("= ‸calls +", "def «calls»"),
        (": ‸RVInstI", "class «RVInstI»<"),
        (": ‸RISCVOpRR", "builtins.isa: multiclass «RISCVOpRR»"),
        ("let ‸Semantics", "code «Semantics»"),
        ("‸simm12", "def «simm#width»"),
        ("umax(‸rs1", "builtins.isa: defvar inputs = (ins GPR:«$rs1»"),
        ("riscv/‸rv32i", "rv32i.isa: «»"),
    ] {
        let found = definitions(&mut editor, marked);
        assert!(found.len() == 1 && found[0].contains(place), "{marked}: {found:?}");
    }
}

#[test]
fn a_file_of_the_library_opens_and_leads_on() {
    let mut editor = Editor::new();
    let found = editor.edit(SAMPLE).go(": ‸RISCVOpRR").ask("definition", json!({}));
    let uri = found[0]["uri"].as_str().unwrap();
    let text = editor.content(uri);
    assert_eq!(text, include_str!("../../../defs/riscv/base/builtins.isa"));
    assert_eq!(editor.show(uri, &text).diagnostics(uri), [""; 0]);
    assert!(definitions(&mut editor, ": ‸RVInstR<")[0].contains("class «RVInstR»"));
}

#[test]
fn names_are_known_in_a_file_that_is_half_typed() {
    let mut editor = Editor::new();
    for end in ["def X : Shift<code3, \"x", "def X : Shift<code3, \"x\"> { let Semantics = [{", "def X : Shift<code3,"]
    {
        editor.edit(&format!("{SAMPLE}{end}"));
        assert!(definitions(&mut editor, "X : ‸Shift")[0].contains("class «Shift»"));
        assert!(hover(&mut editor, "def ‸SLIDE").contains("slide rd, rs1, imm12"));
    }
}

#[test]
fn references_are_those_of_one_declaration() {
    let mut editor = Editor::new();
    editor.edit(&format!("{SAMPLE}class Other<int funct3> {{ int Extra = funct3; }}"));
    let mut references = |marked: &str, has_declaration: bool| {
        let found =
            editor.go(marked).ask("references", json!({ "context": { "includeDeclaration": has_declaration } }));
        let line = |it: &Value| it["range"]["start"]["line"].as_u64().unwrap();
        Vec::from_iter(found.as_array().unwrap().iter().map(line))
    };
    assert_eq!(references("int ‸Extra", true), [11, 14]);
    assert_eq!(references("int ‸Extra", false), [14]);
    assert_eq!(references("bits<3> ‸funct3", true), [9, 10]);
    assert_eq!(references("defm ‸gap", false), [18]);
    assert_eq!(references("def ‸calls", false), [15, 15]);
    assert_eq!(references("fn ‸twice", true), [6, 15]);
    assert_eq!(references("let ‸low", true), [15, 15]);
    assert_eq!(references("GPR:‸$a", true), [18, 18, 18]);
    assert!(references(": ‸RVInstI<", false).len() > 1);
}

#[test]
fn the_outline_nests_and_needs_no_whole_file() {
    fn shown(symbols: &Value) -> String {
        let one = |it: &Value| match &it["children"] {
            Value::Null => it["name"].as_str().unwrap().to_owned(),
            children => format!("{}({})", it["name"].as_str().unwrap(), shown(children)),
        };
        symbols.as_array().unwrap().iter().map(one).collect::<Vec<_>>().join(" ")
    }
    let more = "def BROKEN : Shift<1, (ins\nmulticlass M { foreach i = 0...3 in def _#i : State<8>; }\ndef LAST : ";
    let outline = Editor::new().edit(&format!("{SAMPLE}{more}")).ask("documentSymbol", json!({}));
    assert_eq!(shown(&outline), "calls Functions(twice) code3 Shift(Extra) SLIDE gap Pat BROKEN M(_#i) LAST");
    assert_eq!(
        outline[4]["range"],
        json!({ "start": { "line": 13, "character": 0 }, "end": { "line": 16, "character": 1 } })
    );
}

#[test]
fn hover_shows_bits_ranges_and_widths() {
    let mut editor = Editor::new();
    editor.edit(SAMPLE);
    for (marked, parts) in [
        // By the manual's I-type format: 5 << 20 | a1 << 15 | 3 << 12 | a0 << 7 | custom-0.
        ("def ‸SLIDE", &["| imm12 |  rs1  |  011  |  rd  | 0001011 |", "slide a0, a1, 5 = 0x0055b50b"][..]),
        ("(‸GAP", &["gap rd, rs1, rs2", "long __builtin_riscv_gap(long, long)"]),
        ("‸simm12", &["-2048 to 2047"]),
        ("$rs1, ‸$imm12\"", &["simm12:$imm12", "-2048 to 2047"]),
        ("+ ‸imm12", &["imm12: bits<32>", "-2048 to 2047"]),
        ("let ‸low", &["low: bits<8>"]),
        ("rs1‸[7:0]", &["rs1: bits<32>"]),
        ("rs1[7:0]‸;", &[]),
        ("calls ‸+ low", &["calls + low: bits<8>"]),
        ("= ‸twice(", &["fn twice(x: bits<32>) -> bits<32>", "Doubles it."]),
        ("= ‸calls", &["calls: bits<8>", "Counts the calls."]),
        (": ‸Shift", &["class Shift<bits<3> funct3, string name> : RVInstI"]),
    ] {
        let text = hover(&mut editor, marked);
        assert!(
            parts.iter().all(|part| text.contains(part)) && parts.is_empty() == text.is_empty(),
            "{marked}:\n{text}"
        );
    }
}

#[test]
fn the_manuals_hover_is_what_the_server_shows() {
    let mut editor = Editor::with(crate::sandbox::Sandbox::with_starter(), &[]);
    editor.show("mac/mac.isa", &editor.sandbox.read("mac/mac.isa"));
    let shown = include_str!("../../../docs/editors.md").split("```").nth(1).unwrap();
    let text = hover(&mut editor, "defm ‸absdiff");
    assert!(text.contains(shown), "{text}");
}

#[test]
fn highlighting_tells_names_apart() {
    let mut editor = Editor::new();
    let mut other = super::connection::Connection::new(&mut editor.sandbox.command(crate::sandbox::ISAKIT, &["lsp"]));
    let capabilities = &other.request("initialize", json!({ "capabilities": {} }))["result"]["capabilities"];
    let legend = &capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let data = editor.edit(&format!("{SAMPLE}/* two\nlines */")).ask("semanticTokens/full", json!({}))["data"].take();
    let (mut line, mut start, mut found) = (0, 0, Vec::new());
    for token in serde_json::from_value::<Vec<usize>>(data).unwrap().chunks(5) {
        (line, start) = (line + token[0], if token[0] == 0 { start + token[1] } else { token[1] });
        let [from, to] = [start, start + token[2]].map(|character| json!({ "line": line, "character": character }));
        let text = editor.at(&editor.uri("mine.isa"), &json!({ "start": from, "end": to }));
        found.push(format!("{text}={}", legend[token[3]].as_str().unwrap()));
    }
    let found = found.join(" ");
    for part in [
        "class=keyword Shift=class bits=type 3=number funct3=parameter",
        "GPR=enumMember $rd=parameter",
        "\"=string $rd=parameter , =string",
        "Shift=class code3=variable",
        "Semantics=property /*é😀*/=comment let=keyword low=variable ==operator rs1=parameter 7=number",
        "calls=property +=operator low=variable rd=parameter ==operator twice=function",
        "// Doubles it.=comment fn=keyword",
        "/* two=comment lines */=comment",
    ] {
        assert!(found.contains(part), "no `{part}` in {found}");
    }
}
