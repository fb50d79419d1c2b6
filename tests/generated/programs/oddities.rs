use oddities::runtime::Argument::{self, Constant, Variable};
use oddities::{DecodeError, Gpr, Inst, Mode, Vr, decode, is_soft_fail, sema};

fn refusal(builtin: &str, arguments: &[Argument]) -> String {
    let verdict = sema::check(&format!("__builtin_riscv_{builtin}"), arguments).unwrap();
    verdict.err().map(|error| format!("{}: {error}", error.argument())).unwrap_or_default()
}

#[track_caller]
fn assert_refused(builtin: &str, arguments: &[Argument], position: usize, words: &str) {
    let refusal = refusal(builtin, arguments);
    assert!(refusal.starts_with(&format!("{position}: ")) && refusal.contains(words), "{refusal:?}");
}

fn pragmas() {
    use oddities::pragmas::{LoopPragma, SelfType};
    use oddities::runtime::PragmaValue::{Integer, Text};

    let new = |spelling, arguments| LoopPragma::from_spelling(spelling, arguments).unwrap();
    let odd = new("odd self", &[Text("c"), Text("i"), Integer(-3), Text("fn")]).unwrap();
    assert_eq!(odd, LoopPragma::Self2 { node_2: "c", the_loop: "i", by: -3, the_type: SelfType::Fn });
    assert_eq!(odd.to_string(), r#"!{!"odd.\22{self}\5C", !"<c>-3--3 fns", !"i", !"ci", !"fixed"}"#);
    let node = |third| [Text("odd.\"{self}\\"), Text("<c>-3--3 fns"), Text("i"), Text(third), Text("fixed")];
    assert_eq!(LoopPragma::from_metadata(&node("ci")), Some(odd));
    assert_eq!(LoopPragma::from_metadata(&node("cj")), None);
    assert_eq!(LoopPragma::from_metadata(&node("ci")[..4]), None);

    let wide = new("odd wide", &[Integer(0xffff_ffff), Integer(12)]).unwrap();
    assert_eq!(wide.to_string(), r#"!{!"isakit.loop.wide", i32 -1, i32 12}"#);
    assert_eq!(LoopPragma::from_metadata(&[Text("isakit.loop.wide"), Integer(-1), Integer(12)]), Some(wide));
    assert_eq!(LoopPragma::from_metadata(&[Text("isakit.loop.wide"), Integer(-1), Integer(8)]), None);
    let error = new("odd wide", &[Integer(0), Integer(8)]).unwrap_err();
    assert_eq!(error.argument(), 1);
    assert!(error.to_string().starts_with("8 is not allowed for `lines`: it must be a multiple of 4"), "{error}");

    assert!(odd.conflicts_with(&wide) && wide.conflicts_with(&odd) && !wide.conflicts_with(&LoopPragma::Bare));
    assert_eq!(LoopPragma::from_metadata(&[Text("isakit.loop.bare")]), Some(LoopPragma::Bare));
    assert_eq!(LoopPragma::from_metadata(&[Text("isakit.loop.lossy"), Integer(1)]), None);
    assert!(LoopPragma::from_spelling("odd", &[]).is_none());
}

fn analysis() {
    use oddities::runtime::analysis::UnknownEffects;
    use oddities::{Get, Register, State};

    // A variant keeps its name, and a name that is an identifier goes before one that is not.
    assert_eq!([Get::G0, Get::N0, Get::G1, Get::Q, Get::SELF].map(|it| it as i64), [0, 0, 1, 1, 1]);
    assert_eq!(["g1", "%Q", "g0", "q"].map(|name| name.parse()), [Get::G0, Get::G0, Get::G1, Get::G1].map(Ok));
    assert_eq!(Vr::V7.to_string(), "%v7");
    let mut state = State::new();
    state.set(Get::G1, 5);
    assert_eq!((state.get(1), state.get_2(Get::G1)), (5, 5));

    let reads = |line: &str| format!("{:?}", Vec::from_iter(line.parse::<Inst>().unwrap().effects().unwrap().reads()));
    assert_eq!(reads("gather q, split, a0"), "[t0, s1, a0, a1]");
    assert_eq!(reads("gather q, split, s0"), "[t0, s1, s0]");
    assert_eq!(reads("gather q, split, zero"), "[t0, s1]");
    assert_eq!(Register::X5X9.storage().count(), 2);

    // An instruction without semantics has operands, and no known effects.
    let vector = Inst::Vector { rd: Vr::V7, rs1: Gpr::X18, mode: Mode::Fast };
    assert_eq!(format!("{:?}", Vec::from_iter(vector.operands())), "[rd: %v7, rs1: s2, mode: fast]");
    assert_eq!(vector.effects().unwrap_err(), UnknownEffects::NoSemantics { mnemonic: "vector" });

    effects_agree_with_execute!(oddities, except: [], get: get_2);
}

fn main() {
    pragmas();
    analysis();
    assert_eq!(Inst::Type { r#type: Gpr::X1, word: Gpr::X2, self_2: 3 }.to_string(), "type\tra, [sp + 3]");
    assert_eq!(Inst::Type2 { r#type: Gpr::X1, word: Gpr::X2, self_2: 3 }.mnemonic(), "TYPE.2");
    assert_eq!(Inst::Vector { rd: Vr::V7, rs1: Gpr::X18, mode: Mode::Fast }.to_string(), "vector\t%v7, s2.h");
    assert_eq!(format!("{:#}", Inst::Vector { rd: Vr::V7, rs1: Gpr::X18, mode: Mode::Fast }), "vector\t%v7, s2.h, fast");
    assert!(Inst::Vector { rd: Vr::V7, rs1: Gpr::X10, mode: Mode::Fast }.encode().is_err());

    assert_eq!(decode(&[0x2b, 0x00, 0x00, 0x80]), Ok((Inst::Lax, 4)));
    assert!(is_soft_fail(&[0x2b, 0x00, 0x00, 0x80]) && !is_soft_fail(&[0x2b, 0x00, 0x00, 0x00]));
    assert_eq!(decode(&[0x2b, 0x00, 0x00]), Err(DecodeError::Truncated { size: 4 }));
    assert_eq!(decode(&[0x7b, 0x00, 0x00, 0x00]), Err(DecodeError::Unknown { size: 4 }));

    // A lane index of 0 to 1 in a 6-bit field.
    assert_eq!(refusal("lane", &[Variable, Constant(1)]), "");
    assert_refused("lane", &[Variable, Constant(2)], 1, "0 or 1");
    assert_refused("lane", &[Variable, Constant(65)], 1, "0 or 1");
    assert_refused("lane", &[Variable, Variable], 1, "integer constant expression");

    // The instruction's condition, with the arguments in another order than its operands.
    assert_eq!(refusal("extract", &[Constant(4), Variable, Constant(28)]), "");
    assert_refused("extract", &[Constant(5), Variable, Constant(28)], 0, "ule(pos + len, 32)");
    assert_refused("extract", &[Constant(0), Variable, Constant(0)], 0, "1 to 32");

    // A call is legal if any Pat takes it.
    assert_eq!(refusal("scale", &[Variable, Constant(1 << 20)]), "");
    assert_eq!(refusal("scale", &[Variable, Constant(3)]), "");
    assert_refused("scale", &[Variable, Constant(5)], 1, "`popcount(Imm) == 1`, or 3");
    assert_eq!(refusal("fn", &[Variable, Variable]), "");
    assert_eq!(refusal("fn", &[Variable, Constant(1 << 20)]), "");

    // Computed operands must be legal too.
    assert_eq!(refusal("check", &[Variable, Constant(0xff), Constant(24)]), "");
    assert_refused("check", &[Variable, Constant(0xff), Constant(25)], 1, "ule(pos + len, 32)");
    assert_refused("check", &[Variable, Constant(5), Constant(0)], 1, "mask & (mask + 1) == 0");
    assert_refused("check", &[Variable, Constant(0), Constant(0)], 1, "0 is not allowed");
}
