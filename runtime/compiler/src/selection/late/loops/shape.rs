//! A loop that runs straight from its label to one branch back, with only what a hardware loop may hold.

use std::ops::RangeInclusive;

use super::Converter;
use super::values::BackEdge;
use super::verdict::Obstacle;
use crate::selection::late::body::Body;
use crate::selection::late::listing::Line;
use crate::selection::late::statement::{BlockId, Flow, Statement};

/// The relocations whose instructions the linker never deletes.
const LOW_PARTS: [&str; 3] = ["%lo(", "%pcrel_lo(", "%tprel_lo("];

/// A block, and an index among its statements.
pub(super) type Position = (BlockId, usize);

pub(super) struct Shape {
    pub head: BlockId,
    /// The statements before the branch.
    pub positions: Vec<Position>,
    pub branch: Position,
    pub lines: RangeInclusive<usize>,
}

impl<'a> Body<'a> {
    pub(super) fn at(&self, (block, index): Position) -> &Statement<'a> {
        &self.blocks[block.0].statements[index]
    }
}

impl Shape {
    pub fn of(converter: &Converter<'_, '_>, body: &Body<'_>, edge: BackEdge) -> Result<Self, Obstacle> {
        let is_branch = |it: &Statement<'_>| it.line == edge.line && it.flow == Flow::Branch(edge.to);
        let last = body.blocks[edge.from.0].statements.iter().position(is_branch);
        let branch = (edge.from, last.filter(|_| edge.to <= edge.from).ok_or(Obstacle::Branches)?);
        let all = (edge.to.0..=edge.from.0)
            .flat_map(|block| (0..body.blocks[block].statements.len()).map(move |index| (BlockId(block), index)));
        let mut positions = Vec::new();
        for position in all.take_while(|&position| position != branch) {
            if body.at(position).flow != Flow::Next && !body.at(position).is_directive() {
                return Err(Obstacle::Branches);
            }
            positions.push(position);
        }
        positions.iter().try_for_each(|&position| converter.admit(body.at(position)))?;
        let inside = edge.to.0 + 1..edge.from.0 + 1;
        let enters = |it: &Statement<'_>| {
            !it.is_directive() && matches!(it.flow, Flow::Branch(to) | Flow::Jump(to) if inside.contains(&to.0))
        };
        if !inside.is_empty()
            && (body.blocks[inside.clone()].iter().any(|it| it.is_entry) || body.statements().any(enters))
        {
            return Err(Obstacle::EnteredInside);
        }
        let first = body.at(*positions.first().ok_or(Obstacle::NotCounted)?).line;
        Ok(Self { head: edge.to, positions, branch, lines: first..=edge.line })
    }
}

impl Converter<'_, '_> {
    /// In bytes, with no compression.
    pub(super) fn size(&self, statement: &Statement<'_>) -> u64 {
        let instruction = self.tools.target.backend.instruction(statement.inst.opcode);
        instruction.filter(|_| !statement.is_directive()).map_or(0, |it| it.example().as_bytes().len() as u64)
    }

    fn admit(&self, statement: &Statement<'_>) -> Result<(), Obstacle> {
        if self.is_converted(statement.line) {
            return Ok(());
        }
        let (rules, opcode, size) = (&self.hardware.rules, statement.inst.opcode, self.size(statement));
        let instruction = self.tools.target.backend.instruction(opcode).filter(|_| statement.is_understood());
        let mnemonic = instruction.ok_or(Obstacle::Opaque)?.mnemonic();
        // The assembler takes no compressed instruction of its own where it may not compress.
        let is_too_short = size < crate::loops::UNCOMPRESSED && !(statement.is_custom && rules.allows_compressed);
        let is_forbidden = rules.forbidden.contains(&opcode) || self.hardware.users.contains(&opcode);
        if is_forbidden || is_too_short || !size.is_multiple_of(rules.alignment) {
            return Err(Obstacle::Forbidden(mnemonic));
        }
        match self.listing.lines[statement.line] {
            Line::Instruction(code) if code.contains('%') && !LOW_PARTS.iter().any(|it| code.contains(it)) => {
                Err(Obstacle::Relaxable)
            }
            _ => Ok(()),
        }
    }
}
