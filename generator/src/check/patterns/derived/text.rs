//! Code that is derived, with the text that a user would have written for it.

use isakit_ir::term::{Op, TermId, Terms, Unknown};
use isakit_ir::{Binary, Comparison, Expr, Sign, Unary, Width};

#[derive(Clone)]
pub(super) struct Code {
    pub expr: Expr,
    pub text: String,
    /// Its text needs brackets to be an operand.
    is_compound: bool,
}

fn prefix(sign: Sign) -> &'static str {
    if sign == Sign::Signed { "s" } else { "u" }
}

impl Code {
    pub fn leaf(expr: Expr, text: &str) -> Self {
        Self { expr, text: text.to_owned(), is_compound: false }
    }

    pub fn number(width: Width, value: u128) -> Self {
        let signed = if width.bits() < Width::WORD.bits() { value as i128 } else { width.signed(value) };
        Self::leaf(
            Expr::constant(width, value),
            &if signed > 255 { format!("{signed:#x}") } else { signed.to_string() },
        )
    }

    /// `input` gives what stands for an input of the terms.
    pub fn of_term(terms: &Terms, id: TermId, input: &impl Fn(usize, Width) -> Self) -> Self {
        let (term, operand) = (&terms[id], |at: usize| Self::of_term(terms, terms[id].operands[at], input));
        match term.op {
            Op::Unknown(Unknown::Input(index)) => input(index, term.width),
            Op::Unary(op) => operand(0).unary(op),
            Op::Binary(op) => operand(0).binary(op, operand(1)),
            Op::Compare(op) => operand(0).compare(op, operand(1)),
            Op::Extend(sign) => operand(0).resized(sign, term.width),
            Op::Slice(low) => {
                let whole = operand(0);
                let text = format!("{}[{}:{low}]", whole.bracketed(), low + term.width.bits() - 1);
                Self::leaf(whole.expr.slice(low, term.width), &text)
            }
            Op::Select => {
                let [condition, then, otherwise] = [0, 1, 2].map(operand);
                let text = format!("if {} {{ {} }} else {{ {} }}", condition.text, then.text, otherwise.text);
                Self { expr: condition.expr.choose(then.expr, otherwise.expr), text, is_compound: true }
            }
            _ => Self::number(term.width, terms.as_constant(id).unwrap_or(0)),
        }
    }

    fn bracketed(&self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text.clone() }
    }

    /// `spelling` is an operator, or the name of a function.
    fn joined(self, spelling: &str, right: Self, join: impl FnOnce(Expr, Expr) -> Expr) -> Self {
        let is_compound = !spelling.starts_with(char::is_alphabetic);
        let text = match is_compound {
            true => format!("{} {spelling} {}", self.bracketed(), right.bracketed()),
            false => format!("{spelling}({}, {})", self.text, right.text),
        };
        Self { expr: join(self.expr, right.expr), text, is_compound }
    }

    pub fn unary(self, op: Unary) -> Self {
        let text = match op {
            Unary::Not => format!("~{}", self.bracketed()),
            Unary::Negate => format!("-{}", self.bracketed()),
            Unary::SwapBytes => format!("bswap({})", self.text),
            Unary::LeadingZeros => format!("clz({})", self.text),
            Unary::TrailingZeros => format!("ctz({})", self.text),
            Unary::CountOnes => format!("popcount({})", self.text),
        };
        Self::leaf(self.expr.unary(op), &text)
    }

    pub fn binary(self, op: Binary, right: Self) -> Self {
        let (sign, spelling) = match op {
            Binary::Add => (None, "+"),
            Binary::Sub => (None, "-"),
            Binary::Mul => (None, "*"),
            Binary::And => (None, "&"),
            Binary::Or => (None, "|"),
            Binary::Xor => (None, "^"),
            Binary::ShiftLeft => (None, "<<"),
            Binary::ShiftRight(Sign::Signed) => (None, "ashr"),
            Binary::ShiftRight(Sign::Unsigned) => (None, "lshr"),
            Binary::RotateLeft => (None, "rotl"),
            Binary::RotateRight => (None, "rotr"),
            Binary::Div(sign) => (Some(sign), "div"),
            Binary::Rem(sign) => (Some(sign), "rem"),
            Binary::Min(sign) => (Some(sign), "min"),
            Binary::Max(sign) => (Some(sign), "max"),
        };
        self.joined(&[sign.map_or("", prefix), spelling].concat(), right, |left, right| left.binary(op, right))
    }

    pub fn compare(self, op: Comparison, right: Self) -> Self {
        let (sign, spelling) = match op {
            Comparison::Eq => ("", "=="),
            Comparison::Ne => ("", "!="),
            Comparison::Lt(sign) => (prefix(sign), "lt"),
            Comparison::Le(sign) => (prefix(sign), "le"),
            Comparison::Gt(sign) => (prefix(sign), "gt"),
            Comparison::Ge(sign) => (prefix(sign), "ge"),
        };
        self.joined(&[sign, spelling].concat(), right, |left, right| left.compare(op, right))
    }

    pub fn and(self, other: Self) -> Self {
        Self { text: format!("{} && {}", self.text, other.text), expr: self.expr.and(other.expr), is_compound: true }
    }

    pub fn resized(self, sign: Sign, width: Width) -> Self {
        let name = match (self.expr.width.bits().cmp(&width.bits()), sign) {
            (std::cmp::Ordering::Equal, _) => return self,
            (std::cmp::Ordering::Greater, _) => "trunc",
            (_, Sign::Signed) => "sext",
            (_, Sign::Unsigned) => "zext",
        };
        let text = format!("{name}({}, {})", self.text, width.bits());
        Self::leaf(self.expr.resize(sign, width), &text)
    }
}
