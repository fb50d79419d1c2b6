//! Builds numbers in one normal form, whichever way the optimiser has left them.

use std::cmp::Ordering;

use super::number::{Binary, Number, NumberId, Numbers, Shift, Test, WIDTHS};
use super::range::Reading;

impl Numbers<'_> {
    pub fn constant(&mut self, value: i128) -> NumberId {
        self.intern(Number::Constant(value))
    }

    pub fn wrap(&mut self, reading: Reading, id: NumberId) -> NumberId {
        let inner = self.low(id, reading.bits);
        match self[inner] {
            Number::Constant(value) => self.constant(reading.of(value)),
            _ if self.fits(inner, reading) => inner,
            _ => self.intern(Number::Wrap(reading, inner)),
        }
    }

    pub fn binary(&mut self, op: Binary, a: NumberId, b: NumberId) -> NumberId {
        // A constant goes on the right.
        let is_swapped = op != Binary::Sub && (self.as_constant(a).is_some(), a) > (self.as_constant(b).is_some(), b);
        let (a, b) = if is_swapped { (b, a) } else { (a, b) };
        // And it goes last in a sum.
        let split = |[sum, other]: [NumberId; 2]| match self[sum] {
            Number::Binary(Binary::Add, term, constant) => self.as_constant(constant).map(|_| [term, other, constant]),
            _ => None,
        };
        if op == Binary::Add
            && self.as_constant(b).is_none()
            && let Some([term, other, constant]) = [[a, b], [b, a]].into_iter().find_map(split)
        {
            let sum = self.binary(op, term, other);
            return self.intern(Number::Binary(op, sum, constant));
        }
        let (left, right) = (self.range(a), self.range(b));
        match (op, self[a], self.as_constant(b)) {
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, _, Some(0)) | (Binary::And, _, Some(-1)) => a,
            (Binary::And, _, Some(mask)) if WIDTHS.iter().any(|bits| mask + 1 == 1 << bits) => {
                self.wrap(Reading::unsigned(mask.count_ones()), a)
            }
            (Binary::Min, ..) if left.max <= right.min => a,
            (Binary::Min, ..) if right.max <= left.min => b,
            (Binary::Max, ..) if left.min >= right.max => a,
            (Binary::Max, ..) if right.min >= left.max => b,
            // A clamp takes its lower bound first.
            (Binary::Max, Number::Binary(Binary::Min, inner, high), Some(low))
                if self.as_constant(high) >= Some(low) =>
            {
                let raised = self.binary(Binary::Max, inner, b);
                self.binary(Binary::Min, raised, high)
            }
            _ => self.intern(Number::Binary(op, a, b)),
        }
    }

    /// Of IR's values of so many bits. One that is shifted right has been wrapped.
    pub fn shift(&mut self, is_left: bool, value: NumberId, amount: NumberId, bits: u32) -> NumberId {
        let amount = self.wrap(Reading::unsigned(bits), amount);
        let below = self.range(amount).max.min(i128::from(bits) - 1) as u32 + 1;
        let by = self.as_constant(amount).filter(|&by| by < bits.into()).map(|by| by as u32);
        match (by, self[value]) {
            (Some(by), _) if is_left => {
                let factor = self.constant(1 << by);
                return self.binary(Binary::Mul, value, factor);
            }
            // Up and down again is an extension.
            (Some(by), Number::Wrap(reading, raised)) if by < reading.bits && WIDTHS.contains(&(reading.bits - by)) => {
                if let Number::Binary(Binary::Mul, low, factor) = self[raised]
                    && self.as_constant(factor) == Some(1 << by)
                {
                    return self.wrap(Reading { bits: reading.bits - by, ..reading }, low);
                }
            }
            _ => {}
        }
        self.intern(Number::Shift(Shift { is_left, value, amount, below }))
    }

    pub fn distance(&mut self, a: NumberId, b: NumberId) -> NumberId {
        let [max, min] = [Binary::Max, Binary::Min].map(|op| self.binary(op, a, b));
        self.binary(Binary::Sub, max, min)
    }

    pub fn magnitude(&mut self, id: NumberId) -> NumberId {
        match self[id] {
            Number::Binary(Binary::Sub, a, b) => self.distance(a, b),
            Number::Binary(Binary::Add, a, b) if self.as_constant(b).is_some() => {
                let b = self.constant(-self.range(b).min);
                self.distance(a, b)
            }
            _ => {
                let zero = self.constant(0);
                self.distance(id, zero)
            }
        }
    }

    /// Between two values of IR of so many bits.
    pub fn choice(&mut self, mask: NumberId, yes: NumberId, no: NumberId, bits: u32) -> NumberId {
        let Number::Mask(test @ (Test::Less | Test::AtMost), a, b) = self[mask] else {
            return self.intern(Number::Choice(mask, yes, no));
        };
        // The test holds either way where the two are equal, so `x < 6` also chooses between `x` and 5.
        let nudge = if test == Test::Less { 1 } else { -1 };
        let mut pairs = vec![[a, b]];
        pairs.extend(self.as_constant(b).map(|bound| [a, self.constant(bound - nudge)]));
        pairs.extend(self.as_constant(a).map(|bound| [self.constant(bound + nudge), b]));
        // A clamp may test the value itself, where its arm has the other bound already.
        for [a, b] in pairs.clone() {
            for arm in [yes, no].map(|arm| self.low(arm, bits)) {
                pairs.extend(self.is_bounded(arm, a, b).then_some([arm, b]));
                pairs.extend(self.is_bounded(arm, b, a).then_some([a, arm]));
            }
        }
        for [a, b] in pairs {
            let is_difference = |id, from, less| {
                matches!(self[self.low(id, bits)], Number::Binary(Binary::Sub, x, y)
                    if self.is_alike(x, from, bits) && self.is_alike(y, less, bits))
            };
            if self.is_alike(yes, a, bits) && self.is_alike(no, b, bits) {
                return self.binary(Binary::Min, a, b);
            } else if self.is_alike(yes, b, bits) && self.is_alike(no, a, bits) {
                return self.binary(Binary::Max, a, b);
            } else if is_difference(yes, b, a) && is_difference(no, a, b) {
                return self.distance(a, b);
            }
        }
        self.intern(Number::Choice(mask, yes, no))
    }

    /// Whether `arm` is `value` with a bound that keeps it on its own side of the constant `limit`.
    fn is_bounded(&self, arm: NumberId, value: NumberId, limit: NumberId) -> bool {
        let Number::Binary(op, inner, bound) = self[arm] else { return false };
        let order = self.as_constant(bound).zip(self.as_constant(limit)).map(|(bound, limit)| bound.cmp(&limit));
        inner == value
            && matches!((op, order), (Binary::Max, Some(Ordering::Less)) | (Binary::Min, Some(Ordering::Greater)))
    }

    /// Whether two numbers are known to have the same low bits.
    fn is_alike(&self, a: NumberId, b: NumberId, bits: u32) -> bool {
        match [a, b].map(|it| self.as_constant(it)) {
            [Some(a), Some(b)] => Reading::unsigned(bits).of(a - b) == 0,
            _ => self.low(a, bits) == self.low(b, bits),
        }
    }
}
