//! `InstAlias` and `CompressPat` records.

use super::instructions::{arguments, escape, hide_from_parser};
use super::syntax::is_offset;
use super::{Exporter, Record, names};
use crate::export::riscv::Bank;
use crate::export::text::tablegen_string;
use crate::model::{Arg, Instruction, InstructionId, Operand, Place, Printed, Slot, Syntax, Token};

/// The variables of one record.
struct Variables<'v> {
    slots: &'v [Slot],
    names: Vec<String>,
    /// Those that are not written stand for their only values.
    is_bound: Vec<bool>,
    /// The line that they are read from, if there is one.
    syntax: Option<&'v Syntax>,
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
            let (slots, syntax, place) = (&alias.slots, Some(&alias.syntax), &alias.place);
            let result = self.dag(id, &alias.args, &Variables { slots, names, is_bound, syntax, place });
            let priority = if alias.printed == Printed::Never { 0 } else { alias.priority.clamp(1, i32::MAX.into()) };
            let mut arguments = vec![tablegen_string(line.trim_end()), result];
            arguments.extend((priority != 1).then(|| priority.to_string()));
            let mut record = Record::of("", "InstAlias", &arguments);
            hide_from_parser(&alias.syntax, &mut record);
            self.block(self.needs([id], None)).aliases.push(record);
            let types: Vec<_> = slots.iter().map(|slot| slot.ty).collect();
            self.report_syntax(&alias.syntax, &types, place);
        }
        for (id, narrow) in scope.instructions() {
            for expansion in &narrow.expansions {
                let wide = &isa.instructions[expansion.to];
                if let Some(why) = self.why_not_compressed(narrow, wide) {
                    self.omit(
                        &narrow.place,
                        format!("LLVM will not compress `{}` to `{}`: {why}", wide.name, narrow.name),
                    );
                    continue;
                }
                let (slots, place) = (&expansion.slots, &narrow.place);
                let names = names::locals(slots.iter().map(|slot| slot.name.as_str()));
                let variables = Variables { slots, names, is_bound: vec![true; slots.len()], syntax: None, place };
                let (input, output) =
                    (self.dag(expansion.to, &expansion.wide, &variables), self.dag(id, &expansion.narrow, &variables));
                let mut record = Record::of("", "CompressPat", &[input, output]);
                record.body.extend((!expansion.printed).then(|| "let isCompressOnly = true;".to_owned()));
                self.block(self.needs([expansion.to, id], None)).aliases.push(record);
            }
        }
    }

    fn why_not_compressed(&self, narrow: &Instruction, wide: &Instruction) -> Option<&'static str> {
        let types = &self.isa.operands.types;
        let is_folded = |operand: &Operand| {
            let ty = &types[operand.ty];
            ty.class().is_some_and(|class| {
                operand.placed() != ty.varying || Bank::of(self.isa, class.file) == Some(Bank::Pair)
            })
        };
        let has_offset_register = |it: &Instruction| {
            let mut operands = it.operands.iter().enumerate();
            operands.any(|(index, operand)| types[operand.ty].class().is_some() && is_offset(&it.syntax, index))
        };
        if narrow.operands.iter().any(is_folded) || has_offset_register(narrow) || has_offset_register(wide) {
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
                        Some(class) => {
                            let (whole, place) = ((ty, isa.operands.types[ty].varying), variables.place);
                            let offset = variables.syntax.and_then(|it| self.offset_register(it, slot, whole, place));
                            offset.unwrap_or_else(|| self.class(ty, class, place))
                        }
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
