//! The `.isa` file that reads the exported records back, and gives them all that LLVM has no field for.

use super::records::{Record, Records};
use super::{Exporter, names};
use crate::code::rename_words;
use crate::export::text::{dedent, identifier, tablegen_string};
use crate::model::{Constant, Immediate, Instruction, InstructionId, Isa, Literal, Mapping, OperandType};

/// As a code block, with its lines indented by `margin` and two more.
fn code(text: &str, margin: usize) -> String {
    let text = dedent(text).replace("}]", "} ]");
    if !text.contains('\n') && !text.contains("//") {
        return format!("[{{ {text} }}]");
    }
    let lines = text.lines().map(|line| format!("{:margin$}  {line}", "").trim_end().to_owned() + "\n");
    format!("[{{\n{}{:margin$}}}]", lines.collect::<String>(), "")
}

fn literal(value: &Literal, margin: usize) -> String {
    match value {
        Literal::Int(number) => number.to_string(),
        Literal::Ints(numbers) => format!("{numbers:?}"),
        Literal::Text(text) => tablegen_string(text),
        Literal::Code(text) => code(text, margin),
        Literal::Record(name) => identifier(name),
    }
}

pub(super) fn declarations(isa: &Isa) -> Records {
    let each = isa.surroundings.declarations.iter().map(|declaration| {
        let arguments: Vec<_> = declaration.arguments.iter().map(|argument| literal(argument, 0)).collect();
        let mut record =
            Record::of(&declaration.name.as_deref().map(identifier).unwrap_or_default(), declaration.class, &arguments);
        declaration.fields.iter().for_each(|setting| record.set(setting.field, literal(&setting.value, 2)));
        record
    });
    Records(each.collect())
}

fn declare(constants: &[Constant], record: &mut Record) {
    record.body.extend(constants.iter().map(|Constant { name, value }| format!("int {name} = {value};")));
}

impl Exporter<'_, '_> {
    /// For a class or a register operand with C++ of its own, which does what the definitions do anyway.
    pub(super) fn amend_registers(&mut self, name: &str) {
        self.output.amendments.push(Record::new(format!(": AmendOperand<{name}>")));
    }

    pub(super) fn amend_immediate(&mut self, name: &str, ty: &OperandType, immediate: &Immediate) {
        let mut record = Record::new(format!(": AmendOperand<{name}>"));
        declare(&immediate.constants, &mut record);
        record.set("FieldBits", immediate.field_bits);
        record.set("IsSigned", immediate.is_signed);
        match &immediate.mapping {
            &Mapping::Linear { bias, shift } => {
                let scales = [("Bias", bias), ("Shift", shift.into())].into_iter().filter(|&(_, value)| value != 0);
                scales.for_each(|(field, value)| record.set(field, value));
            }
            Mapping::Code { encode, decode, .. } => {
                record.set("Encode", code(encode.text(), 2));
                record.set("Decode", code(decode.text(), 2));
            }
        }
        record.set("Min", ty.min);
        record.set("Max", ty.max);
        let optional = [
            (immediate.align != 1).then(|| format!("let Align = {};", immediate.align)),
            (!immediate.exclude.is_empty()).then(|| format!("let Exclude = {:?};", immediate.exclude)),
            immediate.predicate.as_ref().map(|it| format!("code ImmediateCode = {};", code(it.text(), 2))),
            immediate.pc_relative.then(|| "let PCRel = true;".to_owned()),
            immediate.names_only.then(|| "let NamesOnly = true;".to_owned()),
            immediate.omission.map(|omission| format!("let Default = {};", omission.value)),
            immediate.omission.filter(|omission| omission.always).map(|_| "let HideDefault = true;".to_owned()),
        ];
        record.body.extend(optional.into_iter().flatten());
        self.output.amendments.push(record);
        for named in &immediate.names {
            let head = format!(": NamedValue<{name}, {}, {}>", tablegen_string(&named.name), named.value);
            self.output.amendments.push(Record::new(head));
        }
    }

    pub(super) fn amend_instruction(&mut self, id: InstructionId, instruction: &Instruction) {
        let isa = self.isa;
        let semantics = instruction.behaviour.as_ref().filter(|behaviour| behaviour.owner == id);
        // The library's own copy is read in place of an exported one.
        let has_rival = self.rivals.iter().any(|rivals| rivals.second == id && !rivals.is_agreed);
        let is_whole = semantics.is_none() && instruction.condition.is_none() && !has_rival;
        if isa.modules[instruction.module].in_library || is_whole {
            return;
        }
        let ports = names::locals(instruction.ports().map(|port| port.name.as_str()));
        let rename = |text: &str| {
            rename_words(text, |word| match instruction.ports().position(|port| port.name == word) {
                Some(index) => Some(ports[index].clone()),
                None => self.names.declared_register(word).map(str::to_owned),
            })
        };
        let name = self.names.instruction(isa, id);
        let semantics = semantics.map(|it| format!(", {}", code(&rename(&it.text), 0))).unwrap_or_default();
        let mut record = Record::new(format!(": Amend<{name}{semantics}>"));
        declare(&instruction.constants, &mut record);
        if let Some(condition) = &instruction.condition {
            record.set("Condition", code(&rename(condition.text()), 2));
        }
        record.body.extend(has_rival.then(|| "let ParsedInOrder = true;".to_owned()));
        self.output.amendments.push(record);
    }
}
