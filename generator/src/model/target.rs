//! The machine as a whole, and the files that its instructions come from.

use std::fmt;

use isakit_ir::Width;
use isakit_runtime::ByteOrder;

use super::BitRange;
use crate::code::Pure;

#[derive(Debug)]
pub(crate) struct Target {
    pub word: Width,
    pub byte_order: ByteOrder,
    /// The bytes that tell an instruction's length.
    pub parcel_size: u32,
    /// That length in bytes, from the first parcel. Without it, every instruction is one parcel long.
    pub length: Option<Pure>,
    pub comment: String,
    /// As `riscv`, in the name of the builtin that an instruction's `Prototype` declares.
    pub builtin_prefix: String,
    pub field_names: Vec<FieldName>,
    pub custom_opcodes: Vec<CustomOpcode>,
}

impl Target {
    /// The bits of an instruction of `size` bytes that come first in memory.
    pub fn first_parcel(&self, size: u32) -> BitRange {
        let low = match self.byte_order {
            ByteOrder::Little => 0,
            ByteOrder::Big => 8 * (size - self.parcel_size),
        };
        BitRange { low, width: 8 * self.parcel_size }
    }

    /// The type of an address, and of a general register.
    pub fn word_type(&self) -> ValueType {
        ValueType::Int(self.word)
    }
}

/// The manual's name for some bits in the instructions of `size` bytes.
#[derive(Clone, Debug)]
pub(crate) struct FieldName {
    pub name: String,
    pub size: u32,
    pub bits: BitRange,
}

/// An opcode that is set aside for users.
#[derive(Debug)]
pub(crate) struct CustomOpcode {
    pub name: String,
    pub major: FieldName,
    pub value: u64,
    pub minor: FieldName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Int(Width),
    Float(Width),
    /// `bf16`: the upper half of an `f32`.
    BFloat,
    Vector(Vector),
}

/// Lanes of integers, with the first in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vector {
    pub lanes: u8,
    pub lane: Width,
}

impl Vector {
    pub fn bits(self) -> u32 {
        u32::from(self.lanes) * self.lane.bits()
    }

    /// As many lanes, of another width.
    pub fn of(self, lane: Width) -> Self {
        Self { lane, ..self }
    }
}

impl ValueType {
    /// A vector that is wider than any value exists only lane by lane, and counts as the widest.
    pub fn width(self) -> Width {
        match self {
            Self::Int(width) | Self::Float(width) => width,
            Self::BFloat => Width::HALF,
            Self::Vector(vector) => Width::new(vector.bits()).unwrap_or(Width::WIDEST),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::BFloat)
    }

    pub fn vector(self) -> Option<Vector> {
        if let Self::Vector(vector) = self { Some(vector) } else { None }
    }

    /// That of each lane. A scalar is its own one lane.
    pub fn lane(self) -> Self {
        self.vector().map_or(self, |vector| Self::Int(vector.lane))
    }

    /// With a vector as the integer that has its bits, which is how calls pass it.
    pub fn packed(self) -> Self {
        self.vector().map_or(self, |_| Self::Int(self.width()))
    }

    /// Whether it is one of the floats of 16 bits, on which no node computes.
    pub fn is_half(self) -> bool {
        matches!(self, Self::Float(Width::HALF) | Self::BFloat)
    }

    /// A literal of this type, as the selector has it.
    pub fn sign_extended(self, value: i64) -> i64 {
        super::Bits::sign_extend(value as u64, self.width().bits().min(64))
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{}", width.bits()),
            Self::Float(width) => write!(f, "f{}", width.bits()),
            Self::BFloat => f.write_str("bf16"),
            Self::Vector(Vector { lanes, lane }) => write!(f, "v{lanes}i{}", lane.bits()),
        }
    }
}

index_vec::define_index_type! { pub(crate) struct ModuleId = u32; }

/// A file that declares instructions.
#[derive(Debug)]
pub(crate) struct Module {
    /// As in a `Place`.
    pub file: String,
    pub in_library: bool,
    /// `None` for custom instructions.
    pub extension: Option<Extension>,
}

#[derive(Debug)]
pub(crate) struct Extension {
    /// As `-march` has it.
    pub name: String,
    pub standard: bool,
}
