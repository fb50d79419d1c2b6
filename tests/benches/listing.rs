//! Listing a large library, against llvm-objdump.

use crate::measure::{Bench, compare, cost};

pub const LIBRARY: &str = "/usr/riscv64-linux-gnu/lib/libstdc++.so.6";

pub fn run() {
    let bench = Bench::new();
    let ours = || cost(&mut bench.isakit(&["disasm", "rv64gc", LIBRARY]));
    println!("  disasm, empty cache: {}", ours());
    compare(7, ["disasm, cached", "llvm-objdump -d"], ours, || {
        cost(&mut bench.command("llvm-objdump-22", &["-d", LIBRARY]))
    });
}
