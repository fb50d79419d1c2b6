//! Intrinsics, builtins and patterns, as JSON has them.

use serde::Serialize;

use super::{Decimal, Source};
use crate::code::Pure;
use crate::export::rule::wants_constant;
use crate::model::{self, CType, Isa, Matched, OperandTypeId, Produced, VariableKind};

#[derive(Serialize)]
pub(super) struct Intrinsic<'a> {
    name: &'a str,
    source: Source<'a>,
    ir_name: &'a str,
    results: Vec<String>,
    parameters: Vec<String>,
    may_load: bool,
    may_store: bool,
    may_touch_state: bool,
    trapping: &'static str,
    uses_float_environment: bool,
}

#[derive(Serialize)]
pub(in crate::export) struct Builtin<'a> {
    name: &'a str,
    source: Source<'a>,
    prototype: String,
    result: &'a str,
    parameters: Vec<Parameter<'a>>,
    intrinsic: &'a str,
    pub instructions: Vec<&'a str>,
}

#[derive(Serialize)]
struct Parameter<'a> {
    r#type: &'a str,
    must_be_constant: bool,
    constants: Option<&'a str>,
}

#[derive(Serialize)]
pub(super) struct Pattern<'a> {
    source: Source<'a>,
    text: String,
    variables: Vec<Variable<'a>>,
    from: Dag<'a>,
    to: Dag<'a>,
    condition: Option<&'a str>,
    added_complexity: Decimal,
}

#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    r#type: String,
    constant: bool,
    operand_type: Option<&'a str>,
    predicate: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Dag<'a> {
    Node { name: &'a str, r#type: Option<String>, operands: Vec<Dag<'a>> },
    Intrinsic { name: &'a str, operands: Vec<Dag<'a>> },
    Instruction { name: &'a str, operands: Vec<Dag<'a>> },
    Variable { index: usize },
    Literal { value: Decimal },
    Type { name: String },
    Register { name: &'a str },
    Code { code: &'a str, variables: Vec<usize> },
}

pub(super) fn operand_type(variable: &model::Variable) -> Option<OperandTypeId> {
    let (VariableKind::Value(operand) | VariableKind::Constant { operand, .. }) = variable.kind;
    operand
}

fn predicate(variable: &model::Variable) -> Option<&Pure> {
    if let VariableKind::Constant { predicate, .. } = &variable.kind { predicate.as_ref() } else { None }
}

/// The code blocks of a pattern.
pub(super) fn code(pattern: &model::Pattern) -> impl Iterator<Item = &Pure> {
    let inputs = pattern.to.instructions().into_iter().flat_map(|(_, inputs)| inputs);
    let computed =
        inputs.filter_map(|input| if let Produced::Computed { code, .. } = input { Some(code) } else { None });
    pattern.variables.iter().filter_map(predicate).chain(&pattern.condition).chain(computed)
}

impl<'a> From<&'a model::Intrinsic> for Intrinsic<'a> {
    fn from(intrinsic: &'a model::Intrinsic) -> Self {
        Self {
            name: &intrinsic.name,
            source: (&intrinsic.place).into(),
            ir_name: &intrinsic.ir_name,
            results: intrinsic.results.iter().map(CType::lowered).collect(),
            parameters: intrinsic.parameters.iter().map(CType::lowered).collect(),
            may_load: intrinsic.effects.may_load,
            may_store: intrinsic.effects.may_store,
            may_touch_state: intrinsic.effects.may_touch_state,
            trapping: super::trapping(intrinsic.effects.trapping),
            uses_float_environment: intrinsic.effects.uses_float_environment,
        }
    }
}

impl<'a> Builtin<'a> {
    pub fn new(isa: &'a Isa, builtin: &'a model::Builtin) -> Self {
        let patterns = || builtin.patterns.iter().map(|&index| &isa.patterns[index]);
        let parameters = builtin.parameters.iter().enumerate().map(|(index, parameter)| {
            let constants = builtin.legal.get(index).map(String::as_str).filter(|legal| !legal.is_empty());
            let must_be_constant = constants.is_some() && patterns().all(|pattern| wants_constant(pattern, index));
            Parameter { r#type: &parameter.spelling, must_be_constant, constants }
        });
        let mut selected: Vec<_> = patterns().flat_map(|pattern| pattern.to.instructions()).map(|(id, _)| id).collect();
        selected.sort_unstable();
        selected.dedup();
        Self {
            name: &builtin.c_name,
            source: (&builtin.place).into(),
            prototype: builtin.prototype(),
            result: &builtin.result.spelling,
            parameters: parameters.collect(),
            intrinsic: &isa.intrinsics[builtin.intrinsic].name,
            instructions: selected.into_iter().map(|id| isa.instructions[id].name.as_str()).collect(),
        }
    }
}

impl<'a> Pattern<'a> {
    pub fn new(isa: &'a Isa, pattern: &'a model::Pattern) -> Self {
        let variables = pattern.variables.iter().map(|variable| Variable {
            name: &variable.name,
            r#type: variable.ty.to_string(),
            constant: matches!(variable.kind, VariableKind::Constant { .. }),
            operand_type: operand_type(variable).map(|ty| isa.operands.types[ty].name.as_str()),
            predicate: predicate(variable).map(Pure::text),
        });
        Self {
            source: (&pattern.place).into(),
            text: pattern.source_text(isa),
            variables: variables.collect(),
            from: Dag::matched(isa, &pattern.from),
            to: Dag::produced(isa, &pattern.to),
            condition: pattern.condition.as_ref().map(Pure::text),
            added_complexity: Decimal(pattern.added_complexity),
        }
    }
}

impl<'a> Dag<'a> {
    fn matched(isa: &'a Isa, matched: &'a Matched) -> Self {
        let all = |operands: &'a [Matched]| operands.iter().map(|operand| Self::matched(isa, operand)).collect();
        match matched {
            Matched::Node { name, result, operands, .. } => {
                Self::Node { name, r#type: result.map(|ty| ty.to_string()), operands: all(operands) }
            }
            Matched::Intrinsic { id, operands } => {
                Self::Intrinsic { name: &isa.intrinsics[*id].name, operands: all(operands) }
            }
            Matched::Variable(id) => Self::Variable { index: id.index() },
            Matched::Literal { value, .. } => Self::Literal { value: Decimal(*value) },
            Matched::Type(ty) => Self::Type { name: ty.to_string() },
        }
    }

    fn produced(isa: &'a Isa, produced: &'a Produced) -> Self {
        match produced {
            Produced::Instruction { id, inputs } => Self::Instruction {
                name: &isa.instructions[*id].name,
                operands: inputs.iter().map(|input| Self::produced(isa, input)).collect(),
            },
            Produced::Variable(id) => Self::Variable { index: id.index() },
            Produced::Register(id) => Self::Register { name: &isa.operands.registers[*id].name },
            Produced::Literal(value) => Self::Literal { value: Decimal(*value) },
            Produced::Computed { code, arguments } => {
                Self::Code { code: code.text(), variables: arguments.iter().map(|id| id.index()).collect() }
            }
        }
    }
}
