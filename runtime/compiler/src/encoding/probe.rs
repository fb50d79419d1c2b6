//! Asks the assembler for the values of names, by having it write them into a section of their own.

use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex, elf};

use crate::messages::{Outcome, error};

const SECTION: &str = ".isakit.probe";
const HERE: &str = ".L__isakit_";
/// A local label that no program is likely to have.
const MARK: u32 = 715_041;
const SLOT: usize = size_of::<i64>();

#[derive(Clone, Copy)]
pub(super) enum Value {
    Constant(i64),
    Label {
        section: SectionIndex,
        offset: u64,
    },
    /// Only the linker will know it.
    Unknown,
}

impl Value {
    pub fn label(self) -> Option<(SectionIndex, u64)> {
        if let Self::Label { section, offset } = self { Some((section, offset)) } else { None }
    }
}

fn words(statement: &str) -> impl Iterator<Item = &str> {
    let operands = statement.split_once(char::is_whitespace).map_or("", |(_, operands)| operands);
    operands.split(|it: char| !it.is_alphanumeric() && !"_.$".contains(it)).filter(|word| !word.is_empty())
}

/// Every word of a statement's operands that could name a symbol. A register's name comes back as unknown.
pub(super) fn names(statement: &str) -> Vec<String> {
    let is_local_label = |word: &str| word.strip_suffix(['b', 'f']).is_some_and(|number| number.parse::<u64>().is_ok());
    let is_number = |word: &str| word.trim_start_matches(['.', '$']).starts_with(|it: char| it.is_ascii_digit());
    let is_name =
        |word: &&str| word.is_ascii() && !matches!(*word, "." | "$") && (!is_number(word) || is_local_label(word));
    words(statement).filter(is_name).map(str::to_owned).collect()
}

/// Whether a statement names its own address.
pub(super) fn names_here(statement: &str) -> bool {
    words(statement).any(|word| word == ".")
}

/// Asks for the address where these lines stand, and then for each of `names`.
pub(super) fn directives(index: usize, names: &[String]) -> String {
    let (here, names) = (format!("{HERE}{index}"), names.join(", "));
    format!("{here}:\n.pushsection {SECTION}, \"\", @progbits\n.{SLOT}byte {here}, {names}\n.popsection\n")
}

/// Asks for the address where it stands, however often it is reached, and gives `number` after that. It is one line.
pub(super) fn mark(number: usize) -> String {
    format!("{MARK}: .pushsection {SECTION}, \"\", @progbits; .{SLOT}byte {MARK}b, {number}; .popsection; ")
}

pub(super) fn section_name(object: &[u8], index: SectionIndex) -> Option<&str> {
    object::File::parse(object).ok()?.section_by_index(index).ok()?.name().ok()
}

/// The questions that the assembler has refused in `messages`, by index, each with its reason.
pub(super) fn refusals(messages: &str) -> impl Iterator<Item = (usize, &str)> {
    messages.lines().zip(messages.lines().skip(1)).filter_map(|(message, excerpt)| {
        let index = excerpt.split_once(HERE)?.1.split_once(',')?.0.parse().ok()?;
        Some((index, message.split_once(": error: ")?.1))
    })
}

/// The answers in an object file, in order.
pub(super) fn values(object: &[u8]) -> Outcome<Vec<Value>> {
    let unreadable = |cause: object::Error| error(format!("the assembler's output cannot be read: {cause}"));
    let file = object::File::parse(object).map_err(unreadable)?;
    let Some(section) = file.section_by_name(SECTION) else { return Ok(Vec::new()) };
    let slots = section.data().map_err(unreadable)?.as_chunks::<SLOT>().0;
    let mut values: Vec<Value> = slots.iter().map(|slot| Value::Constant(i64::from_le_bytes(*slot))).collect();
    let is = |flags, kinds: &[u32]| matches!(flags, RelocationFlags::Elf { r_type } if kinds.contains(&r_type));
    let can_shrink = |section: &object::Section<'_, '_>| {
        section.relocations().any(|(_, it)| is(it.flags(), &[elf::R_RISCV_RELAX, elf::R_RISCV_ALIGN]))
    };
    let shrinking: Vec<SectionIndex> = file.sections().filter(can_shrink).map(|section| section.index()).collect();
    for (offset, relocation) in section.relocations() {
        let label = || {
            let RelocationTarget::Symbol(index) = relocation.target() else { return None };
            let symbol = file.symbol_by_index(index).ok().filter(|symbol| !symbol.is_weak())?;
            let section = symbol.section_index().filter(|section| !shrinking.contains(section))?;
            let offset = symbol.address().checked_add_signed(relocation.addend())?;
            is(relocation.flags(), &[elf::R_RISCV_64]).then_some(Value::Label { section, offset })
        };
        if let Some(value) = values.get_mut(offset as usize / SLOT) {
            *value = label().unwrap_or(Value::Unknown);
        }
    }
    Ok(values)
}
