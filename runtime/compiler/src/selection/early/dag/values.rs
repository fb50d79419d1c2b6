//! The values that a DAG makes up: constants, and operations that the IR does not have. Each is made once.

use isakit_runtime::dag::{Type, ValueId};

use super::{Graph, Node, Plan, signed};
use crate::ir::{self, Flags, Operand};
use crate::selection::op::Op;

impl Graph<'_, '_> {
    pub fn constant(&mut self, ty: Type, value: i64) -> ValueId {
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
    pub fn compute(&mut self, op: Op, ty: Type, operands: Vec<ValueId>) -> ValueId {
        let key = (op, ty, operands);
        self.computed.get(&key).copied().unwrap_or_else(|| {
            let plan = self.native(op, ty, &key.2);
            let value = self.push(ty, plan, Some(self.site.position));
            self.computed.insert(key.clone(), value);
            self.add_forms(value, op, &key.2, Flags::default());
            value
        })
    }

    pub fn with_constant(&mut self, op: Op, left: ValueId, right: i64) -> ValueId {
        let ty = self[left].ty;
        let right = self.constant(ty, right);
        self.compute(op, ty, vec![left, right])
    }

    pub(super) fn negated(&mut self, value: ValueId) -> ValueId {
        let ty = self[value].ty;
        let zero = self.constant(ty, 0);
        self.compute(Op::Sub, ty, vec![zero, value])
    }

    pub fn narrow_type(&mut self, bits: u32) -> ValueId {
        let key = (Op::Narrow(bits as u8), Type::Void, Vec::new());
        self.computed.get(&key).copied().unwrap_or_else(|| {
            let value = self.push(Type::Void, Plan::GIVEN, None);
            self.add_node(value, key.0, |_| Vec::new());
            self.computed.insert(key, value);
            value
        })
    }
}
