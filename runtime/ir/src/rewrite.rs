//! The two sides of a Pat or a `CompressPat`, and the numbers that go into them and come out.

use std::sync::Arc;

use isakit_runtime::ByteOrder;

use crate::{Body, Library};

/// A claim that `result` may stand for `source`. All three bodies take the same inputs, and start from the first
/// values of `State`. The sides give their results as outputs, in order.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// Its `State` has the register files too.
    pub library: Arc<Library>,
    pub byte_order: ByteOrder,
    /// Whether the claim is made for the constants among the inputs.
    pub guard: Body,
    /// Its value says whether it is defined. If not, its outputs mean nothing.
    pub source: Body,
    pub result: Body,
}

/// One Pat, as the prover sees it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Its two sides.
    pub rewrite: &'a Rewrite,
    /// What both sides take.
    pub inputs: &'a [Quantity],
    /// What they give.
    pub results: &'a [Quantity],
    /// The constants in the Pat and its semantics.
    pub hints: &'a [u128],
    /// The result may not trap even where the source is undefined.
    pub must_never_trap: bool,
    /// The result may trap where an access of the source is misaligned, because a compiler never selects it there.
    pub is_aligned: bool,
}

/// An input or a result of a Pat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantity {
    /// Its width, from 1 to 128.
    pub bits: u32,
    /// Whether it is an IEEE 754 number, of 32 or 64 bits.
    pub is_float: bool,
    /// Where it comes from.
    pub role: Role,
}

/// Where a [`Quantity`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A register, or `State`.
    Value,
    /// A constant. If it is an operand's, no legal value lies outside the steps.
    Constant(Option<Steps>),
    /// Memory: it is what one of the loads finds. They take these in turn.
    Loaded,
}

/// Evenly spaced numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    /// The first.
    pub min: i64,
    /// The last.
    pub max: i64,
    /// The distance between neighbours.
    pub step: i64,
}

impl Steps {
    pub fn contains(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value) && (value - self.min) % self.step == 0
    }

    /// How many there are, less one.
    pub fn gaps(self) -> u64 {
        self.max.abs_diff(self.min) / self.step.unsigned_abs().max(1)
    }
}

impl Quantity {
    /// All its bits.
    pub fn mask(self) -> u128 {
        u128::MAX >> (u128::BITS - self.bits)
    }

    /// One of its values, as two's complement.
    pub fn signed(self, value: u128) -> i128 {
        let spare = u128::BITS - self.bits;
        (value << spare).cast_signed() >> spare
    }

    /// One of its values, if it is a float.
    pub fn float(self, value: u128) -> Option<f64> {
        self.is_float
            .then(|| if self.bits == 32 { f32::from_bits(value as u32).into() } else { f64::from_bits(value as u64) })
    }
}
