//! Reads a loop of one block: its counters, its accesses, its reductions and its test.

use rustc_hash::FxHashSet;

use super::reduction::Reduction;
use super::refusal::Refusal;
use super::steps::{Step, Steps};
use crate::ir::words::first_word;
use crate::ir::{Instruction, Layout, Operand, Operation, Predicate, Type, Value};
use crate::selection::early::{Facts, Incoming, Site, incoming};
use crate::selection::lanes::lift::{intrinsic, operands_of};

pub(super) const LONGEST: usize = 400;
/// Each needs a test against each array that the loop stores to.
const MOST_FIXED: usize = 8;

pub(super) struct Phi<'a> {
    pub own: Operand<'a>,
    pub position: usize,
    /// The edges from outside the loop.
    pub entries: Vec<Incoming<'a>>,
    pub next: Value<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub position: usize,
    pub address: Value<'a>,
    pub bytes: u32,
    pub align: u32,
    /// What it loads or stores.
    pub value: Operand<'a>,
    pub is_store: bool,
}

/// The loop goes on while `counter` stands so to `bound`.
pub(super) struct Test<'a> {
    pub counter: Operand<'a>,
    pub by: i64,
    pub predicate: Predicate,
    pub bound: Operand<'a>,
}

pub(super) struct Body<'f, 'a> {
    pub facts: &'f Facts<'a>,
    pub block: usize,
    pub label: &'a str,
    pub exit: &'a str,
    pub steps: Steps<'f, 'a>,
    pub phis: Vec<Phi<'a>>,
    /// The accesses that go up through an array.
    pub streams: Vec<Access<'a>>,
    /// The accesses at one address: loads that can go before the loop, and stores of reductions that can go after it.
    pub fixed: Vec<Access<'a>>,
    pub reductions: Vec<Reduction<'a>>,
    pub test: Test<'a>,
    /// The values that are used after the loop.
    pub results: Vec<Operand<'a>>,
}

/// Whether an instruction only informs the optimiser or the debugger.
pub(super) fn is_hint(instruction: &Instruction) -> bool {
    instruction.is_debug_record()
        || ["@llvm.assume(", "@llvm.experimental.noalias."].iter().any(|it| instruction.text().contains(it))
}

fn phi<'a>(instruction: &'a Instruction, position: usize, label: &str) -> Option<Phi<'a>> {
    let (own, entries): (Vec<_>, Vec<_>) = incoming(instruction)?.into_iter().partition(|it| it.label == label);
    let ty = Type::parse(first_word(first_word(instruction.body()).1).0);
    let (name, next) = (Value::Local(instruction.result()?), Value::parse(own.first()?.value));
    (!entries.is_empty()).then_some(Phi { own: Operand::new(ty, name), position, entries, next })
}

/// The type of what an operation gives, where that can have a step.
pub(super) fn result_type<'a>(operation: &Operation<'a>) -> Option<Type<'a>> {
    match *operation {
        Operation::Arithmetic { ref operands, .. } => Some(operands[0].ty),
        Operation::Cast { to: ty, .. } | Operation::Load { ty, .. } => Some(ty),
        Operation::Select { yes, .. } => Some(yes.ty),
        Operation::Compare { .. } => Some(Type::Int(1)),
        Operation::Address { .. } => Some(Type::Pointer),
        Operation::Call(ref call) => Some(call.result),
        _ => None,
    }
}

impl<'f, 'a> Body<'f, 'a> {
    /// The block must branch to itself.
    pub fn read(facts: &'f Facts<'a>, layout: &'f Layout<'a>, block: usize, word: u32) -> Result<Self, Refusal<'a>> {
        let own = &facts.function.blocks[block];
        let (label, (branch, instructions)) =
            own.label.as_deref().zip(own.instructions.split_last()).ok_or(Refusal::Branches)?;
        let targets: Vec<_> = branch.successors().collect();
        let exit = match targets[..] {
            [a, b] if branch.opcode() == "br" && (a == label) != (b == label) => [a, b][usize::from(a == label)],
            _ => return Err(Refusal::Branches),
        };
        if instructions.iter().filter(|it| !is_hint(it)).count() > LONGEST {
            return Err(Refusal::TooLong);
        }
        let (mut steps, mut phis) = (Steps::new(facts, layout, block, word), Vec::new());
        let (mut streams, mut fixed, mut loaded) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (position, instruction) in instructions.iter().enumerate().filter(|(_, it)| !is_hint(it)) {
            let (operation, name) = (facts.operation(Site { block, position }), instruction.result().unwrap_or(""));
            let is_from_memory = instruction.locals().any(|local| loaded.contains(local));
            let (value, address, align, is_store) = match *operation {
                Operation::Load { ty, address, align, is_plain: true } => {
                    (Operand::new(ty, Value::Local(name)), address, align, false)
                }
                Operation::Store { value, address, align, is_plain: true } => (value, address, align, true),
                Operation::Load { .. } | Operation::Store { .. } => return Err(Refusal::Instruction(instruction)),
                Operation::Call(ref call) if !intrinsic(call).is_some_and(is_pure) => {
                    return Err(Refusal::Instruction(instruction));
                }
                Operation::Other if instruction.opcode() == "phi" => {
                    let phi = phi(instruction, position, label).ok_or(Refusal::Carries)?;
                    steps.known.extend(steps.of_phi(name, phi.next).map(|step| (name, step)));
                    phis.push(phi);
                    continue;
                }
                Operation::Other if instruction.opcode() != "freeze" => return Err(Refusal::Instruction(instruction)),
                _ => {
                    steps.known.extend(steps.of_operation(operation).map(|step| (name, step)));
                    loaded.extend((is_from_memory && steps.known.contains_key(name)).then_some(name));
                    continue;
                }
            };
            let bytes = match value.ty {
                Type::Int(bits @ (8 | 16 | 32 | 64)) => bits / 8,
                Type::Pointer => word / 8,
                _ => return Err(Refusal::Scattered),
            };
            let access = Access { position, address: address.value, bytes, align, value, is_store };
            match steps.of(address.value).filter(|_| address.ty == Type::Pointer).map(|step| step.by) {
                Some(by) if by == i64::from(bytes) && value.ty != Type::Pointer => streams.push(access),
                // An address that is loaded could be stale, and must not be followed before the test that says so.
                Some(0) if fixed.len() < MOST_FIXED && (is_store || !is_from_memory) => {
                    steps.known.extend((!is_store).then_some((name, Step::NONE)));
                    loaded.extend((!is_store).then_some(name));
                    fixed.push(access);
                }
                _ => return Err(Refusal::Scattered),
            }
        }
        let test = test(facts, &steps, branch, targets[0] == label).ok_or(Refusal::UnknownCount)?;
        let (reductions, results) = Default::default();
        let mut body = Self { facts, block, label, exit, steps, phis, streams, fixed, reductions, test, results };
        let carried = body.phis.iter().filter(|phi| body.steps.of(phi.own.value).is_none());
        body.reductions =
            carried.map(|phi| Reduction::read(&body, phi)).collect::<Option<_>>().ok_or(Refusal::Carries)?;
        body.results = body.results().ok_or(Refusal::LastValue)?;
        let is_reduced = |access: &Access<'a>| body.reductions.iter().any(|it| it.next == access.value.value);
        if body.fixed.iter().any(|access| access.is_store && !is_reduced(access)) {
            return Err(Refusal::LastValue);
        }
        let is_uniform = body.streams.windows(2).all(|two| two[0].bytes == two[1].bytes);
        if is_uniform { Ok(body) } else { Err(Refusal::MixedSizes) }
    }

    pub fn instructions(&self) -> &'a [Instruction] {
        &self.facts.function.blocks[self.block].instructions
    }

    pub fn operation(&self, position: usize) -> &'f Operation<'a> {
        self.facts.operation(Site { block: self.block, position })
    }

    fn results(&self) -> Option<Vec<Operand<'a>>> {
        let mut results = Vec::new();
        for (position, instruction) in self.instructions().iter().enumerate() {
            // An outer loop may bring it back in.
            let is_used_after = |name: &&str| {
                self.facts.users(name).iter().any(|user| user.block != self.block)
                    || self.phis.iter().flat_map(|phi| &phi.entries).any(|entry| entry.value == *name)
            };
            let Some(value) = instruction.result().filter(is_used_after).map(Value::Local) else { continue };
            let phi = self.phis.iter().find(|phi| phi.position == position).map(|phi| phi.own.ty);
            (self.steps.of(value).is_some() || self.reductions.iter().any(|it| it.next == value)).then_some(())?;
            let ty = phi.or_else(|| result_type(self.operation(position)));
            results.push(Operand::new(ty.filter(|ty| matches!(ty, Type::Int(..=64) | Type::Pointer))?, value));
        }
        Some(results)
    }
}

fn is_pure(intrinsic: &str) -> bool {
    const ALL: &str =
        "abs smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat ctpop ctlz cttz bswap bitreverse fshl fshr";
    ALL.split(' ').any(|name| name == intrinsic)
}

fn test<'a>(
    facts: &Facts<'a>,
    steps: &Steps<'_, 'a>,
    branch: &'a Instruction,
    goes_on_if_true: bool,
) -> Option<Test<'a>> {
    let condition = steps.inside(operands_of(branch).first()?.value)?;
    let Operation::Compare { predicate, left, right } = *facts.operation(condition) else { return None };
    let predicate = if goes_on_if_true { predicate } else { predicate.inverse() };
    let (counter, by, predicate, bound) = match (steps.of(left.value)?.by, steps.of(right.value)?.by) {
        (by, 0) => (left, by, predicate, right),
        (0, by) => (right, by, predicate.swapped(), left),
        _ => return None,
    };
    let is_counted = match predicate {
        Predicate::Ne => by.unsigned_abs().is_power_of_two() && by.unsigned_abs() <= 8,
        // With a longer step, only a pointer is sure not to wrap past its bound.
        Predicate::Ult if counter.ty == Type::Pointer => matches!(by, 1 | 2 | 4),
        Predicate::Slt | Predicate::Ult => by == 1,
        Predicate::Sgt | Predicate::Ugt => by == -1,
        _ => false,
    };
    let is_scalar = matches!(counter.ty, Type::Int(8 | 16 | 32 | 64) | Type::Pointer);
    (is_counted && is_scalar).then_some(Test { counter, by, predicate, bound })
}
