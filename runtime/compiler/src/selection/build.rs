//! Adds a block's instructions to its DAG. What no pattern could match becomes a value with no node.

use isakit_runtime::dag::{Op, Type, ValueId};

use super::cost::Cost;
use super::graph::{Entry, Extension, Graph, How, Node, Plan, Shape};
use crate::ir::{self, Arithmetic, Call, Cast, Flags, Operand, Operation, Value};

/// What an instruction comes to.
struct Added {
    value: ValueId,
    /// What patterns see in its place, as the view of a narrow value stands for its extension.
    seen: ValueId,
    effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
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
    pub(super) fn add_instruction(&mut self) {
        let (facts, site, first) = (self.facts, self.site, self.values.len());
        let instruction = facts.instruction(site);
        let added = self.operation(facts.operation(site)).unwrap_or_else(|| self.opaque());
        let mut is_pinned = added.effect != Effect::None;
        if let Some(name) = instruction.result() {
            is_pinned |= facts.users(name).is_empty() || facts.escapes(name, site.block);
            // A value whose type is not known here is entered by its first user, which spells the type out.
            self.names.insert(name, [added.value, added.seen]);
            let ty = self[added.value].name.map_or(ir::Type::Other(""), |name| name.ty);
            self[added.value].name = Some(Operand::new(ty, Value::Local(name)));
        }
        self.add_views(added.value);
        let is_made = |&id: &ValueId| self[id].name.is_none() && self[id].view_of.is_none() && id != added.value;
        let made = (first..self.values.len()).map(|index| ValueId(index as u32)).filter(is_made).collect();
        self.entries.push(Entry { value: added.value, is_pinned, is_barrier: added.effect == Effect::Barrier, made });
    }

    pub(super) fn dag_type(&self, ty: ir::Type<'_>) -> Type {
        match ty {
            ir::Type::Int(bits @ (1 | 8 | 16 | 32 | 64 | 128)) => Type::Int(bits as u8),
            ir::Type::Float(bits) => Type::Float(bits as u8),
            ir::Type::Pointer => self.word_type(),
            _ => Type::Void,
        }
    }

    /// The value of the instruction that is being added.
    fn own(&mut self, ty: ir::Type<'a>, plan: Plan) -> ValueId {
        let value = self.push(self.dag_type(ty), plan, Some(self.site.position));
        self[value].name = Some(Operand::new(ty, Value::Other("")));
        value
    }

    /// The values of the block that the instruction mentions.
    fn mentioned(&self) -> Vec<ValueId> {
        let instruction = self.facts.instruction(self.site);
        let uses = !instruction.is_debug_record() && !self.facts.is_phi(self.site);
        instruction.locals().filter(|_| uses).filter_map(|name| Some(self.names.get(name)?[0])).collect()
    }

    fn opaque(&mut self) -> Added {
        const HARMLESS: &str = "phi alloca freeze icmp fcmp select getelementptr extractvalue insertvalue bitcast \
                                trunc zext sext fpext fptrunc sitofp uitofp fptosi fptoui fadd fsub fmul";
        let instruction = self.facts.instruction(self.site);
        let is_harmless = instruction.is_debug_record() || HARMLESS.split(' ').any(|it| it == instruction.opcode());
        let value = self.push(Type::Void, Plan { needs: self.mentioned(), ..Plan::GIVEN }, Some(self.site.position));
        Added { value, seen: value, effect: if is_harmless { Effect::Fixed } else { Effect::Barrier } }
    }

    /// What patterns see of an operand.
    pub(super) fn operand(&mut self, operand: Operand<'a>) -> ValueId {
        let (ty, operand) = (self.dag_type(operand.ty), Operand::new(operand.ty, operand.value));
        match self.facts.hoisted_constant(operand.value).map_or(operand.value, Value::Int) {
            Value::Int(value) => return self.constant(ty, value),
            Value::Other("null") => return self.constant(ty, 0),
            Value::Local(name) if self.names.contains_key(name) => {
                let [own, seen] = self.names[name];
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
            value
        })
    }

    fn is_known(&self, ty: ir::Type<'_>) -> bool {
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

    fn apply(&mut self, op: Op, operands: &[Operand<'a>], flags: Flags<'a>) -> Option<Added> {
        let ty = operands.last().map(|last| last.ty).filter(|_| operands.iter().all(|it| self.is_known(it.ty)))?;
        let operands: Vec<_> = operands.iter().map(|&operand| self.operand(operand)).collect();
        let mut plan = self.native(op, self.dag_type(ty), &operands);
        plan.how = How::Given;
        plan.needs.retain(|&need| self.constant_of(need).is_some());
        plan.needs.extend(self.mentioned());
        let value = self.own(ty, plan);
        self.add_forms(value, op, &operands, flags);
        self.add_expansions(value, op, &operands);
        self[value].shape = Shape::Operation(op, operands, flags);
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
                return Some(value.into());
            }
            (Cast::Sext | Cast::Zext, Type::Int(bits)) if u32::from(bits) > self.target.word => {
                let value = self.own(to, Plan { needs: self.mentioned(), cost: Cost::ONE, how: How::Given });
                self[value].shape = Shape::Extended(source, extension);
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

    /// A load, or with `stored` a store.
    fn access(
        &mut self,
        ty: ir::Type<'a>,
        stored: Option<Operand<'a>>,
        address: Operand<'a>,
        align: u32,
    ) -> Option<Added> {
        // LLVM splits an access that may be misaligned.
        let (Type::Int(bits @ 8..) | Type::Float(bits)) = self.dag_type(ty) else { return None };
        if align < u32::from(bits).min(self.target.word) / 8 || address.ty != ir::Type::Pointer {
            return None;
        }
        let (address, position) = (self.operand(address), self.site.position);
        let address = self.with_offset(address);
        let cost = Cost::ONE * u32::from(bits).div_ceil(self.target.word);
        let mut plan = Plan { how: How::Given, cost, needs: self.mentioned() };
        let node = |op, operands| Node { op, operands, access: Some(position) };
        let Some(stored) = stored else {
            let value = self.own(ty, plan);
            self[value].nodes.push(node(Op::Load, vec![address]));
            self[value].shape = Shape::Loaded { address, position };
            return Some(value.into());
        };
        let stored = self.operand(stored);
        plan.needs.extend(self.constant_of(stored).map(|_| stored));
        let value = self.push(Type::Void, plan, Some(position));
        self[value].nodes.push(node(Op::Store, vec![stored, address]));
        if self.is_narrow(stored) {
            let op = [Op::Truncstorei8, Op::Truncstorei16, Op::Truncstorei32][bits.ilog2() as usize - 3];
            let wide = self.view(stored, Extension::Any);
            self[value].nodes.push(node(op, vec![wide, address]));
        }
        Some(Added { value, seen: value, effect: Effect::Barrier })
    }

    fn address(&mut self, element: &'a str, base: Operand<'a>, indices: &[Operand<'a>]) -> Option<Added> {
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

    fn call(&mut self, call: &Call<'a>) -> Option<Added> {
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
            | "fshr" | "fabs" | "fma" => Op::NAMED.iter().find(|(_, own)| own.eq_ignore_ascii_case(name))?.0,
            _ => return None,
        };
        // The last argument of these only says that some input cannot occur.
        let count = if matches!(op, Op::Abs | Op::Ctlz | Op::Cttz) { 1 } else { call.arguments.len() };
        let never_wraps = op == Op::Abs && call.arguments.last()?.value == Value::Int(1);
        self.apply(op, call.arguments.get(..count)?, if never_wraps { Flags::NO_SIGNED_WRAP } else { Flags::default() })
    }

    fn multiply_add(&mut self, call: &Call<'a>) -> Option<Added> {
        let (ir::Type::Float(bits), &[a, b, c]) = (call.result, &call.arguments[..]) else { return None };
        if self.target.has_floats(bits) || self.target.has("zfinx") {
            return self.apply(Op::Fma, &call.arguments, Flags::default()).filter(|_| self.target.has_floats(bits));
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
            (argument.ty == crate::intrinsic::ir_type(ty)).then_some(())?;
            operands.push(self.argument(argument));
        }
        (operands.len() == intrinsic.parameters.get().len()).then_some(())?;
        let value = self.own(call.result, Plan { how: How::Given, cost: Cost::ONE, needs: self.mentioned() });
        if let [first, _, ..] = *intrinsic.results.get() {
            self[value].ty = self.dag_type(crate::intrinsic::ir_type(first));
        }
        let effects = intrinsic.effects;
        let is_barrier = effects.stores || effects.is_ordered;
        let access = (is_barrier || effects.loads).then_some(self.site.position);
        self[value].nodes.push(Node { op: Op::Intrinsic(index as u32), operands, access });
        Some(Added { value, seen: value, effect: if is_barrier { Effect::Barrier } else { Effect::None } })
    }

    /// An unsigned argument of a builtin keeps its value in C: as a constant, and below 32 bits in a register too.
    fn argument(&mut self, argument: Operand<'a>) -> ValueId {
        let value = self.operand(argument);
        if !argument.has("zeroext") {
            return value;
        }
        let (ty, bits) = (self[value].ty, self.bits(value));
        let own = self.push(ty, Plan::convert(value, Extension::Any, Cost::FREE), Some(self.site.position));
        let unsigned = |node: &Node| match node.op {
            Op::Constant(constant) => Node { op: Op::Constant(constant & super::views::mask(bits)), ..node.clone() },
            _ => node.clone(),
        };
        self[own].nodes = self[value].nodes.iter().map(unsigned).collect();
        let register = self.view(value, if bits < 32 { Extension::Zero } else { Extension::Sign });
        self.views.insert((own, Extension::Sign), register);
        own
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
        _ => {
            let name = op.name();
            Op::NAMED.iter().find(|(_, own)| own.eq_ignore_ascii_case(name))?.0
        }
    })
}
