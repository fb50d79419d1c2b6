//! Instruction selection: builds each block's DAG, runs the generated selector on it, and writes each match that is
//! taken back into the IR as inline asm.

mod asm;
mod build;
mod choose;
mod code;
mod cost;
mod dot;
mod expansions;
mod facts;
mod forms;
mod frame;
mod graph;
mod hint;
mod idioms;
mod implicit;
mod ledger;
mod phis;
mod registers;
mod rewrite;
mod target;
mod views;

use isakit_runtime::Backend;
use rustc_hash::FxHashMap;

use self::code::Code;
pub(crate) use self::dot::Graph;
use self::facts::Facts;
use self::frame::Frame;
pub(crate) use self::hint::hint;
use self::target::Target;
use crate::intrinsic::PRIVATE;
use crate::ir::{Block, Function, Layout, Module};
use crate::{Diagnostic, Severity};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    /// Match plain code too, and not only the calls of builtins.
    pub auto_select: bool,
    pub remarks: bool,
    pub clang_major: u32,
    pub dump_dags: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub matches: usize,
    pub remarks: Vec<Diagnostic>,
    pub graphs: Vec<Graph>,
}

/// Whether [`select`] could have anything to do once the module is optimised.
pub(crate) fn is_needed(backend: Backend, module: &Module, options: &Options) -> bool {
    let mut targets = Targets::new(backend, module, options);
    options.dump_dags
        || module.lines.iter().any(|line| line.starts_with("declare ") && line.contains(PRIVATE))
        || module.functions.iter().any(|function| targets.of(function).selects_plain_code)
}

/// Whether some Pat applies to plain code with these features, which are written as in `+m,-zbb`.
pub(crate) fn looks_at_plain_code(backend: Backend, features: &str, options: &Options) -> bool {
    target::Target::new(backend, &format!("\"target-features\"=\"{features}\""), *options).selects_plain_code
}

pub(crate) fn select(backend: Backend, module: &mut Module, options: &Options) -> Result<Outcome, Vec<Diagnostic>> {
    hint::take_back(module);
    let (mut outcome, mut errors) = (Outcome::default(), Vec::new());
    let (mut targets, layout) = (Targets::new(backend, module, options), Layout::new(module, backend.word_bits()));
    let mut bodies = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        let target = targets.of(function);
        let mut code = Code::new(target.word);
        let blocks = select_in(module, function, target, &layout, &mut code, &mut outcome, &mut errors);
        if options.dump_dags {
            outcome.graphs.extend(dot::before_and_after(index, function, &blocks, &code.mnemonics));
        }
        bodies.push(blocks);
    }
    module.functions.iter_mut().zip(bodies).for_each(|(function, blocks)| function.blocks = blocks);
    outcome.remarks.retain(|_| options.remarks);
    errors.dedup();
    if errors.is_empty() { Ok(outcome) } else { Err(errors) }
}

fn select_in<'a>(
    module: &Module,
    function: &'a Function,
    target: &Target,
    layout: &Layout<'a>,
    code: &mut Code,
    outcome: &mut Outcome,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Block> {
    let calls = |block: &Block| block.instructions.iter().any(|instruction| instruction.text().contains(PRIVATE));
    let mut blocks = function.blocks.clone();
    if !target.selects_plain_code && !function.blocks.iter().any(calls) {
        return blocks;
    }
    let facts = Facts::new(function, target.word);
    for (index, block) in function.blocks.iter().enumerate().filter(|(_, it)| target.selects_plain_code || calls(it)) {
        let mut graph = graph::Graph::build(target, &facts, layout, index, code);
        let place = |position: usize| module.place(&block.instructions[position.min(block.instructions.len() - 1)]);
        let faults = choose::choose(&mut graph);
        errors.extend(faults.into_iter().map(|fault| Diagnostic::error(place(fault.position), fault.message)));
        let Some(rewritten) = rewrite::block(&graph, code) else { continue };
        blocks[index].instructions = rewritten.instructions;
        outcome.matches += rewritten.matches.len();
        for taken in rewritten.matches.iter().filter(|_| target.options.remarks) {
            let rule = &target.rules()[taken.rule];
            let mnemonics: Vec<_> = rule.steps.get().iter().map(|step| target.instruction(step).mnemonic()).collect();
            let (mnemonics, at, pattern) = (mnemonics.join("` and `"), rule.place.get(), rule.pattern.get());
            let message = format!("selected `{mnemonics}` by the Pat at {at}: {pattern} [-Rpass=isakit]");
            outcome.remarks.push(Diagnostic::new(Severity::Remark, place(taken.position), message));
        }
    }
    phis::widen(&mut blocks, code);
    code.forget_removed(&mut blocks);
    implicit::keep(&mut blocks, code);
    blocks
}

/// Each function says in its attributes which extensions are native, and most say the same.
struct Targets<'a> {
    backend: Backend,
    module: &'a Module,
    options: Options,
    by_attributes: FxHashMap<(&'a str, Frame), Target>,
}

impl<'a> Targets<'a> {
    fn new(backend: Backend, module: &'a Module, options: &Options) -> Self {
        Self { backend, module, options: *options, by_attributes: FxHashMap::default() }
    }

    fn of(&mut self, function: &Function) -> &Target {
        let attributes = self.module.attributes(function);
        let frame = Frame::of(function, attributes);
        let target = || Target::new(self.backend, attributes, self.options).with_frame(frame);
        self.by_attributes.entry((attributes, frame)).or_insert_with(target)
    }
}
