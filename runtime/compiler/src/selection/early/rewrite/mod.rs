//! Writes a block anew from its DAG. An instruction that no match has touched keeps its text.

mod asm;
mod code;
mod implicit;
mod phis;
mod sink;

use std::rc::Rc;

use isakit_runtime::dag::{Type, ValueId};
use rustc_hash::FxHashMap;

pub(crate) use self::code::{Code, Held, Line};
pub(crate) use self::phis::{Incoming, incoming};
use super::dag::{Extension, Graph, How, Selected, Site};
use super::registers::Allocation;
use crate::builtins::intrinsic::{ir_type, result_type};
use crate::ir::{self, Block, Instruction};
use crate::selection::op::Op;
use crate::selection::target::Target;

pub(crate) struct Taken {
    pub rule: usize,
    pub position: usize,
}

pub(crate) struct Rewritten {
    pub instructions: Vec<Instruction>,
    pub matches: Vec<Taken>,
}

struct Writer<'w, 'g, 'a> {
    graph: &'w Graph<'g, 'a>,
    code: &'w mut Code,
    position: usize,
    changed: Vec<Option<bool>>,
    held: FxHashMap<ValueId, Held>,
    matches: Vec<Taken>,
}

/// `None` if the block stays as it is.
pub(crate) fn block(graph: &Graph<'_, '_>, code: &mut Code) -> Option<Rewritten> {
    graph.values.iter().find(|value| matches!(value.plan.how, How::Select(_) | How::Elsewhere(_)))?;
    let changed = vec![None; graph.values.len()];
    let mut writer = Writer { graph, code, position: 0, changed, held: FxHashMap::default(), matches: Vec::new() };
    for (position, instruction) in graph.facts.function.blocks[graph.site.block].instructions.iter().enumerate() {
        writer.position = position;
        writer.instruction(instruction);
    }
    let matches = writer.matches;
    Some(Rewritten { instructions: code.finish_block(), matches })
}

/// Writes a match that has one result and covers no intrinsic. `inputs` has each variable that is in a register.
pub(crate) fn write_match(
    target: &Target<'_>,
    rule: usize,
    allocations: &Rc<[Allocation]>,
    inputs: &[Option<Held>],
    ty: Type,
    code: &mut Code,
) -> Held {
    let selected = Selected { rule, inputs: Vec::new(), allocations: allocations.clone(), calls: Vec::new() };
    asm::write(target, &selected, inputs, &[ty], code).remove(0)
}

/// Does what concerns a whole function, once each of its blocks has been written.
pub(super) fn finish(blocks: &mut [Block], code: &mut Code) {
    phis::widen(blocks, code);
    code.forget_removed(blocks);
    sink::sink(blocks, code);
}

impl Writer<'_, '_, '_> {
    fn instruction(&mut self, instruction: &Instruction) {
        let (graph, entry) = (self.graph, &self.graph.entries[self.position]);
        self.code.location = instruction.location();
        // A match that loads must stand here, and not where its value is first needed.
        for &made in &entry.made {
            if graph[made].plan.is_selected() {
                self.value(made);
            }
        }
        if !self.is_changed(entry.value) {
            return self.code.lines.push(Line { instruction: instruction.clone(), is_kept: entry.is_pinned });
        }
        let (own, types) = (&graph[entry.value], self.result_types());
        let results = self.compute(entry.value, &types);
        let Some(name) = instruction.result() else { return };
        let definition = self.gathered(&results, &types);
        self.code.write(format_args!("{name} = {definition}"), entry.is_pinned);
        if let How::Convert(view, _) = own.plan.how
            && let Some((base, extension)) = graph[view].view_of
            && base == entry.value
            && entry.is_pinned
            && let Some(wide) = self.held.get(&view)
        {
            self.code.widened.insert(name.to_owned(), (extension, wide.clone()));
        }
    }

    /// Of the instruction that is being written. Only an intrinsic can have several.
    fn result_types(&self) -> Vec<Type> {
        let (graph, own) = (self.graph, &self.graph[self.graph.entries[self.position].value]);
        if let ir::Operation::Call(call) = graph.facts.operation(Site { position: self.position, ..graph.site })
            && let Some(index) = graph.target.intrinsic_called(call.callee)
        {
            return graph.target.intrinsic(index).results.get().to_vec();
        }
        own.name.iter().map(|name| if name.ty == ir::Type::Pointer { Type::Pointer } else { own.ty }).collect()
    }

    /// The definition of one value that holds all the results.
    fn gathered(&mut self, results: &[Held], types: &[Type]) -> String {
        let whole = result_type(types.iter().map(|&ty| ir_type(ty)));
        if let [only] = results {
            return format!("bitcast {only} to {whole}");
        }
        let mut text = String::new();
        for (index, result) in results.iter().enumerate() {
            let before = if index == 0 { "poison".to_owned() } else { self.code.define(Type::Void, &text).text };
            text = format!("insertvalue {whole} {before}, {result}, {index}");
        }
        text
    }

    /// Whether a value is no longer what its instruction, or the obvious one, would compute.
    fn is_changed(&mut self, value: ValueId) -> bool {
        if let Some(known) = self.changed[value.0 as usize] {
            return known;
        }
        let graph = self.graph;
        let mut any = |operands: &[ValueId]| operands.iter().any(|&it| graph[it].name.is_none() && self.is_changed(it));
        let is_changed = match &graph[value].plan.how {
            How::Given => false,
            How::Select(_) | How::Elsewhere(_) => true,
            How::Convert(from, _) => any(&[*from]),
            How::Compute(_, operands) => any(operands),
            How::Compare(_, operands) | How::CompareFloats(_, operands) => any(operands),
        };
        self.changed[value.0 as usize] = Some(is_changed);
        is_changed
    }

    /// A value that an earlier instruction has defined, or that is written now.
    fn value(&mut self, value: ValueId) -> Held {
        let own = &self.graph[value];
        if let Some(name) = own.name {
            return Held {
                ty: if name.ty == ir::Type::Pointer { Type::Pointer } else { own.ty },
                text: name.value.to_string(),
            };
        }
        if let Some(held) = self.held.get(&value) {
            return held.clone();
        }
        let held = match own.view_of.filter(|_| !self.is_changed(value)) {
            Some((narrow, extension)) => {
                let narrow = self.value(narrow);
                self.code.convert(narrow, own.ty, extension)
            }
            None => self.compute(value, &[own.ty]).remove(0),
        };
        self.held.insert(value, held.clone());
        held
    }

    /// With an address as an integer.
    fn number(&mut self, value: ValueId) -> Held {
        let held = self.value(value);
        self.code.convert(held, self.graph[value].ty, Extension::Any)
    }

    /// Inline asm takes a narrow value as it is, with whatever upper bits its register has.
    fn register(&mut self, value: ValueId) -> Held {
        match self.graph[value].view_of {
            Some((narrow, Extension::Any)) if !self.is_changed(value) => self.value(narrow),
            _ => self.value(value),
        }
    }

    /// Carries out a value's plan, and gives its results as these types.
    fn compute(&mut self, value: ValueId, types: &[Type]) -> Vec<Held> {
        let graph = self.graph;
        let (held, extension) = match &graph[value].plan.how {
            How::Select(selected) => {
                let is_needed = |input: &ValueId| graph[value].plan.needs.contains(input);
                let inputs: Vec<_> =
                    selected.inputs.iter().map(|input| is_needed(input).then(|| self.register(*input))).collect();
                self.matches.push(Taken { rule: selected.rule, position: self.position });
                return asm::write(graph.target, selected, &inputs, types, self.code);
            }
            How::Given => (self.value(value), Extension::Any),
            How::Elsewhere(held) => (held.clone(), Extension::Any),
            How::Convert(from, extension) => (self.value(*from), *extension),
            How::Compare(predicate, operands) => {
                let [left, right] = operands.map(|operand| self.number(operand));
                (
                    self.code.define(Type::Int(1), format_args!("icmp {predicate} {left}, {}", right.text)),
                    Extension::Any,
                )
            }
            How::CompareFloats(predicate, operands) => {
                let [left, right] = operands.map(|operand| self.value(operand));
                (
                    self.code.define(Type::Int(1), format_args!("fcmp {predicate} {left}, {}", right.text)),
                    Extension::Any,
                )
            }
            How::Compute(op, operands) => {
                let operands: Vec<_> = operands.iter().map(|&operand| self.number(operand)).collect();
                (self.code.define(graph[value].ty, operation(*op, graph[value].ty, &operands)), Extension::Any)
            }
        };
        types.iter().map(|&ty| self.code.convert(held.clone(), ty, extension)).collect()
    }
}

/// The IR for an operator that the DAG makes up.
fn operation(op: Op, ty: Type, operands: &[Held]) -> String {
    let op = op.defined();
    let name = format!("{op:?}").to_lowercase();
    let (ty, all) = (ir_type(ty), operands.iter().map(Held::to_string).collect::<Vec<_>>().join(", "));
    match (op, operands) {
        (Op::Select, _) => format!("select {all}"),
        (Op::Abs | Op::Ctlz | Op::Cttz, _) => format!("call {ty} @llvm.{name}.{ty}({all}, i1 false)"),
        (Op::Smin | Op::Smax | Op::Umin | Op::Umax, _) | (_, [_]) => format!("call {ty} @llvm.{name}.{ty}({all})"),
        (Op::Srl, [left, right]) => format!("lshr {left}, {}", right.text),
        (_, [left, .., right]) => format!("{name} {left}, {}", right.text),
        (_, []) => name,
    }
}
