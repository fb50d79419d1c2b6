//! Finds constants that the selector takes for a Pat, however few of all numbers those are.

use std::collections::BTreeSet;
use std::convert::Infallible;

use fastrand::Rng;
use isakit_ir::{Quantity, Role, Steps};

use super::values::{self, around, combinations, distinct, pick};
use crate::rewrite::bench::Bench;

/// An immediate with no more values than this is tried with them all.
const SMALL: u64 = 1 << 12;
/// How many combinations of candidates are offered in order, and how many at random.
const ORDERED: usize = 1 << 17;
const RANDOM: usize = 1 << 16;
/// How many legal combinations are kept, beside those that bring a new value.
const KEPT: usize = 1 << 12;

/// The candidates for one constant.
struct Slot {
    position: usize,
    quantity: Quantity,
    /// The likeliest come first.
    candidates: Vec<u128>,
    /// No other value is legal.
    is_complete: bool,
}

impl Slot {
    fn new(position: usize, quantity: Quantity, steps: Option<Steps>, hints: &[u128]) -> Self {
        let nth =
            |steps: Steps, index: u64| (i128::from(steps.min) + i128::from(index) * i128::from(steps.step)) as u128;
        let ends = steps
            .into_iter()
            .flat_map(|steps| [0, steps.gaps(), 1, steps.gaps().saturating_sub(1)].map(|index| nth(steps, index)));
        let likely = ends.chain(values::corners(quantity)).chain(hints.iter().copied().flat_map(around));
        let likely = likely.chain(values::simple(quantity));
        if let Some(steps) = steps.filter(|steps| steps.gaps() < SMALL) {
            let all = distinct(quantity, (0..=steps.gaps()).map(|index| nth(steps, index)));
            let legal: BTreeSet<_> = all.iter().copied().collect();
            let likely = likely.filter(|value| legal.contains(&(value & quantity.mask())));
            return Self { position, quantity, candidates: distinct(quantity, likely.chain(all)), is_complete: true };
        }
        let places = || 0..quantity.bits;
        let shifted = hints.iter().flat_map(|&hint| places().map(move |place| hint << place));
        let small = (0..=256).flat_map(|value: u128| [value, value.wrapping_neg()]);
        let pairs = places().flat_map(|high| (0..high).map(move |low| (1_u128 << high, 1_u128 << low)));
        // Runs of ones, and pairs of bits.
        let shapes = pairs.flat_map(|(high, low)| [2 * high - low, high + low]).flat_map(|value| [value, !value]);
        let mut rng = Rng::with_seed(0);
        let spread = steps
            .into_iter()
            .flat_map(|steps| (0..256).map(|_| nth(steps, rng.u64(..=steps.gaps()))).collect::<Vec<_>>());
        let candidates = distinct(quantity, likely.chain(spread).chain(shifted).chain(small).chain(shapes));
        Self { position, quantity, candidates, is_complete: false }
    }

    /// A candidate, or what a condition might make of two other constants.
    fn random(&self, rng: &mut Rng, one: u128, other: u128) -> u128 {
        let power = |exponent: u128| 1_u128 << (exponent % 128);
        let value = match rng.u8(..if self.is_complete { 12 } else { 20 }) {
            0 => one,
            1 => one.count_ones().into(),
            2 => one.trailing_zeros().into(),
            3 => *pick(
                rng,
                &[one.wrapping_add(other), one.wrapping_sub(other), u128::from(self.quantity.bits).wrapping_sub(one)],
            ),
            4..12 => *pick(rng, &self.candidates),
            12 => *pick(rng, &[!one, one.wrapping_neg(), one.wrapping_add(1), one.wrapping_sub(1)]),
            13 => *pick(rng, &[power(one), power(one) >> 1, power(one) - 1, power(one).wrapping_neg()]),
            14 => {
                let field = (power(one) - 1).wrapping_mul(power(other));
                if rng.bool() { field } else { !field }
            }
            15 => pick(rng, &self.candidates).wrapping_mul(power(one)),
            16 => (pick(rng, &self.candidates) & self.quantity.mask()) >> (one % 128),
            _ => values::random(rng, self.quantity, &self.candidates),
        };
        value & self.quantity.mask()
    }
}

/// Sets of inputs in which the constants are legal and the rest is zero, with the likeliest to show a fault first.
pub(super) fn legal(bench: &mut Bench<'_>) -> Vec<Vec<u128>> {
    let slot = |(position, &quantity): (usize, &Quantity)| match quantity.role {
        Role::Constant(steps) => Some(Slot::new(position, quantity, steps, bench.subject.hints)),
        _ => None,
    };
    let slots: Vec<_> = bench.subject.inputs.iter().enumerate().filter_map(slot).collect();
    let mut inputs = vec![0; bench.subject.inputs.len()];
    let mut finds = Finds { bench, slots: &slots, all: Vec::new(), seen: BTreeSet::new(), values: BTreeSet::new() };

    let lengths: Vec<_> = slots.iter().map(|slot| slot.candidates.len()).collect();
    let tried = values::within(lengths.clone(), ORDERED);
    let Ok(()) = combinations::<Infallible>(&tried, |indices| {
        slots.iter().zip(indices).for_each(|(slot, &index)| inputs[slot.position] = slot.candidates[index]);
        finds.offer(&inputs);
        Ok(())
    });
    if tried == lengths && slots.iter().all(|slot| slot.is_complete) {
        return finds.thinned();
    }

    let (mut rng, enough) = (Rng::with_seed(0), finds.all.len() + 256);
    for _ in 0..RANDOM {
        for slot in &slots {
            let [one, other] = [(); 2].map(|()| inputs[pick(&mut rng, &slots).position]);
            inputs[slot.position] = slot.random(&mut rng, one, other);
        }
        finds.offer(&inputs);
        if finds.all.len() >= enough || finds.bench.is_late() {
            break;
        }
    }
    // The candidates that there was no room for join constants that are known to be legal.
    for (slot, &tried) in slots.iter().zip(&tried) {
        for &candidate in slot.candidates[tried..].iter().flat_map(|candidate| [candidate; 2]) {
            if !finds.all.is_empty() && !finds.values.contains(&(slot.position, candidate)) {
                inputs.clone_from(pick(&mut rng, &finds.all));
                inputs[slot.position] = candidate;
                finds.offer(&inputs);
            }
        }
    }
    finds.thinned()
}

struct Finds<'f, 'a> {
    bench: &'f mut Bench<'a>,
    slots: &'f [Slot],
    all: Vec<Vec<u128>>,
    seen: BTreeSet<Vec<u128>>,
    /// Each position, with each value that it has had.
    values: BTreeSet<(usize, u128)>,
}

impl Finds<'_, '_> {
    fn offer(&mut self, inputs: &[u128]) {
        if self.bench.admits(inputs) && self.seen.insert(inputs.to_vec()) {
            self.values.extend(self.slots.iter().map(|slot| (slot.position, inputs[slot.position])));
            self.all.push(inputs.to_vec());
        }
    }

    fn thinned(mut self) -> Vec<Vec<u128>> {
        let (mut rng, count) = (Rng::with_seed(0), self.all.len() as u64);
        self.all.retain(|inputs| {
            let new = self.slots.iter().filter(|slot| self.values.remove(&(slot.position, inputs[slot.position])));
            new.count() > 0 || rng.u64(..count) < KEPT as u64
        });
        self.all
    }
}
