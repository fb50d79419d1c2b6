//! The record of each instruction, and the decoder table that it goes in.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::formats::Fit;
use super::immediates::LOW_PART;
use super::{Exporter, Record, names};
use crate::export::text::{identifier, tablegen_string};
use crate::model::{Instruction, InstructionId, Port, Rivals, Syntax, Token};

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct DecoderTable {
    bits: u32,
    layer: usize,
    namespace: String,
}

/// What follows the mnemonic in an `AsmString`, with a name for each operand.
pub(super) fn arguments(syntax: &Syntax, names: &[String]) -> String {
    let piece = |(index, token): (usize, &Token)| match (token, syntax.tokens.get(index + 1)) {
        (Token::Text(text), _) => escape(text),
        (Token::Operand(slot), Some(Token::Text(next))) if !next.starts_with([',', ' ']) => {
            format!("${{{}}}", names[*slot])
        }
        (Token::Operand(slot), _) => format!("${}", names[*slot]),
    };
    syntax.tokens.iter().enumerate().map(piece).collect()
}

pub(super) fn escape(text: &str) -> String {
    text.chars().flat_map(|it| ["${|}\\".contains(it).then_some('\\'), Some(it)]).flatten().collect()
}

/// The generated parser takes any `$` for an operand, so a line that has one is kept from it.
pub(super) fn hide_from_parser(syntax: &Syntax, record: &mut Record) {
    if syntax.fill(|_| String::new()).contains('$') {
        record.set("AsmVariantName", "\"NonParsable\"");
    }
}

impl Exporter<'_, '_> {
    pub(super) fn instructions(&mut self) {
        let layers = self.layers();
        for (id, instruction) in self.scope.instructions() {
            let extension = &self.names.target.extension;
            let namespace =
                if layers[&id] == 0 { extension.clone() } else { format!("{extension}Layer{}_", layers[&id]) };
            let record = self.instruction(id, instruction, &namespace);
            self.block(self.needs([id], None)).instructions.push(record);
            self.amend_instruction(id, instruction);
            self.output.decoder_tables.insert(DecoderTable {
                bits: 8 * instruction.size,
                layer: layers[&id],
                namespace,
            });
            self.restrictions(id, instruction);
            self.copies(id, instruction);
            let types: Vec<_> = instruction.operands.iter().map(|operand| operand.ty).collect();
            self.report_syntax(&instruction.syntax, &types, &instruction.place);
        }
        for Rivals { first, second, .. } in self.rivals.clone().into_iter().filter(|it| !it.is_agreed) {
            let [first, own] = [first, second].map(|id| &self.isa.instructions[id]);
            if self.scope.has(second) {
                let message = format!(
                    "LLVM may give `{}` a line that is `{}` here: it sorts by operand class",
                    own.name, first.name
                );
                self.omit(&own.place, message);
            }
        }
        for (_, wider) in self.isa.instructions.iter_enumerated().filter(|(id, _)| !self.scope.has(*id)) {
            for narrower in
                wider.narrower.iter().filter(|&&id| self.scope.has(id)).map(|&id| &self.isa.instructions[id])
            {
                let message =
                    format!("LLVM's own `{}` still takes the operands that make it `{}`", wider.name, narrower.name);
                self.omit(&narrower.place, message);
            }
        }
    }

    /// LLVM tells the instructions of one table apart by their fixed bits alone. One whose fixed bits do not rule out
    /// another's goes in a later table, which the disassembler tries when the earlier one refuses a word.
    fn layers(&self) -> FxHashMap<InstructionId, usize> {
        let mut order: Vec<_> = self.scope.instructions().collect();
        // Whatever is narrower than a narrower instruction is narrower than the wider one too.
        order.sort_by_key(|(_, instruction)| instruction.narrower.len());
        let mut layers = FxHashMap::default();
        for (position, &(id, own)) in order.iter().enumerate() {
            let meets = |other: &Instruction| {
                other.size == own.size && (other.value ^ own.value) & other.mask() & own.mask() == 0
            };
            let earlier = order[..position].iter().filter(|(_, other)| meets(other));
            layers.insert(id, earlier.map(|(other, _)| layers[other] + 1).max().unwrap_or(0));
        }
        layers
    }

    fn instruction(&mut self, id: InstructionId, instruction: &Instruction, namespace: &str) -> Record {
        let ports = names::locals(instruction.ports().map(|port| port.name.as_str()));
        // A tied operand goes by its input's name, which comes last.
        let name_of = |operand| {
            instruction
                .ports()
                .zip(&ports)
                .filter(|(port, _)| port.operand == operand)
                .last()
                .map(|(_, name)| name.clone())
        };
        let operands: Vec<_> = (0..instruction.operands.len()).filter_map(name_of).collect();
        let (output_names, input_names) = ports.split_at(instruction.outputs.len());
        let mut fit = match self.names.target.is_riscv {
            true => Fit::of_riscv(self.isa, instruction, &operands, &ports),
            false => Fit::bare(format!("{}Inst", self.names.target.extension)),
        };
        let mut list = |head: &str, ports: &[Port], names: &[String]| {
            let entries = ports.iter().zip(names).map(|(port, name)| {
                let (operand, Instruction { syntax, place, .. }) = (&instruction.operands[port.operand], instruction);
                let own = match self.offset_register(syntax, port.operand, (operand.ty, operand.placed()), place) {
                    Some(offset) => offset,
                    None if fit.low_part == Some(port.operand) && self.takes_low_part(instruction, port.operand) => {
                        LOW_PART.to_owned()
                    }
                    None => self.operand_of(instruction, port.operand),
                };
                format!(" {own}:${name}")
            });
            format!("({head}{})", entries.collect::<Vec<_>>().join(","))
        };
        let lists = [list("outs", &instruction.outputs, output_names), list("ins", &instruction.inputs, input_names)];
        let syntax = [escape(&instruction.syntax.mnemonic), arguments(&instruction.syntax, &operands)]
            .map(|it| tablegen_string(&it));
        let all = [std::mem::take(&mut fit.before), lists.into(), syntax.into(), std::mem::take(&mut fit.after)];
        let mut record = Record::of(self.names.instruction(self.isa, id), &fit.class, &all.concat());
        record.head += &self.sched(instruction);
        if !self.names.target.is_riscv {
            record.body.push(format!("field bits<{}> Inst;", 8 * instruction.size));
        }
        fit.complete(self.isa, instruction, &operands, &mut record);
        if !self.names.target.is_riscv {
            record.set("Size", instruction.size);
        }
        let demands = self.demands.get(&id).copied();
        let constraints = instruction.outputs.iter().zip(output_names).flat_map(|(port, name)| {
            let is_early = port.early_clobber || demands.is_some_and(|demands| demands.early_clobber);
            let input = &operands[port.operand];
            [is_early.then(|| format!("@earlyclobber ${name}")), (input != name).then(|| format!("${input} = ${name}"))]
        });
        let constraints: Vec<_> = constraints.flatten().collect();
        if !constraints.is_empty() {
            record.set("Constraints", tablegen_string(&constraints.join(",")));
        }
        record.scopes.push(format!("DecoderNamespace = {}", tablegen_string(namespace)));
        self.effects(id, instruction, &mut record);
        hide_from_parser(&instruction.syntax, &mut record);
        record
    }

    /// What follows the class in a record's head. Declares the user's own classes.
    fn sched(&mut self, instruction: &Instruction) -> String {
        let Some(classes) = &instruction.sched else {
            self.output.lacks_sched = true;
            return String::new();
        };
        for class in classes.iter().filter(|class| class.is_own) {
            let head = format!("{} : Sched{}", identifier(&class.name), if class.is_write { "Write" } else { "Read" });
            if self.output.sched_classes.0.iter().all(|record| record.head != head) {
                self.output.sched_classes.push(Record::new(head));
            }
        }
        let names: Vec<_> = classes.iter().map(|class| identifier(&class.name)).collect();
        format!(",\n      Sched<[{}]>", names.join(", "))
    }
}
