//! What one function is compiled for: which extensions LLVM uses by itself, and so which rules are worth trying.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use isakit_runtime::rule::{Cost, Effects, Intrinsic, Operands, Rule, Step};
use isakit_runtime::{Backend, Instruction, OperandKind, dag};
use rustc_hash::FxHashMap;

use super::Options;
use super::registers::{self, Allocation, Frame};
use crate::builtins::intrinsic::{self, PRIVATE, is_strict};
use crate::register::Register;
use crate::selection::op::Op;
use crate::toolchain::Features;

/// Starts the attribute in which a function lists its extensions, as `+m,-zbb`.
pub(super) const FEATURES: &str = "\"target-features\"=\"";

pub(super) fn features(attributes: &str) -> Features {
    let list = attributes.split_once(FEATURES).and_then(|(_, rest)| rest.split('"').next());
    Features::new(list.unwrap_or("").split(','))
}

/// The registers of each step of a rule, or why there are none.
pub(super) type Allocations = Result<Rc<[Allocation]>, String>;

pub(crate) struct Target {
    pub backend: Backend,
    pub options: Options,
    pub word: u32,
    pub frame: Frame,
    pub selects_plain_code: bool,
    /// What a native instruction takes as an immediate.
    pub small: RangeInclusive<i64>,
    pub features: Features,
    /// The function may change the rounding mode and test the IEEE 754 flags.
    pub is_strict: bool,
    /// For each rule, whether its result has an instruction that LLVM would not select.
    is_custom: Vec<bool>,
    /// The index of each operator that the rules look for.
    operators: FxHashMap<Op, u32>,
    /// Those that hold under this `-march`.
    costs: FxHashMap<(Op, Operands), Vec<&'static Cost>>,
    intrinsics: FxHashMap<&'static str, usize>,
    allocations: RefCell<FxHashMap<(usize, Vec<i64>), Allocations>>,
}

impl Target {
    pub fn new(backend: Backend, features: Features, options: Options) -> Self {
        let addi = crate::standard::instruction(backend, "ADDI");
        let immediate = addi.and_then(|addi| addi.operands().find(|it| it.kind() == OperandKind::Immediate));
        let catalogue = backend.catalogue();
        let operators = catalogue.operators.get().iter().zip(0..);
        let mut target = Self {
            backend,
            options,
            word: backend.word_bits(),
            frame: Frame::default(),
            selects_plain_code: false,
            small: immediate.map_or(0..=0, |immediate| immediate.range()),
            features,
            is_strict: false,
            is_custom: Vec::new(),
            operators: operators.filter_map(|(it, index)| Some((Op::named(it.name.get())?, index))).collect(),
            costs: FxHashMap::default(),
            intrinsics: catalogue.intrinsics.get().iter().zip(0..).map(|(it, index)| (it.name.get(), index)).collect(),
            allocations: RefCell::default(),
        };
        for cost in catalogue.costs.get() {
            let extensions = cost.extensions.get();
            if extensions.is_empty() || extensions.iter().any(|name| target.has(name.get())) {
                for op in cost.operators.get().iter().filter_map(|name| Op::named(name.get())) {
                    target.costs.entry((op, cost.operands)).or_default().push(cost);
                }
            }
        }
        let is_native = |step| target.instruction(step).extension().is_some_and(|name| target.has(name));
        target.is_custom = target.rules().iter().map(|rule| !rule.steps.get().iter().all(is_native)).collect();
        let is_plain = |(rule, &is_custom): (&&Rule, &bool)| is_custom && !rule.calls;
        target.selects_plain_code = options.auto_select && target.rules().iter().zip(&target.is_custom).any(is_plain);
        target
    }

    pub fn for_function(self, attributes: &str, frame: Frame) -> Self {
        Self { frame, is_strict: is_strict(attributes), ..self }
    }

    /// Whether an operand may be given this register.
    pub fn can_allocate(&self, register: Register) -> bool {
        !register.is_reserved(&self.features)
            && !register.is_missing(&self.features)
            && !register.halves().any(|half| self.frame.takes(half))
    }

    /// What a call of an intrinsic may do in this function.
    pub fn effects(&self, intrinsic: usize) -> Effects {
        intrinsic::effects(self.backend, self.intrinsic(intrinsic), &self.features, self.is_strict)
    }

    /// Whether `-march` has an extension.
    pub fn has(&self, extension: &str) -> bool {
        extension == "i" || self.features.has(extension)
    }

    /// As with `-mno-strict-align`.
    pub fn allows_misaligned(&self) -> bool {
        self.has("unaligned-scalar-mem")
    }

    pub fn has_floats(&self, bits: u32) -> bool {
        self.has(if bits == 32 { "f" } else { "d" })
    }

    pub fn rules(&self) -> &'static [&'static Rule] {
        self.backend.catalogue().rules.get()
    }

    /// Whether a rule may replace what is not the call of an intrinsic.
    pub fn tries(&self, rule: usize) -> bool {
        self.options.auto_select && (self.is_custom[rule] || self.rules()[rule].calls)
    }

    /// Whether some rule looks for an operator.
    pub fn wants(&self, op: Op) -> bool {
        matches!(op, Op::Constant(_) | Op::Narrow(_) | Op::Intrinsic(_)) || self.operators.contains_key(&op)
    }

    /// The most terms that a rule joins by an associative operator, and 0 for any other.
    pub fn longest_chain(&self, op: Op) -> usize {
        let is_associative = matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor);
        let index = self.operators.get(&op).filter(|_| is_associative);
        index.map_or(0, |&index| self.backend.catalogue().operators.get()[index as usize].terms)
    }

    /// What the generated selector calls an operator.
    pub fn selectors_name(&self, op: Op) -> dag::Op {
        match op {
            Op::Constant(value) => dag::Op::Constant(value),
            Op::Narrow(bits) => dag::Op::Narrow(bits),
            Op::Intrinsic(index) => dag::Op::Intrinsic(index),
            _ => self.operators.get(&op).map_or(dag::Op::Other, |&index| dag::Op::Operator(index)),
        }
    }

    /// How many instructions LLVM spends on an operator, if the definitions say.
    pub fn count(&self, op: Op, operands: Operands, bits: u32) -> Option<u32> {
        let count = |cost: &&Cost| (cost.count + cost.per_byte * i64::from(bits.div_ceil(8))).max(0) as u32;
        self.costs.get(&(op, operands))?.iter().map(count).min()
    }

    pub fn instruction(&self, step: &Step) -> Instruction {
        self.backend.instruction(step.usage.opcode).expect("a backend's rules produce its own instructions")
    }

    /// The index of the intrinsic that a call goes to.
    pub fn intrinsic_called(&self, callee: &str) -> Option<usize> {
        self.intrinsics.get(callee.strip_prefix(PRIVATE)?).copied()
    }

    pub fn intrinsic(&self, index: usize) -> &'static Intrinsic {
        &self.backend.catalogue().intrinsics.get()[index]
    }

    pub fn allocations(&self, rule: usize, immediates: &[i64]) -> Allocations {
        let allocate = || registers::allocate(self, self.rules()[rule], immediates).map(Rc::from);
        self.allocations.borrow_mut().entry((rule, immediates.to_vec())).or_insert_with(allocate).clone()
    }
}
