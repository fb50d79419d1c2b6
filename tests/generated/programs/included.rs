use isakit_runtime::{Argument, Backend};

pub mod factorial {
    include!(concat!(env!("OUT_DIR"), "/factorial.rs"));
}

fn main() {
    let bytes = [0x2b, 0x75, 0xf5, 0x09];
    let (inst, _) = factorial::decode(&bytes).unwrap();
    assert_eq!(inst.to_string(), "factorial\ta0, a0");
    assert!(inst.effects().unwrap().reads().eq(factorial::Gpr::A0.storage()));

    // A static link gives the `Backend` that the command loads.
    let backend = Backend::new(&factorial::BACKEND).unwrap();
    assert_eq!(backend.decode(&bytes).unwrap().inst, inst.to_raw());
    let mut why = String::new();
    let arguments = [Argument::Variable, Argument::Constant(2048)];
    assert_eq!(backend.check_builtin("__builtin_riscv_dummy_IType", &arguments, &mut why), Some(Err(1)));
    assert!(why.contains("-2048 to 2047"), "{why}");
}
