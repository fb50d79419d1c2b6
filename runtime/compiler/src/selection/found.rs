//! A match that the generated selector has offered.

use std::cell::RefCell;

use isakit_runtime::Backend;
use isakit_runtime::dag::{Dag, Match, NodeId, ValueId};

pub(crate) struct Found {
    /// The value that it computes.
    pub root: ValueId,
    pub rule: usize,
    pub nodes: Vec<NodeId>,
    pub variables: Vec<ValueId>,
    pub immediates: Vec<i64>,
}

impl Found {
    /// The matches for a value, of the rules that are wanted.
    pub fn all(backend: Backend, dag: Dag<'_>, root: ValueId, is_wanted: impl Fn(usize) -> bool) -> Vec<Self> {
        let all = RefCell::new(Vec::new());
        backend.select(dag, root, |Match { rule, nodes, variables, immediates }| {
            if is_wanted(rule) {
                let (nodes, variables, immediates) =
                    (nodes.get().into(), variables.get().into(), immediates.get().into());
                all.borrow_mut().push(Self { root, rule, nodes, variables, immediates });
            }
        });
        all.into_inner()
    }
}
