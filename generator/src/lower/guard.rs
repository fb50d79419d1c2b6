//! Which constants a Pat takes, and the immediates that it makes of them. The selector must agree.

use std::collections::BTreeSet;

use isakit_ir::{Builder, Expr, Unary, Width};
use isakit_runtime::internal::RegisterPicks;

use super::{Lowering, encode, number, operand, sign};
use crate::model::{Instruction, OperandType, Pattern, Produced, VariableId, VariableKind};

/// A Pat, with the value of each of its variables.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    pub pattern: &'a Pattern,
    pub values: &'a [Expr],
}

impl Bound<'_> {
    /// A variable, with its sign copied upwards.
    pub(super) fn extended(self, id: VariableId, width: Width) -> Expr {
        self.values[id.index()].clone().resize(sign(true), width)
    }

    fn constants(self, ids: impl IntoIterator<Item = VariableId>) -> Vec<Expr> {
        ids.into_iter().map(|id| self.extended(id, Width::DOUBLE)).collect()
    }

    /// A constant as an operand of this type reads it.
    fn as_operand(self, id: VariableId, ty: &OperandType) -> Expr {
        match self.pattern.drops_sign_for(ty) {
            true => self.values[id.index()].clone().resize(sign(false), Width::DOUBLE),
            false => self.extended(id, Width::DOUBLE),
        }
    }

    /// The value that `input` gives an operand of this type, unless a register allocator chooses that.
    pub(super) fn immediate(self, b: &mut Builder, input: &Produced, ty: &OperandType) -> Option<Expr> {
        match input {
            Produced::Literal(value) => Some(number(*value)),
            Produced::Computed { code, arguments } => {
                let value = b.inline(code.body(), self.constants(arguments.iter().copied()));
                Some(value.resize(sign(ty.min < 0), Width::DOUBLE))
            }
            Produced::Variable(id) if self.pattern.is_immediate(input) => Some(self.as_operand(*id, ty)),
            _ => None,
        }
    }
}

impl Lowering<'_> {
    /// Traps unless the Pat takes its constants. Gives the immediates that it makes of them, in the order in which
    /// its instructions run.
    pub fn admit(&self, b: &mut Builder, bound: Bound<'_>) -> Vec<Expr> {
        let (pattern, operands) = (bound.pattern, &self.isa.operands);
        for id in pattern.constants() {
            for ty in pattern.operand_types(id, &self.isa.instructions) {
                operand::field_of(b, &operands.types[ty], bound.as_operand(id, &operands.types[ty]));
            }
            if let VariableKind::Constant { predicate: Some(predicate), .. } = &pattern.variables[id].kind {
                operand::require(b, predicate, bound.constants([id]));
            }
        }
        if let Some(condition) = &pattern.condition {
            operand::require(b, condition, bound.constants(pattern.constants()));
        }
        let mut immediates = Vec::new();
        for (id, inputs) in pattern.to.instructions() {
            let (instruction, before) = (&self.isa.instructions[id], immediates.len());
            let mut known = vec![None; instruction.operands.len()];
            for (input, port) in inputs.iter().zip(&instruction.inputs) {
                let ty = &operands.types[instruction.operands[port.operand].ty];
                let value = match input {
                    Produced::Register(register) => Some(number(operands.registers[*register].number)),
                    _ => bound.immediate(b, input, ty),
                };
                if let (Produced::Computed { .. }, Some(value)) = (input, &value) {
                    operand::field_of(b, ty, value.clone());
                }
                immediates.extend(value.clone().filter(|_| pattern.is_immediate(input)));
                known[port.operand] = value;
            }
            // With fixed operands alone, `check` has seen that it encodes.
            if immediates.len() > before && (instruction.condition.is_some() || !instruction.narrower.is_empty()) {
                self.require_encoding(b, instruction, &known);
            }
        }
        immediates
    }

    /// Traps unless the `known` operands encode with some registers for the others.
    fn require_encoding(&self, b: &mut Builder, instruction: &Instruction, known: &[Option<Expr>]) {
        let encodes = b.variable(Expr::truth(false));
        for choice in self.register_choices(instruction, known) {
            let values: Vec<_> = known.iter().zip(choice).map(|(own, it)| own.clone().unwrap_or(number(it))).collect();
            b.when(encodes.get().unary(Unary::Not), |b| {
                let succeeds = b.attempt(|b| _ = encode(b, self.isa, instruction, &values));
                b.assign(encodes, succeeds);
            });
        }
        b.require(encodes.get());
    }

    /// The sets of operands that the selector tries, less those that differ only where it cannot matter.
    fn register_choices(&self, instruction: &Instruction, known: &[Option<Expr>]) -> BTreeSet<Vec<i64>> {
        let (operands, functions) = (&self.isa.operands, &self.isa.functions);
        let (mut values, mut spellings) = (Vec::new(), Vec::new());
        for (operand, known) in instruction.operands.iter().zip(known) {
            let ty = &operands.types[operand.ty];
            values.push(ty.value_of(operand.extract(instruction.example), operand.placed(), functions).unwrap_or(0));
            let is_read = instruction.condition_operands().any(|read| read.name == operand.name);
            let class = ty.class().filter(|_| known.is_none() && (is_read || !instruction.narrower.is_empty()));
            let registers = class.iter().flat_map(|class| &operands.files[class.file].registers);
            let own = registers.map(|&id| &operands.registers[id]).flat_map(|register| {
                let member = ty.field_of(register.number, functions).map(|_| register.number);
                register.spellings.iter().map(move |_| member)
            });
            spellings.push(own.collect::<Vec<_>>());
        }
        let (mut choices, mut picks) = (BTreeSet::from([values.clone()]), RegisterPicks::FIRST);
        for _ in 0..RegisterPicks::ROUNDS {
            for (value, spellings) in values.iter_mut().zip(&spellings) {
                *value = picks.pick(spellings).copied().flatten().unwrap_or(*value);
            }
            choices.insert(values.clone());
        }
        choices
    }
}
