//! One user-mode RISC-V hart that runs a static ELF file on a [`Backend`](isakit_runtime::Backend)'s generated code.
//!
//! The backend comes from a generated crate that depends on `isakit-runtime`, as `Backend::new(&my_isa::BACKEND)`.
//!
//! ```
//! use isakit_runtime::Backend;
//! use isakit_simulator::{Environment, LoadError, Program, Simulator, Status};
//!
//! fn succeeds(backend: Backend, file: &[u8]) -> Result<bool, LoadError> {
//!     let mut simulator = Simulator::load(backend, &Program::parse(file)?, Environment::new(["a.out"]))?;
//!     Ok(simulator.run(1_000_000) == Status::Exited(0))
//! }
//!
//! assert!(matches!(Program::parse(b"#!/bin/sh"), Err(LoadError::NotElf)));
//! ```

mod engine;
mod environment;
mod fault;
mod fetched;
mod linux;
mod nearest;
mod program;
mod simulator;
mod symbols;
mod trace;

pub use environment::Environment;
pub use fault::{Cause, Fault};
#[cfg(feature = "jit")]
#[doc(hidden)]
pub use isakit_jit::{Pace, Settings};
pub use nearest::Nearest;
pub use program::{LoadError, Program};
pub use simulator::{AccessError, Count, Simulator, Status};
pub use symbols::Place;
