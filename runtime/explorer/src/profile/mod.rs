//! A run's counts, gathered by function and by loop.

mod callgrind;
mod report;

use std::collections::BTreeMap;
use std::ops::Range;

use isakit_ir::hardware_loop::{HardwareLoop, Placed};
use isakit_runtime::{Backend, OperandKind, RawInst};
use isakit_simulator::Executed;

use crate::binary::{Binary, Line};

/// What code that lies in no symbol is called.
const NAMELESS: &str = "(no symbol)";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    cycles: u64,
    instructions: u64,
    /// How many of those are custom.
    custom: u64,
}

/// A function or a loop.
struct Spot<'p> {
    function: &'p str,
    line: Option<Line>,
    cost: Cost,
    /// A loop's first address, and how often that has run.
    head: Option<(u64, u64)>,
}

pub struct Profile<'p> {
    pub backend: Backend,
    pub binary: &'p Binary<'p>,
    /// In the order of their addresses.
    pub executed: &'p [Executed],
}

impl Cost {
    fn of(executed: &[Executed]) -> Self {
        Self {
            cycles: executed.iter().filter_map(|it| it.cycles).sum(),
            instructions: executed.iter().map(|it| it.count).sum(),
            custom: executed.iter().filter(|it| it.is_custom).map(|it| it.count).sum(),
        }
    }
}

/// Where an instruction jumps to, if an operand says so.
pub(crate) fn target(backend: Backend, pc: u64, inst: &RawInst) -> Option<u64> {
    let operand = backend.instruction(inst.opcode)?.operands().position(|it| it.kind() == OperandKind::PcRelative)?;
    Some(pc.wrapping_add_signed(inst.operands[operand]))
}

impl<'p> Profile<'p> {
    fn has_cycles(&self) -> bool {
        self.executed.iter().any(|it| it.cycles.is_some())
    }

    /// Each function's name and instructions.
    fn by_function(&self) -> impl Iterator<Item = (&'p str, &'p [Executed])> {
        let (binary, start) = (self.binary, |pc| self.binary.function(pc).map(|it| it.range.start));
        let chunks = self.executed.chunk_by(move |a, b| start(a.pc) == start(b.pc));
        chunks.map(move |chunk| (binary.function(chunk[0].pc).map_or(NAMELESS, |it| &it.name), chunk))
    }

    fn functions(&self) -> Vec<Spot<'p>> {
        let spot = |(function, own): (&'p str, &[Executed])| Spot {
            function,
            line: own.iter().find_map(|it| self.binary.line(it.pc)),
            cost: Cost::of(own),
            head: None,
        };
        self.by_function().map(spot).collect()
    }

    /// A loop reaches from the target of a backward branch or jump to the last that goes there, or is the body of a
    /// hardware loop. Its calls are left out.
    fn loops(&self) -> Vec<Spot<'p>> {
        let (mut spots, hardware) = (Vec::new(), HardwareLoop::of(self.backend));
        for (function, own) in self.by_function() {
            let mut ends = BTreeMap::new();
            for (index, executed) in own.iter().enumerate() {
                let start = executed.inst.and_then(|inst| target(self.backend, executed.pc, &inst));
                let start = start.and_then(|start| own[..=index].binary_search_by_key(&start, |it| it.pc).ok());
                // A jump back to a function's start with a link is recursion.
                let is_call = |&start: &usize| start == 0 && executed.inst.is_some_and(|inst| self.links(&inst));
                ends.extend(start.filter(|it| !is_call(it) && own[*it].count > 1).map(|start| (start, index + 1)));
            }
            let code = own.iter().filter_map(|it| Some(Placed { address: it.pc, size: it.size, inst: it.inst? }));
            for body in hardware.as_ref().map(|it| it.bodies(code)).unwrap_or_default() {
                let [start, end] =
                    [body.addresses.start, body.addresses.end].map(|at| own.partition_point(|it| it.pc < at));
                ends.extend((start < end && own[start].count > 1).then_some((start, end)));
            }
            spots.extend(ends.into_iter().map(|(start, end)| self.spot_of_loop(function, own, start..end)));
        }
        spots
    }

    fn links(&self, inst: &RawInst) -> bool {
        self.backend.outputs(inst).any(|name| name != "zero")
            || self
                .backend
                .catalogue()
                .implying
                .get()
                .iter()
                .any(|it| it.opcode == inst.opcode && !it.defs.get().is_empty())
    }

    /// The branch that closes a loop has the line of its `for` or its `while`.
    fn spot_of_loop(&self, function: &'p str, own: &[Executed], range: Range<usize>) -> Spot<'p> {
        let body = &own[range];
        let line = body.iter().rev().find_map(|it| self.binary.line(it.pc));
        Spot { function, line, cost: Cost::of(body), head: Some((body[0].pc, body[0].count)) }
    }
}
