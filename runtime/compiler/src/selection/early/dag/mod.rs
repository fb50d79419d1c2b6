//! The DAG of one block: each value with the ways of writing it, and with the plan by which it is now computed.

mod accesses;
mod build;
mod calls;
mod chains;
mod comparisons;
mod cost;
mod expansions;
mod facts;
mod flat;
mod forms;
mod idioms;
mod values;
mod views;
mod widenings;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use isakit_runtime::dag::{Type, ValueId};
use rustc_hash::FxHashMap;

pub(super) use self::cost::Cost;
pub(crate) use self::facts::{Facts, Site};
pub(super) use self::flat::Flat;
pub(super) use self::views::{mask, signed};
use super::registers::Allocation;
use super::rewrite::{Code, Held};
use crate::ir::{Flags, FloatPredicate, Layout, Operand, Predicate};
use crate::selection::op::Op;
use crate::selection::target::Target;

/// What the upper bits of a register are, when it holds a narrow value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extension {
    Any,
    Sign,
    Zero,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: Vec<ValueId>,
    /// The position of the instruction that it is, if that touches memory or state.
    pub access: Option<usize>,
}

/// A match, with registers for its instructions.
pub(crate) struct Selected {
    pub rule: usize,
    /// For each variable, what goes into its register.
    pub inputs: Vec<ValueId>,
    pub allocations: Rc<[Allocation]>,
    /// The intrinsics that it covers.
    pub calls: Vec<usize>,
}

/// How to compute a value, should its instruction have to be written anew.
#[derive(Clone)]
pub(crate) enum How {
    /// It is a constant, comes from elsewhere, or keeps its instruction whatever else changes.
    Given,
    /// A match in another block has left it in this.
    Elsewhere(Held),
    /// A truncation, an extension or a copy.
    Convert(ValueId, Extension),
    Compute(Op, Vec<ValueId>),
    Compare(Predicate, [ValueId; 2]),
    CompareFloats(FloatPredicate, [ValueId; 2]),
    Select(Rc<Selected>),
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub how: How,
    /// Without what its `needs` cost.
    pub cost: Cost,
    /// The values that must be in registers.
    pub needs: Vec<ValueId>,
}

impl Plan {
    pub const GIVEN: Self = Self { how: How::Given, cost: Cost::FREE, needs: Vec::new() };

    pub fn convert(from: ValueId, extension: Extension, cost: Cost) -> Self {
        Self { how: How::Convert(from, extension), cost, needs: vec![from] }
    }

    pub fn is_selected(&self) -> bool {
        matches!(self.how, How::Select(_))
    }
}

/// What a narrow value is, as far as its word-wide views need to know.
#[derive(Clone)]
pub(crate) enum Shape<'a> {
    Opaque,
    Operation(Op, Vec<ValueId>, Flags<'a>),
    Compared(Predicate, [ValueId; 2]),
    FloatsCompared(FloatPredicate, [ValueId; 2]),
    Extended(ValueId, Extension),
    Truncated(ValueId, Flags<'a>),
    Loaded { addresses: Vec<ValueId>, position: usize },
}

pub(crate) struct Value<'a> {
    pub ty: Type,
    pub nodes: Vec<Node>,
    pub plan: Plan,
    pub shape: Shape<'a>,
    /// What the IR calls it. A value that the DAG has made up has no name.
    pub name: Option<Operand<'a>>,
    /// The position at which it is computed, unless it comes from outside the block.
    pub position: Option<usize>,
    /// The narrow value that it is the word-wide view of.
    pub view_of: Option<(ValueId, Extension)>,
    pub expansion: Option<Expansion>,
}

/// An equal value that LLVM would not compute so, and that may be cheaper once its parts are matched.
#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    pub value: ValueId,
    /// For a narrow value, which of its views this is.
    pub extension: Extension,
}

/// What the DAG keeps for one instruction of the block.
pub(crate) struct Entry {
    pub value: ValueId,
    /// It stays even if nothing in the block uses it.
    pub is_pinned: bool,
    /// No load may move past it.
    pub is_barrier: bool,
    /// The values with no name that were made for it.
    pub made: Vec<ValueId>,
}

/// The values behind a local name.
#[derive(Clone, Copy)]
struct Names {
    own: ValueId,
    /// What patterns see in its place.
    seen: ValueId,
}

pub(crate) struct Graph<'g, 'a> {
    pub target: &'g Target<'g>,
    pub facts: &'g Facts<'a>,
    layout: &'g Layout<'a>,
    /// The block, and the instruction that is being added.
    pub site: Site,
    pub values: Vec<Value<'a>>,
    pub entries: Vec<Entry>,
    names: FxHashMap<&'a str, Names>,
    pub leaves: FxHashMap<Operand<'a>, ValueId>,
    computed: FxHashMap<(Op, Type, Vec<ValueId>), ValueId>,
    pub views: FxHashMap<(ValueId, Extension), ValueId>,
    /// The word-wide values that matches in other blocks have left for the names that this one uses.
    widened: FxHashMap<(&'a str, Extension), Held>,
}

impl<'a> Index<ValueId> for Graph<'_, 'a> {
    type Output = Value<'a>;

    fn index(&self, id: ValueId) -> &Value<'a> {
        &self.values[id.0 as usize]
    }
}

impl IndexMut<ValueId> for Graph<'_, '_> {
    fn index_mut(&mut self, id: ValueId) -> &mut Self::Output {
        &mut self.values[id.0 as usize]
    }
}

impl<'g, 'a> Graph<'g, 'a> {
    pub fn build(
        target: &'g Target<'g>,
        facts: &'g Facts<'a>,
        layout: &'g Layout<'a>,
        block: usize,
        code: &Code,
    ) -> Self {
        let instructions = &facts.function.blocks[block].instructions;
        let names = instructions.iter().filter(|_| !code.widened.is_empty()).flat_map(|it| it.locals());
        let widened = names.filter_map(|name| code.widened.get(name).map(|(how, wide)| ((name, *how), wide.clone())));
        let mut graph = Self {
            target,
            facts,
            layout,
            site: Site { block, position: 0 },
            values: Vec::new(),
            entries: Vec::new(),
            names: FxHashMap::default(),
            leaves: FxHashMap::default(),
            computed: FxHashMap::default(),
            views: FxHashMap::default(),
            widened: widened.collect(),
        };
        for position in 0..instructions.len() {
            graph.site.position = position;
            graph.add_instruction();
        }
        graph
    }

    pub fn word_type(&self) -> Type {
        Type::Int(self.target.word as u8)
    }

    /// The width of an integer, and 0 for anything else.
    pub fn bits(&self, value: ValueId) -> u32 {
        if let Type::Int(bits) = self[value].ty { bits.into() } else { 0 }
    }

    pub fn is_narrow(&self, value: ValueId) -> bool {
        (1..self.target.word).contains(&self.bits(value))
    }

    pub fn constant_of(&self, value: ValueId) -> Option<i64> {
        if let Op::Constant(constant) = self[value].nodes.first()?.op { Some(constant) } else { None }
    }

    pub fn push(&mut self, ty: Type, plan: Plan, position: Option<usize>) -> ValueId {
        let (nodes, shape) = (Vec::new(), Shape::Opaque);
        self.values.push(Value { ty, nodes, plan, shape, name: None, position, view_of: None, expansion: None });
        ValueId(self.values.len() as u32 - 1)
    }

    /// Adds one way of writing a value, if any rule could want it.
    pub fn add_node(&mut self, value: ValueId, op: Op, operands: impl FnOnce(&mut Self) -> Vec<ValueId>) {
        if self.target.wants(op) {
            let operands = operands(self);
            self[value].nodes.push(Node { op, operands, access: None });
        }
    }
}
