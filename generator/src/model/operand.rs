//! Registers, and the types of operands: which values they have, and which field holds each.

use index_vec::IndexVec;
use isakit_ir::Width;
use serde::Serialize;

use super::{Bits, ValueType};
use crate::code::{Functions, Pure};

index_vec::define_index_type! { pub(crate) struct RegisterId = u32; }
index_vec::define_index_type! { pub(crate) struct FileId = u32; }
index_vec::define_index_type! { pub(crate) struct OperandTypeId = u32; }

#[derive(Debug, Default, Serialize)]
pub(crate) struct Operands {
    pub registers: IndexVec<RegisterId, Register>,
    pub files: IndexVec<FileId, RegisterFile>,
    pub types: IndexVec<OperandTypeId, OperandType>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Register {
    pub name: String,
    pub number: i64,
    /// The first is printed.
    pub spellings: Vec<String>,
    /// `None` only while the files are being made. One that no class has is a file by itself.
    pub file: Option<FileId>,
    /// From the low end.
    pub parts: Vec<RegisterId>,
    pub is_constant: bool,
}

/// The registers of all the classes that share any. No two have one number.
#[derive(Debug, Serialize)]
pub(crate) struct RegisterFile {
    /// Its largest class's.
    pub name: String,
    /// By number.
    pub registers: Vec<RegisterId>,
    pub width: Width,
    pub storage: Storage,
}

/// Where a file's registers keep their values.
#[derive(Debug, Serialize)]
pub(crate) enum Storage {
    Own,
    /// In the wider register of `home` that has the same number.
    Inside {
        home: FileId,
        boxing: Option<Box<Pure>>,
        unboxing: Option<Box<Pure>>,
    },
    /// In their parts, which are of this file.
    Parts(FileId),
}

#[derive(Debug, Serialize)]
pub(crate) struct OperandType {
    pub name: String,
    pub kind: OperandKind,
    /// The legal values in words.
    pub legal: String,
    pub min: i64,
    pub max: i64,
    /// Legal values lie a multiple of this above `min`.
    pub step: i64,
    /// The bits of the field that differ between legal values.
    pub varying: u64,
    /// The other bits of the field.
    pub constant: u64,
    /// Whether every value of the varying bits is legal.
    pub is_total: bool,
}

#[derive(Debug, Serialize)]
pub(crate) enum OperandKind {
    Register(Class),
    Immediate(Box<Immediate>),
}

#[derive(Debug, Serialize)]
pub(crate) struct Class {
    pub file: FileId,
    /// The members' numbers, sorted. A register's field is its number.
    pub numbers: Vec<i64>,
    /// At least one.
    pub types: Vec<ValueType>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Immediate {
    pub field_bits: u32,
    pub is_signed: bool,
    pub mapping: Mapping,
    /// The holes between the type's `min` and `max`, sorted.
    pub exclude: Vec<i64>,
    /// From an `ImmLeaf` on the same record.
    pub predicate: Option<Pure>,
    pub pc_relative: bool,
    /// By value. The first for a value is printed.
    pub names: Vec<NamedValue>,
    pub names_only: bool,
    pub omission: Option<Omission>,
}

/// How a value and its field give each other.
#[derive(Debug, Serialize)]
pub(crate) enum Mapping {
    /// The value is `bias + (field << shift)`.
    Linear { bias: i64, shift: u32 },
    /// A value is legal only if it comes back from its field.
    Code { encode: Box<Pure>, decode: Box<Pure>, word: Width, signed_values: bool },
}

#[derive(Debug, Serialize)]
pub(crate) struct NamedValue {
    pub name: String,
    pub value: i64,
    pub is_users: bool,
}

/// What an operand is when a line leaves it out.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Omission {
    pub value: i64,
    /// It is left out even when aliases are not printed.
    pub always: bool,
}

impl Immediate {
    /// A field as a number.
    pub fn extend(&self, field: u64) -> i64 {
        if self.is_signed { Bits::sign_extend(field, self.field_bits) } else { field as i64 }
    }

    /// The value that a field maps to, legal or not.
    pub fn value_in(&self, field: u64, functions: &Functions) -> Option<i64> {
        match &self.mapping {
            Mapping::Linear { bias, shift } => Some((self.extend(field) << shift) + bias),
            Mapping::Code { decode, word, signed_values, .. } => {
                let value = functions.evaluate(decode, &[self.extend(field) as u128 & word.mask()])? as u64;
                Some(if *signed_values { Bits::sign_extend(value, decode.width().bits()) } else { value as i64 })
            }
        }
    }

    /// The field that a value maps to, even if that loses some of it.
    pub fn field_for(&self, value: i64, functions: &Functions) -> Option<u64> {
        let field = match &self.mapping {
            Mapping::Linear { bias, shift } => (value.wrapping_sub(*bias) >> shift) as u64,
            Mapping::Code { encode, word, .. } => functions.evaluate(encode, &[value as u128 & word.mask()])? as u64,
        };
        Some(field & Bits::low(self.field_bits))
    }

    /// Whether the holes, the names and the predicate let a value pass.
    pub fn allows(&self, value: i64, functions: &Functions) -> bool {
        let holds = |predicate: &Pure| {
            let argument = value as u128 & predicate.parameter_width(0).mask();
            functions.evaluate(predicate, &[argument]) == Some(1)
        };
        self.exclude.binary_search(&value).is_err()
            && (!self.names_only || self.name_of(value).is_some())
            && self.predicate.as_ref().is_none_or(holds)
    }

    pub fn name_of(&self, value: i64) -> Option<&str> {
        let first = self.names.get(self.names.partition_point(|named| named.value < value))?;
        (first.value == value).then_some(&first.name)
    }
}

impl OperandType {
    pub fn class(&self) -> Option<&Class> {
        match &self.kind {
            OperandKind::Register(class) => Some(class),
            OperandKind::Immediate(_) => None,
        }
    }

    pub fn immediate(&self) -> Option<&Immediate> {
        match &self.kind {
            OperandKind::Register(_) => None,
            OperandKind::Immediate(immediate) => Some(immediate),
        }
    }

    /// The field that holds `value`, if it is legal.
    pub fn field_of(&self, value: i64, functions: &Functions) -> Option<u64> {
        match &self.kind {
            OperandKind::Register(class) => class.numbers.binary_search(&value).ok().map(|_| value as u64),
            OperandKind::Immediate(immediate) => {
                let in_range =
                    (self.min..=self.max).contains(&value) && value.abs_diff(self.min).is_multiple_of(self.step as u64);
                let field = immediate.field_for(value, functions).filter(|_| in_range)?;
                (immediate.allows(value, functions) && immediate.value_in(field, functions) == Some(value))
                    .then_some(field)
            }
        }
    }

    /// The legal value whose field has `field` in the bits `placed`, if there is one.
    pub fn value_of(&self, field: u64, placed: u64, functions: &Functions) -> Option<i64> {
        match &self.kind {
            OperandKind::Register(class) => {
                class.numbers.iter().copied().find(|&number| number as u64 & placed == field)
            }
            OperandKind::Immediate(immediate) => {
                let field = field | self.constant;
                immediate.value_in(field, functions).filter(|&value| self.field_of(value, functions) == Some(field))
            }
        }
    }

    /// Whether `width` bits tell all its values apart.
    pub fn fits(&self, width: Width) -> bool {
        i128::from(self.max) - i128::from(self.min.min(0)) <= width.mask() as i128
    }

    /// Whether it has one legal value, which then needs no writing.
    pub fn is_single(&self) -> bool {
        self.min == self.max
    }
}

impl Operands {
    /// A value as assembly spells it.
    pub fn spell(&self, ty: OperandTypeId, value: i64) -> String {
        let name = match &self.types[ty].kind {
            OperandKind::Register(class) => {
                self.register(class.file, value).map(|register| register.spellings[0].as_str())
            }
            OperandKind::Immediate(immediate) => immediate.name_of(value),
        };
        name.map_or_else(|| value.to_string(), str::to_owned)
    }

    /// How long an array must be for the numbers of a file's registers.
    pub fn length(&self, file: FileId) -> usize {
        self.files[file].registers.iter().map(|&id| self.registers[id].number as usize + 1).max().unwrap_or(0)
    }

    pub fn register(&self, file: FileId, number: i64) -> Option<&Register> {
        self.files[file].registers.iter().map(|&id| &self.registers[id]).find(|register| register.number == number)
    }
}
