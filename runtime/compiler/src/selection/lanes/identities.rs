//! Other ways of computing a number, for instruction sets that lack the direct one.

use isakit_ir::Sign;

use super::number::{Binary, Number, NumberId, Numbers, Shift, Test};
use super::range::Reading;

impl Numbers<'_> {
    /// It, and the numbers that equal it and may be easier to compute in lanes of so many bits.
    pub fn equals(&mut self, id: NumberId, bits: u32) -> Vec<NumberId> {
        let mut all = vec![id];
        for at in 0.. {
            let Some(&id) = all.get(at) else { break };
            for other in self.rewritten(id, bits) {
                all.extend((!all.contains(&other)).then_some(other));
            }
        }
        all
    }

    fn plain(&mut self, op: Binary, a: NumberId, b: NumberId) -> NumberId {
        self.intern(Number::Binary(op, a, b))
    }

    fn with(&mut self, op: Binary, a: NumberId, constant: i128) -> NumberId {
        let b = self.constant(constant);
        self.plain(op, a, b)
    }

    fn rewritten(&mut self, id: NumberId, bits: u32) -> Vec<NumberId> {
        match self[id] {
            Number::Wrap(Reading { bits: own, sign: Sign::Unsigned }, inner) if !self.is_uniform(id) => {
                vec![self.with(Binary::And, inner, (1 << own) - 1)]
            }
            Number::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                let opposite = if op == Binary::Add { Binary::Sub } else { Binary::Add };
                Vec::from_iter(self.as_constant(b).map(|constant| self.with(opposite, a, -constant)))
            }
            Number::Binary(Binary::Min | Binary::Max, ..) => self.clamps(id, bits),
            Number::Saturated(reading, exact) => self.saturations(reading, exact),
            Number::Shift(Shift { is_left: false, value, amount, .. }) if self.as_constant(amount) == Some(1) => {
                Vec::from_iter(self.mean(value, amount))
            }
            Number::Mask(test, a, b) => {
                let opposite = self.opposite(test, a, b);
                vec![self.with(Binary::Xor, opposite, -1)]
            }
            Number::Choice(mask, yes, no) => {
                let differing = self.binary(Binary::Xor, yes, no);
                let masked = self.binary(Binary::And, mask, differing);
                let mut all = vec![self.binary(Binary::Xor, masked, no)];
                if let Number::Mask(test, a, b) = self[mask] {
                    let opposite = self.opposite(test, a, b);
                    all.push(self.intern(Number::Choice(opposite, no, yes)));
                }
                all
            }
            _ => Vec::new(),
        }
    }

    fn opposite(&mut self, test: Test, a: NumberId, b: NumberId) -> NumberId {
        self.intern(match test {
            Test::Less => Number::Mask(Test::AtMost, b, a),
            Test::AtMost => Number::Mask(Test::Less, b, a),
            Test::Equal => Number::Mask(Test::Unequal, a, b),
            Test::Unequal => Number::Mask(Test::Equal, a, b),
        })
    }

    /// What a number is the least or the greatest of, beside a constant, and that constant.
    fn bound(&self, id: NumberId, op: Binary) -> Option<(NumberId, i128)> {
        let Number::Binary(own, inner, bound) = self[id] else { return None };
        Some(inner).zip(self.as_constant(bound)).filter(|_| own == op)
    }

    /// A clamp with its bounds the other way round, and one of a sum as that of the saturated sum.
    fn clamps(&mut self, id: NumberId, bits: u32) -> Vec<NumberId> {
        let (raised, high) = self.bound(id, Binary::Min).unwrap_or((id, i128::MAX));
        let (exact, low) = self.bound(raised, Binary::Max).unwrap_or((raised, i128::MIN));
        let mut all = Vec::new();
        if id != raised && raised != exact && low <= high {
            let lowered = self.with(Binary::Min, exact, high);
            all.push(self.with(Binary::Max, lowered, low));
        }
        for sum in self.equals_as_sum(exact).into_iter().filter(|_| low <= high) {
            let readings = self.readings(&[self[sum].operands(), vec![id]].concat(), bits);
            for reading in readings.into_iter().filter(|&it| !self.fits(sum, it)).collect::<Vec<_>>() {
                let mut clamped = self.intern(Number::Saturated(reading, sum));
                let range = self.range(clamped);
                clamped = if low > range.min { self.with(Binary::Max, clamped, low) } else { clamped };
                all.push(if high < range.max { self.with(Binary::Min, clamped, high) } else { clamped });
            }
        }
        all
    }

    fn equals_as_sum(&mut self, id: NumberId) -> Vec<NumberId> {
        let is_sum = matches!(self[id], Number::Binary(Binary::Add | Binary::Sub, ..));
        if is_sum { self.equals(id, 0) } else { Vec::new() }
    }

    /// As a clamp of the exact result, and as a clamp of one operand to where the result fits.
    fn saturations(&mut self, reading: Reading, exact: NumberId) -> Vec<NumberId> {
        let Number::Binary(op, a, b) = self[exact] else { return Vec::new() };
        let (whole, range) = (reading.range(), self.range(exact));
        let [min, max, zero] = [whole.min, whole.max, 0].map(|value| self.constant(value));
        let raised = self.binary(Binary::Max, exact, min);
        let [down, up] = [Binary::Min, Binary::Max].map(|op| self.binary(op, b, zero));
        let [low, high] = match op {
            Binary::Add => [self.binary(Binary::Sub, min, down), self.binary(Binary::Sub, max, up)],
            _ => [self.binary(Binary::Add, up, min), self.binary(Binary::Add, down, max)],
        };
        let [low, high] = [low, high].map(|bound| self.folded(bound));
        let mut limited = if range.min < whole.min { self.plain(Binary::Max, a, low) } else { a };
        limited = if range.max > whole.max { self.plain(Binary::Min, limited, high) } else { limited };
        vec![self.binary(Binary::Min, raised, max), self.plain(op, limited, b)]
    }

    /// The constant that a number is, if it has only one value.
    fn folded(&mut self, id: NumberId) -> NumberId {
        let range = self.range(id);
        if range.min == range.max { self.constant(range.min) } else { id }
    }

    /// Half of a sum, with no carry out of the lane.
    fn mean(&mut self, sum: NumberId, one: NumberId) -> Option<NumberId> {
        let mut terms = vec![sum];
        for _ in 0..2 {
            let split = |id| if let Number::Binary(Binary::Add, a, b) = self[id] { vec![a, b] } else { vec![id] };
            terms = terms.into_iter().flat_map(split).collect();
        }
        let rounds_up = terms.len() == 3 && terms.iter().position(|&it| it == one).map(|at| terms.remove(at)).is_some();
        let [a, b] = terms[..] else { return None };
        let value = self.plain(Binary::Xor, a, b);
        let half = self.intern(Number::Shift(Shift { is_left: false, value, amount: one, below: 2 }));
        let [common, join] = if rounds_up { [Binary::Or, Binary::Sub] } else { [Binary::And, Binary::Add] };
        let common = self.plain(common, a, b);
        Some(self.plain(join, common, half))
    }
}
