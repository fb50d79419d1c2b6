//! What all bodies of one instruction set share: its `State`, and the helpers that they call.

use std::collections::BTreeSet;
use std::ops::Index;

use serde::{Deserialize, Serialize};

use super::simplify;
use crate::{Body, Effects, Expr, FunctionId, Kind, Node, Statement, Width, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Library {
    /// The width of an address.
    pub xlen: Width,
    pub world: World,
    /// In the order of their ids. None calls itself, even through others.
    pub helpers: Vec<Helper>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Helper {
    pub name: String,
    /// Missing after an error in it, or in a helper that it calls.
    pub body: Option<Body>,
    pub effects: Effects,
}

impl Helper {
    /// Whether a call counts even if nothing uses its value.
    pub fn must_run(&self) -> bool {
        self.effects.traps || self.effects.changes_something
    }
}

impl Library {
    /// Folds constants and identities, and removes what nothing reads.
    pub fn simplify(&self, body: &mut Body) {
        simplify::body(body, self);
    }

    /// Some helpers, and all that they come to call.
    pub fn reached(&self, roots: impl IntoIterator<Item = FunctionId>) -> BTreeSet<FunctionId> {
        let (mut waiting, mut reached) = (Vec::from_iter(roots), BTreeSet::new());
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(self[id].body.iter().flat_map(Body::callees));
            }
        }
        reached
    }

    /// Whether evaluating `expr` may trap, its own effects aside.
    pub fn traps(&self, expr: &Expr) -> bool {
        Node::Expr(expr).any(&mut |node| self.node_traps(node))
    }

    /// Whether `expr` can be dropped or moved: it neither traps nor changes anything.
    pub(super) fn is_inert(&self, expr: &Expr) -> bool {
        let changes = |node: Node| match node {
            Node::Expr(Expr { kind: Kind::Effect(effect, _), .. }) => effect.changes_something(),
            _ => node.called().is_some_and(|callee| self[callee].must_run()),
        };
        !Node::Expr(expr).any(&mut |node| self.node_traps(node) || node.assigned().is_some() || changes(node))
    }

    fn node_traps(&self, node: Node) -> bool {
        matches!(node, Node::Statement(Statement::While(..)) | Node::Expr(Expr { kind: Kind::Below(..), .. }))
            || node.called().is_some_and(|callee| self[callee].effects.traps)
    }
}

impl Index<FunctionId> for Library {
    type Output = Helper;

    fn index(&self, id: FunctionId) -> &Helper {
        &self.helpers[id.0]
    }
}
