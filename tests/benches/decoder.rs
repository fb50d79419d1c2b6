//! The generated decoder against two hand-written ones, in a program of its own.

use std::fs;

use crate::listing::LIBRARY;
use crate::measure::{Bench, cost};

const MANIFEST: &str = r#"
[package]
name = "race"
version = "0.1.0"
edition = "2021"

[dependencies]
rv64gc = { path = "rv64gc" }
raki = "=1.3.2"
riscv-decode = "=0.2.3"

[profile.release]
lto = true
codegen-units = 1
"#;

pub fn run() {
    let bench = Bench::new();
    cost(&mut bench.isakit(&["gen", "rv64gc", "--no-verify", "-o", "rv64gc"]));
    cost(&mut bench.command("llvm-objcopy-22", &["-O", "binary", "-j", ".text", LIBRARY, "text.bin"]));
    fs::create_dir(bench.path("src")).unwrap();
    bench.write("Cargo.toml", MANIFEST);
    bench.write("src/main.rs", include_str!("programs/race.rs"));
    let mut race = bench.command(env!("CARGO"), &["run", "--quiet", "--release", "--", "text.bin"]);
    assert!(race.env("CARGO_TARGET_DIR", bench.path("target")).status().unwrap().success());
}
