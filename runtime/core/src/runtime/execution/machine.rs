//! What an instruction's semantics need of the machine around it.

use core::fmt;

use super::super::float::Rounding;

/// Why an instruction did not finish. Registers and state are as they were; stores that it had made stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
#[non_exhaustive]
pub enum Trap {
    /// `trap(Illegal)`, or a rounding mode that there is not.
    Illegal,
    /// `trap(EnvCall)`.
    EnvCall,
    /// `trap(Breakpoint)`.
    Breakpoint,
    /// `trap(Misaligned)`, or an access or a jump that the machine wants aligned.
    Misaligned,
    /// A load from this address is not allowed.
    Load(u64),
    /// A store to this address is not allowed.
    Store(u64),
    /// The instruction has no `Semantics`.
    NoSemantics,
    /// An index is out of range.
    Index,
    /// A `while` has run for 2^24 rounds.
    Endless,
    /// One of those two, in a helper that only computes a value.
    Helper,
    /// The operands are ones that `Inst::encode` refuses, and its error says why. No decoded instruction has such.
    Operands,
}

impl Trap {
    #[doc(hidden)]
    #[inline(always)]
    pub fn raise(self) -> Result<(), Self> {
        Err(self)
    }
}

/// The rounding mode with this number, where 7 stands for `default`.
#[doc(hidden)]
#[inline(always)]
pub fn rounding(mode: u8, default: u8) -> Result<Rounding, Trap> {
    Rounding::from_bits(if mode == 7 { default } else { mode }).ok_or(Trap::Illegal)
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Illegal => "illegal instruction",
            Self::EnvCall => "environment call",
            Self::Breakpoint => "breakpoint",
            Self::Misaligned => "misaligned access",
            Self::Load(address) => return write!(f, "cannot load from {address:#x}"),
            Self::Store(address) => return write!(f, "cannot store to {address:#x}"),
            Self::NoSemantics => "the instruction has no `Semantics`",
            Self::Index => "an index in the instruction's semantics is out of range",
            Self::Endless => "a `while` in the instruction's semantics has run for 2^24 rounds",
            Self::Helper => "a helper of the instruction's semantics has an index out of range, or an endless `while`",
            Self::Operands => "the instruction cannot be encoded with these operands",
        })
    }
}

impl core::error::Error for Trap {}

/// Memory and control flow, as `Inst::execute` sees them. Implement it to run instructions in a simulator of your own.
pub trait Machine {
    /// The address of the instruction that is running.
    fn pc(&self) -> u64;

    /// Makes `target` the next instruction's address. If the instruction then traps, this does not count.
    fn jump(&mut self, target: u64);

    /// The `N` bytes at an address, which need not be aligned.
    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap>;

    /// Writes `N` bytes at an address, which need not be aligned.
    fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap>;

    /// How many instructions finished before this one.
    fn retired(&self) -> u64 {
        0
    }

    /// Makes later instruction fetches see earlier stores.
    fn sync_code(&mut self) {}

    /// The running instruction may have changed the privilege mode, or let an interrupt in.
    #[doc(hidden)]
    fn yield_after(&mut self) {}

    /// Names the address of the `Trap::Misaligned` that follows.
    #[doc(hidden)]
    fn blame(&mut self, _address: u64) {}

    /// A jump in an instruction set where some addresses can hold no instruction.
    #[doc(hidden)]
    fn jump_if_aligned(&mut self, target: u64) -> Result<(), Trap> {
        self.jump(target);
        Ok(())
    }
}
