//! Words as sums of unknown values, which is all that counting trips needs.

use crate::ir::Predicate;
use crate::selection::gpr::Gpr;
use crate::selection::late::known::{Known, wrapped};
use crate::selection::late::statement::{BlockId, Statement};
use crate::selection::meaning::{Action, Meaning, Tree};
use crate::selection::op::Op;
use crate::selection::target::Target;

/// A longer sum is taken as one unknown.
const MOST_TERMS: usize = 6;

/// What a register held, the last time that control was at a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symbol {
    pub block: BlockId,
    /// How many of its statements had run.
    pub after: usize,
    pub register: usize,
    /// How many bits it can have.
    pub bits: u32,
}

/// Modulo 2^`word`. Each number is extended with its sign.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Linear {
    pub word: u32,
    pub offset: i64,
    /// In order, and with no factor of zero.
    pub terms: Vec<(Symbol, i64)>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Comparison {
    pub predicate: Predicate,
    pub sides: [Linear; 2],
}

impl Linear {
    pub fn constant(value: i64, word: u32) -> Self {
        Self { word, offset: wrapped(value, word), terms: Vec::new() }
    }

    pub fn unknown(symbol: Symbol, word: u32) -> Self {
        Self { word, offset: 0, terms: vec![(symbol, 1)] }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// This and `factor` times another.
    pub fn plus(&self, factor: i64, other: &Self) -> Self {
        let add = |own: i64, more: i64| wrapped(own.wrapping_add(more.wrapping_mul(factor)), self.word);
        let mut terms = self.terms.clone();
        for &(symbol, more) in &other.terms {
            match terms.binary_search_by_key(&symbol, |term| term.0) {
                Ok(at) => terms[at].1 = add(terms[at].1, more),
                Err(at) => terms.insert(at, (symbol, add(0, more))),
            }
        }
        terms.retain(|term| term.1 != 0);
        Self { word: self.word, offset: add(self.offset, other.offset), terms }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(-1, other)
    }

    pub fn shifted(&self, by: i64) -> Self {
        self.plus(by, &Self::constant(1, self.word))
    }

    pub fn times(&self, factor: i64) -> Self {
        Self::constant(0, self.word).plus(factor, self)
    }

    /// The sum of its least and its greatest value, if its unknowns are all small.
    pub fn twice_mean(&self) -> Option<i64> {
        self.terms.iter().try_fold(self.offset.checked_mul(2)?, |sum, &(symbol, factor)| {
            let greatest = (symbol.bits <= u8::BITS).then(|| (1 << symbol.bits) - 1)?;
            sum.checked_add(factor.checked_mul(greatest)?)
        })
    }

    /// How many of its low bits are certainly zero.
    pub fn low_zeros(&self) -> u32 {
        self.terms.iter().fold(self.offset, |bits, term| bits | term.1).trailing_zeros()
    }
}

impl Comparison {
    pub fn swapped(&self) -> Self {
        let [left, right] = self.sides.clone();
        Self { predicate: self.predicate.swapped(), sides: [right, left] }
    }
}

/// The value of each integer register.
#[derive(Clone)]
pub(super) struct Registers(pub Vec<Linear>);

/// Selection gives its own instructions none.
pub(super) fn meaning<'a>(target: &Target<'a>, statement: &Statement<'a>) -> Option<&'a Meaning> {
    statement.meaning.or_else(|| statement.is_custom.then(|| target.meanings.of(statement.inst.opcode))?)
}

impl Registers {
    pub fn unknown(block: BlockId, word: u32) -> Self {
        let value = |register| match register {
            0 => Linear::constant(0, word),
            _ => Linear::unknown(Symbol { block, after: 0, register, bits: word }, word),
        };
        Self((0..Gpr::COUNT).map(value).collect())
    }

    fn known(&self, tree: &Tree, statement: &Statement<'_>) -> Known {
        let word = self.0[0].word;
        let register = |operand| self.0[statement.register(operand).index()].as_constant();
        let known = |operand| register(operand).map_or(Known::nothing(word), Known::exactly);
        Known::of_tree(tree, word, &known, &statement.inst.operands)
    }

    pub fn value(&self, tree: &Tree, statement: &Statement<'_>) -> Option<Linear> {
        if let Some(constant) = self.known(tree, statement).constant() {
            return Some(Linear::constant(constant, self.0[0].word));
        }
        let (op, left, right) = match tree {
            Tree::Register(operand) => return Some(self.0[statement.register(*operand).index()].clone()),
            Tree::Node(op, operands) if operands.len() == 2 => {
                (op, self.value(&operands[0], statement)?, self.value(&operands[1], statement)?)
            }
            _ => return None,
        };
        let value = match (op, left.as_constant(), right.as_constant()) {
            (Op::Add, ..) => left.plus(1, &right),
            (Op::Sub, ..) => left.minus(&right),
            (Op::Mul, Some(factor), _) => right.times(factor),
            (Op::Mul, _, Some(factor)) => left.times(factor),
            (Op::Shl, _, Some(amount)) if (0..left.word.into()).contains(&amount) => left.times(1 << amount),
            _ => return None,
        };
        (value.terms.len() <= MOST_TERMS).then_some(value)
    }

    /// What holds if a statement branches.
    pub fn condition(&self, statement: &Statement<'_>, meaning: Option<&Meaning>) -> Option<Comparison> {
        let Action::Branch(Tree::Node(op, sides)) = &meaning?.action else { return None };
        let [left, right] = &sides[..] else { return None };
        Some(Comparison {
            predicate: op.predicate()?,
            sides: [self.value(left, statement)?, self.value(right, statement)?],
        })
    }

    /// Runs the statement at an index of a block. With no meaning, all that it writes is unknown.
    pub fn run(&mut self, (block, index): (BlockId, usize), statement: &Statement<'_>, meaning: Option<&Meaning>) {
        let value = |register: Gpr| {
            let word = self.0[0].word;
            let unknown =
                |bits| Linear::unknown(Symbol { block, after: index + 1, register: register.index(), bits }, word);
            let mut writes = meaning.iter().flat_map(|it| &it.writes).filter(|it| statement.register(it.0) == register);
            let tree = writes.next().filter(|_| writes.next().is_none() && !statement.defs.has(register));
            let Some((_, tree)) = tree else { return (register, unknown(word)) };
            // The unknown then stands for the bits above those that are zero.
            let scaled = || {
                let zeros = self.known(tree, statement).zeros;
                let low = zeros.trailing_ones().min(word - 1);
                unknown((u64::BITS - zeros.leading_ones()).saturating_sub(low)).times(1 << low)
            };
            (register, self.value(tree, statement).unwrap_or_else(scaled))
        };
        let written: Vec<_> = (statement.writes() - Gpr::ZERO.into()).iter().map(value).collect();
        written.into_iter().for_each(|(register, value)| self.0[register.index()] = value);
    }
}
