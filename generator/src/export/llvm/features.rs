//! The export's features, and what each record needs of the subtarget.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;
use serde::Serialize;

use super::records::{Record, Records};
use super::{Exporter, names};
use crate::export::Scope;
use crate::export::riscv::Bank;
use crate::export::text::tablegen_string;
use crate::model::{Feature, InstructionId};

pub(super) struct Features {
    /// At least one. The first is that of an instruction which names none.
    pub all: Vec<Feature>,
}

/// The predicates of a record. They sort so that a record comes after any that needs only some of them.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Needs {
    count: usize,
    /// Positions in [`Features::all`].
    own: BTreeSet<usize>,
    /// As `Zca`.
    standard: BTreeSet<String>,
    /// A `Predicate` that the export declares.
    other: Option<String>,
}

/// The records under one `let Predicates`.
#[derive(Default)]
pub(super) struct Block {
    pub instructions: Records,
    pub aliases: Records,
    pub patterns: Records,
}

#[derive(Serialize)]
pub(super) struct WrittenBlock {
    /// `None` for a target that has none.
    predicates: Option<String>,
    instructions: Records,
    aliases: Records,
    patterns: Records,
}

impl Features {
    pub fn new(scope: &Scope<'_>) -> Self {
        let named = scope.instructions().flat_map(|(_, instruction)| &instruction.features);
        let mut all: Vec<Feature> = Vec::new();
        for feature in named.chain(&scope.isa.features) {
            all.extend(all.iter().all(|other| other.name != feature.name).then(|| feature.clone()));
        }
        if all.is_empty() || (all.len() > 1 && scope.instructions().any(|(_, it)| it.features.is_empty())) {
            let name = names::extension_of_file(scope);
            let own = all.iter().position(|feature| feature.name == name).map(|index| all.remove(index));
            all.splice(0..0, own.or_else(|| Feature::new(&name, None, "")));
        }
        Self { all }
    }

    pub fn records(&self) -> Records {
        let each = self.all.iter().flat_map(|feature| {
            let (stem, Feature { name, major, minor, description, .. }) = (feature.stem(), feature);
            let arguments = [major.to_string(), minor.to_string(), tablegen_string(description)];
            // TableGen puts this between quotes in C++ as it is.
            let words = tablegen_string(&format!("'{name}' ({})", description.replace(['"', '\\'], "'")));
            let predicate = format!(
                "Has{stem}\n    : Predicate<\"Subtarget->has{stem}()\">,\n      \
                 AssemblerPredicate<(all_of Feature{stem}),\n                         {words}>"
            );
            [Record::of(&format!("Feature{stem}"), "RISCVExtension", &arguments), Record::new(predicate)]
        });
        Records(each.collect())
    }

    pub fn own(&self, needs: &Needs) -> Vec<&Feature> {
        needs.own.iter().map(|&index| &self.all[index]).collect()
    }

    /// As `VendorXDsp` and `StdExtF`.
    pub fn stems(&self, needs: &Needs) -> Vec<String> {
        let standard = needs.standard.iter().map(|name| format!("StdExt{name}"));
        self.own(needs).into_iter().map(Feature::stem).chain(standard).collect()
    }

    /// As `-mattr` has them, each without its `+`.
    pub fn attributes(&self, needs: &Needs) -> Vec<String> {
        let standard = needs.standard.iter().map(|name| name.to_ascii_lowercase());
        self.own(needs).into_iter().map(Feature::march).chain(standard).collect()
    }
}

impl Exporter<'_, '_> {
    /// What a record that uses these instructions needs. `other` is one more predicate.
    pub(super) fn needs(&self, ids: impl IntoIterator<Item = InstructionId>, other: Option<String>) -> Needs {
        let (isa, mut needs) = (self.isa, Needs { other, ..Needs::default() });
        if !self.names.target.is_riscv {
            return Needs::default();
        }
        for id in ids {
            let instruction = &isa.instructions[id];
            let banks =
                instruction.operands.iter().filter_map(|it| Bank::of(isa, isa.operands.types[it.ty].class()?.file));
            let floats = banks.filter(|bank| bank.is_float()).map(|bank| if bank == Bank::Single { "F" } else { "D" });
            needs.standard.extend(floats.map(str::to_owned));
            if self.scope.has(id) {
                let position = |own: &Feature| self.features.all.iter().position(|it| it.name == own.name);
                needs.own.extend(instruction.features.iter().filter_map(position));
                needs.own.extend(instruction.features.is_empty().then_some(0));
            } else if let Some(extension) = isa.modules[instruction.module].extension.as_ref() {
                let is_compressed = extension.name.starts_with("zc") || extension.name == "c";
                let name = if is_compressed { "Zca".to_owned() } else { extension.name.to_upper_camel_case() };
                needs.standard.extend((name != "I").then_some(name));
            }
        }
        if needs.own.is_empty() {
            needs.own.insert(0);
        }
        Needs { count: needs.own.len() + needs.standard.len() + usize::from(needs.other.is_some()), ..needs }
    }

    pub(super) fn block(&mut self, needs: Needs) -> &mut Block {
        self.blocks.entry(needs).or_default()
    }

    pub(super) fn write_blocks(&self, blocks: BTreeMap<Needs, Block>) -> Vec<WrittenBlock> {
        let write = |(needs, Block { instructions, aliases, patterns }): (Needs, Block)| {
            let features = self.features.stems(&needs).into_iter().map(|stem| format!("Has{stem}"));
            let width = format!("IsRV{}", self.isa.target.word.bits());
            let all: Vec<_> = features.chain([width]).chain(needs.other.clone()).collect();
            let predicates = self.names.target.is_riscv.then(|| all.join(", "));
            WrittenBlock { predicates, instructions: instructions.gathered(0), aliases, patterns }
        };
        blocks.into_iter().map(write).collect()
    }
}
