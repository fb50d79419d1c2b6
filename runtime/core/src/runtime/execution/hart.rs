//! The simulator's side of the boundary: a hart as plain data, and the functions that run it.

use core::ffi::c_void;

use super::super::boundary::ffi::{Callback, Maybe, Slice, Text};
use super::super::isa::operand::Name;
use super::bus::{Bus, Purpose, Request, Spans};
use super::guest::Guest;
use super::machine::Trap;

/// A store that was made.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Stored {
    pub address: u64,
    pub size: u64,
    pub bytes: [u8; 16],
}

/// What a hart does beside the semantics. With all zeros it does nothing.
#[doc(hidden)]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Rules {
    /// A misaligned load or store traps.
    pub aligns_accesses: bool,
    /// So does a jump to an address with one of these bits.
    pub misaligned_jump: u8,
    /// `floats_are_off` may be set at some time. This and the rules above stay as they are once the hart has run.
    pub gates_floats: bool,
    /// An instruction that has a floating-point register traps with `Illegal`.
    pub floats_are_off: bool,
    /// A block that is cut short to fit a budget is kept, since the same budget will come again.
    pub keeps_short_blocks: bool,
    /// Unless it is zero, an access that lies in two words of this size is counted, and yields.
    pub split_word: u8,
}

/// A function that takes `context`, an instruction's address and opcode, and how many more times that has finished.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tally {
    pub add: unsafe extern "C" fn(*mut c_void, u64, usize, u64),
    pub context: *mut c_void,
}

/// The start of the storage that a simulator gives a backend. The rest is the backend's.
#[doc(hidden)]
#[repr(C)]
pub struct Hart {
    /// Between runs the simulator may set any of these.
    pub pc: u64,
    pub retired: u64,
    pub memory: Guest,
    /// Goes up whenever code may have changed.
    pub generation: u64,
    /// How many addresses have been the end of a hardware loop.
    pub loop_ends: u64,
    /// All the writable bytes that have ever been decoded lie from the first of these to before the second.
    pub watched: [u64; 2],
    /// How many stores were logged. Store `n` is at `n` modulo the log's length.
    pub logged: u64,
    pub log: [Stored; 64],
    pub rules: Rules,
    /// It is asked about each instruction that is decoded, and about each access that the pages refuse. It may be null.
    pub bus: *mut Bus<'static>,
    /// The loads, and then the stores, that it is asked about though the pages allow them.
    pub asked: [Spans; 2],
    /// Not zero at the `hash` of each instruction whose access it has allowed or served.
    pub asking: [u8; 4096],
    pub split_accesses: u64,
    /// It is told of all that is counted. It may be null.
    pub tally: *const Tally,
    /// The access that is being made. On a handler's stack it would keep the next handler from being a jump.
    pub(crate) request: Request,
    /// The address of the last `Trap::Misaligned`, and one more than its `Purpose`, or zero if the semantics trapped.
    blamed: u64,
    blamed_purpose: u8,
}

impl Hart {
    pub fn hash(pc: u64) -> usize {
        (pc >> 1) as usize % 4096
    }

    #[inline(always)]
    pub(crate) fn blame(&mut self, purpose: Option<Purpose>, address: u64) {
        (self.blamed, self.blamed_purpose) = (address, purpose.map_or(0, |purpose| purpose as u8 + 1));
    }

    /// The address of the `Trap::Misaligned` that has just been raised, or zero, and what it was for if that is known.
    pub fn take_blame(&mut self) -> (u64, Option<Purpose>) {
        let purposes = [None, Some(Purpose::Load), Some(Purpose::Store), Some(Purpose::Fetch)];
        (core::mem::take(&mut self.blamed), purposes[usize::from(core::mem::take(&mut self.blamed_purpose))])
    }
}

/// Why a run came back. `Hart::pc` is then the instruction that has not run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
pub enum Stop {
    /// Exactly the budget was spent, or the simulator has asked for the block at `pc`.
    Budget,
    /// The instruction before has changed something that the simulator must look at.
    Yield,
    /// The instruction is not counted.
    Trap(Trap),
    /// Some byte of the instruction may not be executed.
    Fetch,
    /// No instruction has the word.
    Unknown,
}

/// How a decoded instruction has run since the last profile.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Visit {
    pub pc: u64,
    pub finished: u64,
    /// How often it jumped, and one place that it has gone to. Both are hints, and may be wrong.
    pub jumps: u64,
    pub target: u64,
    /// It starts a block, so it was reached by a jump.
    pub is_head: bool,
}

/// A register file, or a `State` record, as a field of the generated state.
#[doc(hidden)]
pub struct Bank {
    pub name: &'static str,
    pub offset: usize,
    pub bits: u32,
    pub len: usize,
    /// A register file's names, by number. Empty for `State`.
    pub names: &'static [Name],
}

/// Element `n` is a native unsigned integer of `stride` bytes, `offset + n * stride` bytes into the hart's storage.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BankRecord {
    pub name: Text<'static>,
    pub offset: usize,
    pub stride: usize,
    pub bits: u32,
    pub len: usize,
}

/// A register's name. The first for a number is the one to print.
#[doc(hidden)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NameRecord {
    pub name: Text<'static>,
    pub number: usize,
}

/// Each function's pointer is to `size` bytes, aligned to 16, that never move. They start as zeros, and go to `reset`
/// first. `Hart::memory` must be valid during `run`.
#[doc(hidden)]
#[repr(C)]
pub struct Execution {
    pub size: usize,
    /// Sets registers and state to their first values.
    pub reset: unsafe extern "C" fn(*mut c_void),
    /// Runs at most this many instructions. Before it decodes a block, it asks whether to come back instead.
    pub run: unsafe extern "C" fn(*mut c_void, u64, Callback<'_, u64, bool>) -> Stop,
    /// Forgets the block at an address, so that `run` asks about it again.
    pub divert: unsafe extern "C" fn(*mut c_void, u64),
    /// Reports the instructions that have run since the last call. Returns how many are decoded.
    pub profile: unsafe extern "C" fn(*mut c_void, Callback<'_, Visit, ()>) -> usize,
    /// Whether a store of this size at this address may change an instruction that has been decoded.
    pub is_code: unsafe extern "C" fn(*const c_void, u64, usize) -> bool,
    /// Runs the instruction with these bytes, as if it lay at `pc`.
    pub execute: unsafe extern "C" fn(*mut c_void, Slice<'_, u8>) -> Stop,
    /// Forgets the code that has been decoded. Needed when it changes, or may no longer be executed.
    pub flush: unsafe extern "C" fn(*mut c_void),
    /// Flushes, and says how many instructions with this opcode have finished.
    pub count: unsafe extern "C" fn(*mut c_void, usize) -> u64,
    /// Makes constant registers constant again, after the simulator has written to a bank. It may flush, if that has
    /// moved a hardware loop's end.
    pub settle: unsafe extern "C" fn(*mut c_void),
    /// Whether a hardware loop may end at an address. If that changes for decoded code, `Hart::generation` goes up.
    pub may_end_loop: unsafe extern "C" fn(*const c_void, u64) -> bool,
    /// Does what hardware loops do when an instruction has run on to `Hart::pc`.
    pub loop_back: unsafe extern "C" fn(*mut c_void),
    pub bank: extern "C" fn(usize) -> Maybe<BankRecord>,
    /// By bank, and then by position among its names.
    pub name: extern "C" fn(usize, usize) -> Maybe<NameRecord>,
}
