//! A run of a word's bits, moved and extended. Any chain of shifts and masks that LLVM makes of one comes to the same.

use crate::selection::op::Op;

/// `width` bits from bit `from` up, put at bit `to`, with zeros below them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field {
    pub from: u32,
    pub width: u32,
    pub to: u32,
    /// Copies of its top bit lie above it, and not zeros. It is false if nothing does.
    pub is_signed: bool,
}

/// `count` ones from bit `low` up.
pub(super) fn ones(low: u32, count: u32) -> i64 {
    (!u64::MAX.unbounded_shl(count) << low) as i64
}

impl Field {
    pub fn whole(word: u32) -> Self {
        Self { from: 0, width: word, to: 0, is_signed: false }
    }

    /// The position above its top bit.
    pub fn end(self) -> u32 {
        self.to + self.width
    }

    /// What an operation with a constant makes of it, if that is a field with some bits.
    pub fn after(self, op: Op, constant: i64, word: u32) -> Option<Self> {
        let amount = || u32::try_from(constant).ok().filter(|&amount| amount < word);
        let is_at_top = self.end() == word;
        let field = match op {
            Op::Shl => Self { to: self.to + amount()?, ..self }.below(word)?,
            Op::Srl if !self.is_signed => self.lowered(amount()?)?,
            Op::Sra if self.is_signed || is_at_top => {
                Self { is_signed: true, ..self.lowered(amount()?.min(self.end() - 1))? }
            }
            Op::Sra => self.lowered(amount()?)?,
            Op::SextInreg if self.end() < amount()? => self,
            Op::SextInreg => Self { is_signed: true, ..self.below(amount()?)? },
            Op::And => self.masked(constant, word)?,
            _ => return None,
        };
        Some(Self { is_signed: field.is_signed && field.end() < word, ..field })
    }

    /// Without its bits from `limit` up.
    fn below(self, limit: u32) -> Option<Self> {
        (self.to < limit).then(|| Self { width: self.width.min(limit - self.to), ..self })
    }

    /// Without its bits below `limit`.
    fn above(self, limit: u32) -> Option<Self> {
        let cut = limit.saturating_sub(self.to);
        (cut < self.width).then(|| Self { from: self.from + cut, width: self.width - cut, to: self.to + cut, ..self })
    }

    fn lowered(self, amount: u32) -> Option<Self> {
        self.above(amount).map(|field| Self { to: field.to - amount, ..field })
    }

    fn masked(self, mask: i64, word: u32) -> Option<Self> {
        let kept = mask & ones(self.to, if self.is_signed { word - self.to } else { self.width });
        let (low, count) = (kept.trailing_zeros(), kept.count_ones());
        if kept == 0 || kept != ones(low, count) {
            return None;
        }
        match low + count {
            end if end <= self.end() => Some(Self { is_signed: false, ..self.below(end)?.above(low)? }),
            end => self.above(low).filter(|_| end == word),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(field: Field, source: u64) -> u64 {
        let top = source << (64 - field.from - field.width);
        (if field.is_signed { (top as i64 >> (64 - field.width)) as u64 } else { top >> (64 - field.width) })
            << field.to
    }

    #[test]
    fn a_field_has_the_value_of_the_operations_that_made_it() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let (source, mut field) = (random.u64(..), Field::whole(64));
            let mut expected = source;
            for _ in 0..4 {
                let (amount, mask) = (random.u32(1..64), (ones(0, random.u32(1..65)) << random.u32(0..64)));
                let (op, constant, next) = match random.u8(0..5) {
                    0 => (Op::Shl, amount.into(), expected << amount),
                    1 => (Op::Srl, amount.into(), expected >> amount),
                    2 => (Op::Sra, amount.into(), (expected as i64 >> amount) as u64),
                    3 => (Op::SextInreg, amount.into(), ((expected as i64) << (64 - amount) >> (64 - amount)) as u64),
                    _ => (Op::And, mask, expected & mask as u64),
                };
                let Some(after) = field.after(op, constant, 64) else { break };
                assert_eq!(value(after, source), next, "{op:?} {constant:#x} on {field:?}");
                (field, expected, compared) = (after, next, compared + 1);
            }
        }
        assert!(compared > 30_000, "{compared}");
    }
}
