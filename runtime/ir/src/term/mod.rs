//! Hash-consed terms, and the symbolic executor that turns a body into them.
//!
//! A term is a total function of the inputs, and of memory and `State` as they were before the body ran.

pub mod clocked;
mod demand;
mod execute;
mod fold;
pub mod spell;
mod storage;

use std::collections::BinaryHeap;
use std::ops::Index;

use isakit_runtime::float::Rounding;
use rustc_hash::FxHashMap;

pub use self::execute::{Limits, Outcome};
pub use self::storage::{Access, Write};
use crate::eval::float;
use crate::{Binary, Comparison, Float, Sign, StateId, Unary, Width};

/// It is greater than those of the term's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub op: Op,
    pub width: Width,
    pub operands: Vec<TermId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u128),
    Unknown(Unknown),
    Unary(Unary),
    Binary(Binary),
    Compare(Comparison),
    /// The operand's bits from this position up.
    Slice(u32),
    Extend(Sign),
    /// Of a condition, the value for 1 and the value for 0.
    Select,
    /// Of its operands, and then a rounding mode if it rounds. A mode that does not exist rounds to the nearest.
    Float(Float),
    /// The flags that such an operation raises, when its result has this width.
    Flags(Float, Width),
}

/// What a term depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    Input(usize),
    Pc,
    Retired,
    /// Of an index: what a place held before the body ran.
    Initial(Place),
}

/// Something that is read and written by index. A single register has the index 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    State(StateId),
    /// Of bytes, by address.
    Memory,
}

/// Holds terms. Two that are built alike have one id.
#[derive(Clone, Default)]
pub struct Terms {
    terms: Vec<Term>,
    /// For each term, a number that its value cannot exceed.
    ceilings: Vec<u128>,
    ids: FxHashMap<Term, TermId>,
    is_from_reset: bool,
    has_whole_loads: bool,
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize]
    }
}

impl Terms {
    /// Terms in which `State` starts with its first values, and is not unknown. Only a large table still is.
    pub fn from_reset() -> Self {
        Self { is_from_reset: true, ..Self::default() }
    }

    /// Terms in which a load is one unknown of its address, and not its bytes. It sees no store before it.
    pub fn with_whole_loads() -> Self {
        Self { has_whole_loads: true, ..Self::default() }
    }

    pub fn constant(&mut self, width: Width, value: u128) -> TermId {
        self.intern(Term { op: Op::Constant(value & width.mask()), width, operands: Vec::new() })
    }

    pub fn truth(&mut self, value: bool) -> TermId {
        self.constant(Width::BIT, value.into())
    }

    pub fn input(&mut self, index: usize, width: Width) -> TermId {
        self.make(Op::Unknown(Unknown::Input(index)), width, &[])
    }

    pub fn as_constant(&self, id: TermId) -> Option<u128> {
        if let Op::Constant(value) = self[id].op { Some(value) } else { None }
    }

    /// Computes an operation on constants, and folds identities.
    pub fn make(&mut self, op: Op, width: Width, operands: &[TermId]) -> TermId {
        let term = Term { op, width, operands: operands.to_vec() };
        let values: Option<Vec<_>> = operands.iter().map(|&operand| self.as_constant(operand)).collect();
        match values.filter(|_| !matches!(op, Op::Unknown(_))) {
            Some(values) => self.constant(width, self.apply(&term, &values, &mut |_, _| 0)),
            None => self.fold(op, width, operands).unwrap_or_else(|| self.intern(term)),
        }
    }

    pub fn not(&mut self, value: TermId) -> TermId {
        self.make(Op::Unary(Unary::Not), self[value].width, &[value])
    }

    pub fn binary(&mut self, op: Binary, left: TermId, right: TermId) -> TermId {
        self.make(Op::Binary(op), self[left].width, &[left, right])
    }

    pub fn compare(&mut self, op: Comparison, left: TermId, right: TermId) -> TermId {
        self.make(Op::Compare(op), Width::BIT, &[left, right])
    }

    pub fn select(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        self.make(Op::Select, self[then].width, &[condition, then, otherwise])
    }

    /// Extended with zeros, or cut to its low bits.
    pub fn resize(&mut self, value: TermId, width: Width) -> TermId {
        let is_wider = width.bits() > self[value].width.bits();
        self.make(if is_wider { Op::Extend(Sign::Unsigned) } else { Op::Slice(0) }, width, &[value])
    }

    fn intern(&mut self, term: Term) -> TermId {
        if let Some(&id) = self.ids.get(&term) {
            return id;
        }
        let id = TermId(self.terms.len() as u32);
        self.ceilings.push(self.ceiling_of(&term));
        self.terms.push(term.clone());
        self.ids.insert(term, id);
        id
    }

    /// The terms that `roots` need, each after its operands.
    pub fn reach(&self, roots: &[TermId]) -> Vec<TermId> {
        let (mut pending, mut found) = (BinaryHeap::from(roots.to_vec()), Vec::new());
        while let Some(id) = pending.pop() {
            if found.last() != Some(&id) {
                found.push(id);
                pending.extend(&self[id].operands);
            }
        }
        found.reverse();
        found
    }

    /// The value of every term, as a function. `unknown` is also given the index, for a place.
    pub fn evaluate(&self, mut unknown: impl FnMut(Unknown, u128) -> u128) -> impl Fn(TermId) -> u128 {
        let mut values = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            let operands: Vec<_> = term.operands.iter().map(|operand| values[operand.0 as usize]).collect();
            values.push(self.apply(term, &operands, &mut unknown));
        }
        move |id| values[id.0 as usize]
    }

    /// The value of a term, given those of its operands.
    #[inline]
    pub fn apply(&self, term: &Term, values: &[u128], unknown: &mut dyn FnMut(Unknown, u128) -> u128) -> u128 {
        let (width, from) = (term.width, || self[term.operands[0]].width);
        let float = |op: Float, to, flags: &mut u8| {
            let mode = values.last().filter(|_| op.rounds()).and_then(|&mode| Rounding::from_bits(mode as u8));
            let mode = mode.unwrap_or(Rounding::NearestEven);
            u128::from(float::Operation { op, operands: values, from: from(), to, mode }.apply(flags))
        };
        width.mask()
            & match term.op {
                Op::Constant(value) => value,
                Op::Unknown(which) => unknown(which, values.first().copied().unwrap_or(0)),
                Op::Unary(op) => op.apply(width, values[0]),
                Op::Binary(op) => op.apply(width, values[0], values[1]),
                Op::Compare(op) => op.apply(from(), values[0], values[1]).into(),
                Op::Slice(low) => values[0] >> low,
                Op::Extend(sign) => sign.extend(from(), width, values[0]),
                Op::Select => values[if values[0] != 0 { 1 } else { 2 }],
                Op::Float(op) => float(op, width, &mut 0),
                Op::Flags(op, to) => {
                    let mut flags = 0;
                    float(op, to, &mut flags);
                    flags.into()
                }
            }
    }
}
