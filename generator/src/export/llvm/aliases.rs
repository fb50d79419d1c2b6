//! `InstAlias` and `CompressPat` records.

use super::instructions::{arguments, escape, hide_from_parser};
use super::{Exporter, Record, names};
use crate::export::riscv::Bank;
use crate::export::text::tablegen_string;
use crate::model::{Arg, Instruction, InstructionId, Operand, Place, Printed, Slot, Token};

/// The variables of one record.
struct Variables<'v> {
    slots: &'v [Slot],
    names: Vec<String>,
    /// Those that are not written stand for their only values.
    is_bound: Vec<bool>,
    place: &'v Place,
}

impl Exporter<'_, '_> {
    pub(super) fn aliases(&mut self) {
        let (isa, scope) = (self.isa, self.scope);
        for (id, alias) in scope.aliases() {
            let is_bound =
                (0..alias.slots.len()).map(|slot| alias.syntax.tokens.contains(&Token::Operand(slot))).collect();
            let names = names::locals(alias.slots.iter().map(|slot| slot.name.as_str()));
            let line = format!("{} {}", escape(&alias.syntax.mnemonic), arguments(&alias.syntax, &names));
            let result =
                self.dag(id, &alias.args, &Variables { slots: &alias.slots, names, is_bound, place: &alias.place });
            let priority = if alias.printed == Printed::Never { 0 } else { alias.priority.clamp(1, i32::MAX.into()) };
            let predicates = self.names.predicates(scope, [(id, &isa.instructions[id])].into_iter());
            let line = tablegen_string(line.trim_end());
            let mut record =
                Record::new(format!(": InstAlias<{line}, {result}, {priority}>,\n      Requires<{predicates}>"));
            hide_from_parser(&alias.syntax, &mut record);
            self.output.aliases.push(record);
            self.report_syntax(&alias.syntax, &alias.place);
        }
        for (id, narrow) in scope.instructions() {
            for expansion in &narrow.expansions {
                let wide = &isa.instructions[expansion.to];
                if let Some(why) = self.why_not_compressed(narrow) {
                    self.omit(
                        &narrow.place,
                        format!("LLVM will not compress `{}` to `{}`: {why}", wide.name, narrow.name),
                    );
                    continue;
                }
                let (slots, place) = (&expansion.slots, &narrow.place);
                let names = names::locals(slots.iter().map(|slot| slot.name.as_str()));
                let variables = Variables { slots, names, is_bound: vec![true; slots.len()], place };
                let (input, output) =
                    (self.dag(expansion.to, &expansion.wide, &variables), self.dag(id, &expansion.narrow, &variables));
                let mut record = Record::new(format!(": CompressPat<{input},\n                  {output}>"));
                record
                    .set("Predicates", self.names.predicates(scope, [(expansion.to, wide), (id, narrow)].into_iter()));
                record.body.extend((!expansion.printed).then(|| "let isCompressOnly = true;".to_owned()));
                self.output.aliases.push(record);
            }
        }
    }

    fn why_not_compressed(&self, narrow: &Instruction) -> Option<&'static str> {
        let types = &self.isa.operands.types;
        let is_folded = |operand: &Operand| {
            let ty = &types[operand.ty];
            ty.class().is_some_and(|class| {
                operand.placed() != ty.varying || Bank::of(self.isa, class.file) == Some(Bank::Pair)
            })
        };
        if narrow.operands.iter().any(is_folded) {
            Some("a `CompressPat` takes only plain register classes")
        } else if narrow.condition.is_some() || !narrow.narrower.is_empty() {
            Some("a `CompressPat` cannot ask whether its operands are allowed together")
        } else {
            narrow.flags.is_branch.unwrap_or(false).then_some("a branch needs C++ to be relaxed again")
        }
    }

    /// As `(ADDI GPR:$rd, X0, 0)`.
    fn dag(&mut self, id: InstructionId, args: &[Arg], variables: &Variables<'_>) -> String {
        let (isa, instruction) = (self.isa, &self.isa.instructions[id]);
        let mut entries = Vec::new();
        for (index, (operand, &arg)) in instruction.operands.iter().zip(args).enumerate() {
            let value = match arg {
                Arg::Slot(slot) if variables.is_bound[slot] => {
                    let ty = variables.slots[slot].ty;
                    let record = match isa.operands.types[ty].class() {
                        Some(class) => self.class(ty, class, variables.place),
                        None if ty == operand.ty => self.operand_of(instruction, index),
                        None => self.operand(ty, isa.operands.types[ty].varying, variables.place),
                    };
                    entries.push(format!(" {record}:${}", variables.names[slot]));
                    continue;
                }
                Arg::Slot(slot) => isa.operands.types[variables.slots[slot].ty].min,
                Arg::Fixed(value) => value,
            };
            let class = isa.operands.types[operand.ty].class();
            entries.push(format!(" {}", class.map_or_else(|| value.to_string(), |class| self.member(class, value))));
        }
        format!("({}{})", self.names.instruction(isa, id), entries.join(","))
    }
}
