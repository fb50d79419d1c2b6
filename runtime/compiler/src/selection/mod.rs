//! Instruction selection, block by block: build the [`dag`], [`choose`] among the generated selector's matches, find
//! [`registers`] for them, and [`rewrite`] the block with each as inline asm.

mod choose;
mod dag;
mod dot;
pub(crate) mod graphs;
mod hint;
mod op;
mod registers;
mod rewrite;
mod target;

use std::collections::BTreeSet;

use isakit_runtime::Backend;
use rustc_hash::FxHashMap;

use self::dag::{Facts, Graph};
pub(crate) use self::dot::Drawing;
pub(crate) use self::hint::hint;
pub(crate) use self::registers::{Frame, is_stack_loose};
use self::rewrite::{Code, Taken};
use self::target::Target;
use crate::builtins::intrinsic::PRIVATE;
use crate::carried;
use crate::ir::{Block, Function, Layout, Module};
use crate::messages::{Diagnostic, Place, Severity};
use crate::toolchain::Features;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// Match plain code too, and not only the calls of builtins.
    pub auto_select: bool,
    pub remarks: bool,
    pub clang_major: u32,
    pub dump_dags: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub matches: usize,
    pub remarks: Vec<Diagnostic>,
    pub drawings: Vec<Drawing>,
}

/// Whether [`select`] could have anything to do once the module is optimised.
pub(crate) fn is_needed(backend: Backend, module: &Module, options: &Options) -> bool {
    let mut targets = Targets::new(backend, module, options);
    options.dump_dags
        || module.lines.iter().any(|line| line.starts_with("declare ") && line.contains(PRIVATE))
        || module.functions.iter().any(|function| targets.of(function).selects_plain_code)
}

/// Whether some Pat applies to plain code with these features.
pub(crate) fn looks_at_plain_code(backend: Backend, features: Features, options: &Options) -> bool {
    Target::new(backend, features, *options).selects_plain_code
}

pub(crate) fn select(backend: Backend, module: &mut Module, options: &Options) -> Result<Selection, Vec<Diagnostic>> {
    hint::take_back(module);
    let (mut targets, layout) = (Targets::new(backend, module, options), Layout::new(module, backend.word_bits()));
    let mut selector = Selector { module, layout, selection: Selection::default(), errors: Vec::new() };
    let (mut bodies, mut variables) = (Vec::new(), BTreeSet::new());
    for (index, function) in module.functions.iter().enumerate() {
        let target = targets.of(function);
        let mut code = Code::new(target.word);
        let blocks = selector.function(function, target, &mut code);
        if options.dump_dags {
            selector.selection.drawings.extend(dot::before_and_after(index, function, &blocks, &code.mnemonics));
        }
        bodies.push(blocks);
        variables.extend(code.variables);
    }
    let Selector { selection, mut errors, .. } = selector;
    module.functions.iter_mut().zip(bodies).for_each(|(function, blocks)| function.blocks = blocks);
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
    /// The function's new blocks.
    fn function(&mut self, function: &'a Function, target: &Target, code: &mut Code) -> Vec<Block> {
        let may_match = |block: &Block| {
            target.selects_plain_code || block.instructions.iter().any(|it| it.text().contains(PRIVATE))
        };
        let mut blocks = function.blocks.clone();
        if !function.blocks.iter().any(may_match) {
            return blocks;
        }
        let facts = Facts::new(function, target.word);
        for (index, block) in function.blocks.iter().enumerate().filter(|(_, block)| may_match(block)) {
            let mut graph = Graph::build(target, &facts, &self.layout, index, code);
            let place = |position: usize| self.module.place(block.instructions.get(position)?);
            let faults = choose::choose(&mut graph).into_iter();
            self.errors.extend(faults.map(|fault| Diagnostic::error(place(fault.position), fault.message)));
            let Some(rewritten) = rewrite::block(&graph, code) else { continue };
            blocks[index].instructions = rewritten.instructions;
            self.selection.matches += rewritten.matches.len();
            let remarked = rewritten.matches.iter().filter(|_| target.options.remarks);
            self.selection.remarks.extend(remarked.map(|taken| remark(target, taken, place(taken.position))));
        }
        rewrite::finish(&mut blocks, code);
        blocks
    }
}

fn remark(target: &Target, taken: &Taken, place: Option<Place>) -> Diagnostic {
    let rule = &target.rules()[taken.rule];
    let mnemonics: Vec<_> = rule.steps.get().iter().map(|step| target.instruction(step).mnemonic()).collect();
    let (mnemonics, at, pattern) = (mnemonics.join("` and `"), rule.place.get(), rule.pattern.get());
    let message = format!("selected `{mnemonics}` by the Pat at {at}: {pattern} [-Rpass=isakit]");
    Diagnostic::new(Severity::Remark, place, message)
}

/// Each function says in its attributes which extensions are native, and most say the same.
struct Targets<'a> {
    backend: Backend,
    module: &'a Module,
    options: Options,
    is_stack_loose: bool,
    by_attributes: FxHashMap<(&'a str, Frame), Target>,
}

impl<'a> Targets<'a> {
    fn new(backend: Backend, module: &'a Module, options: &Options) -> Self {
        let is_stack_loose = registers::is_stack_loose(module);
        Self { backend, module, options: *options, is_stack_loose, by_attributes: FxHashMap::default() }
    }

    fn of(&mut self, function: &Function) -> &Target {
        let attributes = self.module.attributes(function);
        let frame = Frame::of(function, attributes, self.is_stack_loose);
        let target =
            || Target::new(self.backend, target::features(attributes), self.options).for_function(attributes, frame);
        self.by_attributes.entry((attributes, frame)).or_insert_with(target)
    }
}
