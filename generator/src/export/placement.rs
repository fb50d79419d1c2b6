//! Whether a register allocator that knows nothing of an instruction's restrictions can be left to choose its registers.

use rustc_hash::FxHashMap;

use super::formula::{Formula, Term};
use super::rule::{Source, Step};
use crate::model::{Instruction, Register};

/// More choices of registers than this are not tried.
const MOST_CHOICES: usize = 40_000;

/// What the allocator must be told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Freedom {
    Any,
    /// No output may share a register with an input.
    Apart,
}

/// The restrictions of one step, with some of its registers still to be chosen.
pub(super) struct Placement<'f> {
    formula: &'f Formula<'f>,
    instruction: &'f Instruction,
    /// One for each operand. Those of open registers stand for any.
    pub values: Vec<Term<'f>>,
    /// The open operands on which the restrictions depend.
    pub involved: Vec<usize>,
}

impl<'f> Placement<'f> {
    pub fn new(formula: &'f Formula<'f>, step: &Step<'f>) -> Self {
        let is_open = |source: &Source<'_>| !matches!(source, Source::Immediate(_) | Source::Register(_));
        let value = |source: &Source<'f>| match source {
            Source::Immediate(value) => *value,
            Source::Register(register) => formula.constant(formula.isa.operands.registers[*register].number),
            _ => formula.input("register", 0..=u16::MAX.into()),
        };
        let values: Vec<_> = step.sources.iter().map(value).collect();
        let needed = formula.is_allowed(step.instruction, &values).needs(&values);
        let involved = needed.into_iter().filter(|&operand| is_open(&step.sources[operand])).collect();
        Self { formula, instruction: step.instruction, values, involved }
    }

    fn is_output(&self, operand: usize) -> bool {
        self.instruction.outputs.iter().any(|port| port.operand == operand)
    }

    fn with(&self, values: &[Term<'f>], operands: &[usize], registers: &[&Register]) -> Vec<Term<'f>> {
        let mut values = values.to_vec();
        for (&operand, register) in operands.iter().zip(registers) {
            values[operand] = self.formula.constant(register.number);
        }
        values
    }

    /// The least that makes all of the allocator's choices alike, and the operands' values for one of them.
    pub fn freedom(&self, choices: impl Fn(usize) -> Vec<&'f Register>) -> Option<(Freedom, Vec<Term<'f>>)> {
        let choices: Vec<_> = self.involved.iter().map(|&operand| choices(operand)).collect();
        choices.iter().try_fold(1_usize, |all, one| all.checked_mul(one.len())).filter(|&all| all <= MOST_CHOICES)?;
        let may_share = |a: usize, b: usize| !self.is_output(self.involved[a]) && !self.is_output(self.involved[b]);
        [Freedom::Any, Freedom::Apart].into_iter().find_map(|freedom| {
            let mut first: Option<(Term<'f>, Vec<Term<'f>>)> = None;
            let fits = |a, b| freedom == Freedom::Any || may_share(a, b);
            let are_alike = self.each(&choices, &fits, &mut Vec::new(), &mut |registers| {
                let values = self.with(&self.values, &self.involved, registers);
                let is_allowed = self.formula.is_allowed(self.instruction, &values);
                !is_allowed.is_false() && first.get_or_insert((is_allowed, values)).0 == is_allowed
            });
            Some((freedom, first.filter(|_| are_alike)?.1))
        })
    }

    /// Registers for `operands` that leave the least to demand of the immediates. Earlier choices are preferred.
    pub fn pin(
        &self,
        values: &[Term<'f>],
        operands: &[usize],
        choices: impl Fn(usize) -> Vec<&'f Register>,
    ) -> Option<Vec<&'f Register>> {
        let choices: Vec<_> = operands.iter().map(|&operand| choices(operand)).collect();
        let is_input = |operand: usize| self.instruction.inputs.iter().any(|port| port.operand == operand);
        let comes_last = |operand: usize| {
            let output = self.instruction.outputs.iter().find(|port| port.operand == operand);
            output.is_some_and(|port| !port.early_clobber) && !is_input(operand)
        };
        let takes_over = |output: usize, input: usize| comes_last(operands[output]) && !self.is_output(operands[input]);
        let matters = operands.iter().any(|operand| self.involved.contains(operand));
        let (mut best, mut sizes, mut tried) = (None, FxHashMap::default(), 0);
        self.each(&choices, &|a, b| takes_over(a, b) || takes_over(b, a), &mut Vec::new(), &mut |registers| {
            let is_allowed = self.formula.is_allowed(self.instruction, &self.with(values, operands, registers));
            let size = *sizes.entry(is_allowed.key()).or_insert_with(|| is_allowed.size());
            if !is_allowed.is_false() && best.as_ref().is_none_or(|(least, _)| size < *least) {
                best = Some((size, registers.to_vec()));
            }
            tried += 1;
            !is_allowed.is_true() && matters && tried < MOST_CHOICES
        });
        best.map(|(_, registers)| registers)
    }

    /// Visits each way to choose, in which two registers overlap only if `may_share`, until `visit` gives false.
    fn each(
        &self,
        choices: &[Vec<&'f Register>],
        may_share: &dyn Fn(usize, usize) -> bool,
        chosen: &mut Vec<&'f Register>,
        visit: &mut dyn FnMut(&[&'f Register]) -> bool,
    ) -> bool {
        let Some(registers) = choices.get(chosen.len()) else { return visit(chosen) };
        registers.iter().all(|&register| {
            let clashes = |(index, other): (usize, &&Register)| {
                !may_share(index, chosen.len()) && super::riscv::overlap(self.formula.isa, register, other)
            };
            if chosen.iter().enumerate().any(clashes) {
                return true;
            }
            chosen.push(register);
            let goes_on = self.each(choices, may_share, chosen, visit);
            chosen.pop();
            goes_on
        })
    }
}
