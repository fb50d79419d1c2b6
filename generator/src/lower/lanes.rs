//! The vectors in what a Pat matches. Each lane is defined or not by itself, as in LLVM.

use isakit_ir::{Binary, Builder, Comparison, Expr, Sign, Unary, Width};

use super::Lowering;
use super::seats::Seats;
use super::source::{Outcome, are_defined, node};
use crate::model::{LaneOp, Term, ValueType, Vector};

/// What the leaves of a Pat stand for.
#[derive(Clone, Copy)]
pub(super) struct Given<'g> {
    pub inputs: &'g [Expr],
    pub seats: &'g Seats,
}

fn outcome(b: &mut Builder, value: Expr, is_defined: Expr) -> Outcome {
    Outcome { values: vec![b.bind(value)], is_defined: b.bind(is_defined) }
}

/// The value that has these lanes.
fn joined(vector: Vector, lanes: impl Iterator<Item = Expr>) -> Expr {
    let whole = ValueType::Vector(vector).width();
    lanes.zip(0..).fold(Expr::constant(whole, 0), |low, (lane, index)| {
        let by = Expr::constant(Width::BYTE, (index * vector.lane.bits()).into());
        low.binary(Binary::Or, lane.resize(Sign::Unsigned, whole).binary(Binary::ShiftLeft, by))
    })
}

/// Whether a lane's number is this one.
fn is(number: &Outcome, index: usize) -> Expr {
    let equal = number.value(Width::WIDEST).compare(Comparison::Eq, Expr::constant(Width::WIDEST, index as u128));
    number.is_defined.clone().and(equal)
}

impl Lowering<'_> {
    /// A node that makes one value of a vector's lanes.
    pub(super) fn out_of_lanes(
        &self,
        b: &mut Builder,
        op: LaneOp,
        vector: Vector,
        operands: &[Term],
        given: Given<'_>,
    ) -> Outcome {
        let (lanes, zero) = (self.lanes(b, &operands[0], given), Expr::constant(vector.lane, 0));
        let values = lanes.iter().map(|lane| lane.value(vector.lane));
        match op {
            LaneOp::Sum => outcome(b, values.fold(zero, |sum, it| sum.binary(Binary::Add, it)), are_defined(&lanes)),
            LaneOp::Extract => {
                let number = self.term(b, &operands[1], given.inputs, given.seats);
                let (mut value, mut is_defined) = (zero, Expr::truth(false));
                for (index, lane) in lanes.iter().enumerate() {
                    value = is(&number, index).choose(lane.value(vector.lane), value);
                    is_defined = is(&number, index).choose(lane.is_defined.clone(), is_defined);
                }
                outcome(b, value, is_defined)
            }
            _ => outcome(b, joined(vector, values), are_defined(&lanes)),
        }
    }

    /// For a source that gives a vector: its value, and ones in the lanes that are defined. The others are zero.
    pub(super) fn defined_lanes(&self, b: &mut Builder, source: &Term, given: Given<'_>) -> Option<[Expr; 2]> {
        let Term::Lanes { op: LaneOp::Join, vector, operands } = source else { return None };
        let lanes = self.lanes(b, &operands[0], given);
        let mask = joined(*vector, lanes.iter().map(|it| it.is_defined.clone().resize(Sign::Signed, vector.lane)));
        let mask = b.bind(mask);
        let value = joined(*vector, lanes.iter().map(|lane| lane.value(vector.lane)));
        Some([value.binary(Binary::And, mask.clone()), mask])
    }

    fn lanes(&self, b: &mut Builder, term: &Term, given: Given<'_>) -> Vec<Outcome> {
        let (op, Vector { lanes: count, lane: width }, operands) = match term {
            Term::Lanes { op, vector, operands } => (*op, *vector, operands),
            Term::Node { meaning, operands } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.lanes(b, operand, given)).collect();
                let each = |index: usize| {
                    let own: Vec<_> = operands.iter().map(|lanes| lanes[index].clone()).collect();
                    node(b, &self.isa.trials.meanings[*meaning], &own)
                };
                return (0..operands[0].len()).map(each).collect();
            }
            _ => return Vec::new(),
        };
        let scalar = |b: &mut Builder, at: usize| self.term(b, &operands[at], given.inputs, given.seats);
        let into_lane = |b: &mut Builder, word: Outcome| {
            outcome(b, word.value(self.isa.target.word).resize(Sign::Signed, width), word.is_defined)
        };
        match op {
            LaneOp::Splat => {
                let word = scalar(b, 0);
                vec![into_lane(b, word); count.into()]
            }
            LaneOp::Insert => {
                let (lanes, word, number) = (self.lanes(b, &operands[0], given), scalar(b, 1), scalar(b, 2));
                let new = into_lane(b, word);
                let exists = (0..lanes.len()).fold(Expr::truth(false), |any, index| any.or(is(&number, index)));
                let each = |(index, old): (usize, &Outcome)| {
                    let is_defined = is(&number, index).choose(new.is_defined.clone(), old.is_defined.clone());
                    let value = is(&number, index).choose(new.value(width), old.value(width));
                    outcome(b, value, exists.clone().and(is_defined))
                };
                lanes.iter().enumerate().map(each).collect()
            }
            LaneOp::Mask => {
                let lanes = self.lanes(b, &operands[0], given).into_iter();
                lanes.map(|it| outcome(b, it.value(width).unary(Unary::Negate), it.is_defined)).collect()
            }
            _ => {
                let whole = scalar(b, 0);
                let slice = |index: u32| whole.value(Width::WIDEST).slice(index * width.bits(), width);
                (0..count.into()).map(|index| outcome(b, slice(index), whole.is_defined.clone())).collect()
            }
        }
    }
}
