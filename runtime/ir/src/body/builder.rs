//! Writes a body, a statement at a time.

use crate::{Binary, Body, Effect, Expr, Kind, Local, LocalId, Sign, Statement, Unary, Width};

/// An expression is evaluated where it is used. To evaluate one now, or only once, [`bind`](Self::bind) it.
pub struct Builder {
    parameters: usize,
    locals: Vec<Local>,
    /// Those of the innermost open block.
    statements: Vec<Statement>,
}

/// A local that can be assigned.
#[derive(Clone, Copy)]
pub struct Variable {
    local: LocalId,
    width: Width,
}

impl Variable {
    pub fn get(self) -> Expr {
        Expr::local(self.width, self.local)
    }
}

impl Builder {
    /// The body that `write` writes, given its parameters.
    pub fn body(parameters: impl IntoIterator<Item = Width>, write: impl FnOnce(&mut Self, &[Expr]) -> Expr) -> Body {
        let mut builder = Self { parameters: 0, locals: Vec::new(), statements: Vec::new() };
        let parameters: Vec<_> = parameters.into_iter().map(|width| builder.declare(width).get()).collect();
        builder.parameters = parameters.len();
        let value = builder.block(|builder| write(builder, &parameters));
        Body { parameters: builder.parameters, locals: builder.locals, value }
    }

    /// Names the local that `value` stands for, for the reader of generated code.
    pub fn name(&mut self, value: &Expr, name: &str) {
        if let Kind::Local(local) = value.kind {
            name.clone_into(&mut self.locals[local.0].name);
        }
    }

    fn declare(&mut self, width: Width) -> Variable {
        self.locals.push(Local { name: "value".to_owned(), width });
        Variable { local: LocalId(self.locals.len() - 1), width }
    }

    pub fn variable(&mut self, initial: Expr) -> Variable {
        let variable = self.declare(initial.width);
        self.statements.push(Statement::Let(variable.local, Some(initial)));
        variable
    }

    /// The value is cut or extended with zeros to fit.
    pub fn assign(&mut self, variable: Variable, value: Expr) {
        self.statements.push(Statement::Assign(variable.local, value.resize(Sign::Unsigned, variable.width)));
    }

    /// Evaluates `value` here, and gives what stands for the result.
    pub fn bind(&mut self, value: Expr) -> Expr {
        match value.kind {
            Kind::Constant(_) => value,
            Kind::Local(local) if local.0 < self.parameters => value,
            _ => self.variable(value).get(),
        }
    }

    /// An effect that gives no value.
    pub fn perform(&mut self, effect: Effect, operands: Vec<Expr>) {
        self.statements.push(Statement::Discard(Expr::effect(Width::BIT, effect, operands)));
    }

    /// Traps unless the condition holds.
    pub fn require(&mut self, condition: Expr) {
        if condition.as_constant() != Some(1) {
            let kind = Kind::Below(Box::new(condition.unary(Unary::Not)), 1);
            self.statements.push(Statement::Discard(Expr { width: Width::BIT, kind }));
        }
    }

    fn statements<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<Statement>, T) {
        let outer = std::mem::take(&mut self.statements);
        let value = write(self);
        (std::mem::replace(&mut self.statements, outer), value)
    }

    /// The value that `write` gives, after the statements that it writes.
    pub fn block(&mut self, write: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (statements, value) = self.statements(write);
        value.after(statements)
    }

    /// Runs what `write` writes only if the condition holds.
    pub fn when(&mut self, condition: Expr, write: impl FnOnce(&mut Self)) {
        match condition.as_constant() {
            Some(0) => {}
            Some(_) => write(self),
            None => {
                let (then, ()) = self.statements(write);
                self.statements.push(Statement::If(condition, then, Vec::new()));
            }
        }
    }

    /// Whether what `write` writes runs without a trap.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self)) -> Expr {
        match self.statements(write) {
            (statements, ()) if statements.is_empty() => Expr::truth(true),
            (statements, ()) => {
                Expr { width: Width::BIT, kind: Kind::Attempt(Box::new(Expr::truth(true).after(statements))) }
            }
        }
    }

    /// Runs a copy of `body` here, and gives its value. Each argument is cut or extended with its sign to fit.
    pub fn inline(&mut self, body: &Body, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        self.inline_with_outputs(body, arguments, &[])
    }

    /// The same for semantics, each of whose outputs is assigned to the variable at its position.
    pub fn inline_with_outputs(
        &mut self,
        body: &Body,
        arguments: impl IntoIterator<Item = Expr>,
        outputs: &[Variable],
    ) -> Expr {
        self.relocate(body, arguments, outputs, None)
    }

    /// Runs the semantics of a branch, and gives how far it jumps, or zero if it does not.
    pub fn inline_branch(&mut self, body: &Body, arguments: impl IntoIterator<Item = Expr>, word: Width) -> Expr {
        let here = self.bind(Expr::effect(word, Effect::Pc, Vec::new()));
        let target = self.variable(here.clone());
        self.relocate(body, arguments, &[], Some(target));
        self.bind(target.get().binary(Binary::Sub, here))
    }

    fn relocate(
        &mut self,
        body: &Body,
        arguments: impl IntoIterator<Item = Expr>,
        outputs: &[Variable],
        target: Option<Variable>,
    ) -> Expr {
        let relocation = Relocation { base: self.locals.len(), outputs, target };
        self.locals.extend_from_slice(&body.locals);
        for (index, argument) in arguments.into_iter().enumerate().filter(|&(index, _)| body.reads(index)) {
            let argument = argument.resize(Sign::Signed, body.locals[index].width);
            self.statements.push(Statement::Let(LocalId(relocation.base + index), Some(argument)));
        }
        let mut value = body.value.clone();
        relocation.expr(&mut value);
        if let Kind::Block(statements, last) = value.kind {
            self.statements.extend(statements);
            value = *last;
        }
        self.bind(value)
    }
}

/// Moves code into another body, in which its locals start at `base`.
struct Relocation<'a> {
    base: usize,
    outputs: &'a [Variable],
    /// What is assigned in the place of `pc`.
    target: Option<Variable>,
}

impl Relocation<'_> {
    fn expr(&self, expr: &mut Expr) {
        match &mut expr.kind {
            Kind::Local(local) => local.0 += self.base,
            Kind::Block(statements, _) => self.statements(statements),
            _ => {}
        }
        expr.operands_mut().iter_mut().for_each(|operand| self.expr(operand));
    }

    fn statements(&self, statements: &mut [Statement]) {
        for statement in statements {
            match statement {
                Statement::Let(local, None) => local.0 += self.base,
                Statement::Let(local, Some(value)) | Statement::Assign(local, value) => {
                    local.0 += self.base;
                    self.expr(value);
                }
                Statement::Discard(value) => {
                    self.expr(value);
                    let Kind::Effect(effect, operands) = &mut value.kind else { continue };
                    let output = match *effect {
                        Effect::Output(position) => Some(self.outputs[position]),
                        Effect::Jump => self.target,
                        _ => None,
                    };
                    if let Some(output) = output {
                        *statement =
                            Statement::Assign(output.local, operands[0].take().resize(Sign::Unsigned, output.width));
                    }
                }
                Statement::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.statements(then);
                    self.statements(otherwise);
                }
                Statement::While(condition, body) => {
                    self.expr(condition);
                    self.statements(body);
                }
            }
        }
    }
}
