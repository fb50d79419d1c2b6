//! Runs a body on terms: calls are inlined, both arms of a branch are run, and loops are unrolled.

use std::collections::BTreeMap;

use isakit_runtime::ByteOrder;

use super::clocked::Clock;
use super::{Access, Op, Place, TermId, Terms, Write};
use crate::{Binary, Body, Cause, Comparison, Expr, Kind, Library, Local, LocalId, Sign, Statement, Width};

/// How far code is followed.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Of one `while`.
    pub rounds: usize,
    /// The expressions that are evaluated, in all.
    pub steps: usize,
}

/// What a body does. It is supposed that no access faults.
pub struct Outcome {
    pub value: TermId,
    /// Whether it ends with no trap, and within the rounds that were unrolled. If not, nothing else here counts.
    pub succeeds: TermId,
    /// Whether a loop is still running after those rounds.
    pub is_cut_off: TermId,
    /// A byte that tells the first trap's cause from other causes.
    pub cause: TermId,
    pub outputs: BTreeMap<usize, TermId>,
    /// In order, for each place.
    pub writes: BTreeMap<Place, Vec<Write>>,
    pub accesses: Vec<Access>,
    pub jumps: TermId,
    pub target: TermId,
    pub syncs_code: TermId,
}

/// The limit on steps is passed, or a helper has no body.
pub(super) struct GivenUp;

pub(super) struct Executor<'a> {
    pub terms: &'a mut Terms,
    pub library: &'a Library,
    pub byte_order: ByteOrder,
    pub outcome: Outcome,
    /// Whether the branches lead to the code at hand.
    pub path: TermId,
    pub limits: Limits,
    pub locals: Vec<TermId>,
    pub declared: &'a [Local],
    /// With one, loops are not unrolled.
    pub clock: Option<Clock>,
    /// Inside an attempt, code goes on after a trap, and must not see what would have followed it.
    is_attempt: bool,
}

impl Terms {
    /// Each argument is as wide as its parameter. `None` if that takes more steps than the limit.
    pub fn execute(
        &mut self,
        library: &Library,
        byte_order: ByteOrder,
        body: &Body,
        arguments: &[TermId],
        limits: Limits,
    ) -> Option<Outcome> {
        let mut executor = Executor::new(self, library, byte_order, limits);
        let value = executor.call(body, arguments.to_vec()).ok()?;
        let is_followed = executor.terms.not(executor.outcome.is_cut_off);
        let succeeds = executor.terms.binary(Binary::And, executor.outcome.succeeds, is_followed);
        Some(Outcome { value, succeeds, ..executor.outcome })
    }
}

impl<'a> Executor<'a> {
    pub fn new(terms: &'a mut Terms, library: &'a Library, byte_order: ByteOrder, limits: Limits) -> Self {
        let (path, no) = (terms.truth(true), terms.truth(false));
        let outcome = Outcome {
            value: no,
            succeeds: path,
            is_cut_off: no,
            cause: terms.constant(Width::BYTE, 0),
            outputs: BTreeMap::new(),
            writes: BTreeMap::new(),
            accesses: Vec::new(),
            jumps: no,
            target: terms.constant(Width::DOUBLE, 0),
            syncs_code: no,
        };
        let (locals, declared, clock) = (Vec::new(), &[], None);
        Self { terms, library, byte_order, outcome, path, limits, locals, declared, clock, is_attempt: false }
    }

    /// Traps unless the condition holds. An index out of range has no cause.
    pub fn require(&mut self, condition: TermId, cause: Option<Cause>) {
        self.note_trap_unless(condition);
        if let Some(cause) = cause {
            let (is_reached, fails) = (self.is_reached(), self.terms.not(condition));
            let (traps, cause) = (self.terms.binary(Binary::And, is_reached, fails), cause as u128 + 1);
            let cause = self.terms.constant(Width::BYTE, cause);
            self.outcome.cause = self.terms.select(traps, cause, self.outcome.cause);
        }
        let elsewhere = self.terms.not(self.path);
        let is_fine = self.terms.binary(Binary::Or, elsewhere, condition);
        self.outcome.succeeds = self.terms.binary(Binary::And, self.outcome.succeeds, is_fine);
    }

    /// Whether the code at hand runs.
    pub fn is_reached(&mut self) -> TermId {
        self.terms.binary(Binary::And, self.outcome.succeeds, self.path)
    }

    /// Whether what the code at hand changes is seen, if the body succeeds.
    pub fn takes_effect(&mut self) -> TermId {
        if self.is_attempt { self.is_reached() } else { self.path }
    }

    pub fn call(&mut self, body: &'a Body, mut locals: Vec<TermId>) -> Result<TermId, GivenUp> {
        locals.extend(body.locals[body.parameters..].iter().map(|local| self.terms.constant(local.width, 0)));
        let caller = std::mem::replace(&mut self.locals, locals);
        let declared = std::mem::replace(&mut self.declared, &body.locals);
        let value = self.value(&body.value)?;
        (self.locals, self.declared) = (caller, declared);
        Ok(value)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<TermId, GivenUp> {
        self.limits.steps = self.limits.steps.checked_sub(1).ok_or(GivenUp)?;
        let op = match &expr.kind {
            Kind::Constant(value) => Op::Constant(*value),
            Kind::Unary(op, _) => Op::Unary(*op),
            Kind::Binary(op, _) => Op::Binary(*op),
            Kind::Compare(op, _) => Op::Compare(*op),
            Kind::Slice(_, low) => Op::Slice(*low),
            Kind::Extend(sign, _) => Op::Extend(*sign),
            Kind::Local(local) => return Ok(self.locals[local.0]),
            Kind::Below(operand, bound) => {
                let value = self.value(operand)?;
                if *bound <= operand.width.mask() {
                    let bound = self.terms.constant(operand.width, *bound);
                    let is_below = self.terms.compare(Comparison::Lt(Sign::Unsigned), value, bound);
                    self.require(is_below, None);
                }
                return Ok(value);
            }
            Kind::Attempt(operand) => return self.attempt(operand),
            Kind::If(parts) => {
                let condition = self.value(&parts[0])?;
                return self.branch(condition, |this, is_taken| this.value(&parts[if is_taken { 1 } else { 2 }]));
            }
            Kind::Block(statements, value) => return self.run(statements).and_then(|_| self.value(value)),
            Kind::Call(callee, arguments) => {
                let arguments = self.values(arguments)?;
                return self.call(self.library[*callee].body.as_ref().ok_or(GivenUp)?, arguments);
            }
            Kind::Effect(effect, operands) => {
                let operands = self.values(operands)?;
                return Ok(self.effect(*effect, &operands, expr.width));
            }
        };
        let operands = self.values(expr.operands())?;
        Ok(self.terms.make(op, expr.width, &operands))
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<TermId>, GivenUp> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    /// A trap inside it takes back its writes to `State`, and leaves its stores.
    fn attempt(&mut self, operand: &Expr) -> Result<TermId, GivenUp> {
        let before: BTreeMap<_, _> = self.outcome.writes.iter().map(|(&place, all)| (place, all.len())).collect();
        let (succeeds, path, is_attempt) = (self.outcome.succeeds, self.path, self.is_attempt);
        (self.path, self.outcome.succeeds, self.is_attempt) = (self.takes_effect(), self.terms.truth(true), true);
        let cause = self.outcome.cause;
        self.value(operand)?;
        self.outcome.cause = cause;
        let is_kept = std::mem::replace(&mut self.outcome.succeeds, succeeds);
        (self.path, self.is_attempt) = (path, is_attempt);
        for (place, writes) in self.outcome.writes.iter_mut().filter(|(place, _)| **place != Place::Memory) {
            for write in &mut writes[before.get(place).copied().unwrap_or(0)..] {
                write.condition = self.terms.binary(Binary::And, write.condition, is_kept);
            }
        }
        Ok(is_kept)
    }

    /// Runs both arms, and chooses between their values and between what they leave in the locals.
    fn branch(
        &mut self,
        condition: TermId,
        mut arm: impl FnMut(&mut Self, bool) -> Result<TermId, GivenUp>,
    ) -> Result<TermId, GivenUp> {
        if let Some(truth) = self.terms.as_constant(condition) {
            return arm(self, truth != 0);
        }
        let (path, before, opposite) = (self.path, self.locals.clone(), self.terms.not(condition));
        self.path = self.terms.binary(Binary::And, path, condition);
        let then = arm(self, true)?;
        let after = std::mem::replace(&mut self.locals, before);
        self.path = self.terms.binary(Binary::And, path, opposite);
        let otherwise = arm(self, false)?;
        self.path = path;
        for (local, then) in after.into_iter().enumerate() {
            if self.locals[local] != then {
                self.locals[local] = self.terms.select(condition, then, self.locals[local]);
                self.name(LocalId(local));
            }
        }
        Ok(self.terms.select(condition, then, otherwise))
    }

    /// Its value is a zero bit.
    pub fn run(&mut self, statements: &[Statement]) -> Result<TermId, GivenUp> {
        for statement in statements {
            match statement {
                Statement::Let(_, None) => {}
                Statement::Assign(local, value) if self.is_attempt => {
                    let (value, is_reached) = (self.value(value)?, self.is_reached());
                    self.locals[local.0] = self.terms.select(is_reached, value, self.locals[local.0]);
                }
                Statement::Let(local, Some(value)) | Statement::Assign(local, value) => {
                    self.locals[local.0] = self.value(value)?;
                    self.name(*local);
                }
                Statement::Discard(value) => _ = self.value(value)?,
                Statement::If(condition, then, otherwise) => {
                    let condition = self.value(condition)?;
                    self.branch(condition, |this, is_taken| this.run(if is_taken { then } else { otherwise }))?;
                }
                Statement::While(condition, body) if self.clock.is_some() => {
                    self.one_round(statement, condition, body)?
                }
                Statement::While(condition, body) => _ = self.repeat(condition, body, self.limits.rounds)?,
            }
        }
        Ok(self.terms.truth(false))
    }

    /// A loop, as `rounds` nested `if`s.
    fn repeat(&mut self, condition: &Expr, body: &[Statement], rounds: usize) -> Result<TermId, GivenUp> {
        let goes_on = self.value(condition)?;
        self.branch(goes_on, |this, is_taken| match (is_taken, rounds) {
            (false, _) => this.run(&[]),
            (true, 0) => {
                let is_reached = this.is_reached();
                this.outcome.is_cut_off = this.terms.binary(Binary::Or, this.outcome.is_cut_off, is_reached);
                this.run(&[])
            }
            (true, _) => this.run(body).and_then(|_| this.repeat(condition, body, rounds - 1)),
        })
    }
}
