//! A call of each builtin, for LLVM's test of the selector and clang's of its code generator.

use serde::Serialize;

use super::Exporter;
use super::builtins::spelling;
use super::intrinsics::{float_name, widened};
use super::mc_tests::is_plain;
use crate::export::formula::Formula;
use crate::export::rule::{self, Argument, Rule, Source};
use crate::model::{Builtin, CType, Isa, Matched, Pattern, ValueType, VariableKind};

/// How many choices of a call's constants are tried.
const MOST_TRIES: usize = 512;
const ANY_REGISTER: &str = "{{[a-z0-9]+}}";

#[derive(Serialize)]
pub(super) struct CallTest {
    /// Of the function that makes the call.
    name: String,
    c: Call,
    ir: Call,
    /// FileCheck's pattern for each instruction.
    lines: Vec<String>,
}

#[derive(Serialize)]
struct Call {
    callee: String,
    result: String,
    parameters: Vec<String>,
    arguments: Vec<String>,
}

fn ir_type(isa: &Isa, ty: &CType) -> String {
    match ty.value.map(|value| widened(isa, value)) {
        _ if ty.pointee.is_some() => "ptr".to_owned(),
        Some(ty @ (ValueType::Float(_) | ValueType::BFloat)) => float_name(ty).to_lowercase(),
        value => value.unwrap_or(isa.target.word_type()).to_string(),
    }
}

/// The constants that are worth trying as an argument. It has none if the Pat takes any value there.
fn candidates(isa: &Isa, pattern: &Pattern, matched: &Matched, ty: &CType) -> Vec<i64> {
    let all = match *matched {
        Matched::Literal { value, .. } => return vec![rule::converted(value, ty)],
        Matched::Variable(id) if matches!(pattern.variables[id].kind, VariableKind::Constant { .. }) => {
            let types = pattern.operand_types(id, &isa.instructions).into_iter().map(|ty| &isa.operands.types[ty]);
            let ends = types.flat_map(|ty| [ty.max, ty.min.saturating_add(ty.step), ty.min]);
            let powers = (0..31).flat_map(|bits| [1 << bits, (2 << bits) - 1, -1 << bits]);
            ends.chain(0..8).chain(powers).collect()
        }
        _ => Vec::new(),
    };
    all.into_iter().filter(|value| rule::range_of(ty).contains(value)).collect()
}

/// The choice with this number. The first few take an early candidate for every argument.
fn choice(candidates: &[Vec<i64>], mut number: usize) -> Vec<Option<i64>> {
    let constants = candidates.iter().filter(|all| all.len() > 1).count().max(1);
    let base = (MOST_TRIES as f64).powf(1.0 / constants as f64).max(2.0) as usize;
    let mut pick = |all: &Vec<i64>| {
        let digit = number % base;
        number /= if all.len() > 1 { base } else { 1 };
        all.get(digit % all.len().max(1)).copied()
    };
    candidates.iter().map(&mut pick).collect()
}

impl Exporter<'_, '_> {
    /// Some constants that a Pat takes, and what it selects for them.
    fn selection(&self, builtin: &Builtin, pattern: &Pattern) -> Option<(Vec<Option<i64>>, Vec<String>)> {
        let (isa, matched) = (self.isa, pattern.bare_call()?.1);
        let candidates: Vec<_> = matched
            .iter()
            .zip(&builtin.parameters)
            .map(|(matched, ty)| candidates(isa, pattern, matched, ty))
            .collect();
        (0..MOST_TRIES).map(|number| choice(&candidates, number)).find_map(|values| {
            let formula = Formula::new(isa);
            let argument = |value: &Option<i64>| Argument {
                is_constant: formula.truth(value.is_some()),
                value: formula.constant(value.unwrap_or(0)),
            };
            let mut rule = Rule::of_call(&formula, builtin, pattern, &Vec::from_iter(values.iter().map(argument)));
            self.restrict(&formula, &mut rule).ok().filter(|_| rule.checks.is_empty())?;
            let lines = rule.steps.iter().map(|step| {
                let (instruction, syntax) = (step.instruction, &step.instruction.syntax);
                let fill = |register: &str| {
                    syntax.fill(|index| match step.sources[index] {
                        Source::Immediate(value) => {
                            isa.operands.spell(instruction.operands[index].ty, value.as_constant().unwrap_or(0))
                        }
                        _ => register.to_owned(),
                    })
                };
                let start = syntax.mnemonic.split(|it| !is_plain(&String::from(it))).next().unwrap_or_default();
                if is_plain(&fill("")) { fill(ANY_REGISTER) } else { start.to_owned() }
            });
            Some((values, lines.collect()))
        })
    }

    /// `patterns` are the builtin's that were exported.
    pub(super) fn call_test(&mut self, builtin: &Builtin, c_name: &str, intrinsic: &str, patterns: &[&Pattern]) {
        let (isa, mut patterns) = (self.isa, patterns.to_vec());
        patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.complexity()));
        let Some((values, lines)) = patterns.iter().find_map(|pattern| self.selection(builtin, pattern)) else {
            return;
        };
        let declared = &isa.intrinsics[builtin.intrinsic];
        let results: Vec<_> = declared.results.iter().map(|ty| ir_type(isa, ty)).collect();
        let result = match &results[..] {
            [] => "void".to_owned(),
            [only] => only.clone(),
            _ => format!("{{ {} }}", results.join(", ")),
        };
        let in_c = |ty: &CType| CType { spelling: spelling(isa, ty), ..ty.clone() }.in_c();
        let call = |callee, result| Call { callee, result, parameters: Vec::new(), arguments: Vec::new() };
        let mut c = call(c_name.to_owned(), in_c(&builtin.result));
        let mut ir = call(format!("llvm.{}", intrinsic.replace('_', ".")), result);
        for (index, ty) in builtin.parameters.iter().enumerate() {
            let (name, value) = (format!("a{index}"), values.get(index).copied().flatten());
            c.parameters.extend(value.is_none().then(|| format!("{} {name}", in_c(ty))));
            c.arguments.push(value.map_or(name.clone(), |value| value.to_string()));
            if let Some(own) = declared.parameters.get(index).map(|ty| ir_type(isa, ty)) {
                // clang extends an `unsigned int` with its sign.
                let value = value.map(|it| if rule::bits_of(ty) == 32 { i64::from(it as i32) } else { it });
                ir.parameters.extend(value.is_none().then(|| format!("{own} %{name}")));
                ir.arguments.push(value.map_or(format!("{own} %{name}"), |value| format!("{own} {value}")));
            }
        }
        let name = format!("test_{}", c_name.trim_start_matches(super::builtins::PREFIX));
        self.output.call_tests.push(CallTest { name, c, ir, lines });
    }
}
