//! What the interpreter needs of the machine around it.

use isakit_runtime::{ByteOrder, Trap};

use super::Cell;

/// Memory, control flow and a body's outputs. What is not given is absent: no access is allowed.
pub trait Machine {
    fn byte_order(&self) -> ByteOrder {
        ByteOrder::Little
    }

    /// The address of the instruction that is running.
    fn pc(&self) -> u64 {
        0
    }

    /// If the code then traps, this does not count.
    fn jump(&mut self, _target: u64) {}

    /// Fills up to 16 bytes.
    fn load(&mut self, address: u64, _bytes: &mut [u8]) -> Result<(), Trap> {
        Err(Trap::Load(address))
    }

    /// Writes up to 16 bytes.
    fn store(&mut self, address: u64, _bytes: &[u8]) -> Result<(), Trap> {
        Err(Trap::Store(address))
    }

    /// How many instructions finished before this one.
    fn retired(&self) -> u64 {
        0
    }

    /// Makes later instruction fetches see earlier stores.
    fn sync_code(&mut self) {}

    /// What a cell holds until the code writes it, if that is not its first value.
    fn state(&self, _cell: Cell) -> Option<u128> {
        None
    }

    fn output(&mut self, _position: usize, _value: u128) {}
}

/// No machine, for code that only computes a value.
pub struct Detached;

impl Machine for Detached {}
