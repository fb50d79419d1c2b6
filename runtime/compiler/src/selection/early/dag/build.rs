//! Adds a block's instructions to its DAG. What no pattern could match becomes a value with no node.

use isakit_runtime::dag::{Type, ValueId};

use super::{Cost, Entry, Extension, Graph, How, Names, Plan, Shape};
use crate::ir::{self, Arithmetic, Cast, Flags, Operand, Operation, Value};
use crate::selection::op::Op;

/// What an instruction comes to.
pub(super) struct Added {
    pub value: ValueId,
    /// What patterns see in its place, as the view of a narrow value stands for its extension.
    pub seen: ValueId,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    /// It stays where it is, but loads may move past it.
    Fixed,
    Barrier,
}

impl From<ValueId> for Added {
    fn from(value: ValueId) -> Self {
        Self { value, seen: value, effect: Effect::None }
    }
}

impl<'a> Graph<'_, 'a> {
    pub fn add_instruction(&mut self) {
        let (facts, site, first) = (self.facts, self.site, self.values.len());
        let instruction = facts.instruction(site);
        let added = self.operation(facts.operation(site)).unwrap_or_else(|| self.opaque());
        let mut is_pinned = added.effect != Effect::None;
        if let Some(name) = instruction.result() {
            is_pinned |= facts.users(name).is_empty() || facts.escapes(name, site.block);
            // A value whose type is not known here is entered by its first user, which spells the type out.
            self.names.insert(name, Names { own: added.value, seen: added.seen });
            let ty = self[added.value].name.map_or(ir::Type::Other(""), |name| name.ty);
            self[added.value].name = Some(Operand::new(ty, Value::Local(name)));
        }
        self.add_views(added.value);
        let is_made = |&id: &ValueId| self[id].name.is_none() && self[id].view_of.is_none() && id != added.value;
        let made = (first..self.values.len()).map(|index| ValueId(index as u32)).filter(is_made).collect();
        self.entries.push(Entry { value: added.value, is_pinned, is_barrier: added.effect == Effect::Barrier, made });
    }

    pub fn dag_type(&self, ty: ir::Type<'_>) -> Type {
        match ty {
            ir::Type::Int(bits @ (1 | 8 | 16 | 32 | 64 | 128)) => Type::Int(bits as u8),
            ir::Type::Float(bits) => Type::Float(bits as u8),
            ir::Type::BFloat => Type::BFloat,
            ir::Type::Pointer => self.word_type(),
            _ => Type::Void,
        }
    }

    /// The value of the instruction that is being added.
    pub(super) fn own(&mut self, ty: ir::Type<'a>, plan: Plan) -> ValueId {
        let value = self.push(self.dag_type(ty), plan, Some(self.site.position));
        self[value].name = Some(Operand::new(ty, Value::Other("")));
        value
    }

    /// The values of the block that the instruction mentions.
    pub(super) fn mentioned(&self) -> Vec<ValueId> {
        let instruction = self.facts.instruction(self.site);
        let uses = !instruction.is_debug_record() && !self.facts.is_phi(self.site);
        instruction.locals().filter(|_| uses).filter_map(|name| Some(self.names.get(name)?.own)).collect()
    }

    fn opaque(&mut self) -> Added {
        const HARMLESS: &str = "phi alloca freeze icmp fcmp select getelementptr extractvalue insertvalue bitcast \
                                trunc zext sext fpext fptrunc sitofp uitofp fptosi fptoui fadd fsub fmul";
        let instruction = self.facts.instruction(self.site);
        let is_hint = ["@llvm.assume(", "@llvm.experimental.noalias."].iter().any(|it| instruction.text().contains(it));
        let is_harmless =
            is_hint || instruction.is_debug_record() || HARMLESS.split(' ').any(|it| it == instruction.opcode());
        let value = self.push(Type::Void, Plan { needs: self.mentioned(), ..Plan::GIVEN }, Some(self.site.position));
        Added { value, seen: value, effect: if is_harmless { Effect::Fixed } else { Effect::Barrier } }
    }

    /// What patterns see of an operand.
    pub fn operand(&mut self, operand: Operand<'a>) -> ValueId {
        let (ty, operand) = (self.dag_type(operand.ty), Operand::new(operand.ty, operand.value));
        match operand.value {
            Value::Int(value) => {
                let constant = self.constant(ty, value);
                self.add_folded_widenings(constant, value);
                return constant;
            }
            Value::Other("null") => return self.constant(ty, 0),
            Value::Local(name)
                if self.names.get(name).is_some_and(|it| [ty, Type::Void].contains(&self[it.own].ty)) =>
            {
                let Names { own, seen } = self.names[name];
                self[own].name = Some(operand);
                self[own].ty = ty;
                return seen;
            }
            _ => {}
        }
        self.leaves.get(&operand).copied().unwrap_or_else(|| {
            let value = self.push(ty, Plan { cost: self.leaf_cost(operand), ..Plan::GIVEN }, None);
            self[value].name = Some(operand);
            self.leaves.insert(operand, value);
            self.add_hoisted_widenings(value, operand.value);
            value
        })
    }

    pub(super) fn is_known(&self, ty: ir::Type<'_>) -> bool {
        self.dag_type(ty) != Type::Void
    }

    fn operation(&mut self, operation: &Operation<'a>) -> Option<Added> {
        match *operation {
            Operation::Arithmetic { op, flags, ref operands } => self.apply(operator(op, flags)?, operands, flags),
            Operation::Select { condition, yes, no } => self.apply(Op::Select, &[condition, yes, no], Flags::default()),
            Operation::Compare { predicate, left, right } if self.is_known(left.ty) => {
                let operands = [left, right].map(|operand| self.operand(operand));
                let plan = self.comparison(predicate, operands);
                let value = self.own(ir::Type::Int(1), plan);
                self[value].shape = Shape::Compared(predicate, operands);
                Some(value.into())
            }
            Operation::FloatCompare { predicate, operands } if self.is_known(operands[0].ty) => {
                let operands = operands.map(|operand| self.operand(operand));
                let plan = self.float_comparison(predicate, operands);
                let value = self.own(ir::Type::Int(1), Plan { how: How::Given, needs: self.mentioned(), ..plan });
                self[value].shape = Shape::FloatsCompared(predicate, operands);
                Some(value.into())
            }
            Operation::Cast { op, flags, from, to } if self.is_known(from.ty) && self.is_known(to) => {
                self.cast(op, flags, from, to)
            }
            Operation::Load { ty, address, align, is_plain: true } => self.access(ty, None, address, align),
            Operation::Store { value, address, align, is_plain: true } => {
                self.access(value.ty, Some(value), address, align)
            }
            Operation::Address { element, base, ref indices } => self.address(element, base, indices),
            Operation::Call(ref call) => self.call(call),
            _ => None,
        }
    }

    pub(super) fn apply(&mut self, op: Op, operands: &[Operand<'a>], flags: Flags<'a>) -> Option<Added> {
        let ty = operands.last().map(|last| last.ty).filter(|_| operands.iter().all(|it| self.is_known(it.ty)))?;
        let operands: Vec<_> = operands.iter().map(|&operand| self.operand(operand)).collect();
        let mut plan = self.native(op, self.dag_type(ty), &operands);
        plan.how = How::Given;
        plan.needs.retain(|&need| self.constant_of(need).is_some());
        plan.needs.extend(self.mentioned());
        let value = self.own(ty, plan);
        self.add_forms(value, op, &operands, flags);
        self.add_expansions(value, op, &operands);
        self[value].shape = Shape::Operation(op.defined(), operands, flags);
        self.add_idioms(value, value);
        Some(value.into())
    }

    fn cast(&mut self, op: Cast, flags: Flags<'a>, from: Operand<'a>, to: ir::Type<'a>) -> Option<Added> {
        let (source, ty) = (self.operand(from), self.dag_type(to));
        let extension = if op == Cast::Sext { Extension::Sign } else { Extension::Zero };
        let (seen, shape) = match (op, ty) {
            _ if self[source].ty == ty => (source, Shape::Opaque),
            (Cast::Trunc, Type::Int(8..)) => {
                let value = self.own(to, Plan { needs: self.mentioned(), ..Plan::GIVEN });
                self[value].shape = Shape::Truncated(source, flags);
                self.add_high_product(value, source);
                self.add_node(value, Op::Trunc, |_| vec![source]);
                self.add_restored_signs(value, source);
                return Some(value.into());
            }
            (Cast::Sext | Cast::Zext, Type::Int(bits)) if u32::from(bits) > self.target.word => {
                let value = self.own(to, Plan { needs: self.mentioned(), cost: Cost::ONE, how: How::Given });
                self[value].shape = Shape::Extended(source, extension);
                self.add_widenings(value, source, extension, flags.has("nneg"));
                return Some(value.into());
            }
            (Cast::Zext, _) if flags.has("nneg") && ty == self.word_type() => {
                (self.non_negative(source), Shape::Opaque)
            }
            (Cast::Sext | Cast::Zext, _) => (self.view(source, extension), Shape::Extended(source, extension)),
            _ => return None,
        };
        let value = self.own(to, Plan::convert(seen, Extension::Any, Cost::FREE));
        if self[seen].ty == ty {
            return Some(Added { value, seen, effect: Effect::None });
        }
        self.add_extension(value, source, extension);
        self[value].shape = shape;
        Some(value.into())
    }
}

/// `None` where LLVM may fuse the operation with another, which gives a result that no match would.
fn operator(op: Arithmetic, flags: Flags<'_>) -> Option<Op> {
    Some(match op {
        Arithmetic::Fadd | Arithmetic::Fsub | Arithmetic::Fmul if flags.has("contract") || flags.has("fast") => {
            return None;
        }
        Arithmetic::Lshr => Op::Srl,
        Arithmetic::Ashr => Op::Sra,
        _ => Op::named(op.name())?,
    })
}
