//! Runs a body as hardware does: each `while` takes a round in a cycle, and keeps its variables in registers.
//!
//! The terms say what happens in one cycle, in which the whole body is evaluated from its start. A loop that has
//! finished gives what its registers hold. The first one that has not finished takes a round, and nothing after it runs.

use std::collections::BTreeSet;

use isakit_runtime::ByteOrder;

use super::execute::{Executor, GivenUp};
use super::{Limits, Outcome, Place, TermId, Terms};
use crate::{Binary, Body, Cell, Expr, Library, LocalId, Node, Statement, Width};

/// What a body does in one cycle. Its outputs and writes count in the cycle in which it neither traps nor is busy.
pub struct Circuit {
    pub outcome: Outcome,
    pub clock: Clock,
}

pub struct Clock {
    pub traps: TermId,
    /// Whether a loop takes a round.
    pub is_busy: TermId,
    pub loops: Vec<Loop>,
    /// The values that variables were given, in order.
    pub names: Vec<Named>,
    /// Registers are inputs, and are numbered on from the body's parameters.
    inputs: usize,
}

pub struct Named {
    pub value: TermId,
    pub name: String,
}

pub struct Loop {
    /// A register that is set from the first round on. Until then the others are not read.
    pub started: TermId,
    /// Whether it takes a round, after which each register holds its next value.
    pub advances: TermId,
    /// Whether a loop around it takes a round, which clears `started`.
    pub restarts: TermId,
    pub registers: Vec<Register>,
}

pub struct Register {
    pub name: String,
    pub held: TermId,
    pub next: TermId,
}

/// What a loop changes.
#[derive(Clone, Copy)]
enum Variable {
    Local(LocalId),
    State(Cell),
}

impl Terms {
    /// The arguments are the first inputs. `None` if it takes more than so many steps. The body has no attempt.
    pub fn clocked(&mut self, library: &Library, body: &Body, steps: usize) -> Option<Circuit> {
        let parameters = body.locals[..body.parameters].iter().enumerate();
        let arguments: Vec<_> = parameters.map(|(index, local)| self.input(index, local.width)).collect();
        let no = self.truth(false);
        let mut executor = Executor::new(self, library, ByteOrder::Little, Limits { rounds: 0, steps });
        let (loops, names) = (Vec::new(), Vec::new());
        executor.clock = Some(Clock { traps: no, is_busy: no, loops, names, inputs: arguments.len() });
        executor.call(body, arguments).ok()?;
        Some(Circuit { outcome: executor.outcome, clock: executor.clock? })
    }
}

impl Executor<'_> {
    /// Notes what a local now holds.
    pub(super) fn name(&mut self, local: LocalId) {
        if let Some(clock) = &mut self.clock {
            clock.names.push(Named { value: self.locals[local.0], name: self.declared[local.0].name.clone() });
        }
    }

    pub(super) fn note_trap_unless(&mut self, condition: TermId) {
        if self.clock.is_some() {
            let (is_reached, fails) = (self.is_reached(), self.terms.not(condition));
            let (here, before) = (self.terms.binary(Binary::And, is_reached, fails), self.clock().traps);
            self.clock().traps = self.terms.binary(Binary::Or, before, here);
        }
    }

    fn clock(&mut self) -> &mut Clock {
        self.clock.as_mut().expect("only a clocked run comes here")
    }

    fn register(&mut self, width: Width) -> TermId {
        let index = self.clock().inputs;
        self.clock().inputs += 1;
        self.terms.input(index, width)
    }

    fn variables(&self, statement: &Statement) -> Vec<Variable> {
        let locals: BTreeSet<_> = Node::Statement(statement).gather(|node| Some(node.assigned()?.0));
        let states = self.library.effects(&Expr::truth(true).after(vec![statement.clone()])).assigns;
        let cells = states.into_iter().flat_map(|state| {
            (0..self.library.world.states[state.0].length.unwrap_or(1)).map(move |index| Cell { state, index })
        });
        locals.into_iter().map(|local| Variable::Local(LocalId(local))).chain(cells.map(Variable::State)).collect()
    }

    fn get(&mut self, variable: Variable) -> TermId {
        match variable {
            Variable::Local(local) => self.locals[local.0],
            Variable::State(cell) => {
                let index = self.terms.constant(Width::DOUBLE, cell.index as u128);
                self.read_state(cell.state, Some(index))
            }
        }
    }

    fn set(&mut self, variable: Variable, value: TermId) {
        match variable {
            Variable::Local(local) => {
                self.locals[local.0] = value;
                self.name(local);
            }
            Variable::State(cell) => {
                let index = self.terms.constant(Width::DOUBLE, cell.index as u128);
                self.write(Place::State(cell.state), index, value);
            }
        }
    }

    fn name_of(&self, variable: Variable) -> String {
        match variable {
            Variable::Local(local) => self.declared[local.0].name.clone(),
            Variable::State(Cell { state, index }) => {
                let state = &self.library.world.states[state.0];
                state.length.map_or(state.name.clone(), |_| format!("{}_{index}", state.name))
            }
        }
    }

    pub(super) fn one_round(&mut self, whole: &Statement, condition: &Expr, body: &[Statement]) -> Result<(), GivenUp> {
        let (variables, started) = (self.variables(whole), self.register(Width::BIT));
        // Each read of an array passes all the writes before it.
        self.limits.steps = self.limits.steps.checked_sub(variables.len().pow(2) / 16).ok_or(GivenUp)?;
        let mut registers = Vec::new();
        for &variable in &variables {
            let first = self.get(variable);
            let held = self.register(self.terms[first].width);
            let now = self.terms.select(started, held, first);
            self.set(variable, now);
            registers.push(Register { name: self.name_of(variable), held, next: held });
        }
        let (outside, goes_on) = (self.clock().loops.len(), self.value(condition)?);
        let (path, locals, writes) = (self.path, self.locals.clone(), self.outcome.writes.clone());
        let succeeds = self.outcome.succeeds;
        self.path = self.terms.binary(Binary::And, path, goes_on);
        self.run(body)?;
        let advances = self.is_reached();
        for (register, variable) in registers.iter_mut().zip(variables) {
            register.next = self.get(variable);
        }
        let has_ended = self.terms.not(self.path);
        self.outcome.succeeds = self.terms.binary(Binary::And, succeeds, has_ended);
        (self.path, self.locals, self.outcome.writes) = (path, locals, writes);

        let Self { clock: Some(clock), terms, .. } = self else { return Ok(()) };
        clock.is_busy = terms.binary(Binary::Or, clock.is_busy, advances);
        for inner in &mut clock.loops[outside..] {
            inner.restarts = terms.binary(Binary::Or, inner.restarts, advances);
        }
        clock.loops.push(Loop { started, advances, restarts: terms.truth(false), registers });
        Ok(())
    }
}
