//! How widths flow: an expression whose leaves have none waits, as a small tree, until it meets one.

use isakit_dsl::{Diagnostic, Remedy, Rest, Span, code as ast};
use isakit_ir::{Binary, Expr, Kind, Node, Statement, Unary, Width};

use super::Checker;
use super::exact::{self, Exact};

const EXTENSIONS: [&str; 2] = ["zext", "sext"];

/// Whether some arithmetic in a value may have lost high bits. To widen the result is then no safe fix.
fn overflows(value: &Expr) -> bool {
    let loses = |kind: &Kind| {
        matches!(
            kind,
            Kind::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::ShiftLeft, ..)
                | Kind::Unary(Unary::Negate, _)
        )
    };
    Node::Expr(value)
        .any(&mut |node| matches!(node, Node::Expr(inner) if inner.width == value.width && loses(&inner.kind)))
}

/// The fixes that put a value in a call of each of these functions.
fn resized(functions: &[&'static str], value: Span, bits: u32) -> impl Iterator<Item = Remedy> {
    functions.iter().map(move |&function| Remedy::Call { function, value, rest: Rest::Number(bits) })
}

/// A checked expression. All but `Sized` still wait for a width.
pub(super) enum Value {
    Sized(Expr),
    Exact(Exact, Span),
    Unary(Unary, Box<Value>, Span),
    /// The right side is `Sized` if it is a shift amount.
    Binary(Binary, Box<[Value; 2]>),
    If(Expr, Box<[Value; 2]>),
    Block(Vec<Statement>, Box<Value>),
}

impl Value {
    pub fn width(&self) -> Option<Width> {
        if let Self::Sized(expr) = self { Some(expr.width) } else { None }
    }

    /// The bits needed by a choice among constants that are not negative, where no width can change the result.
    fn choice_bits(&self) -> Option<u64> {
        match self {
            Self::Exact(exact, _) if !exact.is_negative() => Some(exact.value.bits()),
            Self::If(_, arms) => Some(arms[0].choice_bits()?.max(arms[1].choice_bits()?)),
            Self::Block(_, value) => value.choice_bits(),
            _ => None,
        }
    }
}

impl<'a> Checker<'a> {
    /// Gives `width` to a value that waits for one, and demands it of any other.
    pub(super) fn fit(&mut self, value: Value, width: Width, span: Span) -> Option<Expr> {
        Some(match value {
            Value::Sized(expr) if expr.width == width => expr,
            Value::Sized(expr) => {
                let error = Diagnostic::error(span, format!("expected {width}, found {}", expr.width));
                let (help, functions): (_, &[_]) = match width.bits() {
                    1 => ("compare it, as in `x != 0`, or take one bit, as in `x[0]`".into(), &[]),
                    bits if bits < expr.width.bits() => (format!("narrow it with `trunc(x, {bits})`"), &["trunc"]),
                    bits if overflows(&expr) => (
                        format!(
                            "widen it with `zext(x, {bits})` or `sext(x, {bits})`, or widen its operands to keep what overflows"
                        ),
                        &[],
                    ),
                    bits => (format!("widen it with `zext(x, {bits})` or `sext(x, {bits})`"), &EXTENSIONS),
                };
                return self.fail(self.fixable(error.help(help), resized(functions, span, width.bits())));
            }
            Value::Exact(exact, span) => match exact.fit(width) {
                Some(bits) => Expr::constant(width, bits),
                None => return self.fail(Diagnostic::error(span, format!("{exact} does not fit in {width}"))),
            },
            Value::Unary(op, operand, span) => {
                let operand = self.fit(*operand, width, span)?;
                self.sized_unary(op, operand, span)?
            }
            Value::Binary(op, sides) => {
                let [left, right] = *sides;
                let right_width = right.width().unwrap_or(width);
                let (left, right) = (self.fit(left, width, span), self.fit(right, right_width, span));
                left?.binary(op, right?)
            }
            Value::If(condition, arms) => {
                let [then, otherwise] = arms.map(|arm| self.fit(arm, width, span));
                condition.choose(then?, otherwise?)
            }
            Value::Block(statements, value) => self.fit(*value, width, span)?.after(statements),
        })
    }

    /// Checks an expression that must have `width`.
    pub(super) fn expect(&mut self, expr: &ast::Expr<'a>, width: Width) -> Option<Expr> {
        let value = self.value(expr)?;
        self.fit(value, width, expr.span)
    }

    /// Demands a width of a value that stands where none flows in.
    pub(super) fn sized(&mut self, value: Value, span: Span) -> Option<Expr> {
        let help = match value {
            Value::Sized(expr) => return Some(expr),
            Value::Exact(exact, _) if !exact.is_negative() => format!("give it one with `zext({exact}, N)`"),
            _ => "name it first with `let x: bits<N> = ...;`".into(),
        };
        self.fail(Diagnostic::error(span, "nothing says how wide this is").help(help))
    }

    /// Gives two values the width of either. `what` names them in a message.
    pub(super) fn unify(&mut self, values: [Value; 2], spans: [Span; 2], at: Span, what: &str) -> Option<[Expr; 2]> {
        let [first, second] = values;
        let width = match (first.width(), second.width()) {
            (Some(left), Some(right)) if left != right => {
                let wider = left.bits().max(right.bits());
                let error = Diagnostic::error(at, format!("{what} differ in width: {left} and {right}"))
                    .label(spans[0], left.to_string())
                    .label(spans[1], right.to_string());
                let error = error.help(format!("widen one with `zext(x, {wider})` or `sext(x, {wider})`"));
                let (narrower, span) = if left.bits() == wider { (&second, spans[1]) } else { (&first, spans[0]) };
                let is_safe = matches!(narrower, Value::Sized(value) if !overflows(value));
                return self.fail(self.fixable(error, resized(&EXTENSIONS, span, wider).filter(|_| is_safe)));
            }
            (Some(width), _) | (_, Some(width)) => width,
            (None, None) => return self.sized(first, spans[0]).and(None),
        };
        let (first, second) = (self.fit(first, width, spans[0]), self.fit(second, width, spans[1]));
        Some([first?, second?])
    }

    /// A shift amount or an index, which may have any width.
    pub(super) fn amount(&mut self, value: Value, span: Span) -> Option<Expr> {
        if let Value::Exact(exact, _) = &value
            && exact.is_negative()
        {
            return self
                .fail(Diagnostic::error(span, format!("a number of bits cannot be negative, and this is {exact}")));
        }
        match value.choice_bits().and_then(|bits| Width::new(bits.clamp(32, 128) as u32)) {
            Some(width) => self.fit(value, width, span),
            None => self.sized(value, span),
        }
    }

    /// Checks an expression that must be a constant. `what` names it in a message.
    pub(super) fn constant(&mut self, expr: &ast::Expr<'a>, what: &str) -> Option<Exact> {
        match self.value(expr)? {
            Value::Exact(exact, _) => Some(exact),
            Value::Sized(Expr { kind: Kind::Constant(value), .. }) => Some(Exact::new(value)),
            _ => self.fail(
                Diagnostic::error(expr.span, format!("{what} must be a constant"))
                    .note("constants are made of literals, `XLEN`, `for` indices and the record's `int` fields"),
            ),
        }
    }

    /// The `N` of `bits<N>` or `zext(x, N)`.
    pub(super) fn width(&mut self, expr: &ast::Expr<'a>) -> Option<Width> {
        let bits = self.constant(expr, "a width")?;
        let width = u32::try_from(&bits.value).ok().and_then(Width::new);
        width.or_else(|| {
            self.fail(Diagnostic::error(expr.span, format!("a width is 1 to 128 bits, and this is {bits}")))
        })
    }

    pub(super) fn exact(&mut self, exact: Exact, span: Span) -> Option<Value> {
        if exact.value.bits() > exact::MOST_BITS.into() {
            return self
                .fail(Diagnostic::error(span, format!("this constant needs more than {} bits", exact::MOST_BITS)));
        }
        Some(Value::Exact(exact, span))
    }
}
