//! How often the interpreter has run each instruction, and which of them to compile together.

use std::collections::BinaryHeap;

use isakit_mc::machine::memory::{Access, Memory};
use isakit_runtime::Backend;
use isakit_runtime::internal::Visit;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::{MOST_NODES, Node, Target};

const MOST_TARGETS: usize = 8;
/// How many instructions of other regions a new one may take in, so that a loop or a call stays inside it.
const MOST_COPIED: usize = 150;
const LONGEST_INSTRUCTION: u64 = 8;

#[derive(Default)]
pub struct Profile {
    seen: FxHashMap<u64, Seen>,
    /// The addresses that have become hot since the last call of `take_hot`.
    hot: Vec<u64>,
}

#[derive(Default)]
struct Seen {
    runs: u64,
    jumps: u64,
    targets: Vec<Target>,
    /// How often a jump has led the interpreter here, since it was last compiled.
    arrivals: u64,
    /// It has been the start of a block.
    is_head: bool,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Interpreted,
    Compiling,
    Compiled,
    /// A region of so many instructions starts here.
    Entry(usize),
    Refused,
}

/// How many runs make code worth compiling.
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// For the start of a region.
    pub hot: u64,
    /// For what joins one.
    pub warm: u64,
}

impl Profile {
    pub fn add(&mut self, Visit { pc, finished, jumps, target, is_head }: Visit, thresholds: Thresholds) {
        let seen = self.seen.entry(pc).or_default();
        seen.runs += finished;
        seen.jumps += jumps;
        let is_full = seen.targets.len() == MOST_TARGETS;
        match seen.targets.iter_mut().find(|known| known.pc == target) {
            Some(known) => known.jumps += jumps,
            None => seen.targets.extend((jumps > 0 && !is_full).then_some(Target { pc: target, jumps })),
        }
        if is_head {
            seen.is_head = true;
            seen.arrivals += finished;
            self.hot.extend((seen.arrivals >= thresholds.hot).then_some(pc));
        }
    }

    /// The hottest first.
    pub fn take_hot(&mut self) -> Vec<u64> {
        let mut hot = std::mem::take(&mut self.hot);
        hot.sort_by_key(|pc| std::cmp::Reverse(self.seen[pc].arrivals));
        hot
    }

    /// The instructions around a hot address, hottest first, which are then taken to be on their way to a compiler.
    pub fn region(&mut self, seed: u64, warm: u64, backend: Backend, memory: &Memory) -> Vec<Node> {
        let (mut nodes, mut taken, mut copied) = (Vec::new(), FxHashSet::default(), 0);
        let mut waiting = BinaryHeap::from([(u64::MAX, seed)]);
        while let Some((_, mut pc)) = waiting.pop() {
            while let Some(seen) = self.seen.get_mut(&pc).filter(|seen| seen.runs >= warm && nodes.len() < MOST_NODES) {
                let is_elsewhere = match seen.stage {
                    Stage::Entry(size) => pc == seed || copied + size > MOST_COPIED,
                    Stage::Compiling => seen.is_head,
                    stage => stage == Stage::Refused,
                };
                if is_elsewhere || !taken.insert(pc) {
                    break;
                }
                copied += usize::from(seen.stage != Stage::Interpreted);
                let Some(node) = decode(pc, seen, backend, memory) else {
                    seen.stage = Stage::Refused;
                    break;
                };
                let (falls, is_new) = (seen.runs.saturating_sub(seen.jumps), seen.stage == Stage::Interpreted);
                if !matches!(seen.stage, Stage::Entry(_)) {
                    seen.stage = Stage::Compiling;
                }
                waiting.extend(node.targets.iter().map(|target| (target.jumps, target.pc)));
                pc = node.next;
                nodes.push(node);
                // What follows a jump is often where a call returns, or another case of a `switch`.
                let follower = self.seen.get(&pc).filter(|next| is_new && next.stage == Stage::Interpreted);
                let weight = if falls > 0 { falls } else { follower.map_or(0, |next| next.runs / 2) };
                if waiting.peek().is_some_and(|&(other, _)| other > weight) || weight == 0 {
                    waiting.extend((weight > 0).then_some((weight, pc)));
                    break;
                }
            }
        }
        nodes
    }

    /// Notes that some instructions have been compiled with these entries, or with none that they could not be.
    pub fn settle(&mut self, all: &[u64], entries: &[u64]) {
        for pc in all {
            let seen = self.seen.entry(*pc).or_default();
            seen.arrivals = 0;
            seen.stage = match seen.stage {
                _ if entries.contains(pc) => Stage::Entry(all.len()),
                Stage::Entry(size) => Stage::Entry(size),
                _ if entries.is_empty() => Stage::Refused,
                _ => Stage::Compiled,
            };
        }
    }
}

fn decode(pc: u64, seen: &Seen, backend: Backend, memory: &Memory) -> Option<Node> {
    let bytes = (1..=LONGEST_INSTRUCTION).rev().find_map(|size| memory.read(pc, size, Access::EXECUTE))?;
    let decoded = backend.decode(bytes).ok()?;
    let next = (pc + decoded.size as u64) & (u64::MAX >> (64 - backend.word_bits()));
    Some(Node {
        pc,
        next,
        inst: decoded.inst,
        runs: seen.runs,
        jumps: seen.jumps,
        targets: seen.targets.clone(),
        asks: false,
    })
}
