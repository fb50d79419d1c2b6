//! Runs a code block on terms, which turns it into one: calls are inlined, and loops unrolled.

use isakit_ir::{Binary, Comparison, Expr, Kind, Sign, Statement, Unary};

use super::{Formula, Term};
use crate::code::Pure;
use crate::model::Bits;

/// Enough for a loop over the bits of any value.
pub(super) const MOST_ROUNDS: usize = 64;
const MOST_STEPS: usize = 20_000;

/// What a block gives.
#[derive(Clone, Copy)]
pub(in crate::export) struct Outcome<'f> {
    /// With zeros above its width.
    pub value: Term<'f>,
    /// It does not trap.
    pub succeeds: Term<'f>,
}

/// The block is too long, or has values of more than 64 bits.
struct Beyond;

struct Runner<'f> {
    formula: &'f Formula<'f>,
    locals: Vec<Term<'f>>,
    /// When the code at hand runs.
    path: Term<'f>,
    traps: Term<'f>,
    /// When a loop has not ended.
    doubt: Term<'f>,
    steps: usize,
}

impl Formula<'_> {
    /// `arguments` has a number for each parameter, of which the low bits count.
    pub fn run<'f>(&'f self, code: &Pure, arguments: &[Term<'f>]) -> Outcome<'f> {
        let (body, zero) = (code.body(), self.constant(0));
        let narrowed = |(index, argument): (usize, &Term<'f>)| argument.low(code.parameter_width(index).bits().min(64));
        let mut locals: Vec<_> = arguments.iter().enumerate().map(narrowed).collect();
        locals.resize(body.locals.len(), zero);
        let mut runner = Runner { formula: self, locals, path: self.truth(true), traps: zero, doubt: zero, steps: 0 };
        let (value, doubt) = runner.value(&body.value).map_or((zero, self.truth(true)), |value| (value, runner.doubt));
        if !doubt.is_false() {
            self.graph.borrow_mut().doubts.push(doubt.id);
        }
        Outcome { value, succeeds: !runner.traps.or(doubt) }
    }

    /// Whether a condition holds. One that traps does not.
    pub fn holds<'f>(&'f self, condition: &Pure, arguments: &[Term<'f>]) -> Term<'f> {
        let outcome = self.run(condition, arguments);
        outcome.succeeds.and(outcome.value)
    }

    /// The truth that `build` gives, or else that it could not be worked out.
    pub(super) fn possibly<'f>(&'f self, build: impl FnOnce() -> Term<'f>) -> Term<'f> {
        let before = self.graph.borrow().doubts.len();
        let truth = build();
        let doubts = self.graph.borrow().doubts[before..].to_vec();
        truth.or(self.any(doubts.into_iter().map(|id| self.term(id))))
    }
}

impl<'f> Runner<'f> {
    fn value(&mut self, expr: &Expr) -> Result<Term<'f>, Beyond> {
        let bits = expr.width.bits();
        self.steps += 1;
        if bits > 64 || self.steps > MOST_STEPS {
            return Err(Beyond);
        }
        Ok(match &expr.kind {
            Kind::Constant(value) => self.formula.constant(*value as i64),
            Kind::Local(local) => self.locals[local.0],
            Kind::Unary(op, operand) => unary(*op, self.value(operand)?, bits),
            Kind::Binary(op, sides) => binary(*op, self.value(&sides[0])?, self.value(&sides[1])?, bits).low(bits),
            Kind::Compare(op, sides) => {
                compare(*op, self.value(&sides[0])?, self.value(&sides[1])?, sides[0].width.bits())
            }
            Kind::Slice(operand, low) => (self.value(operand)? >> i64::from(*low)).low(bits),
            Kind::Extend(Sign::Unsigned, operand) => self.value(operand)?,
            Kind::Extend(Sign::Signed, operand) => self.value(operand)?.signed(operand.width.bits()).low(bits),
            Kind::Below(operand, bound) => {
                let value = self.value(operand)?;
                let bound = i64::try_from(*bound).map_err(|_| Beyond)?;
                self.traps = self.traps.or(self.path.and(!value.within(0, bound - 1)));
                value
            }
            Kind::If(parts) => {
                let condition = self.value(&parts[0])?;
                self.branch(condition, |runner, is_taken| runner.value(&parts[if is_taken { 1 } else { 2 }]))?
            }
            Kind::Block(statements, value) => {
                self.run(statements)?;
                self.value(value)?
            }
            Kind::Call(callee, arguments) => {
                let body = self.formula.isa.functions[*callee].body.as_ref().ok_or(Beyond)?;
                let mut locals =
                    arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>, _>>()?;
                locals.resize(body.locals.len(), self.formula.constant(0));
                let caller = std::mem::replace(&mut self.locals, locals);
                let value = self.value(&body.value)?;
                self.locals = caller;
                value
            }
            Kind::Attempt(_) | Kind::Effect(..) => return Err(Beyond),
        })
    }

    /// Runs both arms, and chooses between their values and between what they leave in the locals.
    fn branch(
        &mut self,
        condition: Term<'f>,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Term<'f>, Beyond>,
    ) -> Result<Term<'f>, Beyond> {
        if let Some(truth) = condition.as_constant() {
            return arm(self, truth != 0);
        }
        let (path, before) = (self.path, self.locals.clone());
        self.path = path.and(condition);
        let then = arm(self, true)?;
        let after = std::mem::replace(&mut self.locals, before);
        self.path = path.and(!condition);
        let otherwise = arm(self, false)?;
        self.path = path;
        for (local, then) in self.locals.iter_mut().zip(after) {
            *local = condition.select(then, *local);
        }
        Ok(condition.select(then, otherwise))
    }

    /// Its value is zero.
    fn run(&mut self, statements: &[Statement]) -> Result<Term<'f>, Beyond> {
        for statement in statements {
            match statement {
                Statement::Let(_, None) => {}
                Statement::Let(local, Some(value)) | Statement::Assign(local, value) => {
                    self.locals[local.0] = self.value(value)?;
                }
                Statement::Discard(value) => _ = self.value(value)?,
                Statement::If(condition, then, otherwise) => {
                    let condition = self.value(condition)?;
                    self.branch(condition, |runner, is_taken| runner.run(if is_taken { then } else { otherwise }))?;
                }
                Statement::While(condition, body) => _ = self.repeat(condition, body, MOST_ROUNDS)?,
            }
        }
        Ok(self.formula.constant(0))
    }

    /// A loop, as `rounds` nested `if`s.
    fn repeat(&mut self, condition: &Expr, body: &[Statement], rounds: usize) -> Result<Term<'f>, Beyond> {
        let goes_on = self.value(condition)?;
        self.branch(goes_on, |runner, is_taken| match (is_taken, rounds) {
            (false, _) => runner.run(&[]),
            (true, 0) => {
                runner.doubt = runner.doubt.or(runner.path);
                runner.run(&[])
            }
            (true, _) => runner.run(body).and_then(|_| runner.repeat(condition, body, rounds - 1)),
        })
    }
}

fn unary(op: Unary, value: Term<'_>, bits: u32) -> Term<'_> {
    let (zero, ones) = (value.formula.constant(0), Bits::low(bits) as i64);
    match op {
        Unary::Not => value ^ ones,
        Unary::Negate => (zero - value).low(bits),
        Unary::CountOnes => value.popcount(),
        Unary::TrailingZeros => ((value - 1) & (value ^ ones)).popcount(),
        Unary::LeadingZeros => {
            let steps = [1, 2, 4, 8, 16, 32].into_iter().filter(|&step| step < i64::from(bits));
            (steps.fold(value, |smeared, step| smeared | (smeared >> step)) ^ ones).popcount()
        }
        Unary::SwapBytes => {
            let lows = (0..i64::from(bits)).step_by(8);
            lows.fold(zero, |swapped, low| swapped | ((value >> low).low(8) << (i64::from(bits) - 8 - low)))
        }
    }
}

/// A number that sorts as `value` does.
fn rank(sign: Sign, value: Term<'_>, bits: u32, is_narrow: bool) -> Term<'_> {
    match sign {
        Sign::Signed => value.signed(bits),
        Sign::Unsigned if is_narrow => value,
        Sign::Unsigned => value ^ i64::MIN,
    }
}

fn compare<'f>(op: Comparison, left: Term<'f>, right: Term<'f>, bits: u32) -> Term<'f> {
    let is_narrow = [left, right].iter().all(|side| side.lies_in(0..=i64::MAX));
    let rank = |side| rank(op.sign(), side, bits, is_narrow);
    match op {
        Comparison::Eq => left.equals(right),
        Comparison::Ne => !left.equals(right),
        Comparison::Lt(_) => rank(left).below(rank(right)),
        Comparison::Le(_) => rank(left).at_most(rank(right)),
        Comparison::Gt(_) => rank(right).below(rank(left)),
        Comparison::Ge(_) => rank(right).at_most(rank(left)),
    }
}

/// Only the low `bits` bits of the result are right.
fn binary<'f>(op: Binary, left: Term<'f>, right: Term<'f>, bits: u32) -> Term<'f> {
    let (formula, width) = (left.formula, i64::from(bits));
    let is_less = |sign| compare(Comparison::Lt(sign), left, right, bits);
    let stays = right.within(0, width - 1);
    let turn = || remainder(Sign::Unsigned, right, formula.constant(width), 64).low(6);
    let back = || ((formula.constant(width) - turn()) % width).low(6);
    match op {
        Binary::Add => left + right,
        Binary::Sub => left - right,
        Binary::Mul => left * right,
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::Div(sign) => right.equals(0).select(-1, quotient(sign, left, right, bits)),
        Binary::Rem(sign) => remainder(sign, left, right, bits),
        Binary::Min(sign) => is_less(sign).select(left, right),
        Binary::Max(sign) => is_less(sign).select(right, left),
        Binary::ShiftLeft => stays.select(left << right.low(6), 0),
        Binary::ShiftRight(Sign::Unsigned) => stays.select(left >> right.low(6), 0),
        Binary::ShiftRight(Sign::Signed) => {
            let fill = left.signed(bits).below(0).select(Bits::low(bits) as i64, 0);
            stays.select((left ^ fill) >> right.low(6), 0) ^ fill
        }
        Binary::RotateLeft => (left << turn()) | (left >> back()),
        Binary::RotateRight => (left >> turn()) | (left << back()),
    }
}

fn remainder<'f>(sign: Sign, left: Term<'f>, right: Term<'f>, bits: u32) -> Term<'f> {
    match sign {
        Sign::Unsigned if left.lies_in(0..=i64::MAX) && right.lies_in(1..=i64::MAX) => left % right,
        _ => left - quotient(sign, left, right, bits) * right,
    }
}

/// It is of no use where `right` is zero.
fn quotient<'f>(sign: Sign, left: Term<'f>, right: Term<'f>, bits: u32) -> Term<'f> {
    let positive = right.at_most(0).select(1, right);
    match sign {
        Sign::Signed => {
            let (left, right) = (left.signed(bits), right.signed(bits));
            right.equals(-1).select(left * -1, left / right.within(-1, 0).select(1, right))
        }
        Sign::Unsigned if bits < 64 => left / positive,
        // Half the dividend fits a signed division, whose result is then short by at most one.
        Sign::Unsigned => {
            let rough = right.below(0).select(0, ((left >> 1) / positive) << 1);
            rough + compare(Comparison::Ge(sign), left - rough * right, right, bits)
        }
    }
}
