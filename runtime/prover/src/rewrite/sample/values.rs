//! The values that are worth trying for one input.

use std::collections::BTreeSet;

use fastrand::Rng;
use isakit_ir::Quantity;

/// Without repeats, each cut to the quantity's width.
pub(super) fn distinct(quantity: Quantity, values: impl IntoIterator<Item = u128>) -> Vec<u128> {
    let mut seen = BTreeSet::new();
    values.into_iter().map(|value| value & quantity.mask()).filter(|&value| seen.insert(value)).collect()
}

/// The likeliest to show a fault come first.
pub(super) fn corners(quantity: Quantity) -> Vec<u128> {
    let sign = 1_u128 << (quantity.bits - 1);
    if quantity.is_float {
        let least_normal = 1 << fraction_bits(quantity);
        let (one, infinity) = (float(quantity, 1.0), float(quantity, f64::INFINITY));
        let sizes = [0, one, infinity, infinity - 1, 1, one + 1, least_normal, least_normal - 1, one - 1];
        let others = [f64::NAN, 0.1, 3.0, 0.5, -2.0].map(|value| float(quantity, value));
        let both_signs = sizes.into_iter().flat_map(|size| [size, size | sign]);
        return distinct(quantity, both_signs.chain(others).chain([infinity + 1]));
    }
    let bits = u128::from(quantity.bits);
    let whole = [0, 1, u128::MAX, sign, sign - 1, 2, bits - 1, sign + 1, u128::MAX - 1, bits];
    let parts = [32, 16, 8, 64].into_iter().filter(|&part| part < quantity.bits).flat_map(|part| {
        let sign = 1_u128 << (part - 1);
        [sign, 2 * sign - 1, sign - 1, sign.wrapping_neg(), 2 * sign, !sign]
    });
    distinct(quantity, whole.into_iter().chain(parts).chain([u128::MAX / 3, !(u128::MAX / 3)]))
}

/// Each value and its negative, with their neighbours.
pub(super) fn around(value: u128) -> impl Iterator<Item = u128> {
    [value, value.wrapping_neg()].into_iter().flat_map(|value| [value, value.wrapping_sub(1), value.wrapping_add(1)])
}

/// Every shift amount, and every single bit and mask of low bits, with their complements.
pub(super) fn simple(quantity: Quantity) -> impl Iterator<Item = u128> {
    let bits = (0..quantity.bits).flat_map(|place| [1 << place, (1 << place) - 1]);
    (0..=quantity.bits.into()).chain(bits.flat_map(|value: u128| [value, !value]))
}

pub(super) fn fraction_bits(quantity: Quantity) -> u32 {
    if quantity.bits == 32 { f32::MANTISSA_DIGITS - 1 } else { f64::MANTISSA_DIGITS - 1 }
}

pub(super) fn float(quantity: Quantity, value: f64) -> u128 {
    if quantity.bits == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

pub(super) fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.u64(..items.len() as u64) as usize]
}

/// A value of one of the shapes that code tells apart. `known` are values to stay close to, and there is at least one.
pub(super) fn random(rng: &mut Rng, quantity: Quantity, known: &[u128]) -> u128 {
    let (bits, any) = (quantity.bits, rng.u128(..));
    let value = match rng.u8(..10) {
        0 => *pick(rng, known),
        1 => pick(rng, known).wrapping_add(rng.i128(-2..=2).cast_unsigned()),
        2 => pick(rng, known).wrapping_neg(),
        3..=6 if quantity.is_float => {
            // Numbers of like size, whose sums and products must be rounded.
            let size = float(quantity, f64::from(1 << rng.u8(..8)) / 16.0);
            size | (any & ((1 << fraction_bits(quantity)) - 1)) | (u128::from(rng.bool()) << (bits - 1))
        }
        3 => any % u128::from(2 * bits),
        4 => (any.cast_signed() >> (u128::BITS - rng.u32(1..=bits))).cast_unsigned(),
        5 => {
            // One lane holds a known value.
            let (lane, place) = (u128::MAX >> (u128::BITS - (8 << rng.u8(..3))), 8 * rng.u32(..bits.div_ceil(8)));
            (any & !(lane << place)) | ((pick(rng, known) & lane) << place)
        }
        6 => u128::from_le_bytes(
            any.to_le_bytes().map(|byte| [0, 0, 1, 0x7f, 0x80, 0xff, 0xff, byte][usize::from(byte % 8)]),
        ),
        _ => any,
    };
    value & quantity.mask()
}

/// Calls `visit` with each way to take one index below each of `lengths`, until it fails.
pub(super) fn combinations<E>(lengths: &[usize], mut visit: impl FnMut(&[usize]) -> Result<(), E>) -> Result<(), E> {
    let mut indices = vec![0; lengths.len()];
    while !lengths.contains(&0) {
        visit(&indices)?;
        let Some(place) = indices.iter().zip(lengths).position(|(index, length)| index + 1 < *length) else { break };
        indices[..place].fill(0);
        indices[place] += 1;
    }
    Ok(())
}

/// The lengths, with the longest cut until there are no more than `most` combinations.
pub(super) fn within(mut lengths: Vec<usize>, most: usize) -> Vec<usize> {
    while lengths.iter().fold(1_usize, |count, &length| count.saturating_mul(length)) > most {
        if let Some(longest) = lengths.iter_mut().max() {
            *longest -= 1;
        }
    }
    lengths
}

/// Arithmetic gives the canonical NaN, for which any other may stand. A NaN with a payload has only been moved, or had
/// its sign set, and must keep its bits.
pub fn stands_for_nan(bits: u32, wanted: u128, found: u128) -> bool {
    let (infinity, digits) = match bits {
        32 => (f32::INFINITY.to_bits().into(), f32::MANTISSA_DIGITS),
        64 => (u128::from(f64::INFINITY.to_bits()), f64::MANTISSA_DIGITS),
        _ => return false,
    };
    let size = |value: u128| value & ((1 << (bits - 1)) - 1);
    size(wanted) == infinity | (1 << (digits - 2)) && size(found) > infinity
}
