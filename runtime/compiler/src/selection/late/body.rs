//! A function as blocks of statements, with the registers that are live at each block and what is known of them.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::known::Known;
use super::listing::{Line, Listing};
use super::reader::Reader;
use super::statement::{BlockId, Flow, Freedom, Statement};
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::meaning::Tree;
use crate::selection::op::Op;

/// After this many visits to a block, what is known there is widened.
const EXACT_VISITS: u8 = 2;

/// The most that aligning a block adds.
const PADDING: u64 = 16;

pub(super) type Registers = [Known; Gpr::COUNT];

/// Control enters at the top, and may leave by any branch.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub label: Option<&'a str>,
    /// No more bytes than this lie before it in its function.
    pub offset: u64,
    pub statements: Vec<Statement<'a>>,
    /// Control may come from places that no branch shows.
    pub is_entry: bool,
    pub live: Gprs,
}

pub(super) struct Body<'a> {
    pub blocks: Vec<Block<'a>>,
    reserved: Gprs,
    /// What is live at any entry.
    live_at_entries: Gprs,
}

impl<'a> Body<'a> {
    pub fn read(reader: &Reader<'a>, convention: &Convention<'_>, listing: &Listing<'a>, lines: Range<usize>) -> Self {
        let numbered = || lines.clone().map(|index| (index, listing.lines[index]));
        let start = |line| match line {
            Line::Label(name) if name.starts_with(".LBB") || listing.entries.contains(name) => Some(name),
            _ => None,
        };
        let labels: FxHashMap<_, _> = numbered().filter_map(|(_, it)| start(it)).zip((1..).map(BlockId)).collect();
        let (mut blocks, mut is_reserved, mut offset) = (vec![Block::default()], false, 0);
        for (index, line) in numbered() {
            // A store-conditional may never succeed if a custom instruction stands between it and its load.
            if let Line::Instruction(code) = line {
                is_reserved = (is_reserved || code.starts_with("lr.")) && !code.starts_with("sc.");
            }
            if let Some(label) = start(line) {
                blocks.push(Block {
                    label: Some(label),
                    offset: offset + PADDING,
                    is_entry: listing.entries.contains(label),
                    ..Block::default()
                });
                offset += PADDING;
            } else if let (Some(block), false) = (blocks.last_mut(), matches!(line, Line::Nothing | Line::Label(_))) {
                let statement = reader.statement(convention, (index, line), &labels);
                let freedom = if is_reserved { Freedom::None } else { statement.freedom };
                offset += u64::from(statement.most_bytes);
                block.statements.push(Statement { freedom, ..statement });
            }
        }
        let mut body = Self { blocks, reserved: convention.reserved, live_at_entries: Gprs::NONE };
        body.find_live();
        body
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement<'a>> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// What is live where a statement goes, other than to the next one.
    pub fn live_at_target(&self, statement: &Statement<'_>) -> Gprs {
        match statement.flow {
            Flow::Branch(block) | Flow::Jump(block) => self.blocks[block.0].live,
            Flow::Indirect => self.live_at_entries | self.reserved,
            Flow::Leave => self.reserved,
            Flow::Next => Gprs::NONE,
        }
    }

    /// What is live if control runs off the end of a block.
    pub fn live_below(&self, BlockId(block): BlockId) -> Gprs {
        let goes_on = self.blocks[block].statements.last().is_none_or(Statement::may_go_on);
        self.blocks.get(block + 1).filter(|_| goes_on).map_or(self.reserved, |next| next.live)
    }

    fn live_above(&self, statement: &Statement<'_>, below: Gprs) -> Gprs {
        let after = if statement.may_go_on() { below } else { Gprs::NONE } | self.live_at_target(statement);
        (after - statement.writes()) | statement.reads() | self.reserved
    }

    /// What is live if control goes on from the statement at an index.
    pub fn live_after(&self, block: BlockId, index: usize) -> Gprs {
        let later = self.blocks[block.0].statements[index + 1..].iter().rev();
        later.fold(self.live_below(block), |live, it| self.live_above(it, live))
    }

    pub fn find_live(&mut self) {
        self.live_at_entries = Gprs::NONE;
        self.blocks.iter_mut().for_each(|block| block.live = Gprs::NONE);
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for index in (0..self.blocks.len()).rev() {
                let statements = self.blocks[index].statements.iter().rev();
                let live = statements.fold(self.live_below(BlockId(index)), |live, it| self.live_above(it, live));
                is_changed |= std::mem::replace(&mut self.blocks[index].live, live) != live;
                self.live_at_entries |= if self.blocks[index].is_entry { live } else { Gprs::NONE };
            }
        }
    }

    /// Deletes the computations whose last users were in other blocks.
    pub fn remove_dead(&mut self) {
        self.find_live();
        for index in 0..self.blocks.len() {
            let (mut live, mut kept) = (self.live_below(BlockId(index)), Vec::new());
            for statement in std::mem::take(&mut self.blocks[index].statements).into_iter().rev() {
                if !statement.is_removable() || !(statement.writes() & live).is_empty() {
                    live = self.live_above(&statement, live);
                    kept.push(statement);
                }
            }
            kept.reverse();
            self.blocks[index].statements = kept;
        }
    }

    /// What is known of the registers at the top of each block. `None` where control never comes.
    pub fn find_known(&self, convention: &Convention<'_>, word: u32) -> Vec<Option<Registers>> {
        let mut nothing = [Known::nothing(word); Gpr::COUNT];
        nothing[Gpr::ZERO.index()] = Known::exactly(0);
        let mut known: Vec<_> = self.blocks.iter().map(|block| block.is_entry.then_some(nothing)).collect();
        convention.parameters.iter().for_each(|&(register, promised)| nothing[register.index()] = promised);
        known[0] = Some(nothing);
        let mut pending: BTreeSet<_> = (0..known.len()).filter(|&index| known[index].is_some()).collect();
        let mut visits = vec![0_u8; known.len()];
        while let Some(index) = pending.pop_first() {
            let Some(mut registers) = known[index] else { continue };
            visits[index] = visits[index].saturating_add(1);
            let mut reach = |BlockId(to), registers: &Registers| {
                let Some(block) = self.blocks.get(to) else { return };
                let is_new = known[to].is_none();
                let before = known[to].get_or_insert(*registers);
                if meet(before, registers, block.live, visits[to] >= EXACT_VISITS) || is_new {
                    pending.insert(to);
                }
            };
            for statement in &self.blocks[index].statements {
                run(statement, &mut registers, word);
                if let Flow::Branch(to) | Flow::Jump(to) = statement.flow {
                    reach(to, &registers);
                }
            }
            if self.blocks[index].statements.last().is_none_or(Statement::may_go_on) {
                reach(BlockId(index + 1), &registers);
            }
        }
        known
    }
}

impl Statement<'_> {
    pub fn may_go_on(&self) -> bool {
        matches!(self.flow, Flow::Next | Flow::Branch(_))
    }

    /// Whether it does nothing but give its result.
    pub fn is_removable(&self) -> bool {
        self.freedom == Freedom::Any && !self.outputs.is_empty() && self.defs.is_empty()
    }

    /// Whether it moves a register to another.
    pub fn is_copy(&self) -> bool {
        let tree = self.meaning.and_then(|meaning| meaning.writes.first());
        let Some((_, Tree::Node(Op::Add, operands))) = tree else { return false };
        matches!(operands[..], [Tree::Register(_), Tree::Immediate(offset)] if self.inst.operands[offset] == 0)
    }

    /// What is known of the value that it gives an operand.
    pub fn result(&self, operand: usize, register: &impl Fn(usize) -> Known, word: u32) -> Known {
        let tree = self.meaning.and_then(|meaning| meaning.writes.iter().find(|it| it.0 == operand));
        let known = tree.map(|(_, tree)| Known::of_tree(tree, word, register, &self.inst.operands));
        let mut known = known.unwrap_or(Known::nothing(word));
        known.is_ours |= self.is_custom;
        known
    }
}

/// Whether `own` has changed.
fn meet(own: &mut Registers, other: &Registers, live: Gprs, widens: bool) -> bool {
    let mut is_changed = false;
    for index in live.iter().map(Gpr::index) {
        let either = own[index].either(other[index]);
        if either != own[index] {
            own[index] = if widens { either.widened() } else { either };
            is_changed = true;
        }
    }
    is_changed
}

fn run(statement: &Statement<'_>, registers: &mut Registers, word: u32) {
    let result = |operand| statement.result(operand, &|it| registers[statement.register(it).index()], word);
    // With several results, it would matter in which order they are written.
    let only = if let [only] = statement.outputs[..] { Some((only.index, result(only.index))) } else { None };
    statement.writes().iter().for_each(|register| registers[register.index()] = Known::nothing(word));
    if let Some((operand, known)) = only.filter(|_| statement.defs.is_empty()) {
        registers[statement.register(operand).index()] = known;
    }
}
