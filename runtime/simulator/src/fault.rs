//! Why a program ended against its will, and the instruction at which it did.

use std::fmt;

use isakit_runtime::{Encoding, Trap};

use crate::linux::signal;
use crate::nearest::Nearest;
use crate::symbols::Place;

/// An instruction that cannot finish. It displays as its cause, address and symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub cause: Cause,
    /// The instruction's address.
    pub pc: u64,
    /// The symbol that it lies in.
    pub place: Option<Place>,
    /// Its word, if that could be fetched.
    pub word: Option<Encoding>,
    /// Its assembly, if it decodes.
    pub assembly: Option<String>,
    /// If it does not, the instruction that is most like it.
    pub nearest: Option<Nearest>,
}

/// The kind of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The instruction's semantics trapped.
    Trap(Trap),
    /// The instruction lies in memory that may not be executed.
    Fetch,
    /// No instruction has the word.
    Unknown,
    /// The program got the signal with this Linux number, as it does from `abort`.
    Signal(u8),
    /// The program waits for a signal or another thread, and none can come.
    Deadlock,
}

impl Cause {
    /// The number of the signal that Linux would end the program with.
    pub fn signal(self) -> u8 {
        match self {
            Self::Fetch | Self::Trap(Trap::Load(_) | Trap::Store(_)) => signal::SEGV,
            Self::Trap(Trap::Misaligned) => signal::BUS,
            Self::Trap(Trap::Breakpoint) => signal::TRAP,
            Self::Trap(_) | Self::Unknown => signal::ILL,
            Self::Signal(number) => number,
            Self::Deadlock => signal::KILL,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mnemonic = self.assembly.as_deref().and_then(|text| text.split(' ').next());
        match (self.cause, mnemonic) {
            (Cause::Trap(Trap::NoSemantics), Some(mnemonic)) => write!(f, "`{mnemonic}` has no `Semantics`"),
            (Cause::Trap(trap @ (Trap::Load(_) | Trap::Store(_))), _) => write!(f, "segmentation fault: {trap}"),
            (Cause::Trap(trap), _) => write!(f, "{trap}"),
            (Cause::Fetch, _) => f.write_str("segmentation fault: cannot fetch an instruction"),
            (Cause::Unknown, _) => f.write_str("illegal instruction: nothing decodes the word"),
            (Cause::Deadlock, _) => f.write_str("the program waits for a signal or another thread, and none can come"),
            (Cause::Signal(signal::ABRT), _) => f.write_str("the program aborted"),
            (Cause::Signal(number), _) => write!(f, "the program got signal {number}"),
        }?;
        write!(f, ", at pc {:#x}", self.pc)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(f, " in `{place}`"))
    }
}

impl std::error::Error for Fault {}
