//! Why a program ended against its will, and the instruction at which it did.

use std::fmt;

use isakit_mc::BitRanges;
use isakit_runtime::{Backend, DecodeError, Encoding, Instruction, PrintOptions, RawInst, Trap};

use crate::linux::signal;
use crate::memory::{Access, Memory};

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
            (Cause::Signal(signal::ABRT), _) => f.write_str("the program aborted"),
            (Cause::Signal(number), _) => write!(f, "the program got signal {number}"),
        }?;
        write!(f, ", at pc {:#x}", self.pc)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(f, " in `{place}`"))
    }
}

impl std::error::Error for Fault {}

/// An address as a symbol and a distance. It displays as `main+0x1c`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The symbol's name.
    pub symbol: String,
    /// The bytes from its start.
    pub offset: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.symbol)?;
        if self.offset == 0 { Ok(()) } else { write!(f, "+{:#x}", self.offset) }
    }
}

/// The instruction whose fixed bits come nearest to a word.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Nearest {
    /// Its mnemonic.
    pub mnemonic: &'static str,
    /// The fixed bits that differ. With none, it is the operands that are not legal.
    pub bits: u64,
    /// The names of the fields that those bits lie in.
    pub fields: Vec<&'static str>,
}

impl Nearest {
    pub(crate) fn to(word: Encoding, backend: Backend) -> Option<Self> {
        let differing = |it: Instruction| (word.word() ^ it.example().word()) & it.fixed_bits() & !it.soft_fail_bits();
        let fields = |it: Instruction| {
            (0..u64::BITS)
                .rev()
                .filter(move |bit| (differing(it) >> bit) & 1 == 1)
                .filter_map(move |bit| it.field_at(bit))
        };
        // Every custom opcode is one bit from a standard one, so the major opcode counts before all else.
        let distance = |&it: &Instruction| {
            (
                fields(it).any(|field| Some(field) == it.field_at(0)),
                differing(it).count_ones(),
                it.fixed_bits().count_zeros(),
            )
        };
        let same_size = backend.instructions().filter(|it| it.example().as_bytes().len() == word.as_bytes().len());
        let nearest = same_size.min_by_key(distance)?;
        let mut fields: Vec<_> = fields(nearest).collect();
        fields.dedup();
        Some(Self { mnemonic: nearest.mnemonic(), bits: differing(nearest), fields })
    }
}

impl fmt::Display for Nearest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the nearest instruction is `{}`, ", self.mnemonic)?;
        match (self.bits, &self.fields[..]) {
            (0, _) => f.write_str("which does not allow these operands"),
            (bits, []) => write!(f, "which differs in {}", BitRanges(bits)),
            (bits, fields) => write!(f, "which differs in {} ({})", BitRanges(bits), fields.join(", ")),
        }
    }
}

/// The word at an address.
#[derive(Clone, Copy)]
pub(crate) struct Fetched {
    pub pc: u64,
    pub word: Encoding,
    pub inst: Option<RawInst>,
}

impl Fetched {
    pub fn at(pc: u64, backend: Backend, memory: &Memory) -> Option<Self> {
        const LONGEST: u64 = 8;
        let bytes = (1..=LONGEST).rev().find_map(|size| memory.read(pc, size, Access::EXECUTE))?;
        let (size, inst) = match backend.decode(bytes) {
            Ok(decoded) => (decoded.size, Some(decoded.inst)),
            Err(DecodeError::Unknown { size } | DecodeError::Truncated { size }) => (size.min(LONGEST as usize), None),
        };
        Some(Self { pc, word: Encoding::from_bytes(bytes.get(..size)?, backend.byte_order())?, inst })
    }

    /// A compressed instruction keeps its own mnemonic, and a branch shows where it leads.
    pub fn assembly(&self, backend: Backend) -> Option<String> {
        let (mut options, mut text) = (PrintOptions::default(), String::new());
        (options.expand, options.absolute_targets, options.address) = (false, true, self.pc);
        backend.print(&self.inst?, &options, &mut text).ok()?;
        Some(text.replace('\t', " "))
    }
}
