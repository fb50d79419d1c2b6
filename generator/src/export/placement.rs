//! Poses the search for register constraints for one step of a rule, with formulas as the judge.

use isakit_ir::constraints::{self, Demand, Open};
use rustc_hash::FxHashMap;

use super::formula::{Formula, Term};
use super::riscv;
use super::rule::{Source, Step};
use crate::model::{Instruction, Register};

/// The restrictions of one step, with some of its registers still to be chosen.
pub(super) struct Placement<'f> {
    formula: &'f Formula<'f>,
    instruction: &'f Instruction,
    /// One for each operand. Those of open registers stand for any.
    values: Vec<Term<'f>>,
    /// The operands that need a register.
    open: Vec<usize>,
    /// Those of them on which the restrictions depend.
    pub involved: Vec<usize>,
}

/// The registers that an operand can get.
pub(super) struct Choices<'f> {
    /// From the allocator, if it can be told of the class.
    pub allocatable: Option<Vec<&'f Register>>,
    /// By name, in order of preference.
    pub pinnable: Vec<&'f Register>,
}

pub(super) struct Placed<'f> {
    /// No output may share a register with an input.
    pub is_apart: bool,
    /// By operand.
    pub pinned: FxHashMap<usize, &'f Register>,
    /// The operands' values, for one of the choices of registers that are all alike to the restrictions.
    pub values: Vec<Term<'f>>,
}

impl<'f> Placement<'f> {
    pub fn new(formula: &'f Formula<'f>, step: &Step<'f>) -> Self {
        let known = |source: &Source<'f>| match source {
            Source::Immediate(value) => Some(*value),
            Source::Register(register) => Some(formula.constant(formula.isa.operands.registers[*register].number)),
            _ => None,
        };
        let any = || formula.input("register", 0..=u16::MAX.into());
        let values: Vec<_> = step.sources.iter().map(|source| known(source).unwrap_or_else(any)).collect();
        let open: Vec<_> = (0..values.len()).filter(|&operand| known(&step.sources[operand]).is_none()).collect();
        let needed = formula.is_allowed(step.instruction, &values).needs(&values);
        let involved = open.iter().copied().filter(|operand| needed.contains(operand)).collect();
        Self { formula, instruction: step.instruction, values, open, involved }
    }

    fn with(&self, registers: &[&Register]) -> Vec<Term<'f>> {
        let mut values = self.values.clone();
        for (&operand, register) in self.open.iter().zip(registers) {
            values[operand] = self.formula.constant(register.number);
        }
        values
    }

    pub fn solve(&self, choices: impl Fn(usize) -> Choices<'f>) -> Option<Placed<'f>> {
        let Self { formula, instruction, .. } = *self;
        let describe = |&operand: &usize| {
            let Choices { allocatable, pinnable } = choices(operand);
            let output = instruction.outputs.iter().find(|port| port.operand == operand);
            Open {
                allocatable,
                preferred: pinnable.clone(),
                tolerated: pinnable,
                is_input: instruction.inputs.iter().any(|port| port.operand == operand),
                is_output: output.is_some(),
                early_clobber: output.is_some_and(|port| port.early_clobber),
                is_restricted: self.involved.contains(&operand),
            }
        };
        let (open, mut sizes) = (Vec::from_iter(self.open.iter().map(describe)), FxHashMap::default());
        let found = constraints::solve(&open, &|a, b| riscv::overlap(formula.isa, a, b), &mut |registers| {
            let is_allowed = formula.is_allowed(instruction, &self.with(registers));
            let size = *sizes.entry(is_allowed.key()).or_insert_with(|| is_allowed.size() - 1);
            (!is_allowed.is_false()).then_some(Demand { identity: is_allowed.key(), size })
        })?;
        let pinned = (0..open.len()).filter(|&index| found.is_pinned[index]);
        let pinned = pinned.map(|index| (self.open[index], found.registers[index])).collect();
        Some(Placed { is_apart: found.is_apart, pinned, values: self.with(&found.registers) })
    }
}
