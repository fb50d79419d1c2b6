//! Makes the inputs of a difference as small as it can, so that a person can work it out by hand.

use isakit_ir::{Quantity, Role};

use super::Difference;
use super::values::{self, distinct};
use crate::rewrite::bench::Bench;

/// Orders the values of one input. An integer's size is its distance from zero. A float's is how many bits its
/// fraction needs, and then how far its exponent is from that of 1.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    digits: u32,
    magnitude: u128,
    is_negative: bool,
}

impl Size {
    fn of(quantity: Quantity, value: u128) -> Self {
        let is_negative = quantity.signed(value) < 0;
        if !quantity.is_float {
            return Self { digits: 0, magnitude: quantity.signed(value).unsigned_abs(), is_negative };
        }
        let (fraction, unsigned) = (values::fraction_bits(quantity), value & (quantity.mask() >> 1));
        let distance = (unsigned >> fraction).abs_diff(values::float(quantity, 1.0) >> fraction);
        let magnitude = if unsigned == 0 { 0 } else { ((distance + 1) << fraction) | (value & ((1 << fraction) - 1)) };
        Self { digits: fraction.saturating_sub(value.trailing_zeros()), magnitude, is_negative }
    }
}

/// The likely values that are smaller than `value`, the smallest first.
fn smaller(quantity: Quantity, value: u128) -> Vec<u128> {
    let (signed, places) = (quantity.signed(value), 0..quantity.bits);
    let near = places.flat_map(|place| {
        let bit = 1_u128 << place;
        [value ^ bit, value.wrapping_sub(bit), value.wrapping_add(bit), value & !(bit - 1), (signed >> place) as u128]
    });
    let plain = values::corners(quantity).into_iter().chain(values::simple(quantity).filter(|_| !quantity.is_float));
    let mut values = distinct(quantity, plain.chain(near).chain([value.wrapping_neg()]));
    values.retain(|&other| Size::of(quantity, other) < Size::of(quantity, value));
    values.sort_by_key(|&other| Size::of(quantity, other));
    values
}

pub(super) fn smallest(bench: &mut Bench<'_>, constants: &[Vec<u128>], mut best: Box<Difference>) -> Box<Difference> {
    let quantities = bench.subject.inputs;
    let size = |inputs: &[u128]| -> Vec<Size> {
        quantities.iter().zip(inputs).map(|(&quantity, &value)| Size::of(quantity, value)).collect()
    };
    let mut constants: Vec<_> = constants.iter().collect();
    constants.sort_by_cached_key(|inputs| size(inputs));
    // Each step makes the first input that it changes smaller, so they come to an end.
    for _ in 0..quantities.len() * 512 {
        let (inputs, limit) = (&best.inputs, size(&best.inputs));
        let changed = |change: &dyn Fn(usize) -> Option<u128>| -> Vec<u128> {
            (0..inputs.len()).map(|at| change(at).unwrap_or(inputs[at]) & quantities[at].mask()).collect()
        };
        // Some differences need a tie between inputs: a condition on the constants, or two values that are equal.
        let others = constants
            .iter()
            .map(|legal| changed(&|at| matches!(quantities[at].role, Role::Constant(_)).then(|| legal[at])));
        let each = (0..inputs.len()).flat_map(|position| {
            smaller(quantities[position], inputs[position]).into_iter().flat_map(move |value| {
                [
                    changed(&|at| (at == position).then_some(value)),
                    changed(&|at| (inputs[at] == inputs[position]).then_some(value)),
                ]
            })
        });
        // Others need only the right sum, which one input can hand on to a later one.
        let pairs = (0..inputs.len()).flat_map(|later| (0..later).map(move |first| (first, later)));
        let handed = pairs.flat_map(|(first, later)| {
            [(inputs[later], inputs[first]), (0, inputs[first].wrapping_add(inputs[later]))]
                .map(|(one, other)| changed(&|at| (at == first).then_some(one).or((at == later).then_some(other))))
        });
        let mut steps = others.chain(each).chain(handed).filter(|step| size(step) < limit);
        let found = steps.find_map(|step| if bench.is_late() { Some(None) } else { bench.difference(&step).map(Some) });
        drop(steps);
        match found.flatten() {
            Some(difference) => best = difference,
            None => break,
        }
    }
    best
}
