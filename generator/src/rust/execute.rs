//! Execution: a function for each instruction's semantics, and the two ways to reach them.

use codegen::{Function, Scope};
use index_vec::IndexVec;

use super::calls::narrowed;
use super::code::{self, Machine};
use super::extension::compare;
use super::layer::{BASE, Part};
use super::names::InstructionNames;
use super::{Emitter, MOST_ARGUMENTS, commas, tidy};
use crate::model::{Arg, Behaviour, Input, Instruction, InstructionId, ModuleId, Operand};

impl Emitter<'_> {
    fn behaviours(&self) -> impl Iterator<Item = (InstructionId, &Behaviour)> {
        self.instructions().filter_map(|(id, instruction, _)| Some((id, instruction.behaviour.as_ref()?)))
    }

    fn machine<'a>(&'a self, output: &'a dyn Fn(usize, &str) -> String) -> Machine<'a> {
        let (order, states) = (self.isa.target.byte_order, &self.names.states);
        Machine { order, byte_order: self.byte_order(), checks_jumps: self.checks_jumps(), states, output }
    }

    pub(super) fn checks_jumps(&self) -> bool {
        self.isa.instructions.iter().all(|instruction| instruction.size.is_multiple_of(2 * self.isa.target.parcel_size))
    }

    pub(super) fn procedures(&self) -> Vec<Function> {
        self.helpers.procedures(&self.machine(&|_, _| String::new()))
    }

    /// A type with room for the operands of any instruction of the whole set.
    fn operand_room(&self) -> String {
        let operands = &self.isa.operands;
        let size = |operand: &Operand| match &operands.types[operand.ty] {
            ty if ty.class().is_some_and(|class| operands.length(class.file) <= 128) => 1,
            ty if i32::try_from(ty.min).is_ok() && i32::try_from(ty.max).is_ok() => 4,
            _ => 8,
        };
        let largest = self.isa.instructions.iter().map(|it| it.operands.iter().map(size).sum::<usize>()).max();
        // With a least size, few of the user's instructions change the base.
        format!("[u64; {}]", largest.unwrap_or(0).div_ceil(8).max(2))
    }

    /// For each file of instructions, the semantics of those that have any.
    pub(super) fn semantics(&self) -> IndexVec<ModuleId, Option<Scope>> {
        let mut scopes: IndexVec<ModuleId, Option<Scope>> = self.isa.modules.iter().map(|_| None).collect();
        let checks_jumps = self.checks_jumps();
        let step_type = format!("Step<{}>", self.operand_room());
        for (id, behaviour) in self.behaviours() {
            let (instruction, names) = (&self.isa.instructions[id], &self.names.instructions[id]);
            let scope = scopes[instruction.module].get_or_insert_with(Scope::new);
            let execute = format!("execute_{}", names.snake);
            let effects = &behaviour.semantics.effects;
            let undone =
                if effects.jumps && checks_jumps { &effects.undoes | &effects.assigns } else { effects.undoes.clone() };
            let undone = commas(undone.iter().map(|state| format!("state.{}", self.names.states[state.0])));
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
            let step = scope.new_fn(format!("step_{}", names.snake)).vis("pub").ret(&step_type);
            if instruction.operands.len() > MOST_ARGUMENTS {
                step.allow("clippy::too_many_arguments");
            }
            for (operand, name) in instruction.operands.iter().zip(&names.operands) {
                step.arg(name, self.rust_type(operand.ty));
            }
            // Such a closure is called from two handlers.
            let has_one_access = effects.access_sizes.values().eq([&1]);
            let start = if has_one_access { "with_one_access(#[inline(always)] " } else { "new(" };
            let call = match format!("{execute}({arguments})") {
                call if self.isa.has_floats(behaviour) => format!("{{ machine.use_floats()?; {call} }}"),
                call => call,
            };
            step.line(format!("Step::{start}move |state: &mut State, machine: &mut Core<'_>| {call})"));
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
        code::semantics_function(function, semantics, &self.helpers, &self.machine(&output), &names.operands, &input)
    }

    /// ```text
    /// impl Inst { pub fn execute(self, state: &mut State, machine: &mut impl Machine) -> Result<(), Trap> { ... } }
    /// impl Semantics for State { fn prepare(bytes: &[u8]) -> Result<Prepared<[u64; 2]>, DecodeError> { ... } }
    /// ```
    pub(super) fn execute(&self) -> Scope {
        let (mut scope, room) = (Scope::new(), self.operand_room());
        if self.layer.part == Part::Whole {
            self.methods(&mut scope);
        }
        self.preparation(&mut scope, &format!("Prepared<{room}>"));
        let prepared = match self.layer.part {
            Part::Base => return scope,
            Part::Whole => "prepare(bytes).or_else(|error| prepare_loosely(bytes).ok_or(error))".to_owned(),
            Part::Top => format!(
                "{BASE}::execute::prepare(bytes).or_else(|_| prepare(bytes)).or_else(|error| \
                 {BASE}::execute::prepare_loosely(bytes).or_else(|| prepare_loosely(bytes)).ok_or(error))"
            ),
        };
        let loops = self.hardware_loop(&mut scope, &self.machine(&|_, _| String::new()));
        scope.raw("pub static EXECUTION: Execution = Execution::of::<State>();");
        scope.raw(format!(
            "impl Semantics for State {{ type Operands = {room}; const OPCODES: usize = {}; \
             const BANKS: &'static [Bank] = state::BANKS; const ADDRESS_MASK: u64 = {:#x}; \
             fn initial() -> Self {{ Self::new() }} fn make_constant(&mut self) {{ self.settle(); }} \
             fn prepare(bytes: &[u8]) -> Result<Prepared<{room}>, DecodeError> {{ {prepared} }} {loops} }}",
            self.isa.instructions.len(),
            self.isa.target.word.mask(),
        ));
        scope
    }

    fn methods(&self, scope: &mut Scope) {
        let has_any = self.behaviours().next().is_some();
        let [state, machine] = if has_any { ["state", "machine"] } else { ["_state", "_machine"] };
        let methods = scope.new_impl("Inst");
        let execute =
            methods.new_fn("execute").vis("pub").arg_self().arg(state, "&mut State").arg(machine, "&mut impl Machine");
        execute.doc(
            "Does what its `Semantics` say. Unless it calls [`Machine::jump`], the next instruction in memory follows.\n\n\
             Operands that [`Self::encode`] refuses give [`Trap::Operands`], and change nothing.",
        );
        let dispatch = self.dispatch("self", "execute", &["state", "machine"], "Err(Trap::NoSemantics)");
        execute.ret("Result<(), Trap>").line("self.encode().map_err(|_| Trap::Operands)?;").line(dispatch);
        let query =
            methods.new_fn("has_semantics").vis("pub").arg_self().ret("bool").doc("Whether it can be executed.");
        query.line(self.is_none_of("self", |instruction| instruction.behaviour.is_none()));
    }

    /// ```text
    /// pub fn prepare(bytes: &[u8]) -> Result<Prepared<[u64; 2]>, DecodeError> { ... }
    /// pub fn prepare_loosely(bytes: &[u8]) -> Option<Prepared<[u64; 2]>> {
    ///     let word = ByteOrder::Little.read::<4>(bytes).ok().filter(|word| word & 0x0000707f == 0x0000000f);
    ///     if let Some(inst) = word.and_then(i::decode_fence) { return Some(prepared(inst, 4)); }
    ///     None
    /// }
    /// ```
    fn preparation(&self, scope: &mut Scope, prepared: &str) {
        let step =
            self.dispatch("inst", "step", &[], "Step::new(|_: &mut State, _: &mut Core<'_>| Err(Trap::NoSemantics))");
        let falls_through = self.is_none_of("inst", |instruction| {
            instruction.behaviour.as_ref().is_some_and(|behaviour| behaviour.semantics.always_leaves())
        });
        scope.new_fn("prepared").arg("inst", "Inst").arg("size", "usize").ret(prepared).line(format!(
            "let step = {step}; let falls_through = {falls_through}; \
             Prepared {{ step, opcode: inst.to_raw().opcode, size, falls_through }}"
        ));
        let exact =
            scope.new_fn("prepare").vis("pub").arg("bytes", "&[u8]").ret(format!("Result<{prepared}, DecodeError>"));
        exact.line("decoder::decode(bytes).map(|(inst, size)| prepared(inst, size))");

        let loose: Vec<_> = self.instructions().filter(|(_, it, _)| it.ignored_when_run != 0).collect();
        let function = scope.new_fn("prepare_loosely").vis("pub").ret(format!("Option<{prepared}>"));
        function.arg(if loose.is_empty() { "_bytes" } else { "bytes" }, "&[u8]");
        function.doc("The instruction from which a word differs only in `IgnoredWhenRun` bits.");
        for (id, instruction, _) in loose {
            let (order, size) = (self.byte_order(), instruction.size);
            let test = compare("word", instruction, instruction.mask() & !instruction.ignored_when_run);
            let filter = test.map_or(String::new(), |test| format!(".filter(|&word| {test})"));
            let decoder = self.item_path(id, None, |snake| format!("decode_{snake}"));
            function.line(format!("let word = {order}.read::<{size}>(bytes).ok(){filter};"));
            function.line(format!(
                "if let Some(inst) = word.and_then({decoder}) {{ return Some(prepared(inst, {size})); }}"
            ));
        }
        function.line("None");
    }

    /// A `match` that calls each instruction's function of a kind, with `context` before its operands.
    fn dispatch(&self, subject: &str, kind: &str, context: &[&str], otherwise: &str) -> String {
        let arms = self.behaviours().map(|(id, _)| {
            let (names, module) =
                (&self.names.instructions[id], &self.names.semantics[self.isa.instructions[id].module]);
            let arguments = commas(context.iter().copied().chain(names.operands.iter().map(String::as_str)));
            format!("Inst::{} => {module}::{kind}_{}({arguments}),", names.construction(), names.snake)
        });
        match (arms.collect::<String>(), self.behaviours().count() == self.instructions().count()) {
            (arms, _) if arms.is_empty() => otherwise.to_owned(),
            (arms, true) => format!("match {subject} {{ {arms} }}"),
            (arms, false) => format!("match {subject} {{ {arms} _ => {otherwise} }}"),
        }
    }

    fn is_none_of(&self, subject: &str, is_one: impl Fn(&Instruction) -> bool) -> String {
        let chosen = self.instructions().filter(|(_, instruction, _)| is_one(instruction));
        let patterns: Vec<_> = chosen
            .map(|(.., names)| {
                format!("Inst::{}{}", names.variant, if names.operands.is_empty() { "" } else { " { .. }" })
            })
            .collect();
        match patterns.len() {
            0 => "true".to_owned(),
            count if count == self.instructions().count() => "false".to_owned(),
            _ => format!("!matches!({subject}, {})", patterns.join(" | ")),
        }
    }
}
