//! For each pattern, the function from the constants that it has matched to the immediates of its result.

use std::collections::BTreeSet;

use codegen::Scope;

use crate::code::Pure;
use crate::model::{Bits, InstructionId, OperandTypeId, Pattern, Produced, VariableId, VariableKind};
use crate::rust::calls::widened;
use crate::rust::{Emitter, commas, tidy};

fn has_function(pattern: &Pattern) -> bool {
    let mut inputs = pattern.to.instructions().into_iter().flat_map(|(_, inputs)| inputs);
    pattern.constants().next().is_some() || pattern.condition.is_some() || inputs.any(|it| pattern.is_immediate(it))
}

struct Writer<'e, 's> {
    emitter: &'e Emitter<'e>,
    scope: &'s mut Scope,
    pattern: &'e Pattern,
    name: String,
    lines: Vec<String>,
    read: BTreeSet<VariableId>,
    immediates: Vec<String>,
}

impl Emitter<'_> {
    /// An `Option<[i64; N]>`, from the `i64` of each of the pattern's constants, extended with its sign.
    /// `path` leads to the selector's module.
    pub(in crate::rust) fn immediates_call(
        &self,
        rule: usize,
        path: &str,
        constants: impl Iterator<Item = String>,
    ) -> String {
        match has_function(&self.isa.patterns[rule]) {
            true => format!("{path}immediates_{rule}([{}])", commas(constants)),
            false => "Some([])".to_owned(),
        }
    }

    /// ```text
    /// pub fn immediates_7([constant_1]: [i64; 1]) -> Option<[i64; 1]> {
    ///     operands::SIMM12.accepts(constant_1).then_some(())?;
    ///     Some([constant_1])
    /// }
    /// ```
    pub(super) fn immediates(&self, scope: &mut Scope, rule: usize, pattern: &Pattern) {
        if !has_function(pattern) {
            return;
        }
        let name = format!("immediates_{rule}");
        let mut writer =
            Writer { emitter: self, scope, pattern, name, lines: vec![], read: BTreeSet::new(), immediates: vec![] };
        pattern.constants().for_each(|id| writer.leaf(id));
        if let Some(condition) = &pattern.condition {
            writer.require(condition, &pattern.constants().collect::<Vec<_>>());
        }
        pattern.to.instructions().into_iter().for_each(|(id, inputs)| writer.instruction(id, inputs));
        let Writer { name, lines, read, immediates, .. } = writer;
        let binding = |id| if read.contains(&id) { constant(id) } else { "_".to_owned() };
        let function = scope.new_fn(name).vis("pub").ret(format!("Option<[i64; {}]>", immediates.len()));
        function.doc(format!(
            "The immediates that the Pat at `{}` makes, if it takes these constants.",
            tidy::doc_text(&pattern.place.to_string())
        ));
        function.arg(
            format!("[{}]", commas(pattern.constants().map(binding))),
            format!("[i64; {}]", pattern.constants().count()),
        );
        function.line(format!("{}Some([{}])", lines.concat(), commas(immediates)));
    }
}

fn constant(id: VariableId) -> String {
    format!("constant_{}", id.index())
}

impl Writer<'_, '_> {
    fn refuse_if(&mut self, condition: &str) {
        self.lines.push(format!("if {condition} {{ return None; }}"));
    }

    /// A constant as an operand of this type reads it: with no sign, if it has no negative values.
    fn value(&mut self, id: VariableId, ty: OperandTypeId) -> String {
        self.read.insert(id);
        let is_unsigned = self.pattern.drops_sign_for(&self.emitter.isa.operands.types[ty]);
        match self.pattern.variables[id].ty.width().bits() {
            bits @ ..64 if is_unsigned => {
                format!("{} & {:#x}", constant(id), Bits::low(bits))
            }
            _ => constant(id),
        }
    }

    fn leaf(&mut self, id: VariableId) {
        for ty in self.pattern.operand_types(id, &self.emitter.isa.instructions) {
            let value = self.value(id, ty);
            self.refuse_if(&format!("!{}.accepts({value})", self.emitter.type_path(ty)));
        }
        if let VariableKind::Constant { predicate: Some(predicate), .. } = &self.pattern.variables[id].kind {
            self.require(predicate, &[id]);
        }
    }

    fn call(&mut self, code: &Pure, variables: &[VariableId]) -> String {
        self.read.extend((0..variables.len()).filter(|&index| code.reads(index)).map(|index| variables[index]));
        let name = format!("{}_code_{}", self.name, self.lines.len());
        self.emitter.call(self.scope, &name, code, |index| constant(variables[index]))
    }

    fn require(&mut self, condition: &Pure, variables: &[VariableId]) {
        let call = self.call(condition, variables);
        self.refuse_if(&self.emitter.fails(&call, condition));
    }

    fn instruction(&mut self, id: InstructionId, inputs: &[Produced]) {
        let (isa, immediates) = (self.emitter.isa, self.immediates.len());
        let instruction = &isa.instructions[id];
        let mut known = vec!["None".to_owned(); instruction.operands.len()];
        for (input, port) in inputs.iter().zip(&instruction.inputs) {
            let ty = instruction.operands[port.operand].ty;
            let value = match input {
                Produced::Computed { code, arguments } => {
                    let call = self.call(code, arguments) + if self.emitter.can_trap(code) { "?" } else { "" };
                    let (local, is_signed) = (format!("computed_{}", self.lines.len()), isa.operands.types[ty].min < 0);
                    self.lines.push(format!("let {local} = {};", widened(&call, code.width(), is_signed)));
                    self.refuse_if(&format!("!{}.accepts({local})", self.emitter.type_path(ty)));
                    local
                }
                Produced::Variable(variable) if self.pattern.is_immediate(input) => self.value(*variable, ty),
                Produced::Literal(value) => value.to_string(),
                Produced::Register(register) => isa.operands.registers[*register].number.to_string(),
                _ => continue,
            };
            known[port.operand] = format!("Some({value})");
            self.immediates.extend(self.pattern.is_immediate(input).then_some(value));
        }
        // With fixed operands alone, `check` has seen that it encodes.
        if self.immediates.len() > immediates && (instruction.condition.is_some() || !instruction.narrower.is_empty()) {
            let description = self.emitter.description_path(id, None);
            self.lines.push(format!("tables::ISA.encodes({description}, &[{}]).ok()?;", commas(known)));
        }
    }
}
