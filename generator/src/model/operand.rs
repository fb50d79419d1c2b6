//! Registers, and the types of operands: which values they have, and which field holds each.

use std::sync::OnceLock;

use index_vec::IndexVec;
use isakit_ir::Width;
use isakit_runtime::rule::Roles;

use super::{Constant, ValueType};
use crate::code::Pure;

index_vec::define_index_type! { pub(crate) struct RegisterId = u32; }
index_vec::define_index_type! { pub(crate) struct FileId = u32; }
index_vec::define_index_type! { pub(crate) struct OperandTypeId = u32; }

#[derive(Debug, Default)]
pub(crate) struct Operands {
    pub registers: IndexVec<RegisterId, Register>,
    pub files: IndexVec<FileId, RegisterFile>,
    pub types: IndexVec<OperandTypeId, OperandType>,
}

#[derive(Debug)]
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
    pub roles: Roles,
    /// Its position in the order of allocation, if a compiler knows it.
    pub rank: Option<usize>,
}

/// The registers of all the classes that share any. No two have one number.
#[derive(Debug)]
pub(crate) struct RegisterFile {
    /// Its largest class's.
    pub name: String,
    /// By number.
    pub registers: Vec<RegisterId>,
    pub width: Width,
    pub storage: Storage,
    /// None of its classes holds an integer.
    pub is_for_floats: bool,
}

/// Where a file's registers keep their values.
#[derive(Debug)]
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

#[derive(Debug)]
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
    pub lowered: Conversions,
}

/// An operand type's conversions as IR, each lowered when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Conversions {
    pub encoder: OnceLock<Pure>,
    pub decoder: OnceLock<Pure>,
}

#[derive(Debug)]
pub(crate) enum OperandKind {
    Register(Class),
    Immediate(Box<Immediate>),
}

#[derive(Debug)]
pub(crate) struct Class {
    pub file: FileId,
    /// The members' numbers, sorted. A register's field is its number.
    pub numbers: Vec<i64>,
    /// At least one.
    pub types: Vec<ValueType>,
}

#[derive(Debug)]
pub(crate) struct Immediate {
    pub field_bits: u32,
    pub is_signed: bool,
    pub mapping: Mapping,
    /// Its values are multiples of this.
    pub align: i64,
    /// The `int` fields that its code names.
    pub constants: Vec<Constant>,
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
#[derive(Debug)]
pub(crate) enum Mapping {
    /// The value is `bias + (field << shift)`.
    Linear { bias: i64, shift: u32 },
    /// A value is legal only if it comes back from its field.
    Code { encode: Box<Pure>, decode: Box<Pure>, signed_values: bool },
}

#[derive(Debug)]
pub(crate) struct NamedValue {
    pub name: String,
    pub value: i64,
    pub is_users: bool,
    pub is_vendors: bool,
}

/// What an operand is when a line leaves it out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Omission {
    pub value: i64,
    /// It is left out even when aliases are not printed.
    pub always: bool,
}

impl Immediate {
    /// The code that its values go through.
    pub fn blocks(&self) -> impl Iterator<Item = &Pure> {
        let mapping = match &self.mapping {
            Mapping::Code { encode, decode, .. } => vec![&**encode, &**decode],
            Mapping::Linear { .. } => Vec::new(),
        };
        self.predicate.iter().chain(mapping)
    }

    pub fn name_of(&self, value: i64) -> Option<&str> {
        let first = self.names.get(self.names.partition_point(|named| named.value < value))?;
        (first.value == value).then_some(&first.name)
    }
}

impl OperandType {
    /// No legal value lies outside these.
    pub fn steps(&self) -> isakit_ir::Steps {
        isakit_ir::Steps { min: self.min, max: self.max, step: self.step }
    }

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
