//! Whether the accesses of a match are as aligned as its instructions need.
//!
//! `verify` has shown that both sides of a Pat touch the same bytes. So instructions whose accesses have one size divide
//! each run of adjoining bytes evenly, and are aligned if the run's start is.

use isakit_runtime::dag::ValueId;
use isakit_runtime::rule::Rule;

use crate::ir::{Operation, Type};
use crate::selection::early::dag::{Graph, Node, Site};
use crate::selection::op::Op;

/// A load or a store of the program's. Sizes are in bytes.
struct Access {
    base: ValueId,
    offset: i64,
    size: u32,
    align: u32,
    is_store: bool,
}

impl Access {
    /// `None` unless the node is a load or a store.
    fn of(graph: &Graph<'_, '_>, node: &Node) -> Option<Self> {
        let (ty, align, is_store) = match *graph.facts.operation(Site { position: node.access?, ..graph.site }) {
            Operation::Load { ty, align, .. } => (ty, align, false),
            Operation::Store { value, align, .. } => (value.ty, align, true),
            _ => return None,
        };
        let size = if let Type::Int(bits) | Type::Float(bits) = ty { bits / 8 } else { graph.target.word / 8 };
        let address = *node.operands.last()?;
        let split = |sum: &Node| Some((sum.operands[0], graph.constant_of(sum.operands[1])?));
        let sums = graph[address].nodes.iter().filter(|it| it.op == Op::Add);
        let (base, offset) = sums.filter_map(split).next().unwrap_or((address, 0));
        Some(Self { base, offset, size, align, is_store })
    }

    fn follows(&self, other: &Self) -> bool {
        (self.base, self.is_store) == (other.base, other.is_store)
            && other.offset.checked_add(other.size.into()) == Some(self.offset)
    }
}

pub(super) fn is_enough<'n>(graph: &Graph<'_, '_>, rule: &Rule, nodes: impl Iterator<Item = &'n Node>) -> bool {
    let matched: Vec<_> = nodes.filter_map(|node| Access::of(graph, node)).collect();
    let usages = || rule.steps.get().iter().map(|step| step.usage);
    // `verify` lets an instruction trap where an access of the source is misaligned.
    let is_natural = matched.iter().all(|access| access.align >= access.size);
    if !is_natural && usages().any(|usage| usage.effects.may_trap) {
        return false;
    }
    if matched.is_empty() || graph.target.allows_misaligned() {
        return true;
    }
    let mut made: Vec<u32> = usages().flat_map(|usage| usage.access_sizes.get()).copied().collect();
    let mut sizes: Vec<u32> = matched.iter().map(|access| access.size).collect();
    made.sort_unstable();
    sizes.sort_unstable();
    let total = |is_store| matched.iter().filter(|it| it.is_store == is_store).map(|it| it.size).sum::<u32>();
    let needed = match made[..] {
        // With no `Semantics`, it may make one access of all the bytes.
        [] => total(false).max(total(true)).next_power_of_two(),
        [first, .., last] if first != last => return is_natural && made == sizes,
        [size, ..] => size,
    };
    let mut starts = matched.iter().filter(|access| !matched.iter().any(|other| access.follows(other)));
    starts.all(|start| start.align >= needed)
}
