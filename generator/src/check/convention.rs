//! Reads what the definitions say of compilers: the roles of registers, and the costs of nodes.

use isakit_dsl::{Record, Report, Value};
use isakit_runtime::rule::{Operands, Role};

use super::context::Context;
use super::fields::Fields;
use super::operands::OperandTable;
use crate::model::{Cost, prose};

const ROLES: [(&str, Role); 11] = [
    ("argument", Role::Argument),
    ("callee-saved", Role::CalleeSaved),
    ("reserved", Role::Reserved),
    ("return address", Role::ReturnAddress),
    ("stack pointer", Role::StackPointer),
    ("thread pointer", Role::ThreadPointer),
    ("frame pointer", Role::FramePointer),
    ("base pointer", Role::BasePointer),
    ("link", Role::Link),
    ("linkage", Role::Linkage),
    ("not embedded", Role::NotEmbedded),
];
const OPERANDS: [(&str, Operands); 4] = [
    ("registers", Operands::Registers),
    ("constant", Operands::Constant),
    ("pairs", Operands::Pairs),
    ("soft floats", Operands::SoftFloats),
];
const DEAREST: i64 = 1000;

/// What the word in a field stands for.
fn keyword<T: Copy>(
    cx: &Context<'_>,
    record: Record<'_>,
    field: &str,
    words: &[(&str, T)],
    report: &mut Report,
) -> Option<T> {
    let found = words.iter().find(|(word, _)| *word == record.text(field)).map(|&(_, value)| value);
    let message = || format!("`{field}` must be {}", prose::names(words.iter().map(|(word, _)| word), "or"));
    report.ok(found.ok_or_else(|| cx.places.field_error(record, field, message())))
}

pub(super) fn read_roles<'a>(cx: &Context<'a>, table: &mut OperandTable<'a>, report: &mut Report) {
    let members = |record: Record<'a>| {
        record.records("Registers").into_iter().filter_map(|register| table.registers.get(&register).copied())
    };
    for record in cx.records.instances_of("IsakitRole") {
        let Some(role) = keyword(cx, record, "Role", &ROLES, report) else { continue };
        members(record).for_each(|id| table.model.registers[id].roles = table.model.registers[id].roles.with(role));
    }
    for (rank, id) in cx.records.instances_of("IsakitAllocationOrder").flat_map(members).enumerate() {
        table.model.registers[id].rank.get_or_insert(rank);
    }
}

pub(super) fn read_costs(cx: &Context<'_>, report: &mut Report) -> Vec<Cost> {
    let cost = |record: Record<'_>| {
        let mut number = |field| {
            let error = || cx.places.field_error(record, field, format!("`{field}` must be -{DEAREST} to {DEAREST}"));
            report.ok(record.int(field).filter(|number| (-DEAREST..=DEAREST).contains(number)).ok_or_else(error))
        };
        Some(Cost {
            count: number("Count")?,
            per_byte: number("PerByte")?,
            operands: keyword(cx, record, "Operands", &OPERANDS, report)?,
            nodes: record.records("Nodes").into_iter().map(|node| node.name().to_owned()).collect(),
            extensions: record.list("Extensions").into_iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        })
    };
    cx.records.instances_of("IsakitCost").filter_map(cost).collect()
}
