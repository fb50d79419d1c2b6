//! Why a loop is left as it was, in the words of `-Rpass-missed=isakit`.

use std::fmt;

use crate::ir::{Instruction, Operation};
use crate::selection::lanes::lift::intrinsic;
use crate::selection::lanes::shape::Shape;

#[derive(Clone, Copy)]
pub(super) enum Refusal<'a> {
    TurnedOff,
    Branches,
    TooLong,
    Instruction(&'a Instruction),
    UnknownCount,
    Scattered,
    MixedSizes,
    Carries,
    CounterAsValue,
    LastValue,
    NeverAligned(Shape),
    Overlaps,
    /// With the name of a node.
    NoPat(&'static str, Shape),
    TooWide(&'static str, Shape),
    NoSum(&'static str, Shape),
    NeedsNoPat,
    NoGain {
        scalar: u32,
        vector: u32,
        shape: Shape,
    },
    Slides {
        trips: i64,
        shape: Shape,
    },
    TooFew {
        trips: i64,
        least: u32,
    },
}

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TurnedOff => f.write_str("a pragma, or the optimisation of its function for size, rules it out"),
            Self::Branches => f.write_str("it has a branch in its body, where `?:` may do, or a second way out"),
            Self::TooLong => write!(f, "it has more than {} instructions", super::body::LONGEST),
            Self::Instruction(instruction) => match instruction.operation() {
                Operation::Call(call) if call.template.is_some() => f.write_str("it has inline assembly"),
                Operation::Call(call) => write!(f, "it calls `{}`", intrinsic(&call).unwrap_or(&call.callee[1..])),
                Operation::Load { .. } | Operation::Store { .. } => f.write_str("it has a volatile or atomic access"),
                _ => write!(f, "its `{}` has no form for lanes", instruction.opcode()),
            },
            Self::UnknownCount => f.write_str("its trip count is not known when it starts"),
            Self::Scattered => f.write_str("an access does not go up through consecutive integers"),
            Self::MixedSizes => f.write_str("its arrays have elements of different sizes"),
            Self::Carries => f.write_str("an iteration needs a value from the one before"),
            Self::CounterAsValue => f.write_str("it computes with its counter"),
            Self::LastValue => f.write_str("a value of its last iteration is used after it"),
            Self::NeverAligned(shape) => write!(f, "two of its accesses are never both aligned for a {shape}"),
            Self::Overlaps => f.write_str("it stores too near to another of its accesses"),
            Self::NoPat(node, shape) => write!(f, "no Pat has its `{node}` on {shape}"),
            Self::TooWide(node, shape) => write!(f, "its `{node}` needs more than the {} bits of a lane", shape.bits),
            Self::NoSum(node, shape) => write!(f, "no Pat adds up its `{node}` over the lanes of a {shape}"),
            Self::NeedsNoPat => f.write_str("it would use no Pat on vectors"),
            Self::NoGain { scalar, vector, shape } => {
                write!(f, "a {shape} would take {vector} instructions, and its lanes one by one take {scalar}")
            }
            Self::Slides { trips, shape } => {
                write!(f, "it runs only {trips} times, from an address that is not always aligned for a {shape}")
            }
            Self::TooFew { trips, least } => write!(f, "it runs {trips} times, and vectors gain only from {least} on"),
        }
    }
}
