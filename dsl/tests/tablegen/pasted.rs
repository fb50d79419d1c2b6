//! Text that has been through a word processor, a PDF file or a web page.

use std::fs;

use isakit_dsl::{Input, Options, Severity};

use crate::Run;

#[test]
fn a_character_that_only_looks_plain_is_named() {
    for (text, help) in [
        ("def\u{a0}a;", "U+00A0 is a non-breaking space"),
        ("def a { int x = \u{2212}1; }", "write `-` in its place"),
        ("def a { int x = 0\u{d7}1f; }", "write `x` in its place"),
        ("def a;\n\u{feff}def b;", "U+FEFF is a byte order mark"),
        ("de\u{fb01} a;", "write `fi` in its place"),
        ("include \u{201c}a.td\u{201d}", "U+201C is a curly quote"),
        ("#ifdef\u{a0}A\n#endif", "U+00A0"),
        ("#ifdef A\ndef a;\n\u{a0}#else\ndef b;\n#endif", "U+00A0"),
        ("#ifdef A\ndef a;\n#else\u{200b}\ndef b;\n#endif", "U+200B"),
        ("class B<int n>; def a : B&lt;1&gt;;", "HTML"),
        ("\x1b[32mdef\x1b[0m a;", "colour"),
    ] {
        let run = Run::text(text, &Options::default());
        assert!(run.records.is_none() && run.rendered().contains(help), "{text}\n{}", run.rendered());
    }
}

#[test]
fn strings_comments_and_skipped_text_may_hold_any_character() {
    let odd = "\u{201c}a\u{a0}\u{2212}b\u{201d}";
    let text = format!("// {odd}\n/* \u{2028}. */\n#ifdef A\n{odd}\n#endif\ndef a {{ string s = \"{odd}\"; }}");
    let run = Run::text(&text, &Options::default());
    assert_eq!(run.rendered(), "");
    assert_eq!(run.records().def("a").unwrap().field("s").unwrap().value().as_str(), Some(odd));
}

#[test]
fn a_line_break_that_does_not_end_a_comment_gets_a_warning() {
    let run = Run::text("// one\u{2028}and two\ndef b;", &Options::default());
    let [warning] = &run.diagnostics[..] else { panic!("{}", run.rendered()) };
    assert_eq!(warning.severity, Severity::Warning);
    assert_eq!(run.quote(warning.span().unwrap()), "test.td:1: \u{2028}and two");
}

#[test]
fn code_that_such_a_comment_hides_is_an_error() {
    for hidden in ["def a;", "let x = 1 in", "// two\u{b}#define A", "include \"a.td\""] {
        let run = Run::text(&format!("// one\u{2028}{hidden}\ndef b;"), &Options::default());
        assert!(run.only_error().message.contains("part of the comment"), "{hidden}");
    }
}

#[test]
fn a_document_is_refused_by_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    let (main, part) = (folder.path().join("main.td"), folder.path().join("part.td"));
    fs::write(&main, "include \"part.td\"").unwrap();
    for (start, kind) in [("PK\x03\x04", ".docx"), ("{\\rtf1 def a;}", "rich text"), ("\n<!doctype html>", "web page")]
    {
        fs::write(&part, start).unwrap();
        for entry in [&main, &part] {
            let run = Run::new(&Input::File(entry.clone()), &Options::default());
            assert!(run.only_error().message.contains(kind), "{}", run.rendered());
        }
    }
}
