//! CaDiCaL.

use super::{Formula, Solution};

pub(super) fn solve(formula: &Formula, conflicts: u64) -> Solution {
    let mut solver: cadical::Solver = cadical::Solver::new();
    solver.reserve(formula.variables as i32);
    formula.clauses().for_each(|clause| solver.add_clause(clause.iter().copied()));
    solver.set_limit("conflicts", conflicts.try_into().unwrap_or(i32::MAX)).expect("CaDiCaL has this limit");
    match solver.solve() {
        Some(true) => {
            Solution::Values((1..=formula.variables as i32).map(|it| solver.value(it) == Some(true)).collect())
        }
        Some(false) => Solution::None,
        None => Solution::Unknown,
    }
}
