//! A question for the solver: are there inputs on which some terms hold?

use std::collections::BTreeMap;

use isakit_ir::term::{Limits, TermId, Terms};
use isakit_ir::{Binary, Body, Library};
use isakit_runtime::ByteOrder;

use crate::blast::Blaster;
use crate::circuit::Assignment;
use crate::sat::{Satisfiability, Solver, satisfy};

/// A loop that takes a round for each bit of the widest value is followed to its end.
pub(crate) const LIMITS: Limits = Limits { rounds: 128, steps: 100_000 };

/// How hard an answer is sought. No bound is one of time, so an answer is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Usual,
    Thorough,
}

impl Effort {
    fn conflicts(self) -> u64 {
        match self {
            Self::Usual => 100_000,
            Self::Thorough => 2_000_000,
        }
    }
}

/// Some inputs are sought on which each of these holds. The earlier ones make the later ones simpler.
pub(crate) type Case = Vec<TermId>;

pub struct Query {
    pub(crate) terms: Terms,
    /// Any of them will do.
    pub(crate) cases: Vec<Case>,
    /// Where the terms do not say what the code does, as when a loop outlasts its unrolling.
    pub(crate) doubt: TermId,
    pub(crate) solver: Solver,
}

/// Values that meet a query. IEEE 754 operations and large tables were free to give anything, so run the code on them.
#[derive(Clone, Debug)]
pub struct Witness {
    pub inputs: BTreeMap<usize, u128>,
    pub pc: u64,
    pub retired: u64,
    pub memory: BTreeMap<u64, u8>,
}

impl Witness {
    pub fn input(&self, index: usize) -> u128 {
        self.inputs.get(&index).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Witness),
    Impossible,
    Open,
}

impl Query {
    /// Asks for arguments on which `body` gives 1, with no trap. `None` if the code is too long to follow.
    pub fn of_condition(library: &Library, body: &Body) -> Option<Self> {
        let mut terms = Terms::from_reset();
        let parameters = body.locals[..body.parameters].iter().enumerate();
        let inputs: Vec<_> = parameters.map(|(index, local)| terms.input(index, local.width)).collect();
        let outcome = terms.execute(library, ByteOrder::Little, body, &inputs, LIMITS)?;
        let holds = terms.binary(Binary::And, outcome.succeeds, outcome.value);
        Some(Self { terms, cases: vec![vec![holds]], doubt: outcome.is_cut_off, solver: Solver::Light })
    }

    /// Asks for inputs on which a term of one bit is 1.
    pub fn of_term(mut terms: Terms, holds: TermId) -> Self {
        Self { doubt: terms.truth(false), terms, cases: vec![vec![holds]], solver: Solver::Light }
    }

    pub fn solve(&self, effort: Effort) -> Answer {
        self.solve_least(effort, &[])
    }

    /// Of all answers, prefers one in which these bits of the first input are 0. The earlier ones count for more.
    pub fn solve_least(&self, effort: Effort, order: &[u32]) -> Answer {
        let mut is_open = false;
        for case in &self.cases {
            match self.solve_case(case, effort, order) {
                Answer::Impossible => {}
                Answer::Open => is_open = true,
                found => return found,
            }
        }
        let is_sure = !is_open && matches!(self.solve_case(&[self.doubt], effort, &[]), Answer::Impossible);
        if is_sure { Answer::Impossible } else { Answer::Open }
    }

    pub(crate) fn solve_case(&self, case: &[TermId], effort: Effort, order: &[u32]) -> Answer {
        if case.iter().any(|&part| self.terms.as_constant(part) == Some(0)) {
            return Answer::Impossible;
        }
        let mut blaster = Blaster::new(&self.terms);
        let mut premises = case.iter().filter(|&&part| self.terms.as_constant(part).is_none());
        if !premises.all(|&premise| blaster.assume(premise).is_some()) {
            return Answer::Open;
        }
        match satisfy(&blaster.circuit, &[], self.solver, effort.conflicts()) {
            Satisfiability::Satisfied(found) => Answer::Found(blaster.witness(&least(&blaster, found, effort, order))),
            Satisfiability::Unsatisfiable => Answer::Impossible,
            Satisfiability::Unknown => Answer::Open,
        }
    }
}

fn least(blaster: &Blaster<'_>, mut best: Assignment, effort: Effort, order: &[u32]) -> Assignment {
    let mut zeros = Vec::new();
    for &bit in order.iter().filter_map(|&position| blaster.input(0)?.get(position as usize)) {
        zeros.push(!bit);
        if best.holds(bit) {
            match satisfy(&blaster.circuit, &zeros, Solver::Light, effort.conflicts()) {
                Satisfiability::Satisfied(better) => best = better,
                Satisfiability::Unsatisfiable => _ = zeros.pop(),
                Satisfiability::Unknown => break,
            }
        }
    }
    best
}
