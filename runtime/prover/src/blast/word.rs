//! The circuits of operations on words. A word is its bits, from the least significant.

use isakit_ir::Sign;

use crate::circuit::{Circuit, Lit};

pub type Word = Vec<Lit>;

pub fn constant(value: u128, width: usize) -> Word {
    (0..width).map(|bit| Lit::constant(value.unbounded_shr(bit as u32) & 1 == 1)).collect()
}

pub fn as_constant(word: &[Lit]) -> Option<u128> {
    word.iter().try_rfold(0, |value, &bit| bit.is_constant().then_some((value << 1) | u128::from(bit == Lit::TRUE)))
}

pub fn not(word: &[Lit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

/// The bit with which a word is extended.
pub fn fill(word: &[Lit], sign: Sign) -> Lit {
    word.last().copied().filter(|_| sign == Sign::Signed).unwrap_or(Lit::FALSE)
}

/// Extended, or cut to its low bits.
pub fn resized(word: &[Lit], sign: Sign, width: usize) -> Word {
    word.iter().copied().chain(std::iter::repeat(fill(word, sign))).take(width).collect()
}

/// Without the top bits that extending it gives back.
pub fn trimmed(word: &[Lit], sign: Sign) -> &[Lit] {
    let repeats = word.iter().rev().take_while(|&&bit| bit == fill(word, sign)).count();
    &word[..word.len() - repeats + usize::from(sign == Sign::Signed && repeats > 0)]
}

pub fn shifted_up(word: &[Lit], by: usize, width: usize) -> Word {
    std::iter::repeat_n(Lit::FALSE, by).chain(word.iter().copied()).take(width).collect()
}

pub struct Division {
    pub quotient: Word,
    pub remainder: Word,
}

impl Circuit {
    pub fn bitwise(&mut self, a: &[Lit], b: &[Lit], gate: fn(&mut Self, Lit, Lit) -> Lit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn select(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Word {
        then.iter().zip(otherwise).map(|(&a, &b)| self.choose(condition, a, b)).collect()
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(a, b, Self::xor);
        self.all(not(&differences))
    }

    pub fn less(&mut self, sign: Sign, a: &[Lit], b: &[Lit]) -> Lit {
        let width = trimmed(a, sign).len().max(trimmed(b, sign).len());
        (0..width).fold(Lit::FALSE, |is_less, at| {
            let is_sign = sign == Sign::Signed && at == width - 1;
            self.majority([a[at].negated_if(!is_sign), b[at].negated_if(is_sign), is_less])
        })
    }

    pub fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Word {
        let add_bits = |(&a, &b)| {
            let half = self.xor(a, b);
            let sum = self.xor(half, carry);
            carry = self.majority([a, b, carry]);
            sum
        };
        a.iter().zip(b).map(add_bits).collect()
    }

    pub fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add(a, &not(b), Lit::TRUE)
    }

    /// The low bits of the product are the same gates, whatever the width.
    pub fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        b.iter().enumerate().fold(constant(0, a.len()), |sum, (place, &bit)| {
            let row: Word = shifted_up(a, place, a.len()).into_iter().map(|own| self.and(own, bit)).collect();
            self.add(&sum, &row, Lit::FALSE)
        })
    }

    fn negated_if(&mut self, negates: Lit, word: &[Lit]) -> Word {
        let flipped: Word = word.iter().map(|&bit| self.xor(bit, negates)).collect();
        self.add(&flipped, &constant(0, word.len()), negates)
    }

    /// It is done at the least width that holds both sides, so that it does not matter how far they were extended.
    pub fn divide(&mut self, sign: Sign, a: &[Lit], b: &[Lit]) -> Division {
        let (width, narrow) = (a.len(), trimmed(a, sign).len().max(trimmed(b, sign).len()));
        let [dividend, divisor] = [a, b].map(|side| self.negated_if(fill(side, sign), &side[..narrow]));
        let Division { quotient, remainder } = self.long_division(&dividend, trimmed(&divisor, Sign::Unsigned));
        let (is_negative, is_by_zero) = (self.xor(fill(a, sign), fill(b, sign)), self.all(not(&b[..narrow])));
        let [quotient, remainder] = [(quotient, is_negative), (remainder, fill(a, sign))].map(|(size, negates)| {
            resized(&self.negated_if(negates, &resized(&size, Sign::Unsigned, narrow + 1)), Sign::Signed, width)
        });
        Division {
            quotient: self.select(is_by_zero, &constant(u128::MAX, width), &quotient),
            remainder: self.select(is_by_zero, a, &remainder),
        }
    }

    /// It means nothing if the divisor is zero.
    fn long_division(&mut self, dividend: &[Lit], divisor: &[Lit]) -> Division {
        let divisor = resized(divisor, Sign::Unsigned, divisor.len() + 1);
        let (mut quotient, mut remainder) = (Word::new(), constant(0, divisor.len() - 1));
        for &bit in dividend.iter().rev() {
            remainder.insert(0, bit);
            let (fits, less) = (!self.less(Sign::Unsigned, &remainder, &divisor), self.subtract(&remainder, &divisor));
            remainder = self.select(fits, &less[..divisor.len() - 1], &remainder);
            quotient.insert(0, fits);
        }
        Division { quotient, remainder }
    }

    /// For each bit of `amount` that is set, moves the word as `step` does for that bit's weight.
    pub fn moved(&mut self, word: &[Lit], amount: &[Lit], step: impl Fn(&[Lit], u128) -> Word) -> Word {
        amount.iter().enumerate().fold(word.to_vec(), |word, (at, &bit)| self.select(bit, &step(&word, 1 << at), &word))
    }

    pub fn trailing_zeros(&mut self, word: &[Lit]) -> Word {
        let count = |count: usize| constant(count as u128, word.len());
        word.iter().enumerate().rfold(count(word.len()), |above, (at, &bit)| self.select(bit, &count(at), &above))
    }
}
