//! One-bit expressions as Rust `bool`s.

use isakit_ir::{Binary, Comparison, Effect, Expr, Kind, Unary, Width};

use super::Emitter;
use super::text::Text;

impl Emitter<'_> {
    /// Whether `expr` is a `bool` by nature, and not a number that has one bit.
    pub(super) fn is_test(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if expr.width != Width::BIT => false,
            Kind::Local(local) => self.is_bool(*local),
            Kind::Unary(Unary::Not, _) | Kind::Binary(Binary::And | Binary::Or | Binary::Xor, _) => {
                expr.operands().iter().any(|operand| self.is_test(operand))
            }
            Kind::Compare(..) | Kind::If(_) | Kind::Block(..) | Kind::Call(..) => true,
            Kind::Effect(Effect::Float(op), _) => op.compares(),
            _ => false,
        }
    }

    /// Whether the bit `expr` equals `wanted`. Negation is pushed down through `&&` and `||`.
    pub(super) fn condition(&mut self, expr: &Expr, wanted: bool) -> Text {
        match &expr.kind {
            Kind::Unary(Unary::Not, operand) => return self.condition(operand, !wanted),
            Kind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let short = then.as_constant().map(|fixed| (true, fixed, otherwise));
                // The answer is `fixed` when the condition equals `when`, and else that of `rest`.
                if let Some((when, fixed, rest)) = short.or(otherwise.as_constant().map(|fixed| (false, fixed, then))) {
                    let either = (fixed != 0) == wanted;
                    let first = self.condition(condition, when == either);
                    return first.infix(if either { "||" } else { "&&" }, self.condition(rest, wanted));
                }
            }
            _ => {}
        }
        self.test(expr, wanted)
    }

    fn test(&mut self, expr: &Expr, wanted: bool) -> Text {
        match &expr.kind {
            Kind::Constant(value) => Text::atom(((*value != 0) == wanted).to_string()),
            Kind::Local(local) if self.is_bool(*local) => Text::atom(&self.locals[local.0]).is(wanted),
            Kind::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), sides) if self.is_test(expr) => {
                let [left, right] = sides.each_ref().map(|side| self.condition(side, true));
                let operator = match op {
                    Binary::And => "&",
                    Binary::Or => "|",
                    _ => "^",
                };
                left.infix(operator, right).is(wanted)
            }
            Kind::Compare(op, sides) => self.compare(if wanted { *op } else { op.negated() }, sides),
            Kind::If(parts) => self.choice(parts, &|this, arm| this.condition(arm, wanted)),
            Kind::Block(..) => self.block(expr, &|this, last| this.condition(last, wanted)),
            Kind::Call(callee, arguments) => self.call(*callee, arguments).is(wanted),
            Kind::Effect(effect, operands) if self.is_test(expr) => {
                self.effect_value(*effect, operands, expr.width).is(wanted)
            }
            _ => self.number(expr).infix(if wanted { "!=" } else { "==" }, Text::literal(0)),
        }
    }

    fn compare(&mut self, op: Comparison, sides: &[Expr; 2]) -> Text {
        let [left, right] = self.sides(op.sign(), sides);
        let operator = match op {
            Comparison::Eq => "==",
            Comparison::Ne => "!=",
            Comparison::Lt(_) => "<",
            Comparison::Le(_) => "<=",
            Comparison::Gt(_) => ">",
            Comparison::Ge(_) => ">=",
        };
        left.infix(operator, right)
    }
}
