//! The syntax of code blocks: precedence, places, errors and limits.

use isakit_dsl::code::{Block, Expr, ExprKind, Source, Statement};
use isakit_dsl::{Origin, Sources, Span};

const OFFSET: usize = 10;

fn source(text: &str) -> Source<'_> {
    let file = Sources::default().add("test.isa", "", Origin::User);
    Source { text, span: Span::new(file, OFFSET..OFFSET + text.len()), exact: true }
}

fn covered(text: &str, span: Span) -> &str {
    &text[span.range().start - OFFSET..span.range().end - OFFSET]
}

/// The expression with every operator's operands in parentheses, and other parts as their spans cover them.
fn grouped(text: &str, expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Binary(op, _, sides) => {
            format!("({} {} {})", grouped(text, &sides[0]), op.symbol(), grouped(text, &sides[1]))
        }
        ExprKind::Unary(op, operand) => format!("{op:?}<{}>", grouped(text, operand)),
        ExprKind::Number(value) => value.to_string(),
        _ => covered(text, expr.span).into(),
    }
}

#[test]
fn operators_have_rusts_precedence() {
    for (text, expected) in [
        ("a || b && c == d | e ^ f & g << h + i * j", "(a || (b && (c == (d | (e ^ (f & (g << (h + (i * j)))))))))"),
        ("a * b + c >> d & e ^ f | g <= h && i || j", "(((((((((a * b) + c) >> d) & e) ^ f) | g) <= h) && i) || j)"),
        ("a - b - c / d % e", "((a - b) - ((c / d) % e))"),
        ("a == b && c != d", "((a == b) && (c != d))"),
        ("-~x[3:0][1] // why\n * f (a, b,) ", "(Negate<Complement<x[3:0][1]>> * f (a, b,))"),
        ("(iffy + 0x1_F) * 0b11", "((iffy + 31) * 3)"),
        ("1 + if a { b } else if c { d } else { e } + 2", "((1 + if a { b } else if c { d } else { e }) + 2)"),
    ] {
        assert_eq!(grouped(text, &source(text).body().unwrap().value.unwrap()), expected);
    }
}

#[test]
fn every_statement_parses() {
    let text = "var sum: bits<XLEN / 2>= 0; let v = load(a, 8); for i in 0..4 { sum[i] = v[i]; } while c { pc = x; }
                if c { trap(Illegal); } store(a, sum); { T[i] = 1; }";
    let Block { statements, value, .. } = source(text).body().unwrap();
    assert!(matches!(
        statements[..],
        [
            Statement::Declare { mutable: true, width: Some(_), .. },
            Statement::Declare { mutable: false, width: None, .. },
            Statement::For { .. },
            Statement::While { .. },
            Statement::Expr(Expr { kind: ExprKind::If(_, _, None), .. }),
            Statement::Expr(Expr { kind: ExprKind::Call(..), .. }),
        ]
    ));
    assert!(matches!(value.unwrap().kind, ExprKind::Block(_)));

    let functions =
        source("fn a() -> bits<1> { 1 } fn b(x: bits<8>, y: bits<2>,) -> bits<8> { x }").functions().unwrap();
    assert_eq!(Vec::from_iter(functions.iter().map(|f| (f.name.text, f.parameters.len()))), [("a", 0), ("b", 2)]);
}

#[test]
fn errors_say_what_is_missing_and_where() {
    let mut wrong = Vec::new();
    for (marked, expected) in [
        ("let a = 1 «a»", "expected `;`, found `a`"),
        ("a = «b»", "expected `;`, but the code ends here"),
        ("a «+»", "expected a value, but the code ends here"),
        ("a +«=» 1;", "expected a value, found `=`"),
        ("let «if» = 1;", "expected a name, found `if`"),
        ("let «3» = 1;", "expected a name, found `3`"),
        ("let a«;»", "expected `=`, found `;`"),
        ("let a: «u32» = 1;", "expected a type such as `bits<32>`, found `u32`"),
        ("let a: bits<3 «=» 1;", "expected `>`, found `=`"),
        ("f(a «b»)", "expected `)`, found `b`"),
        ("x[1 «2»]", "expected `]`, found `2`"),
        ("if a «b»", "expected `{`, found `b`"),
        ("if a { b } else «c»", "expected `{`, found `c`"),
        ("for i «=» 0..4 {}", "expected `in`, found `=`"),
        ("for i in 4 «{»}", "expected `..`, found `{`"),
        ("«else» {}", "expected a value, found `else`"),
        ("«é»", "expected a value, found `\\u{e9}`"),
        ("a == b «==» c", "comparisons cannot be chained"),
        ("«0x»", "`0x` is not a number"),
        ("«12ab»", "`12ab` is not a number"),
        ("«0x1_00000000_00000000_00000000_00000000»", "this number needs more than 128 bits"),
        ("f«(»a // )", "this `(` is never closed"),
        ("f(a«]»", "expected `)`, found `]`"),
        ("a«)»", "this `)` closes nothing"),
        ("fn f(x«)» -> bits<1> { 1 }", "expected `:` and a type, found `)`"),
        ("fn f() «{» 1 }", "expected `->` and the type of the result, found `{`"),
        ("fn f() -> bits<1> { 1 } «let»", "expected `fn`, found `let`"),
    ] {
        let text = marked.replace(['«', '»'], "");
        let error = if text.starts_with("fn") { source(&text).functions().err() } else { source(&text).body().err() };
        let error = error.expect(marked);
        let span = error.span().unwrap();
        let found = format!("{}«{}»", &text[..span.range().start - OFFSET], covered(&text, span));
        if error.message != expected || !marked.starts_with(&found) {
            wrong.push(format!("{marked}: {found}: {}", error.message));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_pasted_character_is_named() {
    let error = source("a \u{2212} b").body().unwrap_err();
    assert!(matches!(&error.notes[..], [isakit_dsl::Note::Help(help)] if help.ends_with("write `-` in its place")));
}

#[test]
fn text_that_is_not_verbatim_is_blamed_as_a_whole() {
    let source = Source { exact: false, ..source("a + + b") };
    assert_eq!(source.body().unwrap_err().span(), Some(source.span));
}

#[test]
fn depth_is_capped() {
    let many = |part: &str| part.repeat(5000);
    for (text, expected) in [
        (many("("), "this is nested more than 48 deep"),
        (many("if "), "this is nested more than 48 deep"),
        (many("a + ") + "a", "this chains more than 160 operations"),
        (many("~") + "a", "this chains more than 160 operations"),
        (format!("a{}", many("[0]")), "this chains more than 160 operations"),
        (many("if a { b } else ") + "{ c }", "this chains more than 160 operations"),
    ] {
        assert_eq!(source(&text).body().unwrap_err().message, expected);
    }
}

/// A grammar that read any of these twice would never finish.
#[test]
fn an_error_deep_inside_is_found_at_once() {
    for (open, close) in [("(", ")"), ("f(", ")"), ("x[", "]"), ("{", "}"), ("if a {", "}"), ("if a {} else {", "}")] {
        let text = format!("{} 1 + {}", open.repeat(47), close.repeat(47));
        assert!(source(&text).body().unwrap_err().message.starts_with("expected a value"), "{text}");
    }
}
