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

fn main() {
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
