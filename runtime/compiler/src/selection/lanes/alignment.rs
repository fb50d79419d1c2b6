//! Starts each array of narrow integers on a word, as GCC does, so that a loop over it passes its test of alignment.

use crate::ir::words::words;
use crate::ir::{Instruction, Module};

/// Whether it has changed anything.
pub(super) fn align_arrays(module: &mut Module, word: u32) -> bool {
    let mut is_changed = false;
    for line in module.lines.iter_mut().filter(|line| is_own_array(line)) {
        is_changed |= raised(line, word).map(|new| *line = new).is_some();
    }
    let entries = module.functions.iter_mut().filter_map(|function| function.blocks.first_mut());
    for alloca in entries.flat_map(|block| &mut block.instructions).filter(|it| it.text().contains(" = alloca [")) {
        is_changed |= raised(alloca.text(), word).map(|new| *alloca = Instruction::new(new)).is_some();
    }
    is_changed
}

/// Whether a line defines an array that the linker can neither replace nor lay out for the user. A string is merged with
/// others, and stays as it is.
fn is_own_array(line: &str) -> bool {
    const FOREIGN: [&str; 8] =
        ["external", "extern_weak", "weak", "weak_odr", "linkonce", "linkonce_odr", "common", "available_externally"];
    // `#pragma clang section` gives it attributes.
    let is_placed = line.contains(", section \"") || words(line).any(|word| word.starts_with('#'));
    let is_start = |word: &&str| !matches!(*word, "global" | "constant");
    line.starts_with('@') && !line.starts_with("@.str") && !is_placed && {
        let start: Vec<_> = words(line).take_while(is_start).collect();
        // One that is partly zeros is a packed structure of arrays.
        words(line).nth(start.len() + 1).is_some_and(|ty| ty.starts_with(['[', '<']))
            && start.iter().any(|word| matches!(*word, "dso_local" | "internal" | "private" | "hidden"))
            && !start.iter().any(|word| FOREIGN.contains(word))
    }
}

/// The line with its `align` raised to the word, if that is lower.
fn raised(line: &str, word: u32) -> Option<String> {
    let (before, after) = line.rsplit_once(", align ")?;
    let (align, rest) = after.split_at(after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len()));
    let is_low = align.parse::<u32>().ok()? < word / 8 && !rest.contains('"');
    is_low.then(|| format!("{before}, align {}{rest}", word / 8))
}
