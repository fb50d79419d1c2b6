//! The constants of a derived Pat. Each is a function of the instruction's immediates, and a selector needs the
//! opposite: the immediates that give some constants.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use isakit_ir::term::{Op, TermId, Terms, Unknown};
use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Unary, Width};

use super::Refusal;
use super::text::Code;
use crate::code::{Functions, Pure};
use crate::model::{OperandType, Port, Produced, ValueType, Variable, VariableId, VariableKind};

/// How many sets of immediates a formula is tried on.
const SAMPLES: i64 = 64;
/// What is made of a constant first, to get an immediate from it.
const MEASURES: [&[Unary]; 7] = [
    &[],
    &[Unary::TrailingZeros],
    &[Unary::Not, Unary::TrailingZeros],
    &[Unary::CountOnes],
    &[Unary::Not, Unary::CountOnes],
    &[Unary::LeadingZeros],
    &[Unary::Not, Unary::LeadingZeros],
];

#[derive(Clone, Copy)]
struct Constant {
    variable: VariableId,
    term: TermId,
    sign: Sign,
    width: Width,
}

pub(super) struct Constants<'t> {
    terms: &'t Terms,
    all: Vec<Constant>,
}

pub(super) struct Solution {
    /// By operand.
    pub immediates: BTreeMap<usize, Produced>,
    /// That those immediates do give the constants.
    pub condition: Option<Pure>,
}

/// An immediate as `±(measure(constant) >> shift) + offset`.
#[derive(Clone, Copy)]
struct Formula {
    constant: usize,
    measure: &'static [Unary],
    shift: u32,
    is_negated: bool,
    offset: i64,
}

/// Some legal immediates by their operands, and the constants that they give.
struct Sample {
    immediates: BTreeMap<usize, i64>,
    constants: Vec<u128>,
}

impl<'t> Constants<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        Self { terms, all: Vec::new() }
    }

    /// The variable for a term of the immediates, extended or cut to a width.
    pub fn variable(
        &mut self,
        term: TermId,
        sign: Sign,
        width: Width,
        variables: &mut IndexVec<VariableId, Variable>,
    ) -> Option<VariableId> {
        let sign = if self.terms[term].width.bits() < width.bits() { sign } else { Sign::Signed };
        let known = self.all.iter().find(|it| (it.term, it.sign, it.width) == (term, sign, width));
        known.map(|it| it.variable).or_else(|| {
            let (name, kind) =
                (format!("k{}", self.all.len() + 1), VariableKind::Constant { operand: None, predicate: None });
            let variable = variables.push(Variable { name, ty: ValueType::Int(width), kind });
            self.all.push(Constant { variable, term, sign, width });
            (width.bits() <= 64).then_some(variable)
        })
    }

    pub fn solve<'p>(
        &self,
        functions: &Functions,
        ports: impl Iterator<Item = (&'p Port, &'p OperandType)>,
        variables: &mut IndexVec<VariableId, Variable>,
    ) -> Result<Solution, Refusal> {
        let ports: Vec<_> = ports.collect();
        let samples = self.samples(functions, &ports);
        let roots: Vec<_> = self.all.iter().map(|it| it.term).collect();
        let read: Vec<_> = self.terms.reach(&roots).into_iter().map(|id| self.terms[id].op).collect();
        let (mut formulas, mut immediates, mut plain) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (port, _) in &ports {
            let first = samples.first().ok_or("no values of its immediates were found")?.immediates[&port.operand];
            if !read.contains(&Op::Unknown(Unknown::Input(port.operand))) {
                immediates.insert(port.operand, Produced::Literal(first));
                continue;
            }
            let formula =
                self.formula(&samples, port.operand).ok_or("no formula leads from its constants to an immediate")?;
            let own = self.all[formula.constant];
            if formula.is_identity() && self.terms[own.term].op == Op::Unknown(Unknown::Input(port.operand)) {
                variables[own.variable].name.clone_from(&port.name);
                immediates.insert(port.operand, Produced::Variable(own.variable));
                plain.push(own.variable);
            }
            formulas.insert(port.operand, formula);
        }
        let code = |write: &dyn Fn(&[Code]) -> Code| {
            let mut text = String::new();
            let body = Builder::body(self.all.iter().map(|it| it.width), |_, parameters| {
                let named = |(it, expr): (&Constant, &Expr)| Code::leaf(expr.clone(), &variables[it.variable].name);
                let code = write(&self.all.iter().zip(parameters).map(named).collect::<Vec<_>>());
                text = code.text;
                code.expr
            });
            functions.derived(body, text)
        };
        for (&operand, formula) in &formulas {
            let arguments = self.all.iter().map(|it| it.variable).collect();
            immediates
                .entry(operand)
                .or_insert_with(|| Produced::Computed { code: code(&|it| formula.code(it)), arguments });
        }
        let holds = |constants: &[Code], (it, own): (&Constant, &Code)| {
            let input = |operand, width| formulas[&operand].code(constants).resized(Sign::Signed, width);
            own.clone().compare(Comparison::Eq, Code::of_term(self.terms, it.term, &input).resized(it.sign, it.width))
        };
        let condition = (plain.len() < self.all.len()).then(|| {
            code(&|constants| {
                let tested = self.all.iter().zip(constants).filter(|(it, _)| !plain.contains(&it.variable));
                tested
                    .map(|it| holds(constants, it))
                    .reduce(Code::and)
                    .unwrap_or_else(|| Code::leaf(Expr::truth(true), "1"))
            })
        });
        Ok(Solution { immediates, condition })
    }

    /// Each immediate goes through its range at a pace of its own.
    fn samples(&self, functions: &Functions, ports: &[(&Port, &OperandType)]) -> Vec<Sample> {
        let sample = |round: i64| {
            let immediate = |(&(port, ty), pace): (&(&Port, &OperandType), i64)| {
                let count = i128::from(ty.steps().gaps()) + 1;
                let index = i128::from(round * pace + pace / 2) * (count / i128::from(SAMPLES)).max(1) % count;
                let value = (i128::from(ty.min) + index * i128::from(ty.step)) as i64;
                ty.field_of(value, functions).map(|_| (port.operand, value))
            };
            let immediates: BTreeMap<_, _> =
                ports.iter().zip((1..).step_by(6)).map(immediate).collect::<Option<_>>()?;
            let input = |unknown, _| {
                if let Unknown::Input(at) = unknown { immediates.get(&at).map_or(0, |&it| it as u128) } else { 0 }
            };
            let value = self.terms.evaluate(input);
            let constant = |it: &Constant| {
                it.sign.extend(self.terms[it.term].width, Width::WIDEST, value(it.term)) & it.width.mask()
            };
            let constants = self.all.iter().map(constant).collect();
            drop(value);
            Some(Sample { constants, immediates })
        };
        (0..SAMPLES).filter_map(sample).collect()
    }

    /// The simplest one that is right for the most samples, if those are most of them. The Pat's condition sees to the rest.
    fn formula(&self, samples: &[Sample], operand: usize) -> Option<Formula> {
        let mut best = None;
        for (measure, constant) in
            MEASURES.into_iter().flat_map(|it| (0..self.all.len()).map(move |constant| (it, constant)))
        {
            for (shift, is_negated) in (0..6).flat_map(|shift| [(shift, false), (shift, true)]) {
                let (formula, mut votes) =
                    (Formula { constant, measure, shift, is_negated, offset: 0 }, BTreeMap::new());
                for sample in samples {
                    let value = formula.apply(sample.constants[constant], self.all[constant].width);
                    let offset = self.all[constant].width.signed(
                        sample.immediates[&operand].wrapping_sub(value) as u128 & self.all[constant].width.mask(),
                    );
                    *votes.entry(offset as i64).or_insert(0) += 1;
                }
                let (offset, count) = votes.into_iter().max_by_key(|&(_, count)| count)?;
                if 2 * count > samples.len() && best.is_none_or(|(_, most)| count > most) {
                    best = Some((Formula { offset, ..formula }, count));
                }
            }
        }
        best.map(|(formula, _)| formula)
    }
}

impl Formula {
    fn is_identity(self) -> bool {
        self.measure.is_empty() && self.shift == 0 && !self.is_negated && self.offset == 0
    }

    /// Without the offset.
    fn apply(self, constant: u128, width: Width) -> i64 {
        let value =
            width.signed(self.measure.iter().fold(constant, |value, op| op.apply(width, value))) as i64 >> self.shift;
        if self.is_negated { value.wrapping_neg() } else { value }
    }

    fn code(self, constants: &[Code]) -> Code {
        let mut code = self.measure.iter().fold(constants[self.constant].clone(), |code, &op| code.unary(op));
        let width = code.expr.width;
        let number = |value: i64| Code::number(width, value as u128 & width.mask());
        if self.shift > 0 {
            code = code.binary(Binary::ShiftRight(Sign::Signed), number(self.shift.into()));
        }
        match (self.is_negated, self.offset) {
            (true, offset) => number(offset).binary(Binary::Sub, code),
            (false, 0) => code,
            (false, offset) => code.binary(Binary::Add, number(offset)),
        }
    }
}
