//! The registers and the memory that a backend's semantics run on, for golden results and for the simulator.

pub mod hart;
pub mod memory;
mod pages;
pub mod space;

use std::io;

use isakit_runtime::internal::Execution;

use self::hart::Hart;
use self::memory::Memory;

/// A hart whose storage lies just below its memory, so that compiled code reaches both from one pointer.
pub fn together(execution: &'static Execution, word_bits: u32) -> io::Result<(Hart, Memory)> {
    let (storage, memory) = Memory::above(hart::storage_size(execution), word_bits)?;
    Ok((Hart::within(storage, execution), memory))
}
