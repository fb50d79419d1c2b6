//! A graph's nodes as the generated selector reads them.

use isakit_runtime::dag::{self, NodeId, ValueId};
use isakit_runtime::internal::Slice;

use super::{Graph, Node};
use crate::selection::op::Op;

#[derive(Default)]
pub(crate) struct Flat {
    values: Vec<dag::Value>,
    nodes: Vec<dag::Node>,
    operands: Vec<ValueId>,
    /// The value of each node.
    owners: Vec<ValueId>,
}

impl Flat {
    pub fn new(graph: &Graph<'_, '_>) -> Self {
        let mut flat = Self::default();
        for (value, id) in graph.values.iter().zip(0..) {
            let first = NodeId(flat.nodes.len() as u32);
            for node in &value.nodes {
                let ty = if node.op == Op::Store { graph[node.operands[0]].ty } else { value.ty };
                flat.nodes.push(dag::Node {
                    op: graph.target.selectors_name(node.op),
                    ty,
                    operands: flat.operands.len() as u32,
                });
                flat.operands.extend(&node.operands);
                flat.owners.push(ValueId(id));
            }
            flat.values.push(dag::Value { ty: value.ty, first, end: NodeId(flat.nodes.len() as u32) });
        }
        flat
    }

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
