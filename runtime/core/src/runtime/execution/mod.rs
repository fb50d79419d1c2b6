//! What semantics run on, and the simulator's inner loop.

pub mod bus;
pub mod engine;
pub mod guest;
pub mod hart;
mod loops;
pub mod machine;
pub mod step;
