//! Runs code with the symbolic executor, and spells the terms that it gives in 64-bit arithmetic.

use isakit_ir::term::{Limits, Op, TermId, Terms, Unknown};
use isakit_ir::{Binary, Body, Comparison, Sign, Unary};
use rustc_hash::FxHashMap;

use super::{Formula, Op as Arithmetic, Term};
use crate::code::Pure;
use crate::model::Bits;

/// Enough for a loop over the bits of any value.
pub(super) const MOST_ROUNDS: usize = 64;
const LIMITS: Limits = Limits { rounds: MOST_ROUNDS, steps: 20_000 };

/// What some code gives.
#[derive(Clone, Copy)]
pub(in crate::export) struct Outcome<'f> {
    /// With zeros above its width.
    pub value: Term<'f>,
    /// It does not trap, and is not beyond a formula.
    pub succeeds: Term<'f>,
    /// It runs for too long, or has values of more than 64 bits.
    pub is_beyond: Term<'f>,
}

impl Formula<'_> {
    /// `arguments` has a number for each parameter, of which the low bits count.
    pub fn run<'f>(&'f self, body: &Body, arguments: &[Term<'f>]) -> Outcome<'f> {
        let mut terms = Terms::default();
        let parameter = |(index, argument): (usize, &Term<'f>)| match argument.as_constant() {
            Some(value) => terms.constant(body.locals[index].width, i128::from(value).cast_unsigned()),
            None => terms.input(index, body.locals[index].width),
        };
        let parameters: Vec<_> = arguments.iter().enumerate().map(parameter).collect();
        let outcome = terms.execute(&self.isa.functions, self.isa.target.byte_order, body, &parameters, LIMITS);
        let roots = outcome.map(|outcome| [outcome.value, outcome.succeeds, outcome.is_cut_off]);
        let [value, succeeds, is_beyond] = roots.and_then(|roots| self.spell(&terms, roots, arguments)).unwrap_or([
            self.constant(0),
            self.truth(false),
            self.truth(true),
        ]);
        if !is_beyond.is_false() {
            self.graph.borrow_mut().is_inexact = true;
        }
        Outcome { value, succeeds, is_beyond }
    }

    /// Whether a condition holds. One that traps does not.
    pub fn holds<'f>(&'f self, condition: &Pure, arguments: &[Term<'f>]) -> Term<'f> {
        let outcome = self.run(condition.body(), arguments);
        outcome.succeeds.and(outcome.value)
    }

    /// `None` if they need a value of more than 64 bits, or an effect.
    fn spell<'f>(&'f self, terms: &Terms, roots: [TermId; 3], arguments: &[Term<'f>]) -> Option<[Term<'f>; 3]> {
        let mut spelt: FxHashMap<TermId, Term<'f>> = FxHashMap::default();
        for id in terms.reach(&roots) {
            let (term, bits) = (&terms[id], terms[id].width.bits());
            let operand = |index: usize| spelt[&term.operands[index]];
            let from = || terms[term.operands[0]].width.bits();
            let own = match term.op {
                _ if bits > 64 => return None,
                Op::Constant(value) => self.constant(value as i64),
                Op::Unknown(Unknown::Input(index)) => arguments[index].low(bits),
                Op::Unary(op) => unary(op, operand(0), bits),
                Op::Binary(op) => binary(op, operand(0), operand(1), bits).low(bits),
                Op::Compare(op) => compare(op, operand(0), operand(1), from()),
                Op::Slice(low) => (operand(0) >> i64::from(low)).low(bits),
                Op::Extend(Sign::Unsigned) => operand(0),
                Op::Extend(Sign::Signed) => operand(0).signed(from()).low(bits),
                Op::Select => operand(0).select(operand(1), operand(2)),
                Op::Unknown(_) | Op::Float(_) | Op::Flags(..) => return None,
            };
            spelt.insert(id, own);
        }
        Some(roots.map(|root| spelt[&root]))
    }
}

fn unary<'f>(op: Unary, value: Term<'f>, bits: u32) -> Term<'f> {
    let (zero, ones) = (value.formula.constant(0), Bits::low(bits) as i64);
    let known_as = |count: Term<'f>, function: &str| match bits {
        8 | 16 | 32 | 64 => count.known_as(format!("llvm::{function}<uint{bits}_t>"), value.unmasked(bits)),
        _ => count,
    };
    match op {
        Unary::Not if bits == 1 => !value,
        Unary::Not => value.plain(bits).map_or(value ^ ones, |plain| (plain ^ -1).low(bits)),
        Unary::Negate => (zero - value.plain(bits).unwrap_or(value)).low(bits),
        Unary::CountOnes => known_as(value.popcount(), "popcount"),
        Unary::TrailingZeros => known_as(((value - 1) & (value ^ ones)).popcount(), "countr_zero"),
        Unary::LeadingZeros => {
            let steps = [1, 2, 4, 8, 16, 32].into_iter().filter(|&step| step < i64::from(bits));
            let smeared = steps.fold(value, |smeared, step| smeared | (smeared >> step));
            known_as((smeared ^ ones).popcount(), "countl_zero")
        }
        Unary::SwapBytes => {
            let lows = (0..i64::from(bits)).step_by(8);
            lows.fold(zero, |swapped, low| swapped | ((value >> low).low(8) << (i64::from(bits) - 8 - low)))
        }
    }
}

/// That `left` is below `right` when both are read with no sign, or for `Ule` at most that.
fn unsigned<'f>(op: Arithmetic, left: Term<'f>, right: Term<'f>) -> Term<'f> {
    let in_order = left.binary(if op == Arithmetic::Ult { Arithmetic::Lt } else { Arithmetic::Le }, right);
    let last = right.as_constant().map(|right| right.wrapping_sub((op == Arithmetic::Ult).into()));
    match (left.lies_in(0..=i64::MAX), right.lies_in(0..=i64::MAX)) {
        (true, _) => right.below(0).or(in_order),
        (_, true) => match (left.split(Arithmetic::Add), last) {
            (Some((inner, added)), Some(last @ 0..)) if added.checked_neg().and(last.checked_sub(added)).is_some() => {
                inner.within(-added, last - added)
            }
            (_, Some(last @ 0..)) => left.within(0, last),
            _ => (!left.below(0)).and(in_order),
        },
        _ => left.binary(op, right),
    }
}

fn compare<'f>(op: Comparison, left: Term<'f>, right: Term<'f>, bits: u32) -> Term<'f> {
    // Extending both with their signs changes no comparison.
    let is_masked = |side: Term<'_>| side.as_constant().is_none() && side.plain(bits) != Some(side);
    let (left, right) = match left.plain(bits).zip(right.plain(bits)) {
        Some(plain) if is_masked(left) || is_masked(right) => plain,
        _ if op.sign() == Sign::Signed && !matches!(op, Comparison::Eq | Comparison::Ne) => {
            (left.signed(bits), right.signed(bits))
        }
        _ => (left, right),
    };
    let order = |op, sign, left: Term<'f>, right| match sign {
        Sign::Signed if op == Arithmetic::Ult => left.below(right),
        Sign::Signed => left.at_most(right),
        Sign::Unsigned => unsigned(op, left, right),
    };
    match op {
        Comparison::Eq => left.equals(right),
        Comparison::Ne => !left.equals(right),
        Comparison::Lt(sign) => order(Arithmetic::Ult, sign, left, right),
        Comparison::Le(sign) => order(Arithmetic::Ule, sign, left, right),
        Comparison::Gt(sign) => order(Arithmetic::Ult, sign, right, left),
        Comparison::Ge(sign) => order(Arithmetic::Ule, sign, right, left),
    }
}

/// Only the low `bits` bits of the result are right.
fn binary<'f>(op: Binary, left: Term<'f>, right: Term<'f>, bits: u32) -> Term<'f> {
    let (formula, width) = (left.formula, i64::from(bits));
    let is_less = |sign| compare(Comparison::Lt(sign), left, right, bits);
    let plain = |side: Term<'f>| side.plain(bits).unwrap_or(side);
    let stays = right.within(0, width - 1);
    let turn = || remainder(Sign::Unsigned, right, formula.constant(width), 64).low(6);
    let back = || ((formula.constant(width) - turn()) % width).low(6);
    match op {
        Binary::Add => plain(left) + plain(right),
        Binary::Sub => plain(left) - plain(right),
        Binary::Mul => plain(left) * plain(right),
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
        Sign::Signed if right.signed(bits).lies_in(1..=i64::MAX) => left.signed(bits) % right.signed(bits),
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
