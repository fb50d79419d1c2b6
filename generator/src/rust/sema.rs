//! The check of each builtin's arguments: a call is legal if one of its patterns takes it and encodes.

use std::collections::BTreeSet;

use codegen::Scope;

use super::calls::widened;
use super::names::RULE_PREFIX;
use super::{Emitter, commas, tidy};
use crate::code::Pure;
use crate::model::{Bits, Builtin, CType, InstructionId, Matched, Pattern, Produced, VariableId, VariableKind};

/// The check of one pattern, as it is being written.
struct Rule<'e, 's> {
    emitter: &'e Emitter<'e>,
    scope: &'s mut Scope,
    pattern: &'e Pattern,
    arguments: &'e [Matched],
    /// The function's name, which those of its code blocks start with.
    name: String,
    lines: Vec<String>,
    /// The arguments whose values the lines read.
    read: BTreeSet<usize>,
}

impl Emitter<'_> {
    pub(super) fn sema(&self) -> Scope {
        let mut scope = Scope::new();
        let builtins = || self.isa.builtins.iter().zip(&self.names.builtins);
        let arms = builtins()
            .map(|(builtin, name)| format!("{:?} => arguments.try_into().ok().map(self::{name}),", builtin.c_name));
        let unused = if self.isa.builtins.is_empty() { "_" } else { "" };
        let check = scope.new_fn("check").vis("pub").ret("Option<Result<(), SemaError>>");
        check.doc("Checks a call of the builtin `name`. `None` says that none has that name and number of parameters.");
        check.arg(format!("{unused}name"), "&str").arg(format!("{unused}arguments"), "&[Argument]");
        check.line(if self.isa.builtins.is_empty() {
            "None".to_owned()
        } else {
            format!("match name {{ {} _ => None }}", arms.collect::<String>())
        });
        for (position, (builtin, name)) in builtins().enumerate() {
            self.builtin(&mut scope, builtin, name, position);
        }
        scope
    }

    /// ```text
    /// pub fn addi(arguments: &[Argument; 2]) -> Result<(), SemaError> {
    ///     rule_0_3(arguments).or_else(|error| rule_0_4(arguments).map_err(|other| error.or(other)))
    /// }
    /// ```
    fn builtin(&self, scope: &mut Scope, builtin: &Builtin, name: &str, position: usize) {
        let mut rules = Scope::new();
        let calls = builtin
            .patterns
            .iter()
            .map(|&index| self.rule(&mut rules, builtin, index, format!("{RULE_PREFIX}{position}_{index}")));
        // A pattern that wants no constant takes every call.
        let calls: Option<Vec<String>> = calls.collect();
        let parameters = commas(builtin.parameters.iter().map(|parameter| &parameter.spelling));
        let place = tidy::doc_text(&builtin.place.to_string());
        let function = scope.new_fn(name).vis("pub").ret("Result<(), SemaError>");
        function.doc(format!("`{} {}({parameters})`, from `{place}`.", builtin.result.spelling, builtin.c_name));
        function.arg(
            if calls.is_some() { "arguments" } else { "_arguments" },
            format!("&[Argument; {}]", builtin.parameters.len()),
        );
        match calls.and_then(|calls| {
            calls
                .into_iter()
                .reduce(|all, call| format!("{all}.or_else(|error| {call}.map_err(|other| error.or(other)))"))
        }) {
            Some(body) => {
                function.line(body);
                scope.raw(rules.to_string());
            }
            None => _ = function.line("Ok(())"),
        }
    }

    /// Adds the function for one pattern, and gives its call. `None` if the pattern wants no constant.
    ///
    /// ```text
    /// fn rule_0_3(arguments: &[Argument]) -> Result<(), SemaError> {
    ///     let parameter_1 = Parameter { builtin: "__builtin_riscv_addi", index: 1, legal: "-2048 to 2047" };
    ///     let value_1 = parameter_1.constant(arguments)?;
    ///     parameter_1.holds(value_1, &operands::SIMM12)?;
    ///     Ok(())
    /// }
    /// ```
    fn rule(&self, scope: &mut Scope, builtin: &Builtin, index: usize, name: String) -> Option<String> {
        let pattern = &self.isa.patterns[index];
        let (_, arguments) = pattern.bare_call()?;
        let is_constant = |argument: &Matched| !matches!(argument, Matched::Variable(id) if matches!(pattern.variables[*id].kind, VariableKind::Value(_)));
        let wanted: Vec<_> = (0..arguments.len()).filter(|&index| is_constant(&arguments[index])).collect();
        let first = *wanted.first()?;
        let mut rule =
            Rule { emitter: self, scope, pattern, arguments, name, lines: Vec::new(), read: BTreeSet::new() };
        for &index in &wanted {
            rule.argument(index, &builtin.parameters[index]);
        }
        if let Some(condition) = &pattern.condition {
            let (call, blamed) = rule.call(condition, &pattern.constants().collect::<Vec<_>>());
            let error = format!("parameter_{}.breaks({:?})", blamed.unwrap_or(first), condition.text());
            rule.refuse_if(&self.fails(&call, condition), &error);
        }
        for (id, inputs) in pattern.to.instructions() {
            rule.instruction(id, inputs, first);
        }
        let Rule { name, lines, read, .. } = rule;
        let function = scope.new_fn(&name).arg("arguments", "&[Argument]").ret("Result<(), SemaError>");
        function.doc(format!("The Pat at `{}`.", tidy::doc_text(&pattern.place.to_string())));
        for index in wanted {
            let (builtin, legal) = (&builtin.c_name, &builtin.legal[index]);
            function.line(format!(
                "let parameter_{index} = Parameter {{ builtin: {builtin:?}, index: {index}, legal: {legal:?} }};"
            ));
            let binding = if read.contains(&index) { format!("let value_{index} = ") } else { String::new() };
            function.line(format!("{binding}parameter_{index}.constant(arguments)?;"));
        }
        function.line(lines.concat() + "Ok(())");
        Some(format!("{name}(arguments)"))
    }
}

impl Rule<'_, '_> {
    fn position(&self, variable: VariableId) -> usize {
        self.arguments
            .iter()
            .position(|argument| matches!(argument, Matched::Variable(id) if *id == variable))
            .unwrap_or(0)
    }

    fn value(&mut self, index: usize) -> String {
        self.read.insert(index);
        format!("value_{index}")
    }

    fn refusal(&mut self, index: usize) -> String {
        format!("parameter_{index}.refuse({})", self.value(index))
    }

    fn refuse_if(&mut self, condition: &str, error: &str) {
        self.lines.push(format!("if {condition} {{ return Err({error}); }}"));
    }

    /// A call of a block whose parameters are `variables`, and the first argument that it reads.
    fn call(&mut self, code: &Pure, variables: &[VariableId]) -> (String, Option<usize>) {
        let positions: Vec<_> = variables.iter().map(|&variable| self.position(variable)).collect();
        let read: Vec<_> =
            (0..positions.len()).filter(|&index| code.reads(index)).map(|index| positions[index]).collect();
        self.read.extend(&read);
        let name = format!("{}_code_{}", self.name, self.lines.len());
        (
            self.emitter.call(self.scope, &name, code, |index| format!("value_{}", positions[index])),
            read.into_iter().min(),
        )
    }

    /// Checks one constant by itself.
    fn argument(&mut self, index: usize, parameter: &CType) {
        let isa = self.emitter.isa;
        match &self.arguments[index] {
            Matched::Literal { value, ty } => {
                let bits = ty.width().bits().min(64);
                let pattern = *value as u64 & Bits::low(bits);
                let expected = if parameter.is_signed { Bits::sign_extend(pattern, bits) } else { pattern as i64 };
                let error = self.refusal(index);
                self.refuse_if(&format!("value_{index} != {expected}"), &error);
            }
            Matched::Variable(id) => {
                for ty in self.pattern.operand_types(*id, &isa.instructions) {
                    let value = self.value(index);
                    self.lines.push(format!("parameter_{index}.holds({value}, &{})?;", self.emitter.type_path(ty)));
                }
                if let VariableKind::Constant { predicate: Some(predicate), .. } = &self.pattern.variables[*id].kind {
                    let (call, error) = (self.call(predicate, &[*id]).0, self.refusal(index));
                    self.refuse_if(&self.emitter.fails(&call, predicate), &error);
                }
            }
            _ => {}
        }
    }

    /// Checks what only the whole instruction can: computed immediates, its condition, and narrower instructions.
    fn instruction(&mut self, id: InstructionId, inputs: &[Produced], first: usize) {
        let isa = self.emitter.isa;
        let instruction = &isa.instructions[id];
        let is_restricted = instruction.condition.is_some() || !instruction.narrower.is_empty();
        let mut known = vec!["None".to_owned(); instruction.operands.len()];
        let mut blamed = Vec::new();
        for (input, port) in inputs.iter().zip(&instruction.inputs) {
            let ty = instruction.operands[port.operand].ty;
            let value = match input {
                Produced::Computed { code, arguments } => {
                    let (call, read) = self.call(code, arguments);
                    let (index, local) = (read.unwrap_or(first), format!("computed_{}", self.lines.len()));
                    let error = self.refusal(index);
                    let call = if self.emitter.can_trap(code) { format!("{call}.ok_or({error})?") } else { call };
                    self.lines.push(format!(
                        "let {local} = {};",
                        widened(&call, code.width(), isa.operands.types[ty].min < 0)
                    ));
                    self.refuse_if(&format!("!{}.accepts({local})", self.emitter.type_path(ty)), &error);
                    blamed.push(index);
                    local
                }
                Produced::Variable(variable) if is_restricted && isa.operands.types[ty].class().is_none() => {
                    blamed.push(self.position(*variable));
                    self.value(self.position(*variable))
                }
                Produced::Literal(value) => value.to_string(),
                Produced::Register(register) => isa.operands.registers[*register].number.to_string(),
                _ => continue,
            };
            known[port.operand] = format!("Some({value})");
        }
        if let Some(index) = blamed.into_iter().min().filter(|_| is_restricted) {
            let description = self.emitter.description_path(id, None);
            self.lines.push(format!("parameter_{index}.encodes(&tables::ISA, {description}, &[{}])?;", commas(known)));
        }
    }
}
