//! Builds sums and products from their polynomials, so that those which algebra makes equal become the same gates.
//!
//! A solver is slow to see that two multipliers agree, or two long sums in another order.

use isakit_ir::{Binary, Sign};
use rustc_hash::FxHashMap;

use super::polynomial::{Atom, Polynomial, Range, wrapped};
use super::sweep::Sweeper;
use super::word::{self, Word};
use crate::circuit::{Circuit, Lit};

/// A word is replaced by its polynomial, and so are the words in that.
const DEPTH: usize = 2;

struct Origin {
    word: Word,
    polynomial: Polynomial,
}

/// Remembers which polynomial each word was built from.
#[derive(Default)]
pub struct Arithmetic {
    origins: Vec<Origin>,
    /// By each bit of the word and its position. The bits up to there are those of the polynomial.
    by_bit: FxHashMap<(usize, Lit), usize>,
    /// The words that are wide enough never to wrap.
    exact: FxHashMap<Atom, usize>,
    pub sweeper: Sweeper,
}

impl Arithmetic {
    /// `op` adds, subtracts or multiplies.
    pub fn binary(&mut self, circuit: &mut Circuit, op: Binary, a: &[Lit], b: &[Lit]) -> Word {
        let combined = |a: Polynomial, b: Polynomial| match op {
            Binary::Add => a.plus(b),
            Binary::Sub => a.plus(b.times(&Polynomial::constant(-1))),
            _ => a.times(&b),
        };
        let expanded =
            Some(combined(self.polynomial(a, DEPTH), self.polynomial(b, DEPTH))).filter(Polynomial::is_small);
        let polynomial = expanded.unwrap_or_else(|| combined(Polynomial::of_word(a), Polynomial::of_word(b)));
        self.build(circuit, polynomial, a.len())
    }

    pub fn count_ones(&mut self, circuit: &mut Circuit, bits: &[Lit]) -> Word {
        let sum = bits.iter().fold(Polynomial::default(), |sum, &bit| sum.plus(Polynomial::of_word(&[bit])));
        self.build(circuit, sum, bits.len())
    }

    /// The low bits of a wider word. With fewer bits, more of its parts may be known as polynomials.
    pub fn truncated(&mut self, circuit: &mut Circuit, bits: &[Lit]) -> Word {
        match self.origin(bits) {
            Some(_) => self.build(circuit, self.polynomial(bits, DEPTH), bits.len()),
            None => bits.to_vec(),
        }
    }

    fn origin(&self, bits: &[Lit]) -> Option<&Polynomial> {
        let wrapping = || {
            let top = bits.iter().copied().enumerate().next_back()?;
            self.by_bit.get(&top).filter(|&&index| self.origins[index].word.starts_with(bits))
        };
        Some(&self.origins[*self.exact.get(&Atom::new(bits)).or_else(wrapping)?].polynomial)
    }

    /// One whose low bits are these.
    fn polynomial(&self, bits: &[Lit], depth: usize) -> Polynomial {
        let expand = |origin: &Polynomial| {
            origin.0.iter().try_fold(Polynomial::default(), |sum, (factors, &coefficient)| {
                let product = factors.iter().try_fold(Polynomial::constant(coefficient), |product, factor| {
                    Some(product.times(&self.polynomial(&factor.word(bits.len()), depth - 1)))
                        .filter(Polynomial::is_small)
                });
                Some(sum.plus(product?)).filter(Polynomial::is_small)
            })
        };
        let expanded = (depth > 0).then(|| self.origin(bits).and_then(expand)).flatten();
        let polynomial = expanded.unwrap_or_else(|| match bits.iter().position(|&bit| bit != Lit::FALSE) {
            Some(zeros @ 1..) => self.polynomial(&bits[zeros..], depth).times(&Polynomial::constant(1 << zeros)),
            _ => Polynomial::of_word(bits),
        });
        polynomial.reduced(bits.len())
    }

    fn build(&mut self, circuit: &mut Circuit, polynomial: Polynomial, width: usize) -> Word {
        let polynomial = polynomial.reduced(width);
        let range = polynomial.range().filter(|range| range.width() <= width);
        let narrow = self.sum(circuit, &polynomial, range.map_or(width, Range::width));
        let (sign, index) = (range.map_or(Sign::Unsigned, Range::sign), self.origins.len());
        let word = word::resized(&narrow, sign, width);
        if range.is_some() {
            self.exact.entry(Atom::new(&word::resized(&narrow, sign, width + 1))).or_insert(index);
        }
        for bit in word.iter().copied().enumerate().filter(|(_, bit)| !bit.is_constant()) {
            self.by_bit.entry(bit).or_insert(index);
        }
        self.origins.push(Origin { word: word.clone(), polynomial });
        word
    }

    fn sum(&mut self, circuit: &mut Circuit, polynomial: &Polynomial, width: usize) -> Word {
        let (mut constant, mut rows) = (0, Vec::new());
        for (factors, &coefficient) in &polynomial.0 {
            match width.saturating_sub(coefficient.trailing_zeros() as usize) {
                _ if factors.is_empty() => constant = coefficient,
                0 => {}
                needed => rows.push((self.product(circuit, factors, needed), coefficient)),
            }
        }
        // A row has only the bits that its coefficient does not shift out, so it can join one that starts with them.
        rows.sort_by(|one, other| other.cmp(one));
        rows.dedup_by(|(short, coefficient), (long, sum)| {
            long.starts_with(short) && {
                *sum = sum.wrapping_add(*coefficient);
                true
            }
        });
        let mut sum = word::constant(constant.cast_unsigned(), width);
        for (row, coefficient) in rows {
            // The coefficient in digits of 1, 0 and -1, of which as few as can be are not 0.
            let mut rest = wrapped(coefficient, width);
            for place in 0..width {
                let is_negative = rest & 3 == 3;
                if rest & 1 == 1 {
                    let row = word::shifted_up(&row, place, width);
                    sum = if is_negative { circuit.subtract(&sum, &row) } else { circuit.add(&sum, &row, Lit::FALSE) };
                }
                rest = (rest >> 1) + i128::from(is_negative);
            }
        }
        sum
    }

    fn product(&mut self, circuit: &mut Circuit, factors: &[Atom], width: usize) -> Word {
        if let [factor] = factors {
            return factor.word(width);
        }
        let range = Range::of_product(1, factors).filter(|range| range.width() <= width);
        let narrow = range.map_or(width, Range::width);
        let mut words: Vec<_> = factors.iter().map(|it| self.sweeper.merged(circuit, &it.word(narrow))).collect();
        words.sort();
        let product = words.into_iter().reduce(|product, word| circuit.multiply(&product, &word)).unwrap_or_default();
        word::resized(&product, range.map_or(Sign::Unsigned, Range::sign), width)
    }
}
