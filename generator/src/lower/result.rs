//! A Pat as a rewrite, and what it selects: its instructions, run one after another on registers.

use isakit_ir::{Binary, Builder, Expr, Rewrite, Sign, Width};

use super::guard::Bound;
use super::lanes::Given;
use super::seats::Seats;
use super::{Lowering, Side, give, number};
use crate::model::{Class, Hidden, InstructionId, Produced, Root, Trial, ValueType};

impl Lowering<'_> {
    /// `inputs` are the widths of what [`Trial`] lists.
    pub fn pattern(&self, index: usize, trial: &Trial, inputs: &[Width]) -> Rewrite {
        let pattern = &self.isa.patterns[index];
        let seats = |inputs: &[Expr]| Seats::new(trial, &inputs[pattern.variables.len()..]);
        let side = |b: &mut Builder, inputs: &[Expr], side| {
            for (&hidden, value) in trial.hidden.iter().zip(inputs[pattern.variables.len()..].iter().cloned()) {
                match hidden {
                    Hidden::Number(_) => {}
                    Hidden::State(id) => self.write_state(b, id, value),
                    Hidden::Register(id) => {
                        let register = &self.isa.operands.registers[id];
                        register
                            .file
                            .into_iter()
                            .for_each(|it| self.write(b, it, number(register.number), value.clone()));
                    }
                }
            }
            let seats = &seats(inputs);
            let lanes = trial.is_judged_by_lanes.then(|| self.defined_lanes(b, &trial.source, Given { inputs, seats }));
            let (values, is_defined) = match (side, lanes.flatten()) {
                (Side::Result, None) => (self.selected(b, index, inputs, seats), Expr::truth(true)),
                (Side::Source, None) => {
                    let source = self.term(b, &trial.source, inputs, seats);
                    (source.values, source.is_defined)
                }
                (Side::Result, Some([_, mask])) => {
                    let masked = |it: Expr| it.resize(Sign::Unsigned, mask.width).binary(Binary::And, mask.clone());
                    (self.selected(b, index, inputs, seats).into_iter().map(masked).collect(), Expr::truth(true))
                }
                (Side::Source, Some([value, _])) => (vec![value], Expr::truth(true)),
            };
            let results = values.into_iter().zip(&trial.results).map(|(it, ty)| it.resize(Sign::Unsigned, ty.width()));
            let carried: Vec<_> = trial.carried.iter().filter_map(|&id| self.read_named(b, id)).collect();
            give(b, results.chain(trial.assigned.iter().map(|&id| self.read_state(id))).chain(carried));
            is_defined
        };
        let guard = |b: &mut Builder, values: &[Expr]| {
            self.admit(b, Bound { pattern, values });
            self.admit_seats(b, &seats(values));
        };
        self.rewrite(inputs, guard, side)
    }

    /// Runs the result of a Pat on the values of its variables, and gives its own.
    pub(super) fn selected(&self, b: &mut Builder, index: usize, values: &[Expr], seats: &Seats) -> Vec<Expr> {
        let pattern = &self.isa.patterns[index];
        let mut sequence = Sequence { lowering: self, index, bound: Bound { pattern, values }, seats, position: 0 };
        let mut outputs = sequence.outputs(b, &pattern.to);
        if let Root::Advance { output } = pattern.root {
            outputs[output..].rotate_left(1);
        }
        outputs
    }
}

/// The instructions of a Pat's result, as they are being lowered.
struct Sequence<'a> {
    lowering: &'a Lowering<'a>,
    index: usize,
    bound: Bound<'a>,
    seats: &'a Seats,
    /// That of the instruction that runs next.
    position: usize,
}

impl Sequence<'_> {
    /// What the registers hold that something leaves its values in.
    fn outputs(&mut self, b: &mut Builder, produced: &Produced) -> Vec<Expr> {
        match produced {
            Produced::Instruction { id, inputs } => self.run(b, *id, inputs),
            Produced::Variable(id) => vec![self.bound.extended(*id, Width::WIDEST)],
            Produced::Register(id) => Vec::from_iter(self.lowering.read_named(b, *id)),
            Produced::Literal(_) | Produced::Computed { .. } => Vec::new(),
        }
    }

    /// A float of 16 bits lies under ones in a floating-point register.
    fn boxed(&self, input: &Produced, class: &Class, value: Expr) -> Expr {
        let is_half = matches!(input, Produced::Variable(id) if self.bound.pattern.variables[*id].ty.is_half());
        match class.types[0] {
            ValueType::Float(_) if is_half => {
                value.binary(Binary::Or, Expr::constant(Width::WIDEST, !Width::HALF.mask()))
            }
            _ => value,
        }
    }

    fn run(&mut self, b: &mut Builder, id: InstructionId, inputs: &[Produced]) -> Vec<Expr> {
        let lowering = self.lowering;
        let instruction = &lowering.isa.instructions[id];
        let ty = |operand: usize| &lowering.isa.operands.types[instruction.operands[operand].ty];
        // A named register is read only once all the instructions below have run.
        let below = |input: &Produced| matches!(input, Produced::Instruction { .. }).then(|| self.outputs(b, input));
        let below: Vec<_> = inputs.iter().map(below).collect();
        let position = self.position;
        self.position += 1;
        let seating = &lowering.isa.trials.seatings[&self.index][position];
        let mut operands: Vec<_> = seating.iter().map(|seat| number(seat.unwrap_or(0))).collect();
        for ((input, below), port) in inputs.iter().zip(below).zip(&instruction.inputs) {
            let value = below.unwrap_or_else(|| self.outputs(b, input)).pop();
            if let Some((class, value)) = ty(port.operand).class().zip(value) {
                lowering.write(b, class.file, operands[port.operand].clone(), self.boxed(input, class, value));
            } else if let Some(value) = self.bound.immediate(b, input, ty(port.operand)) {
                operands[port.operand] = value;
            }
        }
        let numbers = lowering.numbers(b, self.seats, self.index, position, &operands);
        if let (Some(behaviour), Some(true)) = (&instruction.behaviour, instruction.flags.is_branch) {
            let inputs = lowering.inputs(b, behaviour, &operands, &numbers);
            return vec![b.inline_branch(&behaviour.semantics.body, inputs, lowering.isa.target.word)];
        }
        instruction.behaviour.iter().for_each(|behaviour| lowering.execute_as(b, behaviour, &operands, &numbers));
        let outputs = instruction.outputs.iter().filter_map(|port| Some((ty(port.operand).class()?, port.operand)));
        outputs.map(|(class, operand)| lowering.read(b, class.file, operands[operand].clone())).collect()
    }
}
