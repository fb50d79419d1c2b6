//! One match that the selector offers: whether it is right where it stands, and what it costs.

use std::rc::Rc;

use isakit_runtime::dag::{Type, ValueId};
use isakit_runtime::rule::{Implicit, Source};

use super::alignment;
use crate::carried::{self, Home};
use crate::ir::{Operand, Value};
use crate::register::{Bank, Register};
use crate::selection::early::dag::{Cost, Extension, Flat, Graph, How, Plan, Selected, signed};
use crate::selection::early::registers::{Allocation, Slot};
use crate::selection::found::Found;
use crate::selection::op::Op;

impl Found {
    /// The positions of the accesses that it covers, if they can all happen here.
    pub(super) fn accesses(&self, graph: &Graph<'_, '_>, flat: &Flat, value: ValueId) -> Option<Vec<usize>> {
        let mut positions: Vec<_> = self.nodes.iter().filter_map(|&id| flat.node(graph, id).access).collect();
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

    /// The intrinsics that it covers.
    fn calls(&self, graph: &Graph<'_, '_>, flat: &Flat) -> Vec<usize> {
        let call = |&id| if let Op::Intrinsic(index) = flat.node(graph, id).op { Some(index as usize) } else { None };
        self.nodes.iter().filter_map(call).collect()
    }

    /// Whether its instructions do nothing that the program could see, beyond what they replace.
    pub(super) fn is_harmless(&self, graph: &Graph<'_, '_>, flat: &Flat) -> bool {
        let (target, calls) = (graph.target, self.calls(graph, flat));
        let rule = target.rules()[self.rule];
        let called = || calls.iter().map(|&index| target.intrinsic(index));
        let is_meant = |own: &Implicit| called().flat_map(|it| it.defs.get()).any(|it| it.name.get() == own.name.get());
        let holds_a_value = |own: &Implicit| match Register::named(target.backend, own.name.get()) {
            Some(register) if register.bank == Bank::Integer && register.is_reserved(&target.features) => true,
            Some(register) => carried::home(target.backend, &target.features, register) == Some(Home::Register),
            None => target.backend.catalogue().carried.get().iter().any(|it| it.name.get() == own.name.get()),
        };
        let usages = || rule.steps.get().iter().map(|step| step.usage);
        let is_bare_call = self.nodes.len() == 1 && calls.len() == 1;
        usages().flat_map(|usage| usage.defs.get()).all(|register| is_meant(register) || !holds_a_value(register))
            // `verify` compares neither the flags nor the other rounding modes.
            && (is_bare_call || !target.is_strict || !usages().any(|usage| usage.effects.uses_float_environment))
            && alignment::is_enough(graph, rule, self.nodes.iter().map(|&id| flat.node(graph, id)))
    }

    /// What goes into the register of each variable, if all have their types.
    pub(super) fn inputs(&self, graph: &mut Graph<'_, '_>, value: ValueId) -> Option<Vec<ValueId>> {
        let mut inputs = Vec::new();
        let rule = graph.target.rules()[self.rule];
        for (index, (&matched, &ty)) in self.variables.iter().zip(rule.variables.get()).enumerate() {
            let is_bit = graph[matched].view_of.is_some_and(|(narrow, _)| graph.bits(narrow) == 1);
            // The type of a shift's amount or of a condition does not matter.
            let fits = |bits: u8| graph.constant_of(matched).is_some_and(|it| it == signed(it, bits.into()));
            let is_loose = matches!(ty, Type::Int(bits) if is_bit || fits(bits));
            (graph[matched].ty == ty || is_loose).then_some(())?;
            // A builtin's argument has its own view, as its C type says.
            let needs_top = rule.calls || graph.target.demanded_bits(rule, index) > graph.bits(matched);
            inputs.push(graph.view(matched, if needs_top { Extension::Sign } else { Extension::Any }));
        }
        // A value cannot be made from itself, and only its extensions from its other views.
        let is_circular =
            |&input: &ValueId| input == self.root || graph[input].view_of.is_some_and(|(base, _)| base == value);
        (!inputs.iter().any(is_circular)).then_some(inputs)
    }

    /// It costs its instructions, the moves that their registers need, and an extension that LLVM can no longer spare.
    pub(super) fn plan(
        &self,
        graph: &Graph<'_, '_>,
        flat: &Flat,
        value: ValueId,
        inputs: Vec<ValueId>,
        allocations: Rc<[Allocation]>,
    ) -> Plan {
        let (mut count, mut needs) = (allocations.len() + usize::from(loses_extension(graph, value)), Vec::new());
        for (step, allocation) in graph.target.rules()[self.rule].steps.get().iter().zip(&*allocations) {
            count += allocation.slots.iter().filter(|slot| matches!(slot, Slot::Fixed(_))).count();
            for (source, port) in step.inputs.get().iter().zip(step.usage.inputs.get()) {
                let is_tied = step.usage.outputs.get().iter().any(|output| output.operand == port.operand);
                let input = if let Source::Variable(index) = *source { Some(inputs[index]) } else { None };
                needs.extend(input);
                let is_fixed = matches!(source, Source::Fixed(_));
                count += usize::from(is_tied && (is_fixed || input.is_some_and(|it| needs_copy(graph, it))));
            }
        }
        // What its instructions take longer than the nodes that they stand for. A builtin has no other way.
        let (meanings, rule) = (graph.target.meanings, graph.target.rules()[self.rule]);
        let delay: u32 =
            rule.steps.get().iter().filter(|_| !rule.calls).map(|it| meanings.delay(it.usage.opcode)).sum();
        let spared = || self.nodes.iter().map(|&id| meanings.delay_of_node(flat.node(graph, id).op)).sum();
        count += if delay == 0 { 0 } else { delay.saturating_sub(spared()) as usize };
        let selected = Selected { rule: self.rule, inputs, allocations, calls: self.calls(graph, flat) };
        Plan { how: How::Select(Rc::new(selected)), cost: Cost::ONE * count as u32, needs }
    }
}

/// Whether a later instruction needs a value's sign extended, which LLVM's own instruction for it would have done.
fn loses_extension(graph: &Graph<'_, '_>, value: ValueId) -> bool {
    let Some(name @ Operand { value: Value::Local(local), .. }) = graph[value].name else { return false };
    graph.is_narrow(value) && graph.facts.is_extended(name, Extension::Sign) && graph.facts.is_extended_later(local)
}

/// Whether an instruction that overwrites this input needs a move before it.
fn needs_copy(graph: &Graph<'_, '_>, input: ValueId) -> bool {
    let base = graph[input].view_of.filter(|_| graph[input].plan.cost == Cost::FREE).map_or(input, |(base, _)| base);
    match (graph.constant_of(input), graph[base].name.map(|name| name.value)) {
        (Some(constant), _) => constant == 0 || graph.in_loop(),
        (_, Some(Value::Local(name))) => graph.facts.outlives(name, graph.site),
        (_, name) => name.is_some() && graph.in_loop(),
    }
}
