//! BatSat, a MiniSat in Rust.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use super::{Formula, Solution};

pub(super) fn solve(formula: &Formula, conflicts: u64) -> Solution {
    let mut solver = Solver::new(SolverOpts::default(), Budget { conflicts });
    let variables: Vec<_> = (0..formula.variables).map(|_| solver.new_var_default()).collect();
    for clause in formula.clauses() {
        let lit = |&number: &i32| Lit::new(variables[number.unsigned_abs() as usize - 1], number > 0);
        solver.add_clause_reuse(&mut clause.iter().map(lit).collect());
    }
    match solver.solve_limited(&[]) {
        answer if answer == lbool::TRUE => {
            Solution::Values(variables.iter().map(|&variable| solver.value_var(variable) == lbool::TRUE).collect())
        }
        answer if answer == lbool::FALSE => Solution::None,
        _ => Solution::Unknown,
    }
}

/// Each conflict teaches the solver one clause.
struct Budget {
    conflicts: u64,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts = self.conflicts.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        self.conflicts == 0
    }
}
