//! What one instruction has done, and how Spike writes that.

use std::fmt;
use std::io::{self, Write};

use isakit_ir::Csr;
use isakit_runtime::Encoding;

/// What an entry of a line is about: a register by its number, or memory by its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Integer(usize),
    Float(usize),
    Csr(u16),
    Load(u64),
    Store(u64),
}

impl Target {
    /// Spike has the registers by number, whatever their file, and then the loads and the stores as they were made.
    pub fn order(self) -> (usize, u8) {
        match self {
            Self::Integer(number) => (number, 0),
            Self::Float(number) => (number, 1),
            Self::Csr(number) => (number.into(), 2),
            Self::Load(_) => (usize::MAX, 0),
            Self::Store(_) => (usize::MAX, 1),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub target: Target,
    /// A load has no value, and so no bits.
    pub value: u128,
    pub bits: u32,
    /// A core may rightly have another value: it is a counter's, say, or a device's.
    pub is_volatile: bool,
}

impl Entry {
    pub fn new(target: Target, value: u128, bits: u32) -> Self {
        Self { target, value, bits, is_volatile: false }
    }
}

pub struct Commit {
    pub privilege: u8,
    pub pc: u64,
    pub word: Encoding,
    pub entries: Vec<Entry>,
}

/// What a line's text depends on.
#[derive(Clone, Copy)]
pub struct Notation<'a> {
    pub word_bits: u32,
    pub csrs: &'a [Csr],
}

impl Notation<'_> {
    pub fn write_line(self, commit: &Commit, out: &mut impl Write) -> io::Result<()> {
        write!(out, "core   0: {} {} ({})", commit.privilege, self.address(commit.pc), Hex::word(commit.word))?;
        commit.entries.iter().try_for_each(|entry| write!(out, " {}", self.entry(entry)))?;
        writeln!(out)
    }

    pub fn address(self, address: u64) -> Hex {
        Hex { value: address.into(), bits: self.word_bits }
    }

    pub fn entry(self, &Entry { target, value, bits, .. }: &Entry) -> String {
        let value = Hex { value, bits };
        match target {
            Target::Integer(number) => format!("x{number:<2} {value}"),
            Target::Float(number) => format!("f{number:<2} {value}"),
            Target::Csr(number) => {
                let name = self.csrs.iter().find(|csr| csr.number == number).map_or("unknown", |csr| &csr.name);
                format!("c{number}_{name} {value}")
            }
            Target::Load(address) => format!("mem {}", self.address(address)),
            Target::Store(address) => format!("mem {} {value}", self.address(address)),
        }
    }
}

/// A number with all its digits.
pub struct Hex {
    value: u128,
    bits: u32,
}

impl Hex {
    pub fn word(word: Encoding) -> Self {
        Self { value: word.word().into(), bits: 8 * word.as_bytes().len() as u32 }
    }
}

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:0digits$x}", self.value, digits = self.bits as usize / 4)
    }
}
