//! Selection on IR, block by block: build the [`dag`], [`choose`] among the generated selector's matches, find
//! [`registers`] for them, and [`rewrite`] the block with each as inline asm.

mod choose;
mod dag;
mod dot;
mod hint;
pub(super) mod registers;
mod rewrite;

use std::collections::BTreeSet;

use self::choose::Findings;
use self::dag::Graph;
pub(super) use self::dag::{Extension, Facts, Site};
pub(crate) use self::hint::hint;
pub(super) use self::rewrite::{Code, Held, Incoming, Line, incoming, write_match};
use super::graphs::{Drawing, Moment};
use super::meaning::Meanings;
use super::target::{Target, Targets};
use super::{Options, Selection, remarks, shares};
use crate::builtins::intrinsic::PRIVATE;
use crate::carried;
use crate::ir::{Block, Function, Layout, Module};
use crate::messages::Diagnostic;
use crate::register::Register;

pub(crate) fn select(
    meanings: &Meanings,
    module: &mut Module,
    options: &Options,
) -> Result<Selection, Vec<Diagnostic>> {
    hint::take_back(module);
    let size = |function: &Function| function.blocks.iter().map(|block| block.instructions.len()).sum();
    let shares = shares::divide(meanings, &module.functions, size, |meanings, functions| {
        let (targets, layout) =
            (Targets::new(meanings, module, options), Layout::new(module, meanings.backend.word_bits()));
        let mut selector = Selector { module, layout, share: Share::default() };
        functions.iter().for_each(|function| selector.add(function, targets.of(function)));
        selector.share
    });
    let Share { mut bodies, mut variables, mut selection, mut errors } = Share::default();
    for share in shares {
        bodies.extend(share.bodies);
        variables.extend(share.variables);
        selection.append(share.selection);
        errors.extend(share.errors);
    }
    for (function, blocks) in module.functions.iter_mut().zip(bodies) {
        blocks.into_iter().for_each(|blocks| function.replace_blocks(blocks));
    }
    variables.into_iter().for_each(|register| carried::define(module, register));
    errors.dedup();
    if errors.is_empty() { Ok(selection) } else { Err(errors) }
}

/// What has come of some functions.
#[derive(Default)]
struct Share {
    /// The new blocks of each function that has a match.
    bodies: Vec<Option<Vec<Block>>>,
    /// The registers whose carried values they use.
    variables: BTreeSet<Register>,
    selection: Selection,
    errors: Vec<Diagnostic>,
}

struct Selector<'a> {
    module: &'a Module,
    layout: Layout<'a>,
    share: Share,
}

impl<'a> Selector<'a> {
    fn add(&mut self, function: &'a Function, target: &Target<'_>) {
        let mut code = Code::new(target.word);
        let blocks = self.function(function, target, &mut code);
        if target.options.dump_dags {
            let after = blocks.as_ref().unwrap_or(&function.blocks);
            for (moment, blocks) in [(Moment::Before, &function.blocks), (Moment::After, after)] {
                let draw = |title: &str| dot::draw(title, blocks, &code.mnemonics);
                self.share.selection.drawings.push(Drawing::new(function, moment, draw));
            }
        }
        self.share.bodies.push(blocks);
        self.share.variables.extend(code.variables);
    }

    /// The function's new blocks, if it has a match.
    fn function(&mut self, function: &'a Function, target: &Target<'_>, code: &mut Code) -> Option<Vec<Block>> {
        let may_match =
            |block: &Block| target.has_early_rules || block.instructions.iter().any(|it| it.text().contains(PRIVATE));
        function.blocks.iter().any(may_match).then_some(())?;
        let (facts, mut blocks) = (Facts::new(function, target.word), None);
        for (index, block) in function.blocks.iter().enumerate().filter(|(_, block)| may_match(block)) {
            let mut graph = Graph::build(target, &facts, &self.layout, index, code);
            let place = |position: usize| self.module.place(block.instructions.get(position)?);
            let Findings { faults, misses } = choose::choose(&mut graph);
            // A macro or an unrolled loop gives many values one place. The nearest miss speaks for them.
            let mut misses: Vec<_> = misses.into_iter().map(|(position, miss)| (place(position), miss)).collect();
            misses.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.nodes.cmp(&a.1.nodes)));
            misses.dedup_by(|a, b| a.0.is_some() && a.0 == b.0);
            self.share
                .selection
                .remarks
                .extend(misses.into_iter().map(|(place, miss)| remarks::missed(target, miss, place)));
            self.share
                .errors
                .extend(faults.into_iter().map(|fault| Diagnostic::error(place(fault.position), fault.message)));
            let Some(rewritten) = rewrite::block(&graph, code) else { continue };
            blocks.get_or_insert_with(|| function.blocks.clone())[index].instructions = rewritten.instructions;
            rewritten
                .matches
                .iter()
                .for_each(|taken| self.share.selection.take(target, taken.rule, || place(taken.position)));
        }
        rewrite::finish(blocks.as_mut()?, code);
        blocks
    }
}
