//! Runs the typed form, for the checks that are made before any Rust is compiled.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use isakit_dsl::{Diagnostic, Report, Span};

use super::typed::{Expr, Kind, MOST_ROUNDS, Statement};
use super::{Functions, Pure};

/// Enough for a small loop to run all its rounds.
const MOST_STEPS: u32 = 16 * MOST_ROUNDS;

/// A run of more steps than this is a slow one.
const QUICK_STEPS: u32 = 1 << 10;

/// The checks run a block on many inputs, so one that loops for long on each would make them hang.
#[derive(Debug, Default)]
pub(super) struct Patience {
    /// What slow runs may still take in all. 0 sets no limit.
    steps: AtomicU32,
    /// The block that used it up.
    culprit: OnceLock<Option<Span>>,
}

impl Functions {
    /// Limits the time that is spent in slow code from now on. Past the limit, no code has a value.
    pub fn limit_slow_code(&self) {
        self.patience.steps.store(MOST_STEPS / 2, Ordering::Relaxed);
    }

    /// Reports the block that passed the limit, if one did.
    pub fn lift_limit(&self, report: &mut Report) {
        self.patience.steps.store(0, Ordering::Relaxed);
        if let Some(&Some(span)) = self.patience.culprit.get() {
            let error = Diagnostic::error(span, "this code runs for too long to be checked");
            report.push(error.help("see that each `while` ends for every input"));
        }
    }

    /// The value of `code`, given one masked argument for each parameter of its scope. `None` if it traps, or takes
    /// unreasonably long.
    pub fn evaluate(&self, code: &Pure, arguments: &[u128]) -> Option<u128> {
        if self.patience.culprit.get().is_some() {
            return None;
        }
        let mut stack = Vec::with_capacity(code.body.locals.len());
        stack.extend_from_slice(arguments);
        stack.resize(code.body.locals.len(), 0);
        let mut evaluator = Evaluator { functions: self, stack, frame: 0, steps: MOST_STEPS };
        let value = evaluator.value(&code.body.value);
        match (MOST_STEPS - evaluator.steps, self.patience.steps.load(Ordering::Relaxed)) {
            (..=QUICK_STEPS, _) | (_, 0) => {}
            (taken, left) if taken < left => self.patience.steps.store(left - taken, Ordering::Relaxed),
            _ => _ = self.patience.culprit.set(code.span),
        }
        value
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
            Kind::Effect(..) => return None,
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
