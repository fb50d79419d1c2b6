//! One RISC-V hart that runs a static ELF file on a [`Backend`](isakit_runtime::Backend)'s generated code, as a process of
//! Linux or as the firmware of a [`Board`].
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

mod board;
#[doc(hidden)]
pub mod commits;
mod engine;
mod environment;
mod fault;
mod fetched;
#[cfg(feature = "gdb")]
mod gdb;
mod helpers;
mod linux;
mod nearest;
mod profile;
mod program;
mod simulator;
mod step;
mod symbols;
mod timing;
mod trace;
mod turn;
mod watch;

pub use environment::Environment;
pub use fault::{Cause, Fault, Handler, Refusal};
#[cfg(feature = "gdb")]
pub use gdb::Parting;
#[cfg(feature = "jit")]
#[doc(hidden)]
pub use isakit_jit::{Pace, Settings};
pub use isakit_mc::board::{Board, BoardError, Machine, Ram};
pub use nearest::Nearest;
pub use profile::Executed;
pub use program::{LoadError, Program};
pub use simulator::{AccessError, Count, Simulator, Status};
pub use symbols::Place;
pub use timing::NoSuchCore;
