//! Checks blocks and their statements, and unrolls `for` loops.

use isakit_dsl::code::{self as ast, ExprKind};
use isakit_dsl::{Diagnostic, Span};

use super::{Binding, Checker, Exact, Value};
use crate::code::typed::{Expr, LocalId, Node, Statement};
use crate::code::{Binary, Unary, Width};

impl<'a> Checker<'a> {
    pub(super) fn block_value(&mut self, block: &ast::Block<'a>) -> Option<Value> {
        self.scoped(|this| {
            let mut statements = Vec::new();
            let Some(value) = &block.value else {
                return this.missing_value(block);
            };
            block.statements.iter().for_each(|statement| _ = this.statement(statement, &mut statements));
            Some(match this.value(value)? {
                value if statements.is_empty() => value,
                Value::Sized(value) => Value::Sized(value.after(statements)),
                value => Value::Block(statements, Box::new(value)),
            })
        })
    }

    fn missing_value(&mut self, block: &ast::Block<'a>) -> Option<Value> {
        let (before, last) = match block.statements.as_slice() {
            [before @ .., ast::Statement::Expr(last)]
                if !matches!(last.kind, ExprKind::If(..) | ExprKind::Block(_)) =>
            {
                (before, Some(last))
            }
            all => (all, None),
        };
        before.iter().for_each(|statement| _ = self.statement(statement, &mut Vec::new()));
        let (span, help) = match last {
            Some(last) => self.value(last).map(|_| (last.span, "remove the `;` after this"))?,
            None => (block.span, "write it last, with no `;`"),
        };
        self.fail(Diagnostic::error(span, "this block must end with a value").help(help))
    }

    /// Checks a block that gives no value.
    fn block(&mut self, block: &ast::Block<'a>, out: &mut Vec<Statement>) {
        self.scoped(|this| {
            block.statements.iter().for_each(|statement| _ = this.statement(statement, out));
            block.value.iter().for_each(|last| _ = this.action(last, out));
        });
    }

    fn nested(&mut self, block: Option<&ast::Block<'a>>) -> Vec<Statement> {
        let mut statements = Vec::new();
        block.into_iter().for_each(|block| self.block(block, &mut statements));
        statements
    }

    fn statement(&mut self, statement: &ast::Statement<'a>, out: &mut Vec<Statement>) -> Option<()> {
        match statement {
            ast::Statement::Declare { mutable, name, width, value } => {
                let binding = self.declare(*mutable, *name, width.as_ref(), value, out);
                self.bind(*name, binding.unwrap_or(Binding::Broken));
            }
            ast::Statement::Assign { target, value } => self.assign(target, value, out)?,
            ast::Statement::For { index, start, end, body } => self.unroll(*index, [start, end], body, out)?,
            ast::Statement::While { condition, body } => {
                let (condition, body) = (self.expect(condition, Width::BIT), self.nested(Some(body)));
                out.push(Statement::While(condition?, body));
            }
            ast::Statement::Expr(expr) => self.action(expr, out)?,
        }
        Some(())
    }

    /// Checks an expression that stands as a statement.
    fn action(&mut self, expr: &ast::Expr<'a>, out: &mut Vec<Statement>) -> Option<()> {
        self.spend(expr.span)?;
        match &expr.kind {
            ExprKind::Block(block) => self.block(block, out),
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.expect(condition, Width::BIT);
                match condition.as_ref().and_then(Expr::as_constant) {
                    Some(0) => out.extend(self.nested(otherwise.as_ref())),
                    Some(_) => self.block(then, out),
                    None => {
                        let (then, otherwise) = (self.nested(Some(then)), self.nested(otherwise.as_ref()));
                        out.push(Statement::If(condition?, then, otherwise));
                    }
                }
            }
            _ => {
                self.value(expr)?;
                self.error(
                    Diagnostic::error(expr.span, "nothing uses this value").help("assign it, or name it with `let`"),
                );
            }
        }
        Some(())
    }

    fn declare(
        &mut self,
        mutable: bool,
        name: ast::Name,
        width: Option<&ast::Expr<'a>>,
        first: &ast::Expr<'a>,
        out: &mut Vec<Statement>,
    ) -> Option<Binding> {
        let (width, value) = match (width.map(|width| self.width(width)), self.value(first)) {
            (Some(width), value) => (width?, value),
            (None, Some(Value::Exact(exact, _))) if !mutable => return Some(Binding::Exact(exact)),
            (None, Some(Value::Sized(value))) => (value.width, Some(Value::Sized(value))),
            (None, value) => {
                value?;
                let (word, text) = (if mutable { "var" } else { "let" }, name.text);
                let error = Diagnostic::error(name.span, format!("nothing says how wide `{text}` is"));
                return self.fail(error.help(format!("write `{word} {text}: bits<N> = ...;`")));
            }
        };
        // A written width holds even if the value is wrong, so the uses of the name can still be checked.
        let value = value.and_then(|value| self.fit(value, width, first.span));
        if let Some(constant) = value.as_ref().filter(|value| !mutable && value.as_constant().is_some()) {
            return Some(Binding::Fixed(constant.clone()));
        }
        let local = self.local(name.text, width);
        out.push(Statement::Let(local, value));
        Some(if mutable { Binding::Variable(local) } else { Binding::Fixed(Expr::local(width, local)) })
    }

    fn assign(&mut self, target: &ast::Expr<'a>, source: &ast::Expr<'a>, out: &mut Vec<Statement>) -> Option<()> {
        let (place, value) = (self.place(target), self.value(source));
        let (local, part) = place?;
        let whole = self.locals[local.0].width;
        let Some((low, width)) = part else {
            out.push(Statement::Assign(local, self.fit(value?, whole, source.span)?));
            return Some(());
        };
        let value = self.fit(value?, width, source.span)?;
        let low = if low.as_constant().is_some() { low } else { self.hold("position", low, out) };
        // The old bits are read last, in case computing the new ones assigns them.
        let assigns = Node::Expr(&value).any(&mut |node| node.assigned().is_some());
        let value = if assigns { self.hold("part", value, out) } else { value };
        let hole = Expr::constant(width, width.mask()).placed(low.clone(), whole).unary(Unary::Not);
        let kept = Expr::local(whole, local).binary(Binary::And, hole);
        out.push(Statement::Assign(local, kept.binary(Binary::Or, value.placed(low, whole))));
        Some(())
    }

    /// Evaluates `value` now, into a new local.
    fn hold(&mut self, name: &str, value: Expr, out: &mut Vec<Statement>) -> Expr {
        let (width, local) = (value.width, self.local(name, value.width));
        out.push(Statement::Let(local, Some(value)));
        Expr::local(width, local)
    }

    /// The `var` that `target` names, and the lowest bit and the width if it names a part.
    fn place(&mut self, target: &ast::Expr<'a>) -> Option<(LocalId, Option<(Expr, Width)>)> {
        match &target.kind {
            ExprKind::Slice(parts) => {
                let local = self.variable(&parts[0])?;
                let (low, width) = self.bounds(&parts[1], &parts[2], Some(self.locals[local.0].width))?;
                Some((local, Some((Expr::constant(Width::BYTE, low.into()), width))))
            }
            ExprKind::Index(parts) => {
                let (local, position) = (self.variable(&parts[0])?, self.value(&parts[1])?);
                Some((local, Some((self.index(position, self.locals[local.0].width, parts[1].span)?, Width::BIT))))
            }
            _ => Some((self.variable(target)?, None)),
        }
    }

    fn variable(&mut self, target: &ast::Expr) -> Option<LocalId> {
        let ExprKind::Name(name @ ast::Name { text, span }) = target.kind else {
            return self
                .fail(Diagnostic::error(target.span, "only a `var`, or a slice or bit of one, can be assigned"));
        };
        let error = || Diagnostic::error(span, format!("`{text}` cannot be assigned, since it is not a `var`"));
        match (self.look_up(name)?, self.names.get(text).and_then(|(_, declared)| *declared)) {
            (Binding::Variable(local), _) => Some(local),
            (Binding::Broken, _) => None,
            (_, Some(declared)) => self.fail(error().label(declared, "declared here")),
            (Binding::Fixed(_), None) => self.fail(error().help(format!("make a copy with `var {text} = {text};`"))),
            (Binding::Exact(_), None) => self.fail(error()),
        }
    }

    fn unroll(
        &mut self,
        index: ast::Name<'a>,
        bounds: [&ast::Expr<'a>; 2],
        body: &ast::Block<'a>,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let range = Span::new(index.span.file(), bounds[0].span.range().start..bounds[1].span.range().end);
        let [start, end] = bounds.map(|bound| self.constant(bound, "a bound of a `for` loop"));
        let (mut next, end) = (start?.value, end?.value);
        let outer = self.unrolling;
        self.unrolling = outer.or(Some(range));
        while next < end && self.spend(range).is_some() {
            self.scoped(|this| {
                this.bind(index, Binding::Exact(Exact::new(next.clone())));
                this.block(body, out);
            });
            next += 1;
        }
        self.unrolling = outer;
        Some(())
    }
}
