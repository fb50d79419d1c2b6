//! What a Pat matches: the semantics of its nodes, and what its intrinsics select. A part that traps is undefined.

use isakit_ir::{Builder, Comparison, Expr, Sign, Variable, Width};

use super::Lowering;
use super::guard::Bound;
use super::lanes::Given;
use super::seats::Seats;
use crate::model::{Matched, Meaning, Term};

/// What a part of a source gives. Where it is undefined, its values are zero.
#[derive(Clone)]
pub(super) struct Outcome {
    pub values: Vec<Expr>,
    pub is_defined: Expr,
}

impl Outcome {
    fn of(value: Expr) -> Self {
        Self { values: vec![value], is_defined: Expr::truth(true) }
    }

    /// Its first value, cut or extended with zeros.
    pub fn value(&self, width: Width) -> Expr {
        self.values.first().map_or(Expr::constant(width, 0), |value| value.clone().resize(Sign::Unsigned, width))
    }
}

pub(super) fn are_defined(operands: &[Outcome]) -> Expr {
    operands.iter().fold(Expr::truth(true), |all, operand| all.and(operand.is_defined.clone()))
}

fn zeros(b: &mut Builder, widths: impl IntoIterator<Item = Width>) -> Vec<Variable> {
    widths.into_iter().map(|width| b.variable(Expr::constant(width, 0))).collect()
}

pub(super) fn node(b: &mut Builder, meaning: &Meaning, operands: &[Outcome]) -> Outcome {
    let (body, result) = (&meaning.semantics.body, zeros(b, meaning.result));
    let values: Vec<_> = operands.iter().zip(&body.locals).map(|(operand, local)| operand.value(local.width)).collect();
    let needed = if meaning.chooses { &operands[..1] } else { operands };
    let succeeds = b.attempt(|b| {
        b.require(are_defined(needed));
        if let (true, [chosen]) = (meaning.chooses, &result[..]) {
            // A first run chooses among the operands' being defined.
            let flags = operands.iter().zip(&values).skip(1);
            let flags = flags.map(|(operand, value)| operand.is_defined.clone().resize(Sign::Unsigned, value.width));
            b.inline_with_outputs(body, values[..1].iter().cloned().chain(flags), &result);
            b.require(chosen.get().compare(Comparison::Ne, Expr::constant(chosen.get().width, 0)));
        }
        b.inline_with_outputs(body, values, &result);
    });
    Outcome { is_defined: b.bind(succeeds), values: result.into_iter().map(Variable::get).collect() }
}

impl Lowering<'_> {
    /// `inputs` start with the values of the Pat's variables.
    pub(super) fn term(&self, b: &mut Builder, term: &Term, inputs: &[Expr], seats: &Seats) -> Outcome {
        let mut all = |terms: &[Term]| terms.iter().map(|term| self.term(b, term, inputs, seats)).collect::<Vec<_>>();
        match term {
            Term::Variable(id) => Outcome::of(inputs[id.index()].clone()),
            Term::Literal(value) => Outcome::of(Expr::constant(Width::WIDEST, *value)),
            Term::Node { meaning, operands } => {
                let operands = all(operands);
                node(b, &self.isa.trials.meanings[*meaning], &operands)
            }
            Term::Several(parts) => {
                let parts = all(parts);
                Outcome {
                    is_defined: are_defined(&parts),
                    values: parts.into_iter().flat_map(|it| it.values).collect(),
                }
            }
            Term::Lanes { op, vector, operands } => {
                self.out_of_lanes(b, *op, *vector, operands, Given { inputs, seats })
            }
            Term::Call { patterns, operands } => {
                let operands = all(operands);
                self.call(b, patterns, &operands, seats)
            }
        }
    }

    /// What the first of some Pats for a bare call selects that takes these operands.
    fn call(&self, b: &mut Builder, patterns: &[usize], operands: &[Outcome], seats: &Seats) -> Outcome {
        let types = patterns.iter().take(1).flat_map(|&it| self.isa.patterns[it].from.results(&self.isa.intrinsics));
        let results = zeros(b, types.map(|ty| ty.width()));
        let (is_open, is_defined) = (b.variable(are_defined(operands)), b.variable(Expr::truth(false)));
        for &index in patterns {
            let pattern = &self.isa.patterns[index];
            let mut values: Vec<_> = pattern.variables.iter().map(|it| Expr::constant(it.ty.width(), 0)).collect();
            let mut fits = is_open.get();
            for (argument, operand) in pattern.bare_call().iter().flat_map(|(_, arguments)| *arguments).zip(operands) {
                match argument {
                    Matched::Variable(id) => values[id.index()] = operand.value(pattern.variables[*id].ty.width()),
                    Matched::Literal { value, ty } => {
                        let literal = Expr::constant(ty.width(), *value as u128 & ty.width().mask());
                        fits = fits.and(operand.value(ty.width()).compare(Comparison::Eq, literal));
                    }
                    _ => {}
                }
            }
            let is_admitted = b.attempt(|b| _ = self.admit(b, Bound { pattern, values: &values }));
            b.when(fits.and(is_admitted), |b| {
                let succeeds = b.attempt(|b| {
                    let selected = self.selected(b, index, &values, seats);
                    results.iter().zip(selected).for_each(|(&result, value)| b.assign(result, value));
                });
                b.assign(is_defined, succeeds);
                b.assign(is_open, Expr::truth(false));
            });
        }
        Outcome { values: results.into_iter().map(Variable::get).collect(), is_defined: is_defined.get() }
    }
}
