//! Instructions and their aliases, as JSON has them.

use serde::Serialize;

use super::{Decimal, Source};
use crate::code::Pure;
use crate::export::sample::{self, Sample};
use crate::export::{Scope, text};
use crate::model::{self, Arg, Cell, Content, InstructionId, Isa, Port, Printed, RegisterId, Slot};

#[derive(Serialize)]
pub(in crate::export) struct Instruction<'a> {
    name: &'a str,
    source: Source<'a>,
    extension: Option<&'a str>,
    custom: bool,
    mnemonic: &'a str,
    pub syntax: String,
    size: u32,
    r#match: String,
    mask: String,
    soft_fail: String,
    pub fields: Vec<Field<'a>>,
    operands: Vec<Operand<'a>>,
    condition: Option<&'a str>,
    narrower: Vec<&'a str>,
    uses: Vec<&'a str>,
    defs: Vec<&'a str>,
    may_load: Option<bool>,
    may_store: Option<bool>,
    has_side_effects: Option<bool>,
    is_branch: Option<bool>,
    trapping: &'static str,
    uses_float_environment: bool,
    flags: Vec<&'static str>,
    semantics: Option<String>,
    semantics_of: Option<&'a str>,
    expansions: Vec<Expansion<'a>>,
    pub example: Example,
}

#[derive(Serialize)]
pub(in crate::export) struct Field<'a> {
    pub high: u32,
    pub low: u32,
    pub label: String,
    /// The manual's, for fixed bits.
    pub name: Option<&'a str>,
    value: Option<String>,
    /// Its index among the instruction's.
    pub operand: Option<usize>,
    pub operand_low: Option<u32>,
}

#[derive(Serialize)]
struct Operand<'a> {
    name: &'a str,
    r#type: &'a str,
    input: Option<&'a str>,
    output: Option<&'a str>,
    early_clobber: bool,
}

#[derive(Serialize)]
pub(in crate::export) struct Example {
    assembly: String,
    word: String,
    pub bytes: Vec<u8>,
}

#[derive(Serialize)]
pub(super) struct Alias<'a> {
    instruction: &'a str,
    source: Source<'a>,
    mnemonic: &'a str,
    syntax: String,
    variables: Vec<Variable<'a>>,
    operands: Vec<Filling<'a>>,
    printed: bool,
}

#[derive(Serialize)]
struct Expansion<'a> {
    instruction: &'a str,
    variables: Vec<Variable<'a>>,
    own_operands: Vec<Filling<'a>>,
    operands: Vec<Filling<'a>>,
}

#[derive(Serialize)]
struct Variable<'a> {
    name: &'a str,
    r#type: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Filling<'a> {
    Variable(&'a str),
    Value(Decimal),
}

fn variables<'a>(isa: &'a Isa, slots: &'a [Slot]) -> Vec<Variable<'a>> {
    slots.iter().map(|slot| Variable { name: &slot.name, r#type: &isa.operands.types[slot.ty].name }).collect()
}

fn fillings<'a>(args: &[Arg], slots: &'a [Slot]) -> Vec<Filling<'a>> {
    let filling = |arg: &Arg| match *arg {
        Arg::Slot(slot) => Filling::Variable(&slots[slot].name),
        Arg::Fixed(value) => Filling::Value(Decimal(value)),
    };
    args.iter().map(filling).collect()
}

impl<'a> Alias<'a> {
    pub fn new(isa: &'a Isa, id: InstructionId, alias: &'a model::Alias) -> Self {
        Self {
            instruction: &isa.instructions[id].name,
            source: (&alias.place).into(),
            mnemonic: &alias.syntax.mnemonic,
            syntax: alias.syntax.fill(|index| alias.slots[index].name.clone()),
            variables: variables(isa, &alias.slots),
            operands: fillings(&alias.args, &alias.slots),
            printed: alias.printed != Printed::Never,
        }
    }
}

impl<'a> Instruction<'a> {
    pub fn new(scope: &Scope<'a>, it: &'a model::Instruction) -> Self {
        let isa = scope.isa;
        let name = |id: InstructionId| isa.instructions[id].name.as_str();
        let registers = |ids: &[RegisterId]| ids.iter().map(|&id| isa.operands.registers[id].name.as_str()).collect();
        let operands = it.operands.iter().enumerate().map(|(index, operand)| {
            let port = |ports: &'a [Port]| ports.iter().find(|port| port.operand == index);
            Operand {
                name: &operand.name,
                r#type: &isa.operands.types[operand.ty].name,
                input: port(&it.inputs).map(|port| port.name.as_str()),
                output: port(&it.outputs).map(|port| port.name.as_str()),
                early_clobber: port(&it.outputs).is_some_and(|port| port.early_clobber),
            }
        });
        let expansions = it.expansions.iter().map(|expansion| Expansion {
            instruction: name(expansion.to),
            variables: variables(isa, &expansion.slots),
            own_operands: fillings(&expansion.narrow, &expansion.slots),
            operands: fillings(&expansion.wide, &expansion.slots),
        });
        Self {
            name: &it.name,
            source: (&it.place).into(),
            extension: isa.modules[it.module].extension.as_ref().map(|extension| extension.name.as_str()),
            custom: scope.is_custom(it),
            mnemonic: &it.syntax.mnemonic,
            syntax: it.syntax.fill(|index| it.operands[index].name.clone()),
            size: it.size,
            r#match: it.hex(it.pattern()),
            mask: it.hex(it.mask()),
            soft_fail: it.hex(it.soft_fail),
            fields: it.cells(&isa.target).into_iter().map(|cell| Field::new(it, cell)).collect(),
            operands: operands.collect(),
            condition: it.condition.as_ref().map(Pure::text),
            narrower: it.narrower.iter().copied().map(name).collect(),
            uses: registers(&it.uses),
            defs: registers(&it.defs),
            may_load: it.flags.may_load,
            may_store: it.flags.may_store,
            has_side_effects: it.flags.has_side_effects,
            is_branch: it.flags.is_branch,
            trapping: super::trapping(it.trapping()),
            uses_float_environment: it.uses_float_environment(),
            flags: it.flags.properties.iter().map(|(_, field)| field).collect(),
            semantics: it.behaviour.as_ref().map(|behaviour| text::dedent(&behaviour.text)),
            semantics_of: it.behaviour.as_ref().map(|behaviour| name(behaviour.owner)),
            expansions: expansions.collect(),
            example: Example::new(isa, it),
        }
    }
}

impl<'a> Field<'a> {
    fn new(instruction: &model::Instruction, Cell { bits, content, label }: Cell<'a>) -> Self {
        let (name, value, operand, operand_low) = match content {
            Content::Fixed(name) => (name, Some(format!("{:#x}", bits.extract(instruction.value))), None, None),
            Content::Operand(index, field) => (None, None, Some(index), Some(field.low)),
        };
        Self { high: bits.high(), low: bits.low, label, name, value, operand, operand_low }
    }
}

impl Example {
    fn new(isa: &Isa, instruction: &model::Instruction) -> Self {
        let Sample { values, encoding } = Sample::new(isa, instruction);
        let assembly = sample::line(isa, instruction, &values);
        Self { assembly, word: instruction.hex(encoding.word()), bytes: encoding.as_bytes().to_vec() }
    }
}
