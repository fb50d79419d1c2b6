//! Keeps the debug information true. Where an edit has left a register with other contents than LLVM gave it, a
//! variable that was said to be there is made optimised out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::body::Body;
use super::listing::{Line, Listing};
use super::statement::{Flow, Statement};
use super::write::Edits;
use crate::selection::gpr::{Gpr, Gprs};

const DW_OP_REG0: u8 = 0x50;
const DW_OP_BREG0: u8 = 0x70;
const DW_OP_NOP: u8 = 0x96;
/// The standard's, and GNU's.
const ENTRY_VALUES: [u8; 2] = [0xa3, 0xf3];

/// For each register, the lines at which it does not hold what LLVM's code would have left there.
#[derive(Default)]
pub(super) struct Stale([BTreeSet<usize>; Gpr::COUNT]);

/// One of LLVM's statements.
#[derive(Clone, Copy)]
pub(super) struct Original {
    pub line: usize,
    pub writes: Gprs,
}

impl Stale {
    pub fn append(&mut self, others: Self) {
        self.0.iter_mut().zip(others.0).for_each(|(own, mut other)| own.append(&mut other));
    }

    /// `before` has each block as it was read.
    pub fn add(&mut self, before: &[Vec<Original>], after: &Body<'_>) {
        let mut by_line = BTreeMap::<_, Vec<&Statement<'_>>>::new();
        after.statements().for_each(|statement| by_line.entry(statement.line).or_default().push(statement));
        let (mut at_top, mut anywhere) = (vec![Gprs::NONE; before.len() + 1], Gprs::NONE);
        loop {
            let known = (at_top.clone(), anywhere);
            for (index, originals) in before.iter().enumerate() {
                let mut stale = at_top[index] | if after.blocks[index].is_entry { anywhere } else { Gprs::NONE };
                for original in originals {
                    stale.iter().for_each(|register| _ = self.0[register.index()].insert(original.line));
                    stale |= original.writes;
                    for statement in by_line.get(&original.line).into_iter().flatten() {
                        let kept = if statement.is_moved { Gprs::NONE } else { statement.writes() & original.writes };
                        stale = (stale | statement.writes()) - kept;
                        if let Flow::Branch(to) | Flow::Jump(to) = statement.flow {
                            at_top[to.0] |= stale;
                        }
                    }
                    anywhere |= stale;
                }
                if after.blocks[index].statements.last().is_none_or(Statement::may_go_on) {
                    at_top[index + 1] |= stale;
                }
            }
            if known == (at_top.clone(), anywhere) {
                return;
            }
        }
    }

    /// Whether a DWARF expression may name a register that is stale on some of these lines.
    fn spoils(&self, expression: &[u8], lines: &Range<usize>) -> bool {
        let register = |&op: &u8| {
            [DW_OP_REG0, DW_OP_BREG0].into_iter().find_map(|first| self.0.get(usize::from(op.checked_sub(first)?)))
        };
        !expression.first().is_some_and(|op| ENTRY_VALUES.contains(op))
            && lines.start <= lines.end
            && expression.iter().filter_map(register).any(|stale| stale.range(lines.clone()).next().is_some())
    }

    /// The listing must have LLVM's comments, which name the attributes.
    pub fn mend(&self, listing: &Listing<'_>, edits: &mut Edits) {
        let label = |(index, line): (usize, &Line<'_>)| {
            if let Line::Label(name) = *line { Some((name.to_owned(), index)) } else { None }
        };
        let labels: FxHashMap<_, _> = listing.lines.iter().enumerate().filter_map(label).collect();
        let text = |line: usize| listing.texts.get(line).and_then(|text| str::from_utf8(text).ok()).unwrap_or("");
        let operand =
            |line: usize| text(line).split('#').next().and_then(|code| code.split_whitespace().nth(1)).unwrap_or("");
        let places = |line| operand(line).split('-').map(|name| labels.get(name).copied()).collect::<Option<Vec<_>>>();
        let (mut section, mut function, mut scope) = ("", 0..0, 0..0);
        for line in 0..listing.texts.len() {
            section = text(line).strip_prefix("\t.section\t").unwrap_or(section);
            let (is_list, is_entry) = (section.starts_with(".debug_loc"), section.starts_with(".debug_info"));
            let lines = match (is_list.then(|| places(line - 1)).flatten(), is_list.then(|| places(line - 2)).flatten())
            {
                // An entry of a list has a start and an end, or their difference.
                (Some(end), Some(start)) => start[0]..end[0],
                (Some(length), None) => length[length.len() - 1]..length[0],
                _ if is_entry && text(line).contains("# DW_AT_location") => scope.clone(),
                _ if is_entry && text(line).contains("# DW_AT_high_pc") => {
                    scope = places(line).map_or(scope, |it| it[it.len() - 1]..it[0]);
                    function = if operand(line).starts_with(".Lfunc_end") { scope.clone() } else { function };
                    continue;
                }
                _ => {
                    scope = if is_entry && text(line).contains("# DW_AT_ranges") { function.clone() } else { scope };
                    continue;
                }
            };
            // In an entry, the later bytes of one attribute have no comment.
            let is_byte = |at: usize| text(at).starts_with("\t.byte\t") && (is_list || !text(at).contains('#'));
            let bytes = line + 1..line + 1 + operand(line).parse::<usize>().unwrap_or(0);
            let expression: Option<Vec<u8>> =
                bytes.clone().map(|at| operand(at).parse().ok().filter(|_| is_byte(at))).collect();
            if !expression.is_some_and(|expression| self.spoils(&expression, &lines)) {
                continue;
            }
            // Other entries are found by their offsets, so an entry keeps its length.
            bytes.for_each(|at| edits.set(at, if is_list { String::new() } else { format!("\t.byte\t{DW_OP_NOP}\n") }));
            if is_list {
                edits.set(line, text(line).replacen(operand(line), "0", 1));
            }
        }
    }
}
