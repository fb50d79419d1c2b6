//! The other ways of writing a value, so that a Pat matches what it means and not only what it says.

use isakit_runtime::dag::{Op, Type, ValueId};

use super::cost::Cost;
use super::graph::{Extension, Graph, How, Node, Plan, Shape};
use super::views::{mask, signed};
use crate::ir::{self, Flags, Operand, Predicate};

impl<'a> Graph<'_, 'a> {
    pub(super) fn constant(&mut self, ty: Type, value: i64) -> ValueId {
        let bits = if let Type::Int(bits) = ty { bits.into() } else { 64 };
        let value = if bits == 1 { value & 1 } else { signed(value, bits) };
        let name = Operand::new(ir::Type::Int(bits), ir::Value::Int(value));
        self.leaves.get(&name).copied().unwrap_or_else(|| {
            let id = self.push(ty, Plan { cost: self.constant_cost(value), ..Plan::GIVEN }, None);
            self[id].nodes.push(Node { op: Op::Constant(value), operands: Vec::new(), access: None });
            self[id].name = Some(name);
            self.leaves.insert(name, id);
            id
        })
    }

    /// A value that the IR does not have, and that is written into it if a match needs it.
    pub(super) fn compute(&mut self, op: Op, ty: Type, operands: Vec<ValueId>) -> ValueId {
        let key = (op, ty, operands);
        self.computed.get(&key).copied().unwrap_or_else(|| {
            let plan = self.native(op, ty, &key.2);
            let value = self.push(ty, plan, Some(self.site.position));
            self.computed.insert(key.clone(), value);
            self.add_forms(value, op, &key.2, Flags::default());
            value
        })
    }

    pub(super) fn with_constant(&mut self, op: Op, left: ValueId, right: i64) -> ValueId {
        let ty = self[left].ty;
        let right = self.constant(ty, right);
        self.compute(op, ty, vec![left, right])
    }

    fn negated(&mut self, value: ValueId) -> ValueId {
        let ty = self[value].ty;
        let zero = self.constant(ty, 0);
        self.compute(Op::Sub, ty, vec![zero, value])
    }

    /// The operation that an instruction of the block applies, with its constant right operand.
    pub(super) fn applied(&self, value: ValueId, op: Op) -> Option<(ValueId, i64)> {
        match &self[value].shape {
            Shape::Operation(own, operands, _) if *own == op => {
                Some((operands[0], self.constant_of(*operands.get(1)?)?))
            }
            _ => None,
        }
    }

    /// Adds `op` itself, and whatever else always equals it.
    pub(super) fn add_forms(&mut self, value: ValueId, op: Op, operands: &[ValueId], flags: Flags<'_>) {
        if op == Op::Select {
            return self.add_selects(value, operands);
        }
        self.add_node(value, op, |_| operands.to_vec());
        let (ty, bits) = (self[value].ty, i64::from(self.bits(value)));
        let right = operands.last().and_then(|&last| self.constant_of(last)).filter(|_| bits <= 64);
        match (op, operands, right) {
            (Op::Or, _, _) if flags.has("disjoint") => self.add_node(value, Op::Add, |_| operands.to_vec()),
            (Op::Add, &[a, _], Some(c)) if c < 0 => {
                self.add_node(value, Op::Sub, |it| vec![a, it.constant(ty, c.wrapping_neg())])
            }
            (Op::Shl, &[a, _], Some(c @ 1..63)) if c < bits => {
                self.add_node(value, Op::Mul, |it| vec![a, it.constant(ty, 1 << c)])
            }
            (Op::Mul, &[a, _], Some(c @ 3..)) if (c - 1).count_ones() == 1 => {
                self.add_node(value, Op::Add, |it| vec![it.with_constant(Op::Shl, a, (c - 1).ilog2().into()), a]);
            }
            (Op::Mul, &[a, _], Some(c @ 6..)) if c.count_ones() == 2 => {
                let shift = c.trailing_zeros();
                self.add_node(value, Op::Shl, |it| {
                    vec![it.with_constant(Op::Mul, a, c >> shift), it.constant(ty, shift.into())]
                });
            }
            (Op::Fshl | Op::Fshr, &[a, b, amount], _) => {
                let (turn, back, other) =
                    if op == Op::Fshl { (Op::Rotl, Op::Rotr, Op::Fshr) } else { (Op::Rotr, Op::Rotl, Op::Fshl) };
                let rest = right.map(|c| c.rem_euclid(bits)).filter(|&c| c != 0).map(|c| self.constant(ty, bits - c));
                rest.into_iter().for_each(|rest| self.add_node(value, other, |_| vec![a, b, rest]));
                if a == b {
                    self.add_node(value, turn, |_| vec![a, amount]);
                    rest.into_iter().for_each(|rest| self.add_node(value, back, |_| vec![a, rest]));
                }
            }
            (Op::Abs, &[a], _) => {
                self.add_node(value, Op::Smax, |it| vec![a, it.negated(a)]);
                self.add_node(value, Op::Select, |it| {
                    let zero = it.constant(ty, 0);
                    vec![it.truth(Predicate::Slt, [a, zero]), it.negated(a), a]
                });
            }
            (Op::Smin | Op::Smax | Op::Umin | Op::Umax, &[a, b], _) => self.add_extremes(value, op, a, b),
            _ => {}
        }
    }

    fn add_extremes(&mut self, value: ValueId, op: Op, a: ValueId, b: ValueId) {
        let (less, other) = match op {
            Op::Smin => (Predicate::Slt, Op::Smax),
            Op::Smax => (Predicate::Slt, Op::Smin),
            Op::Umin => (Predicate::Ult, Op::Umax),
            _ => (Predicate::Ult, Op::Umin),
        };
        let is_min = matches!(op, Op::Smin | Op::Umin);
        let base = self[a].view_of.filter(|&(_, how)| how == Extension::Sign).map_or(a, |(base, _)| base);
        // The optimiser makes a minimum unsigned once it knows both signs.
        let is_positive = |bound: Option<i64>| bound.is_some_and(|bound| bound >= 0);
        if op == Op::Umin
            && is_positive(self.applied(base, Op::Smax).map(|it| it.1))
            && is_positive(self.constant_of(b))
        {
            self.add_forms(value, Op::Smin, &[a, b], Flags::default());
        }
        for [left, right] in [[a, b], [b, a]] {
            let arms = if is_min { [left, right] } else { [right, left] };
            self.add_node(value, Op::Select, |it| vec![it.truth(less, [left, right]), arms[0], arms[1]]);
        }
        // A clamp is the same whichever bound comes first.
        if let (Some((input, inner)), Some(outer)) = (self.applied(base, other), self.constant_of(b))
            && less == Predicate::Slt
            && (if is_min { inner <= outer } else { outer <= inner })
            && !matches!(self[input].shape, Shape::Operation(Op::Smin | Op::Smax, ..))
        {
            let (ty, input) = (self[value].ty, if base == a { input } else { self.view(input, Extension::Sign) });
            self.add_node(value, other, |it| vec![it.compute(op, ty, vec![input, b]), it.constant(ty, inner)]);
        }
    }

    /// A Pat's `select` tests a word.
    fn add_selects(&mut self, value: ValueId, operands: &[ValueId]) {
        let &[condition, yes, no] = operands else { return };
        self.add_node(value, Op::Select, |it| vec![it.view(condition, Extension::Zero), yes, no]);
        if let Shape::Compared(predicate, [a, b]) = self[condition].shape {
            self.add_node(value, Op::Select, |it| vec![it.truth(predicate.inverse(), [a, b]), no, yes]);
            if self.constant_of(b) == Some(0)
                && matches!(predicate, Predicate::Eq | Predicate::Ne)
                && self.bits(a) <= self.target.word
            {
                let arms = if predicate == Predicate::Ne { [yes, no] } else { [no, yes] };
                self.add_node(value, Op::Select, |it| vec![it.view(a, it.natural(Predicate::Eq, a)), arms[0], arms[1]]);
            }
        }
    }

    /// The word that is 1 if a comparison holds, and else 0.
    fn truth(&mut self, predicate: Predicate, operands: [ValueId; 2]) -> ValueId {
        let key = (comparison(predicate), Type::Int(1), operands.to_vec());
        let bit = self.computed.get(&key).copied().unwrap_or_else(|| {
            let plan = self.comparison(predicate, operands);
            let bit = self.push(Type::Int(1), plan, Some(self.site.position));
            self[bit].shape = Shape::Compared(predicate, operands);
            self.computed.insert(key, bit);
            bit
        });
        self.view(bit, Extension::Zero)
    }

    /// Adds a comparison both ways round, and against a constant also its neighbour, as `x < 6` is `x <= 5`.
    pub(super) fn add_comparisons(&mut self, value: ValueId, predicate: Predicate, [a, b]: [ValueId; 2]) {
        let (ty, bits) = (self[b].ty, self.bits(b).min(64));
        let (top, constant) = ((mask(bits) as u64 >> 1) as i64, self.constant_of(b).filter(|_| self.bits(b) <= 64));
        let neighbour = match (predicate, constant) {
            (Predicate::Slt, Some(c)) if c != !top => Some((Predicate::Sle, c - 1)),
            (Predicate::Sgt, Some(c)) if c != top => Some((Predicate::Sge, c + 1)),
            (Predicate::Ult, Some(c)) if c != 0 => Some((Predicate::Ule, c.wrapping_sub(1))),
            (Predicate::Ugt, Some(c)) if c != -1 => Some((Predicate::Uge, c.wrapping_add(1))),
            _ => None,
        };
        let neighbour = neighbour.map(|(predicate, c)| (predicate, self.constant(ty, c)));
        for (predicate, b) in [(predicate, b)].into_iter().chain(neighbour) {
            self.add_node(value, comparison(predicate), |_| vec![a, b]);
            if predicate.swapped() != predicate {
                self.add_node(value, comparison(predicate.swapped()), |_| vec![b, a]);
            }
        }
    }

    pub(super) fn narrow_type(&mut self, bits: u32) -> ValueId {
        let key = (Op::Narrow(bits as u8), Type::Void, Vec::new());
        self.computed.get(&key).copied().unwrap_or_else(|| {
            let value = self.push(Type::Void, Plan::GIVEN, None);
            self.add_node(value, key.0, |_| Vec::new());
            self.computed.insert(key, value);
            value
        })
    }

    /// C has a high product only as the top of a wider one.
    pub(super) fn add_high_product(&mut self, value: ValueId, wide: ValueId) {
        let (ty, bits) = (self[value].ty, self.bits(value));
        let shifted = self.applied(wide, Op::Srl).or_else(|| self.applied(wide, Op::Sra));
        let Some((product, _)) = shifted.filter(|&(_, down)| down == i64::from(bits) && self.bits(wide) == 2 * bits)
        else {
            return;
        };
        let Shape::Operation(Op::Mul, factors, _) = self[product].shape.clone() else { return };
        for (extension, op) in [(Extension::Sign, Op::Mulhs), (Extension::Zero, Op::Mulhu)] {
            let mut half = |factor: ValueId| match (&self[factor].shape, self[factor].view_of, self.constant_of(factor))
            {
                (&Shape::Extended(half, how), ..) | (_, Some((half, how)), _) => {
                    (how == extension && self[half].ty == ty).then_some(half)
                }
                (.., Some(c)) if bits < 64 => {
                    let back = if extension == Extension::Sign { signed(c, bits) } else { c & mask(bits) };
                    (back == c).then(|| self.constant(ty, c))
                }
                _ => None,
            };
            if let Some(halves) = factors.iter().map(|&factor| half(factor)).collect::<Option<Vec<_>>>() {
                self.add_node(value, op, |_| halves);
            }
        }
    }

    /// An address as a Pat with an offset sees it: a bare one has the offset 0.
    pub(super) fn with_offset(&mut self, address: ValueId) -> ValueId {
        if self[address].nodes.iter().any(|node| node.op == Op::Add && self.constant_of(node.operands[1]).is_some()) {
            return address;
        }
        let (word, nodes) = (self.word_type(), self[address].nodes.clone());
        let key = (Op::Load, Type::Void, vec![address]);
        self.computed.get(&key).copied().unwrap_or_else(|| {
            let value = self.push(
                word,
                Plan { how: How::Convert(address, Extension::Any), cost: Cost::FREE, needs: vec![address] },
                None,
            );
            self[value].nodes = nodes;
            self.add_node(value, Op::Add, |it| vec![address, it.constant(word, 0)]);
            self.computed.insert(key, value);
            value
        })
    }
}

pub(super) fn comparison(predicate: Predicate) -> Op {
    match predicate {
        Predicate::Eq => Op::Seteq,
        Predicate::Ne => Op::Setne,
        Predicate::Slt => Op::Setlt,
        Predicate::Sle => Op::Setle,
        Predicate::Sgt => Op::Setgt,
        Predicate::Sge => Op::Setge,
        Predicate::Ult => Op::Setult,
        Predicate::Ule => Op::Setule,
        Predicate::Ugt => Op::Setugt,
        Predicate::Uge => Op::Setuge,
    }
}
