//! Checks what reaches the machine: memory, `pc`, traps, `State` and IEEE 754 operations.

use isakit_dsl::code::{self as ast, ExprKind};
use isakit_dsl::{Diagnostic, Span};
use isakit_ir::Sign::{Signed, Unsigned};
use isakit_ir::{Binary, Cause, Effect, Expr, Float, Kind, StateId, Statement, Width};

use super::{Binding, Checker, Value, effect};
use crate::code::semantics::{number_of, whole_of};

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Load,
    Store,
    Trap,
    Retired,
    SyncCode,
    Yield,
    /// A bit for each interrupt that is declared, and for each that is pending.
    Interrupts,
    Pending,
    Number,
    Whole,
    /// With how many operands it has.
    Float(Float, usize),
}

/// A helper may take the name of any but the first three.
pub(super) const OPERATIONS: &[(&str, Operation)] = &[
    ("load", Operation::Load),
    ("store", Operation::Store),
    ("trap", Operation::Trap),
    ("retired", Operation::Retired),
    ("sync_code", Operation::SyncCode),
    ("isakit_yield", Operation::Yield),
    ("isakit_interrupts", Operation::Interrupts),
    ("isakit_pending", Operation::Pending),
    ("number", Operation::Number),
    ("whole", Operation::Whole),
    ("fadd", Operation::Float(Float::Add, 2)),
    ("fsub", Operation::Float(Float::Sub, 2)),
    ("fmul", Operation::Float(Float::Mul, 2)),
    ("fdiv", Operation::Float(Float::Div, 2)),
    ("fsqrt", Operation::Float(Float::Sqrt, 1)),
    ("fma", Operation::Float(Float::Fma, 3)),
    ("fmin", Operation::Float(Float::Min, 2)),
    ("fmax", Operation::Float(Float::Max, 2)),
    ("feq", Operation::Float(Float::Eq, 2)),
    ("flt", Operation::Float(Float::Lt, 2)),
    ("fle", Operation::Float(Float::Le, 2)),
    ("fcvt", Operation::Float(Float::Convert, 2)),
    ("fptosi", Operation::Float(Float::ToInt(Signed), 2)),
    ("fptoui", Operation::Float(Float::ToInt(Unsigned), 2)),
    ("sitofp", Operation::Float(Float::FromInt(Signed), 2)),
    ("uitofp", Operation::Float(Float::FromInt(Unsigned), 2)),
];

const CAUSES: [(&str, Cause); 4] = [
    ("Illegal", Cause::Illegal),
    ("EnvCall", Cause::EnvCall),
    ("Breakpoint", Cause::Breakpoint),
    ("Misaligned", Cause::Misaligned),
];

/// What `trap` takes.
pub fn trap_causes() -> impl Iterator<Item = &'static str> {
    CAUSES.into_iter().map(|(name, _)| name)
}

impl Operation {
    /// Without a last one that may be left out.
    pub fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::Load => &["address", "width"],
            Self::Store => &["address", "value"],
            Self::Trap => &["cause"],
            Self::Retired | Self::SyncCode | Self::Yield | Self::Interrupts | Self::Pending => &[],
            Self::Number | Self::Whole => &["operand"],
            Self::Float(Float::Convert | Float::ToInt(_) | Float::FromInt(_), _) => &["x", "width"],
            Self::Float(_, count) => &["a", "b", "c"][..count],
        }
    }

    pub fn gives_value(self) -> bool {
        !matches!(self, Self::Store | Self::Trap | Self::SyncCode | Self::Yield)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn operation_named(&self, name: &str) -> Option<Operation> {
        let known = OPERATIONS.iter().find(|(known, _)| *known == name);
        known.filter(|_| !self.functions.by_name.contains_key(name)).map(|&(_, operation)| operation)
    }

    pub(super) fn operation(
        &mut self,
        operation: Operation,
        name: ast::Name,
        arguments: &[ast::Expr<'a>],
    ) -> Option<Expr> {
        if !self.has_effects {
            return self.fail(effect(name.text, name.span));
        }
        let word = self.functions.xlen;
        let nothing = |effect, operands| Some(Expr::effect(Width::BIT, effect, operands));
        match operation {
            Operation::Load => {
                let [address, size] = self.arguments(name, arguments)?;
                let (address, width) = (self.expect(address, word), self.width(size));
                Some(Expr::effect(self.whole_bytes(width?, size.span)?, Effect::Load, vec![address?]))
            }
            Operation::Store => {
                let [address, source] = self.arguments(name, arguments)?;
                let (address, value) = (self.expect(address, word), self.sized_value(source)?);
                self.whole_bytes(value.width, source.span)?;
                nothing(Effect::Store, vec![address?, value])
            }
            Operation::Trap => {
                // No output needs a value on a path that ends here.
                self.unassigned.clear();
                let (cause, address) = match arguments {
                    [cause, address] => (cause, Some(address)),
                    _ => (&self.arguments::<1>(name, arguments)?[0], None),
                };
                let known =
                    CAUSES.iter().find(|(known, _)| matches!(cause.kind, ExprKind::Name(name) if name.text == *known));
                let Some(&(_, cause)) = known else {
                    return self.fail(Diagnostic::error(
                        cause.span,
                        "a trap is `Illegal`, `EnvCall`, `Breakpoint` or `Misaligned`",
                    ));
                };
                let blame = match address {
                    None => None,
                    Some(address) if cause == Cause::Misaligned => {
                        nothing(Effect::Blame, vec![self.expect(address, word)?])
                    }
                    Some(address) => {
                        return self.fail(Diagnostic::error(address.span, "only `Misaligned` comes with an address"));
                    }
                };
                let trap = Expr::effect(Width::BIT, Effect::Trap(cause), Vec::new());
                Some(match blame {
                    Some(blame) => Expr::truth(false).after([blame, trap].map(Statement::Discard).into()),
                    None => trap,
                })
            }
            Operation::Retired => {
                self.arguments(name, arguments).map(|[]| Expr::effect(Width::DOUBLE, Effect::Retired, Vec::new()))
            }
            Operation::SyncCode => self.arguments(name, arguments).and_then(|[]| nothing(Effect::SyncCode, Vec::new())),
            Operation::Yield => self.arguments(name, arguments).and_then(|[]| nothing(Effect::Yield, Vec::new())),
            Operation::Interrupts => self.arguments(name, arguments).map(|[]| self.interrupts(|_| Expr::truth(true))),
            Operation::Pending => {
                self.arguments(name, arguments).map(|[]| self.interrupts(|line| self.read_state(line, None)))
            }
            Operation::Number => self.aspect(name, arguments, number_of, "a register operand"),
            Operation::Whole => self.aspect(name, arguments, whole_of, "an input register"),
            Operation::Float(op, count) => self.float(op, count, name, arguments),
        }
    }

    /// A word with a bit for each interrupt.
    fn interrupts(&self, bit: impl Fn(StateId) -> Expr) -> Expr {
        let word = self.functions.xlen;
        self.functions.world.interrupts.iter().fold(Expr::constant(word, 0), |all, interrupt| {
            all.binary(
                Binary::Or,
                bit(interrupt.line).placed(Expr::constant(Width::BYTE, interrupt.number.into()), word),
            )
        })
    }

    fn sized_value(&mut self, expr: &ast::Expr<'a>) -> Option<Expr> {
        let value = self.value(expr)?;
        self.sized(value, expr.span)
    }

    fn whole_bytes(&mut self, width: Width, span: Span) -> Option<Width> {
        let error = || Diagnostic::error(span, format!("memory holds whole bytes, and this is {width}"));
        width.bits().is_multiple_of(8).then_some(width).or_else(|| self.fail(error()))
    }

    /// A further parameter that goes with an operand.
    fn aspect(
        &mut self,
        name: ast::Name,
        arguments: &[ast::Expr<'a>],
        key: fn(&str) -> String,
        what: &str,
    ) -> Option<Expr> {
        let [operand] = self.arguments(name, arguments)?;
        if let ExprKind::Name(operand) = operand.kind
            && let Some((Binding::Fixed(value), _)) = self.names.get(key(operand.text).as_str())
        {
            return Some(value.clone());
        }
        self.fail(Diagnostic::error(operand.span, format!("`{}` takes the name of {what}", name.text)))
    }

    fn float(&mut self, op: Float, count: usize, name: ast::Name, arguments: &[ast::Expr<'a>]) -> Option<Expr> {
        let (given, mode) = match arguments.split_at_checked(count) {
            Some((given, [])) => (given, None),
            Some((given, [mode])) if op.rounds() => (given, Some(mode)),
            _ => return self.fail(super::calls::miscounted(name, count, arguments.len())),
        };
        let (mut operands, width) = match op {
            Float::Convert | Float::ToInt(_) | Float::FromInt(_) => self.conversion(op, &given[0], &given[1])?,
            _ => {
                let values: Vec<_> = given.iter().map(|operand| self.value(operand)).collect();
                let values: Vec<_> = values.into_iter().collect::<Option<_>>()?;
                let Some(width) = values.iter().find_map(Value::width) else {
                    return self.sized(values.into_iter().next()?, given[0].span).and(None);
                };
                self.format(width, name.span)?;
                let operands: Vec<_> = values
                    .into_iter()
                    .zip(given)
                    .map(|(value, operand)| self.fit(value, width, operand.span))
                    .collect();
                (operands.into_iter().collect::<Option<_>>()?, if op.compares() { Width::BIT } else { width })
            }
        };
        if op.rounds() {
            operands.push(
                mode.map_or(Some(Expr::constant(Width::BYTE, Float::DEFAULT_MODE)), |mode| self.rounding_mode(mode))?,
            );
        }
        Some(Expr::effect(width, Effect::Float(op), operands))
    }

    fn format(&mut self, width: Width, span: Span) -> Option<()> {
        let error = || {
            Diagnostic::error(span, format!("a floating-point value is `bits<32>` or `bits<64>`, and this is {width}"))
        };
        matches!(width.bits(), 32 | 64).then_some(()).or_else(|| self.fail(error()))
    }

    fn conversion(&mut self, op: Float, from: &ast::Expr<'a>, to: &ast::Expr<'a>) -> Option<(Vec<Expr>, Width)> {
        let (value, width) = (self.sized_value(from), self.width(to));
        let (value, width) = (value?, width?);
        for (width, span, is_integer) in
            [(value.width, from.span, matches!(op, Float::FromInt(_))), (width, to.span, matches!(op, Float::ToInt(_)))]
        {
            if !is_integer {
                self.format(width, span)?;
            } else if !(2..=64).contains(&width.bits()) {
                return self.fail(Diagnostic::error(
                    span,
                    format!("an integer that is converted has 2 to 64 bits, and this is {width}"),
                ));
            }
        }
        Some((vec![if let Float::FromInt(sign) = op { value.extend(sign, Width::DOUBLE) } else { value }], width))
    }

    /// As 8 bits, in which a mode that is too large is still no mode.
    fn rounding_mode(&mut self, mode: &ast::Expr<'a>) -> Option<Expr> {
        Some(match self.value(mode)? {
            Value::Sized(mode) if mode.width.bits() <= 8 => mode.extend(Unsigned, Width::BYTE),
            Value::Sized(mode) => {
                let largest = Expr::constant(mode.width, Width::BYTE.mask());
                mode.binary(Binary::Min(Unsigned), largest).slice(0, Width::BYTE)
            }
            value => self.fit(value, Width::BYTE, mode.span)?,
        })
    }

    /// The array that `expr` names, if it does.
    pub(super) fn array(&self, expr: &ast::Expr) -> Option<StateId> {
        let ExprKind::Name(name) = expr.kind else { return None };
        let state = self.state_named(name.text).filter(|_| self.has_effects && !self.names.contains_key(name.text))?;
        self.functions.world.states[state.0].length.map(|_| state)
    }

    pub(super) fn state_named(&self, name: &str) -> Option<StateId> {
        self.functions.world.states.iter().position(|state| state.name == name).map(StateId)
    }

    /// An index into an array: a constant in range, or one that is checked when run.
    pub(super) fn element(&mut self, array: StateId, index: &ast::Expr<'a>) -> Option<Expr> {
        let state = &self.functions.world.states[array.0];
        let length = state.length.unwrap_or(1) as u128;
        let value = self.value(index)?;
        let position = self.amount(value, index.span)?;
        match position.as_constant() {
            Some(position) if position >= length => self.fail(Diagnostic::error(
                index.span,
                format!("there is no element {position}: `{}` has elements 0 to {}", state.name, length - 1),
            )),
            Some(_) => Some(position),
            None => Some(Expr { width: position.width, kind: Kind::Below(Box::new(position), length) }),
        }
    }

    pub(super) fn read_state(&self, state: StateId, index: Option<Expr>) -> Expr {
        Expr::effect(self.functions.world.states[state.0].width, Effect::Read(state), Vec::from_iter(index))
    }
}
