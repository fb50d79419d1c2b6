//! The numbers of the registers that a compiler chooses. Where semantics read one, it is an input of the Pat.

use std::collections::BTreeMap;

use isakit_ir::{Builder, Comparison, Expr};

use super::Lowering;
use super::lookup::is_among;
use crate::model::{Hidden, Instruction, Seat, Trial};

pub(super) struct Seats(BTreeMap<Seat, Expr>);

impl Seats {
    /// `values` are those of the trial's hidden inputs.
    pub fn new(trial: &Trial, values: &[Expr]) -> Self {
        let seat = |(hidden, value): (&Hidden, &Expr)| match *hidden {
            Hidden::Number(seat) => Some((seat, value.clone())),
            Hidden::Register(_) | Hidden::State(_) => None,
        };
        Self(trial.hidden.iter().zip(values).filter_map(seat).collect())
    }
}

impl Lowering<'_> {
    /// Traps unless each number is that of a register in its operand's class that can hold a value.
    pub(super) fn admit_seats(&self, b: &mut Builder, seats: &Seats) {
        for (seat, value) in &seats.0 {
            let Some(class) = seat.ty(self.isa).class() else { continue };
            let is_free =
                |number: &i64| self.isa.operands.register(class.file, *number).is_some_and(|it| !it.is_constant);
            b.require(is_among(value, &Vec::from_iter(class.numbers.iter().copied().filter(is_free))));
        }
    }

    /// The operands of the instruction at `position` in a Pat's result, as its semantics see them. Numbers that no
    /// compiler would choose together give way to `operands`, whose registers hold the inputs.
    pub(super) fn numbers(
        &self,
        b: &mut Builder,
        seats: &Seats,
        pattern: usize,
        position: usize,
        operands: &[Expr],
    ) -> Vec<Expr> {
        let own: Vec<_> =
            seats.0.iter().filter(|(seat, _)| seat.pattern == pattern && seat.position == position).collect();
        let mut is_possible = Expr::truth(true);
        for (index, &(&first, number)) in own.iter().enumerate() {
            for &(&second, other) in &own[..index] {
                let are_apart = number.clone().compare(Comparison::Ne, other.clone());
                is_possible = is_possible.and(are_apart.or(self.may_share(b, [first, second], operands)));
            }
        }
        let mut numbers = operands.to_vec();
        for (seat, number) in own {
            numbers[seat.operand] = is_possible.clone().choose(number.clone(), operands[seat.operand].clone());
        }
        numbers
    }

    /// Whether two operands of an instruction may have one number.
    fn may_share(&self, b: &mut Builder, pair: [Seat; 2], operands: &[Expr]) -> Expr {
        let Instruction { inputs, outputs, .. } = &self.isa.instructions[pair[0].instruction];
        let [Some(file), Some(other)] = pair.map(|seat| Some(seat.ty(self.isa).class()?.file)) else {
            return Expr::truth(true);
        };
        let output = |seat: &Seat| outputs.iter().find(|port| port.operand == seat.operand);
        let is_read = |seat: &Seat| inputs.iter().any(|port| port.operand == seat.operand);
        if file != other {
            Expr::truth(true)
        } else if pair.iter().all(|seat| output(seat).is_some())
            || pair.iter().filter_map(output).any(|it| it.early_clobber)
        {
            Expr::truth(false)
        } else if pair.iter().all(is_read) {
            let [first, second] = pair.map(|seat| self.read(b, file, operands[seat.operand].clone()));
            first.compare(Comparison::Eq, second)
        } else {
            Expr::truth(true)
        }
    }
}
