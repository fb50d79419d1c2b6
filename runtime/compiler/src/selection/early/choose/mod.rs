//! Decides which matches to take, from a block's last instruction to its first.
//!
//! A value costs something only while a user needs it. So a match is tried by putting it in place and counting: what
//! it adds, with any extension or constant that it brings to life, against everything that dies.

mod alignment;
mod candidate;
mod ledger;

use std::cmp::Reverse;

use isakit_runtime::dag::ValueId;

use self::ledger::{Ledger, Mark};
use super::dag::{Cost, Extension, Flat, Graph, How, Plan};
use crate::ir::Operation;
use crate::selection::found::Found;
use crate::selection::missed::{self, Failure, Miss};
use crate::selection::stage::Stages;

/// A call of an intrinsic that no rule can take.
pub(crate) struct Fault {
    pub position: usize,
    pub message: String,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub faults: Vec<Fault>,
    /// By position, if they are asked for.
    pub misses: Vec<(usize, Miss)>,
}

/// The greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// It replaces more than one instruction. One that does not can still be the first of two that together do.
    is_sure: bool,
    complexity: i64,
    steps: Reverse<usize>,
    gain: Cost,
    rule: Reverse<usize>,
}

struct Chooser<'c, 'g, 'a> {
    ledger: Ledger<'c, 'g, 'a>,
    flat: Flat,
    /// The changes of each match that was taken in hope.
    hopes: Vec<Vec<(ValueId, Plan)>>,
    /// Why the last match could get no registers.
    obstacle: Option<String>,
    /// The last match that was turned down.
    rejected: Option<Miss>,
    misses: Vec<(usize, Miss)>,
}

pub(crate) fn choose(graph: &mut Graph<'_, '_>) -> Findings {
    let flat = Flat::new(graph);
    let mut chooser = Chooser {
        ledger: Ledger::new(graph),
        flat,
        hopes: Vec::new(),
        obstacle: None,
        rejected: None,
        misses: Vec::new(),
    };
    let mut faults = Vec::new();
    for position in (0..chooser.ledger.graph.entries.len()).rev() {
        chooser.ledger.graph.site.position = position;
        faults.extend(chooser.instruction(position).map(|message| Fault { position, message }));
        chooser.ledger.settle();
    }
    let outside: Vec<_> = chooser.ledger.graph.leaves.values().copied().collect();
    outside.into_iter().for_each(|value| chooser.extensions(value));
    for hope in std::mem::take(&mut chooser.hopes) {
        chooser.drop_unless_it_pays(hope);
    }
    faults.reverse();
    Findings { faults, misses: chooser.misses }
}

impl Chooser<'_, '_, '_> {
    fn instruction(&mut self, position: usize) -> Option<String> {
        let graph = &*self.ledger.graph;
        let (value, site) = (graph.entries[position].value, graph.site);
        let intrinsic = match graph.facts.operation(site) {
            Operation::Call(call) => graph.target.intrinsic_called(call.callee),
            _ => None,
        };
        let roots: Vec<_> = [value].into_iter().chain(self.own_views(value)).collect();
        if roots.iter().any(|&root| self.ledger.is_alive(root)) {
            (self.obstacle, self.rejected) = (None, None);
            let is_taken = self.take_best(value, &roots, intrinsic.is_some());
            if let Some(index) = intrinsic.filter(|_| !is_taken) {
                let why = self.obstacle.take().unwrap_or_else(|| "no Pat takes its arguments".to_owned());
                return Some(format!(
                    "cannot select `{}`: {why}",
                    self.ledger.graph.target.intrinsic(index).name.get()
                ));
            }
            if !is_taken {
                self.note_miss(position, &roots);
                self.expand(value, position);
            }
        }
        self.extensions(value);
        self.made_values(position);
        None
    }

    fn note_miss(&mut self, position: usize, roots: &[ValueId]) {
        let target = self.ledger.graph.target;
        let nearest =
            |&root: &ValueId| missed::nearest(target, self.flat.dag(), root, |rule| target.stages(rule).is_early);
        if target.options.missed_remarks {
            let known = roots.iter().filter(|&&root| self.flat.has_nodes(root));
            let miss = self.rejected.or_else(|| known.filter_map(nearest).max_by_key(|miss| miss.nodes));
            self.misses.extend(miss.map(|miss| (position, miss)));
        }
    }

    fn own_views(&self, value: ValueId) -> Vec<ValueId> {
        let graph = &*self.ledger.graph;
        let view = |how| graph.views.get(&(value, how)).copied().filter(|&it| graph[it].view_of == Some((value, how)));
        [Extension::Any, Extension::Zero, Extension::Sign].into_iter().filter_map(view).collect()
    }

    /// Matches the mere extension of a value, where something needs it.
    fn extensions(&mut self, value: ValueId) {
        for view in self.own_views(value) {
            let is_extension = matches!(self.ledger.graph[view].plan.how, How::Convert(from, _) if from == value);
            if is_extension && self.ledger.is_alive(view) {
                self.take_best(view, &[view], false);
            }
        }
    }

    /// Matches the values that were made up for an instruction. A match for one can bring another to life.
    fn made_values(&mut self, position: usize) {
        let mut pending = self.ledger.graph.entries[position].made.clone();
        pending.retain(|&value| self.ledger.graph[value].position.is_some());
        while let Some(index) = pending.iter().rposition(|&value| self.ledger.is_alive(value)) {
            let value = pending.remove(index);
            if !self.ledger.graph[value].plan.is_selected() {
                self.take_best(value, &[value], false);
            }
        }
    }

    fn expand(&mut self, value: ValueId, position: usize) {
        let Some(expansion) = self.ledger.graph[value].expansion else { return };
        let (mark, hopes) = (self.ledger.mark(), self.hopes.len());
        let view = self.ledger.graph.views.get(&(value, expansion.extension)).copied();
        let root = view.filter(|view| expansion.extension != Extension::Any && self.own_views(value).contains(view));
        self.put(value, root.unwrap_or(value), Plan::convert(expansion.value, Extension::Any, Cost::FREE));
        let unmatched = self.ledger.mark();
        self.made_values(position);
        if self.ledger.gain_since(mark) <= Cost::FREE || self.ledger.gain_since(unmatched) <= Cost::FREE {
            self.ledger.undo(mark);
            self.hopes.truncate(hopes);
        }
    }

    fn candidates(&self, roots: &[ValueId], is_call: bool) -> Vec<Found> {
        let (graph, target) = (&*self.ledger.graph, self.ledger.graph.target);
        let found = |&root: &ValueId| {
            let is_tried = |it: Stages| it.is_early || (it.is_early_if_narrow && graph[root].view_of.is_some());
            Found::all(target.backend, self.flat.dag(), root, |rule| is_call || is_tried(target.stages(rule)))
        };
        roots.iter().filter(|&&root| self.flat.has_nodes(root)).flat_map(found).collect()
    }

    /// `value` is what the match is to compute, and each of `roots` is it or one of its views.
    fn take_best(&mut self, value: ValueId, roots: &[ValueId], is_call: bool) -> bool {
        let mut tried = Vec::new();
        for candidate in self.candidates(if is_call { &roots[..1] } else { roots }, is_call) {
            let mark = self.ledger.mark();
            let merit = self.apply(value, &candidate).map(|()| self.merit(&candidate, mark, is_call));
            self.ledger.undo(mark);
            let failure = match (&merit, &self.obstacle) {
                (Some(merit), _) => Failure::Cost(merit.gain.whole().min(0)),
                (None, Some(_)) => Failure::Registers,
                (None, None) => Failure::Unsafe,
            };
            let target = self.ledger.graph.target;
            if target.stages(candidate.rule).is_early && (candidate.nodes.len() > 1 || failure != Failure::Cost(0)) {
                self.rejected = Some(Miss::whole(target, candidate.rule, failure));
            }
            tried.extend(merit.map(|merit| (merit, candidate)));
        }
        // A call must be selected, so it is held only to the match that takes nothing else.
        let bare = tried.iter().filter(|(_, it)| is_call && it.nodes.len() == 1).max_by_key(|(merit, _)| merit);
        let least = bare.map_or(Cost::FREE, |(merit, _)| merit.gain);
        tried.retain(|(merit, it)| merit.gain >= least && (merit.is_sure || it.nodes.len() > 1));
        let Some((merit, best)) = tried.into_iter().max_by(|a, b| a.0.cmp(&b.0)) else { return false };
        let mark = self.ledger.mark();
        self.apply(value, &best);
        if !merit.is_sure {
            self.hopes.push(self.ledger.replaced_since(mark));
        }
        true
    }

    fn merit(&self, candidate: &Found, mark: Mark, is_call: bool) -> Merit {
        let rule = &self.ledger.graph.target.rules()[candidate.rule];
        Merit {
            is_sure: is_call || rule.added_complexity > 0 || self.ledger.saved_since(mark) > Cost::ONE,
            complexity: rule.complexity,
            steps: Reverse(rule.steps.get().len()),
            gain: self.ledger.gain_since(mark),
            rule: Reverse(candidate.rule),
        }
    }

    fn drop_unless_it_pays(&mut self, replaced: Vec<(ValueId, Plan)>) {
        let mark = self.ledger.mark();
        replaced.into_iter().rev().for_each(|(value, plan)| self.ledger.replace(value, plan));
        // A call that the match covered was never selected by itself.
        if self.ledger.gain_since(mark) < Cost::FREE || self.ledger.leaves_a_call() {
            self.ledger.undo(mark);
        }
    }

    /// Puts a match in place, unless it would be wrong there. The caller undoes a refusal.
    fn apply(&mut self, value: ValueId, candidate: &Found) -> Option<()> {
        let graph = &mut *self.ledger.graph;
        candidate.is_harmless(graph, &self.flat).then_some(())?;
        let (accesses, inputs) = (candidate.accesses(graph, &self.flat, value)?, candidate.inputs(graph, value)?);
        let allocations = graph.target.allocations(candidate.rule, &candidate.immediates);
        let allocations = allocations.map_err(|why| self.obstacle = Some(why)).ok()?;
        let plan = candidate.plan(graph, &self.flat, value, inputs, allocations);
        self.put(value, candidate.root, plan);
        // No access is made twice.
        let graph = &*self.ledger.graph;
        let mut others = accesses.iter().map(|&position| graph.entries[position].value).filter(|&other| other != value);
        others.all(|other| !self.ledger.is_alive(other)).then_some(())
    }

    /// Gives `root` a plan, and makes `value` and its other views from that.
    fn put(&mut self, value: ValueId, root: ValueId, plan: Plan) {
        self.ledger.replace(root, plan);
        if root != value {
            self.ledger.replace(value, Plan::convert(root, Extension::Any, Cost::FREE));
        }
        // LLVM knows nothing of the upper bits of what inline asm gives.
        for view in self.own_views(value).into_iter().filter(|&view| view != root) {
            let graph = &*self.ledger.graph;
            let Some((_, extension)) = graph[view].view_of else { continue };
            let cost = graph.extension_cost(graph.bits(value), extension);
            if graph[view].plan.cost != cost || !matches!(graph[view].plan.how, How::Convert(..)) {
                self.ledger.replace(view, Plan::convert(value, extension, cost));
            }
        }
    }
}
