//! The two sides of each pattern and compression as functions, which `verify` compares.
//! No user's crate has them.
//!
//! Between instructions and nodes a value is a `u128` with zeros above its width. In a source it is `None` if undefined.

pub mod comparison;
mod compression;
mod result;
mod source;

use std::collections::BTreeSet;
use std::fmt::Display;

use codegen::{Function, Scope};

use self::source::Source;
use super::calls::narrowed;
use super::{Emitter, commas, tidy};
use crate::code::effect::StateId;
use crate::model::{FileId, Hidden, InstructionId, Operand, Trial, ValueType, VariableId};

/// No file of instructions gives a module a name that starts so.
pub(super) const MODULE: &str = "_trials";

impl Emitter<'_> {
    /// Makes it write the trials, if there are any, and of the semantics only those that they run.
    pub(super) fn with_trials(self) -> Self {
        let patterns = self.tried_patterns().into_iter().map(|index| &self.isa.patterns[index]);
        let selected = patterns.flat_map(|pattern| pattern.to.instructions()).map(|(id, _)| id);
        let compressed = self.isa.trials.twins().flat_map(|(own, _)| [own.narrow, own.expansion(self.isa).to]);
        let tried: BTreeSet<_> = selected.chain(compressed).collect();
        Self { tried: (!tried.is_empty()).then_some(tried), ..self }
    }

    /// The patterns whose results run.
    fn tried_patterns(&self) -> BTreeSet<usize> {
        self.isa.trials.all().flat_map(|(_, trial)| &trial.runs).copied().collect()
    }

    pub(super) fn trials(&self) -> Scope {
        let mut scope = Scope::new();
        scope.raw("use super::runtime::{Machine as _};");
        let mut names: Vec<_> = self.isa.trials.all().map(|(index, _)| format!("trial_{index}")).collect();
        for (compression, twins) in self.isa.trials.twins() {
            let name = format!("compression_{}", names.len());
            entry(&mut scope, &name).line(self.compression(compression, twins));
            names.push(name);
        }
        let names = commas(names);
        scope.raw(format!("pub const TRIALS: &[Trial] = &[{names}];"));
        for (index, trial) in self.isa.trials.all() {
            self.trial(&mut scope, index, trial);
        }
        for index in self.tried_patterns() {
            scope.push_fn(self.result(index));
        }
        for (id, meaning) in self.isa.trials.meanings.iter_enumerated() {
            self.node(&mut scope, id, meaning);
        }
        scope
    }

    /// The selector's own test of a pattern's constants, which gives its immediates.
    fn admission(&self, index: usize) -> String {
        let pattern = &self.isa.patterns[index];
        let constant = |id: VariableId| {
            format!("{} as i64", extended(&format!("inputs[{}]", id.index()), pattern.variables[id].ty))
        };
        let call = self.immediates_call(index, "super::selector::", pattern.constants().map(constant));
        format!(
            "let Some(immediates) = {call} else {{ return Err(Halt::Refused) }}; let immediates: &[i64] = &immediates;"
        )
    }

    /// ```text
    /// fn trial_3(side: Side, inputs: &[u128], machine: &mut Probe<'_>) -> Result<(), Halt> {
    ///     ...
    ///     let results = if let Side::Result = side { result_3(state, machine, inputs)? } else {
    ///         let value_0 = node_0(state, machine, [Some(inputs[1]), Some(inputs[2])]);
    ///         node_1(state, machine, [Some(inputs[0]), value_0]) ...
    /// ```
    fn trial(&self, scope: &mut Scope, index: usize, trial: &Trial) {
        let pattern = &self.isa.patterns[index];
        let mut lines = vec![
            format!("if let Side::Constants = side {{ {} return Ok(()); }}", self.admission(index)),
            "let state = &mut State::new();".to_owned(),
        ];
        for (&hidden, at) in trial.hidden.iter().zip(pattern.variables.len()..) {
            let value = format!("inputs[{at}]");
            lines.extend(match hidden {
                Hidden::Register(id) => {
                    let register = &self.isa.operands.registers[id];
                    register.file.map(|file| self.write_register(file, register.number, &value))
                }
                Hidden::State(id) => Some(self.write_state(id, &value)),
            });
        }
        let mut source = Source { emitter: self, scope, index, lines: Vec::new() };
        let values = source.values(&trial.source);
        let results = commas((0..trial.results.len()).map(|at| format!("values[{at}]")));
        lines.push(format!(
            "let results: [u128; {}] = if let Side::Result = side {{ result_{index}(state, machine, inputs)? }} else {{ {} \
             let Some(values) = {values} else {{ return Err(Halt::Undefined) }}; [{results}] }};",
            trial.results.len(),
            source.lines.concat(),
        ));
        let results = (0..trial.results.len()).map(|at| format!("results[{at}]"));
        let states = trial.assigned.iter().map(|&id| self.read_state(id));
        let carried = trial.carried.iter().map(|&id| &self.isa.operands.registers[id]);
        let carried = carried.filter_map(|register| Some(self.read_register(register.file?, register.number)));
        lines.extend(results.chain(states).chain(carried).map(|value| format!("machine.give({value});")));
        let function = entry(scope, &format!("trial_{index}"));
        function.doc(format!("The Pat at `{}`.", tidy::doc_text(&pattern.place.to_string())));
        function.line(lines.concat() + "Ok(())");
    }

    fn write_register(&self, file: FileId, number: impl Display, value: &str) -> String {
        format!(
            "state.set_{}({number}, {});",
            self.names.banks[file],
            narrowed(value, self.isa.operands.files[file].width)
        )
    }

    fn read_register(&self, file: FileId, number: impl Display) -> String {
        format!("(state.{}({number}) as u128)", self.names.banks[file])
    }

    /// Runs an instruction. Each of `numbers` is an operand, as an `i64`.
    fn execution(&self, id: InstructionId, numbers: impl IntoIterator<Item = String>) -> String {
        let instruction = &self.isa.instructions[id];
        let typed = |(operand, number): (&Operand, String)| match self.rust_type(operand.ty) {
            integer @ ("i32" | "i64") => format!("{number} as {integer}"),
            named => format!("super::enums::{named}::from_number({number}).ok_or(Halt::Refused)?"),
        };
        let (module, name) = (&self.names.semantics[instruction.module], &self.names.instructions[id].snake);
        format!(
            "super::{module}::execute_{name}(state, machine, {})?;",
            commas(instruction.operands.iter().zip(numbers).map(typed))
        )
    }

    fn write_state(&self, id: StateId, value: &str) -> String {
        format!("state.{} = {value} as _;", self.names.states[id.0])
    }

    fn read_state(&self, id: StateId) -> String {
        format!("state.{} as u128", self.names.states[id.0])
    }
}

/// A function of the type `Trial`.
fn entry<'s>(scope: &'s mut Scope, name: &str) -> &'s mut Function {
    let function = scope.new_fn(name).ret("Result<(), Halt>");
    function.arg("side", "Side").arg("inputs", "&[u128]").arg("machine", "&mut Probe<'_>")
}

fn on_machine(name: &str) -> Function {
    Function::new(name).arg("state", "&mut State").arg("machine", "&mut Probe<'_>").clone()
}

/// A value with its sign copied upwards, if it is an integer.
fn extended(value: &str, ty: ValueType) -> String {
    match ty {
        ValueType::Int(width) => format!("((({value} << {spare}) as i128) >> {spare})", spare = 128 - width.bits()),
        ValueType::Float(_) => value.to_owned(),
    }
}
