//! Folds constants and identities. It runs after checking, so which programs are valid does not depend on it.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness;
use crate::{Binary, Body, Comparison, Expr, Kind, Library, LocalId, Node, Sign, Statement, Unary, Width};

/// Each pass may uncover more for the next. Real code settles in two or three.
const MOST_PASSES: usize = 32;

pub(super) fn body(body: &mut Body, library: &Library) {
    for pass in 1..=MOST_PASSES {
        let assigned = Node::Expr(&body.value).gather(Node::assigned);
        let before = body.value.clone();
        body.value = Simplifier { library, assigned, constants: FxHashMap::default() }.expr(body.value.take());
        if pass == MOST_PASSES || (body.value == before) & !liveness::prune(&mut body.value, library) {
            return;
        }
    }
}

struct Simplifier<'a> {
    library: &'a Library,
    assigned: FxHashSet<LocalId>,
    constants: FxHashMap<LocalId, u128>,
}

impl Simplifier<'_> {
    fn expr(&mut self, mut expr: Expr) -> Expr {
        if let Kind::Block(statements, value) = expr.kind {
            let statements = self.statements(statements);
            return self.expr(*value).after(statements);
        }
        for operand in expr.operands_mut() {
            *operand = self.expr(operand.take());
        }
        let width = expr.width;
        match expr.kind {
            Kind::Local(local) => self.constants.get(&local).map_or(expr, |&value| Expr::constant(width, value)),
            Kind::Unary(op, operand) => unary(op, *operand),
            Kind::Binary(op, sides) => self.binary(op, *sides),
            Kind::Compare(op, sides) => self.compare(op, *sides),
            Kind::Slice(operand, _) | Kind::Extend(_, operand) if operand.width == width => *operand,
            Kind::Slice(operand, low) => match operand.kind {
                Kind::Slice(inner, below) => inner.slice(low + below, width),
                Kind::Extend(_, inner) if low + width.bits() <= inner.width.bits() => inner.slice(low, width),
                _ => operand.slice(low, width),
            },
            Kind::Extend(sign, operand) => operand.extend(sign, width),
            Kind::Below(operand, bound) if ceiling(&operand) < bound => *operand,
            Kind::If(parts) => match *parts {
                [condition, then, otherwise] if then == otherwise => self.despite(condition, then),
                [condition, then, otherwise] => match (width, then.as_constant(), otherwise.as_constant()) {
                    (Width::BIT, Some(1), Some(0)) => condition,
                    (Width::BIT, Some(0), Some(1)) => unary(Unary::Not, condition),
                    _ => condition.choose(then, otherwise),
                },
            },
            _ => expr,
        }
    }

    /// `value`, after the effects of an operand that has no bearing on it.
    fn despite(&self, operand: Expr, value: Expr) -> Expr {
        let mut effects = Vec::new();
        self.discard(operand, &mut effects);
        value.after(effects)
    }

    fn binary(&self, op: Binary, [left, right]: [Expr; 2]) -> Expr {
        let width = left.width;
        let constant = |value| Expr::constant(width, value);
        match (left.as_constant(), right.as_constant()) {
            (Some(_), None) if op.commutes() => self.binary(op, [right, left]),
            (Some(0), None) if op.takes_amount() => self.despite(right, left),
            (None, Some(value)) => {
                let bits = u128::from(width.bits());
                let (lowest, highest) = match op {
                    Binary::Min(sign) | Binary::Max(sign) => (sign.rank(width, 0), sign.rank(width, width.mask())),
                    _ => (0, width.mask()),
                };
                match (op, value) {
                    (Binary::Add | Binary::Sub | Binary::Xor | Binary::Rem(_), 0)
                    | (Binary::Mul | Binary::Div(_), 1) => left,
                    (Binary::ShiftLeft | Binary::ShiftRight(_), 0) => left,
                    (Binary::RotateLeft | Binary::RotateRight, _) if value % bits == 0 => left,
                    (Binary::And | Binary::Min(_), _) if value == highest => left,
                    (Binary::Or | Binary::Max(_), _) if value == lowest => left,
                    (Binary::And | Binary::Min(_) | Binary::Mul, _) if value == lowest => self.despite(left, right),
                    (Binary::Or | Binary::Max(_), _) if value == highest => self.despite(left, right),
                    (Binary::Xor, _) if value == highest => unary(Unary::Not, left),
                    (Binary::Div(_), 0) => self.despite(left, constant(highest)),
                    (Binary::Rem(_), 1) => self.despite(left, constant(0)),
                    (Binary::ShiftLeft | Binary::ShiftRight(Sign::Unsigned), _) if value >= bits => {
                        self.despite(left, constant(0))
                    }
                    _ => left.binary(op, right),
                }
            }
            _ if left == right && self.library.is_inert(&left) => match op {
                Binary::And | Binary::Or | Binary::Min(_) | Binary::Max(_) => left,
                Binary::Sub | Binary::Xor => constant(0),
                _ => left.binary(op, right),
            },
            _ => left.binary(op, right),
        }
    }

    fn compare(&self, op: Comparison, [left, right]: [Expr; 2]) -> Expr {
        let width = left.width;
        match (left.as_constant(), right.as_constant()) {
            (Some(_), None) => self.compare(op.mirrored(), [right, left]),
            _ if width == Width::BIT && op == Comparison::Ne => self.binary(Binary::Xor, [left, right]),
            _ if width == Width::BIT && op == Comparison::Eq => {
                unary(Unary::Not, self.binary(Binary::Xor, [left, right]))
            }
            (None, Some(value)) => {
                // Against either end of the range only two orders are possible.
                let other = match op.sign().rank(width, value) {
                    0 => Ordering::Greater,
                    rank if rank == width.mask() => Ordering::Less,
                    _ => return left.compare(op, right),
                };
                match (op.holds(Ordering::Equal), op.holds(other)) {
                    (true, false) => left.compare(Comparison::Eq, right),
                    (false, true) => left.compare(Comparison::Ne, right),
                    (always, _) => self.despite(left, Expr::truth(always)),
                }
            }
            _ if left == right && self.library.is_inert(&left) => Expr::truth(op.holds(Ordering::Equal)),
            _ => left.compare(op, right),
        }
    }

    fn statements(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut out = Vec::with_capacity(statements.len());
        for statement in statements {
            match statement {
                Statement::Let(_, None) => out.push(statement),
                Statement::Let(local, Some(value)) => {
                    let value = self.hoisted(value, &mut out);
                    match value.as_constant() {
                        Some(value) if !self.assigned.contains(&local) => _ = self.constants.insert(local, value),
                        _ => out.push(Statement::Let(local, Some(value))),
                    }
                }
                Statement::Assign(local, value) => {
                    let value = self.hoisted(value, &mut out);
                    out.extend((value.kind != Kind::Local(local)).then_some(Statement::Assign(local, value)));
                }
                Statement::Discard(value) => {
                    let value = self.expr(value);
                    self.discard(value, &mut out);
                }
                Statement::If(condition, then, otherwise) => {
                    let condition = self.hoisted(condition, &mut out);
                    let (then, otherwise) = (self.statements(then), self.statements(otherwise));
                    match condition.as_constant() {
                        Some(value) => out.extend(if value != 0 { then } else { otherwise }),
                        None => out.push(branch(condition, then, otherwise)),
                    }
                }
                Statement::While(condition, body) => {
                    let condition = self.expr(condition);
                    if condition.as_constant() != Some(0) {
                        out.push(Statement::While(condition, self.statements(body)));
                    }
                }
            }
        }
        out
    }

    /// Simplifies the first thing that a statement evaluates. If that is a block, its statements go before.
    fn hoisted(&mut self, value: Expr, out: &mut Vec<Statement>) -> Expr {
        match self.expr(value) {
            Expr { kind: Kind::Block(statements, value), .. } => {
                out.extend(statements);
                *value
            }
            value => value,
        }
    }

    /// Pushes the effects of `value`.
    fn discard(&self, mut value: Expr, out: &mut Vec<Statement>) {
        if self.library.is_inert(&value) {
            return;
        }
        match value.kind {
            Kind::Below(..) | Kind::Attempt(_) => out.push(Statement::Discard(value)),
            Kind::Effect(effect, _) if effect.changes_something() => out.push(Statement::Discard(value)),
            Kind::Call(callee, _) if self.library[callee].must_run() => out.push(Statement::Discard(value)),
            Kind::Block(statements, value) => {
                out.extend(statements);
                self.discard(*value, out);
            }
            Kind::If(parts) => {
                let [condition, first, second] = *parts;
                let (mut then, mut otherwise) = (Vec::new(), Vec::new());
                self.discard(first, &mut then);
                self.discard(second, &mut otherwise);
                out.push(branch(condition, then, otherwise));
            }
            _ => value.operands_mut().iter_mut().for_each(|operand| self.discard(operand.take(), out)),
        }
    }
}

fn unary(op: Unary, operand: Expr) -> Expr {
    match (op, operand.kind) {
        (Unary::Not | Unary::Negate | Unary::SwapBytes, Kind::Unary(inner, value)) if inner == op => *value,
        (Unary::Not, Kind::Compare(test, sides)) => Expr { kind: Kind::Compare(test.negated(), sides), ..operand },
        (_, kind) => Expr { kind, ..operand }.unary(op),
    }
}

/// An `if` whose first arm does something, and is more than another `if`.
fn branch(condition: Expr, mut then: Vec<Statement>, otherwise: Vec<Statement>) -> Statement {
    match (then.as_mut_slice(), otherwise.is_empty()) {
        ([], true) => Statement::Discard(condition),
        ([], false) => branch(unary(Unary::Not, condition), otherwise, then),
        ([Statement::If(inner, body, none)], true) if none.is_empty() => {
            Statement::If(condition.choose(inner.take(), Expr::truth(false)), std::mem::take(body), otherwise)
        }
        _ => Statement::If(condition, then, otherwise),
    }
}

/// A number that the value cannot exceed.
fn ceiling(expr: &Expr) -> u128 {
    match &expr.kind {
        Kind::Constant(value) => *value,
        Kind::Extend(Sign::Unsigned, operand) => ceiling(operand),
        Kind::Binary(Binary::And | Binary::Min(Sign::Unsigned), sides) => ceiling(&sides[0]).min(ceiling(&sides[1])),
        Kind::Binary(Binary::Rem(Sign::Unsigned), sides) => {
            sides[1].as_constant().and_then(|divisor| divisor.checked_sub(1)).unwrap_or(expr.width.mask())
        }
        _ => expr.width.mask(),
    }
}
