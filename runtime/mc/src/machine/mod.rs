//! The registers and the memory that a backend's semantics run on, for golden results and for the simulator.

pub mod hart;
pub mod memory;
