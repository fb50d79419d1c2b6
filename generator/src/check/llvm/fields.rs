//! Refuses the fields that would give a record another syntax or other bits in LLVM, and have no such effect here.

use isakit_dsl::{Record, Report, Value};

use super::{methods, spelling};
use crate::check::context::Context;
use crate::check::fields::Fields;
use crate::check::immediates::is_pc_relative;
use crate::check::instructions::is_pseudo;

const OPERAND_SYNTAX: &str = "put punctuation in the instruction's `AsmString`, as in `($rs1)`, name values with \
                              `NamedValue`, and mark a branch target with `PCRel`";
const OPERAND_BITS: &str = "give a register class just the registers that are legal, and an immediate its `Shift`, \
                            `Bias`, `Min` and `Max`, or `Encode` and `Decode`";
const INSTRUCTION_SYNTAX: &str = "write each other spelling as an `InstAlias`";
const INSTRUCTION_BITS: &str = "put every bit in `Inst`, and rule out operands with `Condition`";

/// Each field, and what to write in its place. Those that the library lacks may come with a class of the user's.
const OF_OPERANDS: [(&str, &str); 5] = [
    ("PrintMethod", OPERAND_SYNTAX),
    ("ParserMethod", OPERAND_SYNTAX),
    ("ParserMatchClass", OPERAND_SYNTAX),
    ("EncoderMethod", OPERAND_BITS),
    ("DecoderMethod", OPERAND_BITS),
];
const OF_INSTRUCTIONS: [(&str, &str); 6] = [
    ("isAsmParserOnly", "write it as an `InstAlias` whose `Emit` is 0, which is parsed and never printed"),
    ("AsmMatchConverter", INSTRUCTION_SYNTAX),
    ("TwoOperandAliasConstraint", INSTRUCTION_SYNTAX),
    ("DecoderMethod", INSTRUCTION_BITS),
    ("PostEncoderMethod", INSTRUCTION_BITS),
    ("DisableEncoding", "tie the operand with `Constraints`, or give it no field"),
];

pub(in crate::check) fn check(cx: &Context<'_>, report: &mut Report) {
    let needed = cx.llvm.as_ref().map(|_| super::needed_operands(cx));
    let is_needed = |record: &Record<'_>| needed.as_ref().is_none_or(|needed| needed.contains(record));
    let operands =
        cx.records.instances_of("DAGOperand").filter(|record| is_needed(record) && !record.flag("IsDescribed"));
    let operands = operands.map(|record| (record, &OF_OPERANDS[..]));
    let instructions = cx.kept("Instruction").filter(|&record| !is_pseudo(record));
    for (record, fields) in operands.chain(instructions.map(|record| (record, &OF_INSTRUCTIONS[..]))) {
        for &(field, help) in fields.iter().filter(|(field, _)| is_set(record, field) && !is_met(cx, record, field)) {
            let message = format!(
                "the `{field}` of `{}` is {}, which changes its syntax or its bits in LLVM, and would be ignored here",
                record.name(),
                spelt(record, field)
            );
            let error = cx.places.field_error(record, field, message).help(help);
            report.push(error.help(match &cx.llvm {
                None => "`include \"llvm/riscv.isa\"` makes LLVM's own methods known".to_owned(),
                Some(_) => {
                    format!("to leave this file as it is, write `{}` below its `include`", amendment(record, field))
                }
            }));
        }
    }
}

/// The value of a field, or the methods of the class that it names.
fn spelt(record: Record<'_>, field: &str) -> String {
    let methods =
        ["ParserMethod", "PredicateMethod", "Name"].map(|own| record.record(field).map_or("", |it| it.text(own)));
    match methods.iter().find(|method| !method.is_empty()) {
        Some(method) => format!("the class of `{method}`"),
        None => record.value(field).to_string(),
    }
}

/// The record that says that a field can be passed over.
fn amendment(record: Record<'_>, field: &str) -> String {
    match (record.name(), record.is_a("DAGOperand"), record.value(field)) {
        (name, true, _) => format!("def : AmendOperand<{name}> {{ ... }}"),
        (name, false, Value::String(_)) => format!("def : Amend<{name}> {{ string {field} = \"\"; ... }}"),
        (name, false, _) => format!("def : Amend<{name}> {{ let isCodeGenOnly = true; }}"),
    }
}

fn is_set(record: Record<'_>, field: &str) -> bool {
    match record.value(field) {
        Value::Unset => false,
        Value::String(text) => !text.as_str().is_empty(),
        value => value.as_int() != Some(0),
    }
}

/// Whether the record does already what the field asks for.
fn is_met<'a>(cx: &Context<'a>, record: Record<'a>, field: &str) -> bool {
    let has_names = || cx.records.instances_of("NamedValue").any(|named| named.record("Operand") == Some(record));
    let is_by_methods = || methods::describe(cx, record) && super::parts(record).is_empty();
    let class = record.record("RegClass").unwrap_or(record).name();
    match (field, record.text(field)) {
        ("PrintMethod", "printOperand") => true,
        ("PrintMethod", "printBranchOperand") => is_pc_relative(record),
        ("PrintMethod" | "ParserMatchClass", _) if spelling::entry(cx, record).is_some() => true,
        ("PrintMethod" | "ParserMethod", method) => methods::is_plain(cx, field, method) || has_names(),
        ("ParserMatchClass" | "EncoderMethod" | "DecoderMethod", _) if is_by_methods() => true,
        ("EncoderMethod" | "DecoderMethod", _) if record.is_a("ImmediateOperand") => methods::is_default(record, field),
        ("DecoderMethod", method) => record.is_a("DAGOperand") && method == format!("Decode{class}RegisterClass"),
        ("DisableEncoding", operands) => {
            let names = |text: &'a str| text.split([',', ' ', '=']).filter(|name| !name.is_empty());
            let is_tied = |name| names(record.text("Constraints")).any(|tied| tied == name);
            names(operands).all(|name| is_tied(name) || record.field(name.trim_start_matches('$')).is_none())
        }
        _ => false,
    }
}
