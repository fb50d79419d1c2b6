//! Instruction bytes, and the golden lines that hold them.

use std::fmt;

/// Bytes in memory order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(pub Vec<u8>);

impl Word {
    pub fn flipped(&self, bit: usize) -> Self {
        let mut bytes = self.0.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        Self(bytes)
    }

    pub fn bits(&self) -> usize {
        8 * self.0.len()
    }
}

/// As `[0x2b,0x75]`.
impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, byte) in self.0.iter().enumerate() {
            write!(f, "{}{byte:#04x}", if index == 0 { '[' } else { ',' })?;
        }
        f.write_str("]")
    }
}

/// An instruction and its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector<'a> {
    pub text: &'a str,
    pub word: Word,
}

/// The lines of `text` that are written as `llvm-mc -show-encoding` writes them.
pub fn vectors(text: &str) -> impl Iterator<Item = Vector<'_>> {
    text.lines().filter_map(|line| line.split_once("# encoding: [")).map(|(text, bytes)| {
        let byte = |digits: &str| u8::from_str_radix(digits.trim_start_matches("0x"), 16).unwrap();
        Vector { text: text.trim(), word: Word(bytes.split(']').next().unwrap().split(',').map(byte).collect()) }
    })
}
