//! Compiles the code that a simulated program runs most, from the IR that its backend carries. It knows no instruction.
//!
//! Compiled code does only what is usual. At a trap, a fault or a store to code, it leaves with the state from before
//! that instruction, and the backend's interpreter runs it. So whatever is unusual happens in one place.
//!
//! This crate serves `isakit-simulator`. It is no part of the API, and may change in any release.

mod code;
mod compiler;
mod context;
mod driver;
mod graph;
mod host;
mod layout;
mod plan;
mod profile;
mod translate;
mod workers;

pub use driver::{Jit, Pace, Settings};
