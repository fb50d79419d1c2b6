use factorial::runtime::Argument::{Constant, Variable};
use factorial::{Gpr, Inst, decode, sema};

/// A program may have such names of its own, and import them by glob beside the crate's.
mod own {
    pub struct Effects;
    pub struct Flow;
    pub struct Register;
    pub struct OperandValue;
}

fn globs_do_not_clash() {
    use self::own::*;
    use factorial::runtime::*;
    use factorial::*;

    let _ = (Effects, Flow, Register, OperandValue, State::new(), Radix::Hex);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    globs_do_not_clash();
    let inst = Inst::Factorial { rd: Gpr::X10, rs1: Gpr::X10 };
    assert_eq!(inst.encode()?.as_bytes(), [0x2b, 0x75, 0xf5, 0x09]);
    assert_eq!(decode(&[0x2b, 0x75, 0xf5, 0x09])?, (inst, 4));
    assert_eq!(inst.to_string(), "factorial\ta0, a0");
    let text = inst.to_string();
    assert_eq!(
        format!("{inst:20}|{inst:>20}|{inst:é^21}|{inst:4}|{inst:8.3}"),
        format!("{text:20}|{text:>20}|{text:é^21}|{text:4}|{text:8.3}")
    );
    assert_eq!(format!("{:>#20}", "nop".parse::<Inst>()?), "  addi\tzero, zero, 0");
    assert_eq!("FACTORIAL x10, a0".parse::<Inst>()?, inst);

    // The encoder, the parser and Sema give the same answers.
    for imm12 in -2050..=2050 {
        let refusals = [
            Inst::Dummyitype { rd: Gpr::X10, rs1: Gpr::X10, imm12 }.encode().err().map(|error| error.to_string()),
            format!("dummyIType a0, a0, {imm12}").parse::<Inst>().err().map(|error| error.to_string()),
            sema::dummy_i_type(&[Variable, Constant(imm12.into())]).err().map(|error| error.to_string()),
        ];
        for refusal in refusals {
            match imm12 {
                159 => assert!(refusal.unwrap().contains("`factorial`")),
                -2048..=2047 => assert_eq!(refusal, None),
                _ => assert!(refusal.unwrap().contains("-2048 to 2047")),
            }
        }
    }
    assert_eq!(sema::dummy_i_type(&[Constant(1), Variable]).unwrap_err().argument(), 1);
    assert_eq!(sema::check("__builtin_riscv_factorial", &[Variable]), Some(Ok(())));
    assert_eq!(sema::check("__builtin_riscv_factorial", &[]), None);
    Ok(())
}
