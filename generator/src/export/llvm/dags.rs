//! The two sides of a Pat as TableGen's dags.

use std::collections::BTreeSet;

use super::accesses::{self, Demand};
use super::constants::Constants;
use super::intrinsics::widened;
use super::{Exporter, Record, cxx, names};
use crate::export::rule::{self, Rule, Source};
use crate::model::{Bits, InstructionId, Matched, Pattern, Root, VariableId, VariableKind};

impl Exporter<'_, '_> {
    /// What a Pat matches, inside a fragment if there is a `predicate` on several of its constants.
    pub(super) fn source(&mut self, writing: &Writing<'_>, predicate: Option<String>) -> String {
        let pattern = writing.pattern;
        let root = if writing.names_root { ":$_root" } else { "" };
        match predicate {
            None if matches!(pattern.from, Matched::Variable(_)) => {
                format!(
                    "({} {})",
                    self.isa.target.word_type(),
                    self.matched(writing, &pattern.from, "", &|id| writing.leaf(id))
                )
            }
            None => self.matched(writing, &pattern.from, root, &|id| writing.leaf(id)),
            Some(code) => {
                let parameter = |id: VariableId| format!("node:${}", writing.names[id.index()]);
                let list = |each: &dyn Fn(VariableId) -> String| {
                    pattern.variables.indices().map(each).collect::<Vec<_>>().join(", ")
                };
                let (parameters, body) = (list(&parameter), self.matched(writing, &pattern.from, "", &parameter));
                let mut fragment = Record::new(format!("PatFrag<(ops {parameters}), {body}, {code}>"));
                fragment.set("PredicateCodeUsesOperands", 1);
                let word = self.isa.target.word_type();
                let typed = |id: VariableId| match pattern.variables[id].kind {
                    VariableKind::Value(_) => writing.leaf(id),
                    VariableKind::Constant { .. } => format!("({word} {})", writing.leaf(id)),
                };
                format!("({}{root} {})", self.piece("fragment", fragment), list(&typed))
            }
        }
    }

    /// `name` goes after the operator.
    fn matched(
        &mut self,
        writing: &Writing<'_>,
        matched: &Matched,
        name: &str,
        leaf: &dyn Fn(VariableId) -> String,
    ) -> String {
        let list =
            |operands: Vec<String>| operands.iter().map(|operand| format!(" {operand}")).collect::<Vec<_>>().join(",");
        match matched {
            Matched::Node { name: node, result, operands, .. } => {
                let size = accesses::size(self.isa, writing.pattern, matched);
                let node = match size.filter(|_| writing.accesses == Demand::AlignedAndSimple) {
                    Some(bytes) => self.aligned(node, operands.len(), bytes),
                    None => node.clone(),
                };
                let operands = operands.iter().map(|it| self.matched(writing, it, "", leaf));
                let dag = format!("({node}{name}{})", list(operands.collect()));
                let is_branch = writing.pattern.root == Root::Branch && std::ptr::eq(matched, &writing.pattern.from);
                result.filter(|_| !is_branch).map_or(dag.clone(), |ty| format!("({ty} {dag})"))
            }
            Matched::Intrinsic { id, operands } => {
                let builtin = self.isa.builtins.iter().find(|builtin| builtin.intrinsic == *id);
                let operands = operands.iter().enumerate().map(|(index, operand)| {
                    match (operand, builtin.map(|it| &it.parameters[index])) {
                        (Matched::Literal { value, .. }, Some(ty)) if !ty.is_signed && rule::bits_of(ty) < 32 => {
                            format!("({} {})", self.isa.target.word_type(), rule::converted(*value, ty))
                        }
                        _ => self.matched(writing, operand, "", leaf),
                    }
                });
                let operands = list(operands.collect());
                format!("(int_{}{name}{operands})", self.names.intrinsics[id])
            }
            Matched::Variable(id) => leaf(*id),
            Matched::Literal { value, ty } => {
                format!("({} {})", widened(self.isa, *ty), Bits::sign_extend(*value as u64, ty.width().bits()))
            }
            Matched::Type(ty) => ty.to_string(),
        }
    }

    /// The fragment for a load or a store that is aligned to its `bytes`, and neither volatile nor atomic.
    fn aligned(&mut self, node: &str, operands: usize, bytes: u32) -> String {
        let operands = ["node:$value", "node:$address"][2 - operands..].join(", ");
        let code = cxx::block(&[
            "auto *Access = cast<MemSDNode>(N);".to_owned(),
            format!("return Access->isSimple() && Access->getAlign() >= Align({bytes});"),
        ]);
        let fragment = Record::new(format!("PatFrag<(ops {operands}), ({node} {operands}), {code}>"));
        self.piece(&format!("{node}_align{bytes}"), fragment)
    }

    /// `ids` has the instruction of each step.
    pub(super) fn produced<'f>(
        &mut self,
        writing: &mut Writing<'_>,
        constants: &Constants<'f>,
        rule: &Rule<'f>,
        ids: &[InstructionId],
        index: usize,
    ) -> Result<String, String> {
        let (isa, step) = (self.isa, &rule.steps[index]);
        let mut inputs = Vec::new();
        for port in &step.instruction.inputs {
            let ty = &isa.operands.types[step.instruction.operands[port.operand].ty];
            let own_type = ty.class().map_or(isa.target.word_type(), |class| class.types[0]);
            inputs.push(match step.sources[port.operand] {
                Source::Variable(id) => format!(" ${}", writing.name(id)),
                Source::Step(inner) => {
                    format!(" ({own_type} {})", self.produced(writing, constants, rule, ids, inner)?)
                }
                Source::Register(id) => format!(" ({own_type} {})", self.register(&isa.operands.registers[id])),
                Source::Immediate(value) => format!(" {}", self.immediate_input(writing, constants, value, ty)?),
                Source::Nothing => continue,
            });
        }
        Ok(format!("({}{})", self.names.instruction(isa, ids[index]), inputs.join(",")))
    }
}

/// A Pat, as it is being written.
pub(super) struct Writing<'p> {
    pub pattern: &'p Pattern,
    accesses: Demand,
    /// These two have an entry for each variable.
    names: Vec<String>,
    pub leaves: Vec<String>,
    /// The variables that its result names.
    used: BTreeSet<VariableId>,
    /// Its result names all that it matches, as `$_root`.
    pub names_root: bool,
}

impl<'p> Writing<'p> {
    pub fn new(pattern: &'p Pattern, accesses: Demand) -> Self {
        let names = names::locals(
            pattern.variables.iter().map(|variable| if variable.name.is_empty() { "any" } else { &variable.name }),
        );
        Self { pattern, accesses, names, leaves: Vec::new(), used: BTreeSet::new(), names_root: false }
    }

    /// The name of a variable, for the result.
    pub fn name(&mut self, id: VariableId) -> String {
        self.used.insert(id);
        self.names[id.index()].clone()
    }

    /// TableGen refuses a name that is used only once.
    fn leaf(&self, id: VariableId) -> String {
        let occurrences =
            self.pattern.from.nodes().into_iter().filter(|it| matches!(it, Matched::Variable(own) if *own == id));
        match (&self.leaves[id.index()], &self.pattern.variables[id].kind) {
            (leaf, _) if self.used.contains(&id) || occurrences.count() > 1 => {
                format!("{leaf}:${}", self.names[id.index()])
            }
            (ty, VariableKind::Value(_)) => format!("({ty} srcvalue)"),
            (leaf, VariableKind::Constant { .. }) => format!("({leaf})"),
        }
    }
}
