//! Parts an inner loop from the outer one that it starts.
//!
//! LLVM gives both one header, and one latch with nothing in it but phis. The inner loop then has two blocks.

use crate::ir::words::renamed;
use crate::ir::{Block, Function, Instruction, successors};
use crate::selection::early::{Incoming, incoming};

/// Has each such header branch to itself.
pub(super) fn separate(function: &mut Function) {
    let (successors, mut blocks) = (successors(&function.blocks), None::<Vec<Block>>);
    for (header, own) in successors.iter().enumerate().filter(|(header, own)| own.len() == 2 && !own.contains(header)) {
        let current = blocks.as_deref().unwrap_or(&function.blocks);
        let latches = own.iter().copied().filter(|&latch| successors[latch] == [header] && own[0] != own[1]);
        if let Some((latch, pair)) =
            latches.into_iter().find_map(|it| Some((it, threaded(&current[header], &current[it])?)))
        {
            let all = blocks.get_or_insert_with(|| function.blocks.clone());
            [all[header].instructions, all[latch].instructions] = pair;
        }
    }
    blocks.into_iter().for_each(|blocks| function.restructure(blocks));
}

fn with_edges(phi: &Instruction, edges: &[Incoming<'_>]) -> Option<Instruction> {
    let edges: Vec<_> = edges.iter().map(|it| format!("[ {}, %{} ]", it.value, it.label)).collect();
    let start = &phi.text()[..phi.text().find("[ ")?];
    (!edges.is_empty()).then(|| Instruction::new(format!("{start}{}", edges.join(", "))))
}

/// The new instructions of both.
fn threaded(header: &Block, latch: &Block) -> Option<[Vec<Instruction>; 2]> {
    let (own, other) = header.label.as_deref().zip(latch.label.as_deref())?;
    let (back, phis) = latch.instructions.split_last().filter(|(back, _)| back.opcode() == "br")?;
    let phis: Vec<_> =
        phis.iter().filter(|it| !it.is_debug_record()).map(|it| Some((it, incoming(it)?))).collect::<Option<_>>()?;
    (!phis.is_empty() && header.instructions.last()?.opcode() == "br").then_some(())?;

    let (mut instructions, mut is_entered) = (header.instructions.clone(), false);
    for (new, old) in instructions.iter_mut().zip(&header.instructions) {
        let Some(mut edges) = incoming(old) else { continue };
        // With another way into the header, nothing but its phis can use those of the latch.
        is_entered |= edges.len() > 1;
        let value = edges.iter().find(|edge| edge.label == other)?.value;
        let merged = phis.iter().find(|(phi, _)| phi.result() == Some(value));
        let value =
            merged.map_or(Some(value), |(_, edges)| Some(edges.iter().find(|edge| edge.label == own)?.value))?;
        edges.push(Incoming { value, label: own });
        *new = with_edges(old, &edges)?;
    }
    let branch = instructions.last_mut().filter(|_| is_entered)?;
    let properties = back.attachment("llvm.loop").map_or(String::new(), |id| format!(", !llvm.loop {id}"));
    let text = renamed(branch.body(), b'%', |name| (name[1..] == *other).then(|| format!("%{own}")));
    *branch = Instruction::new(text + &branch.location() + &properties);

    let without_header = |(phi, mut edges): (&Instruction, Vec<Incoming<'_>>)| {
        edges.retain(|edge| edge.label != own);
        with_edges(phi, &edges)
    };
    let rest = phis.into_iter().map(without_header).chain([Some(back.clone())]);
    Some([instructions, rest.collect::<Option<_>>()?])
}
