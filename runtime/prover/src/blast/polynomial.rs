//! Sums of products of words, in a normal form.

use std::collections::BTreeMap;

use isakit_ir::Sign;

use super::word::{self, Word};
use crate::circuit::Lit;

/// Past these, a result is a word of its own.
const MOST_TERMS: usize = 32;
const MOST_FACTORS: usize = 4;

/// An integer, in as few bits as show it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    bits: Word,
    is_signed: bool,
}

impl Atom {
    /// It is signed if its top bit is there twice.
    pub fn new(bits: &[Lit]) -> Self {
        let is_signed = matches!(*bits, [.., a, b] if a == b && a != Lit::FALSE);
        Self { bits: word::trimmed(bits, if is_signed { Sign::Signed } else { Sign::Unsigned }).to_vec(), is_signed }
    }

    pub fn word(&self, width: usize) -> Word {
        word::resized(&self.bits, if self.is_signed { Sign::Signed } else { Sign::Unsigned }, width)
    }

    fn range(&self) -> Option<Range> {
        let size = 2_i128.checked_pow(self.bits.len() as u32 - u32::from(self.is_signed))?;
        Some(Range { least: if self.is_signed { -size } else { 0 }, greatest: size - 1 })
    }
}

#[derive(Clone, Copy)]
pub struct Range {
    least: i128,
    greatest: i128,
}

impl Range {
    /// Of `coefficient` times some atoms.
    pub fn of_product(coefficient: i128, factors: &[Atom]) -> Option<Self> {
        factors.iter().try_fold(Self { least: coefficient, greatest: coefficient }, |own, factor| {
            let other = factor.range()?;
            let times = |end: i128| Some([end.checked_mul(other.least)?, end.checked_mul(other.greatest)?]);
            let ends = [times(own.least)?, times(own.greatest)?].concat();
            Some(Self { least: *ends.iter().min()?, greatest: *ends.iter().max()? })
        })
    }

    pub fn sign(self) -> Sign {
        if self.least < 0 { Sign::Signed } else { Sign::Unsigned }
    }

    /// How many bits hold all its numbers.
    pub fn width(self) -> usize {
        let digits = |end: i128| i128::BITS - end.max(!end).leading_zeros();
        (digits(self.least).max(digits(self.greatest)) + u32::from(self.least < 0)).max(1) as usize
    }
}

/// A coefficient for each product, whose factors are sorted. Coefficients wrap.
#[derive(Clone, Default)]
pub struct Polynomial(pub BTreeMap<Vec<Atom>, i128>);

impl Polynomial {
    pub fn constant(value: i128) -> Self {
        Self(BTreeMap::from([(Vec::new(), value)]))
    }

    pub fn of_word(bits: &[Lit]) -> Self {
        match word::as_constant(bits) {
            Some(value) => Self::constant(value.cast_signed()),
            None => Self(BTreeMap::from([(vec![Atom::new(bits)], 1)])),
        }
    }

    pub fn is_small(&self) -> bool {
        self.0.len() <= MOST_TERMS && self.0.keys().all(|factors| factors.len() <= MOST_FACTORS)
    }

    pub fn plus(mut self, other: Self) -> Self {
        for (factors, coefficient) in other.0 {
            let own = self.0.entry(factors).or_default();
            *own = own.wrapping_add(coefficient);
        }
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let pairs = self.0.iter().flat_map(|own| other.0.iter().map(move |other| (own, other)));
        pairs.fold(Self::default(), |sum, ((own, a), (other, b))| {
            let mut factors = [&own[..], other].concat();
            factors.sort();
            sum.plus(Self(BTreeMap::from([(factors, a.wrapping_mul(*b))])))
        })
    }

    /// The same in its low `width` bits, with coefficients that are as near to zero as can be.
    pub fn reduced(mut self, width: usize) -> Self {
        self.0.retain(|_, coefficient| {
            *coefficient = wrapped(*coefficient, width);
            *coefficient != 0
        });
        self
    }

    pub fn range(&self) -> Option<Range> {
        self.0.iter().try_fold(Range { least: 0, greatest: 0 }, |sum, (factors, &coefficient)| {
            let term = Range::of_product(coefficient, factors)?;
            Some(Range {
                least: sum.least.checked_add(term.least)?,
                greatest: sum.greatest.checked_add(term.greatest)?,
            })
        })
    }
}

/// The low `width` bits, read as two's complement.
pub fn wrapped(value: i128, width: usize) -> i128 {
    let spare = i128::BITS as usize - width;
    (value << spare) >> spare
}
