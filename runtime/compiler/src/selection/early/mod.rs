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
use self::dag::{Facts, Graph};
pub(crate) use self::hint::hint;
use self::rewrite::Code;
use super::graphs::{Drawing, Moment};
use super::meaning::Meanings;
use super::target::{Target, Targets};
use super::{Options, Selection, remarks};
use crate::builtins::intrinsic::PRIVATE;
use crate::carried;
use crate::ir::{Block, Function, Layout, Module};
use crate::messages::Diagnostic;

pub(crate) fn select(
    meanings: &Meanings,
    module: &mut Module,
    options: &Options,
) -> Result<Selection, Vec<Diagnostic>> {
    hint::take_back(module);
    let (targets, layout) =
        (Targets::new(meanings, module, options), Layout::new(module, meanings.backend.word_bits()));
    let mut selector = Selector { module, layout, selection: Selection::default(), errors: Vec::new() };
    let (mut bodies, mut variables) = (Vec::new(), BTreeSet::new());
    for function in &module.functions {
        let target = targets.of(function);
        let mut code = Code::new(target.word);
        let blocks = selector.function(function, target, &mut code);
        if options.dump_dags {
            let after = blocks.as_ref().unwrap_or(&function.blocks);
            for (moment, blocks) in [(Moment::Before, &function.blocks), (Moment::After, after)] {
                let draw = |title: &str| dot::draw(title, blocks, &code.mnemonics);
                selector.selection.drawings.push(Drawing::new(function, moment, draw));
            }
        }
        bodies.push(blocks);
        variables.extend(code.variables);
    }
    let Selector { selection, mut errors, .. } = selector;
    for (function, blocks) in module.functions.iter_mut().zip(bodies) {
        blocks.into_iter().for_each(|blocks| function.replace_blocks(blocks));
    }
    variables.into_iter().for_each(|register| carried::define(module, register));
    errors.dedup();
    if errors.is_empty() { Ok(selection) } else { Err(errors) }
}

struct Selector<'a> {
    module: &'a Module,
    layout: Layout<'a>,
    selection: Selection,
    errors: Vec<Diagnostic>,
}

impl<'a> Selector<'a> {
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
            let remark = |(position, miss)| remarks::missed(target, miss, place(position));
            self.selection.remarks.extend(misses.into_iter().map(remark));
            self.errors.extend(faults.into_iter().map(|fault| Diagnostic::error(place(fault.position), fault.message)));
            let Some(rewritten) = rewrite::block(&graph, code) else { continue };
            blocks.get_or_insert_with(|| function.blocks.clone())[index].instructions = rewritten.instructions;
            rewritten
                .matches
                .iter()
                .for_each(|taken| self.selection.take(target, taken.rule, || place(taken.position)));
        }
        rewrite::finish(blocks.as_mut()?, code);
        blocks
    }
}
