//! Turns counted loops into hardware loops, from the innermost out.
//!
//! A loop must have a straight [`shape`]. Its [`exit`] test and the [`values`] on the way in give the [`trips`], and
//! [`code`] computes those for the instructions of the [`setup`].
//!
//! ```text
//! .LBB0_2:                          .LBB0_2:
//!                                       sub t0, a2, a0
//!                                       cv.setup 0, t0, 16
//!     ...                               ...
//!     bne a0, a2, .LBB0_2
//! ```
//!
//! The setup follows the loop's label, so every way into the loop passes it. Where the count is not proved right, the
//! branch stays: the hardware then runs at least one trip and never too many, and the branch sets it up again.

mod code;
mod exit;
mod linear;
mod rewrite;
mod setup;
mod shape;
mod trips;
mod values;
mod verdict;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use isakit_ir::hardware_loop::HardwareLoop;

use self::exit::Exit;
use self::rewrite::Rewrite;
use self::shape::Shape;
use self::trips::Trips;
use self::values::{BackEdge, Values};
use self::verdict::Obstacle;
pub(super) use self::verdict::Verdict;
use super::Tools;
use super::body::Body;
use super::listing::Listing;
use super::statement::Flow;
use crate::ir::Function;

/// A loop that is now the hardware's.
struct Converted {
    lines: RangeInclusive<usize>,
    level: usize,
}

struct Converter<'c, 'a> {
    tools: &'c Tools<'a>,
    hardware: &'a HardwareLoop,
    listing: &'c Listing<'a>,
    converted: Vec<Converted>,
}

#[derive(Default)]
pub(super) struct Conversion {
    /// By the line that closes each loop.
    pub verdicts: BTreeMap<usize, Verdict>,
    /// The lines that would put padding in a body.
    pub dropped: Vec<usize>,
}

impl Conversion {
    pub fn is_changed(&self) -> bool {
        self.verdicts.values().any(|verdict| matches!(verdict, Verdict::Taken { .. }))
    }
}

/// `is_handler` says that the function has the attribute `interrupt`.
pub(super) fn convert<'a>(
    tools: &Tools<'a>,
    listing: &Listing<'a>,
    (function, is_handler): (&Function, bool),
    body: &mut Body<'a>,
) -> Conversion {
    let mut conversion = Conversion::default();
    let Some(hardware) = tools.target.hardware_loop().filter(|_| goes_back(body)) else { return conversion };
    let mut converter = Converter { tools, hardware, listing, converted: Vec::new() };
    let obstacle = match crate::loops::is_set_up_by(tools.target.backend, hardware, function) {
        true => Some(Obstacle::OwnLoops),
        false => is_handler.then_some(Obstacle::Handler),
    };
    for level in 0..=hardware.levels {
        body.find_live();
        let (values, known) = (Values::of(tools.target, body), converter.converted.len());
        for &edge in values.back_edges() {
            let is_done = conversion.verdicts.get(&edge.line).is_some_and(|it| matches!(it, Verdict::Taken { .. }));
            if !is_done && converter.level_of(body, edge) == level {
                let taken = obstacle.map_or_else(|| converter.attempt(body, &values, edge, level), Err);
                conversion.verdicts.insert(edge.line, taken.unwrap_or_else(Verdict::Missed));
            }
        }
        if converter.converted.len() == known {
            break;
        }
        // A bound may be computed in one block from what another has computed.
        body.remove_dead();
        body.remove_dead();
    }
    let is_padding = |&line: &usize| listing.texts[line].starts_with(b"\t.p2align");
    conversion.dropped = converter.converted.into_iter().flat_map(|it| it.lines).filter(is_padding).collect();
    conversion
}

fn goes_back(body: &Body<'_>) -> bool {
    body.blocks.iter().enumerate().any(|(index, block)| {
        block.statements.iter().any(|it| matches!(it.flow, Flow::Branch(to) | Flow::Jump(to) if to.0 <= index))
    })
}

impl<'a> Converter<'_, 'a> {
    /// One above those of the hardware loops in it.
    fn level_of(&self, body: &Body<'_>, edge: BackEdge) -> usize {
        let first = body.blocks[edge.to.0..].iter().find_map(|block| block.statements.first()).map_or(0, |it| it.line);
        let inner = self.converted.iter().filter(|it| (first..=edge.line).contains(it.lines.end()));
        inner.map(|it| it.level + 1).max().unwrap_or(0)
    }

    fn is_converted(&self, line: usize) -> bool {
        self.converted.iter().any(|it| it.lines.contains(&line))
    }

    fn attempt(
        &mut self,
        body: &mut Body<'a>,
        values: &Values,
        edge: BackEdge,
        level: usize,
    ) -> Result<Verdict, Obstacle> {
        let shape = Shape::of(self, body, edge)?;
        if level == self.hardware.levels {
            return Err(Obstacle::NoLevel);
        }
        let exit = Exit::of(self, body, &shape).ok_or(Obstacle::NotCounted)?;
        let trips = Trips::of(self.hardware, &exit, &values.entering(edge), body.blocks[edge.to.0].live)?;
        let rewrite = Rewrite::plan(self, body, &shape, &trips, level)?;
        let verdict = rewrite.verdict(self);
        self.converted.push(Converted { lines: shape.lines.clone(), level });
        rewrite.apply(body, &shape);
        Ok(verdict)
    }
}
