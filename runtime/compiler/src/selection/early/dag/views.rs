//! A narrow value as the word in a register, so that a Pat on words matches `int` on RV64, and `char` and `short`.
//!
//! Each has three views: with any upper bits, with its sign, and with zeros. The low bits of a sum depend on no upper
//! bit, so the first view of a sum is the sum of first views; a signed maximum needs, and gives, the second; and so on.

use isakit_runtime::dag::ValueId;

use super::Extension::{self, Any, Sign, Zero};
use super::{Cost, Graph, How, Node, Plan, Shape};
use crate::ir::{Flags, Predicate, Value};
use crate::selection::op::Op;

/// The low `bits` bits.
pub(crate) fn mask(bits: u32) -> i64 {
    (u64::MAX >> 64_u32.saturating_sub(bits)) as i64
}

pub(crate) fn signed(value: i64, bits: u32) -> i64 {
    let spare = 64_u32.saturating_sub(bits);
    (value << spare) >> spare
}

/// Whether an operation's flags say that it loses no bit that such a view has.
fn keeps(flags: Flags<'_>, extension: Extension) -> bool {
    extension == Any || flags.has(if extension == Sign { "nsw" } else { "nuw" })
}

impl<'a> Graph<'_, 'a> {
    /// Makes an instruction's views at once, so that making a later one never has to go far back.
    pub fn add_views(&mut self, value: ValueId) {
        if !self.is_narrow(value) || matches!(self[value].shape, Shape::Opaque) {
            return;
        }
        for extension in [Sign, Zero, Any] {
            self.view(value, extension);
        }
        // Where LLVM itself computes in words, a match for an operand's extension can take the place of its own.
        if let Shape::Operation(op, operands, flags) = self[value].shape.clone()
            && let Some(extension) = self.computed_as(op, value)
            && let Some(wide) = self.widened_operands(value, op, &operands, flags, extension)
        {
            let view = self.view(value, extension);
            self[view].plan = self.native(op, self.word_type(), &wide);
            self[value].plan = Plan::convert(view, Any, Cost::FREE);
        }
    }

    fn computed_as(&self, op: Op, value: ValueId) -> Option<Extension> {
        let bits = self.bits(value);
        match op {
            Op::And | Op::Or | Op::Xor if bits == 1 => Some(Zero),
            _ if bits == 1 => None,
            Op::Smin | Op::Smax => Some(Sign),
            Op::Umin | Op::Umax => Some(self.natural(Predicate::Ult, value)),
            Op::Abs | Op::Ctpop => Some(Zero),
            Op::Sdiv | Op::Srem if bits < 32 => Some(Sign),
            Op::Udiv | Op::Urem if bits < 32 => Some(Zero),
            _ => None,
        }
    }

    /// A value that is not narrow is its own view.
    pub fn view(&mut self, value: ValueId, extension: Extension) -> ValueId {
        if let Some(&view) = self.views.get(&(value, extension)) {
            return view;
        }
        if !self.is_narrow(value) {
            return value;
        }
        let bits = self.bits(value);
        let view = match (self.constant_of(value), &self[value].shape, extension) {
            (.., Any) if bits == 1 => self.view(value, Zero),
            (Some(constant), ..) => self.constant_view(constant, bits, extension),
            (.., Sign) if bits == 1 => {
                let (word, bit) = (self.word_type(), self.view(value, Zero));
                let zero = self.constant(word, 0);
                self.compute(Op::Sub, word, vec![zero, bit])
            }
            (_, &Shape::Extended(inner, Zero), _) => self.view(inner, Zero),
            (_, &Shape::Extended(inner, Sign), Any | Sign) => self.view(inner, Sign),
            (_, &Shape::Truncated(inner, flags), _)
                if keeps(flags, extension) && self.bits(inner) <= self.target.word =>
            {
                self.view(inner, extension)
            }
            (.., Sign | Zero) if self.is_non_negative(value) && extension != self.natural(Predicate::Eq, value) => {
                self.view(value, self.natural(Predicate::Eq, value))
            }
            _ => self.new_view(value, extension),
        };
        self.views.insert((value, extension), view);
        view
    }

    /// Such a value has one view for both extensions.
    pub fn is_non_negative(&self, value: ValueId) -> bool {
        let Shape::Operation(op, operands, flags) = &self[value].shape else { return false };
        let right = operands.last().and_then(|&last| self.constant_of(last));
        self.bits(value) > 1
            && match op {
                Op::Ctpop | Op::Ctlz | Op::Cttz => true,
                Op::Abs => flags.has("nsw"),
                Op::And | Op::Smax | Op::Umin => right.is_some_and(|constant| constant >= 0),
                Op::Srl => right.is_some_and(|amount| amount > 0),
                _ => false,
            }
    }

    fn constant_view(&mut self, constant: i64, bits: u32, extension: Extension) -> ValueId {
        let (word, with_sign, with_zeros) = (self.word_type(), signed(constant, bits), constant & mask(bits));
        let view = self.constant(word, if extension == Zero { with_zeros } else { with_sign });
        if extension != Any || with_sign == with_zeros {
            return view;
        }
        let either = self.push(word, Plan::convert(view, Any, Cost::FREE), None);
        [with_sign, with_zeros].into_iter().for_each(|it| self.add_node(either, Op::Constant(it), |_| Vec::new()));
        either
    }

    fn new_view(&mut self, value: ValueId, extension: Extension) -> ValueId {
        let name = self[value].name;
        let known = name.and_then(|name| {
            if let Value::Local(name) = name.value { self.widened.get(&(name, extension)) } else { None }
        });
        let plan = match known {
            Some(wide) => Plan { how: How::Elsewhere(wide.clone()), ..Plan::GIVEN },
            None => Plan::convert(value, extension, self.view_cost(value, extension)),
        };
        let view = self.push(self.word_type(), plan, self[value].position);
        self[view].view_of = Some((value, extension));
        self.views.insert((value, extension), view);
        match self[value].shape.clone() {
            Shape::Operation(op, operands, flags) => {
                let takes_both = extension == Any || self.is_non_negative(value);
                let exact = [Any, Sign, Zero].into_iter().filter(|&how| how == extension || (takes_both && how != Any));
                for how in exact {
                    let Some(wide) = self.widened_operands(value, op, &operands, flags, how) else { continue };
                    self.add_forms(view, op, &wide, flags);
                    if how == Any {
                        break;
                    }
                }
                self.add_idioms(view, value);
            }
            Shape::Compared(predicate, operands) => {
                let wide = operands.map(|operand| self.view(operand, self.natural(predicate, operand)));
                self.add_comparisons(view, predicate, wide);
                if wide != operands {
                    self.add_comparisons(view, predicate, operands);
                }
            }
            Shape::FloatsCompared(predicate, [a, b]) => {
                for (predicate, operands) in [(predicate, [a, b]), (predicate.swapped(), [b, a])] {
                    Op::comparing_floats(predicate)
                        .into_iter()
                        .for_each(|op| self.add_node(view, op, |_| operands.into()));
                }
            }
            Shape::Loaded { addresses, position } => {
                let size = self.bits(value).ilog2() as usize - 3;
                let with_sign = [Op::Sextloadi8, Op::Sextloadi16, Op::Sextloadi32][size];
                let with_zeros = [Op::Zextloadi8, Op::Zextloadi16, Op::Zextloadi32][size];
                let ops =
                    [(with_sign, Zero), (with_zeros, Sign)].into_iter().filter(|&(_, unless)| unless != extension);
                let node = |op, address| Node { op, operands: vec![address], access: Some(position) };
                self[view].nodes.extend(ops.flat_map(|(op, _)| addresses.iter().map(move |&it| node(op, it))));
            }
            _ => {}
        }
        if extension != Any && self.bits(value) > 1 {
            let is_either = self.is_non_negative(value);
            for how in [Sign, Zero].into_iter().filter(|&how| how == extension || is_either) {
                self.add_extension(view, value, how);
            }
        }
        view
    }

    /// Writes `wide`, which may be narrower than a word, as the extension of `narrow`.
    pub fn add_extension(&mut self, wide: ValueId, narrow: ValueId, extension: Extension) {
        let (ty, bits) = (self[wide].ty, self.bits(narrow));
        let low = |graph: &mut Self| match graph[narrow].shape {
            _ if ty == graph.word_type() => graph.view(narrow, Any),
            Shape::Truncated(inner, _) if graph[inner].ty == ty => inner,
            _ => {
                let low = graph.push(ty, Plan::convert(narrow, Any, Cost::FREE), None);
                let view = graph.view(narrow, extension);
                graph.views.insert((low, Sign), view);
                low
            }
        };
        self.add_node(wide, if extension == Sign { Op::Sext } else { Op::Zext }, |_| vec![narrow]);
        match extension {
            _ if bits == 1 => {}
            Sign => self.add_node(wide, Op::SextInreg, |it| vec![low(it), it.narrow_type(bits)]),
            _ => self.add_node(wide, Op::And, |it| vec![low(it), it.constant(ty, mask(bits))]),
        }
    }

    /// The view of a value whose sign is clear, which is both extensions at once.
    pub fn non_negative(&mut self, value: ValueId) -> ValueId {
        let views = [Sign, Zero].map(|extension| self.view(value, extension));
        if views[0] == views[1] {
            return views[0];
        }
        let cheaper = views.into_iter().min_by_key(|&view| self[view].plan.cost).unwrap_or(value);
        let both = self.push(self.word_type(), Plan::convert(cheaper, Any, Cost::FREE), None);
        self[both].nodes = views.iter().flat_map(|&view| self[view].nodes.clone()).collect();
        both
    }

    /// The words on which `op` gives that view of its narrow result, if there are any.
    fn widened_operands(
        &mut self,
        value: ValueId,
        op: Op,
        operands: &[ValueId],
        flags: Flags<'a>,
        wanted: Extension,
    ) -> Option<Vec<ValueId>> {
        let right = operands.last().and_then(|&last| self.constant_of(last));
        let keeps = keeps(flags, wanted);
        let is_bit = self.bits(value) == 1;
        // An amount is below the width, so both its extensions are the same.
        let amount = self.natural(Predicate::Eq, value);
        let each = match (op, wanted) {
            (Op::And, Zero) if right.is_some() => [Any, Zero],
            (Op::And | Op::Or | Op::Xor | Op::Select, _) => [wanted; 2],
            _ if is_bit => return None,
            (Op::Add | Op::Sub | Op::Mul, _) if keeps => [wanted; 2],
            (Op::Shl, _) if keeps => [wanted, amount],
            (Op::Srl, Zero) => [Zero, amount],
            (Op::Sra, Sign) => [Sign, amount],
            (Op::Smin | Op::Smax | Op::Sdiv | Op::Srem, Sign) | (Op::Abs, Zero) => [Sign; 2],
            (Op::Umin | Op::Umax, Sign | Zero) => [wanted; 2],
            (Op::Udiv | Op::Urem | Op::Usubsat, Zero) | (Op::Ctpop, Zero) => [Zero; 2],
            _ => return None,
        };
        // A `select` keeps its condition, from which its forms are made.
        let widen = |(index, &operand)| {
            if op == Op::Select && index == 0 { operand } else { self.view(operand, each[usize::min(index, 1)]) }
        };
        Some(operands.iter().enumerate().map(widen).collect())
    }
}
