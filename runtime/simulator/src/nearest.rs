//! What a word that does not decode may have been meant for.

use std::fmt;

use isakit_mc::BitRanges;
use isakit_runtime::{Backend, Encoding, Instruction};

use crate::simulator::Simulator;

/// The instruction whose fixed bits come nearest to a word. It displays as its mnemonic and what differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nearest {
    /// Its mnemonic.
    pub mnemonic: &'static str,
    /// The fixed bits that differ. With none, it is the operands that are not legal.
    bits: u64,
    /// The names of the fields that those bits lie in.
    fields: Vec<&'static str>,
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

impl Simulator {
    /// The instruction set, for a report that looks further for what a word may be.
    #[doc(hidden)]
    pub fn backend(&self) -> Backend {
        self.backend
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
