//! The DAG that the generated selector reads. Its values are numbers as vectors of each width that a Pat asks for.

use std::ops::Index;

use isakit_runtime::dag::{self, NodeId, Type, ValueId};
use isakit_runtime::internal::Slice;
use rustc_hash::FxHashMap;

use super::number::{NumberId, Numbers};
use super::range::Reading;
use super::shape::Shape;
use crate::selection::found::Found;
use crate::selection::op::Op;
use crate::selection::target::Target;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// The low bits of a number in each lane.
    View(NumberId, Shape),
    /// A word whose low bits, so many, are those of a uniform number.
    Word(NumberId, u32),
    /// What a sum over the lanes is added to.
    Accumulator(Type),
    /// A value that is written in one way only.
    Node(Form, Type),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub op: Op,
    pub operands: Vec<ValueId>,
}

pub(super) struct Graph<'g, 'a> {
    pub target: &'g Target<'g>,
    pub numbers: Numbers<'a>,
    kinds: Vec<Kind>,
    ids: FxHashMap<Kind, ValueId>,
    /// Those of the values whose nodes have been made.
    values: Vec<dag::Value>,
    nodes: Vec<dag::Node>,
    operands: Vec<ValueId>,
}

impl Index<ValueId> for Graph<'_, '_> {
    type Output = Kind;

    fn index(&self, id: ValueId) -> &Kind {
        &self.kinds[id.0 as usize]
    }
}

impl<'g> Graph<'g, '_> {
    pub fn new(target: &'g Target<'g>) -> Self {
        let (numbers, kinds, ids, values, nodes, operands) = Default::default();
        Self { target, numbers, kinds, ids, values, nodes, operands }
    }

    pub fn value(&mut self, kind: Kind) -> ValueId {
        *self.ids.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            ValueId(self.kinds.len() as u32 - 1)
        })
    }

    pub fn view(&mut self, number: NumberId, shape: Shape) -> ValueId {
        let number = self.numbers.low(number, shape.bits);
        let low = self.numbers.as_constant(number).map(|value| Reading::signed(shape.bits).of(value));
        let number = low.map_or(number, |low| self.numbers.constant(low));
        self.value(Kind::View(number, shape))
    }

    pub fn word(&mut self, number: NumberId, bits: u32) -> ValueId {
        self.value(Kind::Word(self.numbers.low(number, bits), bits))
    }

    pub fn node(&mut self, op: Op, ty: Type, operands: &[ValueId]) -> ValueId {
        self.value(Kind::Node(Form { op, operands: operands.to_vec() }, ty))
    }

    pub fn word_type(&self) -> Type {
        Type::Int(self.target.word as u8)
    }

    pub fn ty(&self, value: ValueId) -> Type {
        match self[value] {
            Kind::View(_, shape) => shape.ty(),
            Kind::Word(..) => self.word_type(),
            Kind::Accumulator(ty) | Kind::Node(_, ty) => ty,
        }
    }

    /// The matches of the rules on lanes.
    pub fn matches(&mut self, root: ValueId) -> Vec<Found> {
        while self.values.len() < self.kinds.len() {
            self.add_nodes(ValueId(self.values.len() as u32));
        }
        let (values, nodes, operands) = (Slice::new(&self.values), Slice::new(&self.nodes), Slice::new(&self.operands));
        let dag = dag::Dag { values, nodes, operands };
        Found::all(self.target.backend, dag, root, |rule| self.target.stages(rule).is_on_lanes)
    }

    fn add_nodes(&mut self, value: ValueId) {
        let forms = match self[value].clone() {
            Kind::View(number, shape) => self.forms(number, shape),
            // A lane's constant may be meant with or without its sign.
            Kind::Word(number, bits) => {
                let (constant, word) = (self.numbers.as_constant(number), Reading::signed(self.target.word));
                let read = |reading: Reading| Some(word.of(reading.of(constant?)) as i64);
                let mut values: Vec<_> = Reading::both(bits).into_iter().filter_map(read).collect();
                values.dedup();
                values.into_iter().map(|value| Form { op: Op::Constant(value), operands: Vec::new() }).collect()
            }
            Kind::Accumulator(_) => Vec::new(),
            Kind::Node(form, _) => vec![form],
        };
        let (ty, first) = (self.ty(value), NodeId(self.nodes.len() as u32));
        for Form { op, operands } in forms {
            self.nodes.push(dag::Node { op: self.target.selectors_name(op), ty, operands: self.operands.len() as u32 });
            self.operands.extend(operands);
        }
        self.values.push(dag::Value { ty, first, end: NodeId(self.nodes.len() as u32) });
    }
}
