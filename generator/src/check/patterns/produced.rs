//! Checks the side of a pattern that is produced against the instructions that it names.

use isakit_dsl::{Record, Report, Value};

use super::Reader;
use super::tree::Tree;
use crate::check::context::Fault;
use crate::check::fields::Fields;
use crate::check::instructions::is_pseudo;
use crate::check::words::{Outcome, Words};
use crate::code::{Expect, Parameter};
use crate::model::{
    Instruction, InstructionId, Matched, Operand, Port, Produced, Root, ValueType, Variable, VariableId, VariableKind,
    prose,
};

/// An input of an instruction, as messages name it.
#[derive(Clone, Copy)]
struct Input<'c> {
    instruction: &'c Instruction,
    operand: &'c Operand,
}

impl std::fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`${}` of `{}`", self.operand.name, self.instruction.name)
    }
}

/// A tree with its casts taken off. Its type follows from the operand that it fills.
fn uncast<'t, 'a>(tree: &'t Tree<'a>) -> &'t Tree<'a> {
    match tree {
        Tree::Apply { operator, args, .. } if operator.is_a("ValueType") && args.len() == 1 => uncast(&args[0]),
        _ => tree,
    }
}

impl<'c, 'a> Reader<'c, 'a> {
    /// Makes a constant of each variable that the source leaves open and the result puts in an immediate.
    pub(super) fn find_constants(&mut self, tree: &Tree<'a>) {
        let Tree::Apply { operator, args, .. } = uncast(tree) else { return };
        let instruction = self.instructions.ids.get(operator).map(|&id| &self.instructions.all[id]);
        for (index, arg) in args.iter().enumerate() {
            let operand =
                instruction.and_then(|instruction| Some(&instruction.operands[instruction.inputs.get(index)?.operand]));
            let is_immediate = operator.is_a("SDNodeXForm")
                || operand.is_some_and(|operand| self.table.get(operand.ty).class().is_none());
            if let Tree::Leaf { name: Some(name), .. } = uncast(arg)
                && let Some(variable) =
                    self.variables.iter_mut().find(|variable| is_immediate && variable.name == *name)
                && matches!((&variable.kind, variable.ty), (VariableKind::Value(None), ValueType::Int(width)) if width.bits() <= 64)
            {
                variable.kind = VariableKind::Constant { operand: None, predicate: None };
            }
            self.find_constants(arg);
        }
    }

    /// The whole result, whose outputs must hold the `results` of `from`.
    pub(super) fn result(
        &mut self,
        from: &Matched,
        tree: &Tree<'a>,
        results: &[ValueType],
        report: &mut Report,
    ) -> Result<(Root, Produced), Fault> {
        let (operator, args) = match uncast(tree) {
            Tree::Apply { operator, args, .. } if operator.is_a("Instruction") => (*operator, args),
            _ => return Err(self.error("the result of a Pat must be an instruction")),
        };
        let is_branch = self.is_rooted_in(from, "IsakitBranchNode");
        let (id, instruction) = self.instruction(operator, is_branch)?;
        let mut results = if is_branch { Vec::new() } else { results.to_vec() };
        let root = match self.is_rooted_in(from, "IsakitAdvancingNode") {
            true => Root::Advance { output: self.advanced_output(from, instruction, args)? },
            false if is_branch => self.check_target(from, instruction, args).map(|()| Root::Branch)?,
            false => Root::Plain,
        };
        if let Root::Advance { output } = root {
            results.insert(output.min(results.len()), self.cx.target.word_type());
        }
        if instruction.outputs.len() != results.len() {
            let (gives, has) =
                (prose::count(results.len(), "result"), prose::count(instruction.outputs.len(), "output"));
            return Err(self.error(format!(
                "types disagree: what this Pat matches has {gives}, and `{}` has {has}",
                instruction.name
            )));
        }
        for (port, &ty) in instruction.outputs.iter().zip(&results) {
            let own = self.table.get(instruction.operands[port.operand].ty);
            if let Some(class) = own.class() {
                self.check_holds(&format!("the result for `${}`", port.name), &own.name, class, ty)?;
            }
        }
        Ok((root, self.apply(id, args, report)?))
    }

    fn is_rooted_in(&self, from: &Matched, class: &str) -> bool {
        matches!(from, Matched::Node { name, .. } if self.cx.records.def(name).is_some_and(|node| node.is_a(class)))
    }

    /// The operand of an instruction that is given the variable which the root has `back` places before its last.
    fn operand_for(&self, from: &Matched, back: usize, instruction: &Instruction, args: &[Tree<'a>]) -> Option<usize> {
        let Matched::Node { operands, .. } = from else { return None };
        let Matched::Variable(id) = operands.iter().rev().nth(back)? else { return None };
        let is_own =
            |arg| matches!(uncast(arg), Tree::Leaf { name: Some(name), .. } if *name == self.variables[*id].name);
        args.iter().zip(&instruction.inputs).find(|(arg, _)| is_own(arg)).map(|(_, port)| port.operand)
    }

    /// The position of the output that takes the new address.
    fn advanced_output(&self, from: &Matched, instruction: &Instruction, args: &[Tree<'a>]) -> Result<usize, Fault> {
        let operand = self.operand_for(from, 1, instruction, args);
        let is_tied = |port: &&Port| instruction.inputs.iter().any(|input| input.operand == port.operand);
        let is_only = instruction.outputs.iter().filter(is_tied).count() == 1;
        instruction.outputs.iter().position(|port| is_only && Some(port.operand) == operand).ok_or_else(|| {
            let name = &instruction.name;
            self.error(format!("the address of this Pat must be a register, and fill the one tied operand of `{name}`"))
        })
    }

    fn check_target(&self, from: &Matched, instruction: &Instruction, args: &[Tree<'a>]) -> Result<(), Fault> {
        let targets: Vec<_> =
            (0..instruction.operands.len()).filter(|&at| self.is_target(&instruction.operands[at])).collect();
        match self.operand_for(from, 0, instruction, args) {
            Some(operand) if targets == [operand] => Ok(()),
            _ => Err(self.error(format!(
                "the target of a `brcond` must be `bb:$name`, and fill the one PC-relative operand of `{}`",
                instruction.name
            ))),
        }
    }

    fn is_target(&self, operand: &Operand) -> bool {
        self.table.get(operand.ty).immediate().is_some_and(|immediate| immediate.pc_relative)
    }

    fn instruction(&self, record: Record<'a>, may_branch: bool) -> Result<(InstructionId, &'c Instruction), Fault> {
        if is_pseudo(record) {
            return Err(
                self.error(format!("`{}` has no encoding of its own, so a Pat cannot select it", record.name()))
            );
        }
        let id = *self.instructions.ids.get(&record).ok_or(Fault::Reported)?;
        let instruction = &self.instructions.all[id];
        let is_branch =
            instruction.flags.is_branch == Some(true) || instruction.operands.iter().any(|it| self.is_target(it));
        if is_branch && !may_branch {
            return Err(self.error(format!("`{}` is a branch, so it can only stand for a `brcond`", instruction.name)));
        }
        Ok((id, instruction))
    }

    fn apply(&mut self, id: InstructionId, args: &[Tree<'a>], report: &mut Report) -> Result<Produced, Fault> {
        let instruction = &self.instructions.all[id];
        let mut inputs = Vec::new();
        let omitted = |index: usize| {
            let port = instruction.inputs.get(index).filter(|_| index + 1 == instruction.inputs.len())?;
            self.table.get(instruction.operands[port.operand].ty).immediate()?.omission
        };
        let last = omitted(args.len()).map(|omission| Produced::Literal(omission.value));
        self.arity(self.instructions.records[id], instruction.inputs.len() - usize::from(last.is_some()), args)?;
        for (arg, port) in args.iter().zip(&instruction.inputs) {
            let (arg, input) = (uncast(arg), Input { instruction, operand: &instruction.operands[port.operand] });
            inputs.push(self.input(arg, input, report).map_err(|fault| self.at(arg.place(), fault))?);
        }
        inputs.extend(last);
        self.check_encodable(instruction, &inputs)?;
        Ok(Produced::Instruction { id, inputs })
    }

    /// Refuses fixed operands that the instruction's condition, or a narrower instruction, rules out.
    fn check_encodable(&self, instruction: &'c Instruction, inputs: &[Produced]) -> Result<(), Fault> {
        let narrower = instruction.narrower.iter().map(|&id| &self.instructions.all[id]);
        let mut words = Words::own(&self.table.model, &self.cx.functions, instruction, narrower);
        let start = &mut words.start;
        for (input, port) in inputs.iter().zip(&instruction.inputs) {
            let operand = &instruction.operands[port.operand];
            let value = match input {
                Produced::Literal(value) => *value,
                Produced::Register(register) => self.table.model.registers[*register].number,
                _ => continue,
            };
            start.known |= operand.mask();
            start.word |= operand.deposit(self.table.get(operand.ty).field_of(value, &self.cx.functions).unwrap_or(0));
        }
        if start.known != instruction.fixed && words.find() == Outcome::Impossible {
            let why = "they break its `Condition`, or make a narrower instruction's word";
            return Err(self.error(format!("`{}` cannot take the fixed operands of this Pat: {why}", instruction.name)));
        }
        Ok(())
    }

    fn misfit(&self, subject: &str, what: &str, input: Input<'_>) -> Fault {
        let ty = self.table.get(input.operand.ty);
        self.error(format!("types disagree: {subject} is {what}, and {input} is a `{}`: {}", ty.name, ty.legal))
    }

    fn input(&mut self, tree: &Tree<'a>, input: Input<'c>, report: &mut Report) -> Result<Produced, Fault> {
        let (operator, args) = match tree {
            Tree::Leaf { value, name: Some(name), .. } => return self.variable(*value, name, input, report),
            Tree::Leaf { value: Value::Record(record), name: None, .. } if record.is_a("Expr") => (*record, &[][..]),
            Tree::Leaf { value, name: None, .. } => return self.fixed(*value, input),
            Tree::Apply { operator, args, .. } => (*operator, args.as_slice()),
        };
        if operator.is_a("Expr") {
            self.arity(operator, 0, args)?;
            let arguments = Variable::constants(&self.variables).collect();
            return self.computed(operator, "Body", &self.parameters(), arguments, input, report);
        }
        if operator.is_a("SDNodeXForm") {
            self.arity(operator, 1, args)?;
            let Tree::Leaf { name: Some(name), .. } = uncast(&args[0]) else {
                return Err(self.error(format!("`{}` takes a matched constant, by its name", operator.name())));
            };
            let id = self.bound(name).map_err(|fault| self.at(uncast(&args[0]).place(), fault))?;
            return self.transformed(operator, operator, id, input, report);
        }
        if !operator.is_a("Instruction") {
            return Err(self
                .error(format!("`{}` is not an instruction, so it cannot stand in a Pat's result", operator.name())));
        }
        let (id, inner) = self.instruction(operator, false)?;
        match &inner.outputs[..] {
            [output] if self.table.are_akin(inner.operands[output.operand].ty, input.operand.ty) => {
                self.apply(id, args, report)
            }
            [output] => {
                let what = format!("a `{}`", self.table.get(inner.operands[output.operand].ty).name);
                Err(self.misfit(&format!("the output of `{}`", inner.name), &what, input))
            }
            outputs => Err(self.error(format!(
                "`{}` has {}, so it cannot fill {input}",
                inner.name,
                prose::count(outputs.len(), "output")
            ))),
        }
    }

    fn bound(&mut self, name: &str) -> Result<VariableId, Fault> {
        let Some(id) = self.variable_named(name) else {
            let error = self
                .cx
                .places
                .error(self.record, format!("`${name}` is in the result of this Pat, and not in what it matches"));
            return Err(error.suggest(name, self.variables.iter().map(|variable| variable.name.as_str())).into());
        };
        self.used.insert(id);
        Ok(id)
    }

    fn variable(
        &mut self,
        leaf: Value<'a>,
        name: &str,
        input: Input<'c>,
        report: &mut Report,
    ) -> Result<Produced, Fault> {
        let id = self.bound(name)?;
        if let Some(leaf) = leaf.as_record()
            && let Some(transform) =
                leaf.record("OperandTransform").filter(|xform| !xform.text("XFormFunction").trim().is_empty())
        {
            return self.transformed(transform, leaf, id, input, report);
        }
        let (subject, variable, ty) = (format!("`${name}`"), &self.variables[id], self.table.get(input.operand.ty));
        match (&variable.kind, ty.class()) {
            (VariableKind::Constant { .. }, None) => {}
            (VariableKind::Constant { .. }, Some(_)) => return Err(self.misfit(&subject, "a constant", input)),
            (VariableKind::Value(_), None) => return Err(self.misfit(&subject, "a register", input)),
            (VariableKind::Value(Some(own)), _) if !self.table.are_akin(*own, input.operand.ty) => {
                return Err(self.misfit(&subject, &format!("a `{}`", self.table.get(*own).name), input));
            }
            (VariableKind::Value(_), Some(class)) => self.check_holds(&subject, &ty.name, class, variable.ty)?,
        }
        Ok(Produced::Variable(id))
    }

    fn fixed(&self, value: Value<'a>, input: Input<'c>) -> Result<Produced, Fault> {
        let ty = self.table.get(input.operand.ty);
        let number = match value {
            Value::Record(record) => self.table.value_named(record, input.operand.ty),
            _ => value.as_int().filter(|_| ty.class().is_none()),
        };
        let Some(number) = number.filter(|&number| ty.field_of(number, &self.cx.functions).is_some()) else {
            return Err(self.error(format!("`{value}` cannot fill {input}, which is a `{}`: {}", ty.name, ty.legal)));
        };
        let register = value.as_record().and_then(|record| self.table.registers.get(&record));
        Ok(register.map_or(Produced::Literal(number), |&register| Produced::Register(register)))
    }

    /// Applies an `SDNodeXForm`, whose `Imm` is as wide as `leaf`.
    fn transformed(
        &self,
        transform: Record<'a>,
        leaf: Record<'a>,
        id: VariableId,
        input: Input<'c>,
        report: &mut Report,
    ) -> Result<Produced, Fault> {
        let variable = &self.variables[id];
        if matches!(variable.kind, VariableKind::Value(_)) {
            return Err(self.error(format!(
                "`{}` takes a constant, and `${}` is a register",
                transform.name(),
                variable.name
            )));
        }
        self.computed(transform, "XFormFunction", &self.leaf_parameter(leaf, variable.ty), vec![id], input, report)
    }

    fn computed(
        &self,
        record: Record<'a>,
        field: &'static str,
        parameters: &[Parameter],
        arguments: Vec<VariableId>,
        input: Input<'c>,
        report: &mut Report,
    ) -> Result<Produced, Fault> {
        let subject = if record.is_anonymous() { "the code block".to_owned() } else { format!("`{}`", record.name()) };
        if self.table.get(input.operand.ty).class().is_some() {
            return Err(self.misfit(&subject, "a constant", input));
        }
        match self.cx.pure(record, field, parameters, Expect::Any { default: self.cx.target.word }, report)? {
            Some(code) if code.width().bits() <= 64 => Ok(Produced::Computed { code, arguments }),
            Some(_) => Err(self.error(format!("{subject} gives more than 64 bits for {input}"))),
            None => Err(self.error(format!("{subject} is empty, and must give a value for {input}"))),
        }
    }
}
