//! Expressions as Rust integers.

use std::cmp::Ordering;

use isakit_ir::{Expr, Kind, Sign, Width};

use super::text::Text;
use super::{Emitter, native, native_bits};

impl Emitter<'_> {
    /// `expr` in its native type, which the text fixes by itself.
    pub(super) fn number(&mut self, expr: &Expr) -> Text {
        let (width, ty) = (expr.width, native(expr.width));
        match &expr.kind {
            Kind::Constant(value) => Text::literal(*value).typed(ty),
            _ if self.is_test(expr) => Text::atom(format!("u8::from({})", self.condition(expr, true).code)),
            Kind::Local(local) => Text::atom(&self.locals[local.0]),
            Kind::Unary(op, operand) => self.unary(*op, operand),
            Kind::Binary(op, sides) => self.binary(*op, sides),
            Kind::Slice(operand, low) => {
                let moved = resized(shifted(self.number(operand), ">>", *low), operand.width, width);
                if low + width.bits() == operand.width.bits() { moved } else { masked(moved, width) }
            }
            Kind::Extend(Sign::Unsigned, operand) if self.is_test(operand) => {
                Text::atom(format!("{ty}::from({})", self.condition(operand, true).code))
            }
            Kind::Extend(Sign::Unsigned, operand) => resized(self.number(operand), operand.width, width),
            Kind::Extend(Sign::Signed, operand) => masked(self.signed(operand).cast(ty), width),
            Kind::Below(operand, bound) => {
                let (index, last) = (self.number(operand).code, bound - 1);
                Text::loose(format!("match {index} {{ index @ 0..={last} => index, _ => return {} }}", self.refusal()))
            }
            Kind::If(parts) => self.choice(parts, &|this, arm| this.number(arm)),
            Kind::Block(..) => self.block(expr, &|this, last| this.number(last)),
            Kind::Call(callee, arguments) => self.call(*callee, arguments),
            Kind::Effect(effect, operands) => self.effect_value(*effect, operands, width),
            Kind::Attempt(_) => unreachable!("nothing that is printed has an attempt"),
            Kind::Compare(..) => unreachable!("a comparison is a test"),
        }
    }

    /// `expr` in its native type, for a place that already says which.
    pub(super) fn operand(&mut self, expr: &Expr) -> Text {
        expr.as_constant().map_or_else(|| self.number(expr), Text::literal)
    }

    /// `expr` as two's complement, in the signed type of its native size.
    pub(super) fn signed(&mut self, expr: &Expr) -> Text {
        let (spare, ty) = (native_bits(expr.width) - expr.width.bits(), format!("i{}", native_bits(expr.width)));
        match expr.as_constant() {
            Some(value) => Text::decimal(expr.width.signed(value)).typed(&ty),
            None => shifted(shifted(self.number(expr), "<<", spare).signed(&ty), ">>", spare),
        }
    }

    /// Two sides of one type, which the first fixes.
    pub(super) fn sides(&mut self, sign: Sign, [left, right]: &[Expr; 2]) -> [Text; 2] {
        match (sign, right.as_constant()) {
            (Sign::Unsigned, _) => [self.number(left), self.operand(right)],
            (Sign::Signed, Some(value)) => [self.signed(left), Text::decimal(right.width.signed(value))],
            (Sign::Signed, None) => [self.signed(left), self.signed(right)],
        }
    }
}

pub(super) fn shifted(value: Text, operator: &'static str, by: u32) -> Text {
    if by == 0 { value } else { value.infix(operator, Text::decimal(by)) }
}

/// Clears the bits of a native integer that lie above `width`.
pub(super) fn masked(value: Text, width: Width) -> Text {
    if width.bits() == native_bits(width) { value } else { value.infix("&", Text::hexadecimal(width.mask())) }
}

/// Converts a value from the native type of one width to that of another.
pub(super) fn resized(value: Text, from: Width, to: Width) -> Text {
    match native_bits(from).cmp(&native_bits(to)) {
        Ordering::Equal => value,
        Ordering::Less => Text::atom(format!("{}::from({})", native(to), value.code)),
        Ordering::Greater => value.cast(native(to)),
    }
}
