//! The assembler's macros: one for each mnemonic, which tries one for each of its forms.

use std::collections::{BTreeMap, BTreeSet};

use isakit_dsl::{Diagnostic, Report};
use serde::Serialize;

use super::form::{self, Form};
use crate::export::{Escape, Scope, render, text};
use crate::model::{Alias, Instruction, Isa, OperandKind, OperandTypeId, prose};

#[derive(Serialize)]
struct File {
    name: String,
    title: String,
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

pub(super) fn text(scope: &Scope<'_>, report: &mut Report) -> String {
    let isa = scope.isa;
    let mut groups: BTreeMap<String, Vec<(&Instruction, Alias)>> = BTreeMap::new();
    let mut standard = BTreeSet::new();
    for instruction in &isa.instructions {
        for alias in std::iter::once(instruction.own_form()).chain(instruction.aliases.iter().cloned()) {
            let mnemonic = alias.syntax.mnemonic.to_ascii_lowercase();
            match scope.is_custom(instruction) || !alias.place.is_in_library() {
                true => groups.entry(mnemonic).or_default().push((instruction, alias)),
                false => _ = standard.insert(mnemonic),
            }
        }
    }
    let (mut mnemonics, mut all_names, mut count) = (Vec::new(), BTreeSet::new(), 0);
    for (mnemonic, mut group) in groups {
        // A form with more punctuation goes first, or the assembler would choke on `8(a0)` as a number.
        group.sort_by_key(|(_, alias)| (std::cmp::Reverse(form::punctuation(&alias.syntax)), alias.sequence));
        let (mut forms, mut usages) = (Vec::new(), Vec::new());
        for (instruction, alias) in &group {
            let usage = alias.syntax.fill(|index| alias.slots[index].name.clone());
            let own_names: Vec<_> = alias.slots.iter().flat_map(|slot| names(isa, slot.ty)).collect();
            let form = match own_names.iter().find(|name| !form::is_quotable(&name.text)) {
                _ if standard.contains(&mnemonic) => Err("it would hide a standard instruction".to_owned()),
                Some(name) => Err(format!("the name `{}` cannot be passed to one", name.text)),
                None => form::write(scope, instruction, alias, count, report),
            };
            match form {
                Ok(form) => {
                    count += 1;
                    forms.push(form);
                    usages.push(usage);
                    all_names.extend(own_names);
                }
                Err(why) => report
                    .push(Diagnostic::warning(alias.place.span, format!("`{usage}` gets no assembler macro: {why}"))),
            }
        }
        let usage = text::assembly_string(&format!("expected {}", prose::names(usages, "or")));
        mnemonics.extend((!forms.is_empty()).then(|| Mnemonic {
            name: group[0].1.syntax.mnemonic.clone(),
            usage,
            forms,
        }));
    }
    let (name, title, names) = (scope.name(), text::comment(&isa.name), all_names.into_iter().collect());
    let file = File { name, title, names, mnemonics };
    render(include_str!("../../../templates/c-header/macros.inc.tera"), &file, Escape::Nothing)
}
