//! Sums up an operand type's legal values: their range, and which bits of the field they move.

use crate::model::{OperandKind, OperandType, prose};

/// The type whose legal values are `values`, sorted and at least one, and whose fields for them are `fields`.
pub(super) fn listed(name: &str, kind: OperandKind, legal: String, values: &[i64], fields: &[u64]) -> OperandType {
    let varying = fields.iter().fold(0, |varying, field| varying | (field ^ fields[0]));
    OperandType {
        name: name.to_owned(),
        kind,
        legal,
        min: values[0],
        max: values[values.len() - 1],
        step: prose::common_step(values),
        varying,
        constant: fields[0] & !varying,
        is_total: 1_usize.checked_shl(varying.count_ones()) == Some(values.len()),
        lowered: Default::default(),
    }
}
