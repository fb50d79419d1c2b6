//! Finds the loops that have no other inside them.

use crate::ir::{Function, successors};

/// A loop of more blocks gets no remark.
const MOST_BLOCKS: usize = 64;

/// The blocks of each, with the latch first. Those of several blocks are found only `with_branches`.
pub(super) fn loops(function: &Function, with_branches: bool) -> Vec<Vec<usize>> {
    let successors = successors(&function.blocks);
    let mut predecessors = vec![Vec::new(); successors.len()];
    successors.iter().enumerate().for_each(|(from, own)| own.iter().for_each(|&to| predecessors[to].push(from)));
    let is_latch = |block: usize| {
        let is_marked =
            function.blocks[block].instructions.last().is_some_and(|it| it.attachment("llvm.loop").is_some());
        is_marked || successors[block].contains(&block)
    };
    // What leads to the latch without passing the header. It has the entry block if that is no header.
    let body = |latch: usize, header: usize| {
        let mut blocks = vec![latch];
        for at in 0..MOST_BLOCKS {
            let Some(&block) = blocks.get(at) else { return Some(blocks) };
            (block != 0 && (block == latch || !is_latch(block))).then_some(())?;
            for &earlier in predecessors[block].iter().filter(|_| block != header).take(MOST_BLOCKS) {
                blocks.extend((!blocks.contains(&earlier)).then_some(earlier));
            }
        }
        None
    };
    let each = |latch: usize| match successors[latch].contains(&latch) {
        true => Some(vec![latch]),
        false => successors[latch].iter().filter(|_| with_branches).find_map(|&header| body(latch, header)),
    };
    (0..successors.len()).filter(|&block| is_latch(block)).filter_map(each).collect()
}
