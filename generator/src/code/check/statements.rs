//! Checks blocks and their statements, and unrolls `for` loops.

use isakit_dsl::code::{self as ast, ExprKind};
use isakit_dsl::{Diagnostic, Span};
use isakit_ir::{Expr, Statement, Width};

use super::{Binding, Checker, Exact, Value};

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
    pub(super) fn block(&mut self, block: &ast::Block<'a>, out: &mut Vec<Statement>) {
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
                let condition = self.expect(condition, Width::BIT);
                let (body, ()) = self.either(|this| this.nested(Some(body)), |_| ());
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
                        let (then, otherwise) =
                            self.either(|this| this.nested(Some(then)), |this| this.nested(otherwise.as_ref()));
                        out.push(Statement::If(condition?, then, otherwise));
                    }
                }
            }
            ExprKind::Call(name, arguments)
                if self.operation_named(name.text).is_some_and(|known| !known.gives_value()) =>
            {
                out.push(Statement::Discard(self.operation(self.operation_named(name.text)?, *name, arguments)?));
            }
            // A helper may be called for what it does.
            ExprKind::Call(name, _) if self.has_effects && self.functions.by_name.contains_key(name.text) => {
                let value = self.value(expr)?;
                out.push(Statement::Discard(self.sized(value, expr.span)?));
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
