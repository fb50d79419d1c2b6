//! One-bit expressions as Rust `bool`s.

use isakit_ir::{Binary, Comparison, Effect, Expr, Kind, Unary, Width};

use super::text::{Shape, Text};
use super::{Emitter, lints};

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

    /// Whether the bit `expr` equals `wanted`.
    pub(super) fn condition(&mut self, expr: &Expr, wanted: bool) -> Text {
        let mut tests = Vec::new();
        let condition = self.logic(expr, wanted, &mut tests);
        for (at, first) in tests.iter().enumerate() {
            for second in &tests[..at] {
                self.allow_if(lints::same_operands(&first.code, &second.code), lints::REPEATED_TEST);
                if let Some((one, other)) = bounded(first).zip(bounded(second)) {
                    self.allow_if(lints::alike(one, other), lints::RANGE);
                }
            }
        }
        condition
    }

    /// Pushes negation down through `&&` and `||`, and gathers the tests that they join.
    fn logic(&mut self, expr: &Expr, wanted: bool, tests: &mut Vec<Text>) -> Text {
        match &expr.kind {
            Kind::Unary(Unary::Not, operand) => return self.logic(operand, !wanted, tests),
            Kind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let short = then.as_constant().map(|fixed| (true, fixed, otherwise));
                // The answer is `fixed` when the condition equals `when`, and else that of `rest`.
                if let Some((when, fixed, rest)) = short.or(otherwise.as_constant().map(|fixed| (false, fixed, then))) {
                    let either = (fixed != 0) == wanted;
                    let first = self.logic(condition, when == either, tests);
                    return first.infix(if either { "||" } else { "&&" }, self.logic(rest, wanted, tests));
                }
            }
            _ => {}
        }
        let test = self.test(expr, wanted);
        tests.push(test.clone());
        test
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
                self.infix(left, operator, right).is(wanted)
            }
            Kind::Compare(op, sides) => self.compare(if wanted { *op } else { op.negated() }, sides),
            Kind::If(parts) => self.choice(parts, &|this, arm| this.condition(arm, wanted)),
            Kind::Block(..) => self.block(expr, &|this, last| this.condition(last, wanted)),
            Kind::Call(callee, arguments) => self.call(*callee, arguments).is(wanted),
            Kind::Effect(effect, operands) if self.is_test(expr) => {
                self.effect_value(*effect, operands, expr.width).is(wanted)
            }
            _ => {
                let bit = self.number(expr);
                self.allow_if(misleads(&bit, "==", 0), lints::COMPARED_MASK);
                bit.infix(if wanted { "!=" } else { "==" }, Text::literal(0))
            }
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
        self.allow_if(
            sides[1].as_constant().is_some_and(|value| misleads(&left, operator, value)),
            lints::COMPARED_MASK,
        );
        self.infix(left, operator, right)
    }
}

/// What `test` orders against a number, if it does that.
fn bounded(test: &Text) -> Option<&str> {
    let Shape::Infix("<" | "<=" | ">" | ">=", [value, bound]) = &test.shape else { return None };
    bound.starts_with(|c: char| c == '-' || c.is_ascii_digit()).then_some(value)
}

/// Whether comparing `value` with `constant` may be decided by a mask in `value`, or be the same without it.
fn misleads(value: &Text, operator: &str, constant: u128) -> bool {
    let Shape::Infix(masking @ ("&" | "|" | "^"), [_, mask]) = &value.shape else { return false };
    let Ok(mask) = u128::from_str_radix(&mask.trim_start_matches("0x").replace('_', ""), 16) else {
        return false;
    };
    match (*masking, operator) {
        ("&", "==" | "!=") => mask & constant != constant,
        ("&", _) => mask <= constant,
        ("|", "==" | "!=") => mask | constant != constant,
        (_, "==" | "!=") => false,
        _ => true,
    }
}
