//! Weighs what a hardware loop adds and removes, and edits the function.
//!
//! The distances are written as numbers, so the assembler is told not to compress anything between. The linker may then go
//! on shortening the code around.

use std::rc::Rc;

use isakit_runtime::RawInst;

use super::Converter;
use super::code::Code;
use super::setup::Prologue;
use super::shape::{Position, Shape};
use super::trips::Trips;
use super::verdict::{Obstacle, Verdict};
use crate::encoding::Intent;
use crate::loops::UNCOMPRESSED;
use crate::selection::gpr::Gprs;
use crate::selection::late::body::Body;
use crate::selection::late::listing::Line;
use crate::selection::late::reader::described;
use crate::selection::late::statement::{Flow, Freedom, Statement};
use crate::selection::late::write;

/// No alignment that is this small needs padding.
const PARCEL: u64 = 2;

pub(super) struct Rewrite<'a> {
    level: usize,
    trips: Option<u64>,
    keeps_branch: bool,
    setups: Vec<usize>,
    /// The statements that only served the branch, from the last to the first.
    dead: Vec<Position>,
    before: Vec<Statement<'a>>,
    after: Vec<Statement<'a>>,
}

impl<'a> Rewrite<'a> {
    pub fn plan(
        converter: &Converter<'_, 'a>,
        body: &Body<'a>,
        shape: &Shape,
        trips: &Trips,
        level: usize,
    ) -> Result<Self, Obstacle> {
        let (tools, keeps_branch) = (converter.tools, trips.keeps_branch());
        let dead = if keeps_branch { Vec::new() } else { dead(body, shape) };
        let kept: Vec<_> = shape.positions.iter().filter(|it| !dead.contains(it)).map(|&it| body.at(it)).collect();
        let mut padding = Code::new(tools.target, &[]);
        (0..converter.padding(&kept)).try_for_each(|_| padding.nop())?;
        let length = kept.iter().map(|it| converter.size(it)).sum::<u64>() + UNCOMPRESSED * padding.insts.len() as u64;
        let head = &body.blocks[shape.head.0];
        let mut free = tools.allocator(&head.statements).spare;
        free.retain(|&register| !head.live.has(register));
        let prologue = converter.prologue(level, trips, length, &free)?;

        let saved = (1 + dead.len() as u64).saturating_sub(padding.insts.len() as u64);
        // In halves, as every other loop needs a `c.nop` to align it.
        let cost = 2 * (prologue.insts().count() as u64 + u64::from(keeps_branch)) + u64::from(converter.may_pad());
        if trips.halves().saturating_mul(saved) <= cost {
            return Err(Obstacle::NoGain);
        }
        if converter.grows(body, shape, &prologue, length, keeps_branch) {
            return Err(Obstacle::Size);
        }
        let (first, last) = (*shape.lines.start(), *shape.lines.end());
        let mut after: Vec<_> = padding.insts.iter().filter_map(|&inst| converter.native(last, inst)).collect();
        // What is live at the head is live around the loop, as long as this statement leads there.
        after.push(Statement { flow: Flow::Branch(shape.head), ..Statement::directive(last, "\t.option\tpop\n") });
        let trips = if let Trips::Constant(trips) = *trips { Some(trips) } else { None };
        let setups = prologue.setups.iter().map(|(inst, _)| inst.opcode).collect();
        Ok(Self { level, trips, keeps_branch, setups, dead, before: converter.opening(first, prologue), after })
    }

    pub fn verdict(&self, converter: &Converter<'_, '_>) -> Verdict {
        let instructions = self.setups.iter().filter_map(|&opcode| converter.tools.target.backend.instruction(opcode));
        let Self { level, trips, keeps_branch, .. } = *self;
        Verdict::Taken { mnemonics: instructions.map(|it| it.mnemonic()).collect(), level, trips, keeps_branch }
    }

    pub fn apply(self, body: &mut Body<'a>, shape: &Shape) {
        for &(block, index) in &shape.positions {
            let statement = &mut body.blocks[block.0].statements[index];
            // The distances count on it.
            statement.freedom = Freedom::None;
            // An inner loop is aligned by the outer one.
            if statement.is_directive() {
                statement.text = Some("".into());
            }
        }
        let (block, index) = shape.branch;
        body.blocks[block.0].statements.splice(index..index + usize::from(!self.keeps_branch), self.after);
        self.dead.into_iter().for_each(|(block, index)| drop(body.blocks[block.0].statements.remove(index)));
        body.blocks[shape.head.0].statements.splice(..0, self.before);
    }
}

/// The statements whose results nothing needs once the branch is gone, but for each other.
fn dead(body: &Body<'_>, shape: &Shape) -> Vec<Position> {
    let mut at_end = body.live_after(shape.branch.0, shape.branch.1);
    loop {
        let (mut needed, mut dead) = (at_end, Vec::new());
        for &position in shape.positions.iter().rev() {
            let statement = body.at(position);
            if statement.is_removable() && (statement.writes() & needed).is_empty() {
                dead.push(position);
            } else {
                needed = (needed - statement.writes()) | statement.reads();
            }
        }
        if (needed - at_end).is_empty() {
            return dead;
        }
        at_end |= needed;
    }
}

impl<'a> Converter<'_, 'a> {
    /// How many `nop`s must follow a body.
    fn padding(&self, kept: &[&Statement<'_>]) -> usize {
        let rules = &self.hardware.rules;
        let short = rules.least_instructions.saturating_sub(kept.iter().filter(|it| !it.is_directive()).count());
        let inner = kept.iter().rposition(|it| self.is_converted(it.line));
        let distance = inner.map(|inner| kept[inner + 1..].iter().map(|it| self.size(it)).sum::<u64>());
        short.max(distance.map_or(0, |it| rules.end_distance.saturating_sub(it).div_ceil(UNCOMPRESSED) as usize))
    }

    fn may_pad(&self) -> bool {
        let target = self.tools.target;
        self.hardware.rules.alignment > PARCEL && (target.has("c") || target.has("zca"))
    }

    /// Whether size matters, and the loop would take more bytes.
    fn grows(&self, body: &Body<'_>, shape: &Shape, prologue: &Prologue, length: u64, keeps_branch: bool) -> bool {
        let Some(sizes) = &self.tools.sizes else { return false };
        let size =
            |it: &Statement<'_>| if self.is_converted(it.line) { self.size(it) } else { sizes.of(&it.inst) as u64 };
        let old = shape.positions.iter().chain((!keeps_branch).then_some(&shape.branch)).map(|&it| size(body.at(it)));
        let added =
            prologue.insts().map(|inst| sizes.own(inst) as u64).sum::<u64>() + PARCEL * u64::from(self.may_pad());
        length + added > old.sum()
    }

    fn native(&self, line: usize, inst: RawInst) -> Option<Statement<'a>> {
        let target = self.tools.target;
        let text = write::text(target.backend, &inst, false, None);
        // Among lines of inline assembly, a custom instruction of the same mnemonic could take it.
        let is_inline = matches!(self.listing.lines[line], Line::Inline(_));
        let text = if is_inline { format!("{} {}\n", text.trim_end(), Intent::Standard.comment()) } else { text };
        let statement = described(line, inst, target.meanings.of(inst.opcode)?);
        Some(Statement {
            text: Some(text.into()),
            freedom: Freedom::None,
            is_changed: true,
            is_moved: true,
            ..statement
        })
    }

    fn opening(&self, line: usize, Prologue { code, setups }: Prologue) -> Vec<Statement<'a>> {
        let (backend, alignment) = (self.tools.target.backend, self.hardware.rules.alignment);
        let align = if alignment > PARCEL { format!("\t.balign\t{alignment}\n") } else { String::new() };
        let options = Statement::directive(line, &format!("{align}\t.option\tpush\n\t.option\tnorvc\n"));
        let setup = |(inst, reads): (RawInst, Gprs)| {
            let mut text = String::from('\t');
            let _ = backend.print(&inst, &isakit_runtime::PrintOptions::NO_ALIASES, &mut text);
            let intent = backend.instruction(inst.opcode).map(|it| Intent::record(it.name())).unwrap_or_default();
            let text: Rc<str> = format!("{text} {}\n", intent.comment()).into();
            let fixed = Statement::fixed(line, reads, Gprs::NONE, Flow::Next);
            Statement { inst, text: Some(text), is_custom: true, is_changed: true, ..fixed }
        };
        let code = code.into_iter().filter_map(|inst| self.native(line, inst));
        [options].into_iter().chain(code).chain(setups.into_iter().map(setup)).collect()
    }
}
