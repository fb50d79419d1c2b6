//! Splits an instruction set into a base, which only the library's files decide, and a top that is built upon it.
//!
//! The tools compile each as a crate, so that an edit recompiles only the top. Each has an `Inst`, operand types and
//! helpers of its own. The top has the tables of the whole set, and its `State` starts with the fields of the base's.

use std::collections::BTreeSet;

use isakit_ir::StateId;

use crate::model::{FileId, Input, Instruction, InstructionId, Isa, Pattern, Storage};

/// The path by which the top knows the base.
pub(super) const BASE: &str = "::isakit_base";

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub(super) enum Part {
    Whole,
    Base,
    Top,
}

/// What the base holds. Nothing in it refers to anything outside it.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub instructions: BTreeSet<InstructionId>,
    patterns: BTreeSet<usize>,
    pub files: BTreeSet<FileId>,
    pub states: BTreeSet<StateId>,
}

/// The part of an instruction set that one crate holds.
pub(super) struct Layer {
    pub part: Part,
    /// Empty for the whole.
    pub base: Contents,
}

impl Layer {
    pub fn whole() -> Self {
        Self { part: Part::Whole, base: Contents::default() }
    }

    pub fn has(&self, id: InstructionId) -> bool {
        self.base.instructions.contains(&id) == (self.part == Part::Base)
    }

    pub fn has_pattern(&self, rule: usize) -> bool {
        self.base.patterns.contains(&rule) == (self.part == Part::Base)
    }

    pub fn instructions<'i>(&self, isa: &'i Isa) -> impl Iterator<Item = (InstructionId, &'i Instruction)> {
        isa.instructions.iter_enumerated().filter(|&(id, _)| self.has(id))
    }

    pub fn patterns<'i>(&self, isa: &'i Isa) -> impl Iterator<Item = (usize, &'i Pattern)> {
        isa.patterns.iter().enumerate().filter(|&(rule, _)| self.has_pattern(rule))
    }

    /// Those that a compiler must be told of: what its patterns select, and whatever has `Uses` or `Defs`.
    pub fn compiled(&self, isa: &Isa) -> BTreeSet<InstructionId> {
        let selected = self.patterns(isa).flat_map(|(_, pattern)| pattern.to.instructions()).map(|(id, _)| id);
        selected.chain(isa.implying().filter(|_| self.part != Part::Base)).collect()
    }

    /// The path of an item that the base has, if there is a base.
    pub fn shared(&self, module: &str, item: &str) -> String {
        if self.part == Part::Top { format!("{BASE}::{module}::{item}") } else { item.to_owned() }
    }
}

/// Whether the user's files have added nothing to an instruction: no alias, no name for a value, and no CSR.
fn is_untouched(isa: &Isa, instruction: &Instruction) -> bool {
    let mut types = instruction.operands.iter().filter_map(|operand| isa.operands.types[operand.ty].immediate());
    let callees = instruction.behaviour.iter().flat_map(|behaviour| behaviour.semantics.body.callees());
    isa.modules[instruction.module].in_library
        && instruction.aliases.iter().all(|alias| alias.place.is_in_library())
        && !types.any(|immediate| immediate.names.iter().any(|named| named.is_users))
        && isa.functions.reached(callees).is_disjoint(&isa.users_helpers)
}

impl Contents {
    /// An instruction goes to the top with any that is narrower, so the base's decoder can have the first word.
    pub fn of(isa: &Isa) -> Self {
        let mut instructions: BTreeSet<_> =
            isa.instructions.indices().filter(|&id| is_untouched(isa, &isa.instructions[id])).collect();
        while let Some(open) = instructions.iter().copied().find(|&id| {
            let Instruction { narrower, expansions, .. } = &isa.instructions[id];
            narrower.iter().chain(expansions.iter().map(|it| &it.to)).any(|other| !instructions.contains(other))
        }) {
            instructions.remove(&open);
        }
        // The selector asks the whole set's tables whether a restricted instruction encodes.
        let is_plain = |id: InstructionId| {
            instructions.contains(&id)
                && isa.instructions[id].condition.is_none()
                && isa.instructions[id].narrower.is_empty()
        };
        let patterns = (0..isa.patterns.len()).filter(|&rule| {
            let Pattern { place, from, to, .. } = &isa.patterns[rule];
            place.is_in_library() && !from.has_intrinsic() && to.instructions().into_iter().all(|(id, _)| is_plain(id))
        });
        let mut contents = Self { patterns: patterns.collect(), ..Self::default() };
        let world = &isa.functions.world;
        contents.states.extend(world.float_flags.into_iter().chain(world.rounding_mode));
        for behaviour in instructions.iter().filter_map(|&id| isa.instructions[id].behaviour.as_ref()) {
            contents.states.extend(behaviour.semantics.effects.reads.union(&behaviour.semantics.effects.assigns));
            let read =
                behaviour.inputs.iter().filter_map(|it| if let Input::Register(at) = it { Some(at) } else { None });
            let home = |&file: &FileId| match isa.operands.files[file].storage {
                Storage::Own => None,
                Storage::Inside { home, .. } | Storage::Parts(home) => Some(home),
            };
            contents
                .files
                .extend(read.chain(&behaviour.outputs).flat_map(|at| std::iter::successors(Some(at.file), home)));
        }
        Self { instructions, ..contents }
    }
}
