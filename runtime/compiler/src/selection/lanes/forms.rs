//! The nodes that give the low bits of a number in lanes of some width.
//!
//! Sums, products and logic need only the low bits of their operands. Any other node needs operands that fit the lane.

use isakit_ir::Sign;
use isakit_runtime::dag::{self, ValueId};

use super::graph::{Form, Graph};
use super::number::{Binary, Number, NumberId, Shift, Test, WIDTHS};
use super::range::Reading;
use super::shape::Shape;
use crate::selection::op::Op;

struct Forms<'f, 'g, 'a> {
    graph: &'f mut Graph<'g, 'a>,
    shape: Shape,
    all: Vec<Form>,
}

impl Graph<'_, '_> {
    pub fn forms(&mut self, number: NumberId, shape: Shape) -> Vec<Form> {
        let mut forms = Forms { graph: self, shape, all: Vec::new() };
        forms.conversions(number);
        for equal in forms.graph.numbers.equals(number, shape.bits) {
            forms.operation(equal);
        }
        forms.all
    }
}

impl Forms<'_, '_, '_> {
    fn is_wanted(&self, op: Op) -> bool {
        self.graph.target.selectors_name(op) != dag::Op::Other
    }

    fn add_values(&mut self, op: Op, operands: Vec<ValueId>) {
        let form = Form { op, operands };
        self.all.extend((!self.all.contains(&form)).then_some(form));
    }

    fn views(&mut self, numbers: &[NumberId], bits: u32) -> Vec<ValueId> {
        numbers.iter().map(|&number| self.graph.view(number, self.shape.at(bits))).collect()
    }

    /// A node on lanes of so many bits.
    fn add_at(&mut self, op: Op, numbers: &[NumberId], bits: u32) {
        if self.is_wanted(op) {
            let operands = self.views(numbers, bits);
            self.add_values(op, operands);
        }
    }

    fn add(&mut self, op: Op, numbers: &[NumberId]) {
        self.add_at(op, numbers, self.shape.bits);
    }

    /// The node for each reading that the numbers fit.
    fn add_if_fitting(&mut self, [signed, unsigned]: [Op; 2], numbers: &[NumberId], fitting: &[NumberId]) {
        for reading in self.graph.numbers.readings(fitting, self.shape.bits) {
            self.add(reading.either(signed, unsigned), numbers);
        }
    }

    fn conversions(&mut self, number: NumberId) {
        let (bits, word) = (self.shape.bits, self.graph.target.word);
        for narrow in WIDTHS.into_iter().filter(|&narrow| narrow < bits) {
            for reading in self.graph.numbers.readings(&[number], narrow) {
                self.add_at(reading.either(Op::Sext, Op::Zext), &[number], narrow);
            }
        }
        if self.graph.numbers.is_uniform(number) {
            // A lane that is wider than the word gets its sign.
            if bits <= word || self.graph.numbers.fits(number, Reading::signed(word)) {
                let word = self.graph.word(number, bits.min(word));
                self.add_values(Op::SplatVector, vec![word]);
            }
        } else if !matches!(self.graph.numbers[number], Number::Packed(..)) {
            WIDTHS.into_iter().filter(|&wide| wide > bits).for_each(|wide| self.add_at(Op::Trunc, &[number], wide));
        }
    }

    fn operation(&mut self, id: NumberId) {
        let (number, bits) = (self.graph.numbers[id], self.shape.bits);
        if let Some([a, b]) = self.graph.numbers.as_distance(number) {
            self.distance(a, b);
        }
        match number {
            Number::Binary(op, a, b) => self.binary(op, a, b),
            Number::Shift(shift @ Shift { is_left: false, .. }) => self.right_shift(shift),
            Number::Shift(Shift { value, amount, below, .. }) if below <= bits => self.add(Op::Shl, &[value, amount]),
            Number::Mask(test, a, b) => {
                let [forwards, backwards] = match test {
                    Test::Less => [[Op::Setlt, Op::Setult], [Op::Setgt, Op::Setugt]],
                    Test::AtMost => [[Op::Setle, Op::Setule], [Op::Setge, Op::Setuge]],
                    Test::Equal => [[Op::Seteq; 2]; 2],
                    Test::Unequal => [[Op::Setne; 2]; 2],
                };
                self.add_if_fitting(forwards, &[a, b], &[a, b]);
                self.add_if_fitting(backwards, &[b, a], &[a, b]);
            }
            Number::Choice(mask, yes, no) => self.add(Op::Vselect, &[mask, yes, no]),
            Number::Saturated(reading, exact) if reading.bits == bits => match self.graph.numbers[exact] {
                Number::Binary(Binary::Add, a, b) => self.add(reading.either(Op::Saddsat, Op::Uaddsat), &[a, b]),
                other => self.add(reading.either(Op::Ssubsat, Op::Usubsat), &other.operands()),
            },
            Number::Wrap(Reading { bits: own, sign: Sign::Signed }, inner)
                if own < bits && self.is_wanted(Op::SextInreg) =>
            {
                let narrow = self.graph.node(Op::Narrow(own as u8), dag::Type::Void, &[]);
                let operands = [self.views(&[inner], bits), vec![narrow]].concat();
                self.add_values(Op::SextInreg, operands);
            }
            Number::Node(op, own, ..) if own == bits => self.add(op, &number.operands()),
            _ => {}
        }
    }

    fn binary(&mut self, op: Binary, a: NumberId, b: NumberId) {
        let op = match op {
            Binary::Min => return self.add_if_fitting([Op::Smin, Op::Umin], &[a, b], &[a, b]),
            Binary::Max => return self.add_if_fitting([Op::Smax, Op::Umax], &[a, b], &[a, b]),
            Binary::Add => Op::Add,
            Binary::Sub => Op::Sub,
            Binary::Mul => Op::Mul,
            Binary::And => Op::And,
            Binary::Or => Op::Or,
            Binary::Xor => Op::Xor,
        };
        self.add(op, &[a, b]);
        let factor = self.graph.numbers.as_constant(b).filter(|&factor| op == Op::Mul && factor > 1);
        if let Some(by) = factor.filter(|it| it.count_ones() == 1).map(i128::ilog2).filter(|&by| by < self.shape.bits) {
            let by = self.graph.numbers.constant(by.into());
            self.add(Op::Shl, &[a, by]);
            if factor == Some(2) {
                self.add(Op::Add, &[a, a]);
            }
        }
    }

    /// The most negative number is its own absolute value, which has the right low bits.
    fn distance(&mut self, a: NumberId, b: NumberId) {
        for (a, b) in [(a, b), (b, a)] {
            let [there, back] = [(a, b), (b, a)].map(|(a, b)| self.graph.numbers.binary(Binary::Sub, a, b));
            if self.graph.numbers.fits(there, Reading::signed(self.shape.bits)) {
                self.add(Op::Abs, &[there]);
                self.add(Op::Smax, &[there, back]);
            }
        }
    }

    fn right_shift(&mut self, Shift { value, amount, below, .. }: Shift) {
        let bits = self.shape.bits;
        if below <= bits {
            self.add_if_fitting([Op::Sra, Op::Srl], &[value, amount], &[value]);
        }
        // The bits that it keeps lie below this one, so either shift at any greater width gives them.
        let top = bits + below - 1;
        let value = self.graph.numbers.low(value, top);
        for wide in WIDTHS.into_iter().filter(|&wide| wide >= top && wide > bits) {
            for op in [Op::Sra, Op::Srl].into_iter().filter(|_| self.is_wanted(Op::Trunc)).collect::<Vec<_>>() {
                let operands = self.views(&[value, amount], wide);
                let shifted = self.graph.node(op, self.shape.at(wide).ty(), &operands);
                self.add_values(Op::Trunc, vec![shifted]);
            }
        }
        if let Number::Binary(Binary::Mul, a, b) = self.graph.numbers[value]
            && self.graph.numbers.as_constant(amount) == Some(bits.into())
        {
            self.add_if_fitting([Op::Mulhs, Op::Mulhu], &[a, b], &[a, b]);
        }
    }
}
