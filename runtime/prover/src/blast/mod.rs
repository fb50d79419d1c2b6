//! Turns terms into a circuit.

mod arithmetic;
mod polynomial;
mod sweep;
#[cfg(test)]
mod tests;
mod word;

use std::collections::BTreeMap;

use isakit_ir::term::{Op, Place, Term, TermId, Terms, Unknown};
use isakit_ir::{Binary, Comparison, Sign, Unary};
use rustc_hash::FxHashMap;

use self::arithmetic::Arithmetic;
use self::word::Word;
use crate::Witness;
use crate::circuit::{Assignment, Circuit, Lit};

/// A larger circuit is not built.
const MOST_GATES: usize = 1 << 19;
const MOST_WORK: usize = 1 << 23;

/// One use of a function of which nothing is known: an input, memory, or an IEEE 754 operation.
struct Application {
    op: Op,
    operands: Vec<Word>,
    value: Word,
}

pub struct Blaster<'t> {
    terms: &'t Terms,
    pub circuit: Circuit,
    words: FxHashMap<TermId, Word>,
    /// The conditions that the premises settle.
    facts: FxHashMap<TermId, bool>,
    arithmetic: Arithmetic,
    applications: Vec<Application>,
}

impl<'t> Blaster<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        let (words, facts, arithmetic, applications) = Default::default();
        Self { terms, circuit: Circuit::new(), words, facts, arithmetic, applications }
    }

    /// From here on, only inputs count on which `premise` holds. `None` if the circuit grows too large.
    pub fn assume(&mut self, premise: TermId) -> Option<()> {
        let lit = self.condition(premise)?;
        self.circuit.assume(lit);
        let mut facts = vec![(premise, true)];
        while let Some((fact, holds)) = facts.pop() {
            let Term { op, operands, .. } = &self.terms[fact];
            match (self.facts.insert(fact, holds), op, holds) {
                (None, Op::Binary(Binary::And), true) | (None, Op::Binary(Binary::Or), false) => {
                    facts.extend(operands.iter().map(|&part| (part, holds)));
                }
                (None, Op::Unary(Unary::Not), _) => facts.push((operands[0], !holds)),
                _ => {}
            }
        }
        // What is built again will be simpler.
        (self.words, self.arithmetic) = Default::default();
        Some(())
    }

    /// `None` if the circuit grows too large.
    pub fn condition(&mut self, root: TermId) -> Option<Lit> {
        for id in self.terms.reach(&[root]) {
            if !self.words.contains_key(&id) {
                let word = self.facts.get(&id).map(|&holds| vec![Lit::constant(holds)]);
                let word = word.unwrap_or_else(|| self.word(&self.terms[id]));
                self.words.insert(id, word);
                (self.circuit.gates.len() <= MOST_GATES && self.circuit.work <= MOST_WORK).then_some(())?;
            }
        }
        Some(self.words[&root][0])
    }

    /// The bits of an input, unless nothing has read it.
    pub fn input(&self, index: usize) -> Option<&[Lit]> {
        Some(&self.applications.iter().find(|it| it.op == Op::Unknown(Unknown::Input(index)))?.value)
    }

    pub fn witness(&self, assignment: &Assignment) -> Witness {
        let mut witness = Witness { inputs: BTreeMap::new(), pc: 0, retired: 0, memory: BTreeMap::new() };
        for Application { op, operands, value } in &self.applications {
            let value = assignment.number(value);
            match op {
                Op::Unknown(Unknown::Input(index)) => _ = witness.inputs.insert(*index, value),
                Op::Unknown(Unknown::Pc) => witness.pc = value as u64,
                Op::Unknown(Unknown::Retired) => witness.retired = value as u64,
                Op::Unknown(Unknown::Initial(Place::Memory)) => {
                    witness.memory.insert(assignment.number(&operands[0]) as u64, value as u8);
                }
                _ => {}
            }
        }
        witness
    }

    fn word(&mut self, term: &Term) -> Word {
        let operands: Vec<_> = term.operands.iter().map(|operand| &self.words[operand][..]).collect();
        let (circuit, arithmetic, width) = (&mut self.circuit, &mut self.arithmetic, term.width.bits() as usize);
        match term.op {
            Op::Constant(value) => word::constant(value, width),
            Op::Unary(op) => unary(circuit, arithmetic, op, operands[0]),
            Op::Binary(op) => binary(circuit, arithmetic, op, operands[0], operands[1]),
            Op::Compare(op) => vec![compare(circuit, op, operands[0], operands[1])],
            Op::Slice(0) => arithmetic.truncated(circuit, &operands[0][..width]),
            Op::Slice(low) => operands[0][low as usize..][..width].to_vec(),
            Op::Extend(sign) => word::resized(operands[0], sign, width),
            Op::Select => circuit.select(operands[0][0], operands[1], operands[2]),
            Op::Unknown(_) | Op::Float(_) | Op::Flags(..) => {
                let operands = operands.into_iter().map(<[_]>::to_vec).collect();
                self.apply(term.op, operands, width)
            }
        }
    }

    /// All that is known of the function is that equal operands give equal values.
    fn apply(&mut self, op: Op, operands: Vec<Word>, width: usize) -> Word {
        let (circuit, widths) = (&mut self.circuit, |words: &[Word]| words.iter().map(Vec::len).collect::<Vec<_>>());
        let is_alike = |it: &&Application| it.op == op && it.value.len() == width;
        let earlier = self.applications.iter().filter(is_alike).filter(|it| widths(&it.operands) == widths(&operands));
        if let Some(same) = earlier.clone().find(|it| it.operands == operands) {
            return same.value.iter().map(|&bit| circuit.settled(bit)).collect();
        }
        let value: Word = (0..width).map(|_| circuit.free()).collect();
        for other in earlier {
            let is_same = circuit.equal(&other.operands.concat(), &operands.concat());
            let agrees = circuit.equal(&other.value, &value);
            let is_consistent = circuit.or(!is_same, agrees);
            circuit.premises.push(is_consistent);
        }
        self.applications.push(Application { op, operands, value: value.clone() });
        value
    }
}

fn unary(circuit: &mut Circuit, arithmetic: &mut Arithmetic, op: Unary, value: &[Lit]) -> Word {
    match op {
        Unary::Not => word::not(value),
        Unary::Negate => arithmetic.binary(circuit, Binary::Sub, &word::constant(0, value.len()), value),
        Unary::SwapBytes => value.chunks(8).rev().flatten().copied().collect(),
        Unary::LeadingZeros => circuit.trailing_zeros(&Vec::from_iter(value.iter().copied().rev())),
        Unary::TrailingZeros => circuit.trailing_zeros(value),
        Unary::CountOnes => arithmetic.count_ones(circuit, value),
    }
}

fn binary(circuit: &mut Circuit, arithmetic: &mut Arithmetic, op: Binary, a: &[Lit], b: &[Lit]) -> Word {
    let width = a.len();
    let (shift, turn) = (|by: u128| by.min(width as u128) as usize, |by: u128| (by % width as u128) as usize);
    let from = |word: &[Lit], first: usize| [&word[first..], &word[..first]].concat();
    match op {
        Binary::Add | Binary::Sub | Binary::Mul => arithmetic.binary(circuit, op, a, b),
        Binary::And => match word::as_constant(b).filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0) {
            Some(mask) => {
                word::resized(&arithmetic.truncated(circuit, &a[..mask.count_ones() as usize]), Sign::Unsigned, width)
            }
            None => circuit.bitwise(a, b, Circuit::and),
        },
        Binary::Or => circuit.bitwise(a, b, Circuit::or),
        Binary::Xor => circuit.bitwise(a, b, Circuit::xor),
        Binary::Div(sign) | Binary::Rem(sign) => {
            let [a, b] = [a, b].map(|side| arithmetic.sweeper.merged(circuit, side));
            let division = circuit.divide(sign, &a, &b);
            if op == Binary::Div(sign) { division.quotient } else { division.remainder }
        }
        Binary::Min(sign) | Binary::Max(sign) => {
            let (a, b) = (a.min(b), a.max(b));
            let is_less = circuit.less(sign, a, b);
            circuit.select(is_less.negated_if(op == Binary::Max(sign)), a, b)
        }
        Binary::ShiftLeft => circuit.moved(a, b, |word, by| word::shifted_up(word, shift(by), width)),
        Binary::ShiftRight(sign) => {
            circuit.moved(a, b, |word, by| word::resized(word, sign, width + shift(by)).split_off(shift(by)))
        }
        Binary::RotateLeft => circuit.moved(a, b, |word, by| from(word, width - turn(by))),
        Binary::RotateRight => circuit.moved(a, b, |word, by| from(word, turn(by))),
    }
}

fn compare(circuit: &mut Circuit, op: Comparison, a: &[Lit], b: &[Lit]) -> Lit {
    match op {
        Comparison::Eq => circuit.equal(a, b),
        Comparison::Lt(sign) => circuit.less(sign, a, b),
        Comparison::Gt(sign) => circuit.less(sign, b, a),
        Comparison::Ne | Comparison::Le(_) | Comparison::Ge(_) => !compare(circuit, op.negated(), a, b),
    }
}
