//! Hands a circuit to a SAT solver.

mod light;
#[cfg(feature = "rewrite")]
mod strong;

use crate::circuit::{Assignment, Circuit, Gate, Lit};

#[derive(Clone, Copy)]
pub enum Solver {
    /// For questions about encodings, which are small. The generator asks them, and a `build.rs` needs no C++ compiler.
    Light,
    /// For Pats, where it finds rare counterexamples that the other misses.
    #[cfg(feature = "rewrite")]
    Strong,
}

pub enum Satisfiability {
    Satisfied(Assignment),
    Unsatisfiable,
    Unknown,
}

/// Clauses over variables that are numbered from 1. A negative number is a negation, and 0 ends a clause.
struct Formula {
    variables: usize,
    numbers: Vec<i32>,
}

impl Formula {
    fn clauses(&self) -> impl Iterator<Item = &[i32]> {
        self.numbers.split(|&number| number == 0).filter(|clause| !clause.is_empty())
    }
}

enum Solution {
    Values(Vec<bool>),
    None,
    Unknown,
}

/// A conflict takes longer in a larger circuit, so one with more gates than this gets fewer in proportion.
const USUAL_GATES: u64 = 10_000;

/// Looks for an input that makes the premises and `goals` true, and gives up after so many conflicts.
pub fn satisfy(circuit: &Circuit, goals: &[Lit], solver: Solver, conflicts: u64) -> Satisfiability {
    let roots = [&circuit.premises, goals].concat();
    if roots.contains(&Lit::FALSE) {
        return Satisfiability::Unsatisfiable;
    }
    let hits = goals.iter().fold(circuit.valid_samples(), |all, &goal| all & circuit.sample(goal));
    if hits != 0 {
        let is_set = |gate| (circuit.sample(Lit::of(gate)) >> hits.trailing_zeros()) & 1 == 1;
        return Satisfiability::Satisfied(circuit.assignment(is_set));
    }
    let mut is_needed = vec![false; circuit.gates.len()];
    roots.iter().for_each(|root| is_needed[root.gate()] = true);
    for (index, gate) in circuit.gates.iter().enumerate().rev() {
        if is_needed[index] {
            gate.inputs().iter().for_each(|input| is_needed[input.gate()] = true);
        }
    }
    let needed: Vec<_> = (0..is_needed.len()).filter(|&index| is_needed[index]).collect();
    let conflicts = conflicts * USUAL_GATES / USUAL_GATES.max(needed.len() as u64);
    let mut numbers = vec![0; is_needed.len()];
    needed.iter().zip(1..).for_each(|(&index, number)| numbers[index] = number);
    let mut formula = Formula { variables: needed.len(), numbers: Vec::new() };
    let mut add = |clause: &[Lit]| {
        let number = |lit: &Lit| if lit.is_negated() { -numbers[lit.gate()] } else { numbers[lit.gate()] };
        formula.numbers.extend(clause.iter().map(number).chain([0]));
    };
    needed.iter().for_each(|&index| clauses(circuit.gates[index], Lit::of(index), &mut add));
    roots.iter().for_each(|&root| add(&[root]));
    let solution = match solver {
        Solver::Light => light::solve(&formula, conflicts),
        #[cfg(feature = "rewrite")]
        Solver::Strong => strong::solve(&formula, conflicts),
    };
    match solution {
        Solution::Values(values) => {
            Satisfiability::Satisfied(circuit.assignment(|gate| is_needed[gate] && values[numbers[gate] as usize - 1]))
        }
        Solution::None => Satisfiability::Unsatisfiable,
        Solution::Unknown => Satisfiability::Unknown,
    }
}

/// Says that `out` is the gate's value.
fn clauses(gate: Gate, out: Lit, add: &mut dyn FnMut(&[Lit])) {
    match gate {
        Gate::False => add(&[!out]),
        Gate::Free => {}
        Gate::And([a, b]) => [&[!out, a][..], &[!out, b], &[out, !a, !b]].into_iter().for_each(add),
        Gate::Xor([a, b]) => [[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]].iter().for_each(|it| add(it)),
        Gate::Choice([c, a, b]) => {
            for [out, a, b] in [[out, a, b], [!out, !a, !b]] {
                [[!out, !c, a], [!out, c, b], [!out, a, b]].iter().for_each(|it| add(it));
            }
        }
        Gate::Majority([a, b, c]) => {
            for [out, a, b, c] in [[out, a, b, c], [!out, !a, !b, !c]] {
                [[!out, a, b], [!out, a, c], [!out, b, c]].iter().for_each(|it| add(it));
            }
        }
    }
}
