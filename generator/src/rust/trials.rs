//! The two sides of each pattern as functions, which `verify` compares. No user's crate has them.
//!
//! Between instructions and nodes a value is a `u128` with zeros above its width. In a source it is `None` if undefined.

use std::collections::BTreeSet;

use codegen::{Function, Scope};

use super::calls::narrowed;
use super::{Emitter, code, commas, tidy};
use crate::code::Width;
use crate::model::{
    FileId, Hidden, InstructionId, Matched, Meaning, MeaningId, Pattern, Produced, Seating, Term, Trial, ValueType,
    VariableId,
};

/// No file of instructions gives a module a name that starts so.
pub(super) const MODULE: &str = "_trials";
/// What it needs of the runtime. It reaches the enums by their paths, so that one of them may have such a name.
pub(super) const IMPORTS: [&str; 4] = ["Halt", "Probe", "Side", "Trial"];

impl Emitter<'_> {
    /// Makes it write the trials, if there are any, and of the semantics only those that they run.
    pub(super) fn with_trials(self) -> Self {
        let patterns = self.tried_patterns().into_iter().map(|index| &self.isa.patterns[index]);
        let tried: BTreeSet<_> = patterns.flat_map(|pattern| pattern.to.instructions()).map(|(id, _)| id).collect();
        Self { tried: (!tried.is_empty()).then_some(tried), ..self }
    }

    /// The patterns whose results run.
    fn tried_patterns(&self) -> BTreeSet<usize> {
        self.isa.trials.all().flat_map(|(_, trial)| &trial.runs).copied().collect()
    }

    pub(super) fn trials(&self) -> Scope {
        let mut scope = Scope::new();
        scope.raw("use super::runtime::{Machine as _};");
        let names = commas(self.isa.trials.all().map(|(index, _)| format!("trial_{index}")));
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
                Hidden::State(id) => Some(format!("state.{} = {value} as _;", self.names.states[id.0])),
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
        let states = trial.assigned.iter().map(|id| format!("state.{} as u128", self.names.states[id.0]));
        lines.extend(results.chain(states).map(|value| format!("machine.give({value});")));
        let function = scope.new_fn(format!("trial_{index}")).ret("Result<(), Halt>");
        function.doc(format!("The Pat at `{}`.", tidy::doc_text(&pattern.place.to_string())));
        function.arg("side", "Side").arg("inputs", "&[u128]").arg("machine", "&mut Probe<'_>");
        function.line(lines.concat() + "Ok(())");
    }

    fn write_register(&self, file: FileId, number: i64, value: &str) -> String {
        format!(
            "state.set_{}({number}, {});",
            self.names.banks[file],
            narrowed(value, self.isa.operands.files[file].width)
        )
    }

    fn read_register(&self, file: FileId, number: i64) -> String {
        format!("(state.{}({number}) as u128)", self.names.banks[file])
    }

    /// ```text
    /// fn result_3(state: &mut State, machine: &mut Probe<'_>, inputs: &[u128]) -> Result<[u128; 1], Halt> {
    ///     state.set_gpr(1, inputs[0] as u32); ...
    ///     my_semantics::execute_mac(state, machine, Gpr::X1, Gpr::X2, Gpr::X3)?;
    /// ```
    fn result(&self, index: usize) -> Function {
        let pattern = &self.isa.patterns[index];
        let seatings = self.isa.trials.seatings[&index].iter();
        let mut steps = Steps { emitter: self, pattern, seatings, immediates: 0.., lines: vec![self.admission(index)] };
        let outputs = steps.outputs(&pattern.to);
        let types = pattern.from.results(&self.isa.intrinsics);
        let results =
            commas(outputs.iter().zip(&types).map(|(value, ty)| format!("{value} & {:#x}", ty.width().mask())));
        let mut function = on_machine(&format!("result_{index}"));
        function.arg("inputs", "&[u128]").ret(format!("Result<[u128; {}], Halt>", types.len()));
        function.line(format!("{} Ok([{results}])", steps.lines.concat()));
        function
    }

    /// A node's semantics, and the function that passes on what is undefined.
    fn node(&self, scope: &mut Scope, id: MeaningId, meaning: &Meaning) {
        let (body, id) = (&meaning.semantics.body, id.index());
        let mut function = on_machine(&format!("meaning_{id}"));
        function.doc(format!("`{}`", tidy::doc_text(&meaning.node)));
        function
            .arg("given", format!("[u128; {}]", body.parameters))
            .arg("result", "&mut u128")
            .ret("Result<(), Trap>");
        let ty = code::native(meaning.result.unwrap_or(Width::BIT));
        let output = |_, value: &str| format!("*result = <{ty} as Into<u128>>::into({value});");
        let input = |at: usize| narrowed(&format!("given[{at}]"), body.locals[at].width);
        let (functions, taken) = (&self.isa.functions, ["given", "result"].map(str::to_owned));
        scope.push_fn(code::semantics_function(
            function,
            &meaning.semantics,
            functions,
            &self.machine(&output),
            &taken,
            &input,
        ));

        let run = |later: &dyn Fn(usize) -> String| {
            let given = commas((0..body.parameters).map(|at| if at == 0 { "given[0]?".to_owned() } else { later(at) }));
            format!("meaning_{id}(state, machine, [{given}], &mut result).ok()?;")
        };
        let mut function = on_machine(&format!("node_{id}"));
        function
            .arg("given", format!("[Option<u128>; {}]", body.parameters))
            .ret("Option<u128>")
            .line("let mut result = 0;");
        if meaning.chooses {
            // A first run chooses among the operands' being defined.
            function.line(run(&|at| format!("given[{at}].is_some() as u128"))).line("if result == 0 { return None; }");
            function.line(run(&|at| format!("given[{at}].unwrap_or(0)")));
        } else {
            function.line(run(&|at| format!("given[{at}]?")));
        }
        scope.push_fn(function.line("Some(result)").clone());
    }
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

/// What a pattern matches, as it is being written.
struct Source<'e, 's> {
    emitter: &'e Emitter<'e>,
    scope: &'s mut Scope,
    index: usize,
    lines: Vec<String>,
}

impl Source<'_, '_> {
    /// An `Option` of an array that starts with its results.
    fn values(&mut self, term: &Term) -> String {
        let Term::Call { patterns, results, operands } = term else {
            return format!("(match {} {{ Some(value) => Some([value]), None => None }})", self.value(term));
        };
        let given = self.operands(operands);
        let mut function = on_machine(&format!("call_{}_{}", self.index, self.lines.len()));
        function.arg("given", format!("[Option<u128>; {}]", operands.len())).ret(format!("Option<[u128; {results}]>"));
        for &index in patterns {
            function.line(stand_in(index, &self.emitter.isa.patterns[index]));
        }
        self.scope.push_fn(function.line("None").clone());
        self.bind(format!("call_{}_{}(state, machine, [{given}])", self.index, self.lines.len()))
    }

    /// An `Option` of its one result.
    fn value(&mut self, term: &Term) -> String {
        match term {
            Term::Variable(id) => format!("Some(inputs[{}])", id.index()),
            Term::Literal(value) => format!("Some({value:#x})"),
            Term::Call { .. } => format!("{}.map(|values| values[0])", self.values(term)),
            Term::Node { meaning, operands } => {
                let given = self.operands(operands);
                self.bind(format!("node_{}(state, machine, [{given}])", meaning.index()))
            }
        }
    }

    fn operands(&mut self, operands: &[Term]) -> String {
        commas(operands.iter().map(|operand| self.value(operand)))
    }

    fn bind(&mut self, value: String) -> String {
        let name = format!("value_{}", self.lines.len());
        self.lines.push(format!("let {name} = {value};"));
        name
    }
}

/// Returns what a pattern for a bare call selects, if it takes the operands `given`.
fn stand_in(index: usize, pattern: &Pattern) -> String {
    let (mut conditions, mut inputs) = (vec!["true".to_owned()], vec![String::new(); pattern.variables.len()]);
    for (at, argument) in pattern.bare_call().into_iter().flat_map(|(_, arguments)| arguments).enumerate() {
        match argument {
            Matched::Variable(id) => inputs[id.index()] = format!("given[{at}]?"),
            Matched::Literal { value, ty } => {
                conditions.push(format!("given[{at}]? == {:#x}", *value as u128 & ty.width().mask()))
            }
            _ => {}
        }
    }
    format!(
        "if {} {{ match result_{index}(state, machine, &[{}]) {{ Err(Halt::Refused) => {{}} ending => return ending.ok() }} }}",
        conditions.join(" && "),
        commas(inputs),
    )
}

/// The instructions of a pattern's result, as they are being written.
struct Steps<'e> {
    emitter: &'e Emitter<'e>,
    pattern: &'e Pattern,
    seatings: std::slice::Iter<'e, Seating>,
    /// The positions of the selector's immediates that are still to come.
    immediates: std::ops::RangeFrom<usize>,
    lines: Vec<String>,
}

impl Steps<'_> {
    /// What the registers hold that something leaves its values in.
    fn outputs(&mut self, produced: &Produced) -> Vec<String> {
        let emitter = self.emitter;
        match produced {
            Produced::Instruction { id, inputs } => self.run(*id, inputs),
            Produced::Variable(id) => {
                vec![extended(&format!("inputs[{}]", id.index()), self.pattern.variables[*id].ty)]
            }
            Produced::Register(id) => {
                let register = &emitter.isa.operands.registers[*id];
                Vec::from_iter(register.file.map(|file| emitter.read_register(file, register.number)))
            }
            Produced::Literal(_) | Produced::Computed { .. } => Vec::new(),
        }
    }

    fn run(&mut self, id: InstructionId, inputs: &[Produced]) -> Vec<String> {
        let emitter = self.emitter;
        let instruction = &emitter.isa.instructions[id];
        let values: Vec<_> = inputs.iter().map(|input| self.outputs(input).pop()).collect();
        let seats = self.seatings.next().map_or(&[][..], Vec::as_slice);
        let seat = |operand: usize| {
            let class = emitter.isa.operands.types[instruction.operands[operand].ty].class()?;
            Some((class.file, seats[operand]?))
        };
        let mut numbers: Vec<_> = seats.iter().map(|number| format!("{}_i64", number.unwrap_or(0))).collect();
        for ((input, value), port) in inputs.iter().zip(values).zip(&instruction.inputs) {
            match (seat(port.operand).zip(value), input) {
                (Some(((file, number), value)), _) => self.lines.push(emitter.write_register(file, number, &value)),
                (None, Produced::Literal(value)) => numbers[port.operand] = format!("({value}_i64)"),
                (None, _) => numbers[port.operand] = format!("immediates[{}]", self.immediates.next().unwrap_or(0)),
            }
        }
        let operands = instruction.operands.iter().zip(numbers).map(|(operand, number)| match emitter.rust_type(operand.ty) {
            integer @ ("i32" | "i64") => format!("{number} as {integer}"),
            named => format!("match super::enums::{named}::from_number({number}) {{ Some(own) => own, None => return Err(Halt::Refused) }}"),
        });
        let (module, name) = (&emitter.names.semantics[instruction.module], &emitter.names.instructions[id].snake);
        self.lines.push(format!("super::{module}::execute_{name}(state, machine, {})?;", commas(operands)));
        let outputs = instruction.outputs.iter().filter_map(|port| seat(port.operand));
        let keep = |(file, number)| {
            let name = format!("value_{}", self.lines.len());
            self.lines.push(format!("let {name} = {};", emitter.read_register(file, number)));
            name
        };
        outputs.map(keep).collect()
    }
}
