//! Runs the typed form, for the checks that are made before any Rust is compiled.

use super::typed::{Expr, Kind, MOST_ROUNDS, Statement};
use super::{Functions, Pure};

/// Enough for a small loop to run all its rounds.
const MOST_STEPS: u32 = 16 * MOST_ROUNDS;

impl Functions {
    /// The value of `code`, given one masked argument for each parameter of its scope. `None` if it traps, or takes
    /// unreasonably long.
    pub fn evaluate(&self, code: &Pure, arguments: &[u128]) -> Option<u128> {
        let mut stack = Vec::with_capacity(code.body.locals.len());
        stack.extend_from_slice(arguments);
        stack.resize(code.body.locals.len(), 0);
        Evaluator { functions: self, stack, frame: 0, steps: MOST_STEPS }.value(&code.body.value)
    }
}

struct Evaluator<'a> {
    functions: &'a Functions,
    /// The locals of every open call.
    stack: Vec<u128>,
    /// Where those of the innermost start.
    frame: usize,
    steps: u32,
}

impl Evaluator<'_> {
    fn value(&mut self, expr: &Expr) -> Option<u128> {
        self.steps = self.steps.checked_sub(1)?;
        Some(match &expr.kind {
            Kind::Constant(value) => *value,
            Kind::Local(local) => self.stack[self.frame + local.0],
            Kind::Unary(op, operand) => op.apply(expr.width, self.value(operand)?),
            Kind::Binary(op, sides) => op.apply(expr.width, self.value(&sides[0])?, self.value(&sides[1])?),
            Kind::Compare(op, sides) => op.apply(sides[0].width, self.value(&sides[0])?, self.value(&sides[1])?).into(),
            Kind::Slice(operand, low) => (self.value(operand)? >> low) & expr.width.mask(),
            Kind::Extend(sign, operand) => sign.extend(operand.width, expr.width, self.value(operand)?),
            Kind::Below(operand, bound) => self.value(operand).filter(|value| value < bound)?,
            Kind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let arm = if self.value(condition)? != 0 { then } else { otherwise };
                self.value(arm)?
            }
            Kind::Block(statements, value) => {
                self.run(statements)?;
                self.value(value)?
            }
            Kind::Call(callee, arguments) => {
                let body = self.functions[*callee].body.as_ref()?;
                let frame = self.stack.len();
                for argument in arguments {
                    let value = self.value(argument)?;
                    self.stack.push(value);
                }
                self.stack.resize(frame + body.locals.len(), 0);
                let caller = std::mem::replace(&mut self.frame, frame);
                let value = self.value(&body.value)?;
                self.frame = caller;
                self.stack.truncate(frame);
                value
            }
        })
    }

    fn run(&mut self, statements: &[Statement]) -> Option<()> {
        for statement in statements {
            match statement {
                Statement::Let(_, None) => {}
                Statement::Let(local, Some(value)) | Statement::Assign(local, value) => {
                    let value = self.value(value)?;
                    self.stack[self.frame + local.0] = value;
                }
                Statement::Discard(value) => _ = self.value(value)?,
                Statement::If(condition, then, otherwise) => {
                    let arm = if self.value(condition)? != 0 { then } else { otherwise };
                    self.run(arm)?;
                }
                Statement::While(condition, body) => {
                    let mut rounds = MOST_ROUNDS;
                    while self.value(condition)? != 0 {
                        rounds = rounds.checked_sub(1)?;
                        self.run(body)?;
                    }
                }
            }
        }
        Some(())
    }
}
