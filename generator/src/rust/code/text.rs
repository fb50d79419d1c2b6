//! A Rust expression as text, with enough of its shape to place parentheses.

#[derive(Clone)]
pub(super) struct Text {
    pub code: String,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    /// A name, a call or a method chain.
    Atom,
    /// A number, which may have a sign.
    Literal,
    /// `!x`.
    Prefix,
    /// With its operator.
    Infix(&'static str),
    /// `x as T`.
    Cast,
    /// This signed value, cast to the unsigned type of its size.
    Unsigned(Box<Text>),
    /// A block, an `if` or a `match`.
    Loose,
}

impl Text {
    pub fn atom(code: impl Into<String>) -> Self {
        Self { code: code.into(), shape: Shape::Atom }
    }

    pub fn loose(code: String) -> Self {
        Self { code, shape: Shape::Loose }
    }

    /// A number with no type: small ones in decimal, and others in hexadecimal.
    pub fn literal(value: u128) -> Self {
        if value <= 128 { Self::decimal(value) } else { Self::hexadecimal(value) }
    }

    pub fn decimal(value: impl ToString) -> Self {
        Self { code: value.to_string(), shape: Shape::Literal }
    }

    pub fn hexadecimal(value: u128) -> Self {
        let mut code = format!("{value:#x}");
        for at in (3..code.len().saturating_sub(3)).rev().step_by(4) {
            code.insert(at, '_');
        }
        if value < 10 { Self::decimal(value) } else { Self { code, shape: Shape::Literal } }
    }

    /// Gives a literal the suffix of its type.
    pub fn typed(self, ty: &str) -> Self {
        let code = format!("{}_{ty}", self.code);
        if code.starts_with('-') { Self::loose(code) } else { Self::atom(code) }
    }

    pub fn is_atom(&self) -> bool {
        matches!(self.shape, Shape::Atom)
    }

    fn is_literal(&self) -> bool {
        matches!(self.shape, Shape::Literal)
    }

    fn tight(&self) -> String {
        if self.is_atom() || self.is_literal() { self.code.clone() } else { format!("({})", self.code) }
    }

    pub fn method(&self, name: &str, argument: &str) -> Self {
        Self::atom(format!("{}.{name}({argument})", self.tight()))
    }

    pub fn cast(&self, ty: &str) -> Self {
        let operand =
            if matches!(self.shape, Shape::Cast | Shape::Unsigned(_)) { self.code.clone() } else { self.tight() };
        Self { code: format!("{operand} as {ty}"), shape: Shape::Cast }
    }

    /// A signed value as `ty`, the unsigned type of its size.
    pub fn unsigned(self, ty: &str) -> Self {
        Self { code: self.cast(ty).code, shape: Shape::Unsigned(Box::new(self)) }
    }

    /// An unsigned value as `ty`, the signed type of its size.
    pub fn signed(self, ty: &str) -> Self {
        if let Shape::Unsigned(signed) = self.shape { *signed } else { self.cast(ty) }
    }

    /// `self` if `wanted`, and else its opposite.
    pub fn is(self, wanted: bool) -> Self {
        if wanted { self } else { Self { code: format!("!{}", self.tight()), shape: Shape::Prefix } }
    }

    /// Mixed operators get parentheses even where Rust needs none, but for comparisons under `&&` and `||`.
    pub fn infix(self, operator: &'static str, right: Self) -> Self {
        let side = |side: &Self, chains: bool| match side.shape {
            Shape::Prefix => side.code.clone(),
            Shape::Infix(inner) if chains && inner == operator => side.code.clone(),
            Shape::Infix("==" | "!=" | "<" | "<=" | ">" | ">=") if matches!(operator, "&&" | "||") => side.code.clone(),
            _ => side.tight(),
        };
        let chains = matches!(operator, "&" | "|" | "^" | "&&" | "||");
        let code = format!("{} {operator} {}", side(&self, chains), side(&right, false));
        Self { code, shape: Shape::Infix(operator) }
    }
}
