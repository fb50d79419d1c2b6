//! Holds the circuits of random terms against the terms' values.

use fastrand::Rng;
use isakit_ir::Sign::{Signed, Unsigned};
use isakit_ir::Width;

use super::*;

const WIDTHS: [u32; 10] = [1, 3, 8, 8, 16, 17, 32, 32, 64, 128];
const ARITHMETIC: [Binary; 3] = [Binary::Add, Binary::Sub, Binary::Mul];

struct Maker {
    terms: Terms,
    made: Vec<TermId>,
    rng: Rng,
}

fn number(rng: &mut Rng, width: Width) -> u128 {
    let (any, power) = (rng.u128(..), 1 << rng.u32(..width.bits()));
    [any, any, any % 9, power, power - 1, !(power - 1), width.mask() / 2 + 1, u128::MAX][rng.usize(..8)] & width.mask()
}

impl Maker {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    /// A constant, or an earlier term, sliced or extended to fit.
    fn operand(&mut self, width: Width) -> TermId {
        let (term, sign) = (self.pick(&self.made.clone()), self.pick(&[Signed, Unsigned]));
        match self.terms[term].width.bits().checked_sub(width.bits()) {
            _ if self.rng.u8(..5) == 0 => self.terms.constant(width, number(&mut self.rng, width)),
            Some(spare) if self.rng.u8(..4) == 0 => self.terms.make(Op::Slice(self.rng.u32(..=spare)), width, &[term]),
            Some(_) => self.terms.resize(term, width),
            None => self.terms.make(Op::Extend(sign), width, &[term]),
        }
    }

    fn term(&mut self) -> TermId {
        use Binary::*;
        use Comparison::*;
        let (width, sign) = (Width::new(self.pick(&WIDTHS)).unwrap(), self.pick(&[Signed, Unsigned]));
        let (a, b) = (self.operand(width), self.operand(width));
        let (op, operands) = match self.rng.u8(..10) {
            0..5 => (Op::Binary(self.pick(&ARITHMETIC)), vec![a, b]),
            5 => (Op::Binary(self.pick(&[And, Or, Xor, Div(sign), Rem(sign), Min(sign), Max(sign)])), vec![a, b]),
            6 => {
                let amount = Width::new(self.pick(&[3, 8, 64])).unwrap();
                (
                    Op::Binary(self.pick(&[ShiftLeft, ShiftRight(sign), RotateLeft, RotateRight])),
                    vec![a, self.operand(amount)],
                )
            }
            7 => {
                let swap = if width.bits().is_multiple_of(8) { Unary::SwapBytes } else { Unary::Not };
                let all =
                    [swap, Unary::Not, Unary::Negate, Unary::LeadingZeros, Unary::TrailingZeros, Unary::CountOnes];
                (Op::Unary(self.pick(&all)), vec![a])
            }
            8 => (Op::Select, vec![self.operand(Width::BIT), a, b]),
            _ => {
                let op = self.pick(&[Eq, Ne, Lt(sign), Le(sign), Gt(sign), Ge(sign)]);
                return self.terms.compare(op, a, b);
            }
        };
        self.terms.make(op, width, &operands)
    }
}

#[test]
fn circuits_compute_what_their_terms_do() {
    let mut compared = 0;
    for seed in 0..400 {
        let mut maker = Maker { terms: Terms::default(), made: Vec::new(), rng: Rng::with_seed(seed) };
        let widths = [(); 3].map(|()| Width::new(maker.pick(&WIDTHS[..9])).unwrap());
        maker.made = (0..3).map(|index| maker.terms.input(index, widths[index])).collect();
        for _ in 0..10 {
            let term = maker.term();
            maker.made.push(term);
        }
        let mut blaster = Blaster::new(&maker.terms);
        let built: Vec<_> = maker.made.iter().copied().take_while(|&term| blaster.condition(term).is_some()).collect();
        for _ in 0..8 {
            let values = widths.map(|width| number(&mut maker.rng, width));
            let bits = (0..3).flat_map(|index| {
                let is_set = move |&(at, _): &(usize, _)| (values[index] >> at) & 1 == 1;
                blaster.input(index).unwrap().iter().enumerate().filter(is_set).map(|(_, bit)| bit.gate())
            });
            let bits: Vec<_> = bits.collect();
            let assignment = blaster.circuit.assignment(|gate| bits.contains(&gate));
            let expected =
                maker.terms.evaluate(|unknown, _| if let Unknown::Input(at) = unknown { values[at] } else { 0 });
            for term in &built {
                assert_eq!(
                    assignment.number(&blaster.words[term]),
                    expected(*term),
                    "{seed}: {:?}",
                    maker.terms[*term]
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 35_000, "{compared}");
}

/// A solver alone takes seconds over this, or never ends.
#[test]
fn a_dot_product_in_another_order_and_width_is_the_same_gates() {
    let (mut terms, half) = (Terms::default(), Width::new(16).unwrap());
    let inputs: Vec<_> = (0..8).map(|index| terms.input(index, half)).collect();
    let mut dot = |width, inputs: &mut dyn Iterator<Item = &TermId>| {
        let wide: Vec<_> = inputs.map(|&input| terms.make(Op::Extend(Signed), width, &[input])).collect();
        let products: Vec<_> = wide.chunks(2).map(|two| terms.binary(Binary::Mul, two[0], two[1])).collect();
        let sum = products.into_iter().reduce(|sum, product| terms.binary(Binary::Add, sum, product)).unwrap();
        terms.resize(sum, Width::WORD)
    };
    let (narrow, wide) = (dot(Width::WORD, &mut inputs.iter()), dot(Width::DOUBLE, &mut inputs.iter().rev()));
    let differ = terms.compare(Comparison::Ne, narrow, wide);
    assert_eq!(Blaster::new(&terms).condition(differ), Some(Lit::FALSE));
}
