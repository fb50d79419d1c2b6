//! What is taken and what is free in the opcodes that are set aside for users.

use serde::Serialize;

use crate::model::{self, Bits, FieldName, Instruction, Isa, prose};

/// A wider field's values are not listed.
const MOST_BITS: u32 = 8;

#[derive(Serialize)]
pub(in crate::export) struct CustomOpcode<'a> {
    name: &'a str,
    size: u32,
    field: &'a str,
    value: String,
    slot_field: &'a str,
    /// The field that tells the instructions of a slot apart, where they fix it.
    subfield: Option<&'a str>,
    pub slots: Vec<Slot<'a>>,
}

#[derive(Serialize)]
pub(in crate::export) struct Slot<'a> {
    value: u64,
    state: State,
    pub instructions: Vec<&'a str>,
    /// The values of the subfield that no instruction has, in words.
    free: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Free,
    Partial,
    Taken,
}

fn can_have(instruction: &Instruction, field: &FieldName, value: u64) -> bool {
    (instruction.value ^ (value << field.bits.low)) & instruction.mask() & field.bits.mask() == 0
}

fn values(field: &FieldName) -> impl Iterator<Item = u64> {
    0..=Bits::low(field.bits.width.min(MOST_BITS))
}

impl<'a> CustomOpcode<'a> {
    pub fn new(isa: &'a Isa, opcode: &'a model::CustomOpcode) -> Self {
        let model::CustomOpcode { name, major, value, minor } = opcode;
        let is_subfield = |field: &&FieldName| {
            let is_clear = field.bits.mask() & (major.bits.mask() | minor.bits.mask()) == 0;
            field.size == major.size && field.bits.width <= MOST_BITS && is_clear
        };
        let subfield = isa.target.field_names.iter().find(is_subfield);
        let all: Vec<_> =
            isa.instructions.iter().filter(|it| it.size == major.size && can_have(it, major, *value)).collect();
        let slots = values(minor).map(|value| {
            let own: Vec<_> = all.iter().filter(|it| can_have(it, minor, value)).collect();
            let free = subfield
                .iter()
                .flat_map(|field| values(field).filter(|&value| !own.iter().any(|it| can_have(it, field, value))));
            let free: Vec<i64> = free.map(|value| value as i64).collect();
            let state = match (own.is_empty(), free.is_empty()) {
                (true, _) => State::Free,
                (false, false) => State::Partial,
                (false, true) => State::Taken,
            };
            let free = (!free.is_empty()).then(|| prose::runs(&free, |value| value.to_string()));
            Slot { value, state, instructions: own.iter().map(|it| it.name.as_str()).collect(), free }
        });
        Self {
            name,
            size: major.size,
            field: &major.name,
            value: format!("{value:#04x}"),
            slot_field: &minor.name,
            subfield: subfield.map(|field| field.name.as_str()),
            slots: slots.collect(),
        }
    }
}
