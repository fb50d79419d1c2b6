//! Calls of intrinsics: LLVM's own, which are operators, and the backend's.

use isakit_runtime::dag::ValueId;

use super::build::{Added, Effect};
use super::{Cost, Extension, Graph, How, Node, Plan, mask};
use crate::builtins::intrinsic::ir_type;
use crate::ir::{self, Call, Flags, Operand, Value};
use crate::selection::op::Op;

impl<'a> Graph<'_, 'a> {
    pub(super) fn call(&mut self, call: &Call<'a>) -> Option<Added> {
        if let Some(index) = self.target.intrinsic_called(call.callee) {
            return self.intrinsic(index, call);
        }
        let (name, _) = call.callee.strip_prefix("@llvm.")?.rsplit_once('.')?;
        let op = match name {
            // LLVM fuses these two only where it has the instruction.
            "fmuladd" => return self.multiply_add(call),
            "sadd.sat" => Op::Saddsat,
            "ssub.sat" => Op::Ssubsat,
            "uadd.sat" => Op::Uaddsat,
            "usub.sat" => Op::Usubsat,
            "smin" | "smax" | "umin" | "umax" | "abs" | "ctpop" | "ctlz" | "cttz" | "bswap" | "bitreverse" | "fshl"
            | "fshr" | "fabs" | "fma" => Op::named(name)?,
            _ if matches!(call.result, ir::Type::Float(_)) && !name.contains('.') => Op::named(&format!("f{name}"))?,
            _ => return None,
        };
        // The last argument of `abs`, `ctlz` and `cttz` only says that some input cannot occur.
        let (op, flags) = match (op, call.arguments.last()?.value) {
            (Op::Abs, Value::Int(1)) => (op, Flags::NO_SIGNED_WRAP),
            (Op::Ctlz, Value::Int(1)) => (Op::CtlzZeroUndef, Flags::default()),
            (Op::Cttz, Value::Int(1)) => (Op::CttzZeroUndef, Flags::default()),
            _ => (op, Flags::default()),
        };
        self.apply(op, operands(op, call)?, flags)
    }

    fn multiply_add(&mut self, call: &Call<'a>) -> Option<Added> {
        let (ir::Type::Float(bits @ 32..), &[a, b, c]) = (call.result, operands(Op::Fma, call)?) else { return None };
        if self.target.has_floats(bits) || self.target.has("zfinx") {
            return self.apply(Op::Fma, &[a, b, c], Flags::default()).filter(|_| self.target.has_floats(bits));
        }
        let (ty, [a, b, c]) = (self.dag_type(call.result), [a, b, c].map(|operand| self.operand(operand)));
        let product = self.compute(Op::Fmul, ty, vec![a, b]);
        let seen = self.compute(Op::Fadd, ty, vec![product, c]);
        Some(Added {
            value: self.own(call.result, Plan::convert(seen, Extension::Any, Cost::FREE)),
            seen,
            effect: Effect::None,
        })
    }

    fn intrinsic(&mut self, index: usize, call: &Call<'a>) -> Option<Added> {
        let intrinsic = self.target.intrinsic(index);
        let mut operands = Vec::new();
        for (&argument, &ty) in call.arguments.iter().zip(intrinsic.parameters.get()) {
            (argument.ty == ir_type(ty)).then_some(())?;
            operands.push(self.argument(argument));
        }
        (operands.len() == intrinsic.parameters.get().len()).then_some(())?;
        let value = self.own(call.result, Plan { how: How::Given, cost: Cost::ONE, needs: self.mentioned() });
        if let [first, _, ..] = *intrinsic.results.get() {
            self[value].ty = self.dag_type(ir_type(first));
        }
        let effects = self.target.effects(index);
        let is_barrier = effects.stores || effects.is_ordered;
        let access = (is_barrier || effects.loads).then_some(self.site.position);
        self[value].nodes.push(Node { op: Op::Intrinsic(index as u32), operands, access });
        Some(Added { value, seen: value, effect: if is_barrier { Effect::Barrier } else { Effect::None } })
    }

    /// An unsigned argument of a builtin keeps its value in C: as a constant, and below 32 bits in a register too.
    fn argument(&mut self, argument: Operand<'a>) -> ValueId {
        let value = self.operand(argument);
        if !argument.has("zeroext") || !matches!(argument.ty, ir::Type::Int(_)) {
            return value;
        }
        let (ty, bits) = (self[value].ty, self.bits(value));
        let own = self.push(ty, Plan::convert(value, Extension::Any, Cost::FREE), Some(self.site.position));
        let unsigned = |node: &Node| match node.op {
            Op::Constant(constant) => Node { op: Op::Constant(constant & mask(bits)), ..node.clone() },
            _ => node.clone(),
        };
        self[own].nodes = self[value].nodes.iter().map(unsigned).collect();
        let register = self.view(value, if bits < 32 { Extension::Zero } else { Extension::Sign });
        self.views.insert((own, Extension::Sign), register);
        own
    }
}

/// The arguments that are the operands of `op`, if they have the types that it needs.
fn operands<'c, 'a>(op: Op, call: &'c Call<'a>) -> Option<&'c [Operand<'a>]> {
    let count = match op.defined() {
        Op::Fshl | Op::Fshr | Op::Fma => 3,
        Op::Smin | Op::Smax | Op::Umin | Op::Umax | Op::Saddsat | Op::Ssubsat | Op::Uaddsat | Op::Usubsat => 2,
        Op::Fcopysign | Op::Fminnum | Op::Fmaxnum | Op::Fpow | Op::Fatan2 => 2,
        _ => 1,
    };
    let fits = |it: &Operand<'_>| it.ty == call.result && it.ty.may_be_number(op.takes_floats());
    call.arguments.get(..count).filter(|operands| operands.iter().all(fits))
}
