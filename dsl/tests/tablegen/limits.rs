//! Past a limit comes a refusal that names it.

use std::fs;

use isakit_dsl::{Input, Options};

use crate::Run;

#[track_caller]
fn assert_refused(run: &Run, problem: &str) {
    let refusal = run.errors().find(|error| error.message.starts_with(problem));
    let message = &refusal.unwrap_or_else(|| panic!("no `{problem}` in:\n{}", run.rendered())).message;
    assert!(message.contains(": the limit is "), "{message}");
}

#[track_caller]
fn refuses(text: &str, problem: &str) {
    let run = Run::text(text, &Options::default());
    run.only_error();
    assert_refused(&run, problem);
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn nesting() {
    for (open, close) in [("[", "]"), ("(? ", ")"), ("!not(", ")"), ("{ ", "}")] {
        Run::text(&format!("defvar a = {};", nest(open, "1", close, 256)), &Options::default()).records();
        refuses(&format!("defvar a = {};", nest(open, "1", close, 257)), "the nesting is too deep");
    }
    Run::text(&nest("if 1 then ", "def a;", "", 256), &Options::default()).records();
    refuses(&nest("if 1 then ", "def a;", "", 100_000), "the nesting is too deep");
    refuses(&nest("if 1 then { def; ", "", "}", 100_000), "the nesting is too deep");
}

#[test]
fn recursion() {
    let sum = "class Sum<int n> { int r = !if(n, !add(n, Sum<!sub(n, 1)>.r), 0); }";
    let run = Run::text(&format!("{sum} def a {{ int r = Sum<1000>.r; }}"), &Options::default());
    assert_eq!(run.records().def("a").unwrap().field("r").unwrap().value().as_int(), Some(500_500));
    refuses(&format!("{sum} def a {{ int r = Sum<-1>.r; }}"), "the recursion is too deep");
    refuses("class A<int n> { int m = n; int r = A<m>.r; } def a : A<1>;", "the recursion is too deep");
}

#[test]
fn sizes_of_values() {
    let doubled = |start, body| format!("defvar a = !foldl({start}, !range(100), x, i, {body});");
    refuses("def a { bits<65537> b; }", "there are too many bits");
    refuses("defvar a = 1{0...9999999999};", "there are too many bits");
    refuses("foreach i = 0...9999999999 in def;", "the list is too long");
    refuses("defvar a = !range(9999999999);", "the list is too long");
    refuses("defvar a = !listsplat(0, 9999999999);", "the list is too long");
    refuses("defvar a = [1][0...9999999999];", "the list is too long");
    refuses(&doubled("[1]", "x # x"), "the list is too long");
    refuses(&doubled("\"s\"", "x # x"), "the string is too long");
    refuses(&doubled("(?)", "(? x, x)"), "a value is too large");
    refuses("defvar a = !foldl((?), !range(9999), x, i, (? x));", "a value is nested too deeply");
    refuses(
        &format!("class A<string s> {{ string t = {}; }}", nest("s # ", "s", "", 100_000)),
        "a value is nested too deeply",
    );
}

#[test]
fn number_of_records() {
    refuses("foreach i = 0...9999 in foreach j = 0...9999 in def;", "there are too many records");
}

#[test]
fn total_work() {
    refuses(&nest("foreach i = 0...9999 in ", "{}", "", 4), "evaluation takes too much work");
}

#[test]
fn memory() {
    let fields: String = (0..1000).map(|index| format!("int f{index};")).collect();
    refuses(&format!("class A {{ {fields} }} foreach i = 0...999999 in def : A;"), "the records take too much memory");
}

#[test]
fn number_of_errors() {
    for line in ["def : Absent;\n", "def { ; }\n", "\"\n"] {
        let run = Run::text(&line.repeat(10_000), &Options::default());
        assert_eq!(run.errors().count(), 201);
        assert_refused(&run, "there are too many errors");
    }
}

#[test]
fn includes() {
    for (files, copies, problem) in
        [(200, 1, "the includes are nested too deeply"), (40, 2, "there are too many includes")]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = |index: usize| folder.path().join(format!("{index}.td"));
        for index in 0..files {
            fs::write(path(index), format!("include \"{}.td\"\n", index + 1).repeat(copies)).unwrap();
        }
        fs::write(path(files), "").unwrap();
        assert_refused(&Run::new(&Input::File(path(0)), &Options::default()), problem);
    }
}
