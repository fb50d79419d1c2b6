//! The simulator as a library, on the crate that `gen` writes.

use std::io::{Read, empty, pipe, sink};
use std::sync::LazyLock;

use fastrand::Rng;
use isakit_runtime::{Backend, Trap};
use isakit_simulator::{AccessError, Cause, Environment, Program, Simulator, Status};

use crate::backend;
use crate::elf::{CHOOSE_EXIT, ECALL, ENTRY, executable, with_symbol};
use crate::toolchain::Width;

static RV32: LazyLock<Backend> =
    LazyLock::new(|| backend::load("include \"riscv/rv32i.isa\"\ndef TABLE : State<8, 4>;\n", &[]));

#[test]
fn a_program_is_stepped_inspected_and_changed() {
    // lw a2, 0(a1); li a7, 64; ecall
    let file = executable(Width::Rv32, &[0x0005_a603, 0x0400_0893, ECALL, CHOOSE_EXIT, ECALL]);
    let (mut reader, writer) = pipe().unwrap();
    let environment = Environment::new(["program", "argument"]).stdout(writer);
    let mut simulator = Simulator::load(*RV32, &Program::parse(&file).unwrap(), environment).unwrap();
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

/// Some bytes are changed, to extremes as often as not, and now and then the end is cut off.
fn damaged(file: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut file = file.to_vec();
    for _ in 0..random.usize(1..4) {
        let (start, any) = (random.usize(..file.len()), random.u8(..));
        let byte = random.choice([0, 0xff, any, file[start] ^ (1 << (any % 8))]).unwrap();
        file[start..].iter_mut().take(1 << random.u8(..4)).for_each(|it| *it = byte);
    }
    file.truncate(random.usize(..8 * file.len()));
    file
}

#[test]
fn a_damaged_file_is_refused_or_runs() {
    let rv64 = backend::load("include \"riscv/rv64i.isa\"\n", &[]);
    for (width, backend) in [(Width::Rv32, *RV32), (Width::Rv64, rv64)] {
        let (file, mut random) = (with_symbol(width, executable(width, &[CHOOSE_EXIT, ECALL])), Rng::with_seed(1));
        let load = |file: &[u8]| {
            let environment = Environment::new(["program"]).stdin(empty()).stdout(sink()).stderr(sink());
            Simulator::load(backend, &Program::parse(file)?, environment)
        };
        assert_eq!(load(&file).unwrap().place(ENTRY + 4).unwrap().to_string(), "start+0x4");
        let (mut refused, mut exited, mut faulted) = (0, 0, 0);
        for _ in 0..2000 {
            match load(&damaged(&file, &mut random)).map(|mut simulator| simulator.trace(100, &mut sink()).unwrap()) {
                Err(_) => refused += 1,
                Ok(Status::Faulted(_)) => faulted += 1,
                Ok(_) => exited += 1,
            }
        }
        assert!(refused > 100 && exited > 100 && faulted > 20, "{refused} {exited} {faulted}");
    }
}
