//! What a lane holds, as arithmetic on exact integers.
//!
//! C computes in `int`, LLVM narrows some of that, and a Pat may use any width. Exact numbers have one form for all of
//! these. Where IR would wrap, and the range says that it can, there is a [`Number::Wrap`].

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::range::{Range, Reading};
use crate::ir::Operand;
use crate::selection::op::Op;

/// The widths that a lane can have.
pub(super) const WIDTHS: [u32; 4] = [8, 16, 32, 64];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NumberId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Less,
    AtMost,
    Equal,
    Unequal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shift {
    pub is_left: bool,
    pub value: NumberId,
    pub amount: NumberId,
    /// The amount is less than this, or else the lane is poison.
    pub below: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Number<'a> {
    Constant(i128),
    /// The lanes of a register, of so many bits each, with no sign.
    Packed(Operand<'a>, u32),
    /// The same in every lane, with no sign, and at most this.
    Scalar(Operand<'a>, u64),
    Wrap(Reading, NumberId),
    Binary(Binary, NumberId, NumberId),
    Shift(Shift),
    /// -1 if the test holds, and else 0.
    Mask(Test, NumberId, NumberId),
    /// By a number that is -1 or 0.
    Choice(NumberId, NumberId, NumberId),
    /// A sum or a difference, or else the nearest number that fits. Its operands fit.
    Saturated(Reading, NumberId),
    /// A node at just this width, with no sign.
    Node(Op, u32, NumberId, Option<NumberId>),
}

impl Number<'_> {
    pub fn operands(self) -> Vec<NumberId> {
        match self {
            Self::Constant(_) | Self::Packed(..) | Self::Scalar(..) => Vec::new(),
            Self::Wrap(_, a) | Self::Saturated(_, a) | Self::Node(_, _, a, None) => vec![a],
            Self::Binary(_, a, b) | Self::Mask(_, a, b) | Self::Node(_, _, a, Some(b)) => vec![a, b],
            Self::Shift(shift) => vec![shift.value, shift.amount],
            Self::Choice(mask, yes, no) => vec![mask, yes, no],
        }
    }
}

struct Entry<'a> {
    number: Number<'a>,
    range: Range,
    depth: usize,
}

/// Two that are built alike have one id.
#[derive(Default)]
pub(super) struct Numbers<'a> {
    entries: Vec<Entry<'a>>,
    ids: FxHashMap<Number<'a>, NumberId>,
}

impl<'a> Index<NumberId> for Numbers<'a> {
    type Output = Number<'a>;

    fn index(&self, id: NumberId) -> &Number<'a> {
        &self.entries[id.0 as usize].number
    }
}

impl<'a> Numbers<'a> {
    /// Adds a number as it is, with no simplifying.
    pub fn intern(&mut self, number: Number<'a>) -> NumberId {
        if let Some(&id) = self.ids.get(&number) {
            return id;
        }
        let (id, range) = (NumberId(self.entries.len() as u32), self.range_of(number));
        let depth = 1 + number.operands().into_iter().map(|it| self.depth(it)).max().unwrap_or(0);
        self.entries.push(Entry { number, range, depth });
        self.ids.insert(number, id);
        id
    }

    pub fn range(&self, id: NumberId) -> Range {
        self.entries[id.0 as usize].range
    }

    pub fn depth(&self, id: NumberId) -> usize {
        self.entries[id.0 as usize].depth
    }

    pub fn fits(&self, id: NumberId, reading: Reading) -> bool {
        self.range(id).fits(reading)
    }

    /// The readings of so many bits that all of these fit.
    pub fn readings(&self, ids: &[NumberId], bits: u32) -> Vec<Reading> {
        Reading::both(bits).into_iter().filter(|&it| ids.iter().all(|&id| self.fits(id, it))).collect()
    }

    pub fn as_constant(&self, id: NumberId) -> Option<i128> {
        if let Number::Constant(value) = self[id] { Some(value) } else { None }
    }

    /// Whether it is a scalar, and so the same in every lane.
    pub fn is_uniform(&self, id: NumberId) -> bool {
        match self[id] {
            Number::Wrap(_, inner) => self.is_uniform(inner),
            number => matches!(number, Number::Constant(_) | Number::Scalar(..)),
        }
    }

    /// A number with the same low bits, less the wraps that leave those alone.
    pub fn low(&self, id: NumberId, bits: u32) -> NumberId {
        match self[id] {
            Number::Wrap(reading, inner) if reading.bits >= bits => self.low(inner, bits),
            _ => id,
        }
    }

    /// The two numbers between which it is the distance.
    pub fn as_distance(&self, number: Number<'a>) -> Option<[NumberId; 2]> {
        let Number::Binary(Binary::Sub, max, min) = number else { return None };
        let Number::Binary(Binary::Max, a, b) = self[max] else { return None };
        (self[min] == Number::Binary(Binary::Min, a, b)).then_some([a, b])
    }

    fn range_of(&self, number: Number<'a>) -> Range {
        if let Some([a, b]) = self.as_distance(number) {
            let difference = self.range(a).with(self.range(b), i128::saturating_sub);
            return Range::over([0, difference.max.max(difference.min.saturating_neg())]);
        }
        match number {
            Number::Constant(value) => Range::over([value]),
            Number::Packed(_, bits) | Number::Node(_, bits, ..) => Reading::unsigned(bits).range(),
            Number::Scalar(_, max) => Range::over([0, max.into()]),
            Number::Wrap(reading, _) => reading.range(),
            Number::Saturated(reading, exact) => {
                let (whole, exact) = (reading.range(), self.range(exact));
                Range::over([exact.min, exact.max].map(|end| end.clamp(whole.min, whole.max)))
            }
            Number::Binary(op, a, b) => match (op, self.range(a), self.range(b)) {
                (Binary::Add, a, b) => a.with(b, i128::saturating_add),
                (Binary::Sub, a, b) => a.with(b, i128::saturating_sub),
                (Binary::Mul, a, b) => a.with(b, i128::saturating_mul),
                (Binary::Min, a, b) => a.with(b, i128::min),
                (Binary::Max, a, b) => a.with(b, i128::max),
                (Binary::And, Range { min: 0.., max }, _) | (Binary::And, _, Range { min: 0.., max }) => {
                    Range::over([0, max])
                }
                (Binary::And | Binary::Or | Binary::Xor, a, b) => a.of_bits(b),
            },
            Number::Shift(Shift { is_left, value, amount, below }) => {
                let most = i128::from(below) - 1;
                let amounts = Range::over([self.range(amount).min.clamp(0, most), most]);
                let shift =
                    |value: i128, by: i128| if is_left { value.saturating_mul(1_i128 << by) } else { value >> by };
                self.range(value).with(amounts, shift)
            }
            Number::Mask(..) => Range::over([-1, 0]),
            Number::Choice(_, yes, no) => {
                let [yes, no] = [yes, no].map(|arm| self.range(arm));
                Range::over([yes.min, yes.max, no.min, no.max])
            }
        }
    }
}
