//! How many trips a loop makes: a constant, or a way to compute it at the loop's head.

use isakit_ir::Sign;
use isakit_ir::hardware_loop::HardwareLoop;

use super::exit::Exit;
use super::linear::{Comparison, Linear};
use super::values::State;
use super::verdict::Obstacle;
use crate::ir::Predicate;
use crate::selection::gpr::{Gpr, Gprs};
use crate::selection::late::known::wrapped;

/// What a loop whose count is not known is taken to make.
const USUAL_TRIPS: u64 = 8;

pub(super) enum Trips {
    Constant(u64),
    /// Unless it is exact, the low bits of its value are zero or at most the trips, and the branch must stay.
    Computed {
        formula: Formula,
        is_exact: bool,
        /// Twice the trips to expect.
        halves: u64,
    },
}

/// `((plus - minus + before) * factor >> shift) + after`, on words with no sign.
#[derive(Clone, Copy)]
pub(super) struct Formula {
    pub plus: Gpr,
    pub minus: Gpr,
    pub before: i64,
    pub factor: i64,
    pub shift: u32,
    pub after: i64,
}

impl Trips {
    /// `entry` is what holds when the loop is entered, and `live` has the registers whose values it needs.
    pub fn of(hardware: &HardwareLoop, exit: &Exit, entry: &State, live: Gprs) -> Result<Self, Obstacle> {
        let (exit, word) = (&strict(exit, entry), entry.registers.0[0].word);
        let [low, high] = if exit.step > 0 { [exit.first, exit.bound] } else { [exit.bound, exit.first] };
        let [from, to] = [low, high].map(|side| side.value(&entry.registers));
        let (distance, stride) = (to.minus(&from), exit.step.unsigned_abs());
        let (shift, before) = (stride.trailing_zeros(), high.offset.wrapping_sub(low.offset));
        let mut formula = Formula { plus: high.register, minus: low.register, before, factor: 1, shift, after: 0 };
        let is_whole = distance.low_zeros() >= shift;
        let is_exact = match (exit.predicate, exit.step > 0) {
            (Predicate::Ne, _) => {
                formula.factor = wrapped(inverse(stride >> shift), word);
                exit.cannot_wrap || (is_whole && entry.is_nonzero(&distance))
            }
            (Predicate::Slt | Predicate::Ult, true) | (Predicate::Sgt | Predicate::Ugt, false) => {
                let sign = if matches!(exit.predicate, Predicate::Slt | Predicate::Sgt) {
                    Sign::Signed
                } else {
                    Sign::Unsigned
                };
                if !entry.is_less(sign, &from, &to) {
                    return Err(Obstacle::MayNotStart);
                }
                // The last step may overflow, and the loop would then go on.
                let bound = exit.bound.value(&entry.registers).as_constant().map(|it| rank(sign, it, word));
                let room = bound.map_or(0, |bound| if exit.step > 0 { unsigned(-1, word) - bound } else { bound });
                let is_exact = (is_whole && stride.is_power_of_two()) || room >= stride - 1;
                if let (Some(distance), true) = (distance.as_constant(), is_exact) {
                    return Self::constant(hardware, unsigned(distance, word).div_ceil(stride));
                } else if !stride.is_power_of_two() {
                    return Err(Obstacle::Stride);
                } else if !is_whole {
                    (formula.before, formula.after) = (formula.before.wrapping_sub(1), 1);
                }
                is_exact
            }
            _ => return Err(Obstacle::NotCounted),
        };
        if let (Some(distance), Predicate::Ne) = (distance.as_constant(), exit.predicate) {
            let trips = unsigned(distance.wrapping_mul(formula.factor), word) >> shift;
            return if is_whole { Self::constant(hardware, trips) } else { Err(Obstacle::NotCounted) };
        }
        let is_exact = is_exact && hardware.count_bits == word;
        if is_exact {
            formula = formula.simplest(entry, live);
        } else if hardware.last_count == 0 {
            // A value of zero would give the most trips there can be.
            return Err(Obstacle::TooMany);
        }
        let mean = distance.twice_mean().and_then(|it| u64::try_from(it).ok()).map_or(u64::MAX, |it| it / stride);
        Ok(Self::Computed { formula, is_exact, halves: mean.min(2 * USUAL_TRIPS) })
    }

    fn constant(hardware: &HardwareLoop, trips: u64) -> Result<Self, Obstacle> {
        let fits = |rest: u64| rest + hardware.last_count as u64 <= unsigned(-1, hardware.count_bits);
        trips.checked_sub(1).is_some_and(fits).then_some(Self::Constant(trips)).ok_or(Obstacle::TooMany)
    }

    /// Twice the trips to expect.
    pub fn halves(&self) -> u64 {
        match *self {
            Self::Constant(trips) => trips.saturating_mul(2),
            Self::Computed { halves, .. } => halves,
        }
    }

    pub fn keeps_branch(&self) -> bool {
        matches!(self, Self::Computed { is_exact: false, .. })
    }
}

impl Formula {
    /// A register may hold the difference already, or that and a small constant.
    fn simplest(self, entry: &State, live: Gprs) -> Self {
        let value = |register: Gpr| &entry.registers.0[register.index()];
        let wanted = value(self.plus).minus(value(self.minus)).shifted(self.before);
        let near = live.iter().filter_map(|register| Some((register, wanted.minus(value(register)).as_constant()?)));
        match near.min_by_key(|(_, before)| before.unsigned_abs()).filter(|(_, before)| i8::try_from(*before).is_ok()) {
            Some((plus, before)) => Self { plus, minus: Gpr::ZERO, before, ..self },
            None => self,
        }
    }
}

/// The same exit with `<` for `<=`, where the bound is a constant.
fn strict(exit: &Exit, entry: &State) -> Exit {
    let bound = exit.bound.value(&entry.registers);
    let is_loose = matches!(exit.predicate, Predicate::Sle | Predicate::Sge | Predicate::Ule | Predicate::Uge);
    let mut strict = Exit { ..*exit };
    let constant = bound.as_constant().filter(|_| is_loose);
    if let Some((predicate, next)) = constant.and_then(|it| exit.predicate.neighbour(it, bound.word)) {
        strict.predicate = predicate;
        strict.bound.offset = exit.bound.offset.wrapping_add(next.wrapping_sub(bound.offset));
    }
    strict
}

fn unsigned(value: i64, bits: u32) -> u64 {
    value as u64 & (u64::MAX >> (64 - bits))
}

/// A number with no sign that sorts as the word does.
fn rank(sign: Sign, value: i64, word: u32) -> u64 {
    unsigned(value, word) ^ if sign == Sign::Signed { 1 << (word - 1) } else { 0 }
}

/// Modulo 2^64, by Newton's method.
fn inverse(odd: u64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(guess)))) as i64
}

impl State {
    /// Each fact both ways round, and against a constant also with the next one.
    fn forms(&self) -> impl Iterator<Item = Comparison> {
        let both = self.facts.iter().flat_map(|fact| [Comparison::clone(fact), fact.swapped()]);
        both.flat_map(|fact| {
            let [left, right] = &fact.sides;
            let next = right.as_constant().and_then(|it| fact.predicate.neighbour(it, right.word));
            let next = next.map(|(predicate, it)| Comparison {
                predicate,
                sides: [left.clone(), Linear::constant(it, left.word)],
            });
            next.into_iter().flat_map(|it| [it.swapped(), it]).chain([fact])
        })
    }

    fn is_nonzero(&self, value: &Linear) -> bool {
        let differs = |Comparison { predicate, sides: [left, right] }| {
            let is_strict =
                matches!(predicate, Predicate::Ne | Predicate::Slt | Predicate::Ult | Predicate::Sgt | Predicate::Ugt);
            is_strict && left.minus(&right) == *value
        };
        let zero = Linear::constant(0, value.word);
        self.forms().any(differs)
            || [Sign::Signed, Sign::Unsigned].into_iter().any(|sign| self.is_ordered(sign, &zero, value))
    }

    fn is_less(&self, sign: Sign, low: &Linear, high: &Linear) -> bool {
        self.is_ordered(sign, low, high)
            || (sign == Sign::Unsigned && low.as_constant() == Some(0) && self.is_nonzero(high))
    }

    fn is_ordered(&self, sign: Sign, low: &Linear, high: &Linear) -> bool {
        let ranks =
            |a: &Linear, b: &Linear| Some([a.as_constant()?, b.as_constant()?].map(|it| rank(sign, it, a.word)));
        let is_at_most = |a: &Linear, b: &Linear| a == b || ranks(a, b).is_some_and(|[a, b]| a <= b);
        let less = if sign == Sign::Signed { Predicate::Slt } else { Predicate::Ult };
        let implies =
            |it: Comparison| it.predicate == less && is_at_most(low, &it.sides[0]) && is_at_most(&it.sides[1], high);
        ranks(low, high).map_or_else(|| self.forms().any(implies), |[low, high]| low < high)
    }
}
