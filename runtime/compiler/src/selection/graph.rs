//! The DAG of one block: each value with the ways of writing it, and with the plan by which it is now computed.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use isakit_runtime::dag::{self, NodeId, Op, Type, ValueId};
use isakit_runtime::internal::Slice;
use rustc_hash::FxHashMap;

use super::code::{Code, Held};
use super::cost::Cost;
use super::facts::{Facts, Site};
use super::registers::Allocation;
use super::target::Target;
use crate::ir::{Flags, Layout, Operand, Predicate};

/// What the upper bits of a register are, when it holds a narrow value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Extension {
    Any,
    Sign,
    Zero,
}

#[derive(Clone)]
pub(super) struct Node {
    pub op: Op,
    pub operands: Vec<ValueId>,
    /// The position of the instruction that it is, if that touches memory or state.
    pub access: Option<usize>,
}

/// A match, with registers for its instructions.
pub(super) struct Selected {
    pub rule: usize,
    /// For each variable, what goes into its register.
    pub inputs: Vec<ValueId>,
    pub allocations: Rc<[Allocation]>,
    /// The intrinsics that it covers.
    pub calls: Vec<usize>,
}

/// How to compute a value, should its instruction have to be written anew.
#[derive(Clone)]
pub(super) enum How {
    /// It is a constant, comes from elsewhere, or keeps its instruction whatever else changes.
    Given,
    /// A match in another block has left it in this.
    Elsewhere(Held),
    /// A truncation, an extension or a copy.
    Convert(ValueId, Extension),
    Compute(Op, Vec<ValueId>),
    Compare(Predicate, [ValueId; 2]),
    Select(Rc<Selected>),
}

#[derive(Clone)]
pub(super) struct Plan {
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
pub(super) enum Shape<'a> {
    Opaque,
    Operation(Op, Vec<ValueId>, Flags<'a>),
    Compared(Predicate, [ValueId; 2]),
    Extended(ValueId, Extension),
    Truncated(ValueId, Flags<'a>),
    Loaded { address: ValueId, position: usize },
}

pub(super) struct Value<'a> {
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
pub(super) struct Expansion {
    pub value: ValueId,
    /// For a narrow value, which of its views this is.
    pub extension: Extension,
}

/// What the DAG keeps for one instruction of the block.
pub(super) struct Entry {
    pub value: ValueId,
    /// It stays even if nothing in the block uses it.
    pub is_pinned: bool,
    /// No load may move past it.
    pub is_barrier: bool,
    /// The values with no name that were made for it.
    pub made: Vec<ValueId>,
}

pub(super) struct Graph<'g, 'a> {
    pub target: &'g Target,
    pub facts: &'g Facts<'a>,
    pub layout: &'g Layout<'a>,
    /// The block, and the instruction that is being added.
    pub site: Site,
    pub values: Vec<Value<'a>>,
    pub entries: Vec<Entry>,
    /// Each local name's own value, and the one that patterns see in its place.
    pub names: FxHashMap<&'a str, [ValueId; 2]>,
    pub leaves: FxHashMap<Operand<'a>, ValueId>,
    pub computed: FxHashMap<(Op, Type, Vec<ValueId>), ValueId>,
    pub views: FxHashMap<(ValueId, Extension), ValueId>,
    /// The word-wide values that matches in other blocks have left for the names that this one uses.
    pub widened: FxHashMap<(&'a str, Extension), Held>,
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
    pub fn build(target: &'g Target, facts: &'g Facts<'a>, layout: &'g Layout<'a>, block: usize, code: &Code) -> Self {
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

    pub fn flatten(&self) -> Flat {
        let mut flat = Flat::default();
        for (value, id) in self.values.iter().zip(0..) {
            let first = NodeId(flat.nodes.len() as u32);
            for node in &value.nodes {
                let ty = if node.op == Op::Store { self[node.operands[0]].ty } else { value.ty };
                flat.nodes.push(dag::Node { op: node.op, ty, operands: flat.operands.len() as u32 });
                flat.operands.extend(&node.operands);
                flat.owners.push(ValueId(id));
            }
            flat.values.push(dag::Value { ty: value.ty, first, end: NodeId(flat.nodes.len() as u32) });
        }
        flat
    }
}

/// A graph's nodes as the generated selector reads them.
#[derive(Default)]
pub(super) struct Flat {
    values: Vec<dag::Value>,
    nodes: Vec<dag::Node>,
    operands: Vec<ValueId>,
    owners: Vec<ValueId>,
}

impl Flat {
    pub fn dag(&self) -> dag::Dag<'_> {
        dag::Dag {
            values: Slice::new(&self.values),
            nodes: Slice::new(&self.nodes),
            operands: Slice::new(&self.operands),
        }
    }

    /// Whether a value was there when the graph was flattened, with some node.
    pub fn has_nodes(&self, value: ValueId) -> bool {
        self.values.get(value.0 as usize).is_some_and(|value| value.first != value.end)
    }

    pub fn node<'n>(&self, graph: &'n Graph<'_, '_>, id: NodeId) -> &'n Node {
        let owner = self.owners[id.0 as usize];
        &graph[owner].nodes[(id.0 - self.values[owner.0 as usize].first.0) as usize]
    }
}
