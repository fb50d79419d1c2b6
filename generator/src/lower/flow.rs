//! Where an instruction's semantics send control, and the target as a function of its address and its operands.

use std::collections::BTreeMap;

use isakit_ir::term::{Limits, Op, Outcome, TermId, Terms, Unknown};
use isakit_ir::{Builder, Expr};
use isakit_runtime::MAX_OPERANDS;
use isakit_runtime::analysis::Flow;

use crate::code::Pure;
use crate::model::{Arg, Behaviour, Input, Instruction, Isa};

const LIMITS: Limits = Limits { rounds: 8, steps: 1 << 14 };

/// The position of the address among the parameters of a target's code. The operands come before it.
pub(crate) const ADDRESS_PARAMETER: usize = MAX_OPERANDS;

/// A target that only the address and the operands decide. Two that are computed alike are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Target(TermId);

/// Finds the flow of one instruction after another.
pub(crate) struct FlowFinder<'i> {
    isa: &'i Isa,
    terms: Terms,
}

impl<'i> FlowFinder<'i> {
    pub fn new(isa: &'i Isa) -> Self {
        Self { isa, terms: Terms::default() }
    }

    /// Where the code cannot be followed, it is a branch to anywhere.
    pub fn flow(&mut self, instruction: &Instruction, behaviour: &Behaviour) -> (Flow, Option<Target>) {
        let always_leaves = behaviour.semantics.always_leaves();
        if !behaviour.semantics.effects.jumps {
            let otherwise = if instruction.flags.is_branch == Some(true) { Flow::Branch } else { Flow::Next };
            return (if always_leaves { Flow::Trap } else { otherwise }, None);
        }
        let outcome = self.run(behaviour);
        let always_jumps = outcome.as_ref().is_some_and(|outcome| self.terms.as_constant(outcome.jumps) == Some(1));
        let flow = if always_leaves || always_jumps { Flow::Jump } else { Flow::Branch };
        (flow, outcome.and_then(|outcome| self.target(&outcome)))
    }

    /// The inputs below `MAX_OPERANDS` are the operands, and the others are what registers hold.
    fn run(&mut self, behaviour: &Behaviour) -> Option<Outcome> {
        let (body, terms) = (&behaviour.semantics.body, &mut self.terms);
        let inputs =
            behaviour.inputs.iter().zip(&body.locals).enumerate().map(|(index, (input, local))| match *input {
                Input::Number(Arg::Slot(operand)) => terms.input(operand, local.width),
                Input::Number(Arg::Fixed(value)) => terms.constant(local.width, value as u128),
                Input::Register(_) => terms.input(MAX_OPERANDS + index, local.width),
            });
        let inputs: Vec<_> = inputs.collect();
        let outcome = terms.execute(&self.isa.functions, self.isa.target.byte_order, body, &inputs, LIMITS)?;
        (terms.as_constant(outcome.is_cut_off) == Some(0)).then_some(outcome)
    }

    fn target(&self, outcome: &Outcome) -> Option<Target> {
        let chosen = &self.terms[outcome.target];
        // The executor's target is zero where no jump is taken.
        let taken = match (chosen.op, &chosen.operands[..]) {
            _ if self.terms.as_constant(outcome.jumps) == Some(1) => outcome.target,
            (Op::Select, &[condition, taken, _]) if condition == outcome.jumps => taken,
            _ => return None,
        };
        let is_known = |id: TermId| match self.terms[id].op {
            Op::Unknown(unknown) => matches!(unknown, Unknown::Pc | Unknown::Input(..MAX_OPERANDS)),
            Op::Float(_) | Op::Flags(..) => false,
            _ => true,
        };
        self.terms.reach(&[taken]).into_iter().all(is_known).then_some(Target(taken))
    }

    /// Code that gives the target in 64 bits. Each parameter is a word.
    pub fn code(&self, Target(root): Target) -> Pure {
        let body = Builder::body([self.isa.target.word; ADDRESS_PARAMETER + 1], |b, parameters| {
            for (position, parameter) in parameters.iter().enumerate() {
                b.name(parameter, if position == ADDRESS_PARAMETER { "address" } else { "operand" });
            }
            let mut values: BTreeMap<TermId, Expr> = BTreeMap::new();
            for id in self.terms.reach(&[root]) {
                let term = &self.terms[id];
                let operand = |position: usize| values[&term.operands[position]].clone();
                let value = match term.op {
                    Op::Constant(value) => Expr::constant(term.width, value),
                    Op::Unknown(Unknown::Input(position)) => parameters[position].clone(),
                    Op::Unknown(Unknown::Pc) => parameters[ADDRESS_PARAMETER].clone(),
                    Op::Unary(op) => operand(0).unary(op),
                    Op::Binary(op) => operand(0).binary(op, operand(1)),
                    Op::Compare(op) => operand(0).compare(op, operand(1)),
                    Op::Slice(low) => operand(0).slice(low, term.width),
                    Op::Extend(sign) => operand(0).extend(sign, term.width),
                    Op::Select => operand(0).choose(operand(1), operand(2)),
                    Op::Unknown(_) | Op::Float(_) | Op::Flags(..) => unreachable!("a `Target` has no such term"),
                };
                values.insert(id, b.bind(value));
            }
            values[&root].clone()
        });
        self.isa.functions.composed(body, std::iter::empty())
    }
}
