//! Where things lie in the hart's storage, as offsets from the one pointer that compiled code holds.

use isakit_ir::{InstructionSet, StateId, Width};
use isakit_mc::machine::hart::{ANNEX, Hart};
use isakit_mc::machine::memory::Memory;

use crate::context::Context;

/// The table from addresses to code has this many slots.
pub const SLOTS: usize = 1 << 16;
const TABLE: usize = size_of::<Context>().next_multiple_of(4096);
const COUNTS: usize = TABLE + SLOTS * size_of::<[u64; 2]>();
/// Each compiled instruction has one.
pub const COUNTERS: usize = (ANNEX - COUNTS) / size_of::<u64>();

#[derive(Clone)]
pub struct Layout {
    /// The pointer's own offset in the storage. It lies where the first registers are a short way from it.
    pub base: usize,
    annex: usize,
    /// The offset of the guest's first byte.
    pub memory: i32,
    banks: Vec<Bank>,
}

#[derive(Clone, Copy)]
struct Bank {
    name: &'static str,
    offset: usize,
}

/// A register, or a `State` that is no array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub offset: i32,
    pub width: Width,
}

/// Where one of the IR's `State`s lies.
#[derive(Clone, Copy)]
pub struct Home {
    pub first: Place,
    /// Its values may be kept in the host's registers. Any other is read and written in place.
    pub is_cached: bool,
}

impl Home {
    pub fn stride(self) -> u32 {
        self.first.width.bits().div_ceil(8).next_power_of_two()
    }

    pub fn element(self, index: u128) -> Place {
        Place { offset: self.first.offset + (index as u32 * self.stride()) as i32, ..self.first }
    }
}

impl Layout {
    /// `None` if the guest's memory is too far from the registers for 32-bit offsets.
    pub fn of(hart: &mut Hart, memory: &mut Memory) -> Option<Self> {
        let banks: Vec<_> = hart.banks().iter().map(|it| Bank { name: it.name.get(), offset: it.offset }).collect();
        let base = banks.first()?.offset + 128;
        let distance = (memory.guest().bytes as usize).checked_sub(hart.pointer() as usize + base)?;
        let memory = i32::try_from(distance).ok().filter(|&distance| distance < i32::MAX / 2)?;
        Some(Self { base, annex: hart.annex(), memory, banks })
    }

    fn offset(&self, in_storage: usize) -> i32 {
        in_storage as i32 - self.base as i32
    }

    /// Of a field at this offset in the [`Context`].
    pub fn context(&self, field: usize) -> i32 {
        self.offset(self.annex + field)
    }

    pub fn table(&self) -> i32 {
        self.offset(self.annex + TABLE)
    }

    pub fn counter(&self, index: usize) -> i32 {
        assert!(index < COUNTERS);
        self.offset(self.annex + COUNTS + index * size_of::<u64>())
    }

    /// By [`StateId`]. The backend has its register files first, and the IR has them last.
    pub fn homes(&self, set: &InstructionSet) -> Vec<Home> {
        let (world, count) = (&set.library.world, self.banks.len());
        let is_rotated = |files: &usize| {
            world.states.iter().enumerate().all(|(id, state)| self.banks[(id + files) % count].name == state.name)
        };
        let files = (1..=count).find(is_rotated).expect("a backend's IR has its banks");
        let home = |(id, state): (usize, &isakit_ir::State)| {
            let (bank, is_file) = (self.banks[(id + files) % count], id + files >= count);
            let is_cached = is_file || (state.length.is_none() && world.float_flags != Some(StateId(id)));
            Home { first: Place { offset: self.offset(bank.offset), width: state.width }, is_cached }
        };
        world.states.iter().enumerate().map(home).collect()
    }
}
