//! IEEE 754 operations, by the module that generated code uses too.

use isakit_runtime::float::{self, Format, Rounding};

use crate::{Float, Sign, Width};

/// An operation with the values of its operands.
pub struct Operation<'a> {
    pub op: Float,
    pub operands: &'a [u128],
    /// The width of the first operand.
    pub from: Width,
    /// The width of the result.
    pub to: Width,
    pub mode: Rounding,
}

impl Operation<'_> {
    pub fn apply(&self, flags: &mut u8) -> u64 {
        match if matches!(self.op, Float::FromInt(_)) { self.to } else { self.from } {
            Width::WORD => self.in_format(|bits| bits as u32, flags),
            _ => self.in_format(|bits| bits as u64, flags),
        }
    }

    fn in_format<F: Format>(&self, number: impl Fn(u128) -> F, flags: &mut u8) -> u64 {
        let Self { operands, to, mode, .. } = *self;
        let [a, b, c] = [0, 1, 2].map(|at| number(operands.get(at).copied().unwrap_or(0)));
        match self.op {
            Float::Add => float::add(a, b, mode, flags).into(),
            Float::Sub => float::sub(a, b, mode, flags).into(),
            Float::Mul => float::mul(a, b, mode, flags).into(),
            Float::Div => float::div(a, b, mode, flags).into(),
            Float::Sqrt => float::sqrt(a, mode, flags).into(),
            Float::Fma => float::fma(a, b, c, mode, flags).into(),
            Float::Min => float::min(a, b, flags).into(),
            Float::Max => float::max(a, b, flags).into(),
            Float::Eq => float::eq(a, b, flags).into(),
            Float::Lt => float::lt(a, b, flags).into(),
            Float::Le => float::le(a, b, flags).into(),
            Float::Convert if to == Width::WORD => float::convert::<F, u32>(a, mode, flags).into(),
            Float::Convert => float::convert::<F, u64>(a, mode, flags),
            Float::ToInt(Sign::Signed) => float::to_signed(a, to.bits(), mode, flags),
            Float::ToInt(Sign::Unsigned) => float::to_unsigned(a, to.bits(), mode, flags),
            Float::FromInt(Sign::Signed) => float::from_signed::<F>(operands[0] as i64, mode, flags).into(),
            Float::FromInt(Sign::Unsigned) => float::from_unsigned::<F>(operands[0] as u64, mode, flags).into(),
        }
    }
}
