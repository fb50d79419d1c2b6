//! Register files and operand types, as JSON has them.

use serde::Serialize;

use super::Decimal;
use crate::code::Pure;
use crate::model::{self, FileId, Isa, Mapping, OperandKind, OperandTypeId};

#[derive(Serialize)]
pub(super) struct RegisterFile<'a> {
    name: &'a str,
    width: u32,
    registers: Vec<Register<'a>>,
}

#[derive(Serialize)]
struct Register<'a> {
    name: &'a str,
    number: i64,
    spellings: &'a [String],
    parts: Vec<&'a str>,
    constant: bool,
}

#[derive(Serialize)]
pub(super) struct OperandType<'a> {
    name: &'a str,
    legal: &'a str,
    #[serde(flatten)]
    kind: Kind<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind<'a> {
    Register { file: &'a str, numbers: &'a [i64] },
    Immediate(Box<Immediate<'a>>),
}

#[derive(Serialize)]
struct Immediate<'a> {
    field_bits: u32,
    signed: bool,
    min: Decimal,
    max: Decimal,
    step: Decimal,
    exclude: Vec<Decimal>,
    predicate: Option<&'a str>,
    bias: Decimal,
    shift: u32,
    encode: Option<&'a str>,
    decode: Option<&'a str>,
    pc_relative: bool,
    names: Vec<Name<'a>>,
    names_only: bool,
    default: Option<Decimal>,
}

#[derive(Serialize)]
struct Name<'a> {
    name: &'a str,
    value: Decimal,
}

/// The code blocks of an immediate.
pub(super) fn code(immediate: &model::Immediate) -> impl Iterator<Item = &Pure> {
    let mapping = if let Mapping::Code { encode, decode, .. } = &immediate.mapping {
        vec![&**encode, decode]
    } else {
        Vec::new()
    };
    mapping.into_iter().chain(&immediate.predicate)
}

impl<'a> RegisterFile<'a> {
    pub fn new(isa: &'a Isa, id: FileId) -> Self {
        let (file, all) = (&isa.operands.files[id], &isa.operands.registers);
        let registers = file.registers.iter().map(|&id| &all[id]).map(|register| Register {
            name: &register.name,
            number: register.number,
            spellings: &register.spellings,
            parts: register.parts.iter().map(|&part| all[part].name.as_str()).collect(),
            constant: register.is_constant,
        });
        Self { name: &file.name, width: file.width.bits(), registers: registers.collect() }
    }
}

impl<'a> OperandType<'a> {
    pub fn new(isa: &'a Isa, id: OperandTypeId) -> Self {
        let ty = &isa.operands.types[id];
        let kind = match &ty.kind {
            OperandKind::Register(class) => {
                Kind::Register { file: &isa.operands.files[class.file].name, numbers: &class.numbers }
            }
            OperandKind::Immediate(immediate) => {
                let (bias, shift, encode, decode) = match &immediate.mapping {
                    Mapping::Linear { bias, shift } => (*bias, *shift, None, None),
                    Mapping::Code { encode, decode, .. } => (0, 0, Some(encode.text()), Some(decode.text())),
                };
                Kind::Immediate(Box::new(Immediate {
                    field_bits: immediate.field_bits,
                    signed: immediate.is_signed,
                    min: Decimal(ty.min),
                    max: Decimal(ty.max),
                    step: Decimal(ty.step),
                    exclude: immediate.exclude.iter().copied().map(Decimal).collect(),
                    predicate: immediate.predicate.as_ref().map(Pure::text),
                    bias: Decimal(bias),
                    shift,
                    encode,
                    decode,
                    pc_relative: immediate.pc_relative,
                    names: immediate.names.iter().map(|it| Name { name: &it.name, value: Decimal(it.value) }).collect(),
                    names_only: immediate.names_only,
                    default: immediate.omission.map(|omission| Decimal(omission.value)),
                }))
            }
        };
        Self { name: &ty.name, legal: &ty.legal, kind }
    }
}
