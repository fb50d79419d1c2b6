//! The type of a vector.

use std::fmt;

use isakit_runtime::dag;

use crate::ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub lanes: u32,
    /// Those of each lane.
    pub bits: u32,
}

impl Shape {
    pub fn of(ty: Type<'_>) -> Option<Self> {
        let Type::Other(text) = ty else { return None };
        let (lanes, bits) = text.strip_prefix('<')?.strip_suffix('>')?.split_once(" x i")?;
        let shape = Self { lanes: lanes.parse().ok()?, bits: bits.parse().ok()? };
        (matches!(shape.lanes, 2 | 4 | 8) && matches!(shape.bits, 1 | 8 | 16 | 32 | 64)).then_some(shape)
    }

    /// As many lanes, of another width.
    pub fn at(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn total(self) -> u32 {
        self.lanes * self.bits
    }

    pub fn is_in_register(self, word: u32) -> bool {
        [32, word].contains(&self.total())
    }

    pub fn ty(self) -> dag::Type {
        dag::Type::Vector(self.lanes as u8, self.bits as u8)
    }

    /// The integer that has its bits.
    pub fn packed(self) -> dag::Type {
        dag::Type::Int(self.total() as u8)
    }

    /// That integer, when every lane has the low bits of `lane`.
    pub fn repeat(self, lane: i128) -> i64 {
        let lane = lane as u64 & (u64::MAX >> (64 - self.bits));
        let whole = (0..self.lanes).fold(0, |whole, index| whole | (lane << (index * self.bits)));
        ((whole << (64 - self.total())) as i64) >> (64 - self.total())
    }

    pub fn in_ir(self) -> String {
        format!("<{} x i{}>", self.lanes, self.bits)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}i{}", self.lanes, self.bits)
    }
}
