//! C++'s conversions and operators.

use isakit_dsl::code::{BinaryOp, UnaryOp};
use isakit_dsl::cxx::{Scalar, Unreadable};

use super::{Read, Translator, Type, Value};

const UINT64: Scalar = Scalar { bits: 64, is_signed: false };

pub(super) fn scalar(value: Value) -> Read<Scalar> {
    match value.ty {
        Type::Scalar(scalar) => Ok(scalar),
        Type::ApInt(_) => Err(Unreadable("uses an `APInt` in a way that is not known".to_owned())),
        Type::Node(_) => Err(Unreadable("uses a node as a number".to_owned())),
    }
}

fn promoted(value: Value) -> Read<Scalar> {
    scalar(value).map(|ty| if ty.bits < Scalar::INT.bits { Scalar::INT } else { ty })
}

impl Translator<'_> {
    pub(super) fn convert(&mut self, value: Value, to: Scalar) -> Read<Value> {
        let from = scalar(value)?;
        let code = match to.bits {
            1 => format!("{value} != 0"),
            bits if bits < from.bits => format!("trunc({value}, {bits})"),
            bits => format!("{}({value}, {bits})", if from.is_signed { "sext" } else { "zext" }),
        };
        Ok(self.bind(Type::Scalar(to), code))
    }

    /// The usual arithmetic conversions.
    pub(super) fn balance(&mut self, [left, right]: [Value; 2]) -> Read<[Value; 2]> {
        let common = std::cmp::max_by_key(promoted(left)?, promoted(right)?, |ty| (ty.bits, !ty.is_signed));
        Ok([self.convert(left, common)?, self.convert(right, common)?])
    }

    fn promote(&mut self, value: Value) -> Read<Value> {
        if let Type::ApInt(_) = value.ty { Ok(value) } else { self.convert(value, promoted(value)?) }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> Read<Value> {
        let operand = if op == UnaryOp::Not { self.convert(operand, Scalar::BOOL)? } else { self.promote(operand)? };
        Ok(self.bind(operand.ty, format!("{}{operand}", if op == UnaryOp::Negate { '-' } else { '~' })))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, sides @ [left, right]: [Value; 2]) -> Read<Value> {
        let [left, right] = match (op, left.ty) {
            (BinaryOp::Both | BinaryOp::Either, _) => {
                [self.convert(left, Scalar::BOOL)?, self.convert(right, Scalar::BOOL)?]
            }
            (BinaryOp::Shl, _) | (BinaryOp::Shr, Type::Scalar(_)) => {
                [self.promote(left)?, self.convert(right, UINT64)?]
            }
            (_, Type::ApInt(bits)) => self.beside_ap_int(op, sides, bits)?,
            _ => self.balance(sides)?,
        };
        let sign = if matches!(left.ty, Type::Scalar(Scalar { is_signed: true, .. })) { 's' } else { 'u' };
        let call = |name: &str| format!("{sign}{name}({left}, {right})");
        Ok(match op {
            BinaryOp::Lt => self.truth(call("lt")),
            BinaryOp::Le => self.truth(call("le")),
            BinaryOp::Gt => self.truth(call("gt")),
            BinaryOp::Ge => self.truth(call("ge")),
            BinaryOp::Eq | BinaryOp::Ne => self.truth(format!("{left} {} {right}", op.symbol())),
            BinaryOp::Div => self.bind(left.ty, call("div")),
            BinaryOp::Rem => self.bind(left.ty, call("rem")),
            BinaryOp::Shr => self.bind(left.ty, format!("{}shr({left}, {right})", if sign == 's' { 'a' } else { 'l' })),
            _ => self.bind(left.ty, format!("{left} {} {right}", op.symbol())),
        })
    }

    /// An `APInt` wraps at its own width, and is equal to a number only if it is so when extended with zeros.
    fn beside_ap_int(&mut self, op: BinaryOp, [left, right]: [Value; 2], bits: u32) -> Read<[Value; 2]> {
        use BinaryOp::{Add, And, Eq, Mul, Ne, Or, Sub, Xor};
        Ok(match op {
            Add | Sub | Mul | And | Or | Xor | Eq | Ne if left.ty == right.ty => [left, right],
            Add | Sub | Mul | And | Or | Xor => {
                let right = self.convert(right, UINT64)?;
                [left, self.bind(left.ty, format!("trunc({right}, {bits})"))]
            }
            Eq | Ne => [self.bind(Type::Scalar(UINT64), format!("zext({left}, 64)")), self.convert(right, UINT64)?],
            _ => return Err(Unreadable(format!("applies `{}` to an `APInt`", op.symbol()))),
        })
    }
}
