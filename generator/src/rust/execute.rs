//! Execution: a function for each instruction's semantics, and the two ways to reach them.

use codegen::{Function, Scope};
use index_vec::IndexVec;

use super::calls::narrowed;
use super::code::{self, Machine};
use super::extension::compare;
use super::names::InstructionNames;
use super::{Emitter, MOST_ARGUMENTS, commas, tidy};
use crate::model::{Arg, Behaviour, Input, Instruction, InstructionId, ModuleId};

impl Emitter<'_> {
    fn behaviours(&self) -> impl Iterator<Item = (InstructionId, &Behaviour)> {
        self.isa
            .instructions
            .iter_enumerated()
            .filter_map(|(id, instruction)| Some((id, instruction.behaviour.as_ref()?)))
    }

    fn machine<'a>(&'a self, output: &'a dyn Fn(usize, &str) -> String) -> Machine<'a> {
        Machine { order: self.isa.target.byte_order, byte_order: self.byte_order(), states: &self.names.states, output }
    }

    pub(super) fn procedures(&self) -> Vec<Function> {
        let roots = self.behaviours().map(|(_, behaviour)| &behaviour.semantics.body);
        code::procedures(roots, &self.isa.functions, &self.machine(&|_, _| String::new()))
    }

    /// For each file of instructions, the semantics of those that have any.
    pub(super) fn semantics(&self) -> IndexVec<ModuleId, Option<Scope>> {
        let mut scopes: IndexVec<ModuleId, Option<Scope>> = self.isa.modules.iter().map(|_| None).collect();
        for (id, behaviour) in self.behaviours() {
            let (instruction, names) = (&self.isa.instructions[id], &self.names.instructions[id]);
            let scope = scopes[instruction.module].get_or_insert_with(Scope::new);
            let execute = format!("execute_{}", names.snake);
            let undone = commas(
                behaviour.semantics.effects.undoes.iter().map(|state| format!("state.{}", self.names.states[state.0])),
            );
            let syntax = tidy::doc_text(&instruction.syntax.fill(|index| instruction.operands[index].name.clone()));
            let arguments = commas(["state", "machine"].into_iter().chain(names.operands.iter().map(String::as_str)));
            if undone.is_empty() {
                scope.push_fn(self.body(&execute, id, behaviour).vis("pub").doc(format!("`{syntax}`")).clone());
            } else {
                let attempt = format!("attempt_{}", names.snake);
                let undone = super::parenthesised(&undone);
                let mut function = self.signature(&execute, instruction, names, [true; 2], |_| true);
                if instruction.operands.len() + 2 > MOST_ARGUMENTS {
                    function.allow("clippy::too_many_arguments");
                }
                let saved = &names.saved;
                function.vis("pub").doc(format!("`{syntax}`. A trap leaves `State` as it was."));
                function.line(format!(
                    "let {saved} = {undone}; {attempt}({arguments}).inspect_err(|_| {undone} = {saved})"
                ));
                scope.push_fn(function).push_fn(self.body(&attempt, id, behaviour));
            }
            let step = scope.new_fn(format!("step_{}", names.snake)).vis("pub").ret("Step<State>");
            if instruction.operands.len() > MOST_ARGUMENTS {
                step.allow("clippy::too_many_arguments");
            }
            for (operand, name) in instruction.operands.iter().zip(&names.operands) {
                step.arg(name, self.rust_type(operand.ty));
            }
            step.line(format!("Step::new(move |state: &mut State, machine: &mut Core<'_>| {execute}({arguments}))"));
        }
        scopes
    }

    /// `uses` says whether the function needs `state`, and `machine`.
    fn signature(
        &self,
        name: &str,
        instruction: &Instruction,
        names: &InstructionNames,
        uses: [bool; 2],
        reads: impl Fn(usize) -> bool,
    ) -> Function {
        let argument = |name: &str, is_used: bool| {
            if is_used { name.to_owned() } else { format!("_{}", name.trim_start_matches("r#")) }
        };
        let mut function = Function::new(name);
        function.attr("inline(always)").ret("Result<(), Trap>");
        function.arg(argument("state", uses[0]), "&mut State").arg(argument("machine", uses[1]), "&mut impl Machine");
        for (index, (operand, name)) in instruction.operands.iter().zip(&names.operands).enumerate() {
            function.arg(argument(name, reads(index)), self.rust_type(operand.ty));
        }
        function
    }

    fn body(&self, name: &str, id: InstructionId, behaviour: &Behaviour) -> Function {
        let (instruction, names) = (&self.isa.instructions[id], &self.names.instructions[id]);
        let Behaviour { semantics, inputs, outputs, .. } = behaviour;
        let read =
            || inputs.iter().enumerate().filter(|&(index, _)| semantics.body.reads(index)).map(|(_, input)| *input);
        let arg = |input: Input| match input {
            Input::Register(location) => location.number,
            Input::Number(arg) => arg,
        };
        let used: Vec<_> = read().map(arg).chain(outputs.iter().map(|location| location.number)).collect();
        let uses = [
            semantics.effects.uses_state || read().any(|input| matches!(input, Input::Register(_))),
            semantics.effects.uses_machine,
        ];
        let function = self.signature(name, instruction, names, uses, |index| used.contains(&Arg::Slot(index)));
        let number = |arg: Arg| match arg {
            Arg::Slot(index) => format!("{} as usize", names.operands[index]),
            Arg::Fixed(number) => number.to_string(),
        };
        let word = self.isa.target.word;
        let input = |index: usize| match inputs[index] {
            Input::Register(location) => {
                format!("state.{}({})", self.names.banks[location.file], number(location.number))
            }
            Input::Number(Arg::Slot(index)) => narrowed(&names.operands[index], word),
            Input::Number(Arg::Fixed(value)) => (value as u128 & word.mask()).to_string(),
        };
        let output = |index: usize, value: &str| {
            format!("state.set_{}({}, {value});", self.names.banks[outputs[index].file], number(outputs[index].number))
        };
        code::semantics_function(
            function,
            semantics,
            &self.isa.functions,
            &self.machine(&output),
            &names.operands,
            &input,
        )
    }

    /// ```text
    /// impl Inst { pub fn execute(self, state: &mut State, machine: &mut impl Machine) -> Result<(), Trap> { ... } }
    /// impl Semantics for State { fn prepare(bytes: &[u8]) -> Result<Prepared<Self>, DecodeError> { ... } }
    /// ```
    pub(super) fn execute(&self) -> Scope {
        let mut scope = Scope::new();
        scope.raw("pub static EXECUTION: Execution = Execution::of::<State>();");
        let has_any = self.behaviours().next().is_some();
        let [state, machine] = if has_any { ["state", "machine"] } else { ["_state", "_machine"] };
        let methods = scope.new_impl("Inst");
        let execute =
            methods.new_fn("execute").vis("pub").arg_self().arg(state, "&mut State").arg(machine, "&mut impl Machine");
        execute.doc(
            "Does what its `Semantics` say. Unless it calls [`Machine::jump`], the next instruction in memory follows.",
        );
        execute.ret("Result<(), Trap>").line(self.dispatch(
            "self",
            "execute",
            &["state", "machine"],
            "Err(Trap::NoSemantics)",
        ));
        let query =
            methods.new_fn("has_semantics").vis("pub").arg_self().ret("bool").doc("Whether it can be executed.");
        query.line(self.is_none_of("self", |instruction| instruction.behaviour.is_none()));

        let address_mask = self.isa.target.word.mask();
        let step =
            self.dispatch("inst", "step", &[], "Step::new(|_: &mut State, _: &mut Core<'_>| Err(Trap::NoSemantics))");
        let leaves = |instruction: &Instruction| {
            instruction.behaviour.as_ref().is_some_and(|behaviour| behaviour.semantics.always_leaves())
        };
        let decoded = self.decoded_to_run(&mut scope);
        scope.raw(format!(
            "impl Semantics for State {{ type Operands = Inst; type Counts = [u64; {}]; \
             const BANKS: &'static [Bank] = state::BANKS; const ADDRESS_MASK: u64 = {address_mask:#x}; \
             fn initial() -> Self {{ Self::new() }} fn make_constant(&mut self) {{ self.settle(); }} \
             fn prepare(bytes: &[u8]) -> Result<Prepared<Self>, DecodeError> {{ let (inst, size) = {decoded}?; \
             let step = {step}; let falls_through = {}; Ok(Prepared {{ step, opcode: inst.to_raw().opcode, size, falls_through }}) }} }}",
            self.isa.instructions.len(),
            self.is_none_of("inst", leaves),
        ));
        scope
    }

    /// What `bytes` run as. The function that it may call goes in `scope`.
    ///
    /// ```text
    /// fn decode_loosely(bytes: &[u8]) -> Option<(Inst, usize)> {
    ///     let word = ByteOrder::Little.read::<4>(bytes).ok().filter(|word| word & 0x0000707f == 0x0000000f);
    ///     if let Some(inst) = word.and_then(i::decode_fence) { return Some((inst, 4)); }
    ///     None
    /// }
    /// ```
    fn decoded_to_run(&self, scope: &mut Scope) -> &'static str {
        let mut function = Function::new("decode_loosely");
        function.arg("bytes", "&[u8]").ret("Option<(Inst, usize)>");
        function.doc("The instruction from which a word differs only in `IgnoredWhenRun` bits.");
        let loose: Vec<_> =
            self.isa.instructions.iter_enumerated().filter(|(_, it)| it.ignored_when_run != 0).collect();
        if loose.is_empty() {
            return "decoder::decode(bytes)";
        }
        for (id, instruction) in loose {
            let (order, size) = (self.byte_order(), instruction.size);
            let test = compare("word", instruction, instruction.mask() & !instruction.ignored_when_run);
            let filter = test.map_or(String::new(), |test| format!(".filter(|&word| {test})"));
            let decoder = self.item_path(id, None, |snake| format!("decode_{snake}"));
            function.line(format!("let word = {order}.read::<{size}>(bytes).ok(){filter};"));
            function.line(format!("if let Some(inst) = word.and_then({decoder}) {{ return Some((inst, {size})); }}"));
        }
        scope.push_fn(function.line("None").clone());
        "decoder::decode(bytes).or_else(|error| decode_loosely(bytes).ok_or(error))"
    }

    /// A `match` that calls each instruction's function of a kind, with `context` before its operands.
    fn dispatch(&self, subject: &str, kind: &str, context: &[&str], otherwise: &str) -> String {
        let arms = self.behaviours().map(|(id, _)| {
            let (names, module) =
                (&self.names.instructions[id], &self.names.semantics[self.isa.instructions[id].module]);
            let arguments = commas(context.iter().copied().chain(names.operands.iter().map(String::as_str)));
            format!("Inst::{} => {module}::{kind}_{}({arguments}),", names.construction(), names.snake)
        });
        match (arms.collect::<String>(), self.behaviours().count() == self.isa.instructions.len()) {
            (arms, _) if arms.is_empty() => otherwise.to_owned(),
            (arms, true) => format!("match {subject} {{ {arms} }}"),
            (arms, false) => format!("match {subject} {{ {arms} _ => {otherwise} }}"),
        }
    }

    fn is_none_of(&self, subject: &str, is_one: impl Fn(&Instruction) -> bool) -> String {
        let chosen =
            self.isa.instructions.iter().zip(&self.names.instructions).filter(|(instruction, _)| is_one(instruction));
        let patterns: Vec<_> = chosen
            .map(|(_, names)| {
                format!("Inst::{}{}", names.variant, if names.operands.is_empty() { "" } else { " { .. }" })
            })
            .collect();
        match patterns.len() {
            0 => "true".to_owned(),
            count if count == self.isa.instructions.len() => "false".to_owned(),
            _ => format!("!matches!({subject}, {})", patterns.join(" | ")),
        }
    }
}
