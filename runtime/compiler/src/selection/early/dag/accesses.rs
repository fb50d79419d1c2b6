//! Loads, stores, and the addresses that they use.

use isakit_runtime::dag::{Type, ValueId};

use super::build::{Added, Effect};
use super::{Cost, Extension, Graph, How, Node, Plan, Shape};
use crate::ir::{self, Operand, Operation, Value};
use crate::selection::op::Op;

impl<'a> Graph<'_, 'a> {
    /// A load, or with `stored` a store.
    pub(super) fn access(
        &mut self,
        ty: ir::Type<'a>,
        stored: Option<Operand<'a>>,
        address: Operand<'a>,
        align: u32,
    ) -> Option<Added> {
        let (Type::Int(bits @ 8..) | Type::Float(bits)) = self.dag_type(ty) else { return None };
        // Unless the target allows it, LLVM splits an access that may be misaligned.
        let is_split = align < u32::from(bits).min(self.target.word) / 8 && !self.target.allows_misaligned();
        if is_split || address.ty != ir::Type::Pointer {
            return None;
        }
        let (address, position) = (self.operand(address), self.site.position);
        let addresses = self.with_and_without_offset(address);
        let cost = Cost::ONE * u32::from(bits).div_ceil(self.target.word);
        let mut plan = Plan { how: How::Given, cost, needs: self.mentioned() };
        let nodes = |op, stored: Option<ValueId>| {
            let operands = move |&address| stored.into_iter().chain([address]).collect();
            addresses.iter().map(move |it| Node { op, operands: operands(it), access: Some(position) })
        };
        let Some(stored) = stored else {
            let value = self.own(ty, plan);
            self[value].nodes.extend(nodes(Op::Load, None));
            self[value].shape = Shape::Loaded { addresses, position };
            return Some(value.into());
        };
        let stored = self.operand(stored);
        plan.needs.extend(self.constant_of(stored).map(|_| stored));
        let value = self.push(Type::Void, plan, Some(position));
        self[value].nodes.extend(nodes(Op::Store, Some(stored)));
        if self.is_narrow(stored) {
            let op = [Op::Truncstorei8, Op::Truncstorei16, Op::Truncstorei32][bits.ilog2() as usize - 3];
            let wide = self.view(stored, Extension::Any);
            self[value].nodes.extend(nodes(op, Some(wide)));
        }
        Some(Added { value, seen: value, effect: Effect::Barrier })
    }

    pub(super) fn address(&mut self, element: &'a str, base: Operand<'a>, indices: &[Operand<'a>]) -> Option<Added> {
        let is_index = |index: &Operand<'_>| {
            matches!(index.ty, ir::Type::Int(bits) if bits <= self.target.word) && self.is_known(index.ty)
        };
        let offset = self.layout.offset(element, indices).filter(|_| base.ty == ir::Type::Pointer)?;
        offset.terms.iter().all(|term| is_index(&term.index)).then_some(())?;
        let (word, mut sum) = (self.word_type(), self.operand(base));
        for term in offset.terms.iter().filter(|term| term.scale != 0) {
            let index = self.operand(term.index);
            let index = self.view(index, Extension::Sign);
            let scaled = match term.scale {
                1 => index,
                scale if scale.is_power_of_two() => self.with_constant(Op::Shl, index, scale.ilog2().into()),
                scale => self.with_constant(Op::Mul, index, scale as i64),
            };
            sum = self.compute(Op::Add, word, vec![sum, scaled]);
        }
        let seen = if offset.constant == 0 { sum } else { self.with_constant(Op::Add, sum, offset.constant) };
        // A small offset goes into the loads and stores that use the address.
        let name = self.facts.instruction(self.site).result()?;
        let is_access = |&user| match self.facts.operation(user) {
            Operation::Store { value, .. } => value.value != Value::Local(name),
            operation => matches!(operation, Operation::Load { .. }),
        };
        let is_folded =
            seen != sum && self.target.small.contains(&offset.constant) && self.facts.users(name).iter().all(is_access);
        let plan = match is_folded {
            true => Plan {
                how: How::Compute(Op::Add, vec![sum, self.constant(word, offset.constant)]),
                cost: Cost::FREE,
                needs: vec![sum],
            },
            false => Plan::convert(seen, Extension::Any, Cost::FREE),
        };
        Some(Added { value: self.own(ir::Type::Pointer, plan), seen, effect: Effect::None })
    }

    /// An address, and a bare one also with the offset 0.
    fn with_and_without_offset(&mut self, address: ValueId) -> Vec<ValueId> {
        if self[address].nodes.iter().any(|node| node.op == Op::Add && self.constant_of(node.operands[1]).is_some()) {
            return vec![address];
        }
        let (word, key) = (self.word_type(), (Op::Load, Type::Void, vec![address]));
        let with_zero = self.computed.get(&key).copied().unwrap_or_else(|| {
            let value = self.push(word, Plan::convert(address, Extension::Any, Cost::FREE), None);
            self.add_node(value, Op::Add, |it| vec![address, it.constant(word, 0)]);
            self.computed.insert(key, value);
            value
        });
        vec![address, with_zero]
    }
}
