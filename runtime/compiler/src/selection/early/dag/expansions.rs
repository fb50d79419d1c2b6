//! Sequences that equal an operation which no Pat matches whole, as a 64-bit count on RV32 is two 32-bit ones.
//!
//! One is used only if matches inside it make it cheaper than what LLVM would do.

use isakit_runtime::dag::{Type, ValueId};

use super::Cost;
use super::Extension::{Any, Sign, Zero};
use super::mask;
use super::{Expansion, Graph, How, Plan, Shape};
use crate::ir::Predicate;
use crate::selection::op::Op;

impl Graph<'_, '_> {
    pub fn add_expansions(&mut self, value: ValueId, op: Op, operands: &[ValueId]) {
        let (bits, word) = (self.bits(value), self.target.word);
        let expansion = match (op, operands) {
            _ if !self.target.has_early_rules => None,
            (Op::And | Op::Or, &[a, b]) if bits == 1 => self.against_extreme(op, a, b),
            (Op::Select, &[a, b, no]) if bits == 1 && self.constant_of(no) == Some(0) => {
                self.against_extreme(Op::And, a, b)
            }
            (Op::Select, &[a, yes, b]) if bits == 1 && self.constant_of(yes) == Some(1) => {
                self.against_extreme(Op::Or, a, b)
            }
            _ if bits < 8 => None,
            (Op::CtlzZeroUndef | Op::CttzZeroUndef, &[a]) if bits < word && self.target.wants(op) => {
                Some(self.in_a_word(op, a))
            }
            (Op::CtlzZeroUndef | Op::CttzZeroUndef, _) => return self.add_expansions(value, op.defined(), operands),
            (Op::Ctpop | Op::Ctlz | Op::Cttz | Op::Bswap | Op::Bitreverse, &[a]) if self.target.wants(op) => match bits
            {
                _ if bits < word => Some(self.in_a_word(op, a)),
                _ if bits == 2 * word => Some(self.in_halves(op, a)),
                _ => None,
            },
            _ if bits > word => None,
            (Op::Xor | Op::Or, _) if bits == word => self.regrouped(op, operands),
            (Op::Bitreverse, &[a]) if bits > 8 && self.target.wants(Op::Bswap) => Some(self.by_bytes(a)),
            (Op::Uaddsat | Op::Usubsat | Op::Saddsat | Op::Ssubsat, &[a, b]) => self.clamped(op, a, b),
            _ => None,
        };
        let extension = match op {
            Op::Saddsat | Op::Ssubsat => Sign,
            Op::And | Op::Or | Op::Xor | Op::Select => Any,
            _ => Zero,
        };
        self[value].expansion = expansion.map(|wide| Expansion { value: wide, extension });
    }

    fn on_words(&mut self, op: Op, operands: &[ValueId]) -> ValueId {
        self.compute(op, self.word_type(), operands.to_vec())
    }

    fn in_a_word(&mut self, op: Op, narrow: ValueId) -> ValueId {
        let (bits, spare) = (self.bits(narrow), i64::from(self.target.word - self.bits(narrow)));
        let wide = self.view(narrow, if matches!(op.defined(), Op::Ctpop | Op::Ctlz) { Zero } else { Any });
        let input = if op == Op::Cttz { self.with_constant(Op::Or, wide, !mask(bits)) } else { wide };
        let result = self.on_words(op, &[input]);
        match op.defined() {
            Op::Ctlz => self.with_constant(Op::Add, result, -spare),
            Op::Bswap | Op::Bitreverse => self.with_constant(Op::Srl, result, spare),
            _ => result,
        }
    }

    /// Reverses the bytes, and then the halves of ever smaller parts of each.
    fn by_bytes(&mut self, value: ValueId) -> ValueId {
        let swapped =
            if self.is_narrow(value) { self.in_a_word(Op::Bswap, value) } else { self.on_words(Op::Bswap, &[value]) };
        [4, 2, 1].into_iter().fold(swapped, |word, half: i64| {
            let low_halves = (u64::MAX / ((1 << half) + 1)) as i64 & mask(self.bits(value));
            let [high, low] =
                [self.with_constant(Op::Srl, word, half), word].map(|it| self.with_constant(Op::And, it, low_halves));
            let low = self.with_constant(Op::Shl, low, half);
            self.on_words(Op::Or, &[high, low])
        })
    }

    fn in_halves(&mut self, op: Op, pair: ValueId) -> ValueId {
        let (word, whole) = (i64::from(self.target.word), self[pair].ty);
        let [low, high] = self.halves(pair);
        let [of_low, of_high] = [low, high].map(|half| self.on_words(op, &[half]));
        let result = match op {
            Op::Ctpop => self.on_words(Op::Add, &[of_low, of_high]),
            Op::Ctlz | Op::Cttz => {
                let (first, of_first, of_second) =
                    if op == Op::Ctlz { (high, of_high, of_low) } else { (low, of_low, of_high) };
                let (zero, beyond) = (self.constant(self.word_type(), 0), self.with_constant(Op::Add, of_second, word));
                let plan = self.comparison(Predicate::Ne, [first, zero]);
                let has_ones = self.push(Type::Int(1), plan, Some(self.site.position));
                self.on_words(Op::Select, &[has_ones, of_first, beyond])
            }
            _ => return self.joined([of_high, of_low], whole),
        };
        self.converted(result, whole)
    }

    /// `a < c || b < c` as `min(a, b) < c`, and its kin.
    fn against_extreme(&mut self, op: Op, first: ValueId, second: ValueId) -> Option<ValueId> {
        use Predicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let ways = |bit: ValueId| match self[bit].shape {
            Shape::Compared(predicate, [a, b]) => vec![(predicate, a, b), (predicate.swapped(), b, a)],
            _ => Vec::new(),
        };
        let others = ways(second);
        let pair =
            |(predicate, a, c)| Some((predicate, a, others.iter().find(|it| (it.0, it.2) == (predicate, c))?.1, c));
        let (predicate, a, b, c) =
            ways(first).into_iter().find_map(pair).filter(|it| self.bits(it.1) <= self.target.word)?;
        let extreme = match (predicate, op == Op::Or) {
            (Slt | Sle, true) | (Sgt | Sge, false) => Op::Smin,
            (Slt | Sle, false) | (Sgt | Sge, true) => Op::Smax,
            (Ult | Ule, true) | (Ugt | Uge, false) => Op::Umin,
            (Ult | Ule, false) | (Ugt | Uge, true) => Op::Umax,
            _ => return None,
        };
        self.target.wants(extreme).then_some(())?;
        let [a, b, c] = [a, b, c].map(|operand| self.view(operand, self.natural(predicate, operand)));
        let extreme = self.on_words(extreme, &[a, b]);
        let plan = self.comparison(predicate, [extreme, c]);
        Some(self.push(Type::Int(1), plan, None))
    }

    /// The low one first.
    fn halves(&mut self, pair: ValueId) -> [ValueId; 2] {
        let top = self.free(self[pair].ty, Op::Srl, pair, self.target.word.into());
        [pair, top].map(|half| self.converted(half, self.word_type()))
    }

    fn joined(&mut self, halves: [ValueId; 2], whole: Type) -> ValueId {
        let [low, high] = halves.map(|half| self.converted(half, whole));
        let needs = vec![self.free(whole, Op::Shl, high, self.target.word.into()), low];
        self.push(whole, Plan { how: How::Compute(Op::Or, needs.clone()), cost: Cost::FREE, needs }, None)
    }

    /// A shift of a pair by a whole register, which only renames its halves.
    fn free(&mut self, ty: Type, op: Op, pair: ValueId, amount: i64) -> ValueId {
        let how = How::Compute(op, vec![pair, self.constant(ty, amount)]);
        self.push(ty, Plan { how, cost: Cost::FREE, needs: vec![pair] }, None)
    }

    pub fn converted(&mut self, value: ValueId, ty: Type) -> ValueId {
        self.push(ty, Plan::convert(value, Zero, Cost::FREE), None)
    }

    /// Saturating arithmetic by minimum and maximum.
    fn clamped(&mut self, op: Op, a: ValueId, b: ValueId) -> Option<ValueId> {
        let (bits, is_narrow) = (self.bits(a), self.is_narrow(a));
        let is_signed = matches!(op, Op::Saddsat | Op::Ssubsat);
        self.target.wants(if is_signed { Op::Smax } else { Op::Umax }).then_some(())?;
        let [a, b] = [a, b].map(|operand| self.view(operand, if is_signed { Sign } else { Zero }));
        Some(match op {
            Op::Usubsat => {
                let larger = self.on_words(Op::Umax, &[a, b]);
                self.on_words(Op::Sub, &[larger, b])
            }
            Op::Uaddsat if is_narrow => {
                let sum = self.on_words(Op::Add, &[a, b]);
                self.with_constant(Op::Umin, sum, mask(bits))
            }
            Op::Uaddsat => {
                let room = self.with_constant(Op::Xor, b, -1);
                let smaller = self.on_words(Op::Umin, &[a, room]);
                self.on_words(Op::Add, &[smaller, b])
            }
            _ if is_narrow => {
                let exact = self.on_words(if op == Op::Saddsat { Op::Add } else { Op::Sub }, &[a, b]);
                let capped = self.with_constant(Op::Smin, exact, mask(bits - 1));
                self.with_constant(Op::Smax, capped, !mask(bits - 1))
            }
            _ => return None,
        })
    }
}
