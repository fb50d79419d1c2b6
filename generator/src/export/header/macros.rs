//! The assembler's macros: one for each mnemonic, which tries one for each of its forms.

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Report};
use serde::Serialize;

use super::form::{self, Form, Outcome};
use crate::export::{Escape, Scope, render, text};
use crate::model::{Alias, Instruction, Isa, OperandKind, OperandTypeId, prose};

#[derive(Serialize)]
struct File {
    name: String,
    title: String,
    is_riscv: bool,
    names: Vec<Name>,
    mnemonics: Vec<Mnemonic>,
}

/// A register's name, or a value's.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    table: String,
    value: i64,
    text: String,
    is_register: bool,
}

#[derive(Serialize)]
struct Mnemonic {
    name: String,
    usage: String,
    /// The assembler knows it too.
    is_standard: bool,
    forms: Vec<Form>,
}

/// The table that holds the names of a type's values.
pub(super) fn table(isa: &Isa, ty: OperandTypeId) -> String {
    match isa.operands.types[ty].class() {
        Some(class) => format!("file{}", class.file.index()),
        None => format!("type{}", ty.index()),
    }
}

fn names(isa: &Isa, ty: OperandTypeId) -> Vec<Name> {
    let name =
        |text: &String, value, is_register| Name { table: table(isa, ty), value, text: text.clone(), is_register };
    match &isa.operands.types[ty].kind {
        OperandKind::Immediate(immediate) => immediate.names.iter().map(|it| name(&it.name, it.value, false)).collect(),
        OperandKind::Register(class) => {
            let registers = isa.operands.files[class.file].registers.iter().map(|&id| &isa.operands.registers[id]);
            registers.flat_map(|it| it.spellings.iter().map(|spelling| name(spelling, it.number, true))).collect()
        }
    }
}

/// One way to write an instruction.
struct Spelling<'a> {
    instruction: &'a Instruction,
    alias: Alias,
    is_custom: bool,
}

impl Spelling<'_> {
    fn usage(&self) -> String {
        self.alias.syntax.fill(|index| self.alias.slots[index].name.clone())
    }

    /// Whether it plainly takes every line that `other` does.
    fn covers(&self, other: &Self) -> bool {
        let shape = |it: &Self| {
            let slots = &it.alias.slots;
            it.alias.syntax.fill(|index| format!("\0{}", slots[index].ty.index()))
        };
        shape(self) == shape(other) && self.instruction.condition.is_none() && self.instruction.narrower.is_empty()
    }
}

/// By mnemonic, each in the order in which the parser tries them.
fn spellings<'a>(scope: &Scope<'a>) -> BTreeMap<String, Vec<Spelling<'a>>> {
    let mut groups: BTreeMap<String, Vec<Spelling<'a>>> = BTreeMap::new();
    for instruction in &scope.isa.instructions {
        for alias in std::iter::once(instruction.own_form()).chain(instruction.aliases.iter().cloned()) {
            let is_custom = scope.is_custom(instruction) || !alias.place.is_in_library();
            let group = groups.entry(alias.syntax.mnemonic.to_ascii_lowercase()).or_default();
            group.push(Spelling { instruction, alias, is_custom });
        }
    }
    groups.values_mut().for_each(|group| group.sort_by_key(|it| it.alias.sequence));
    groups
}

pub(super) fn text(scope: &Scope<'_>, report: &mut Report) -> String {
    let isa = scope.isa;
    let (mut mnemonics, mut all_names, mut count) = (Vec::new(), BTreeSet::new(), 0);
    for mut group in spellings(scope).into_values() {
        let is_standard = group.iter().any(|it| !it.is_custom);
        let refuse = |report: &mut Report, it: &Spelling<'_>, why: &str| {
            let message = format!("`{}` gets no assembler macro: {why}", it.usage());
            report.push(Diagnostic::warning(it.alias.place.span, message));
        };
        for custom in group.iter().filter(|it| is_standard && it.is_custom) {
            refuse(report, custom, "it would hide a standard instruction");
        }
        let is_reached = |index: usize| !group[..index].iter().any(|it| !it.is_custom && it.covers(&group[index]));
        if !(0..group.len()).any(|index| group[index].is_custom && is_reached(index)) {
            continue;
        }
        // A form with more punctuation goes first, or the assembler would choke on `8(a0)` as a number.
        group.sort_by_key(|it| std::cmp::Reverse(form::punctuation(&it.alias.syntax)));
        let (mut forms, mut usages, mut unheard) = (Vec::new(), Vec::new(), Report::default());
        let report = if is_standard { &mut unheard } else { &mut *report };
        for spelling @ Spelling { instruction, alias, is_custom } in &group {
            let outcome = match (is_standard, is_custom) {
                (false, _) => Outcome::Encoded,
                (true, false) => Outcome::Standard,
                (true, true) => Outcome::Ambiguous,
            };
            let own_names: Vec<_> = alias.slots.iter().flat_map(|slot| names(isa, slot.ty)).collect();
            let form = match own_names.iter().find(|name| !form::is_quotable(&name.text)) {
                Some(name) => Err(format!("the name `{}` cannot be passed to one", name.text)),
                None => form::write(scope, instruction, alias, count, outcome, report),
            };
            match form {
                Ok(form) => {
                    count += 1;
                    forms.push(form);
                    usages.push(spelling.usage());
                    all_names.extend(own_names);
                }
                Err(why) => refuse(report, spelling, &why),
            }
        }
        let usage = text::assembly_string(&format!("expected {}", prose::names(usages, "or")));
        let name = group[0].alias.syntax.mnemonic.clone();
        mnemonics.extend((!forms.is_empty()).then_some(Mnemonic { name, usage, is_standard, forms }));
    }
    let (name, title, names) = (scope.name(), text::comment(&isa.name), all_names.into_iter().collect());
    let file = File { is_riscv: crate::export::riscv::is_riscv(scope.isa), name, title, names, mnemonics };
    render(include_str!("../../../templates/c-header/macros.inc.tera"), &file, Escape::Nothing)
}
