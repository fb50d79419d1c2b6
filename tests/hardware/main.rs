//! The exported Verilog and the self-test, under simulators and on real cores.

mod cores;
mod left_out;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
#[allow(dead_code, reason = "the JIT's tests use the rest")]
#[path = "../simulator/jit/semantics.rs"]
mod semantics;
mod soc;
mod unit;
