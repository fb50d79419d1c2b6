//! Ranges and sets of bit positions in a word of up to 64 bits.

use std::fmt;

/// Adjacent bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BitRange {
    pub low: u32,
    /// At least 1.
    pub width: u32,
}

impl BitRange {
    pub fn high(self) -> u32 {
        self.low + self.width - 1
    }

    pub fn mask(self) -> u64 {
        Bits::low(self.width) << self.low
    }

    /// The value of these bits of `word`.
    pub fn extract(self, word: u64) -> u64 {
        (word & self.mask()) >> self.low
    }
}

/// As `31-25`, or `7`.
impl fmt::Display for BitRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.width {
            1 => write!(f, "{}", self.low),
            _ => write!(f, "{}-{}", self.high(), self.low),
        }
    }
}

/// The positions at which a mask has a 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits(pub u64);

impl Bits {
    /// The mask of the low `width` bits.
    pub fn low(width: u32) -> u64 {
        u64::MAX.checked_shr(64 - width).unwrap_or(0)
    }

    /// The low `width` bits of `value`, as a signed number.
    pub fn sign_extend(value: u64, width: u32) -> i64 {
        ((value << (64 - width)) as i64) >> (64 - width)
    }

    /// From the lowest up.
    pub fn ranges(self) -> impl Iterator<Item = BitRange> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let low = (rest != 0).then(|| rest.trailing_zeros())?;
            let range = BitRange { low, width: (rest >> low).trailing_ones() };
            rest &= !range.mask();
            Some(range)
        })
    }

    /// From the lowest up.
    pub fn positions(self) -> impl Iterator<Item = u32> {
        self.ranges().flat_map(|range| range.low..=range.high())
    }

    /// Every value that these bits can have, in order, with the other bits zero.
    pub fn values(self) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(0), move |&value| (value != self.0).then(|| value.wrapping_sub(self.0) & self.0))
    }

    /// The verb that agrees with the set's name.
    pub fn verb<'a>(self, one: &'a str, several: &'a str) -> &'a str {
        if self.0.count_ones() == 1 { one } else { several }
    }
}

/// As `bits 31-25 and 11-7`, or `bit 7`.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ranges: Vec<_> = self.ranges().collect();
        ranges.reverse();
        write!(f, "{} {}", self.verb("bit", "bits"), super::prose::list(ranges, "and"))
    }
}
