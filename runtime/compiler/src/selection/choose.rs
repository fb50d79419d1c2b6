//! Decides which matches to take, from a block's last instruction to its first.
//!
//! A value costs something only while a user needs it. So a match is tried by putting it in place and counting: what
//! it adds, with any extension or constant that it brings to life, against everything that dies.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use isakit_runtime::dag::{Match, NodeId, Op, Type, ValueId};
use isakit_runtime::rule::Source;

use super::cost::Cost;
use super::facts::Site;
use super::graph::{Extension, Flat, Graph, How, Plan, Selected};
use super::ledger::{Ledger, Mark};
use super::registers::Slot;
use super::views::signed;
use crate::ir::{Operand, Operation, Value};

/// A call of an intrinsic that no rule can take.
pub(super) struct Fault {
    pub position: usize,
    pub message: String,
}

struct Candidate {
    root: ValueId,
    rule: usize,
    nodes: Vec<NodeId>,
    variables: Vec<ValueId>,
    immediates: Vec<i64>,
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
}

pub(super) fn choose(graph: &mut Graph<'_, '_>) -> Vec<Fault> {
    let flat = graph.flatten();
    let mut chooser = Chooser { ledger: Ledger::new(graph), flat, hopes: Vec::new(), obstacle: None };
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
    faults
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
            self.obstacle = None;
            let is_taken = self.take_best(value, &roots, intrinsic.is_some());
            if let Some(index) = intrinsic.filter(|_| !is_taken) {
                let why = self.obstacle.take().unwrap_or_else(|| "no Pat takes its arguments".to_owned());
                return Some(format!(
                    "cannot select `{}`: {why}",
                    self.ledger.graph.target.intrinsic(index).name.get()
                ));
            }
            if !is_taken {
                self.expand(value, position);
            }
        }
        self.extensions(value);
        self.made_values(position);
        None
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

    fn candidates(&self, roots: &[ValueId], is_call: bool) -> Vec<Candidate> {
        let (target, found) = (self.ledger.graph.target, RefCell::new(Vec::new()));
        for &root in roots.iter().filter(|&&root| self.flat.has_nodes(root)) {
            target.backend.select(self.flat.dag(), root, |it: Match<'_>| {
                if is_call || target.tries(it.rule) {
                    let (nodes, variables, immediates) =
                        (it.nodes.get().into(), it.variables.get().into(), it.immediates.get().into());
                    found.borrow_mut().push(Candidate { root, rule: it.rule, nodes, variables, immediates });
                }
            });
        }
        found.into_inner()
    }

    /// `value` is what the match is to compute, and each of `roots` is it or one of its views.
    fn take_best(&mut self, value: ValueId, roots: &[ValueId], is_call: bool) -> bool {
        let mut tried = Vec::new();
        for candidate in self.candidates(if is_call { &roots[..1] } else { roots }, is_call) {
            let mark = self.ledger.mark();
            let merit = self.apply(value, &candidate).map(|()| self.merit(&candidate, mark, is_call));
            self.ledger.undo(mark);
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

    fn merit(&self, candidate: &Candidate, mark: Mark, is_call: bool) -> Merit {
        let rule = &self.ledger.graph.target.rules()[candidate.rule];
        Merit {
            is_sure: is_call || self.ledger.saved_since(mark) > Cost::ONE,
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
    fn apply(&mut self, value: ValueId, candidate: &Candidate) -> Option<()> {
        let accesses = self.accesses(value, candidate)?;
        let plan = self.plan(value, candidate)?;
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

    /// The positions of the accesses that a match covers, if they can all happen here.
    fn accesses(&self, value: ValueId, candidate: &Candidate) -> Option<Vec<usize>> {
        let graph = &*self.ledger.graph;
        let mut positions: Vec<_> = candidate.nodes.iter().filter_map(|&id| self.flat.node(graph, id).access).collect();
        let here = graph.site.position;
        positions.sort_unstable();
        let is_clear = |&first: &usize| {
            // An extension is written where it is first needed, which may be past a store.
            graph[value].view_of.is_none()
                && first <= here
                && graph.entries[first..here].iter().all(|it| !it.is_barrier)
        };
        (positions.first().is_none_or(is_clear) && positions.windows(2).all(|two| two[0] != two[1]))
            .then_some(positions)
    }

    fn plan(&mut self, value: ValueId, candidate: &Candidate) -> Option<Plan> {
        let graph = &mut *self.ledger.graph;
        let (target, site) = (graph.target, graph.site);
        let rule = &target.rules()[candidate.rule];
        let mut inputs = Vec::new();
        for (&matched, &ty) in candidate.variables.iter().zip(rule.variables.get()) {
            let is_bit = graph[matched].view_of.is_some_and(|(narrow, _)| graph.bits(narrow) == 1);
            // The type of a shift's amount or of a condition does not matter.
            let fits = |bits: u8| graph.constant_of(matched).is_some_and(|it| it == signed(it, bits.into()));
            let is_loose = matches!(ty, Type::Int(bits) if is_bit || fits(bits));
            (graph[matched].ty == ty || is_loose).then_some(())?;
            inputs.push(graph.view(matched, Extension::Sign));
        }
        // A value cannot be made from itself, and only its extensions from its other views.
        let is_circular =
            |input: ValueId| input == candidate.root || graph[input].view_of.is_some_and(|(base, _)| base == value);
        (!inputs.iter().any(|&input| is_circular(input))).then_some(())?;
        let allocations =
            target.allocations(candidate.rule, &candidate.immediates).map_err(|why| self.obstacle = Some(why)).ok()?;
        let (mut cost, mut needs) = (Cost::ONE * allocations.len() as u32, Vec::new());
        for (step, allocation) in rule.steps.get().iter().zip(&*allocations) {
            cost += Cost::ONE * allocation.slots.iter().filter(|slot| matches!(slot, Slot::Fixed(_))).count() as u32;
            for (source, port) in step.inputs.get().iter().zip(step.usage.inputs.get()) {
                let is_tied = step.usage.outputs.get().iter().any(|output| output.operand == port.operand);
                let input = if let Source::Variable(index) = *source { Some(inputs[index]) } else { None };
                needs.extend(input);
                let is_fixed = matches!(source, Source::Fixed(_));
                cost +=
                    Cost::ONE * u32::from(is_tied && (is_fixed || input.is_some_and(|it| needs_copy(graph, it, site))));
            }
        }
        if let Some(name @ Operand { value: Value::Local(local), .. }) = graph[value].name
            && graph.is_narrow(value)
            && graph.facts.is_extended(name, Extension::Sign)
            && graph.facts.is_extended_later(local)
        {
            cost += Cost::ONE;
        }
        let calls = candidate.nodes.iter().filter_map(|&id| {
            if let Op::Intrinsic(index) = self.flat.node(graph, id).op { Some(index as usize) } else { None }
        });
        let selected = Selected { rule: candidate.rule, inputs, allocations, calls: calls.collect() };
        Some(Plan { how: How::Select(Rc::new(selected)), cost, needs })
    }
}

/// Whether an instruction that overwrites this input needs a move before it.
fn needs_copy(graph: &Graph<'_, '_>, input: ValueId, site: Site) -> bool {
    let base = graph[input].view_of.filter(|_| graph[input].plan.cost == Cost::FREE).map_or(input, |(base, _)| base);
    match (graph.constant_of(input), graph[base].name.map(|name| name.value)) {
        (Some(constant), _) => constant == 0 || graph.in_loop(),
        (_, Some(Value::Local(name))) => graph.facts.outlives(name, site),
        (_, name) => name.is_some() && graph.in_loop(),
    }
}
