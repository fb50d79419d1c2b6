//! Which records an export covers.

use super::{ExportOptions, text};
use crate::model::{Alias, Builtin, Instruction, InstructionId, Intrinsic, IntrinsicId, Isa, Pattern, Place};

pub(super) struct Scope<'a> {
    pub isa: &'a Isa,
    /// It covers the standard extensions too.
    pub all: bool,
}

impl<'a> Scope<'a> {
    pub fn new(isa: &'a Isa, options: ExportOptions) -> Self {
        Self { isa, all: options.all }
    }

    /// The name that the export's files and symbols are made of: letters, digits and underscores.
    pub fn name(&self) -> String {
        text::identifier(&self.isa.name)
    }

    /// Whether it is the user's or a vendor's.
    pub fn is_custom(&self, instruction: &Instruction) -> bool {
        self.isa.modules[instruction.module].extension.as_ref().is_none_or(|extension| !extension.standard)
    }

    pub fn has(&self, id: InstructionId) -> bool {
        self.all || self.is_custom(&self.isa.instructions[id])
    }

    /// Whether a record is covered for being where it is, whatever it refers to.
    fn has_place(&self, place: &Place) -> bool {
        self.all || !place.is_in_library()
    }

    pub fn is_empty(&self) -> bool {
        self.instructions().next().is_none()
            && self.patterns().next().is_none()
            && self.aliases().next().is_none()
            && self.isa.pragmas.is_empty()
    }

    pub fn instructions(&self) -> impl Iterator<Item = (InstructionId, &'a Instruction)> {
        self.isa.instructions.iter_enumerated().filter(|(id, _)| self.has(*id))
    }

    pub fn has_alias(&self, id: InstructionId, alias: &Alias) -> bool {
        self.has(id) || self.has_place(&alias.place)
    }

    /// With the instructions that they spell, which may be standard ones.
    pub fn aliases(&self) -> impl Iterator<Item = (InstructionId, &'a Alias)> {
        let all = self.isa.instructions.iter_enumerated();
        all.flat_map(|(id, instruction)| instruction.aliases.iter().map(move |alias| (id, alias)))
            .filter(|(id, alias)| self.has_alias(*id, alias))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &'a Pattern> {
        self.isa.patterns.iter().filter(|pattern| {
            self.has_place(&pattern.place) || pattern.to.instructions().iter().any(|(id, _)| self.has(*id))
        })
    }

    fn has_intrinsic(&self, id: IntrinsicId) -> bool {
        self.has_place(&self.isa.intrinsics[id].place)
            || self.isa.builtins.iter().any(|builtin| builtin.intrinsic == id && self.has_place(&builtin.place))
            || self.patterns().any(|pattern| pattern.from.calls(id))
    }

    pub fn intrinsics(&self) -> impl Iterator<Item = (IntrinsicId, &'a Intrinsic)> {
        self.isa.intrinsics.iter_enumerated().filter(|(id, _)| self.has_intrinsic(*id))
    }

    pub fn builtins(&self) -> impl Iterator<Item = &'a Builtin> {
        self.isa.builtins.iter().filter(|builtin| self.has_intrinsic(builtin.intrinsic))
    }
}
