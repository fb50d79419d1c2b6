//! The loop statements of a function as clang first emits it, with the names of its blocks kept.
//!
//! clang lays a statement's blocks out in one run, in the order of the source. So a loop is known by its labels, even if
//! a `goto` or a `case` leads into it, or nothing reaches its end.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Block, Function, Instruction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Statement {
    For,
    While,
    Do,
}

impl Statement {
    pub fn of_keyword(word: &str) -> Option<Self> {
        match word {
            "for" => Some(Self::For),
            "while" => Some(Self::While),
            "do" => Some(Self::Do),
            _ => None,
        }
    }

    /// The statement that a block may be the first of. `while (1)` has no block for its condition.
    pub fn started_by(block: &Block) -> Option<Self> {
        match block.role() {
            "for.cond" => Some(Self::For),
            "while.cond" | "while.body" => Some(Self::While),
            "do.body" => Some(Self::Do),
            _ => None,
        }
    }
}

impl Block {
    /// Its label without the number that makes it unique.
    fn role(&self) -> &str {
        self.label.as_deref().unwrap_or("").trim_end_matches(|last: char| last.is_ascii_digit())
    }

    pub fn successors(&self) -> impl Iterator<Item = &str> {
        self.instructions.last().into_iter().flat_map(Instruction::successors)
    }

    pub fn leads_to(&self, target: &Self) -> bool {
        self.successors().any(|label| Some(label) == target.label.as_deref())
    }
}

/// Blocks are given by their indices.
#[derive(Debug)]
pub(crate) struct Loop {
    /// From its header to the last of its latches.
    pub blocks: Range<usize>,
    /// The blocks that branch back to the header.
    pub latches: Vec<usize>,
    /// The blocks between its condition, if that comes first, and its tail.
    pub body: Range<usize>,
    /// Where `continue` leads, unless that is the header: the step of a `for`, or the condition of a `do`.
    pub tail: Option<usize>,
}

impl Loop {
    pub fn encloses(&self, other: &Self) -> bool {
        self.blocks.contains(&other.blocks.start)
    }
}

/// The statements that can repeat, each before those that it encloses.
pub(crate) struct Loops(Vec<Loop>);

impl Loops {
    pub fn of(function: &Function) -> Self {
        let blocks = &function.blocks;
        let headers = blocks.iter().enumerate().filter(|(_, block)| Statement::started_by(block).is_some());
        let headers: FxHashMap<_, _> = headers.map(|(index, block)| (block.label.as_deref(), index)).collect();
        let mut edges = Vec::new();
        for (latch, block) in blocks.iter().enumerate() {
            let targets = block.successors().filter_map(|label| headers.get(&Some(label)));
            edges.extend(targets.filter(|&&header| header <= latch).map(|&header| (header, latch)));
        }
        edges.sort_unstable();
        edges.dedup();
        let each = edges.chunk_by(|a, b| a.0 == b.0).map(|edges| {
            let blocks = edges[0].0..edges[edges.len() - 1].1 + 1;
            Loop { latches: edges.iter().map(|edge| edge.1).collect(), body: blocks.clone(), blocks, tail: None }
        });
        let mut loops = Self(each.collect());
        for index in 0..loops.0.len() {
            let whole = loops.0[index].blocks.clone();
            let own = || whole.clone().filter(|&at| loops.innermost(at).is_some_and(|it| it.blocks == whole));
            let (body, tail) = match Statement::started_by(&blocks[whole.start]) {
                Some(Statement::For) => ("for.body", "for.inc"),
                Some(Statement::While) if blocks[whole.start].role() == "while.cond" => ("while.body", "none"),
                Some(Statement::Do) => ("do.body", "do.cond"),
                _ => ("none", "none"),
            };
            // The condition of a `do { } while (0)` within only leads on.
            let is_idle = |at: usize| blocks[at].successors().all(|label| label.starts_with("do.end"));
            let tail = own().rfind(|&at| blocks[at].role() == tail && !is_idle(at));
            let start = own().find(|&at| blocks[at].role() == body).unwrap_or(whole.start);
            (loops.0[index].body, loops.0[index].tail) = (start..tail.unwrap_or(whole.end), tail);
        }
        loops
    }

    pub fn innermost(&self, block: usize) -> Option<&Loop> {
        let before = self.0.partition_point(|it| it.blocks.start <= block);
        self.0[..before].iter().rfind(|it| it.blocks.contains(&block))
    }

    /// The loop with this header.
    pub fn at(&self, header: usize) -> Option<&Loop> {
        self.innermost(header).filter(|it| it.blocks.start == header)
    }
}
