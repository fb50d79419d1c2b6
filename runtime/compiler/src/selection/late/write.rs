//! Writes the assembly again, with the statements that selection has changed.

use std::collections::BTreeMap;

use isakit_runtime::{Backend, OperandKind, PrintOptions, RawInst};

use super::listing::{self, Line, Listing};
use super::statement::{Flow, Statement};
use crate::encoding::Intent;

/// What stands in the place of some lines.
#[derive(Default)]
pub(super) struct Edits(BTreeMap<usize, Vec<u8>>);

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn append(&mut self, mut others: Self) {
        self.0.append(&mut others.0);
    }

    pub fn set(&mut self, line: usize, text: impl Into<Vec<u8>>) {
        self.0.insert(line, text.into());
    }

    /// `before` has the lines of a function's statements as LLVM wrote them.
    pub fn add<'s>(
        &mut self,
        backend: Backend,
        listing: &Listing<'_>,
        before: impl Iterator<Item = usize>,
        after: impl Iterator<Item = &'s Statement<'s>>,
    ) {
        let mut texts: BTreeMap<_, _> = before.map(|line| (line, Vec::new())).collect();
        for statement in after {
            let line = statement.line;
            let text = match statement.is_changed {
                true => self::line(backend, listing, statement).into_bytes(),
                false => listing.texts[line].to_vec(),
            };
            // A relocation names the label of an `auipc`, so nothing may come between the two.
            let is_auipc = matches!(listing.lines[line], Line::Instruction(code) if code.starts_with("auipc"));
            let is_label = |&at: &usize| matches!(listing.lines[at], Line::Label(name) if is_for_relocation(name));
            let above = (0..line).rev().take_while(|&at| matches!(listing.lines[at], Line::Nothing | Line::Label(_)));
            match above.filter(|_| statement.is_changed && is_auipc).find(is_label) {
                Some(at) => {
                    let own = texts.entry(at).or_insert_with(|| listing.texts[at].to_vec());
                    let end = own.len() - listing.texts[at].len();
                    own.splice(end..end, text);
                }
                None => texts.entry(line).or_default().extend(text),
            }
        }
        self.0.extend(texts.into_iter().filter(|(line, text)| listing.texts[*line] != &text[..]));
    }

    pub fn apply(&self, listing: &Listing<'_>) -> Vec<u8> {
        let text = |(line, &text)| self.0.get(&line).map_or(text, Vec::as_slice);
        listing.texts.iter().enumerate().map(text).collect::<Vec<_>>().concat()
    }
}

/// As `.Lpcrel_hi3`.
fn is_for_relocation(label: &str) -> bool {
    label.starts_with(".L") && label.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with("_hi")
}

/// The text of a statement that has changed.
pub(super) fn line(backend: Backend, listing: &Listing<'_>, statement: &Statement<'_>) -> String {
    let printed = || text(backend, &statement.inst, statement.is_custom, label(listing, statement));
    statement.text.as_deref().map_or_else(printed, str::to_owned)
}

fn label<'a>(listing: &Listing<'a>, statement: &Statement<'_>) -> Option<&'a str> {
    let (Line::Instruction(code), Flow::Branch(_)) = (listing.lines[statement.line], statement.flow) else {
        return None;
    };
    listing::target(code).map(|(_, label)| label)
}

/// One line. A custom instruction says which record it is.
pub(super) fn text(backend: Backend, inst: &RawInst, is_custom: bool, label: Option<&str>) -> String {
    let Some(instruction) = backend.instruction(inst.opcode) else { return String::new() };
    let (mut inst, mut text, mut options) = (*inst, String::from('\t'), PrintOptions::NO_ALIASES);
    options.aliases = !is_custom;
    // No other operand prints as this address does.
    (options.absolute_targets, options.address) = (true, 0x1abe1);
    let targets = instruction.operands().enumerate().filter(|(_, it)| it.kind() == OperandKind::PcRelative);
    targets.for_each(|(index, _)| inst.operands[index] = 0);
    let _ = backend.print(&inst, &options, &mut text);
    let text = label.map_or(text.clone(), |label| text.replacen(&format!("{:#x}", options.address), label, 1));
    match is_custom {
        true => format!("{text} {}\n", Intent::record(instruction.name()).comment()),
        false => text + "\n",
    }
}
