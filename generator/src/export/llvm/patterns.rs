//! The Pats, with the types and the leaves that LLVM's selector wants.

use std::collections::BTreeSet;

use isakit_dsl::Severity;
use serde::Serialize;

use super::constants::Constants;
use super::intrinsics::{effects, is_immediate, widened};
use super::{Exporter, Record, names};
use crate::export::formula::Formula;
use crate::export::placement::{Freedom, Placement};
use crate::export::riscv::Bank;
use crate::export::rule::{self, Rule, Source};
use crate::model::{
    Bits, Effects, InstructionId, Matched, OperandType, Pattern, ValueType, VariableId, VariableKind, prose,
};

/// The nodes that RISC-V's backend expands before selection, unless it is told that they are legal.
const EXPANDED: &str = "abs bitreverse bswap ctlz ctpop cttz fshl fshr rotl rotr saddsat select sext_inreg smax smin ssubsat \
    uaddsat umax umin usubsat";
/// Those that it expands without the M extension.
const OF_M: &str = "mul mulhs mulhu sdiv srem udiv urem";

/// One that some Pat selects whatever its operands are.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct LegalNode {
    opcode: String,
    r#type: String,
}

fn opcode(node: &str) -> String {
    node.replace("sext_", "sign_extend_").to_ascii_uppercase()
}

fn nodes(matched: &Matched) -> Vec<&Matched> {
    let (Matched::Node { operands, .. } | Matched::Intrinsic { operands, .. }) = matched else { return vec![matched] };
    std::iter::once(matched).chain(operands.iter().flat_map(nodes)).collect()
}

fn legal_node(pattern: &Pattern) -> Option<LegalNode> {
    let Matched::Node { name, result, operands, .. } = &pattern.from else { return None };
    let narrow = operands.iter().find_map(|operand| if let Matched::Type(ty) = operand { Some(*ty) } else { None });
    let is_open = operands.iter().all(|operand| matches!(operand, Matched::Variable(_) | Matched::Type(_)))
        && pattern.variables.len() + usize::from(narrow.is_some()) == operands.len()
        && pattern.constants().next().is_none();
    let is_expanded = EXPANDED.split_whitespace().chain(OF_M.split(' ')).any(|node| node == name);
    (is_open && is_expanded).then_some(LegalNode { opcode: opcode(name), r#type: narrow.or(*result)?.to_string() })
}

impl<'a> Exporter<'a, '_> {
    /// Gives those that LLVM can express.
    pub(super) fn patterns(&mut self) -> Vec<&'a Pattern> {
        let mut selected = Vec::new();
        for pattern in self.scope.patterns() {
            match self.pattern(pattern) {
                Ok(record) => {
                    self.output.patterns.push(record.from(&pattern.place));
                    self.output.legal_nodes.extend(legal_node(pattern));
                    selected.push(pattern);
                }
                Err(why) => {
                    let text = pattern.source_text(self.isa);
                    self.omit(&pattern.place, format!("the Pat for `{text}` is left out: {why}"));
                }
            }
        }
        for pattern in selected.iter().filter(|_| self.names.target.is_riscv).collect::<Vec<_>>() {
            let names = nodes(&pattern.from)
                .into_iter()
                .filter_map(|it| if let Matched::Node { name, .. } = it { Some(name) } else { None });
            let is_legal = |name: &str| self.output.legal_nodes.iter().any(|legal| legal.opcode == opcode(name));
            let lost: BTreeSet<_> =
                names.filter(|name| EXPANDED.split_whitespace().any(|it| it == *name) && !is_legal(name)).collect();
            if !lost.is_empty() {
                let message = format!(
                    "in LLVM this Pat matches only where another extension keeps {} from being expanded",
                    prose::names(lost, "and")
                );
                self.remark(Severity::Note, &pattern.place, message);
            }
        }
        selected
    }

    /// An error says why LLVM cannot express it.
    fn pattern(&mut self, pattern: &'a Pattern) -> Result<Record, String> {
        self.check_types(pattern)?;
        let isa = self.isa;
        let formula = Formula::new(isa);
        let constants = Constants::new(&formula, pattern);
        let mut rule = Rule::new(&formula, pattern, &|id, ty| constants.value(id, ty));
        let apart = self.restrict(&formula, &mut rule)?;
        if rule.checks.iter().any(|check| check.holds.is_false()) {
            return Err(formula.caveat().unwrap_or_else(|| "no constants suit it".to_owned()));
        }
        let ids: Vec<_> = pattern.to.instructions().into_iter().map(|(id, _)| id).collect();
        let mut demanded = self.effects_of(&pattern.from);
        let own = ids.iter().rev().copied().find(|&id| self.scope.has(id));
        for flags in ids.iter().map(|&id| isa.instructions[id].flags) {
            demanded.may_load &= flags.may_load != Some(true);
            demanded.may_store &= flags.may_store != Some(true);
            demanded.may_touch_state &= flags.has_side_effects != Some(true) || own.is_some();
        }
        if own.is_none() && (demanded.may_load || demanded.may_store || demanded.may_touch_state) {
            return Err("its intrinsic may do more than LLVM's own instructions in it do".to_owned());
        }

        let names = names::locals(
            pattern.variables.iter().map(|variable| if variable.name.is_empty() { "any" } else { &variable.name }),
        );
        let mut writing = Writing { pattern, names, leaves: Vec::new(), used: BTreeSet::new(), names_root: false };
        for id in pattern.variables.indices() {
            let leaf = match pattern.variables[id].kind {
                VariableKind::Value(_) => widened(isa, pattern.variables[id].ty).to_string(),
                VariableKind::Constant { .. } => self.leaf(&constants, &rule, id, self.is_target_constant(pattern, id)),
            };
            writing.leaves.push(leaf);
        }
        let to = self.produced(&mut writing, &constants, &rule, &ids, rule.steps.len() - 1)?;
        let root = if writing.names_root { ":$_root" } else { "" };
        let from = match constants.joint_predicate(&rule) {
            None => self.matched(&pattern.from, root, &|id| writing.leaf(id)),
            Some(code) => {
                let parameter = |id: VariableId| format!("node:${}", writing.names[id.index()]);
                let list = |each: &dyn Fn(VariableId) -> String| {
                    pattern.variables.indices().map(each).collect::<Vec<_>>().join(", ")
                };
                let (parameters, body) = (list(&parameter), self.matched(&pattern.from, "", &parameter));
                let mut fragment = Record::new(format!("PatFrag<(ops {parameters}), {body}, {code}>"));
                fragment.set("PredicateCodeUsesOperands", 1);
                format!("({}{root} {})", self.piece("fragment", fragment), list(&|id| writing.leaf(id)))
            }
        };
        if let Some(caveat) = formula.caveat() {
            self.omit(&pattern.place, format!("this Pat may match less: {caveat}"));
        }
        for (step, &id) in ids.iter().enumerate() {
            let (demands, extra) =
                (self.demands.entry(id).or_default(), if own == Some(id) { demanded } else { Effects::default() });
            demands.early_clobber |= apart.contains(&step);
            demands.effects.may_load |= extra.may_load;
            demands.effects.may_store |= extra.may_store;
            demands.effects.may_touch_state |= extra.may_touch_state;
        }
        let mut record = Record::new(format!(": Pat<{from},\n          {to}>"));
        record.set("Predicates", self.names.predicates(self.scope, ids.iter().map(|&id| (id, &isa.instructions[id]))));
        record.body.extend(
            (pattern.added_complexity != 0).then(|| format!("let AddedComplexity = {};", pattern.added_complexity)),
        );
        Ok(record)
    }

    fn check_types(&self, pattern: &Pattern) -> Result<(), String> {
        let (isa, is_call) = (self.isa, pattern.bare_call().is_some());
        for node in nodes(&pattern.from) {
            let types: Vec<ValueType> = match node {
                Matched::Node { result, .. } => result.iter().copied().collect(),
                Matched::Intrinsic { id, .. } if !self.names.intrinsics.contains_key(id) => {
                    return Err("so is its intrinsic".to_owned());
                }
                Matched::Intrinsic { id, operands } => {
                    let is_value = |it: &Matched| {
                        !matches!(it, Matched::Literal { .. })
                            && !matches!(it, Matched::Variable(id) if pattern.constants().any(|own| own == *id))
                    };
                    if operands.iter().enumerate().any(|(index, it)| is_value(it) && is_immediate(isa, *id, index)) {
                        return Err("it wants a register for an `ImmArg`".to_owned());
                    }
                    isa.intrinsics[*id].results.iter().filter_map(|ty| ty.value).collect()
                }
                Matched::Variable(id) => vec![pattern.variables[*id].ty],
                Matched::Literal { ty, .. } => vec![*ty],
                Matched::Type(_) => Vec::new(),
            };
            let mut types = types.into_iter().map(|ty| if is_call { widened(isa, ty) } else { ty });
            if let Some(ty) = types.find(|&ty| matches!(ty, ValueType::Int(_)) && ty != isa.target.word_type()) {
                return Err(format!("LLVM's selector has no {ty} on this target, so it needs C++ to lower one"));
            }
        }
        let operands = pattern.to.instructions().into_iter().flat_map(|(id, _)| &isa.instructions[id].operands);
        let is_unallocated = |ty: &&OperandType| {
            ty.class().is_some_and(|class| {
                self.names.target.is_riscv && matches!(Bank::of(isa, class.file), None | Some(Bank::Pair))
            })
        };
        match operands.map(|operand| &isa.operands.types[operand.ty]).find(is_unallocated) {
            Some(ty) => Err(format!("LLVM needs C++ to put a value in a `{}`", ty.name)),
            None => Ok(()),
        }
    }

    /// Adds its instructions' restrictions to a rule. Gives the steps whose outputs must keep apart from their inputs.
    pub(super) fn restrict<'f>(&self, formula: &'f Formula<'f>, rule: &mut Rule<'f>) -> Result<Vec<usize>, String> {
        let (isa, mut apart, mut checks) = (formula.isa, Vec::new(), Vec::new());
        for (index, step) in rule.steps.iter().enumerate() {
            let (placement, instruction) = (Placement::new(formula, step), step.instruction);
            if !self.scope.all && !self.scope.is_custom(instruction) && !placement.involved.is_empty() {
                continue;
            }
            let Some((freedom, values)) = placement.freedom(|operand| rule::members(isa, instruction, operand)) else {
                return Err(format!(
                    "the register allocator could choose registers that `{}` refuses, unless a class excludes them",
                    instruction.name
                ));
            };
            apart.extend((freedom == Freedom::Apart).then_some(index));
            checks.extend(formula.restrictions(instruction, &values));
        }
        checks.into_iter().for_each(|check| rule.demand(check.holds, check.message));
        Ok(apart)
    }

    fn effects_of(&self, matched: &Matched) -> Effects {
        let each = nodes(matched).into_iter().map(|node| match node {
            Matched::Intrinsic { id, .. } => effects(self.isa, *id),
            Matched::Node { name, result, .. } => {
                Effects { may_load: name.contains("load"), may_store: result.is_none(), may_touch_state: false }
            }
            _ => Effects::default(),
        });
        each.fold(Effects::default(), |all, one| Effects {
            may_load: all.may_load || one.may_load,
            may_store: all.may_store || one.may_store,
            may_touch_state: all.may_touch_state || one.may_touch_state,
        })
    }

    fn is_target_constant(&self, pattern: &Pattern, variable: VariableId) -> bool {
        nodes(&pattern.from).into_iter().any(|node| {
            let Matched::Intrinsic { id, operands } = node else { return false };
            let is_own = |operand: &Matched| matches!(operand, Matched::Variable(own) if *own == variable);
            operands.iter().enumerate().any(|(index, operand)| is_own(operand) && is_immediate(self.isa, *id, index))
        })
    }

    /// `name` goes after the operator.
    fn matched(&self, matched: &Matched, name: &str, leaf: &dyn Fn(VariableId) -> String) -> String {
        let list =
            |operands: Vec<String>| operands.iter().map(|operand| format!(" {operand}")).collect::<Vec<_>>().join(",");
        match matched {
            Matched::Node { name: node, result, operands, .. } => {
                let dag =
                    format!("({node}{name}{})", list(operands.iter().map(|it| self.matched(it, "", leaf)).collect()));
                result.map_or(dag.clone(), |ty| format!("({ty} {dag})"))
            }
            Matched::Intrinsic { id, operands } => {
                let builtin = self.isa.builtins.iter().find(|builtin| builtin.intrinsic == *id);
                let operands = operands.iter().enumerate().map(|(index, operand)| {
                    match (operand, builtin.map(|it| &it.parameters[index])) {
                        (Matched::Literal { value, .. }, Some(ty)) if !ty.is_signed && rule::bits_of(ty) < 32 => {
                            format!("({} {})", self.isa.target.word_type(), rule::converted(*value, ty))
                        }
                        _ => self.matched(operand, "", leaf),
                    }
                });
                format!("(int_{}{name}{})", self.names.intrinsics[id], list(operands.collect()))
            }
            Matched::Variable(id) => leaf(*id),
            Matched::Literal { value, ty } => {
                format!("({} {})", widened(self.isa, *ty), Bits::sign_extend(*value as u64, ty.width().bits()))
            }
            Matched::Type(ty) => ty.to_string(),
        }
    }

    /// `ids` has the instruction of each step.
    fn produced<'f>(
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
    /// These two have an entry for each variable.
    names: Vec<String>,
    pub leaves: Vec<String>,
    /// The variables that its result names.
    used: BTreeSet<VariableId>,
    /// Its result names all that it matches, as `$_root`.
    pub names_root: bool,
}

impl Writing<'_> {
    /// The name of a variable, for the result.
    pub fn name(&mut self, id: VariableId) -> String {
        self.used.insert(id);
        self.names[id.index()].clone()
    }

    /// TableGen refuses a name that is used only once.
    fn leaf(&self, id: VariableId) -> String {
        let occurrences =
            nodes(&self.pattern.from).into_iter().filter(|it| matches!(it, Matched::Variable(own) if *own == id));
        match (&self.leaves[id.index()], &self.pattern.variables[id].kind) {
            (leaf, _) if self.used.contains(&id) || occurrences.count() > 1 => {
                format!("{leaf}:${}", self.names[id.index()])
            }
            (ty, VariableKind::Value(_)) => format!("({ty} srcvalue)"),
            (leaf, VariableKind::Constant { .. }) => format!("({leaf})"),
        }
    }
}
