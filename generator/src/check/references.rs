//! Finds the records that a Pat or an alias is made of.

use std::collections::BTreeSet;

use isakit_dsl::{Record, Value};

use super::fields::Fields;

/// The fields that hold a pattern or a part of one.
const PARTS: [&str; 8] =
    ["PatternToMatch", "ResultInstr", "Pattern", "ResultInst", "Input", "Output", "Fragments", "OperandTransform"];

/// The records in the dags of `record`, through any fragments. An instruction's own `Pattern` is not followed.
pub(super) fn of(record: Record<'_>) -> BTreeSet<Record<'_>> {
    let mut found = BTreeSet::new();
    let mut pending = Vec::from(PARTS.map(|field| record.value(field)));
    while let Some(value) = pending.pop() {
        match value {
            Value::Dag(dag) => pending.extend(dag.args().map(|arg| arg.value).chain([dag.operator()])),
            Value::List(list) => pending.extend(list.iter()),
            Value::Record(part) if found.insert(part) && !part.is_a("Instruction") => {
                pending.extend(PARTS.map(|field| part.value(field)));
            }
            _ => {}
        }
    }
    found
}
