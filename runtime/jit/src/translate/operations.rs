//! The operations on bit-vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};
use isakit_ir::{Binary, Comparison, Sign, Unary, Width};

use super::Translator;
use super::value::{Form, Origin, Value, integer_type};
use crate::context::Request;

fn condition_code(op: Comparison) -> IntCC {
    let signed = match op {
        Comparison::Eq => IntCC::Equal,
        Comparison::Ne => IntCC::NotEqual,
        Comparison::Lt(_) => IntCC::SignedLessThan,
        Comparison::Le(_) => IntCC::SignedLessThanOrEqual,
        Comparison::Gt(_) => IntCC::SignedGreaterThan,
        Comparison::Ge(_) => IntCC::SignedGreaterThanOrEqual,
    };
    if op.sign() == Sign::Signed { signed } else { signed.unsigned() }
}

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: Unary, operand: Value) -> Value {
        let width = operand.width;
        if let Some(value) = operand.as_constant() {
            return Value::constant(width, op.apply(width, value));
        }
        let (value, ty) = (self.integer(operand), integer_type(width));
        let spare = i64::from(ty.bits() - width.bits());
        let result = match op {
            Unary::Not if width == Width::BIT => self.cursor.ins().icmp_imm(IntCC::Equal, value, 0),
            Unary::Not => return self.binary(Binary::Xor, operand, Value::constant(width, width.mask())),
            Unary::Negate => return self.binary(Binary::Sub, Value::constant(width, 0), operand),
            Unary::SwapBytes => {
                let swapped = if ty == types::I8 { value } else { self.cursor.ins().bswap(value) };
                self.cursor.ins().ushr_imm(swapped, spare)
            }
            Unary::LeadingZeros => {
                let (count, spare) = (self.cursor.ins().clz(value), self.number(ty, spare as u128));
                self.cursor.ins().isub(count, spare)
            }
            Unary::TrailingZeros => {
                let above = self.number(ty, !width.mask());
                let bounded = self.cursor.ins().bor(value, above);
                self.cursor.ins().ctz(bounded)
            }
            Unary::CountOnes => self.cursor.ins().popcnt(value),
        };
        Value::computed(width, result)
    }

    pub(super) fn compare(&mut self, op: Comparison, left: Value, right: Value) -> Value {
        if let Some((one, other)) = left.as_constant().zip(right.as_constant()) {
            return Value::constant(Width::BIT, op.apply(left.width, one, other).into());
        }
        let [left, right] = [left, right].map(|side| self.extended(side, op.sign()));
        // Cranelift would turn some choices on a whole comparison into operations that it cannot compile.
        if self.type_of(left) == types::I128 {
            let [(left_low, left_high), (right_low, right_high)] =
                [left, right].map(|side| self.cursor.ins().isplit(side));
            let is_tied = self.cursor.ins().icmp(IntCC::Equal, left_high, right_high);
            let low = self.cursor.ins().icmp(condition_code(op).unsigned(), left_low, right_low);
            let high = self.cursor.ins().icmp(condition_code(op), left_high, right_high);
            return Value::computed(Width::BIT, self.cursor.ins().select(is_tied, low, high));
        }
        Value::computed(Width::BIT, self.cursor.ins().icmp(condition_code(op), left, right))
    }

    pub(super) fn slice(&mut self, operand: Value, low: u32, width: Width) -> Value {
        match (operand.as_constant(), self.origin(operand)) {
            (Some(value), _) => return Value::constant(width, (value >> low) & width.mask()),
            _ if low == 0 && width == operand.width => return operand,
            (_, Some(Origin::Widened { low: part, .. } | Origin::SignExtended(part)))
                if low + width.bits() <= part.width.bits() =>
            {
                return self.slice(part, low, width);
            }
            (_, Some(Origin::Widened { low: part, high })) if low >= part.width.bits() => {
                return Value::constant(width, (high >> low) & width.mask());
            }
            _ => {}
        }
        let (value, bits) = (self.integer(operand), operand.bits().saturating_sub(low));
        let lowered = if low == 0 { value } else { self.cursor.ins().ushr_imm(value, i64::from(low)) };
        let cut = self.resize(lowered, integer_type(width));
        if bits <= width.bits() { Value::computed(width, cut).within(bits) } else { self.masked(width, cut) }
    }

    pub(super) fn extend(&mut self, sign: Sign, operand: Value, width: Width) -> Value {
        if let Some(value) = operand.as_constant() {
            return Value::constant(width, sign.extend(operand.width, width, value));
        }
        let (value, ty) = (self.extended(operand, sign), integer_type(width));
        if sign == Sign::Signed && operand.bits() == operand.width.bits() {
            let wide = if self.type_of(value) == ty { value } else { self.cursor.ins().sextend(ty, value) };
            let whole = self.masked(width, wide);
            if let (Form::Computed { value, .. }, true) = (whole.form, wide != value) {
                self.origins.insert(value, Origin::SignExtended(operand));
            }
            return whole;
        }
        let wide = self.resize(value, ty);
        if wide != value {
            let origin = if sign == Sign::Signed {
                Origin::SignExtended(operand)
            } else {
                Origin::Widened { low: operand, high: 0 }
            };
            self.origins.insert(wide, origin);
        }
        Value::computed(width, wide).within(operand.bits())
    }

    pub(super) fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let width = left.width;
        match (op, left.as_constant(), right.as_constant()) {
            (_, Some(left), Some(right)) => return Value::constant(width, op.apply(width, left, right)),
            (_, Some(_), None) if op.commutes() => return self.binary(op, right, left),
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, _, Some(0)) => return left,
            (_, _, Some(0)) if op.takes_amount() => return left,
            _ => {}
        }
        // That keeps the extensions out of a chain of operations on narrow values.
        if let (
            Binary::And | Binary::Or | Binary::Xor,
            Some(Origin::SignExtended(one)),
            Some(Origin::SignExtended(other)),
        ) = (op, self.origin(left), self.origin(right))
            && one.width == other.width
        {
            let narrow = self.binary(op, one, other);
            return self.extend(Sign::Signed, narrow, width);
        }
        match op {
            Binary::Div(sign) | Binary::Rem(sign) if width.bits() <= 64 => self.divide(op, sign, left, right),
            Binary::ShiftLeft | Binary::ShiftRight(_) => self.shift(op, left, right),
            Binary::Min(sign) | Binary::Max(sign) => {
                let is_less = self.compare(Comparison::Lt(sign), left, right);
                self.select(is_less, if op == Binary::Min(sign) { [left, right] } else { [right, left] })
            }
            Binary::RotateLeft | Binary::RotateRight if width.bits() != integer_type(width).bits() => {
                self.rotate(op, left, right)
            }
            Binary::Div(_) | Binary::Rem(_) => {
                let arguments = [(0, left), (1, right)];
                Value::computed(width, self.request(Request::Binary { op, width }, &arguments, integer_type(width)))
            }
            _ => self.plain(op, left, right),
        }
    }

    /// One that Cranelift has as it is.
    fn plain(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let (width, one, mut other) = (left.width, self.integer(left), self.integer(right));
        if op.takes_amount() {
            other = self.resize(other, types::I32);
        }
        let ins = self.cursor.ins();
        let (result, bits) = match op {
            Binary::Add => (ins.iadd(one, other), left.bits().max(right.bits()) + 1),
            Binary::Sub => (ins.isub(one, other), u32::MAX),
            Binary::Mul => (ins.imul(one, other), left.bits() + right.bits()),
            Binary::And => (ins.band(one, other), left.bits().min(right.bits())),
            Binary::Or => (ins.bor(one, other), left.bits().max(right.bits())),
            Binary::Xor => (ins.bxor(one, other), left.bits().max(right.bits())),
            Binary::RotateLeft => (ins.rotl(one, other), u32::MAX),
            _ => (ins.rotr(one, other), u32::MAX),
        };
        if let (Binary::Or, Some(Origin::Widened { low, high }), Form::Constant(more)) =
            (op, self.origin(left), right.form)
            && more & low.width.mask() == 0
        {
            self.origins.insert(result, Origin::Widened { low, high: high | more });
        }
        if bits <= width.bits() { Value::computed(width, result).within(bits) } else { self.masked(width, result) }
    }

    fn shift(&mut self, op: Binary, left: Value, amount: Value) -> Value {
        let (width, bits) = (left.width, u128::from(left.width.bits()));
        let stays = match amount.is_below(bits) {
            true => Value::constant(Width::BIT, 1),
            false => self.compare(Comparison::Lt(Sign::Unsigned), amount, Value::constant(amount.width, bits)),
        };
        let mut count = if amount.width.bits() > 64 { self.slice(amount, 0, Width::WORD) } else { amount };
        if op == Binary::ShiftRight(Sign::Signed) {
            count = self.select(stays, [count, Value::constant(count.width, (bits - 1) & count.width.mask())]);
            let (value, count) = (self.extended(left, Sign::Signed), self.integer(count));
            let shifted = self.cursor.ins().sshr(value, count);
            return self.masked(width, shifted);
        }
        let known = count.as_constant().map(|count| count.min(bits) as u32);
        let (value, count) = (self.integer(left), self.integer(count));
        let shifted = if op == Binary::ShiftLeft {
            let shifted = self.cursor.ins().ishl(value, count);
            self.masked(width, shifted).within(known.map_or(u32::MAX, |count| left.bits() + count))
        } else {
            Value::computed(width, self.cursor.ins().ushr(value, count))
                .within(left.bits().saturating_sub(known.unwrap_or(0)))
        };
        self.select(stays, [shifted, Value::constant(width, 0)])
    }

    /// For a width that is no type's.
    fn rotate(&mut self, op: Binary, left: Value, amount: Value) -> Value {
        let wide = if amount.width.bits() < 32 { self.extend(Sign::Unsigned, amount, Width::WORD) } else { amount };
        let bits = Value::constant(wide.width, left.width.bits().into());
        let turn = self.binary(Binary::Rem(Sign::Unsigned), wide, bits);
        let rest = self.binary(Binary::Sub, bits, turn);
        let [up, down] = if op == Binary::RotateLeft { [turn, rest] } else { [rest, turn] };
        let high = self.binary(Binary::ShiftLeft, left, up);
        let low = self.binary(Binary::ShiftRight(Sign::Unsigned), left, down);
        self.binary(Binary::Or, high, low)
    }

    /// The host traps on a divisor of 0, and on -1 under the least number, so it gets 1 for those.
    fn divide(&mut self, op: Binary, sign: Sign, left: Value, right: Value) -> Value {
        let (width, ty) = (left.width, integer_type(left.width));
        let [dividend, divisor] = [left, right].map(|side| self.extended(side, sign));
        let is_signed = sign == Sign::Signed;
        let raised = self.cursor.ins().iadd_imm(divisor, i64::from(is_signed));
        let is_usual = self.cursor.ins().icmp_imm(IntCC::UnsignedGreaterThan, raised, i64::from(is_signed));
        let one = self.number(ty, 1);
        let safe = self.cursor.ins().select(is_usual, divisor, one);
        let ins = self.cursor.ins();
        let result = match (op, sign) {
            (Binary::Div(_), Sign::Signed) => ins.sdiv(dividend, safe),
            (Binary::Div(_), Sign::Unsigned) => ins.udiv(dividend, safe),
            (_, Sign::Signed) => ins.srem(dividend, safe),
            (_, Sign::Unsigned) => ins.urem(dividend, safe),
        };
        let mut result = self.masked(width, result);
        if op == Binary::Div(Sign::Signed) {
            let negated = self.unary(Unary::Negate, left);
            result = self.select(Value::computed(Width::BIT, is_usual), [result, negated]);
        }
        let is_zero = self.compare(Comparison::Eq, right, Value::constant(width, 0));
        self.select(
            is_zero,
            [if op == Binary::Div(sign) { Value::constant(width, width.mask()) } else { left }, result],
        )
    }
}
