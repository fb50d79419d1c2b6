//! Finds the groups of nodes in a block that one instruction could stand for.

use isakit_compiler::internal::Op;

use super::Limits;
use super::expr::{Expr, ValueId};
use super::graph::Graph;
use super::shape::{Kind, Shape};

/// The selector tries every order of a chain only up to so many terms.
const LONGEST_CHAIN: usize = 6;
const MOST_NODES: usize = 7;
/// For each root.
const MOST_GROUPS: usize = 200;

/// One place where a shape occurs.
pub struct Group {
    pub shape: Shape,
    pub constants: Vec<i64>,
    /// The addresses of the instructions that would go, with the root's first.
    pub addresses: Vec<u64>,
    /// By input, whether the result can take its register with no copy.
    pub dies: Vec<bool>,
}

struct Search<'g, F> {
    graph: &'g Graph,
    limits: &'g Limits,
    found: F,
    /// From the root backwards.
    members: Vec<usize>,
    budget: usize,
}

pub fn groups(graph: &Graph, limits: &Limits, found: impl FnMut(Group)) {
    let mut search = Search { graph, limits, found, members: Vec::new(), budget: 0 };
    for (root, node) in graph.nodes.iter().enumerate() {
        let Some((kind, tree)) = node.tree.as_ref().filter(|_| limits.fuses_memory || !node.is_access) else {
            continue;
        };
        (search.members, search.budget) = (vec![root], MOST_GROUPS);
        search.grow(*kind, tree);
        if node.is_access {
            search.advance(root, tree);
        }
    }
}

impl<F: FnMut(Group)> Search<'_, F> {
    /// Takes in each earlier node that only members read. Going backwards gives each group once.
    fn grow(&mut self, kind: Kind, tree: &Expr) {
        let (graph, values) = (self.graph, tree.values());
        let is_hopeless = tree.depth() > self.limits.depth || values.len() > self.limits.reads + 2;
        if is_hopeless || self.budget == 0 {
            return;
        }
        self.budget -= 1;
        if values.len() <= self.limits.reads && !matches!(tree, Expr::Value(_)) {
            self.offer(kind, tree, graph.nodes[self.members[0]].distance.filter(|_| kind == Kind::Branch));
        }
        let (root, earliest) = (&graph.nodes[self.members[0]], self.members[self.members.len() - 1]);
        let has_access = self.members.iter().any(|&member| graph.nodes[member].is_access);
        for value in values.into_iter().filter(|value| (value.0 as usize) < earliest) {
            let (index, Some(own)) = (value.0 as usize, graph.tree_of(value)) else { continue };
            let node = &graph.nodes[index];
            let may_move = !node.is_access || self.limits.fuses_memory && !has_access && node.barriers == root.barriers;
            if may_move
                && self.members.len() < MOST_NODES
                && graph.users[index].iter().all(|user| self.members.contains(user))
            {
                self.members.push(index);
                self.grow(kind, &tree.with(&|it| (it == value).then(|| own.clone()), graph.word));
                self.members.pop();
            }
        }
    }

    /// An access at a pointer, with the addition that moves that pointer on.
    fn advance(&mut self, root: usize, tree: &Expr) {
        let (graph, Expr::Node(op, operands)) = (self.graph, tree) else { return };
        let Some((base, offset)) = operands.last().and_then(sum) else { return };
        let step_of = |index: usize| {
            graph.tree_of(ValueId(index as u32)).and_then(sum).filter(|_| graph.nodes[index].is_in_place)
        };
        let before =
            graph.users[base.0 as usize].iter().filter(|_| offset == 0).find_map(|&it| Some((it, step_of(it)?)));
        let after = step_of(base.0 as usize).filter(|&(_, step)| step == -offset).map(|it| (base.0 as usize, it));
        let Some((addition, (pointer, step))) = before.or(after) else { return };
        let mut operands = operands.clone();
        operands.pop();
        if operands.iter().all(|it| matches!(it, Expr::Value(value) if *value != pointer))
            && operands.len() < self.limits.reads
        {
            operands.push(Expr::Value(pointer));
            self.members = vec![root, addition];
            self.offer(Kind::Advance, &Expr::Node(*op, operands), Some(step));
        }
    }

    fn offer(&mut self, kind: Kind, tree: &Expr, last: Option<i64>) {
        let addresses: Vec<_> =
            self.members.iter().flat_map(|&member| self.graph.nodes[member].addresses.clone()).collect();
        let mut has_long_chain = false;
        tree.walk(&mut |it| has_long_chain |= matches!(it, Expr::Node(_, operands) if operands.len() > LONGEST_CHAIN));
        if addresses.len() < 2 || has_long_chain {
            return;
        }
        let (shape, filling) = Shape::of(kind, tree, last);
        let (graph, root) = (self.graph, self.members[0]);
        // A result that later blocks read stays in its register. If an input is there, no other can be tied without a copy.
        let is_home = |value: &ValueId| graph.homes.get(value) == graph.homes.get(&ValueId(root as u32));
        let is_pinned = graph.users[root].contains(&graph.nodes.len()) && filling.values.iter().any(is_home);
        let dies = |value: &ValueId| {
            graph.users[value.0 as usize].iter().all(|&user| user <= root) && (!is_pinned || is_home(value))
        };
        (self.found)(Group {
            shape,
            constants: filling.constants,
            addresses,
            dies: filling.values.iter().map(dies).collect(),
        });
    }
}

/// A register and a constant that are added.
fn sum(tree: &Expr) -> Option<(ValueId, i64)> {
    let Expr::Node(Op::Add, terms) = tree else { return None };
    if let [Expr::Value(base), Expr::Constant(offset)] = terms[..] { Some((base, offset)) } else { None }
}
