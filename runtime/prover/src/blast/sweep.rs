//! Gives equal inputs of multipliers and dividers the same gates, though they were computed in different ways.

use rustc_hash::FxHashMap;

use super::word::Word;
use crate::circuit::{Circuit, Lanes, Lit};
use crate::sat::{Satisfiability, Solver, satisfy};

/// For one pair of bits.
const CONFLICTS: u64 = 2000;
/// After so many pairs that were alike and could not be shown equal, no more are tried.
const MOST_MISSES: usize = 8;

#[derive(Default)]
pub struct Sweeper {
    /// The first bit that had these values on the samples.
    first: FxHashMap<Lanes, Lit>,
    merged: FxHashMap<Lit, Lit>,
    misses: usize,
}

impl Sweeper {
    pub fn merged(&mut self, circuit: &mut Circuit, word: &[Lit]) -> Word {
        let valid = circuit.valid_samples();
        let merge = |&bit: &Lit| {
            *self.merged.entry(bit).or_insert_with(|| {
                let first = *self.first.entry(circuit.sample(bit) & valid).or_insert(bit);
                if first == bit || bit.is_constant() || self.misses == MOST_MISSES {
                    return bit;
                }
                let differ = circuit.xor(first, bit);
                let is_same =
                    matches!(satisfy(circuit, &[differ], Solver::Light, CONFLICTS), Satisfiability::Unsatisfiable);
                self.misses += usize::from(!is_same);
                if is_same { first } else { bit }
            })
        };
        word.iter().map(merge).collect()
    }
}
