//! Signals by their Linux numbers, sets of them, and what a handler is told of one.

use std::ops::BitOr;

use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::Trap;

use super::call::pack;
use super::system;
use crate::fault::Cause;

pub const ILL: u8 = 4;
pub const TRAP: u8 = 5;
pub const ABRT: u8 = 6;
pub const BUS: u8 = 7;
pub const KILL: u8 = 9;
pub const SEGV: u8 = 11;
pub const PIPE: u8 = 13;
pub const ALRM: u8 = 14;
pub const STOP: u8 = 19;
pub const VTALRM: u8 = 26;
pub const PROF: u8 = 27;
/// From this one on, a signal that is sent twice arrives twice.
pub const FIRST_QUEUED: u8 = 32;
pub const LAST: u8 = 64;
/// Those that end no process: `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`.
pub const HARMLESS: [u8; 4] = [17, 18, 23, 28];

#[derive(Clone, Copy, Default)]
pub struct SignalSet(pub u64);

impl SignalSet {
    pub const SIZE: usize = 8;

    pub fn of(signal: u8) -> Self {
        Self(1 << (signal - 1))
    }

    pub fn has(self, signal: u8) -> bool {
        self.0 & Self::of(signal).0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Without the two that cannot be blocked.
    pub fn blockable(self) -> Self {
        self.without(Self::of(KILL) | Self::of(STOP))
    }
}

impl BitOr for SignalSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The `si_code` of a signal that is no fault.
#[derive(Clone, Copy)]
pub enum Sender {
    Process = 0,
    Thread = -6,
    Kernel = 0x80,
}

/// A signal and its `siginfo_t`.
pub struct SignalInfo {
    pub signal: u8,
    pub bytes: Vec<u8>,
}

impl SignalInfo {
    pub const SIZE: usize = 128;

    fn new(signal: u8, code: u64, word_size: usize, details: &[(usize, u64)]) -> Self {
        let mut bytes =
            pack([(8, signal.into()), (word_size, code & u64::from(u32::MAX))].iter().chain(details).copied());
        bytes.resize(Self::SIZE, 0);
        Self { signal, bytes }
    }

    pub fn sent(signal: u8, sender: Sender, word_size: usize) -> Self {
        let identity = [(4, system::PROCESS), (4, system::user())];
        Self::new(signal, sender as u64, word_size, if matches!(sender, Sender::Kernel) { &[] } else { &identity })
    }

    /// `None` for a fault of the definitions, which hardware would not have.
    pub fn of_fault(cause: Cause, pc: u64, memory: &Memory, word_size: usize) -> Option<Self> {
        // `SEGV_MAPERR`, or `SEGV_ACCERR`. For the other signals, 1 is the plain cause.
        let refused = |address| (if memory.read(address, 1, Access::NONE).is_none() { 1 } else { 2 }, address);
        let (code, address) = match cause {
            Cause::Trap(Trap::Load(address) | Trap::Store(address)) => refused(address),
            Cause::Fetch => refused(pc),
            Cause::Unknown | Cause::Trap(Trap::Illegal | Trap::Breakpoint | Trap::Misaligned) => (1, pc),
            _ => return None,
        };
        Some(Self::new(cause.signal(), code, word_size, &[(word_size, address)]))
    }
}
