//! The Pats, with the leaves that LLVM's selector wants, and what they demand of their instructions.

use super::accesses;
use super::constants::Constants;
use super::dags::Writing;
use super::intrinsics::{effects, is_immediate, widened};
use super::legality::legal_node;
use super::{Exporter, Record};
use crate::export::formula::Formula;
use crate::export::implicit::Implicit;
use crate::export::placement::{Choices, Placed, Placement};
use crate::export::rule::{self, Rule};
use crate::model::{Effects, InstructionId, Matched, Pattern, VariableId, VariableKind};

impl<'a> Exporter<'a, '_> {
    /// Gives those that LLVM can express.
    pub(super) fn patterns(&mut self) -> Vec<&'a Pattern> {
        let mut selected = Vec::new();
        for pattern in self.scope.patterns() {
            match self.pattern(pattern) {
                Ok(()) => {
                    let needs = self.needs(pattern.to.instructions().into_iter().map(|(id, _)| id), None);
                    self.output.legal_nodes.extend(legal_node(pattern, self.features.stems(&needs)));
                    selected.push(pattern);
                }
                Err(why) => {
                    let text = pattern.source_text(self.isa);
                    self.omit(&pattern.place, format!("the Pat for `{text}` is left out: {why}"));
                }
            }
        }
        if self.names.target.is_riscv {
            selected.iter().for_each(|pattern| self.note_expanded_nodes(pattern));
        }
        selected
    }

    /// An error says why LLVM cannot express it.
    fn pattern(&mut self, pattern: &'a Pattern) -> Result<(), String> {
        self.check_types(pattern)?;
        let isa = self.isa;
        let implicit = Implicit::of_patterns(isa, [pattern]);
        self.check_registers(pattern, &implicit)?;
        let accesses = accesses::demand(isa, pattern)?;
        let formula = Formula::new(isa);
        let constants = Constants::new(&formula, pattern);
        let mut rule = Rule::new(&formula, pattern, &|id, ty| constants.value(id, ty));
        let apart = self.restrict(&formula, &mut rule)?;
        if rule.checks.iter().any(|check| check.holds.is_false()) {
            return Err(formula.caveat().unwrap_or_else(|| "no constants suit it".to_owned()));
        }
        let ids: Vec<_> = pattern.to.instructions().into_iter().map(|(id, _)| id).collect();
        let own = ids.iter().rev().copied().find(|&id| self.scope.has(id));
        let demanded = self.demanded_effects(pattern, &ids, own)?;

        let mut writing = Writing::new(pattern, accesses);
        let joint = constants.joint_predicate(&rule);
        writing.is_joint = joint.is_some();
        for id in pattern.variables.indices() {
            let leaf = match pattern.variables[id].kind {
                VariableKind::Value(_) => self.value_leaf(widened(isa, pattern.variables[id].ty)),
                VariableKind::Constant { .. } if pattern.is_label(id) => "bb".to_owned(),
                VariableKind::Constant { .. } => match (&joint, self.is_target_constant(pattern, id)) {
                    (Some(_), is_target) => if is_target { "timm" } else { "imm" }.to_owned(),
                    (None, is_target) => self.leaf(&constants, &rule, id, is_target),
                },
            };
            writing.leaves.push(leaf);
        }
        let to = self.produced(&mut writing, &constants, &rule, &ids, rule.steps.len() - 1)?;
        let from = self.source(&writing, joint);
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
        let mut record = Record::of("", "Pat", &[from, to]);
        let complexity = pattern.added_complexity;
        record.scopes.extend((complexity != 0).then(|| format!("AddedComplexity = {complexity}")));
        let registers = self.reserve(&implicit);
        self.block(self.needs(ids, registers)).patterns.push(record);
        Ok(())
    }

    /// What the pattern may do and its instructions do not say, which `own`, the last that is exported, must then claim.
    fn demanded_effects(
        &self,
        pattern: &Pattern,
        ids: &[InstructionId],
        own: Option<InstructionId>,
    ) -> Result<Effects, String> {
        let mut demanded = self.effects_of(&pattern.from);
        for flags in ids.iter().map(|&id| self.isa.instructions[id].flags) {
            demanded.may_load &= flags.may_load != Some(true);
            demanded.may_store &= flags.may_store != Some(true);
            demanded.may_touch_state &= flags.has_side_effects != Some(true) || own.is_some();
        }
        if own.is_none() && (demanded.may_load || demanded.may_store || demanded.may_touch_state) {
            return Err("its intrinsic may do more than LLVM's own instructions in it do".to_owned());
        }
        Ok(demanded)
    }

    /// Adds its instructions' restrictions to a rule. Gives the steps whose outputs must keep apart from their inputs.
    pub(super) fn restrict<'f>(&self, formula: &'f Formula<'f>, rule: &mut Rule<'f>) -> Result<Vec<usize>, String> {
        let (isa, mut apart, mut checks) = (formula.isa, Vec::new(), Vec::new());
        for (index, step) in rule.steps.iter().enumerate() {
            let (placement, instruction) = (Placement::new(formula, step), step.instruction);
            if !self.scope.all && !self.scope.is_custom(instruction) && !placement.involved.is_empty() {
                continue;
            }
            let class =
                |operand| Choices { allocatable: Some(rule::members(isa, instruction, operand)), pinnable: Vec::new() };
            let Some(Placed { is_apart, values, .. }) = placement.solve(class) else {
                return Err(format!(
                    "the register allocator could choose registers that `{}` refuses, unless a class excludes them",
                    instruction.name
                ));
            };
            apart.extend(is_apart.then_some(index));
            checks.extend(formula.restrictions(instruction, &values));
        }
        checks.into_iter().for_each(|check| rule.demand(check.holds, check.message));
        Ok(apart)
    }

    fn effects_of(&self, matched: &Matched) -> Effects {
        let each = matched.nodes().into_iter().map(|node| match node {
            Matched::Intrinsic { id, .. } => effects(self.isa, *id),
            Matched::Node { name, result, .. } => {
                Effects { may_load: name.contains("load"), may_store: result.is_none(), ..Effects::default() }
            }
            _ => Effects::default(),
        });
        each.fold(Effects::default(), |all, one| Effects {
            may_load: all.may_load || one.may_load,
            may_store: all.may_store || one.may_store,
            may_touch_state: all.may_touch_state || one.may_touch_state,
            ..all
        })
    }

    fn is_target_constant(&self, pattern: &Pattern, variable: VariableId) -> bool {
        pattern.from.nodes().into_iter().any(|node| {
            let Matched::Intrinsic { id, operands } = node else { return false };
            let is_own = |operand: &Matched| matches!(operand, Matched::Variable(own) if *own == variable);
            operands.iter().enumerate().any(|(index, operand)| is_own(operand) && is_immediate(self.isa, *id, index))
        })
    }
}
