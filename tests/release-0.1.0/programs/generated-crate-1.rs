use factorial::runtime::Argument::{Constant, Variable};
use factorial::{Gpr, Inst, decode, sema};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let inst = Inst::Factorial { rd: Gpr::X10, rs1: Gpr::X10 };
    assert_eq!(inst.encode()?.as_bytes(), [0x2b, 0x75, 0xf5, 0x09]);
    assert_eq!(decode(&[0x2b, 0x75, 0xf5, 0x09])?, (inst, 4));
    assert_eq!(inst.to_string(), "factorial\ta0, a0");
    assert_eq!("factorial x10, x10".parse::<Inst>()?, inst);

    let error = sema::dummy_i_type(&[Variable, Constant(2048)]).unwrap_err();
    assert!(error.to_string().contains("-2048 to 2047"));
    Ok(())
}
