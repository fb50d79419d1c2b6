//! A Pat as instructions that run in turn, and all that it demands of its constants.

use super::formula::{Check, Formula, Term};
use crate::model::{
    Bits, Builtin, CType, Instruction, Isa, Matched, OperandType, Pattern, Produced, Register, RegisterId, VariableId,
    VariableKind,
};

/// What fills an operand.
#[derive(Clone, Copy)]
pub(super) enum Source<'f> {
    /// An output that is tied to no input.
    Nothing,
    /// A matched value, in a register.
    Variable(VariableId),
    /// The output of the step with this index.
    Step(usize),
    Register(RegisterId),
    Immediate(Term<'f>),
}

pub(super) struct Step<'f> {
    pub instruction: &'f Instruction,
    /// One for each operand.
    pub sources: Vec<Source<'f>>,
}

pub(super) struct Rule<'f> {
    /// The last gives the results.
    pub steps: Vec<Step<'f>>,
    /// All but the instructions' restrictions, which depend on the registers too.
    pub checks: Vec<Check<'f>>,
}

/// A matched constant, as the value for an operand of some type, or else for code.
pub(super) type Constants<'c, 'f> = &'c dyn Fn(VariableId, Option<&OperandType>) -> Term<'f>;

/// An argument of a builtin.
#[derive(Clone, Copy)]
pub(super) struct Argument<'f> {
    pub is_constant: Term<'f>,
    /// Converted to the parameter's type.
    pub value: Term<'f>,
}

/// Whether a Pat for a bare call takes only a constant as the argument at `index`.
pub(super) fn wants_constant(pattern: &Pattern, index: usize) -> bool {
    let is_value = |id: &VariableId| matches!(pattern.variables[*id].kind, VariableKind::Value(_));
    pattern
        .bare_call()
        .is_some_and(|(_, arguments)| !matches!(&arguments[index], Matched::Variable(id) if is_value(id)))
}

/// The position of a variable among a bare call's arguments.
pub(super) fn position(pattern: &Pattern, variable: VariableId) -> usize {
    let arguments = pattern.bare_call().map_or(&[][..], |(_, arguments)| arguments);
    arguments.iter().position(|argument| matches!(argument, Matched::Variable(id) if *id == variable)).unwrap_or(0)
}

/// The registers that an operand can be.
pub(super) fn members<'f>(isa: &'f Isa, instruction: &Instruction, operand: usize) -> Vec<&'f Register> {
    let class = isa.operands.types[instruction.operands[operand].ty].class();
    class
        .iter()
        .flat_map(|class| class.numbers.iter().filter_map(|&it| isa.operands.register(class.file, it)))
        .collect()
}

pub(super) fn bits_of(ty: &CType) -> u32 {
    ty.value.map_or(64, |value| value.width().bits().min(64))
}

/// Its register holds a byte, which is true unless it is zero.
pub(super) fn is_bool(ty: &CType) -> bool {
    ty.pointee.is_none() && ty.spelling.split(' ').any(|word| matches!(word, "bool" | "_Bool"))
}

/// The least and the greatest value of a C type, as 64-bit signed numbers.
pub(super) fn range_of(ty: &CType) -> std::ops::RangeInclusive<i64> {
    match bits_of(ty) {
        _ if is_bool(ty) => 0..=1,
        bits if ty.is_signed || bits == 64 => i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits),
        bits => 0..=Bits::low(bits) as i64,
    }
}

/// A literal of a Pat, converted to a parameter's type.
pub(super) fn converted(literal: i64, ty: &CType) -> i64 {
    let bits = literal as u64 & Bits::low(bits_of(ty));
    if ty.is_signed { Bits::sign_extend(bits, bits_of(ty)) } else { bits as i64 }
}

impl<'f> Rule<'f> {
    pub fn new(formula: &'f Formula<'f>, pattern: &Pattern, constants: Constants<'_, 'f>) -> Self {
        let mut rule = Self { steps: Vec::new(), checks: Vec::new() };
        for id in pattern.constants() {
            let variable = &pattern.variables[id];
            let VariableKind::Constant { operand, predicate } = &variable.kind else { continue };
            if let Some(ty) = operand.map(|ty| &formula.isa.operands.types[ty]) {
                let message = format!("`{}` must be {}", variable.name, ty.legal);
                rule.demand(formula.is_legal(ty, constants(id, Some(ty))), message);
            }
            if let Some(predicate) = predicate {
                let message = format!("`{}` must keep `{}`", variable.name, predicate.text());
                rule.demand(formula.holds(predicate, &[constants(id, None)]), message);
            }
        }
        if let Some(condition) = &pattern.condition {
            let arguments: Vec<_> = pattern.constants().map(|id| constants(id, None)).collect();
            rule.demand(
                formula.holds(condition, &arguments),
                format!("the constants must keep `{}`", condition.text()),
            );
        }
        rule.step(formula, &pattern.to, constants);
        rule
    }

    /// The rule of one of a builtin's Pats, for a call with these arguments.
    pub fn of_call(formula: &'f Formula<'f>, builtin: &Builtin, pattern: &Pattern, arguments: &[Argument<'f>]) -> Self {
        let mut rule = Self::new(formula, pattern, &|id, _| arguments[position(pattern, id)].value);
        let matched = pattern.bare_call().map_or(&[][..], |(_, matched)| matched);
        for (index, argument) in arguments.iter().enumerate().filter(|(index, _)| wants_constant(pattern, *index)) {
            let message = format!("argument {} must be {}", index + 1, builtin.legal[index]);
            rule.demand(argument.is_constant, message.clone());
            if let Matched::Literal { value, .. } = matched[index] {
                rule.demand(argument.value.equals(converted(value, &builtin.parameters[index])), message);
            }
        }
        rule
    }

    pub fn demand(&mut self, holds: Term<'f>, message: String) {
        if !holds.is_true() && self.checks.iter().all(|check| check.holds != holds) {
            self.checks.push(Check { holds, message });
        }
    }

    fn step(&mut self, formula: &'f Formula<'f>, produced: &Produced, constants: Constants<'_, 'f>) {
        let Produced::Instruction { id, inputs } = produced else { return };
        let instruction = &formula.isa.instructions[*id];
        let mut sources = vec![Source::Nothing; instruction.operands.len()];
        for (input, port) in inputs.iter().zip(&instruction.inputs) {
            let operand = &instruction.operands[port.operand];
            let ty = &formula.isa.operands.types[operand.ty];
            let source = match input {
                Produced::Instruction { .. } => {
                    self.step(formula, input, constants);
                    Source::Step(self.steps.len() - 1)
                }
                Produced::Variable(id) if ty.class().is_some() => Source::Variable(*id),
                Produced::Variable(id) => Source::Immediate(constants(*id, Some(ty))),
                Produced::Register(register) => Source::Register(*register),
                Produced::Literal(value) => Source::Immediate(formula.constant(*value)),
                Produced::Computed { code, arguments } => {
                    let arguments: Vec<_> = arguments.iter().map(|&id| constants(id, None)).collect();
                    let outcome = formula.run(code.body(), &arguments);
                    self.demand(outcome.succeeds, format!("`{}` must not trap", code.text()));
                    Source::Immediate(if ty.min < 0 {
                        outcome.value.signed(code.width().bits())
                    } else {
                        outcome.value
                    })
                }
            };
            if let Source::Immediate(value) = source {
                let Check { holds, message } = formula.operand_check(instruction, operand, value);
                self.demand(holds, message);
            }
            sources[port.operand] = source;
        }
        self.steps.push(Step { instruction, sources });
    }
}
