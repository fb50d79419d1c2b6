//! The typed form: every value has a width, names are resolved and `for` loops are unrolled. Operands are evaluated
//! from left to right. `&&`, `concat`, `x[I]` and assignment to a slice are spelled with the forms here.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::{Binary, Comparison, Effect, Sign, Unary, Width};

/// How many rounds one `while` may run. It traps rather than start another.
pub const MOST_ROUNDS: u32 = 1 << 24;

/// An index into [`Body::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LocalId(pub usize);

/// A helper in [`crate::Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FunctionId(pub usize);

/// A parameter, a `let` or a `var`. Names may repeat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Local {
    pub name: String,
    pub width: Width,
}

/// Code that computes a value from parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    /// How many of the first locals are parameters.
    pub parameters: usize,
    pub locals: Vec<Local>,
    pub value: Expr,
}

impl Body {
    pub fn reads(&self, parameter: usize) -> bool {
        Node::Expr(&self.value).any(&mut |node| node.read() == Some(LocalId(parameter)))
    }

    /// The helpers that it calls itself, once for each call.
    pub fn callees(&self) -> Vec<FunctionId> {
        Node::Expr(&self.value).gather(Node::called)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expr {
    pub width: Width,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Constant(u128),
    Local(LocalId),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// The operand's bits from this position up.
    Slice(Box<Expr>, u32),
    Extend(Sign, Box<Expr>),
    /// The operand itself, which traps unless it is below the bound.
    Below(Box<Expr>, u128),
    /// Whether the operand is evaluated without a trap. If it traps, `State` is put back. No code block has one.
    Attempt(Box<Expr>),
    /// A condition and two arms, of which only one is evaluated.
    If(Box<[Expr; 3]>),
    Block(Vec<Statement>, Box<Expr>),
    Call(FunctionId, Vec<Expr>),
    Effect(Effect, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statement {
    /// Brings a local into being. One without a value is assigned before it is read.
    Let(LocalId, Option<Expr>),
    Assign(LocalId, Expr),
    /// Evaluates for the effects alone.
    Discard(Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    While(Expr, Vec<Statement>),
}

/// What a walk meets.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
}

/// The constructors compute operations on constants, and change nothing else.
impl Expr {
    pub fn constant(width: Width, value: u128) -> Self {
        Self { width, kind: Kind::Constant(value) }
    }

    pub fn truth(value: bool) -> Self {
        Self::constant(Width::BIT, value.into())
    }

    pub fn local(width: Width, local: LocalId) -> Self {
        Self { width, kind: Kind::Local(local) }
    }

    pub fn effect(width: Width, effect: Effect, operands: Vec<Self>) -> Self {
        Self { width, kind: Kind::Effect(effect, operands) }
    }

    pub fn unary(self, op: Unary) -> Self {
        match self.kind {
            Kind::Constant(value) => Self::constant(self.width, op.apply(self.width, value)),
            _ => Self { width: self.width, kind: Kind::Unary(op, Box::new(self)) },
        }
    }

    pub fn binary(self, op: Binary, right: Self) -> Self {
        match self.as_constant().zip(right.as_constant()) {
            Some((left, right)) => Self::constant(self.width, op.apply(self.width, left, right)),
            None => Self { width: self.width, kind: Kind::Binary(op, Box::new([self, right])) },
        }
    }

    pub fn compare(self, op: Comparison, right: Self) -> Self {
        match self.as_constant().zip(right.as_constant()) {
            Some((left, right)) => Self::truth(op.apply(self.width, left, right)),
            None => Self { width: Width::BIT, kind: Kind::Compare(op, Box::new([self, right])) },
        }
    }

    pub fn slice(self, low: u32, width: Width) -> Self {
        match self.kind {
            Kind::Constant(value) => Self::constant(width, (value >> low) & width.mask()),
            _ => Self { width, kind: Kind::Slice(Box::new(self), low) },
        }
    }

    pub fn extend(self, sign: Sign, width: Width) -> Self {
        match self.kind {
            Kind::Constant(value) => Self::constant(width, sign.extend(self.width, width, value)),
            _ => Self { width, kind: Kind::Extend(sign, Box::new(self)) },
        }
    }

    /// Extended, or cut to its low bits.
    pub fn resize(self, sign: Sign, width: Width) -> Self {
        match self.width.bits().cmp(&width.bits()) {
            Ordering::Less => self.extend(sign, width),
            Ordering::Equal => self,
            Ordering::Greater => self.slice(0, width),
        }
    }

    /// Both conditions. The second is evaluated only if the first holds.
    pub fn and(self, other: Self) -> Self {
        self.choose(other, Self::truth(false))
    }

    /// Either condition. The second is evaluated only if the first fails.
    pub fn or(self, other: Self) -> Self {
        self.choose(Self::truth(true), other)
    }

    /// The value, moved up to bit `low` of `width` zeros.
    pub fn placed(self, low: Self, width: Width) -> Self {
        self.extend(Sign::Unsigned, width).binary(Binary::ShiftLeft, low)
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match self.kind {
            Kind::Constant(0) => otherwise,
            Kind::Constant(_) => then,
            _ => Self { width: then.width, kind: Kind::If(Box::new([self, then, otherwise])) },
        }
    }

    /// The value, once `statements` have run.
    pub fn after(self, mut statements: Vec<Statement>) -> Self {
        match self.kind {
            _ if statements.is_empty() => self,
            Kind::Block(more, value) => {
                statements.extend(more);
                Self { width: self.width, kind: Kind::Block(statements, value) }
            }
            _ => Self { width: self.width, kind: Kind::Block(statements, Box::new(self)) },
        }
    }

    pub fn as_constant(&self) -> Option<u128> {
        if let Kind::Constant(value) = self.kind { Some(value) } else { None }
    }

    /// The expressions directly below, in the order of evaluation. A block's statements are not among them.
    pub fn operands(&self) -> &[Self] {
        match &self.kind {
            Kind::Constant(_) | Kind::Local(_) => &[],
            Kind::Unary(_, one)
            | Kind::Slice(one, _)
            | Kind::Extend(_, one)
            | Kind::Below(one, _)
            | Kind::Attempt(one)
            | Kind::Block(_, one) => std::slice::from_ref(one),
            Kind::Binary(_, two) | Kind::Compare(_, two) => &**two,
            Kind::If(three) => &**three,
            Kind::Call(_, arguments) | Kind::Effect(_, arguments) => arguments,
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Self] {
        match &mut self.kind {
            Kind::Constant(_) | Kind::Local(_) => &mut [],
            Kind::Unary(_, one)
            | Kind::Slice(one, _)
            | Kind::Extend(_, one)
            | Kind::Below(one, _)
            | Kind::Attempt(one)
            | Kind::Block(_, one) => std::slice::from_mut(one),
            Kind::Binary(_, two) | Kind::Compare(_, two) => &mut **two,
            Kind::If(three) => &mut **three,
            Kind::Call(_, arguments) | Kind::Effect(_, arguments) => arguments,
        }
    }

    /// Moves the expression out, for a rewrite in place.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::truth(false))
    }
}

impl<'a> Node<'a> {
    /// Whether `test` holds of this node or of any below it.
    pub fn any(self, test: &mut impl FnMut(Node<'a>) -> bool) -> bool {
        let (operands, first, second): (&[Expr], &[Statement], &[Statement]) = match self {
            Self::Expr(expr @ Expr { kind: Kind::Block(statements, _), .. }) => (expr.operands(), statements, &[]),
            Self::Expr(expr) => (expr.operands(), &[], &[]),
            Self::Statement(statement) => match statement {
                Statement::Let(_, value) => (value.as_slice(), &[], &[]),
                Statement::Assign(_, value) | Statement::Discard(value) => (std::slice::from_ref(value), &[], &[]),
                Statement::If(condition, then, otherwise) => (std::slice::from_ref(condition), then, otherwise),
                Statement::While(condition, body) => (std::slice::from_ref(condition), body, &[]),
            },
        };
        test(self)
            || operands.iter().any(|operand| Self::Expr(operand).any(test))
            || first.iter().chain(second).any(|statement| Self::Statement(statement).any(test))
    }

    /// What `pick` takes from this node and all below it.
    pub fn gather<T, C: Default + Extend<T>>(self, pick: impl Fn(Node<'a>) -> Option<T>) -> C {
        let mut found = C::default();
        self.any(&mut |node| {
            found.extend(pick(node));
            false
        });
        found
    }

    /// The local that this very node reads.
    pub fn read(self) -> Option<LocalId> {
        if let Self::Expr(Expr { kind: Kind::Local(local), .. }) = self { Some(*local) } else { None }
    }

    /// The local that this very node assigns.
    pub fn assigned(self) -> Option<LocalId> {
        if let Self::Statement(Statement::Assign(local, _)) = self { Some(*local) } else { None }
    }

    /// The helper that this very node calls.
    pub fn called(self) -> Option<FunctionId> {
        if let Self::Expr(Expr { kind: Kind::Call(function, _), .. }) = self { Some(*function) } else { None }
    }
}
