//! The evaluator against values worked by hand from the language's definition.

use super::{functions, valid};

pub(crate) const PARAMETERS: &[(&str, u32)] = &[("a", 8), ("b", 8), ("n", 5), ("w", 32), ("q", 128), ("c", 1)];
const ARGUMENTS: &[u128] = &[0xf0, 0x03, 0b10110, 0x8000_0000, u128::MAX, 1];

pub(crate) const HELPERS: &str = "
    fn quadruple(x: bits<8>) -> bits<8> { twice(twice(x)) }
    fn twice(x: bits<8>) -> bits<8> { let twice = x + x; twice }
    fn bit(x: bits<8>, i: bits<8>) -> bits<1> { x[i] }
    fn type(self: bits<1>, Self: bits<XLEN>, foo: bits<2>) -> bits<1> { self }
    fn eight(a: bits<8>, b: bits<8>, c: bits<8>, d: bits<8>, e: bits<8>, f: bits<8>, g: bits<8>, h: bits<8>)
        -> bits<8> { h }
    fn Type() -> bits<3> { 5 }";

/// Each block, and its value for `ARGUMENTS`.
pub(crate) const CASES: &[(&str, Option<u128>)] = &[
    ("a + a", Some(0xe0)),
    ("b - a", Some(0x13)),
    ("n * n", Some(4)),
    ("concat(-n, ~n)", Some(0b01010_01001)),
    ("q + 2", Some(1)),
    ("q * q", Some(1)),
    ("a & 0x3c | b ^ 1", Some(0x32)),
    ("a << b", Some(0x80)),
    ("concat(a << 8, a << q, lshr(a, w), ashr(a, q))", Some(0xff)),
    ("concat(lshr(n, b), ashr(n, b), ashr(n, 99))", Some(0b00010_11110_11111)),
    ("concat(udiv(a, b), sdiv(a, b), urem(a, 7), srem(a, b))", Some(0x50_fb_02_ff)),
    ("let z = b - 3; concat(udiv(a, z), sdiv(a, z), urem(a, z), srem(a, z))", Some(0xff_ff_f0_f0)),
    ("concat(udiv(a, 0), sdiv(a, 0), urem(a, 0), srem(a, 0))", Some(0xff_ff_f0_f0)),
    ("concat(sdiv(w, -1), srem(w, -1))", Some(0x8000_0000_0000_0000)),
    ("sdiv(q << 127, q)", Some(1 << 127)),
    (
        "concat(ult(a, b), ule(a, b), ugt(a, b), uge(a, b), slt(a, b), sle(a, b), sgt(a, b), sge(a, b))",
        Some(0b0011_1100),
    ),
    ("concat(ult(a, 240), ule(a, 240), sgt(a, -16), sge(a, -16), slt(c, 0))", Some(0b01011)),
    ("concat(ult(a, 0), uge(a, 0), ule(a, 255), sgt(a, 127), sge(a, -128), ugt(a, 0), ult(3, a))", Some(0b0110111)),
    ("concat(umin(a, b), umax(a, b), smin(a, b), smax(a, b))", Some(0x03_f0_f0_03)),
    ("concat(sext(n, 8), zext(n, 8), trunc(a, 5), sext(c, 3))", Some(0xf6_16_87)),
    ("sext(w, 128)", Some(!0x7fff_ffff)),
    ("concat(rotl(n, 1), rotr(n, b), rotl(n, a), rotl(n, q))", Some(0b01101_11010_10110_10110)),
    ("concat(rotl(a, b), rotr(a, 10))", Some(0x87_3c)),
    ("bswap(concat(a, b, w[31:24]))", Some(0x80_03_f0)),
    ("concat(clz(b), ctz(a), popcount(a))", Some(0x06_04_04)),
    ("concat(clz(n - 22), ctz(n - 22), clz(n), clz(c), ctz(!c))", Some((5 << 12) | (5 << 7) | 1)),
    ("popcount(q) + ctz(~q)", Some(256)),
    ("concat(a[7:3], a[b], a[b + 1], a[7])", Some(0b1111_0011)),
    ("a[n]", None),
    ("a[n] & 0", None),
    ("let unused = bit(a, a); b", None),
    ("c || a[n]", Some(1)),
    ("!c && a[n]", Some(0)),
    ("if c { a } else { zext(a[n], 8) }", Some(0xf0)),
    ("a & ((1 << n[2:0]) - 1)", Some(0x30)),
    ("(if c { 200 } else { 1 }) + a", Some(184)),
    ("b << if c { 2 } else { 300 }", Some(12)),
    ("1 << n", Some(1 << 22)),
    ("q == (1 << 128) - 1", Some(1)),
    ("concat(a & ~0x80, a + -1, zext(5, 8), sext(-2, 8), trunc(0x1234, 8))", Some(0x70_ef_05_fe_34)),
    ("(1000 * 1000 >> 12) + -7 / 2 + -7 % 2 + XLEN * Lanes", Some(368)),
    ("popcount(0xff) + ctz(8) + clz(1) + umin(3, 9)", Some(45)),
    ("if XLEN > 32 { w[63:32] } else { w }", Some(0x8000_0000)),
    ("XLEN == 64 && w[63]", Some(0)),
    ("var x = a; x[3:0] = 5; x[b] = 1; x[7] = 0; x", Some(0x7d)),
    ("var x = a; x[n] = 1; x", None),
    ("var x = a; x[3:0] = { x = 0x10; 2 }; x", Some(0x12)),
    ("var x = b; x + { x = a; x } + x", Some(0xe3)),
    ("var x = a; for i in 0..8 { x[i] = a[7 - i]; } x", Some(0x0f)),
    ("var s: bits<8> = 0; for i in 0..Lanes { for j in 0..i { s = s + i * j; } } for i in 3..1 { s = 0; } s", Some(11)),
    ("let a = b; { let a = a + 1; } a", Some(3)),
    ("var x = b; if a == 1 { x = 1; } else if c { x = 2; } else { x = 4; } x", Some(2)),
    ("var f: bits<32> = 1; var i = zext(b, 32) + 10; while i != 0 { f = f * i; i = i - 1; } f", Some(1_932_053_504)),
    ("var x = a; var y = b; while y != 0 { let t = y; y = urem(x, y); x = t; } x", Some(3)),
    ("var x = a; var y = b; let t = x; x = y; y = t; concat(x, y)", Some(0x03_f0)),
    ("var x = a; var y = b; x = x ^ y; y = y ^ x; x = x ^ y; concat(x, y)", Some(0x03_f0)),
    ("var x: bits<8> = 0; if c { x = a; } else { x = b; } x = x; x + 0", Some(0xf0)),
    ("var x = c; if a == b { x = 1; } else { x = 0; } x", Some(0)),
    ("var x = b; var y = a; while x != 0 { y = y ^ 1; x = x - 1; } x", Some(0)),
    ("quadruple(b) + zext(Type(), 8)", Some(17)),
    ("type(c, 0, 0) && bit(a, 4)", Some(1)),
    ("bit(a, b)", Some(0)),
    (
        "let type = a; let self = type + 1; let foo = self; let _ = foo; let Imm = _; let imm = Imm; let _1 = imm; _1",
        Some(0xf1),
    ),
    ("a == a && uge(b, 1) && ule(b, 5)", Some(1)),
    ("a == b || ult(a, b) || (c && !c)", Some(0)),
    ("(a & 3) == 8 || ugt(a | 1, 3)", Some(1)),
    ("(w << 3) | lshr(w, 29)", Some(4)),
    ("umin(umax(umin(w, 9), 5), 7) + 1 * (w | 0) + (0 & w)", Some(0x8000_0007)),
    ("(w << b) | lshr(w, 32 - b) | (lshr(w, 8) ^ (w << 24))", Some(0x80_0004)),
    ("if ugt(a, b) { a - b } else { b - a }", Some(0xed)),
    ("if b != 0 { udiv(a, b) } else { 0 }", Some(0x50)),
    ("urem(w, 4) == 0 && (w & (w - 1)) == 0 && popcount(w) == 1", Some(1)),
    ("ult(a, 3) || ugt(a, 200) || slt(b, -3) || sgt(b, 9)", Some(1)),
    ("!(a == 1 || a == 2 || a == 3) && !(ult(a, b) && b != 7)", Some(1)),
    ("ult(a, b) || b == a || a != b", Some(1)),
    ("(a == b) == (b == 3) || (a == 1) != c", Some(1)),
    ("(zext(n, 8) & zext(zext(n, 6), 8)) == zext(n, 8)", Some(1)),
    ("var x = a; x = trunc(zext(x, 16), 8); x = x & (x | b); x = b ^ x; x = lshr(x, 1); x", Some(0x79)),
    (
        "var x = a; if c { if b == 3 { x = 1; } } else { if b == 4 { x = 2; } } if a == 0 {} else { x = x + 1; } x",
        Some(2),
    ),
    ("var x = a; if c { let t = b + 1; x = t * t; } else { let u = b + 1; x = u * u; } x", Some(16)),
    ("var x = c; if a == b { x = 1; } x = x || b == 3; x", Some(1)),
    ("var x = a; var y = b; x = y; y = x; x + y", Some(6)),
    ("var x = a; var y = b; while x != 0 && { y = x; x = x - 1; y != 9 } { y = 0; } x", Some(8)),
    ("while c && !c {} while 0 {} a", Some(0xf0)),
    ("if q == 0x1234 { while 1 {} } a", Some(0xf0)),
    ("eight(a, a, a, a, a, a, a, b)", Some(3)),
    ("if ugt(a, 200) { 200 } else if ult(a, 5) { 5 } else { a }", Some(200)),
    ("var x = a; if ugt(x, 9) { x = 9; } if ult(x, 5) { x = 5; } x", Some(9)),
    ("var x = b; if uge(x, 9) { x = 9; } else if ule(x, 5) { x = 5; } x", Some(5)),
    ("umax(umin(a, 1), 5)", Some(5)),
    ("if c { a + b } else if c { b + a } else { a + b }", Some(0xf3)),
];

#[test]
fn blocks_have_the_values_that_the_language_defines() {
    let functions = functions(HELPERS);
    for (text, expected) in CASES {
        assert_eq!(functions.evaluate(&valid(&functions, PARAMETERS, text), ARGUMENTS), *expected, "{text}");
    }
}

pub(crate) const COUNTDOWN: &str = "var i = w; while i != 0 { i = i - 1; } i";

#[test]
fn a_loop_traps_after_its_last_round() {
    let functions = functions("");
    let code = valid(&functions, &[("w", 32)], COUNTDOWN);
    assert_eq!(functions.evaluate(&code, &[1 << 24]), Some(0));
    assert_eq!(functions.evaluate(&code, &[(1 << 24) + 1]), None);
}

#[test]
fn a_block_describes_itself() {
    let code = valid(&functions(""), PARAMETERS, " ule(a + 1, // in range\n   XLEN) && b == b ");
    assert_eq!(code.text(), "ule(a + 1, XLEN) && b == b");
    assert_eq!(code.width().bits(), 1);
    assert!(code.literals().ends_with(&[1, 32]));
    assert_eq!([0, 1, 2].map(|parameter| code.reads(parameter)), [true, false, false]);
}
