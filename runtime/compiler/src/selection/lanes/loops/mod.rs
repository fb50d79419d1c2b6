//! Vectorises loops of one block: read the [`body`], [`plan`] its instructions, weigh the [`gain`], and [`rewrite`] it.
//!
//! LLVM's own vectoriser knows no vector in a general register, so it can neither weigh a loop nor test its alignment.

mod body;
mod gain;
mod guard;
mod innermost;
mod plan;
mod reduction;
mod refusal;
mod rewrite;
mod starts;
mod steps;
mod threading;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::body::Body;
use self::plan::Plan;
use self::refusal::Refusal;
use self::rewrite::{MARK, Rewriter, Rewritten};
use super::Round;
use super::shape::Shape;
use crate::ir::words::renamed;
use crate::ir::{self, Block, Function, Instruction, Layout, Module, Operation, Type};
use crate::messages::{Diagnostic, Place, Severity};
use crate::selection::early::{Code, Facts};
use crate::selection::target::{Target, Targets};
use crate::selection::{Meanings, Options, Selection};

const DONE: &str = "!{!\"llvm.loop.isvectorized\", i32 1}";
const TURNED_OFF: [&str; 2] =
    ["!{!\"llvm.loop.vectorize.width\", i32 1}", "!{!\"llvm.loop.vectorize.enable\", i1 false}"];

/// By the index of each loop's block.
type Loops = FxHashMap<usize, Rewritten>;

pub(super) fn is_narrow_access(operation: &Operation<'_>, word: u32) -> bool {
    let (Operation::Load { ty, .. } | Operation::Store { value: ir::Operand { ty, .. }, .. }) = *operation else {
        return false;
    };
    matches!(ty, Type::Int(bits) if bits < word)
}

/// Whether it has changed anything.
pub(super) fn vectorise_all(
    meanings: &Meanings,
    module: &mut Module,
    options: &Options,
    round: Round,
    selection: &mut Selection,
) -> bool {
    module.functions.iter_mut().for_each(threading::separate);
    let all: Vec<_> = {
        let (targets, layout) =
            (Targets::new(meanings, module, options), Layout::new(module, meanings.backend.word_bits()));
        let mut vectoriser = Vectoriser { module, layout, round, selection, said: BTreeSet::new() };
        module.functions.iter().map(|function| vectoriser.function(function, targets.of(function))).collect()
    };
    let is_changed = all.iter().any(|loops| !loops.is_empty());
    for (index, loops) in all.into_iter().enumerate().filter(|(_, loops)| !loops.is_empty()) {
        let blocks = replaced(module, index, loops);
        module.functions[index].restructure(blocks);
    }
    is_changed
}

/// A function's blocks, with those of the new loops in the places of the old.
fn replaced(module: &mut Module, function: usize, mut loops: Loops) -> Vec<Block> {
    let owners =
        loops.iter().flat_map(|(&at, own)| own.names.iter().map(move |(old, new)| (old.clone(), (at, new.clone()))));
    let (names, mut all): (FxHashMap<_, _>, _) = (owners.collect(), Vec::new());
    let (old, done) = (module.functions[function].blocks.clone(), module.add_node(|_| DONE.to_owned()));
    let labels: Vec<_> = loops.keys().map(|&at| format!("%{}", old[at].label.as_deref().unwrap_or(""))).collect();
    for (index, block) in old.into_iter().enumerate() {
        let (mut blocks, properties) =
            loops.remove(&index).map_or((vec![block], None), |it| (it.blocks, it.properties));
        for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            // A branch still goes to the guard, and a phi now comes from the join.
            let is_renamed = |name: &str| instruction.opcode() == "phi" || !labels.iter().any(|label| label == name);
            let new =
                |name: &str| names.get(name).filter(|(at, _)| *at != index && is_renamed(name)).map(|it| it.1.clone());
            let mut text = renamed(instruction.text(), b'%', new);
            if instruction.opcode() == "br" && text.contains(MARK) {
                let kept = properties.iter().flat_map(|&own| module.operands(own).filter(move |&it| it != own));
                let kept: String = kept.map(|it| format!("{it}, ")).collect();
                let node = module.add_node(|own| format!("distinct !{{{own}, {kept}{done}}}"));
                text = text.replacen(MARK, &format!(", !llvm.loop {node}"), 1);
            }
            *instruction = Instruction::new(text);
        }
        all.extend(blocks);
    }
    all
}

struct Vectoriser<'v, 'a> {
    module: &'a Module,
    layout: Layout<'a>,
    round: Round,
    selection: &'v mut Selection,
    said: BTreeSet<(Option<Place>, String)>,
}

impl<'a> Vectoriser<'_, 'a> {
    fn function(&mut self, function: &'a Function, target: &Target<'_>) -> Loops {
        let mut loops = Loops::default();
        if !target.has_lane_rules || !target.options.vectorises {
            return loops;
        }
        let stem = if self.round == Round::Rolled { "rolled" } else { "unrolled" };
        let (facts, mut code) = (Facts::new(function, target.word), Code::named(stem, target.word));
        let explains = target.options.missed_remarks && self.round == Round::Rolled;
        for blocks in innermost::loops(function, explains) {
            let latch = blocks[0];
            let Some(branch) = function.blocks[latch].instructions.last() else { continue };
            let properties: Vec<_> =
                branch.attachment("llvm.loop").into_iter().flat_map(|it| self.module.operands(it)).collect();
            let has = |text: &str| properties.iter().any(|&it| self.module.node(it) == Some(text));
            let mut operations = blocks.iter().flat_map(|&block| &facts.operations[block]);
            if has(DONE) || !operations.any(|operation| is_narrow_access(operation, target.word)) {
                continue;
            }
            let place =
                properties.iter().find_map(|&it| self.module.place_of(it)).or_else(|| self.module.place(branch));
            let outcome = match blocks.len() == 1 {
                _ if target.weighs_size || TURNED_OFF.into_iter().any(has) => Err(Refusal::TurnedOff),
                true => self.vectorise(target, &facts, latch, &mut code),
                false => Err(Refusal::Branches),
            };
            match outcome {
                Ok((shape, rewritten)) => {
                    self.remark(
                        target.options.remarks,
                        place.clone(),
                        format!("vectorised this loop with {shape} [-Rpass=isakit]"),
                    );
                    rewritten.matches.iter().for_each(|it| self.selection.take(target, it.rule, || place.clone()));
                    loops.insert(latch, rewritten);
                }
                Err(why) => {
                    self.remark(explains, place, format!("did not vectorise this loop: {why} [-Rpass-missed=isakit]"))
                }
            }
        }
        loops
    }

    /// A loop that has been inlined or unrolled gets it once.
    fn remark(&mut self, is_asked: bool, place: Option<Place>, message: String) {
        let is_new = is_asked && self.said.insert((place.clone(), message.clone()));
        self.selection.remarks.extend(is_new.then(|| Diagnostic::new(Severity::Remark, place, message)));
    }

    /// With vectors of a whole register if it can be, and else of 32 bits.
    fn vectorise(
        &self,
        target: &Target<'_>,
        facts: &Facts<'a>,
        block: usize,
        code: &mut Code,
    ) -> Result<(Shape, Rewritten), Refusal<'a>> {
        let body = Body::read(facts, &self.layout, block, target.word)?;
        let bits = body.streams.first().map(|access| 8 * access.bytes).filter(|&bits| bits < target.word);
        let bits = bits.ok_or(Refusal::Scattered)?;
        let mut attempt = |total: u32| {
            let plan = Plan::new(target, &body, Shape { lanes: total / bits, bits })?;
            let rewritten = Rewriter::new(&body, &plan, code).write(|writer| match writer.matches.is_empty() {
                true => Err(Refusal::NeedsNoPat),
                false => gain::least_trips(&body, &self.layout, &plan, writer.spent),
            });
            Ok((plan.shape, rewritten?))
        };
        attempt(target.word)
            .or_else(|why| if target.word > 32 && bits < 32 { attempt(32).map_err(|_| why) } else { Err(why) })
    }
}
