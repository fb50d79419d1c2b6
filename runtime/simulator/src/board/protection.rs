//! Physical memory protection: what the entries allow in each mode.

use std::ops::Range;

use isakit_runtime::internal::Purpose;
use rangemap::RangeSet;

const LOCKED: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    User,
    Machine,
}

#[derive(Clone, PartialEq, Eq)]
struct Entry {
    range: Range<u64>,
    configuration: u8,
}

/// The entries that match some address, in the order of their priority.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Protection(Vec<Entry>);

impl Protection {
    /// From each entry's byte of `pmpcfg`, and its `pmpaddr`.
    pub fn new(registers: impl Iterator<Item = (u8, u64)>) -> Self {
        let mut below = 0;
        let entries = registers.map(|(configuration, quarters)| {
            let address = quarters << 2;
            let range = match configuration >> 3 & 3 {
                0 => 0..0,
                1 => below..address,
                2 => address..address.saturating_add(4),
                _ => {
                    let low = 8_u64.checked_shl(quarters.trailing_ones()).unwrap_or(0).wrapping_sub(1);
                    address & !low..(address | low).saturating_add(1)
                }
            };
            below = address;
            Entry { range, configuration }
        });
        Self(entries.filter(|entry| !entry.range.is_empty()).collect())
    }

    /// The first entry that matches any of the bytes decides, and must match all.
    pub fn allows(&self, purpose: Purpose, bytes: &Range<u64>, mode: Mode) -> bool {
        let permission = match purpose {
            Purpose::Load => 1,
            Purpose::Store => 2,
            Purpose::Fetch => 4,
        };
        let first = self.0.iter().find(|entry| entry.range.start < bytes.end && bytes.start < entry.range.end);
        first.map_or(mode == Mode::Machine, |Entry { range, configuration }| {
            let is_exempt = mode == Mode::Machine && configuration & LOCKED == 0;
            range.start <= bytes.start && bytes.end <= range.end && (is_exempt || configuration & permission != 0)
        })
    }

    /// The addresses of `memory` at which an access may be refused. Elsewhere one that crosses from an entry to the next is
    /// misaligned, and may be made in two parts.
    pub fn doubtful(&self, purpose: Purpose, mode: Mode, memory: &RangeSet<u64>) -> RangeSet<u64> {
        let ranges = self.0.iter().map(|entry| &entry.range).chain(memory.iter());
        let mut edges: Vec<_> = ranges.flat_map(|range| [range.start, range.end]).collect();
        edges.sort_unstable();
        edges.dedup();
        let pieces = edges.windows(2).map(|pair| pair[0]..pair[1]);
        let doublewords =
            edges.iter().filter(|_| purpose != Purpose::Fetch).map(|edge| edge & !7..(edge | 7).saturating_add(1));
        let refused: RangeSet<_> =
            pieces.chain(doublewords).filter(|bytes| !self.allows(purpose, bytes, mode)).collect();
        refused.intersection(memory).collect()
    }
}
