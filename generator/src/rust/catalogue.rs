//! The descriptions that a compiler reads: builtins, intrinsics, rules, and the instructions that those produce.

use std::collections::{BTreeMap, BTreeSet};

use codegen::Scope;
use heck::ToUpperCamelCase;

use super::selector::immediates::is_immediate;
use super::{Emitter, commas, tables};
use crate::model::{
    Builtin, CType, Instruction, InstructionId, IntrinsicId, Matched, OperandKind, OperandTypeId, Pattern, Port,
    Produced, RegisterId, ValueType, VariableKind,
};

/// A header repeats a constant's holes only while they are few.
const MOST_HOLES: usize = 16;

pub(super) fn value_type(ty: Option<ValueType>) -> String {
    match ty {
        None => "Type::Void".to_owned(),
        Some(ValueType::Int(width)) => format!("Type::Int({})", width.bits()),
        Some(ValueType::Float(width)) => format!("Type::Float({})", width.bits()),
    }
}

fn signature_type(ty: &CType) -> String {
    if ty.pointee.is_some() { "Type::Pointer".to_owned() } else { value_type(ty.value) }
}

fn text(text: &str) -> String {
    format!("Text::new({text:?})")
}

fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    format!("Slice::new({})", array(items))
}

fn array(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    format!("&[{}]", commas(items))
}

/// A call of a method, if it is needed.
fn call(is_needed: bool, method: &str, arguments: &[String]) -> String {
    if is_needed { format!(".{method}({})", commas(arguments)) } else { String::new() }
}

fn effects(loads: bool, stores: bool, is_ordered: bool) -> String {
    if !(loads || stores || is_ordered) {
        return "Effects::NONE".to_owned();
    }
    format!("Effects {{ loads: {loads}, stores: {stores}, is_ordered: {is_ordered} }}")
}

impl Emitter<'_> {
    /// ```text
    /// pub static CATALOGUE: Catalogue = Catalogue { builtins: ..., intrinsics: ..., rules: ... };
    /// static RULES: &[Rule] = &[Rule::new("my.isa:25", "(add $a, (mul $b, $c))", ...), ...];
    /// static USAGE_MAC: Usage = Usage::new(136, "$0, $1, $2", ...);
    /// static VALUES_GPR: Values = Values { register_bits: 32, names: ... };
    /// ```
    pub(super) fn catalogue(&self) -> Scope {
        let isa = self.isa;
        let mut calls = vec![Vec::new(); isa.intrinsics.len()];
        isa.patterns
            .iter()
            .for_each(|pattern| pattern.bare_call().into_iter().for_each(|(id, _)| calls[id.index()].push(pattern)));
        let mut operators = BTreeMap::new();
        isa.patterns.iter().for_each(|pattern| gather_operators(&pattern.from, &mut operators));
        let operator =
            |(name, terms): (&str, _)| format!("Operator {{ op: Op::{}, terms: {terms} }}", name.to_upper_camel_case());
        let mut scope = Scope::new();
        scope.raw(
            "pub static CATALOGUE: Catalogue = Catalogue { builtins: Slice::new(BUILTINS), \
             intrinsics: Slice::new(INTRINSICS), rules: Slice::new(RULES), operators: Slice::new(OPERATORS) };",
        );
        let builtins = isa.builtins.iter().map(|own| self.builtin_record(own, &calls[own.intrinsic.index()]));
        let intrinsics = isa.intrinsics.indices().map(|id| self.intrinsic_record(id, &calls[id.index()]));
        let rules = isa.patterns.iter().map(|pattern| self.rule_record(pattern));
        scope.raw(format!("static BUILTINS: &[Builtin] = {};", array(builtins)));
        scope.raw(format!("static INTRINSICS: &[Intrinsic] = {};", array(intrinsics)));
        scope.raw(format!("static RULES: &[Rule] = {};", array(rules)));
        scope.raw(format!("static OPERATORS: &[Operator] = {};", array(operators.into_iter().map(operator))));
        let produced: BTreeSet<_> = isa.patterns.iter().flat_map(|it| it.to.instructions()).map(|(id, _)| id).collect();
        produced.iter().for_each(|&id| _ = scope.raw(self.usage(id)));
        let types: BTreeSet<_> =
            produced.iter().flat_map(|&id| &isa.instructions[id].operands).map(|it| it.ty).collect();
        types.into_iter().for_each(|ty| _ = scope.raw(self.values(ty)));
        scope
    }

    fn builtin_record(&self, builtin: &Builtin, calls: &[&Pattern]) -> String {
        let parameters = builtin.parameters.iter().enumerate().map(|(index, parameter)| {
            let bounds = builtin.legal.get(index).filter(|_| needs_constant(calls, index));
            let within =
                bounds.map_or_else(String::new, |legal| format!(".within({})", self.bounds(calls, index, legal)));
            format!("Parameter::new({:?}, {}){within}", parameter.spelling, parameter.is_signed)
        });
        let (name, result) = (&builtin.c_name, &builtin.result.spelling);
        format!("Builtin::new({name:?}, {result:?}, {}, {})", array(parameters), builtin.intrinsic.index())
    }

    fn bounds(&self, calls: &[&Pattern], index: usize, legal: &str) -> String {
        let types = |pattern: &Pattern| match pattern.bare_call().map(|(_, arguments)| &arguments[index]) {
            Some(Matched::Variable(id)) => pattern.operand_types(*id, &self.isa.instructions),
            _ => Vec::new(),
        };
        // Each pattern takes at most what its narrowest type does.
        let narrowest = |pattern: &&Pattern| {
            types(pattern).into_iter().map(|ty| &self.isa.operands.types[ty]).min_by_key(|ty| ty.max.abs_diff(ty.min))
        };
        let types: Option<Vec<_>> = calls.iter().map(narrowest).collect();
        let types = types.unwrap_or_default();
        let min = types.iter().map(|ty| ty.min).min().map_or("i64::MIN".to_owned(), |min| min.to_string());
        let max = types.iter().map(|ty| ty.max).max().map_or("i64::MAX".to_owned(), |max| max.to_string());
        let (step, holes) = match types[..] {
            [ty] => (ty.step, ty.immediate().map_or(&[][..], |immediate| &immediate.exclude)),
            _ => (1, &[][..]),
        };
        let (holes, legal) = (list(holes.iter().take(MOST_HOLES)), text(legal));
        format!("Bounds {{ min: {min}, max: {max}, step: {step}, holes: {holes}, legal: {legal} }}")
    }

    fn intrinsic_record(&self, id: IntrinsicId, calls: &[&Pattern]) -> String {
        let intrinsic = &self.isa.intrinsics[id];
        // Through an implicit register one call can tell on another, as through `State`.
        let is_used = |register| self.isa.instructions.iter().any(|other| other.uses.contains(register));
        let mut produced = calls.iter().flat_map(|it| it.to.instructions()).map(|(id, _)| &self.isa.instructions[id]);
        let is_ordered =
            intrinsic.effects.may_touch_state || produced.any(|it| !it.uses.is_empty() || it.defs.iter().any(is_used));
        let indices = || 0..intrinsic.parameters.len();
        let takes_any_call = calls.iter().any(|&pattern| !indices().any(|index| needs_constant(&[pattern], index)));
        format!(
            "Intrinsic::new({:?}, {}, {}, {}){}",
            intrinsic.ir_name,
            array(intrinsic.results.iter().map(signature_type)),
            array(intrinsic.parameters.iter().map(signature_type)),
            effects(intrinsic.effects.may_load, intrinsic.effects.may_store, is_ordered),
            call(!takes_any_call, "needing", &[array(indices().filter(|&index| needs_constant(calls, index)))]),
        )
    }

    fn rule_record(&self, pattern: &Pattern) -> String {
        let mut steps = Vec::new();
        self.step(pattern, &pattern.to, &mut steps, &mut 0);
        let mut operators = BTreeMap::new();
        gather_operators(&pattern.from, &mut operators);
        let has = |kind: &str| operators.keys().any(|name| name.contains(kind));
        format!(
            "Rule::new({:?}, {:?}, {}, {}, {}){}{}",
            pattern.place.to_string(),
            pattern.source_text(self.isa),
            pattern.complexity(),
            array(pattern.variables.iter().map(|variable| value_type(Some(variable.ty)))),
            array(steps),
            call(pattern.from.has_intrinsic(), "calling", &[]),
            call(has("load") || has("store"), "accessing", &[effects(has("load"), has("store"), false)]),
        )
    }

    /// Adds the steps of one instruction of a result, and gives the index of its own.
    fn step(
        &self,
        pattern: &Pattern,
        produced: &Produced,
        steps: &mut Vec<String>,
        immediates: &mut usize,
    ) -> Option<usize> {
        let Produced::Instruction { id, inputs } = produced else { return None };
        let earlier: Vec<_> = inputs.iter().map(|input| self.step(pattern, input, steps, immediates)).collect();
        let sources = inputs.iter().zip(earlier).map(|(input, step)| match input {
            Produced::Variable(id) if !is_immediate(pattern, input) => {
                format!("Source::Variable({})", id.index())
            }
            Produced::Variable(_) | Produced::Computed { .. } => {
                *immediates += 1;
                format!("Source::Immediate({})", *immediates - 1)
            }
            Produced::Literal(value) => format!("Source::Fixed({value})"),
            Produced::Register(id) => format!("Source::Fixed({})", self.isa.operands.registers[*id].number),
            Produced::Instruction { .. } => format!("Source::Step({})", step.unwrap_or(0)),
        });
        steps.push(format!("Step::new(&{}, {})", self.usage_name(*id), array(sources)));
        Some(steps.len() - 1)
    }

    fn usage_name(&self, id: InstructionId) -> String {
        format!("USAGE_{}", self.names.instructions[id].snake.to_uppercase())
    }

    fn values_name(&self, ty: OperandTypeId) -> String {
        format!("VALUES_{}", self.names.ty(ty).snake.to_uppercase())
    }

    fn usage(&self, id: InstructionId) -> String {
        let instruction = &self.isa.instructions[id];
        let ports = |ports: &[Port]| array(ports.iter().map(|port| self.port(instruction, port)));
        let registers = |ids: &[RegisterId]| array(ids.iter().flat_map(|&id| self.whole_registers(id)).map(text));
        let (flags, implied) = (instruction.flags, [&instruction.uses, &instruction.defs]);
        format!(
            "static {}: Usage = Usage::new({}, {:?}, {}, {}, {}){};",
            self.usage_name(id),
            id.index(),
            tables::template(&instruction.syntax),
            ports(&instruction.outputs),
            ports(&instruction.inputs),
            effects(flags.may_load == Some(true), flags.may_store == Some(true), flags.has_side_effects == Some(true)),
            call(implied.iter().any(|ids| !ids.is_empty()), "implying", &implied.map(|ids| registers(ids))),
        )
    }

    /// A register's `AsmName`, or for one of several parts, theirs.
    fn whole_registers(&self, id: RegisterId) -> Vec<&str> {
        let register = &self.isa.operands.registers[id];
        match &register.parts[..] {
            parts @ [_, _, ..] => parts.iter().flat_map(|&part| self.whole_registers(part)).collect(),
            _ => register.spellings.last().map(String::as_str).into_iter().collect(),
        }
    }

    fn port(&self, instruction: &Instruction, port: &Port) -> String {
        let operand = &instruction.operands[port.operand];
        // A narrower instruction can also differ by its own condition or classes, so any operand may matter.
        let is_restricted = !instruction.narrower.is_empty()
            || instruction.condition_operands().any(|other| std::ptr::eq(other, operand));
        format!(
            "Port::new({}, &{}){}{}",
            port.operand,
            self.values_name(operand.ty),
            call(port.early_clobber, "clobbering_early", &[]),
            call(is_restricted, "restricted", &[]),
        )
    }

    fn values(&self, ty: OperandTypeId) -> String {
        let operands = &self.isa.operands;
        let named = |name: &str, value: i64| format!("Named({}, {value})", text(name));
        let (bits, names): (_, Vec<_>) = match &operands.types[ty].kind {
            OperandKind::Register(class) => {
                let name =
                    |&number: &i64| Some(named(operands.register(class.file, number)?.spellings.last()?, number));
                (operands.files[class.file].width.bits(), class.numbers.iter().filter_map(name).collect())
            }
            OperandKind::Immediate(immediate) => (
                0,
                immediate.names.iter().filter(|_| immediate.names_only).map(|it| named(&it.name, it.value)).collect(),
            ),
        };
        let (name, names) = (self.values_name(ty), list(names));
        format!("static {name}: Values = Values {{ register_bits: {bits}, names: {names} }};")
    }
}

/// Each node's name, and the most operands that it joins by itself.
fn gather_operators<'m>(matched: &'m Matched, operators: &mut BTreeMap<&'m str, usize>) {
    fn terms(matched: &Matched, wanted: &str) -> usize {
        match matched {
            Matched::Node { name, operands, .. } if name == wanted => operands.iter().map(|it| terms(it, wanted)).sum(),
            _ => 1,
        }
    }
    if let Matched::Node { name, .. } = matched {
        let most = operators.entry(name).or_default();
        *most = terms(matched, name).max(*most);
    }
    if let Matched::Node { operands, .. } | Matched::Intrinsic { operands, .. } = matched {
        operands.iter().for_each(|operand| gather_operators(operand, operators));
    }
}

fn needs_constant(calls: &[&Pattern], index: usize) -> bool {
    calls.iter().all(|pattern| match pattern.bare_call().map(|(_, arguments)| &arguments[index]) {
        Some(Matched::Variable(id)) => matches!(pattern.variables[*id].kind, VariableKind::Constant { .. }),
        _ => true,
    })
}
