//! The operations of the typed form, in Rust that neither panics nor depends on overflow checks.

use isakit_ir::{Binary, Expr, Kind, Sign, Unary, Width};

use super::numbers::{masked, resized, shifted};
use super::text::Text;
use super::{Emitter, native, native_bits};

impl Emitter<'_> {
    pub(super) fn unary(&mut self, op: Unary, operand: &Expr) -> Text {
        let (width, value) = (operand.width, self.number(operand));
        let spare = native_bits(width) - width.bits();
        let count = |value: Text, method| resized(value.method(method, ""), Width::WORD, width);
        // A one just past the value stops a count there.
        let stopped = |value: Text, at: u32| value.infix("|", Text::hexadecimal(1 << at));
        match op {
            Unary::Not if spare == 0 => value.is(false),
            Unary::Not => value.infix("^", Text::hexadecimal(width.mask())),
            Unary::Negate => masked(value.method("wrapping_neg", ""), width),
            Unary::SwapBytes => shifted(value.method("swap_bytes", ""), ">>", spare),
            Unary::CountOnes => count(value, "count_ones"),
            Unary::LeadingZeros if spare == 0 => count(value, "leading_zeros"),
            Unary::LeadingZeros => count(stopped(shifted(value, "<<", spare), spare - 1), "leading_zeros"),
            Unary::TrailingZeros if spare == 0 => count(value, "trailing_zeros"),
            Unary::TrailingZeros => count(stopped(value, width.bits()), "trailing_zeros"),
        }
    }

    pub(super) fn binary(&mut self, op: Binary, sides: &[Expr; 2]) -> Text {
        let [left, right] = sides;
        let width = left.width;
        match op {
            Binary::Add => masked(self.wrapping("wrapping_add", sides), width),
            Binary::Sub => masked(self.wrapping("wrapping_sub", sides), width),
            Binary::Mul => masked(self.wrapping("wrapping_mul", sides), width),
            Binary::And => self.bitwise("&", sides),
            Binary::Or => self.bitwise("|", sides),
            Binary::Xor => self.bitwise("^", sides),
            Binary::Div(sign) => self.divide("wrapping_div", sign, sides, Some(width.mask())),
            Binary::Rem(sign) => self.divide("wrapping_rem", sign, sides, None),
            Binary::Min(sign) => self.extreme("min", sign, sides),
            Binary::Max(sign) => self.extreme("max", sign, sides),
            Binary::ShiftLeft => {
                let value = self.number(left);
                let value = self.shift(value, "<<", "unbounded_shl", right, width);
                let fits = match (&left.kind, right.as_constant()) {
                    (Kind::Extend(Sign::Unsigned, part), Some(by)) => by <= (width.bits() - part.width.bits()).into(),
                    _ => false,
                };
                if fits { value } else { masked(value, width) }
            }
            Binary::ShiftRight(sign) => {
                let value = if sign == Sign::Signed { self.signed(left) } else { self.number(left) };
                unsigned(self.shift(value, ">>", "unbounded_shr", right, width), sign, width)
            }
            Binary::RotateLeft => self.rotate("rotate_left", ["<<", ">>"], sides),
            Binary::RotateRight => self.rotate("rotate_right", [">>", "<<"], sides),
        }
    }

    /// A sum or a product, with the bits above its width left as they fall. They cannot reach the bits below.
    fn wrapping(&mut self, method: &str, [left, right]: &[Expr; 2]) -> Text {
        let mut side = |side: &Expr| match &side.kind {
            Kind::Binary(Binary::Add, sides) => self.wrapping("wrapping_add", sides),
            Kind::Binary(Binary::Sub, sides) => self.wrapping("wrapping_sub", sides),
            Kind::Binary(Binary::Mul, sides) => self.wrapping("wrapping_mul", sides),
            _ => self.number(side),
        };
        side(left).method(method, &right.as_constant().map_or_else(|| side(right), Text::literal).code)
    }

    fn bitwise(&mut self, operator: &'static str, [left, right]: &[Expr; 2]) -> Text {
        let left = self.number(left);
        let right = right.as_constant().map_or_else(|| self.number(right), Text::hexadecimal);
        left.infix(operator, right)
    }

    fn extreme(&mut self, method: &str, sign: Sign, sides: &[Expr; 2]) -> Text {
        let [left, right] = self.sides(sign, sides);
        unsigned(left.method(method, &right.code), sign, sides[0].width)
    }

    /// `by_zero` is the result for a zero divisor, unless that is the dividend.
    fn divide(&mut self, method: &str, sign: Sign, sides: &[Expr; 2], by_zero: Option<u128>) -> Text {
        let (width, [left, right]) = (sides[0].width, self.sides(sign, sides));
        if sides[1].as_constant().is_some_and(|divisor| divisor != 0) {
            return unsigned(left.method(method, &right.code), sign, width);
        }
        let dividend = Text::atom("dividend");
        let result = unsigned(dividend.method(method, "divisor"), sign, width).code;
        let zero = match by_zero {
            Some(value) => format!("(_, 0) => {}", Text::literal(value).code),
            None => format!("(dividend, 0) => {}", unsigned(dividend, sign, width).code),
        };
        Text::loose(format!("match ({}, {}) {{ {zero}, (dividend, divisor) => {result} }}", left.code, right.code))
    }

    fn shift(&mut self, value: Text, operator: &'static str, method: &str, by: &Expr, width: Width) -> Text {
        match by.as_constant() {
            // Only `ashr` can still have a longer constant, and then the sign fills it as this does.
            Some(by) => shifted(value, operator, by.min((native_bits(width) - 1).into()) as u32),
            None if by.width.bits() <= u32::BITS => {
                value.method(method, &resized(self.number(by), by.width, Width::WORD).code)
            }
            None => value.method(method, &format!("u32::try_from({}).unwrap_or(u32::MAX)", self.number(by).code)),
        }
    }

    fn rotate(&mut self, method: &str, [towards, back]: [&str; 2], [value, by]: &[Expr; 2]) -> Text {
        let (width, bits, value) = (value.width, value.width.bits(), self.number(value));
        let is_native = bits == native_bits(width);
        let by = match by.as_constant() {
            Some(by) => Text::decimal(by % u128::from(bits)),
            // A native width divides 2^32, so the low bits of the amount are enough.
            None if is_native => resized(self.number(by), by.width, Width::WORD),
            None => resized(self.number(by).method("wrapping_rem", &bits.to_string()), by.width, Width::WORD),
        };
        if is_native {
            return value.method(method, &by.code);
        }
        let turned = masked(Text::loose(format!("(value {towards} by) | (value {back} ({bits} - by))")), width);
        let parts = format!("let (value, by): ({}, u32) = ({}, {});", native(width), value.code, by.code);
        Text::loose(format!("{{\n{parts}\n{}\n}}", turned.code))
    }
}

/// Brings the result of an operation with this sign back to its native type.
fn unsigned(value: Text, sign: Sign, width: Width) -> Text {
    if sign == Sign::Signed { masked(value.unsigned(native(width)), width) } else { value }
}
