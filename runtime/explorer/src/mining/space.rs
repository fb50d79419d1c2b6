//! The encodings that are free in the custom opcodes.

use isakit_runtime::Backend;

/// The names that the library has for them, and their values.
const OPCODES: [(&str, u64); 4] =
    [("OPC_CUSTOM_0", 0x0b), ("OPC_CUSTOM_1", 0x2b), ("OPC_CUSTOM_2", 0x5b), ("OPC_CUSTOM_3", 0x7b)];
const FUNCT3_SHIFT: u32 = 12;
/// The bits of the opcode and of `funct3`.
const MASK: u64 = 0x707f;

/// A value of `funct3` under one opcode.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub opcode: &'static str,
    pub funct3: u64,
}

/// The slots in which no instruction lies.
#[derive(Clone)]
pub struct Space {
    /// The next is last.
    free: Vec<Slot>,
    /// The slot of those that leave `funct7` free, and how many have it.
    shared: Option<(Slot, u64)>,
}

impl Space {
    pub fn left_by(backend: Backend) -> Self {
        let all =
            OPCODES.into_iter().flat_map(|(opcode, value)| (0..8).map(move |funct3| (Slot { opcode, funct3 }, value)));
        let is_free = |&(slot, value): &(Slot, u64)| {
            let word = slot.funct3 << FUNCT3_SHIFT | value;
            backend.instructions().all(|it| (it.example().word() ^ word) & it.fixed_bits() & MASK != 0)
        };
        Self { free: all.filter(is_free).map(|(slot, _)| slot).rev().collect(), shared: None }
    }

    /// It has room for at least so many instructions.
    pub fn room(&self) -> usize {
        self.free.len()
    }

    pub(super) fn take_whole(&mut self) -> Option<Slot> {
        self.free.pop()
    }

    /// A slot, and a value of `funct7` in it.
    pub(super) fn take_part(&mut self) -> Option<(Slot, u64)> {
        self.shared = self.shared.map(|(slot, last)| (slot, last + 1)).or_else(|| Some((self.free.pop()?, 0)));
        self.shared
    }
}
