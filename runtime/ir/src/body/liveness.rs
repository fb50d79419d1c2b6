//! Removes the statements whose results nothing reads, by a walk from the last step to the first.

use rustc_hash::FxHashSet;

use crate::{Expr, Kind, Library, LocalId, Node, Statement};

type Locals = FxHashSet<LocalId>;

/// Prunes `value`, and says whether that changed it.
pub(super) fn prune(value: &mut Expr, library: &Library) -> bool {
    let mut walk =
        Walk { library, live: Locals::default(), assigned: Locals::default(), pruning: true, changed: false };
    walk.expr(value);
    walk.changed
}

struct Walk<'a> {
    library: &'a Library,
    /// The locals whose present value may yet be read.
    live: Locals,
    /// The locals with an assignment that stays.
    assigned: Locals,
    /// False while a loop is searched for what its next round reads.
    pruning: bool,
    changed: bool,
}

impl Walk<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            Kind::Local(local) => _ = self.live.insert(*local),
            Kind::If(parts) => {
                let [condition, then, otherwise] = &mut **parts;
                self.either(then, otherwise, Self::expr);
                self.expr(condition);
            }
            Kind::Block(statements, value) => {
                self.expr(value);
                self.statements(statements);
            }
            // It may end after any step, so nothing in it is dead.
            Kind::Attempt(inner) => {
                self.live.extend(Node::Expr(inner).gather::<_, Locals>(Node::read));
                self.assigned.extend(Node::Expr(inner).gather::<_, Locals>(Node::assigned));
            }
            _ => expr.operands_mut().iter_mut().rev().for_each(|operand| self.expr(operand)),
        }
    }

    fn either<T>(&mut self, first: &mut T, second: &mut T, walk: impl Fn(&mut Self, &mut T)) {
        let after = self.live.clone();
        walk(self, first);
        let before_first = std::mem::replace(&mut self.live, after);
        walk(self, second);
        self.live.extend(before_first);
    }

    fn statements(&mut self, statements: &mut Vec<Statement>) {
        let mut kept = Vec::with_capacity(statements.len());
        while let Some(statement) = statements.pop() {
            self.statement(statement, &mut kept);
        }
        kept.reverse();
        *statements = kept;
    }

    /// Pushes what remains of `statement`, last step first.
    fn statement(&mut self, mut statement: Statement, kept: &mut Vec<Statement>) {
        match &mut statement {
            Statement::Let(local, None) if self.pruning && !self.assigned.contains(local) => {
                return self.changed = true;
            }
            Statement::Let(_, None) => {}
            Statement::Let(local, Some(value)) if self.pruning && !self.live.contains(local) => {
                kept.extend(self.assigned.contains(local).then_some(Statement::Let(*local, None)));
                return self.discard(value.take(), kept);
            }
            Statement::Assign(local, value) if self.pruning && !self.live.contains(local) => {
                return self.discard(value.take(), kept);
            }
            Statement::Let(local, Some(value)) => {
                self.live.remove(local);
                self.expr(value);
            }
            Statement::Assign(local, value) => {
                let was_live = self.live.remove(local);
                self.expr(value);
                if self.pruning {
                    self.assigned.insert(*local);
                } else if !was_live && self.library.is_inert(value) {
                    // A local that only feeds itself is not read by that.
                    self.live.remove(local);
                }
            }
            Statement::Discard(value) => self.expr(value),
            Statement::If(condition, then, otherwise) => {
                self.either(then, otherwise, Self::statements);
                if self.pruning && then.is_empty() && otherwise.is_empty() {
                    return self.discard(condition.take(), kept);
                }
                self.expr(condition);
            }
            Statement::While(condition, body) => self.repeat(condition, body),
        }
        kept.push(statement);
    }

    fn repeat(&mut self, condition: &mut Expr, body: &mut Vec<Statement>) {
        let after = self.live.clone();
        let pruning = std::mem::replace(&mut self.pruning, false);
        // One round finds all that is live at the loop's head, since with nothing pruned every read counts.
        for prunes in [false].into_iter().chain(pruning.then_some(true)) {
            self.pruning = prunes;
            self.statements(body);
            self.live.extend(&after);
            self.expr(condition);
        }
    }

    /// Drops a value that nothing reads, but for its effects.
    fn discard(&mut self, mut value: Expr, kept: &mut Vec<Statement>) {
        self.changed = true;
        if !self.library.is_inert(&value) {
            self.expr(&mut value);
            kept.push(Statement::Discard(value));
        }
    }
}
