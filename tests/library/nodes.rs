//! Each node's `Semantics`, as `verify` runs them, against Rust's own operations.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::num::NonZero;

use fastrand::Rng;
use isakit_dsl::{Input, Report, Sources, evaluate};
use isakit_generator::comparison::{Method, Scope};
use isakit_generator::{check, options};
use isakit_ir::{Interpreter, Machine};
use isakit_runtime::Trap;

/// What a source gives or stores, or `None` where LLVM leaves it undefined. A load finds `b`.
type Oracle = fn(u64, u64, u64) -> Option<u64>;

struct Case {
    source: String,
    result: &'static str,
    bits: u32,
    is_float: bool,
    oracle: Oracle,
}

/// The oracles see `a`, `b` and `c` as unsigned, and `x` and `y` are the first two as signed.
macro_rules! integers {
    ($unsigned:ty, $signed:ty, $wide:ty, $signed_wide:ty) => {{
        macro_rules! case {
            ($source:expr, |$a:pat_param, $b:pat_param, $c:pat_param, $x:pat_param, $y:pat_param| $value:expr) => {
                Case {
                    source: $source.replace("T", &format!("i{}", <$unsigned>::BITS)),
                    result: "(ADD X0, X0)",
                    bits: <$unsigned>::BITS,
                    is_float: false,
                    oracle: |a, b, c| {
                        let ($a, $b, $c, $x, $y) =
                            (a as $unsigned, b as $unsigned, c as $unsigned, a as $signed, b as $signed);
                        Some($value as $unsigned as u64)
                    },
                }
            };
        }
        const W: u32 = <$unsigned>::BITS;
        let [one, two, three, test] = ["(T (N $a))", "(T (N $a, $b))", "(T (N $a, $b, $c))", "(N (T $a), $b)"]
            .map(|shape| move |node: &str| shape.replace('N', node));
        vec![
            case!(two("add"), |a, b, _, _, _| a.wrapping_add(b)),
            case!(two("sub"), |a, b, _, _, _| a.wrapping_sub(b)),
            case!(two("mul"), |a, b, _, _, _| a.wrapping_mul(b)),
            case!(two("mulhu"), |a, b, _, _, _| (a as $wide * b as $wide) >> W),
            case!(two("mulhs"), |_, _, _, x, y| (x as $signed_wide * y as $signed_wide) >> W),
            case!(two("udiv"), |a, b, _, _, _| a.checked_div(b)?),
            case!(two("urem"), |a, b, _, _, _| a.checked_rem(b)?),
            case!(two("sdiv"), |_, _, _, x, y| x.checked_div(y)?),
            case!(two("srem"), |_, _, _, x, y| x.checked_rem(y)?),
            case!(two("and"), |a, b, _, _, _| a & b),
            case!(two("or"), |a, b, _, _, _| a | b),
            case!(two("xor"), |a, b, _, _, _| a ^ b),
            case!(two("shl"), |a, b, _, _, _| a.checked_shl(u32::try_from(b as u128).ok()?)?),
            case!(two("srl"), |a, b, _, _, _| a.checked_shr(u32::try_from(b as u128).ok()?)?),
            case!(two("sra"), |_, b, _, x, _| x.checked_shr(u32::try_from(b as u128).ok()?)?),
            case!(two("rotl"), |a, b, _, _, _| a.rotate_left(b as u32)),
            case!(two("rotr"), |a, b, _, _, _| a.rotate_right(b as u32)),
            case!(three("fshl"), |a, b, c, _, _| ((((a as $wide) << W) | b as $wide) << (c as u32 % W)) >> W),
            case!(three("fshr"), |a, b, c, _, _| (((a as $wide) << W) | b as $wide) >> (c as u32 % W)),
            case!(two("smin"), |_, _, _, x, y| x.min(y)),
            case!(two("smax"), |_, _, _, x, y| x.max(y)),
            case!(two("umin"), |a, b, _, _, _| a.min(b)),
            case!(two("umax"), |a, b, _, _, _| a.max(b)),
            case!(two("saddsat"), |_, _, _, x, y| x.saturating_add(y)),
            case!(two("ssubsat"), |_, _, _, x, y| x.saturating_sub(y)),
            case!(two("uaddsat"), |a, b, _, _, _| a.saturating_add(b)),
            case!(two("usubsat"), |a, b, _, _, _| a.saturating_sub(b)),
            case!(one("abs"), |_, _, _, x, _| x.wrapping_abs()),
            case!(one("ctpop"), |a, _, _, _, _| a.count_ones()),
            case!(one("ctlz"), |a, _, _, _, _| a.leading_zeros()),
            case!(one("cttz"), |a, _, _, _, _| a.trailing_zeros()),
            case!(one("ctlz_zero_undef"), |a, _, _, _, _| NonZero::new(a)?.leading_zeros()),
            case!(one("cttz_zero_undef"), |a, _, _, _, _| NonZero::new(a)?.trailing_zeros()),
            case!("(T (sext (i8 (trunc (T $a)))))", |a, _, _, _, _| a as i8),
            case!("(T (zext (i8 (trunc (T $a)))))", |a, _, _, _, _| a as u8),
            case!(one("bswap"), |a, _, _, _, _| a.swap_bytes()),
            case!(one("bitreverse"), |a, _, _, _, _| a.reverse_bits()),
            case!("(T (sext_inreg $a, i1))", |a, _, _, _, _| (a & 1).wrapping_neg()),
            case!(three("select"), |a, b, c, _, _| if a != 0 { b } else { c }),
            case!(test("seteq"), |a, b, _, _, _| a == b),
            case!(test("setne"), |a, b, _, _, _| a != b),
            case!(test("setlt"), |_, _, _, x, y| x < y),
            case!(test("setle"), |_, _, _, x, y| x <= y),
            case!(test("setgt"), |_, _, _, x, y| x > y),
            case!(test("setge"), |_, _, _, x, y| x >= y),
            case!(test("setult"), |a, b, _, _, _| a < b),
            case!(test("setule"), |a, b, _, _, _| a <= b),
            case!(test("setugt"), |a, b, _, _, _| a > b),
            case!(test("setuge"), |a, b, _, _, _| a >= b),
            case!(one("load"), |_, b, _, _, _| b),
        ]
    }};
}

macro_rules! floats {
    ($float:ty, $bits:ty, $result:expr) => {{
        macro_rules! case {
            ($source:expr, |$a:pat_param, $b:pat_param, $c:pat_param| $value:expr) => {
                Case {
                    source: format!("(f{} {})", <$bits>::BITS, $source),
                    result: $result,
                    bits: <$bits>::BITS,
                    is_float: true,
                    oracle: |a, b, c| {
                        let [$a, $b, $c] = [a, b, c].map(|bits| <$float>::from_bits(bits as $bits));
                        Some($value.to_bits() as u64)
                    },
                }
            };
        }
        let test = |node: &str| format!("(select ({node} (f{} $a), $b), $a, $c)", <$bits>::BITS);
        vec![
            case!("(fadd $a, $b)", |a, b, _| a + b),
            case!("(fsub $a, $b)", |a, b, _| a - b),
            case!("(fmul $a, $b)", |a, b, _| a * b),
            case!("(fdiv $a, $b)", |a, b, _| a / b),
            case!("(fma $a, $b, $c)", |a, b, c| a.mul_add(b, c)),
            case!("(fneg $a)", |a, _, _| -a),
            case!("(fabs $a)", |a, _, _| a.abs()),
            case!("(fsqrt $a)", |a, _, _| a.sqrt()),
            case!("(fcopysign $a, $b)", |a, b, _| a.copysign(b)),
            case!(test("setoeq"), |a, b, c| if a == b { a } else { c }),
            case!(test("setune"), |a, b, c| if a != b { a } else { c }),
            case!(test("setolt"), |a, b, c| if a < b { a } else { c }),
            case!(test("setole"), |a, b, c| if a <= b { a } else { c }),
            case!(test("setogt"), |a, b, c| if a > b { a } else { c }),
            case!(test("setoge"), |a, b, c| if a >= b { a } else { c }),
            case!(test("setone"), |a, b, c| if a.partial_cmp(&b).is_some_and(Ordering::is_ne) { a } else { c }),
            case!(test("setueq"), |a, b, c| if a.partial_cmp(&b).is_none_or(Ordering::is_eq) { a } else { c }),
            case!(test("seto"), |a, b, c| if a.partial_cmp(&b).is_some() { a } else { c }),
            case!(test("setuo"), |a, b, c| if a.partial_cmp(&b).is_none() { a } else { c }),
        ]
    }};
}

fn cases() -> Vec<Case> {
    let word = |source: &str, oracle: Oracle| {
        let result = if source.contains("store") { "(SD X0, X0, 0)" } else { "(ADD X0, X0)" };
        Case { source: source.to_owned(), result, bits: 64, is_float: false, oracle }
    };
    let words = vec![
        word("(sext_inreg $a, i8)", |a, _, _| Some(a as i8 as u64)),
        word("(sext_inreg $a, i32)", |a, _, _| Some(a as i32 as u64)),
        word("(sextloadi8 $a)", |_, b, _| Some(b as i8 as u64)),
        word("(sextloadi16 $a)", |_, b, _| Some(b as i16 as u64)),
        word("(sextloadi32 $a)", |_, b, _| Some(b as i32 as u64)),
        word("(zextloadi8 $a)", |_, b, _| Some((b as u8).into())),
        word("(zextloadi16 $a)", |_, b, _| Some((b as u16).into())),
        word("(zextloadi32 $a)", |_, b, _| Some((b as u32).into())),
        word("(store $a, $b)", |a, _, _| Some(a)),
        word("(truncstorei8 $a, $b)", |a, _, _| Some((a as u8).into())),
        word("(truncstorei16 $a, $b)", |a, _, _| Some((a as u16).into())),
        word("(truncstorei32 $a, $b)", |a, _, _| Some((a as u32).into())),
        Case { result: "(BNE $a, X0, $b)", ..word("(brcond $a, bb:$b)", |a, b, _| Some(if a == 0 { 0 } else { b })) },
    ];
    let integers = [integers!(u16, i16, u32, i32), integers!(u32, i32, u64, i64), integers!(u64, i64, u128, i128)];
    let floats = [floats!(f32, u32, "(FMV_W_X X0)"), floats!(f64, u64, "(FMV_D_X X0)")];
    integers.into_iter().chain(floats).flatten().chain(words).chain(on_lanes()).collect()
}

/// The vector of bytes that `lane` makes of those of three others.
fn bytes([a, b, c]: [u64; 3], lane: impl Fn(u8, u8, u8) -> u8) -> Option<u64> {
    let [a, b, c] = [a, b, c].map(u64::to_le_bytes);
    Some(u64::from_le_bytes(std::array::from_fn(|at| lane(a[at], b[at], c[at]))))
}

/// A lane that is undefined reads as zero.
fn on_lanes() -> Vec<Case> {
    let case = |source: &str, oracle| Case {
        source: source.to_owned(),
        result: "(ADD X0, X0)",
        bits: 64,
        is_float: false,
        oracle,
    };
    vec![
        case("(v8i8 (sub $a, $b))", |a, b, c| bytes([a, b, c], |a, b, _| a.wrapping_sub(b))),
        case("(v8i8 (abdu $a, $b))", |a, b, c| bytes([a, b, c], |a, b, _| a.abs_diff(b))),
        case("(v8i8 (abds $a, $b))", |a, b, c| bytes([a, b, c], |a, b, _| (a as i8).abs_diff(b as i8))),
        case("(v8i8 (shl $a, $b))", |a, b, c| bytes([a, b, c], |a, b, _| a.checked_shl(b.into()).unwrap_or(0))),
        case("(v8i8 (setlt $a, $b))", |a, b, c| bytes([a, b, c], |a, b, _| if (a as i8) < b as i8 { 0xff } else { 0 })),
        case("(v8i8 (vselect $a, $b, $c))", |a, b, c| bytes([a, b, c], |a, b, c| if a != 0 { b } else { c })),
        case("(v8i8 (add (vnot $a), 3))", |a, b, c| bytes([a, b, c], |a, _, _| (!a).wrapping_add(3))),
        case("(v8i8 (splat_vector $a))", |a, _, _| Some(u64::from_le_bytes([a as u8; 8]))),
        case("(v8i8 (trunc (v8i32 (srl (mul (sext $a), (zext $b)), 5))))", |a, b, c| {
            bytes([a, b, c], |a, b, _| ((i32::from(a as i8) * i32::from(b)) >> 5) as u8)
        }),
        case("(vecreduce_add (sext (v8i8 $a)))", |a, _, _| {
            Some(a.to_le_bytes().map(|it| i64::from(it as i8)).iter().sum::<i64>() as u64)
        }),
        case("(extractelt (v4i16 $a), $b)", |a, b, _| (b < 4).then(|| (a >> (16 * b)) & 0xffff)),
        case("(insertelt (v2i32 $a), $b, 1)", |a, b, _| Some((b << 32) | (a & 0xffff_ffff))),
    ]
}

/// Its results do not matter: only the sources are run.
fn definitions(cases: &[Case]) -> Input {
    let pats = cases.iter().map(|case| format!("def : Pat<{}, {}>;\n", case.source, case.result));
    let text = format!("include \"riscv/rv64i.isa\"\ninclude \"riscv/d.isa\"\n{}", pats.collect::<String>());
    Input::Text { name: "nodes.isa".into(), text }
}

fn operand(rng: &mut Rng, case: &Case) -> u64 {
    let sign = 1 << (case.bits - 1);
    let float = |value: f64| if case.bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
    let value = match rng.u8(..3) {
        0 if case.is_float => float([0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1.0][rng.usize(..6)]),
        1 if case.is_float => float(rng.f64() * 8.0 - 4.0),
        0 => [0, 1, u64::MAX, sign, sign - 1, sign + 1][rng.usize(..6)],
        1 => rng.u64(..=u64::from(case.bits) + 1),
        _ => rng.u64(..),
    };
    value & (u64::MAX >> (64 - case.bits))
}

#[test]
fn every_node_with_semantics_has_a_case() {
    let records = evaluate(&definitions(&[]), &options(), &mut Sources::default(), &mut Report::default()).unwrap();
    let cases = cases();
    let words: BTreeSet<_> = cases.iter().flat_map(|case| case.source.split(['(', ' '])).collect();
    let nodes =
        records.instances_of("IsakitNode").filter(|node| node.field("Semantics").unwrap().value().as_str() != Some(""));
    let missing: Vec<_> = nodes.map(|node| node.name()).filter(|name| !words.contains(name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

/// `b` lies at `a`, and a store goes to `b`.
struct Observer {
    a: u64,
    b: u64,
    found: Option<u64>,
}

impl Machine for Observer {
    fn load(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        assert_eq!(address, self.a);
        bytes.copy_from_slice(&self.b.to_le_bytes()[..bytes.len()]);
        Ok(())
    }

    fn store(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        assert_eq!(address, self.b);
        self.found = Some(bytes.iter().rfold(0, |value, &byte| (value << 8) | u64::from(byte)));
        Ok(())
    }

    fn output(&mut self, _position: usize, value: u128) {
        self.found = Some(u64::try_from(value).unwrap());
    }
}

#[test]
fn they_do_what_rust_does() {
    let (cases, mut report) = (cases(), Report::default());
    let model = check(&definitions(&cases), &options(), &mut Sources::default(), &mut report);
    let model = model.unwrap_or_else(|| panic!("{:?}", report.finish()));
    let (comparisons, mut rng) = (model.comparisons(Scope::All), Rng::with_seed(0));

    assert_eq!(comparisons.len(), cases.len());
    for (case, comparison) in cases.iter().zip(comparisons) {
        let Method::Run(sides) = comparison.method else { panic!("{comparison:?}") };
        for _ in 0..3000 {
            let [a, b, c] = [(); 3].map(|()| operand(&mut rng, case));
            let (mut observer, inputs) = (Observer { a, b, found: None }, [a, b, c].map(u128::from));
            let mut interpreter = Interpreter::new(&sides.rewrite.library, u64::MAX);
            let ending = interpreter.run(&sides.rewrite.source, &inputs[..sides.inputs.types.len()], &mut observer);
            let is_defined = ending.unwrap() == 1;
            let found = is_defined.then(|| observer.found.unwrap());
            let is_nan = |bits: u64| {
                if case.bits == 32 { f32::from_bits(bits as u32).is_nan() } else { f64::from_bits(bits).is_nan() }
            };
            let plain =
                |value: Option<u64>| value.map(|bits| if case.is_float && is_nan(bits) { u64::MAX } else { bits });
            assert_eq!(plain(found), plain((case.oracle)(a, b, c)), "{} of {a:#x}, {b:#x} and {c:#x}", case.source);
        }
    }
}
