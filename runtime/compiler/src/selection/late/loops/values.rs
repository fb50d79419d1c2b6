//! Finds a function's loops, and what is known on the way into each: the registers, and the outcomes of branches.
//!
//! Blocks are visited with each before those that it leads to. A loop is first taken to change nothing, and whatever
//! comes back to its head otherwise is then made unknown there, until nothing does.

use std::rc::Rc;

use super::linear::{self, Comparison, Registers};
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::late::body::Body;
use crate::selection::late::statement::{BlockId, Flow, Statement};
use crate::selection::target::Target;

/// After so many rounds, all is unknown at each loop's head.
const MOST_ROUNDS: usize = 8;
const MOST_FACTS: usize = 48;

/// A way back to a block that has led to it.
#[derive(Clone, Copy)]
pub(super) struct BackEdge {
    pub from: BlockId,
    pub to: BlockId,
    /// Of the last statement on the way.
    pub line: usize,
}

#[derive(Clone)]
pub(super) struct State {
    pub registers: Registers,
    pub facts: Vec<Rc<Comparison>>,
}

#[derive(Clone)]
struct Arrival {
    from: BlockId,
    /// Of the branch or the jump, unless control has run on.
    line: Option<usize>,
    state: State,
}

/// What cannot be assumed at a loop's head.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Changed {
    registers: Gprs,
    facts: bool,
}

pub(super) struct Values {
    word: u32,
    /// By block.
    arrivals: Vec<Vec<Arrival>>,
    is_entry: Vec<bool>,
    back_edges: Vec<BackEdge>,
}

impl State {
    fn unknown(block: BlockId, word: u32) -> Self {
        Self { registers: Registers::unknown(block, word), facts: Vec::new() }
    }

    /// What this has and another lacks.
    fn changed_in(&self, other: &Self) -> Changed {
        let differs = |it: &Gpr| self.registers.0[it.index()] != other.registers.0[it.index()];
        let facts = self.facts.iter().any(|fact| !other.facts.contains(fact));
        Changed { registers: Gprs::ALL.iter().filter(differs).collect(), facts }
    }

    fn forget(&mut self, registers: Gprs, block: BlockId) {
        if !registers.is_empty() {
            let unknown = Registers::unknown(block, self.registers.0[0].word);
            registers.iter().for_each(|it| self.registers.0[it.index()] = unknown.0[it.index()].clone());
        }
    }

    fn learn(&mut self, fact: Option<Comparison>) {
        self.facts.extend(fact.filter(|_| self.facts.len() < MOST_FACTS).map(Rc::new));
    }
}

impl Values {
    pub fn of<'a>(target: &Target<'a>, body: &Body<'a>) -> Self {
        let is_entry: Vec<_> = body.blocks.iter().enumerate().map(|(index, it)| index == 0 || it.is_entry).collect();
        let order = order(body, &is_entry);
        let mut values = Self { word: target.word, arrivals: Vec::new(), is_entry, back_edges: Vec::new() };
        let mut changed = vec![Changed::default(); body.blocks.len()];
        for round in 0.. {
            let known = changed.clone();
            (values.arrivals, values.back_edges) = (vec![Vec::new(); body.blocks.len()], Vec::new());
            let mut tops = vec![None::<State>; body.blocks.len()];
            for &block in &order {
                let mut state = values.common(block, |_| true);
                state.forget(known[block.0].registers, block);
                state.facts.retain(|_| !known[block.0].facts);
                tops[block.0] = Some(state.clone());
                for (to, arrival) in run(target, body, block, state) {
                    if let Some(top) = &tops[to.0] {
                        let new = match round < MOST_ROUNDS {
                            true => top.changed_in(&arrival.state),
                            false => Changed { registers: Gprs::ALL, facts: true },
                        };
                        changed[to.0].registers |= new.registers;
                        changed[to.0].facts |= new.facts;
                        let line = arrival.line.or(body.blocks[block.0].statements.last().map(|it| it.line));
                        values.back_edges.extend(line.map(|line| BackEdge { from: block, to, line }));
                    }
                    values.arrivals[to.0].push(arrival);
                }
            }
            if changed == known {
                break;
            }
        }
        values
    }

    pub fn back_edges(&self) -> &[BackEdge] {
        &self.back_edges
    }

    /// What holds at a loop's head, however control has come there but by this edge.
    pub fn entering(&self, edge: BackEdge) -> State {
        self.common(edge.to, |it| it.from != edge.from || it.line != Some(edge.line))
    }

    fn common(&self, block: BlockId, counts: impl Fn(&Arrival) -> bool) -> State {
        let mut arrivals = self.arrivals[block.0].iter().filter(|it| counts(it)).map(|it| &it.state);
        let Some(first) = arrivals.next().filter(|_| !self.is_entry[block.0]) else {
            return State::unknown(block, self.word);
        };
        let (mut state, mut differing) = (first.clone(), Gprs::NONE);
        for other in arrivals {
            differing |= first.changed_in(other).registers;
            state.facts.retain(|fact| other.facts.contains(fact));
        }
        state.forget(differing, block);
        state
    }
}

fn target_of(statement: &Statement<'_>) -> Option<BlockId> {
    if let Flow::Branch(to) | Flow::Jump(to) = statement.flow { Some(to) } else { None }
}

fn runs_on(body: &Body<'_>, block: BlockId) -> Option<BlockId> {
    let goes_on = body.blocks[block.0].statements.last().is_none_or(Statement::may_go_on);
    (goes_on && block.0 + 1 < body.blocks.len()).then_some(BlockId(block.0 + 1))
}

/// The blocks that control can reach, in reverse postorder.
fn order(body: &Body<'_>, is_entry: &[bool]) -> Vec<BlockId> {
    let successors =
        |block: BlockId| body.blocks[block.0].statements.iter().filter_map(target_of).chain(runs_on(body, block));
    let (mut order, mut is_seen) = (Vec::new(), is_entry.to_vec());
    for root in (0..is_entry.len()).rev().filter(|&index| is_entry[index]).map(BlockId) {
        let mut path = vec![(root, successors(root))];
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|next| !std::mem::replace(&mut is_seen[next.0], true)) {
                Some(next) => path.push((next, successors(next))),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
    }
    order.reverse();
    order
}

/// Each way out of a block.
fn run<'a>(target: &Target<'a>, body: &Body<'a>, block: BlockId, mut state: State) -> Vec<(BlockId, Arrival)> {
    let mut exits = Vec::new();
    for (index, statement) in body.blocks[block.0].statements.iter().enumerate() {
        let meaning = linear::meaning(target, statement);
        let condition = state.registers.condition(statement, meaning);
        state.registers.run((block, index), statement, meaning);
        if let Some(to) = target_of(statement) {
            let mut taken = state.clone();
            taken.learn(condition.clone());
            exits.push((to, Arrival { from: block, line: Some(statement.line), state: taken }));
        }
        state.learn(condition.map(|it| Comparison { predicate: it.predicate.inverse(), ..it }));
    }
    exits.extend(runs_on(body, block).map(|to| (to, Arrival { from: block, line: None, state })));
    exits
}
