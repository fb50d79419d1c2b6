//! A user's file may take the library's names. Each case equals one with no clash, whose meaning llvm-tblgen defines.

use crate::{Run, with_library};

const LIBRARY: &[(&str, &str)] = &[
    (
        "base.td",
        r#"class Item<int n> { int N = n; }
           class Ref<Item item> { int N = item.N; }
           def i1 : Item<1>;
           def ADD : Item<2>;
           defvar width = 32;
           class Sized<int size> : Ref<!cast<Item>("i" # size)>;
           multiclass Op<int n> {
             def !toupper(NAME) : Item<n>;
             def NAME#_ref : Ref<!cast<Item>(!toupper(NAME))>;
           }"#,
    ),
    (
        "later.td",
        r#"defm mul : Op<3>;
           def later_name : Ref<i1>;
           def later_cast : Ref<!cast<Item>("ADD")>;
           def later_width : Item<width>;
           if true then { def DIV : Item<4>; def div_ref : Ref<!cast<Item>("DIV")>; }"#,
    ),
];

fn run(text: &str) -> Run {
    Run::text(&format!("include \"base.td\"\n{text}"), &with_library(LIBRARY))
}

#[track_caller]
fn assert_numbers(text: &str, expected: &[(&str, i64)]) {
    let run = run(text);
    let number = |name| run.records().def(name).unwrap().field("N").unwrap().value().as_int().unwrap();
    assert_eq!(expected.iter().map(|&(name, _)| (name, number(name))).collect::<Vec<_>>(), expected);
}

#[test]
fn a_name_means_the_users_from_its_definition_on() {
    assert_numbers(
        r#"def before : Ref<i1>; def cast_before : Ref<!cast<Item>("i1")>;
           def i1 : Item<!add(i1.N, 9)>;
           def after : Ref<i1>; def cast_after : Ref<!cast<Item>("i1")>;
           defvar ADD = 5; def variable : Item<ADD>;
           class Ref<int n> { int N = !mul(n, 2); } def own_class : Ref<4>;
           multiclass Op<int n> { def _own : Item<n>; } defm op : Op<6>;"#,
        &[
            ("before", 1),
            ("cast_before", 1),
            ("i1", 10),
            ("after", 10),
            ("cast_after", 10),
            ("variable", 5),
            ("own_class", 8),
            ("op_own", 6),
        ],
    );
}

#[test]
fn the_library_goes_on_meaning_its_own() {
    assert_numbers(
        r#"def i1 : Item<10>; def ADD : Item<20>; def MUL : Item<30>; def DIV : Item<40>; def width;
           def sized : Sized<1>;
           class Ref; class Item<string text>; multiclass Op { def _own; }
           include "later.td""#,
        &[
            ("sized", 1),
            ("mul_ref", 3),
            ("later_name", 1),
            ("later_cast", 2),
            ("later_width", 32),
            ("div_ref", 4),
            ("MUL", 30),
        ],
    );
}

#[test]
fn a_statement_that_takes_a_name_means_its_own_def_by_it() {
    assert_numbers("defm add : Op<20>;", &[("ADD", 20), ("add_ref", 20)]);
    assert_numbers(r#"foreach name = ["add"] in defm name : Op<20>;"#, &[("add_ref", 20)]);
    assert_numbers(
        "multiclass Own { def NAME : Item<20>; def _ref : Ref<!cast<Item>(NAME)>; } defm ADD : Own;",
        &[("ADD_ref", 20)],
    );
    assert_numbers(r#"if true then { def ADD : Item<20>; def r : Ref<!cast<Item>("ADD")>; }"#, &[("r", 20)]);
    assert_numbers("if false then def ADD : Item<20>; def r : Ref<ADD>;", &[("r", 2)]);
    let early = run("if true then { def ADD : Item<20>; def r : Ref<ADD>; }");
    assert_eq!(early.only_error().message, "`ADD` is not defined until its `foreach` or `if` ends");
}

#[test]
fn a_name_is_taken_only_once() {
    for twice in ["def ADD;", "class Item<int n>;", "defvar width = 1;", "multiclass Op { def a; }"] {
        assert!(run(&twice.repeat(2)).only_error().message.ends_with("is already defined"), "{twice}");
    }
    assert_eq!(
        run("def ADD : Item<1>; defm add : Op<1>;").errors().next().unwrap().message,
        "`ADD` is already defined"
    );
}

#[test]
fn printed_records_tell_the_two_apart() {
    let run = run("def old { Item I = ADD; } def ADD : Item<20>; class Item;");
    let mut json = Vec::new();
    run.records().write_json(&run.sources, &mut json).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    assert_eq!([&json["ADD"]["N"], &json["isakit::ADD"]["N"]], [20, 2]);
    assert_eq!(json["old"]["I"]["def"], "isakit::ADD");
    assert_eq!(json["!instanceof"]["isakit::Item"], serde_json::json!(["ADD", "i1", "isakit::ADD"]));
}
