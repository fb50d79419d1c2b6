//! Selection of the Pats on vectors, for [`loops`] over arrays and for C's vector types in [`blocks`].
//!
//! Both [`lift`] IR to exact [`number`]s, offer those to the generated selector as a [`graph`] in all their [`forms`],
//! find a [`cover`], and [`write`](mod@write) it as inline asm on integers. The optimiser then runs again.

mod alignment;
mod arithmetic;
mod blocks;
mod cover;
mod forms;
mod graph;
mod identities;
mod lift;
mod loops;
mod number;
mod range;
mod shape;
mod sums;
mod write;

use super::early::{Code, Facts};
use super::stage::is_on_lanes;
use super::target::{Target, Targets};
use super::{Meanings, Options, Selection};
use crate::ir::{Block, Function, Module};

/// The first is on IR whose loops have not been unrolled, and the second on IR that has had the whole optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Round {
    Rolled,
    Unrolled,
}

/// Whether some Pat on vectors applies to some function.
pub(crate) fn has_rules(meanings: &Meanings, module: &Module, options: &Options) -> bool {
    Targets::new(meanings, module, options).all().any(|target| target.has_lane_rules)
}

/// Whether it has changed anything.
pub(crate) fn align_arrays(meanings: &Meanings, module: &mut Module, options: &Options) -> bool {
    // A file that has only data has no function to ask.
    let applies = module.functions.is_empty() || has_rules(meanings, module, options);
    let is_wanted =
        applies && options.vectorises && meanings.backend.catalogue().rules.get().iter().any(|it| is_on_lanes(it));
    is_wanted && alignment::align_arrays(module, meanings.backend.word_bits())
}

/// Whether unoptimised IR has something that could become a loop over lanes.
pub(crate) fn may_have_loops(module: &Module, word: u32) -> bool {
    module.instructions().any(|instruction| loops::is_narrow_access(&instruction.operation(), word))
}

/// Whether it has changed anything.
pub(crate) fn select(
    meanings: &Meanings,
    module: &mut Module,
    options: &Options,
    round: Round,
    selection: &mut Selection,
) -> bool {
    let mut is_changed = loops::vectorise_all(meanings, module, options, round, selection);
    if round == Round::Unrolled {
        let targets = Targets::new(meanings, module, options);
        let each = |function| on_vectors(module, function, targets.of(function), selection);
        let bodies: Vec<_> = module.functions.iter().map(each).collect();
        for (function, blocks) in module.functions.iter_mut().zip(bodies) {
            is_changed |= blocks.map(|blocks| function.restructure(blocks)).is_some();
        }
    }
    is_changed
}

fn on_vectors(
    module: &Module,
    function: &Function,
    target: &Target<'_>,
    selection: &mut Selection,
) -> Option<Vec<Block>> {
    (target.has_lane_rules && function.instructions().any(blocks::has_vector)).then_some(())?;
    let (facts, mut code, mut all) = (Facts::new(function, target.word), Code::named("lanes", target.word), None);
    for index in 0..function.blocks.len() {
        if let Some(instructions) = blocks::select((module, target), &facts, index, &mut code, selection) {
            all.get_or_insert_with(|| function.blocks.clone())[index].instructions = instructions;
        }
    }
    code.forget_removed(all.as_mut()?);
    all
}
