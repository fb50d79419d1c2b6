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
    /// Why a board has refused the instruction, if it has.
    pub refusal: Option<Refusal>,
    /// On a board, why no handler has dealt with the trap.
    pub handler: Option<Handler>,
}

/// Why a board refuses an instruction that is legal in itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// Some byte is neither in RAM nor a device's.
    Outside,
    /// A device takes no access of that kind or size.
    Device,
    /// The PMP entries forbid it.
    Protected,
    /// `mstatus.FS` is off.
    FloatsOff,
}

/// What is wrong with the handler of a trap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Handler {
    /// The program has set none.
    Missing,
    /// Its first instruction traps too.
    Faults(Box<Fault>),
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
    /// The interrupt with this number is taken.
    Interrupt(u8),
    /// A `wfi` waits for an interrupt, and none can come.
    Asleep,
    /// The code of a `TrapEntry` record has trapped.
    TrapEntry(Trap),
}

impl Cause {
    /// The number of the signal that Linux would end the program with.
    pub fn signal(self) -> u8 {
        match self {
            Self::Fetch | Self::Trap(Trap::Load(_) | Trap::Store(_)) => signal::SEGV,
            Self::Trap(Trap::Misaligned) => signal::BUS,
            Self::Trap(Trap::Breakpoint) => signal::TRAP,
            Self::Trap(_) | Self::TrapEntry(_) | Self::Unknown | Self::Interrupt(_) => signal::ILL,
            Self::Signal(number) => number,
            Self::Deadlock | Self::Asleep => signal::KILL,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mnemonic = self.assembly.as_deref().and_then(|text| text.split(' ').next());
        let access = if self.refusal.is_some() { "access fault" } else { "segmentation fault" };
        match (self.cause, mnemonic) {
            (Cause::Trap(Trap::NoSemantics), Some(mnemonic)) => write!(f, "`{mnemonic}` has no `Semantics`"),
            (Cause::Trap(trap @ (Trap::Load(_) | Trap::Store(_))), _) => write!(f, "{access}: {trap}"),
            (Cause::Trap(trap), _) => write!(f, "{trap}"),
            (Cause::Fetch, _) => write!(f, "{access}: cannot fetch an instruction"),
            (Cause::Unknown, _) => f.write_str("illegal instruction: nothing decodes the word"),
            (Cause::Deadlock, _) => f.write_str("the program waits for a signal or another thread, and none can come"),
            (Cause::Interrupt(3), _) => f.write_str("software interrupt"),
            (Cause::Interrupt(7), _) => f.write_str("timer interrupt"),
            (Cause::Interrupt(number), _) => write!(f, "interrupt {number}"),
            (Cause::Asleep, _) => f.write_str("`wfi` waits for an interrupt, and none can come"),
            (Cause::TrapEntry(trap), _) => write!(f, "the code of a `TrapEntry` has trapped ({trap})"),
            (Cause::Signal(signal::ABRT), _) => f.write_str("the program aborted"),
            (Cause::Signal(number), _) => write!(f, "the program got signal {number}"),
        }?;
        write!(f, ", at pc {:#x}", self.pc)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(f, " in `{place}`"))
    }
}

impl std::error::Error for Fault {}
