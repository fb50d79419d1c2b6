//! Operand types: which values they hold, how those are spelt, and how a refusal reads.

use core::fmt;

use super::encoding::EncodeError;

/// How an operand is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[non_exhaustive]
pub enum OperandKind {
    /// A register, by name. Its value is its number.
    Register,
    /// A number, or a name that stands for one.
    Immediate,
    /// A distance from the instruction, or a label.
    PcRelative,
    /// One of a few names, and never a number.
    Keyword,
}

/// A spelling of a value.
#[doc(hidden)]
pub struct Name(pub &'static str, pub i64);

/// A register class or a kind of immediate.
#[doc(hidden)]
pub struct OperandType {
    /// The record's name.
    pub name: &'static str,
    pub kind: OperandKind,
    /// In order of value. The first name of a value is the one that is printed.
    pub names: &'static [Name],
    /// The legal values in words.
    pub legal: &'static str,
    pub min: i64,
    pub max: i64,
    /// Legal values lie a multiple of this above `min`.
    pub step: i64,
    /// The field that holds a value, given as its bits, if the value is legal.
    pub field: fn(u64) -> Option<u64>,
}

/// An operand of an instruction or an alias.
#[doc(hidden)]
pub struct Operand {
    pub name: &'static str,
    pub ty: &'static OperandType,
    /// Its bits in the instruction's word.
    pub bits: u64,
}

impl Operand {
    pub const fn new(name: &'static str, ty: &'static OperandType, bits: u64) -> Self {
        Self { name, ty, bits }
    }
}

impl OperandType {
    /// The field that holds `value` as the operand `name`.
    #[inline]
    pub fn encode(&'static self, name: &'static str, value: i64) -> Result<u64, EncodeError> {
        match (self.field)(value as u64) {
            Some(field) => Ok(field),
            None => Err(EncodeError::Operand { name, value, ty: self }),
        }
    }

    pub fn accepts(&self, value: i64) -> bool {
        (self.field)(value as u64).is_some()
    }

    pub(crate) fn name_of(&self, value: i64) -> Option<&'static str> {
        let first = self.names.get(self.names.partition_point(|name| name.1 < value))?;
        (first.1 == value).then_some(first.0)
    }

    /// Says why `subject` cannot be `value`.
    pub(crate) fn refuse(
        &self,
        f: &mut fmt::Formatter<'_>,
        subject: fmt::Arguments<'_>,
        value: i64,
        legal: &str,
    ) -> fmt::Result {
        match self.name_of(value) {
            Some(name) => write!(f, "`{name}` is not allowed")?,
            None if (self.min..=self.max).contains(&value) => write!(f, "{value} is not allowed")?,
            None => write!(f, "{value} is out of range")?,
        }
        write!(f, " for {subject}: it must be {legal}")
    }

    /// The negative value that `value` is the bit pattern of, in the field's width or in 32 bits.
    pub(crate) fn signed_twin(&self, value: i64) -> Option<i64> {
        let own = self.min.checked_mul(-2)?;
        [own, 1 << 32]
            .into_iter()
            .filter(|&modulus| modulus > 0 && value > self.max && (modulus / 2..modulus).contains(&value))
            .map(|modulus| value - modulus)
            .find(|&twin| self.accepts(twin))
    }
}

impl fmt::Debug for OperandType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl PartialEq for OperandType {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other)
    }
}

impl Eq for OperandType {}
