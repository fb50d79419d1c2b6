//! The bytes of an instruction, and why there may be none.

use core::fmt;

use super::operand::OperandType;

/// The order in which an instruction word lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum ByteOrder {
    /// The low byte first.
    Little,
    /// The high byte first.
    Big,
}

impl ByteOrder {
    /// Up to 16 bytes as a number.
    #[doc(hidden)]
    #[inline(always)]
    pub fn number<const SIZE: usize>(self, mut bytes: [u8; SIZE]) -> u128 {
        if self == Self::Little {
            bytes.reverse();
        }
        bytes.into_iter().fold(0, |number, byte| (number << 8) | u128::from(byte))
    }

    /// The low bytes of a number.
    #[doc(hidden)]
    #[inline(always)]
    pub fn bytes<const SIZE: usize>(self, number: u128) -> [u8; SIZE] {
        core::array::from_fn(|at| (number >> (8 * if self == Self::Little { at } else { SIZE - 1 - at })) as u8)
    }

    /// The first `SIZE` bytes as a word.
    #[doc(hidden)]
    #[inline(always)]
    pub fn read<const SIZE: usize>(self, bytes: &[u8]) -> Result<u64, DecodeError> {
        let Some(first) = bytes.first_chunk::<SIZE>() else {
            return Err(DecodeError::Truncated { size: SIZE });
        };
        let mut padded = [0; 8];
        padded[..SIZE].copy_from_slice(first);
        Ok(match self {
            Self::Little => u64::from_le_bytes(padded),
            Self::Big => u64::from_be_bytes(padded) >> (64 - 8 * SIZE),
        })
    }
}

/// One encoded instruction, of 1 to 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Encoding {
    word: u64,
    bytes: [u8; 8],
    size: u8,
}

impl Encoding {
    /// The encoding whose word is the low `size` bytes of `word`. `size` is held to 1 to 8.
    pub fn new(word: u64, size: usize, order: ByteOrder) -> Self {
        let size = size.clamp(1, 8);
        let spare = 64 - 8 * size;
        let word = (word << spare) >> spare;
        let bytes = match order {
            ByteOrder::Little => word.to_le_bytes(),
            ByteOrder::Big => (word << spare).to_be_bytes(),
        };
        Self { word, bytes, size: size as u8 }
    }

    /// The encoding that is `bytes` in memory, if they number 1 to 8.
    pub fn from_bytes(bytes: &[u8], order: ByteOrder) -> Option<Self> {
        let word = match order {
            ByteOrder::Little => bytes.iter().rfold(0, |word, &byte| (word << 8) | u64::from(byte)),
            ByteOrder::Big => bytes.iter().fold(0, |word, &byte| (word << 8) | u64::from(byte)),
        };
        (1..=8).contains(&bytes.len()).then(|| Self::new(word, bytes.len(), order))
    }

    /// The bytes in memory order.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.size)]
    }

    /// The instruction as one number, whose bit `n` is bit `n` of `Inst`.
    pub fn word(&self) -> u64 {
        self.word
    }
}

/// Why an instruction has no encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EncodeError {
    /// An operand cannot hold the value.
    #[non_exhaustive]
    Operand {
        /// The operand's name.
        name: &'static str,
        /// The immediate, or the register's number.
        value: i64,
        #[doc(hidden)]
        ty: &'static OperandType,
    },
    /// The operands break the instruction's `Condition`.
    Condition {
        /// The instruction.
        mnemonic: &'static str,
        /// The condition as it was written.
        condition: &'static str,
    },
    /// The word would decode as a narrower instruction.
    Shadowed {
        /// The instruction that was asked for.
        mnemonic: &'static str,
        /// The instruction that has the word.
        by: &'static str,
    },
    /// A [`RawInst`](super::super::RawInst) is not one of this instruction set's.
    Foreign,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Operand { name, value, ty } => ty.refuse(f, format_args!("`{name}`"), value, ty.legal),
            Self::Condition { mnemonic, condition } => {
                write!(f, "these operands break the condition of `{mnemonic}`: `{condition}`")
            }
            Self::Shadowed { mnemonic, by } => {
                write!(f, "`{mnemonic}` cannot take these operands: they make a word that is `{by}`")
            }
            Self::Foreign => f.write_str("the instruction is not of this instruction set"),
        }
    }
}

impl core::error::Error for EncodeError {}

/// Why bytes are no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, u8)]
pub enum DecodeError {
    /// The bytes end inside the instruction.
    Truncated {
        /// How many bytes are needed, at least.
        size: usize,
    },
    /// No instruction has this word.
    Unknown {
        /// How many bytes the word announces.
        size: usize,
    },
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated { size } => write!(f, "the bytes end inside an instruction of {size} bytes"),
            Self::Unknown { size } => write!(f, "no instruction has this {}-bit word", 8 * size),
        }
    }
}

impl core::error::Error for DecodeError {}
