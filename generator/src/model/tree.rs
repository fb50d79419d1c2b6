//! A decision tree over fixed bits. The decoder is one, and its leaves are where instructions may overlap.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use super::{BitRange, Bits, Instruction, InstructionId};

#[derive(Debug)]
pub(crate) enum Tree {
    /// The instructions that the bits tested so far leave, in the order in which they were given.
    Leaf(Vec<InstructionId>),
    Switch {
        bits: BitRange,
        arms: BTreeMap<u64, Tree>,
        otherwise: Box<Tree>,
    },
}

type Instructions = IndexVec<InstructionId, Instruction>;

impl Tree {
    /// One tree for each size in bytes, over the instructions in `order`.
    pub fn by_size(instructions: &Instructions, order: impl Iterator<Item = InstructionId>) -> BTreeMap<u32, Self> {
        let mut sizes: BTreeMap<u32, Vec<InstructionId>> = BTreeMap::new();
        for id in order {
            sizes.entry(instructions[id].size).or_default().push(id);
        }
        sizes.into_iter().map(|(size, ids)| (size, Self::new(instructions, ids, 0))).collect()
    }

    fn new(instructions: &Instructions, ids: Vec<InstructionId>, tested: u64) -> Self {
        let Some(bits) = telling_bits(instructions, &ids, tested) else { return Self::Leaf(ids) };
        let fixes = |id: InstructionId| instructions[id].mask() & bits.mask() == bits.mask();
        let mut arms: BTreeMap<u64, Vec<InstructionId>> =
            ids.iter().filter(|&&id| fixes(id)).map(|&id| (bits.extract(instructions[id].value), Vec::new())).collect();
        let mut others = Vec::new();
        for id in ids {
            let instruction = &instructions[id];
            let (mask, pattern) = (bits.extract(instruction.mask()), bits.extract(instruction.pattern()));
            if fixes(id) {
                arms.entry(pattern).or_default().push(id);
            } else {
                others.push(id);
                arms.iter_mut().filter(|(value, _)| **value & mask == pattern).for_each(|(_, arm)| arm.push(id));
            }
        }
        let arms = arms.into_iter().map(|(value, ids)| (value, Self::new(instructions, ids, tested | bits.mask())));
        Self::Switch { bits, arms: arms.collect(), otherwise: Box::new(Self::new(instructions, others, tested)) }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Leaf(ids) if ids.is_empty())
    }

    pub fn leaves(&self) -> Vec<&[InstructionId]> {
        match self {
            Self::Leaf(ids) => vec![ids],
            Self::Switch { arms, otherwise, .. } => {
                arms.values().chain([&**otherwise]).flat_map(Self::leaves).collect()
            }
        }
    }
}

/// The next field to test: one that as many as possible fix, and in which they differ.
fn telling_bits(instructions: &Instructions, ids: &[InstructionId], tested: u64) -> Option<BitRange> {
    let all = || ids.iter().map(|&id| &instructions[id]);
    let ones = all().fold(0, |ones, instruction| ones | instruction.pattern());
    let zeros = all().fold(0, |zeros, instruction| zeros | (instruction.mask() & !instruction.value));
    let fixers = |bit: u32| all().filter(move |instruction| (instruction.mask() >> bit) & 1 == 1);
    let bit = Bits(ones & zeros & !tested).positions().min_by_key(|&bit| std::cmp::Reverse(fixers(bit).count()))?;
    // Those that do not fix the bit are repeated in every arm, so a split that repeats most of them would explode.
    if 2 * fixers(bit).count() <= ids.len() {
        return None;
    }
    let shared = fixers(bit).fold(!tested, |shared, instruction| shared & instruction.mask());
    Bits(shared).ranges().find(|range| (range.mask() >> bit) & 1 == 1)
}
