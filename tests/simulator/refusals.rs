//! Files that are no static executable for the instruction set.

use crate::elf::{CHOOSE_EXIT, ECALL, executable, simulate};
use crate::sandbox::Sandbox;
use crate::toolchain::Width;

fn good() -> Vec<u8> {
    executable(Width::Rv64, &[CHOOSE_EXIT, ECALL])
}

#[test]
fn each_kind_of_file_is_refused_by_name() {
    let cases: [(usize, &[u8], &str); 9] = [
        (0, b"int ", "not an ELF file"),
        (16, &[1], "a relocatable object"),
        (16, &[3], "dynamically linked"),
        (64, &[3], "dynamically linked"),
        (18, &[62], "for x86-64, not RISC-V"),
        (56, &[9], "damaged: its program headers"),
        (72, &[0xff], "damaged: a segment lies past the end"),
        (104, &[1], "damaged: a segment is larger"),
        (104, &[0xff; 8], "segment at 0x10000 ends past"),
    ];
    let sandbox = Sandbox::new();
    for (offset, bytes, reason) in cases {
        let mut file = good();
        file[offset..][..bytes.len()].copy_from_slice(bytes);
        sandbox.write("program", file);
        simulate(&sandbox, Width::Rv64, &["program"]).failed().says("cannot run `program`").says(reason);
    }
    sandbox.write("program", good());
    simulate(&sandbox, Width::Rv64, &["program"]).passed();
    simulate(&sandbox, Width::Rv32, &["program"]).failed().says("a 64-bit program, and the instruction set is 32-bit");
    simulate(&sandbox, Width::Rv64, &["--dir", "absent", "program"]).failed().says("cannot open the folder `absent`");
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_damaged() {
    let file = good();
    for size in 4..file.len() {
        let error = isakit_simulator::Program::parse(&file[..size]).err().expect("it is refused");
        assert!(error.to_string().contains("damaged"), "{size} bytes: {error}");
    }
}
