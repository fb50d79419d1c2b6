//! The IR's terms as arithmetic on 64-bit numbers, which C, C++ and assemblers can all evaluate.
//!
//! Every operation is total, so the parts of a formula can be evaluated in any order. Constants are folded as it is
//! built, and each term knows its range, which keeps needless masks and casts out of the text.

mod code;
mod encoding;
mod print;
mod term;

use std::cell::RefCell;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::RangeInclusive;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::model::Isa;
pub(super) use code::Outcome;
pub(super) use encoding::Check;
pub(super) use print::{Binding, Dialect, Printer};
use term::Op;
pub(super) use term::Term;

index_vec::define_index_type! { struct NodeId = u32; }
index_vec::define_index_type! { pub(super) struct InputId = u32; }

/// Any 64-bit number.
pub(super) const ANY: RangeInclusive<i64> = i64::MIN..=i64::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Constant(i64),
    Input(InputId),
    Binary(Op, NodeId, NodeId),
    /// A truth, and the values for 1 and for 0.
    Select([NodeId; 3]),
    Popcount(NodeId),
}

impl Node {
    fn operands(self) -> Vec<NodeId> {
        match self {
            Self::Constant(_) | Self::Input(_) => Vec::new(),
            Self::Binary(_, left, right) => vec![left, right],
            Self::Select(three) => three.to_vec(),
            Self::Popcount(one) => vec![one],
        }
    }
}

/// A call of a function of LLVM's that gives what a node does.
#[derive(Clone)]
struct Idiom {
    function: String,
    argument: NodeId,
}

/// A node comes after its operands.
#[derive(Default)]
struct Graph {
    nodes: IndexVec<NodeId, (Node, RangeInclusive<i64>)>,
    ids: FxHashMap<Node, NodeId>,
    inputs: IndexVec<InputId, String>,
    idioms: FxHashMap<NodeId, Idiom>,
    /// Whether some code so far may be beyond a formula, and is then taken to trap.
    is_inexact: bool,
}

/// Holds terms. Two that are built alike are equal.
pub(super) struct Formula<'a> {
    pub isa: &'a Isa,
    graph: RefCell<Graph>,
}

impl<'a> Formula<'a> {
    pub fn new(isa: &'a Isa) -> Self {
        Self { isa, graph: RefCell::default() }
    }

    fn term(&self, id: NodeId) -> Term<'_> {
        Term { formula: self, id }
    }

    fn intern(&self, node: Node, range: RangeInclusive<i64>) -> Term<'_> {
        let Graph { nodes, ids, .. } = &mut *self.graph.borrow_mut();
        self.term(*ids.entry(node).or_insert_with(|| nodes.push((node, range))))
    }

    pub fn constant(&self, value: i64) -> Term<'_> {
        self.intern(Node::Constant(value), value..=value)
    }

    pub fn truth(&self, value: bool) -> Term<'_> {
        self.constant(value.into())
    }

    /// A number that is printed as `text`, which must have a 64-bit signed type and need no brackets.
    pub fn input(&self, text: impl Into<String>, range: RangeInclusive<i64>) -> Term<'_> {
        let id = self.graph.borrow_mut().inputs.push(text.into());
        self.intern(Node::Input(id), range)
    }

    pub fn all<'f>(&'f self, truths: impl IntoIterator<Item = Term<'f>>) -> Term<'f> {
        truths.into_iter().fold(self.truth(true), Term::and)
    }

    pub fn any<'f>(&'f self, truths: impl IntoIterator<Item = Term<'f>>) -> Term<'f> {
        truths.into_iter().fold(self.truth(false), Term::or)
    }

    /// Why some legal values may be refused, if that is so.
    pub fn caveat(&self) -> Option<String> {
        let rounds = code::MOST_ROUNDS;
        self.graph.borrow().is_inexact.then(|| {
            format!("its code is followed only through 64-bit values and {rounds} rounds of a loop; operands that need more are refused")
        })
    }

    /// The nodes that `roots` need, each after its operands.
    fn reach(&self, roots: &[Term<'_>]) -> Vec<NodeId> {
        Self::reach_by(roots, |id| self.term(id).node().operands())
    }

    fn reach_by(roots: &[Term<'_>], operands: impl Fn(NodeId) -> Vec<NodeId>) -> Vec<NodeId> {
        let (mut pending, mut found): (BinaryHeap<_>, Vec<_>) =
            (roots.iter().map(|root| root.id).collect(), Vec::new());
        while let Some(id) = pending.pop() {
            if found.last() != Some(&id) {
                found.push(id);
                pending.extend(operands(id));
            }
        }
        found.reverse();
        found
    }
}

impl<'f> Term<'f> {
    /// Itself, which C++ for LLVM may write as a call of `function`.
    fn known_as(self, function: String, argument: Self) -> Self {
        // Folding may have left nothing of the argument.
        let idiom = (self.as_constant().is_none() && self.id > argument.id && argument.as_constant().is_none())
            .then_some(Idiom { function, argument: argument.id });
        self.formula.graph.borrow_mut().idioms.extend(idiom.map(|idiom| (self.id, idiom)));
        self
    }

    /// How many operations and leaves it has.
    pub fn size(self) -> usize {
        self.formula.reach(&[self]).len()
    }

    /// The positions in `inputs` of those that it depends on.
    pub fn needs(self, inputs: &[Term<'f>]) -> BTreeSet<usize> {
        let reached = self.formula.reach(&[self]);
        let is_needed = |input: &Term<'_>| input.as_constant().is_none() && reached.binary_search(&input.id).is_ok();
        (0..inputs.len()).filter(|&index| is_needed(&inputs[index])).collect()
    }
}
