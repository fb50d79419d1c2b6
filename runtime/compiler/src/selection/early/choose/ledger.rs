//! Counts each value's users and the cost of the values that have any, while plans are changed and changed back.

use isakit_runtime::dag::ValueId;

use crate::ir::Value;
use crate::selection::early::dag::{Cost, Extension, Graph, How, Plan};
use crate::selection::op::Op;

pub(super) struct Ledger<'c, 'g, 'a> {
    pub graph: &'c mut Graph<'g, 'a>,
    users: Vec<u32>,
    added: Cost,
    saved: Cost,
    /// How many calls of intrinsics are alive and not selected.
    calls: usize,
    /// The plans that have been replaced.
    journal: Vec<(ValueId, Plan)>,
}

/// A state to measure from, or to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    added: Cost,
    saved: Cost,
    journal: usize,
}

impl<'c, 'g, 'a> Ledger<'c, 'g, 'a> {
    pub fn new(graph: &'c mut Graph<'g, 'a>) -> Self {
        let mut pinned = Vec::new();
        for entry in graph.entries.iter().filter(|entry| entry.is_pinned) {
            pinned.push(entry.value);
            // Other blocks can be handed the extended value.
            let Some(Value::Local(name)) = graph[entry.value].name.map(|name| name.value) else { continue };
            let wants_wide =
                graph.facts.users(name).iter().any(|&it| it.block != graph.site.block && graph.facts.takes_wide(it));
            pinned.extend(
                graph
                    .views
                    .get(&(entry.value, Extension::Sign))
                    .filter(|_| wants_wide && graph.bits(entry.value) == 32),
            );
        }
        let mut ledger =
            Self { graph, users: Vec::new(), added: Cost::FREE, saved: Cost::FREE, calls: 0, journal: Vec::new() };
        ledger.acquire(pinned);
        ledger
    }

    pub fn is_alive(&self, value: ValueId) -> bool {
        self.users.get(value.0 as usize).is_some_and(|&users| users > 0)
    }

    pub fn leaves_a_call(&self) -> bool {
        self.calls > 0
    }

    fn is_call(&self, value: ValueId) -> usize {
        let value = &self.graph[value];
        usize::from(
            matches!(value.plan.how, How::Given) && value.nodes.iter().any(|it| matches!(it.op, Op::Intrinsic(_))),
        )
    }

    fn acquire(&mut self, mut pending: Vec<ValueId>) {
        self.users.resize(self.graph.values.len(), 0);
        while let Some(value) = pending.pop() {
            self.users[value.0 as usize] += 1;
            if self.users[value.0 as usize] == 1 {
                self.added += self.graph[value].plan.cost;
                self.calls += self.is_call(value);
                pending.extend(&self.graph[value].plan.needs);
            }
        }
    }

    fn release(&mut self, mut pending: Vec<ValueId>) {
        while let Some(value) = pending.pop() {
            self.users[value.0 as usize] -= 1;
            if self.users[value.0 as usize] == 0 {
                self.saved += self.graph[value].plan.cost;
                self.calls -= self.is_call(value);
                pending.extend(&self.graph[value].plan.needs);
            }
        }
    }

    fn swap(&mut self, value: ValueId, plan: Plan) -> Plan {
        let was_call = self.is_call(value);
        let old = std::mem::replace(&mut self.graph[value].plan, plan);
        if self.is_alive(value) {
            self.calls = self.calls + self.is_call(value) - was_call;
            self.added += self.graph[value].plan.cost;
            self.saved += old.cost;
            // The new needs come first, so that what both plans need is never let go.
            self.acquire(self.graph[value].plan.needs.clone());
            self.release(old.needs.clone());
        }
        old
    }

    pub fn replace(&mut self, value: ValueId, plan: Plan) {
        let old = self.swap(value, plan);
        self.journal.push((value, old));
    }

    pub fn mark(&self) -> Mark {
        Mark { added: self.added, saved: self.saved, journal: self.journal.len() }
    }

    pub fn saved_since(&self, mark: Mark) -> Cost {
        self.saved - mark.saved
    }

    pub fn gain_since(&self, mark: Mark) -> Cost {
        self.saved_since(mark) - (self.added - mark.added)
    }

    pub fn replaced_since(&self, mark: Mark) -> Vec<(ValueId, Plan)> {
        self.journal[mark.journal..].to_vec()
    }

    pub fn undo(&mut self, mark: Mark) {
        for (value, plan) in self.journal.split_off(mark.journal).into_iter().rev() {
            self.swap(value, plan);
        }
        (self.added, self.saved) = (mark.added, mark.saved);
    }

    /// Lets go of the means to undo what has been done so far.
    pub fn settle(&mut self) {
        self.journal.clear();
    }
}
