//! The simulator as a library, on the crate that `gen` writes.

use std::io::{Read, pipe};

use isakit_runtime::{Backend, Table, Trap};
use isakit_simulator::{AccessError, Cause, Environment, Program, Simulator, Status};

use crate::elf::{CHOOSE_EXIT, ECALL, ENTRY, executable};
use crate::sandbox::Sandbox;
use crate::toolchain::Width;

/// Loading spares the test a build of the simulator for a program of its own.
#[expect(unsafe_code, reason = "a library's symbols have no types")]
fn backend(sandbox: &Sandbox) -> Backend {
    sandbox.write("mine.isa", "include \"riscv/rv32i.isa\"\ndef TABLE : State<8, 4>;\n");
    sandbox.isakit(&["gen", "mine.isa", "-o", "mine", "--no-verify"]).passed();
    let export = "#[no_mangle] pub static TABLE: &isa::runtime::Table = &isa::BACKEND;";
    sandbox.write("root.rs", format!("#[path = \"mine/src/lib.rs\"] mod isa; {export}"));
    sandbox.tool("rustc", &["--edition=2021", "--crate-type=cdylib", "root.rs", "-o", "mine.so"]);
    // SAFETY: the library has no initialisers, gives the symbol this type, and is never unloaded.
    let table = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(sandbox.path("mine.so")).unwrap()));
        **library.get::<*const &'static Table>(b"TABLE\0").unwrap()
    };
    Backend::new(table).unwrap()
}

#[test]
fn a_program_is_stepped_inspected_and_changed() {
    // lw a2, 0(a1); li a7, 64; ecall
    let file = executable(Width::Rv32, &[0x0005_a603, 0x0400_0893, ECALL, CHOOSE_EXIT, ECALL]);
    let (mut reader, writer) = pipe().unwrap();
    let environment = Environment::new(["program", "argument"]).stdout(writer);
    let mut simulator =
        Simulator::load(backend(&Sandbox::new()), &Program::parse(&file).unwrap(), environment).unwrap();
    let sp = simulator.register("sp").unwrap() as u64;
    assert_eq!((simulator.pc(), sp % 16, simulator.memory(sp, 4)), (ENTRY, 0, Ok(&[2, 0, 0, 0][..])));

    for (name, read_back) in [("zero", 0), ("TABLE[3]", 1), ("x10", 1)] {
        simulator.set_register(name, 1).unwrap();
        assert_eq!(simulator.register(name), Ok(read_back));
    }
    assert_eq!(simulator.set_register("a0", 1 << 32), Err(AccessError::TooWide));
    assert_eq!(simulator.register("TABLE[4]"), Err(AccessError::NoSuchRegister));
    assert_eq!(simulator.set_memory(u64::MAX, &[1, 2]), Err(AccessError::Unmapped));

    // The load faults, and is tried again once it has an address.
    assert!(matches!(simulator.run(1000), Status::Faulted(fault) if fault.cause == Cause::Trap(Trap::Load(0))));
    simulator.set_memory(sp - 8, b"\x06\0\0\0hi").unwrap();
    simulator.set_register("a1", (sp - 8).into()).unwrap();
    assert_eq!((simulator.step(), simulator.register("a2"), simulator.pc()), (Status::Paused, Ok(6), ENTRY + 4));

    // `addi a0, a0, 1` takes the place of an instruction that has been decoded.
    simulator.set_memory(ENTRY, &0x0015_0513_u32.to_le_bytes()).unwrap();
    simulator.set_register("a0", 0).unwrap();
    simulator.set_pc(ENTRY);
    assert_eq!([simulator.run(1000), simulator.step()], [Status::Exited(6), Status::Exited(6)]);
    assert_eq!(simulator.instructions(), 6);

    drop(simulator);
    let mut printed = Vec::new();
    reader.read_to_end(&mut printed).unwrap();
    assert_eq!(printed, b"\x06\0\0\0hi");
}
