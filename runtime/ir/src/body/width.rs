//! The one type of the language: `bits<N>`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A number of bits, from 1 to 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Width(u8);

impl Width {
    /// The width of a condition.
    pub const BIT: Self = Self(1);
    /// Holds any bit position, and any width.
    pub const BYTE: Self = Self(8);
    /// The width of Rust's shift amounts and bit counts.
    pub const HALF: Self = Self(16);
    pub const WORD: Self = Self(32);

    /// The width of an address in the runtime, and of a count.
    pub const DOUBLE: Self = Self(64);
    pub const WIDEST: Self = Self(128);

    pub fn new(bits: u32) -> Option<Self> {
        (1..=u128::BITS).contains(&bits).then_some(Self(bits as u8))
    }

    pub fn bits(self) -> u32 {
        self.0.into()
    }

    /// All ones.
    pub fn mask(self) -> u128 {
        u128::MAX >> (u128::BITS - self.bits())
    }

    /// `value` read as two's complement.
    pub fn signed(self, value: u128) -> i128 {
        let spare = u128::BITS - self.bits();
        (value << spare).cast_signed() >> spare
    }
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`bits<{}>`", self.0)
    }
}
