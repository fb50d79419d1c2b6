//! What one instruction reads and changes, and where control goes after it.

use core::fmt;

use super::super::assembly::form::Arg;
use super::super::isa::description::Values;
use super::super::isa::encoding::EncodeError;
use super::tables::{Behaviour, Location};
use super::Register;

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// To the next instruction in memory.
    Next,
    /// To a target, or else to the next instruction.
    Branch,
    /// Always to a target. Calls and returns are jumps too.
    Jump,
    /// Always to a trap, as after `ecall`. Whether the program goes on is up to the handler.
    Trap,
}

/// What an instruction does with its operands. It may do less on some inputs, and never does more.
#[derive(Clone, Copy)]
pub struct Effects {
    pub(super) behaviour: &'static Behaviour,
    pub(super) operands: Values,
}

impl Effects {
    /// The registers of its `ins` and its `Uses`, each once. No other register can affect what it does.
    pub fn reads(self) -> impl Iterator<Item = Register> + Clone {
        self.registers(self.behaviour.reads)
    }

    /// The registers of its `outs` and its `Defs`, each once. It replaces the whole of each, unless it traps.
    pub fn writes(self) -> impl Iterator<Item = Register> + Clone {
        self.registers(self.behaviour.writes)
    }

    /// The names of the `State` records that it may read, less those that are private to the library.
    pub fn state_reads(self) -> &'static [&'static str] {
        self.behaviour.state_reads
    }

    /// The same for those that it may change. It may also leave one as it was, or change only a part.
    pub fn state_writes(self) -> &'static [&'static str] {
        self.behaviour.state_writes
    }

    /// Whether it may read memory.
    pub fn loads(self) -> bool {
        self.behaviour.loads
    }

    /// Whether it may write memory.
    pub fn stores(self) -> bool {
        self.behaviour.stores
    }

    /// Whether there is more to it than registers, memory and control flow. It may touch `State` that can change, raise
    /// floating-point flags, call `trap` or depend on when it runs, or its record has `hasSideEffects`.
    pub fn has_side_effects(self) -> bool {
        self.behaviour.has_side_effects
    }

    /// Whether it may end in a trap, such as the fault of a load.
    pub fn may_trap(self) -> bool {
        self.behaviour.may_trap
    }

    /// Where control goes after it, if it does not trap by chance.
    pub fn flow(self) -> Flow {
        self.behaviour.flow
    }

    /// Where it leads when it lies at `address` and is taken, wrapped as the target's addresses are.
    ///
    /// `None` if it is no branch or jump, or if the address and the operands do not give one target. That is so when
    /// the target comes from a register, memory or `State`.
    pub fn target(self, address: u64) -> Option<u64> {
        self.behaviour.target.map(|target| target(address as i64, &self.operands))
    }

    fn registers(self, locations: &'static [Location]) -> impl Iterator<Item = Register> + Clone {
        let all = locations.iter().flat_map(move |&Location(file, number)| {
            let number = match number {
                Arg::Variable(position) => self.operands[position],
                Arg::Fixed(number) => number,
            };
            file.storage(number as usize)
        });
        let numbered = all.clone().enumerate();
        numbered.filter(move |&(position, own)| all.clone().take(position).all(|it| it != own)).map(|(_, own)| own)
    }
}

impl fmt::Debug for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effects")
            .field("reads", &List(self.reads()))
            .field("writes", &List(self.writes()))
            .field("state_reads", &self.state_reads())
            .field("state_writes", &self.state_writes())
            .field("loads", &self.loads())
            .field("stores", &self.stores())
            .field("has_side_effects", &self.has_side_effects())
            .field("may_trap", &self.may_trap())
            .field("flow", &self.flow())
            .finish_non_exhaustive()
    }
}

struct List<I>(I);

impl<I: Iterator<Item = Register> + Clone> fmt::Debug for List<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.clone()).finish()
    }
}

/// Why nothing can be said of what an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnknownEffects {
    /// It has no `Semantics`, so it may do anything.
    NoSemantics {
        /// The instruction.
        mnemonic: &'static str,
    },
    /// The encoder refuses its operands.
    Operands(EncodeError),
}

impl fmt::Display for UnknownEffects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSemantics { mnemonic } => write!(f, "`{mnemonic}` has no `Semantics`, so its effects are unknown"),
            Self::Operands(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for UnknownEffects {}
