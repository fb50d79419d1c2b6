//! One user-mode RISC-V hart that runs a static ELF file on a [`Backend`](isakit_runtime::Backend)'s generated code.
//!
//! ```no_run
//! use isakit_simulator::{Environment, Program, Simulator, Status};
//!
//! # fn example(backend: isakit_runtime::Backend) -> Result<(), Box<dyn std::error::Error>> {
//! let file = std::fs::read("a.out")?;
//! let mut simulator = Simulator::load(backend, &Program::parse(&file)?, Environment::new(["a.out"]))?;
//! simulator.step();
//! println!("sp is {:#x}", simulator.register("sp").unwrap());
//! assert!(matches!(simulator.run(u64::MAX), Status::Exited(0)));
//! # Ok(())
//! # }
//! ```

mod environment;
mod fault;
mod hart;
mod linux;
mod memory;
mod program;
mod ranges;
mod simulator;
mod trace;

pub use environment::Environment;
pub use fault::{Cause, Fault, Nearest, Place};
pub use program::{LoadError, Program};
pub use simulator::{AccessError, Count, Simulator, Status};
