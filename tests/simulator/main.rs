//! `isakit run` and the simulator's library.

mod backend;
mod boards;
mod c_programs;
mod commit_logs;
mod csmith;
mod cycles;
mod debugger;
mod elf;
mod faults;
mod jit;
mod library;
mod refusals;
mod reports;
#[expect(dead_code, reason = "the tests of the other commands use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod toolchain;
