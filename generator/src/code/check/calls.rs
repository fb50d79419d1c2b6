//! Checks calls of built-in functions and of helpers.

use isakit_dsl::{Diagnostic, Span, code as ast};
use isakit_ir::Sign::{Signed, Unsigned};
use isakit_ir::{Binary, Comparison, Expr, FunctionId, Kind, Sign, Unary, Width};

use super::expressions::Operator;
use super::machine::OPERATIONS;
use super::{Checker, Value, effect, respell};

#[derive(Clone, Copy)]
enum BuiltIn {
    Unary(Unary),
    Binary(Binary),
    Compare(Comparison),
    /// An extension with this sign, or a truncation.
    Resize(Option<Sign>),
    Concat,
    Effect,
}

const BUILT_IN: &[(&str, BuiltIn)] = &[
    ("lshr", BuiltIn::Binary(Binary::ShiftRight(Unsigned))),
    ("ashr", BuiltIn::Binary(Binary::ShiftRight(Signed))),
    ("udiv", BuiltIn::Binary(Binary::Div(Unsigned))),
    ("sdiv", BuiltIn::Binary(Binary::Div(Signed))),
    ("urem", BuiltIn::Binary(Binary::Rem(Unsigned))),
    ("srem", BuiltIn::Binary(Binary::Rem(Signed))),
    ("umin", BuiltIn::Binary(Binary::Min(Unsigned))),
    ("smin", BuiltIn::Binary(Binary::Min(Signed))),
    ("umax", BuiltIn::Binary(Binary::Max(Unsigned))),
    ("smax", BuiltIn::Binary(Binary::Max(Signed))),
    ("rotl", BuiltIn::Binary(Binary::RotateLeft)),
    ("rotr", BuiltIn::Binary(Binary::RotateRight)),
    ("ult", BuiltIn::Compare(Comparison::Lt(Unsigned))),
    ("slt", BuiltIn::Compare(Comparison::Lt(Signed))),
    ("ule", BuiltIn::Compare(Comparison::Le(Unsigned))),
    ("sle", BuiltIn::Compare(Comparison::Le(Signed))),
    ("ugt", BuiltIn::Compare(Comparison::Gt(Unsigned))),
    ("sgt", BuiltIn::Compare(Comparison::Gt(Signed))),
    ("uge", BuiltIn::Compare(Comparison::Ge(Unsigned))),
    ("sge", BuiltIn::Compare(Comparison::Ge(Signed))),
    ("bswap", BuiltIn::Unary(Unary::SwapBytes)),
    ("clz", BuiltIn::Unary(Unary::LeadingZeros)),
    ("ctz", BuiltIn::Unary(Unary::TrailingZeros)),
    ("popcount", BuiltIn::Unary(Unary::CountOnes)),
    ("zext", BuiltIn::Resize(Some(Unsigned))),
    ("sext", BuiltIn::Resize(Some(Signed))),
    ("trunc", BuiltIn::Resize(None)),
    ("concat", BuiltIn::Concat),
    ("load", BuiltIn::Effect),
    ("store", BuiltIn::Effect),
    ("trap", BuiltIn::Effect),
];

fn built_in(name: &str) -> Option<BuiltIn> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|&(_, function)| function)
}

pub(in crate::code) fn is_built_in(name: &str) -> bool {
    built_in(name).is_some()
}

/// A function that needs no declaration.
pub(crate) struct Predeclared {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub has_effects: bool,
}

pub(crate) fn built_ins() -> impl Iterator<Item = Predeclared> {
    let pure = BUILT_IN.iter().filter_map(|&(name, function)| {
        let parameters: &[_] = match function {
            BuiltIn::Unary(_) => &["x"],
            BuiltIn::Binary(op) if op.takes_amount() => &["x", "amount"],
            BuiltIn::Binary(_) | BuiltIn::Compare(_) => &["a", "b"],
            BuiltIn::Resize(_) => &["x", "width"],
            BuiltIn::Concat => &["high", "...", "low"],
            BuiltIn::Effect => return None,
        };
        Some(Predeclared { name, parameters, has_effects: false })
    });
    pure.chain(OPERATIONS.iter().map(|&(name, it)| Predeclared {
        name,
        parameters: it.parameters(),
        has_effects: true,
    }))
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: ast::Name, arguments: &[ast::Expr<'a>], span: Span) -> Option<Value> {
        let operator = match built_in(name.text) {
            Some(BuiltIn::Binary(op)) => Operator::Compute(op),
            Some(BuiltIn::Compare(op)) => Operator::Compare(op),
            Some(BuiltIn::Unary(op)) => {
                let [operand] = self.arguments(name, arguments)?;
                return self.unary(op, operand, span);
            }
            Some(BuiltIn::Resize(sign)) => {
                let [operand, width] = self.arguments(name, arguments)?;
                return self.resize(name.text, sign, operand, width).map(Value::Sized);
            }
            Some(BuiltIn::Concat) => return self.concat(arguments, span).map(Value::Sized),
            Some(BuiltIn::Effect) | None => {
                if let Some(operation) = self.operation_named(name.text) {
                    let value = self.operation(operation, name, arguments)?;
                    let error = || {
                        Diagnostic::error(span, format!("`{}` gives no value", name.text))
                            .help("write it as a statement, with a `;`")
                    };
                    return if operation.gives_value() { Some(Value::Sized(value)) } else { self.fail(error()) };
                }
                return match self.functions.by_name.get(name.text) {
                    Some(&helper) => self.helper(helper, name, arguments).map(Value::Sized),
                    None => self.unknown(name, arguments),
                };
            }
        };
        let sides = self.arguments(name, arguments)?;
        let values = self.pair(sides)?;
        self.operate(operator, values, sides, name, span)
    }

    pub(super) fn arguments<'b, const N: usize>(
        &mut self,
        name: ast::Name,
        given: &'b [ast::Expr<'a>],
    ) -> Option<&'b [ast::Expr<'a>; N]> {
        given.try_into().ok().or_else(|| self.fail(miscounted(name, N, given.len())))
    }

    fn unknown(&mut self, ast::Name { text, span }: ast::Name, arguments: &[ast::Expr<'a>]) -> Option<Value> {
        self.failed = true;
        if self.functions.complete {
            let known = BUILT_IN
                .iter()
                .map(|&(name, _)| name)
                .chain(OPERATIONS.iter().map(|&(name, _)| name))
                .chain(self.functions.by_name.keys().map(String::as_str))
                .filter(|name| !name.starts_with("isakit_"));
            let error = Diagnostic::error(span, format!("unknown function `{text}`"));
            self.error(match text {
                "min" | "max" | "div" | "rem" => {
                    let error = error.help(format!("write `u{text}` for unsigned, or `s{text}` for signed"));
                    self.fixable(error, ['u', 's'].map(|sign| respell(text, format!("{sign}{text}"))))
                }
                _ => error.suggest(text, known),
            });
        }
        arguments.iter().for_each(|argument| _ = self.value(argument));
        None
    }

    fn helper(&mut self, helper: FunctionId, name: ast::Name, arguments: &[ast::Expr<'a>]) -> Option<Expr> {
        let Some(signature) = self.functions.signature(helper) else {
            self.failed = true;
            return None;
        };
        if self.functions[helper].effects.is_impure && !self.has_effects {
            return self.fail(effect(name.text, name.span));
        }
        if arguments.len() != signature.parameters.len() {
            return self.fail(miscounted(name, signature.parameters.len(), arguments.len()));
        }
        let pairs = arguments.iter().zip(&signature.parameters);
        let checked: Vec<_> = pairs.map(|(argument, parameter)| self.expect(argument, parameter.width)).collect();
        let arguments: Vec<_> = checked.into_iter().collect::<Option<_>>()?;
        let helper = self.functions.csrs.narrow(helper, &arguments);
        Some(Expr { width: signature.result, kind: Kind::Call(helper, arguments) })
    }

    fn resize(&mut self, name: &str, sign: Option<Sign>, operand: &ast::Expr<'a>, to: &ast::Expr<'a>) -> Option<Expr> {
        let (value, width) = (self.value(operand), self.width(to));
        let (value, width) = (value?, width?);
        // A constant needs no width of its own where every width that holds it gives one result.
        let value = match (&value, sign) {
            (Value::Exact(exact, _), None) => return Some(Expr::constant(width, exact.slice(0, width))),
            (Value::Exact(exact, _), Some(sign))
                if exact.value.bits() == 0 || exact.is_negative() == (sign == Signed) =>
            {
                return self.fit(value, width, operand.span);
            }
            _ => self.sized(value, operand.span)?,
        };
        let (verb, help) = match sign {
            Some(sign) if width.bits() >= value.width.bits() => return Some(value.extend(sign, width)),
            None if width.bits() <= value.width.bits() => return Some(value.slice(0, width)),
            Some(_) => ("narrow", "write `trunc`"),
            None => ("widen", "write `zext` or `sext`"),
        };
        self.fail(Diagnostic::error(to.span, format!("`{name}` cannot {verb} {} to {width}", value.width)).help(help))
    }

    fn concat(&mut self, arguments: &[ast::Expr<'a>], span: Span) -> Option<Expr> {
        let parts: Vec<_> =
            arguments.iter().map(|part| self.value(part).and_then(|value| self.sized(value, part.span))).collect();
        let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
        let mut low = parts.iter().map(|part| part.width.bits()).sum();
        let Some(width) = Width::new(low) else {
            return self
                .fail(Diagnostic::error(span, format!("a value has 1 to 128 bits, and this `concat` gives {low}")));
        };
        let place = |part: Expr| {
            low -= part.width.bits();
            part.placed(Expr::constant(Width::BYTE, low.into()), width)
        };
        Some(union(&mut parts.into_iter().map(place).collect::<Vec<_>>()))
    }
}

/// The `|` of one or more parts, as a tree that stays shallow however many there are.
fn union(parts: &mut [Expr]) -> Expr {
    let split = match parts.len() {
        1 => return parts[0].take(),
        few @ ..=8 => few - 1,
        many => many / 2,
    };
    let (left, right) = parts.split_at_mut(split);
    union(left).binary(Binary::Or, union(right))
}

pub(super) fn miscounted(name: ast::Name, wanted: usize, given: usize) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::error(name.span, format!("`{}` takes {wanted} argument{plural}, not {given}", name.text))
}
