//! How long instructions are, once they are compressed.

use isakit_runtime::{Backend, Instruction, Owner, RawInst};
use rustc_hash::FxHashMap;

use crate::toolchain::Features;

pub(super) struct Sizes {
    backend: Backend,
    /// By opcode, the shorter instructions that may stand for one.
    narrow: FxHashMap<usize, Vec<Instruction>>,
}

impl Sizes {
    /// A standard compressed instruction counts only if `-march` has it.
    pub fn new(backend: Backend, features: &Features) -> Self {
        let (mut narrow, has_parcels) = (FxHashMap::<_, Vec<_>>::default(), features.has("c") || features.has("zca"));
        let is_aligned = |it: &Instruction| has_parcels || it.example().as_bytes().len().is_multiple_of(4);
        let is_there = |it: &Instruction| features.is_native(*it) || it.owner() != Owner::Library;
        for instruction in backend.instructions().filter(|it| is_there(it) && is_aligned(it)) {
            instruction.expansions().for_each(|wide| narrow.entry(wide).or_default().push(instruction));
        }
        Self { backend, narrow }
    }

    pub fn all_narrow(&self) -> impl Iterator<Item = Instruction> {
        self.narrow.values().flatten().copied()
    }

    /// The shortest instruction that stands for this one. Of several, the library's.
    pub fn shortest(&self, wide: &RawInst) -> RawInst {
        let all = self.narrow.get(&wide.opcode).into_iter().flatten().filter_map(|it| it.standing_for(wide));
        [*wide].into_iter().chain(all).min_by_key(|inst| self.own(inst)).unwrap_or(*wide)
    }

    pub fn of(&self, inst: &RawInst) -> usize {
        self.own(&self.shortest(inst))
    }

    pub fn own(&self, inst: &RawInst) -> usize {
        self.backend.instruction(inst.opcode).map_or(0, |it| it.example().as_bytes().len())
    }
}
