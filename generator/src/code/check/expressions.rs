//! Checks operators, slices and `if` as a value.

use isakit_dsl::code::{self as ast, BinaryOp, ExprKind, UnaryOp};
use isakit_dsl::{Diagnostic, Remedy, Rest, Span};
use isakit_ir::{Binary, Comparison, Expr, Kind, Sign, Unary, Width};

use super::{Checker, Exact, Value};
use crate::code::observations::Observation;

/// What an operator or a function of two values does.
#[derive(Clone, Copy)]
pub(super) enum Operator {
    Compute(Binary),
    Compare(Comparison),
}

impl<'a> Checker<'a> {
    pub(super) fn value(&mut self, expr: &ast::Expr<'a>) -> Option<Value> {
        let value = self.unobserved_value(expr)?;
        self.observe(expr.span, || match &value {
            Value::Exact(exact, _) => Some(Observation::Constant(exact.to_string())),
            _ => value.width().map(Observation::Width),
        });
        Some(value)
    }

    fn unobserved_value(&mut self, expr: &ast::Expr<'a>) -> Option<Value> {
        let span = expr.span;
        self.spend(span)?;
        match &expr.kind {
            ExprKind::Number(value) => Some(Value::Exact(Exact::new(*value), span)),
            ExprKind::Name(name) => self.name(*name),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                Some(Value::Sized(self.expect(operand, Width::BIT)?.unary(Unary::Not)))
            }
            ExprKind::Unary(UnaryOp::Complement, operand) => self.unary(Unary::Not, operand, span),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.unary(Unary::Negate, operand, span),
            ExprKind::Binary(op, at, sides) => self.infix(*op, *at, sides, span),
            ExprKind::Call(name, arguments) => self.call(*name, arguments, span),
            ExprKind::Index(parts) => Some(Value::Sized(match self.array(&parts[0]) {
                Some(array) => self.element(array, &parts[1]).map(|index| self.read_state(array, Some(index)))?,
                None => self.bit(&parts[0], &parts[1])?,
            })),
            ExprKind::Slice(parts) => self.slice(parts).map(Value::Sized),
            ExprKind::If(condition, then, Some(otherwise)) => self.choice(condition, [then, otherwise], span),
            ExprKind::If(..) => self.fail(Diagnostic::error(span, "an `if` that gives a value needs an `else`")),
            ExprKind::Block(block) => self.block_value(block),
        }
    }

    pub(super) fn unary(&mut self, op: Unary, operand: &ast::Expr<'a>, span: Span) -> Option<Value> {
        match self.value(operand)? {
            Value::Sized(operand) => self.sized_unary(op, operand, span).map(Value::Sized),
            operand => match if let Value::Exact(exact, _) = &operand { exact.unary(op) } else { None } {
                Some(exact) => self.exact(exact, span),
                None => Some(Value::Unary(op, Box::new(operand), span)),
            },
        }
    }

    pub(super) fn sized_unary(&mut self, op: Unary, operand: Expr, span: Span) -> Option<Expr> {
        if op == Unary::SwapBytes && !operand.width.bits().is_multiple_of(8) {
            return self
                .fail(Diagnostic::error(span, format!("`bswap` needs whole bytes, and this is {}", operand.width)));
        }
        Some(operand.unary(op))
    }

    fn infix(&mut self, op: BinaryOp, at: Span, sides: &[ast::Expr<'a>; 2], span: Span) -> Option<Value> {
        use Operator::{Compare, Compute};
        let (operator, choices) = match op {
            BinaryOp::Both => return self.logic(false, sides).map(Value::Sized),
            BinaryOp::Either => return self.logic(true, sides).map(Value::Sized),
            BinaryOp::Add => (Compute(Binary::Add), None),
            BinaryOp::Sub => (Compute(Binary::Sub), None),
            BinaryOp::Mul => (Compute(Binary::Mul), None),
            BinaryOp::And => (Compute(Binary::And), None),
            BinaryOp::Or => (Compute(Binary::Or), None),
            BinaryOp::Xor => (Compute(Binary::Xor), None),
            BinaryOp::Shl => (Compute(Binary::ShiftLeft), None),
            BinaryOp::Eq => (Compare(Comparison::Eq), None),
            BinaryOp::Ne => (Compare(Comparison::Ne), None),
            BinaryOp::Shr => (Compute(Binary::ShiftRight(Sign::Signed)), Some(["lshr", "ashr"])),
            BinaryOp::Div => (Compute(Binary::Div(Sign::Signed)), Some(["udiv", "sdiv"])),
            BinaryOp::Rem => (Compute(Binary::Rem(Sign::Signed)), Some(["urem", "srem"])),
            BinaryOp::Lt => (Compare(Comparison::Lt(Sign::Signed)), Some(["ult", "slt"])),
            BinaryOp::Le => (Compare(Comparison::Le(Sign::Signed)), Some(["ule", "sle"])),
            BinaryOp::Gt => (Compare(Comparison::Gt(Sign::Signed)), Some(["ugt", "sgt"])),
            BinaryOp::Ge => (Compare(Comparison::Ge(Sign::Signed)), Some(["uge", "sge"])),
        };
        let values = self.pair(sides)?;
        match (&values, choices) {
            ([Value::Exact(..), Value::Exact(divisor, _)], _)
                if matches!(op, BinaryOp::Div | BinaryOp::Rem) && divisor.value.bits() == 0 =>
            {
                self.fail(Diagnostic::error(span, "this constant divides by zero"))
            }
            ([Value::Exact(..), Value::Exact(..)], _) | (_, None) => {
                self.operate(operator, values, sides, ast::Name { text: op.symbol(), span: at }, span)
            }
            (_, Some(functions @ [unsigned, signed])) => {
                let error = Diagnostic::error(
                    at,
                    format!("`{}` depends on a sign: write `{unsigned}` or `{signed}`", op.symbol()),
                )
                .help(format!("`{unsigned}(a, b)` reads its operands as unsigned, and `{signed}(a, b)` as signed"));
                let call =
                    |function| Remedy::Call { function, value: sides[0].span, rest: Rest::Operand(sides[1].span) };
                self.fail(self.fixable(error, functions.map(call)))
            }
        }
    }

    pub(super) fn pair(&mut self, sides: &[ast::Expr<'a>; 2]) -> Option<[Value; 2]> {
        let (left, right) = (self.value(&sides[0]), self.value(&sides[1]));
        Some([left?, right?])
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        values: [Value; 2],
        sides: &[ast::Expr; 2],
        name: ast::Name,
        span: Span,
    ) -> Option<Value> {
        let spans = [sides[0].span, sides[1].span];
        if let [Value::Exact(left, _), Value::Exact(right, _)] = &values {
            match operator {
                Operator::Compute(op) if op.takes_amount() && right.is_negative() => {}
                Operator::Compute(op) => {
                    if let Some(result) = left.binary(op, right) {
                        return self.exact(result, span);
                    }
                }
                Operator::Compare(op) => {
                    let unsigned = op.sign() == Sign::Unsigned && !matches!(op, Comparison::Eq | Comparison::Ne);
                    if !(unsigned && (left.is_negative() || right.is_negative())) {
                        return Some(Value::Sized(Expr::truth(op.holds(left.value.cmp(&right.value)))));
                    }
                }
            }
        }
        match operator {
            Operator::Compute(op) if op.takes_amount() => {
                let [left, right] = values;
                let amount = self.amount(right, spans[1])?;
                Some(match left {
                    Value::Sized(left) => Value::Sized(left.binary(op, amount)),
                    left => Value::Binary(op, Box::new([left, Value::Sized(amount)])),
                })
            }
            Operator::Compute(op) if values.iter().all(|value| value.width().is_none()) => {
                Some(Value::Binary(op, Box::new(values)))
            }
            _ => {
                let [left, right] =
                    self.unify(values, spans, name.span, &format!("the operands of `{}`", name.text))?;
                Some(Value::Sized(match operator {
                    Operator::Compute(op) => left.binary(op, right),
                    Operator::Compare(op) => left.compare(op, right),
                }))
            }
        }
    }

    /// `&&` or `||`, where a left side that equals `decisive` is the answer. As with `if`, what a constant skips is
    /// not checked.
    fn logic(&mut self, decisive: bool, sides: &[ast::Expr<'a>; 2]) -> Option<Expr> {
        let (left, answer) = (self.expect(&sides[0], Width::BIT), Expr::truth(decisive));
        if left.as_ref() == Some(&answer) {
            return left;
        }
        let right = self.either(|this| this.expect(&sides[1], Width::BIT), |_| ()).0?;
        Some(if decisive { left?.choose(answer, right) } else { left?.choose(right, answer) })
    }

    fn choice(&mut self, condition: &ast::Expr<'a>, arms: [&ast::Block<'a>; 2], span: Span) -> Option<Value> {
        let condition = self.expect(condition, Width::BIT);
        if let Some(value) = condition.as_ref().and_then(Expr::as_constant) {
            return self.block_value(arms[usize::from(value == 0)]);
        }
        let (then, otherwise) = self.either(|this| this.block_value(arms[0]), |this| this.block_value(arms[1]));
        let values = [then?, otherwise?];
        if values.iter().all(|value| value.width().is_none()) {
            return Some(Value::If(condition?, Box::new(values)));
        }
        let spans = arms.map(|arm| arm.value.as_ref().map_or(arm.span, |value| value.span));
        let [then, otherwise] = self.unify(values, spans, span, "the arms of this `if`")?;
        Some(Value::Sized(condition?.choose(then, otherwise)))
    }

    fn slice(&mut self, [whole, high, low]: &[ast::Expr<'a>; 3]) -> Option<Expr> {
        let value = self.value(whole);
        let (low, width) = self.bounds(high, low, value.as_ref().and_then(Value::width))?;
        match value? {
            Value::Exact(exact, _) => Some(Expr::constant(width, exact.slice(low, width))),
            value => Some(self.sized(value, whole.span)?.slice(low, width)),
        }
    }

    /// The lowest bit and the width of `[high:low]`, in a value that is `within` wide if that is known.
    pub(super) fn bounds(
        &mut self,
        high: &ast::Expr<'a>,
        low: &ast::Expr<'a>,
        within: Option<Width>,
    ) -> Option<(u32, Width)> {
        let mut position = |bound: &ast::Expr<'a>| {
            let position = self.constant(bound, "a bound of a slice")?;
            self.position(&position, within, bound.span)
        };
        let (top, bottom) = (position(high)?, position(low)?);
        match top.checked_sub(bottom).and_then(|difference| Width::new(difference + 1)) {
            Some(width) => Some((bottom, width)),
            None => {
                let error = Diagnostic::error(high.span, "a slice names its high bit first")
                    .help(format!("write `[{bottom}:{top}]`"));
                self.fail(self.fixable(error, [Remedy::Swap([high.span, low.span])]))
            }
        }
    }

    fn position(&mut self, position: &Exact, within: Option<Width>, span: Span) -> Option<u32> {
        let bits = within.map_or(u128::BITS, Width::bits);
        u32::try_from(&position.value).ok().filter(|&position| position < bits).or_else(|| {
            self.fail(Diagnostic::error(
                span,
                format!("there is no bit {position}: this value has bits 0 to {}", bits - 1),
            ))
        })
    }

    fn bit(&mut self, whole: &ast::Expr<'a>, index: &ast::Expr<'a>) -> Option<Expr> {
        let (value, position) = (self.value(whole), self.value(index));
        match (value?, position?) {
            (Value::Exact(exact, _), Value::Exact(position, _)) => {
                Some(Expr::constant(Width::BIT, exact.slice(self.position(&position, None, index.span)?, Width::BIT)))
            }
            (value, position) => {
                let value = self.sized(value, whole.span)?;
                let position = self.index(position, value.width, index.span)?;
                Some(match position.as_constant() {
                    Some(position) => value.slice(position as u32, Width::BIT),
                    None => value.binary(Binary::ShiftRight(Sign::Unsigned), position).slice(0, Width::BIT),
                })
            }
        }
    }

    /// The position of a bit in a value that is `within` wide: a constant in range, or one that is checked when run.
    pub(super) fn index(&mut self, position: Value, within: Width, span: Span) -> Option<Expr> {
        if let Value::Exact(position, _) = position {
            return Some(Expr::constant(Width::BYTE, self.position(&position, Some(within), span)?.into()));
        }
        let position = self.amount(position, span)?;
        Some(Expr { width: position.width, kind: Kind::Below(Box::new(position), within.bits().into()) })
    }
}
