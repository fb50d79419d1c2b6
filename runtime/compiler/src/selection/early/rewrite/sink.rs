//! Moves each match down into the arm of a branch that needs its result, as LLVM does with its own instructions.
//! It never moves inline asm.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::phis::incoming;
use crate::ir::words::renamed;
use crate::ir::{Block, Instruction, successors};

/// For each value, the block of each use. A phi uses a value in the block that it comes from.
type Uses = FxHashMap<String, Vec<usize>>;

pub(super) fn sink(blocks: &mut [Block], code: &mut Code) {
    let (successors, mut uses, mut moved) = (successors(blocks), uses(blocks), FxHashMap::default());
    let mut ways_in = vec![0; blocks.len()];
    successors.iter().flatten().for_each(|&block| ways_in[block] += 1);
    for home in (0..blocks.len()).filter(|&home| successors[home].len() > 1) {
        let is_branch = blocks[home].instructions.last().is_some_and(|it| matches!(it.opcode(), "br" | "switch"));
        for position in (0..blocks[home].instructions.len()).rev().filter(|_| is_branch) {
            let instruction = &blocks[home].instructions[position];
            let Some(name) = instruction.result().filter(|_| code.only_computes(instruction)) else { continue };
            let Some(own) = uses.get(name).filter(|own| !own.contains(&home)) else { continue };
            let mut arms = successors[home].iter().copied().filter(|&arm| ways_in[arm] == 1);
            let Some(arm) = arms.find(|&arm| !reaches_around(&successors, home, arm, own)) else { continue };
            for operand in instruction.locals() {
                let own = uses.get_mut(operand).and_then(|all| all.iter_mut().find(|block| **block == home));
                own.into_iter().for_each(|block| *block = arm);
            }
            moved.entry(name.to_owned()).or_insert_with(|| code.fresh());
            let (instruction, into) = (blocks[home].instructions.remove(position), &mut blocks[arm].instructions);
            into.insert(into.iter().take_while(|it| it.opcode() == "phi").count(), instruction);
        }
    }
    // Numbered names must be defined in order.
    for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions).filter(|_| !moved.is_empty()) {
        let text = renamed(instruction.text(), b'%', |name| moved.get(name).cloned());
        code.rename(instruction.text(), &text);
        *instruction = Instruction::new(text);
    }
}

fn uses(blocks: &[Block]) -> Uses {
    let labels: FxHashMap<_, _> =
        blocks.iter().zip(0..).filter_map(|(it, at)| Some((it.label.as_deref()?, at))).collect();
    let mut uses = Uses::default();
    for (index, block) in blocks.iter().enumerate() {
        for instruction in block.instructions.iter().filter(|it| !it.is_debug_record()) {
            let own: Vec<_> = match incoming(instruction) {
                // The entry block has no label when its name is a number.
                Some(edges) => edges.iter().map(|it| (it.value, labels.get(it.label).copied().unwrap_or(0))).collect(),
                None => instruction.locals().map(|name| (name, index)).collect(),
            };
            own.into_iter().for_each(|(name, block)| uses.entry(name.to_owned()).or_default().push(block));
        }
    }
    uses
}

/// Whether control can get from a block to one of `goals` without passing `arm`.
fn reaches_around(successors: &[Vec<usize>], from: usize, arm: usize, goals: &[usize]) -> bool {
    let (mut pending, mut seen) = (vec![from], FxHashSet::from_iter([from, arm]));
    while let Some(block) = pending.pop() {
        if goals.contains(&block) {
            return true;
        }
        pending.extend(successors[block].iter().filter(|&&next| seen.insert(next)));
    }
    false
}
