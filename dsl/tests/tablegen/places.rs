//! What records and errors say about where they come from.

use isakit_dsl::{Bit, Note, Severity, Value};

use crate::{Run, with_library};

const LIBRARY: &[(&str, &str)] = &[
    (
        "lib.td",
        "class Op<bits<3> funct, code body = [{}]> { bits<3> Funct = funct; code Body = body; int Size = 4;\n\
           assert !ne(funct, 7), \"7 is reserved\"; }\n\
         class Box<string s> { string S = s; }\n\
         multiclass Inner<int n> { def _op : Op<n> { Box box = Box<NAME>; } }\n\
         multiclass Outer<int n> { defm _inner : Inner<n>; }",
    ),
    ("outer.td", "include \"strict.td\""),
    ("strict.td", "assert 0, \"include a base first\";"),
];

fn run(text: &str) -> Run {
    Run::text(&format!("include \"lib.td\"\n{text}"), &with_library(LIBRARY))
}

#[test]
fn a_record_leads_back_to_the_users_line() {
    let run = run("defm mine : Outer<1>;\ndef : Op<2> { let Size = 2; }");
    let places = |name| run.records().def(name).unwrap().places().map(|span| run.quote(span)).collect::<Vec<_>>();
    let chain = ["lib.td:4: _op", "lib.td:5: _inner", "test.td:2: mine"];
    assert_eq!(places("mine_inner_op"), chain);
    assert_eq!(places("anonymous_0"), [&["lib.td:4: Box<NAME>"], &chain[..]].concat());
    assert_eq!(places("anonymous_1"), ["test.td:3: def"]);
    let ops: Vec<_> = run.records().instances_of("Op").collect();
    assert!(ops[0] < ops[1] && !ops[0].is_anonymous() && ops[1].is_anonymous() && !ops[1].is_a("Box"));
    let sizes: Vec<_> = ops.iter().map(|op| run.quote(op.field("Size").unwrap().place())).collect();
    assert_eq!(sizes, ["lib.td:1: Size", "test.td:3: Size"]);
}

#[test]
fn a_text_knows_its_place_while_it_is_unchanged() {
    let run =
        run("defvar v = [{ x }];\ndef a : Op<0, v>;\ndef b : Op<0, /* again */ [{ x }]>;\ndef c : Op<0, \"y\">;\n\
                   def d : Op<0, v # \"y\">;\ndef e : Op<0, \"\\t\">;");
    let places = run.records().defs().map(|def| match def.field("Body").unwrap().value() {
        Value::String(text) => text.place().map_or_else(String::new, |span| run.quote(span)),
        other => panic!("{other}"),
    });
    assert_eq!(places.collect::<Vec<_>>(), ["test.td:2:  x ", "test.td:4:  x ", "test.td:5: y", "", ""]);
}

#[test]
fn bits_refer_to_unset_fields() {
    let run = run("def a { bits<2> rd; bit flag; bits<5> Inst = {?, flag, rd{1}, 1, 0}; }");
    let Value::Bits(bits) = run.records().def("a").unwrap().field("Inst").unwrap().value() else { panic!() };
    let (rd, flag) = (Bit::Field { name: "rd", index: 1 }, Bit::Field { name: "flag", index: 0 });
    assert_eq!(bits.iter().collect::<Vec<_>>(), [Bit::Zero, Bit::One, rd, flag, Bit::Unset]);
}

#[test]
fn an_error_in_the_library_points_at_the_users_line() {
    let labels = |text| {
        let run = run(text);
        run.only_error().labels.iter().map(|label| run.quote(label.span)).collect::<Vec<_>>()
    };
    assert_eq!(
        labels("defm mine : Outer<7>;"),
        ["test.td:2: mine", "lib.td:2: !ne(funct, 7)", "lib.td:4: _op", "lib.td:5: _inner"]
    );
    assert_eq!(labels("defm mine : Outer<8>;")[0], "test.td:2: mine");
    assert_eq!(labels("def mine : Op<8>;")[0], "test.td:2: 8");
    assert_eq!(labels("def mine : Op<\"s\">;"), ["test.td:2: \"s\"", "test.td:2: mine", "lib.td:1: funct"]);
    assert_eq!(labels("include \"outer.td\""), ["test.td:2: \"outer.td\"", "strict.td:1: 0"]);
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    for (text, meant) in [
        ("def a : Bxo<\"\">;", "Box"),
        ("defm a : Otuer<1>;", "Outer"),
        ("def a : Op<0> { let size = 2; }", "Size"),
        ("def a : Op<func = 0>;", "funct"),
        ("defvar width = 1; defvar a = widht;", "width"),
        ("defvar a = !strconact(\"\", \"\");", "!strconcat"),
        ("def first : Op<0>; def a { Op o = !cast<Op>(\"frist\"); }", "first"),
        ("forech i = [1] in { def a # i; }", "foreach"),
    ] {
        assert_eq!(run(text).only_error().notes, [Note::Help(format!("did you mean `{meant}`?"))], "{text}");
    }
}

#[test]
fn dump_gives_a_note_each_time() {
    let run = run("foreach i = 1...2 in dump \"round \" # i;");
    let notes: Vec<_> = run.diagnostics.iter().map(|note| (note.severity, note.message.as_str())).collect();
    assert_eq!(notes, [(Severity::Note, "round 1"), (Severity::Note, "round 2")]);
}
