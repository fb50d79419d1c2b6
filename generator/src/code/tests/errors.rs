//! Each error of the checker. `«` and `»` mark the place of each message, and no other message may appear.

use isakit_dsl::Report;

use super::{check, functions, source, width};
use crate::code::Functions;

const BLOCKS: &[(&str, &[&str])] = &[
    ("a «+» w", &["the operands of `+` differ in width: `bits<8>` and `bits<32>`"]),
    ("«ult»(w, a)", &["the operands of `ult` differ in width: `bits<32>` and `bits<8>`"]),
    ("«if c { a } else { w }»", &["the arms of this `if` differ in width: `bits<8>` and `bits<32>`"]),
    ("if «a» { a } else { a }", &["expected `bits<1>`, found `bits<8>`"]),
    ("!«a» || «w»", &["expected `bits<1>`, found `bits<8>`", "expected `bits<1>`, found `bits<32>`"]),
    ("a + «256»", &["256 does not fit in `bits<8>`"]),
    ("a & «-129»", &["-129 does not fit in `bits<8>`"]),
    ("a & «~256»", &["-257 does not fit in `bits<8>`"]),
    ("a + if c { 1 } else { «300» << a }", &["300 does not fit in `bits<8>`"]),
    ("«1 << a» == 4", &["nothing says how wide this is"]),
    ("zext(«(1 << a) + 1», 32)", &["nothing says how wide this is"]),
    ("sext(«0xff», 32)", &["nothing says how wide this is"]),
    ("concat(a, «0b00»)", &["nothing says how wide this is"]),
    ("ult(«-1», 3)", &["nothing says how wide this is"]),
    ("let «x» = 1 << a; x + w", &["nothing says how wide `x` is"]),
    ("var «x» = 0; x = a; x", &["nothing says how wide `x` is"]),
    ("a «>>» 1", &["`>>` depends on a sign: write `lshr` or `ashr`"]),
    ("a «<» 1", &["`<` depends on a sign: write `ult` or `slt`"]),
    ("1 «>=» a", &["`>=` depends on a sign: write `uge` or `sge`"]),
    ("a «/» a", &["`/` depends on a sign: write `udiv` or `sdiv`"]),
    ("a «%» 3", &["`%` depends on a sign: write `urem` or `srem`"]),
    ("«XLEN / (Lanes - 4)»", &["this constant divides by zero"]),
    ("«1 << 100000000000»", &["this constant needs more than 1024 bits"]),
    ("a << «-1»", &["a number of bits cannot be negative, and this is -1"]),
    ("1 << «-1»", &["a number of bits cannot be negative, and this is -1"]),
    ("a[«8»]", &["there is no bit 8: this value has bits 0 to 7"]),
    ("a[«8»:0]", &["there is no bit 8: this value has bits 0 to 7"]),
    ("a[«0»:3]", &["a slice names its high bit first"]),
    ("a[«a»:0]", &["a bound of a slice must be a constant"]),
    ("zext(a, «a»)", &["a width must be a constant"]),
    ("zext(a, «129»)", &["a width is 1 to 128 bits, and this is 129"]),
    ("let x: bits<«0»> = 0; x", &["a width is 1 to 128 bits, and this is 0"]),
    ("sext(w, «8»)", &["`sext` cannot narrow `bits<32>` to `bits<8>`"]),
    ("trunc(a, «9»)", &["`trunc` cannot widen `bits<8>` to `bits<9>`"]),
    ("«concat(w, w, w, w, c)»", &["a value has 1 to 128 bits, and this `concat` gives 129"]),
    ("«concat()»", &["a value has 1 to 128 bits, and this `concat` gives 0"]),
    ("«bswap(w[11:0])»", &["`bswap` needs whole bytes, and this is `bits<12>`"]),
    ("«clz»(a, a) + «twice»()", &["`clz` takes 1 argument, not 2", "`twice` takes 1 argument, not 0"]),
    ("twice(«w»)", &["expected `bits<8>`, found `bits<32>`"]),
    ("«max»(«b», a)", &["unknown function `max`", "unknown name `b`"]),
    ("{ let x = a; } «x»", &["unknown name `x`"]),
    ("«load»(w, 32) + «pc»", &["`load` cannot be used here", "`pc` cannot be used here"]),
    ("«store»(w, a); «trap»(Illegal); a", &["`store` cannot be used here", "`trap` cannot be used here"]),
    ("«pc» = w; a", &["`pc` cannot be used here"]),
    ("«a» = 1; a", &["`a` cannot be assigned, since it is not a `var`"]),
    ("let x = a; «x»[0] = 1; x", &["`x` cannot be assigned, since it is not a `var`"]),
    ("«a + a» = 1; a", &["only a `var`, or a slice or bit of one, can be assigned"]),
    ("var x = a; x[3:0] = «a»; x", &["expected `bits<4>`, found `bits<8>`"]),
    ("«a == 1»; a", &["nothing uses this value"]),
    ("«a == 1»;", &["this block must end with a value"]),
    ("«»", &["this block must end with a value"]),
    ("«if c { a }»", &["an `if` that gives a value needs an `else`"]),
    ("for i in 0..«a» {} a", &["a bound of a `for` loop must be a constant"]),
    ("var x = c; for i in 0..20 { x = x ^ a[«i»]; } x", &["there is no bit 8: this value has bits 0 to 7"]),
    ("for i in «0..1 << 100» { for j in 0..9 {} } a", &["this loop unrolls to more than 50000 operations"]),
    (
        "let x = «b»; let y: bits<8> = x; y «+» w",
        &["unknown name `b`", "the operands of `+` differ in width: `bits<8>` and `bits<32>`"],
    ),
];

const HELPERS: &[(&str, &[&str])] = &[
    ("fn «f»(x: bits<8>) -> bits<8> { f(x) }", &["`f` calls itself"]),
    ("fn «f»() -> bits<8> { g() } fn g() -> bits<8> { f() }", &["`f` calls itself through `g`"]),
    ("fn f() -> bits<1> { 1 } fn «f»() -> bits<1> { 1 }", &["there are two helpers named `f`"]),
    ("fn «clz»() -> bits<1> { 1 }", &["`clz` is built in"]),
    ("fn f(x: bits<1>, «x»: bits<1>) -> bits<1> { x }", &["there are two parameters named `x`"]),
    ("fn f(x: bits<8>) -> bits<XLEN> { «x» }", &["expected `bits<32>`, found `bits<8>`"]),
    ("fn g() -> bits<1> { f(1) } fn f(x: bits<«N»>) -> bits<1> { x }", &["unknown name `N`"]),
];

fn run(cases: &[(&str, &[&str])], check: impl Fn(&str, &mut Report)) {
    for (marked, messages) in cases {
        let (mut text, mut report) = (marked.replace(['«', '»'], ""), Report::default());
        check(&text, &mut report);
        let errors = report.finish();
        assert_eq!(Vec::from_iter(errors.iter().map(|error| &error.message)), *messages, "{marked}");
        for range in errors.iter().rev().map(|error| error.span().unwrap().range()) {
            text.insert(range.end, '»');
            text.insert(range.start, '«');
        }
        assert_eq!(text, *marked);
    }
}

#[test]
fn errors_in_blocks() {
    let functions = functions("fn twice(x: bits<8>) -> bits<8> { x + x }");
    run(BLOCKS, |text, report| {
        assert!(check(&functions, &[("a", 8), ("w", 32), ("c", 1)], text, report).is_none(), "{text}")
    });
}

#[test]
fn errors_in_helpers() {
    run(HELPERS, |text, report| {
        _ = Functions::check(&[source(text)], width(32), Default::default(), Default::default(), report)
    });
}

#[test]
fn a_broken_helper_is_reported_once() {
    for broken in ["fn f() -> bits<8> { g() } fn g() -> bits<8> { 256 }", "fn f() -> bits<8> { f() }", "fn f("] {
        let mut report = Report::default();
        let functions =
            Functions::check(&[source(broken)], width(32), Default::default(), Default::default(), &mut report);
        assert!(check(&functions, &[], "f()", &mut report).is_none());
        assert_eq!(report.errors(), 1, "{broken}");
    }
}

#[test]
fn a_chain_of_calls_is_capped() {
    let chain: String = (0..5000).map(|n| format!("fn f{n}() -> bits<8> {{ f{}() }}", n + 1)).collect();
    let mut report = Report::default();
    Functions::check(
        &[source(&chain), source("fn f5000() -> bits<8> { 0 }")],
        width(32),
        Default::default(),
        Default::default(),
        &mut report,
    );
    let messages: Vec<_> = report.finish().into_iter().map(|error| error.message).collect();
    assert_eq!(messages, ["`f4984` starts a chain of more than 16 helpers"]);
}
