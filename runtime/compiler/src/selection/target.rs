//! What one function is compiled for: which extensions LLVM uses by itself, and so which rules are worth trying.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use isakit_ir::hardware_loop::HardwareLoop;
use isakit_runtime::rule::{Cost, Effects, Intrinsic, Operands, Part, Port, Rule, Source, Step};
use isakit_runtime::{Backend, Instruction, OperandKind, dag};
use rustc_hash::FxHashMap;

use super::Options;
use super::early::registers::{self, Allocation};
use super::frame::{Frame, is_stack_loose};
use super::gpr::Gprs;
use super::late::has_custom_compressions;
use super::meaning::Meanings;
use super::stage::{self, Stages};
use crate::builtins::intrinsic::{self, PRIVATE, is_strict};
use crate::ir::{Function, Module};
use crate::register::{Bank, Register};
use crate::selection::op::Op;
use crate::toolchain::Features;

/// Starts the attribute in which a function lists its extensions, as `+m,-zbb`.
pub(super) const FEATURES: &str = "\"target-features\"=\"";

fn feature_list(attributes: &str) -> &str {
    attributes.split_once(FEATURES).and_then(|(_, rest)| rest.split('"').next()).unwrap_or("")
}

pub(super) fn features(attributes: &str) -> Features {
    Features::new(feature_list(attributes).split(','))
}

fn weighs_size(attributes: &str) -> bool {
    attributes.contains(" optsize ") || attributes.contains(" minsize ")
}

/// The registers of each step of a rule, or why there are none.
pub(super) type Allocations = Result<Rc<[Allocation]>, String>;

pub(crate) struct Target<'m> {
    pub backend: Backend,
    pub meanings: &'m Meanings,
    pub options: Options,
    pub word: u32,
    pub frame: Frame,
    /// The integer registers that may hold a value.
    pub allocatable: Gprs,
    /// Whether some rule is tried on plain IR.
    pub has_early_rules: bool,
    pub has_late_rules: bool,
    pub has_lane_rules: bool,
    /// As under `-Os`.
    pub weighs_size: bool,
    /// What a native instruction takes as an immediate.
    pub small: RangeInclusive<i64>,
    pub features: Features,
    /// The function may change the rounding mode and test the IEEE 754 flags.
    pub is_strict: bool,
    /// By rule.
    stages: Vec<Stages>,
    /// For each root of the rules that are tried on machine code, how many nodes deep they reach.
    late_depths: FxHashMap<dag::Op, usize>,
    /// The index of each operator that the rules look for.
    operators: FxHashMap<Op, u32>,
    /// Those that hold under this `-march`.
    costs: FxHashMap<(Op, Operands), Vec<&'static Cost>>,
    intrinsics: FxHashMap<&'static str, usize>,
    allocations: RefCell<FxHashMap<(usize, Vec<i64>), Allocations>>,
}

/// What stands for every constant as a rule's root.
const ANY_CONSTANT: dag::Op = dag::Op::Constant(0);

impl<'m> Target<'m> {
    /// `attributes` and `frame` are those of the function.
    pub fn new(meanings: &'m Meanings, features: Features, options: Options, attributes: &str, frame: Frame) -> Self {
        let backend = meanings.backend;
        let addi = crate::standard::instruction(backend, "ADDI");
        let immediate = addi.and_then(|addi| addi.operands().find(|it| it.kind() == OperandKind::Immediate));
        let catalogue = backend.catalogue();
        let operators = catalogue.operators.get().iter().zip(0..);
        let mut target = Self {
            backend,
            meanings,
            options,
            word: backend.word_bits(),
            frame,
            allocatable: Gprs::NONE,
            has_early_rules: false,
            has_late_rules: false,
            has_lane_rules: false,
            weighs_size: weighs_size(attributes),
            small: immediate.map_or(0..=0, |immediate| immediate.range()),
            features,
            is_strict: is_strict(attributes),
            stages: Vec::new(),
            late_depths: FxHashMap::default(),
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
        target.allocatable = Gprs::such_that(backend, |register| target.can_allocate(register));
        target.stages = Stages::all(&target);
        for (rule, stages) in target.rules().iter().zip(&target.stages) {
            target.has_early_rules |= (stages.is_early || stages.is_early_if_narrow) && !rule.calls;
            target.has_late_rules |= stages.is_late;
            target.has_lane_rules |= stages.is_on_lanes;
            if let (true, parts @ [root, ..]) = (stages.is_late, rule.parts.get()) {
                let root = if let Part::Node(op, ..) = *root { op } else { ANY_CONSTANT };
                let depth = target.late_depths.entry(root).or_default();
                *depth = stage::depth(parts, 0).max(*depth);
            }
        }
        target
    }

    pub fn changes_plain_code(&self) -> bool {
        self.has_early_rules || self.has_lane_rules || self.changes_machine_code()
    }

    pub fn changes_machine_code(&self) -> bool {
        self.selects_late() || (self.options.auto_select && has_custom_compressions(self.backend, &self.features))
    }

    pub fn selects_late(&self) -> bool {
        self.has_late_rules || self.hardware_loop().is_some()
    }

    /// The one that plain code may use. Naming any of its instructions in `--no-select` rules it out.
    pub fn hardware_loop(&self) -> Option<&'m HardwareLoop> {
        let is_unselected =
            |own: &HardwareLoop| own.setups.iter().any(|it| self.meanings.unselected.contains(&it.opcode));
        self.options.auto_select.then(|| self.meanings.hardware_loop())?.filter(|own| !is_unselected(own))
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
        self.has(if bits <= 32 { "f" } else { "d" })
    }

    pub fn rules(&self) -> &'static [&'static Rule] {
        self.backend.catalogue().rules.get()
    }

    /// Where a rule may replace what is not the call of an intrinsic.
    pub fn stages(&self, rule: usize) -> Stages {
        self.stages[rule]
    }

    /// How far below a node of machine code the rules that start there reach, if any do.
    pub fn late_depth(&self, root: Op) -> Option<usize> {
        let root = if let Op::Constant(_) = root { ANY_CONSTANT } else { self.selectors_name(root) };
        self.late_depths.get(&root).copied()
    }

    /// How many low bits of a variable's register matter to a rule's instructions.
    pub fn demanded_bits(&self, rule: &Rule, variable: usize) -> u32 {
        let of_step = |step: &Step| {
            let ports = step.inputs.get().iter().zip(step.usage.inputs.get());
            let own = ports.filter(|(source, _)| **source == Source::Variable(variable));
            own.map(|(_, port)| self.meanings.of(step.usage.opcode).map_or(u32::MAX, |it| it.demanded[port.operand]))
                .max()
        };
        rule.steps.get().iter().filter_map(of_step).max().unwrap_or(0)
    }

    /// Whether a port takes two integer registers.
    pub fn is_pair(&self, port: &Port) -> bool {
        registers::bank(self, port) == Some(Bank::Pair)
    }

    /// The opposite of [`Self::selectors_name`], for an operator.
    pub fn operator(&self, op: dag::Op) -> Option<Op> {
        self.operators.iter().find(|(_, index)| op == dag::Op::Operator(**index)).map(|(&op, _)| op)
    }

    /// Whether some rule on scalars looks for an operator.
    pub fn wants(&self, op: Op) -> bool {
        let is_wanted = |&index: &u32| self.backend.catalogue().operators.get()[index as usize].terms > 0;
        matches!(op, Op::Constant(_) | Op::Narrow(_) | Op::Intrinsic(_))
            || self.operators.get(&op).is_some_and(is_wanted)
    }

    /// The most terms that a rule joins by an associative operator, and 0 for any other.
    pub fn longest_chain(&self, op: Op) -> usize {
        let index = self.operators.get(&op).filter(|_| op.associates());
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

/// Each function says in its attributes which extensions are native, and most say the same.
pub(crate) struct Targets<'a> {
    all: Vec<Target<'a>>,
    /// By the name of each function.
    indices: FxHashMap<&'a str, usize>,
}

impl<'a> Targets<'a> {
    pub fn new(meanings: &'a Meanings, module: &'a Module, options: &Options) -> Self {
        let (is_stack_loose, mut all, mut kinds) = (is_stack_loose(module), Vec::new(), FxHashMap::default());
        let index = |function: &'a Function| {
            let attributes = module.attributes(function);
            let frame = Frame::of(function, attributes, is_stack_loose);
            let kind = (feature_list(attributes), is_strict(attributes), weighs_size(attributes), frame);
            let index = *kinds.entry(kind).or_insert_with(|| {
                all.push(Target::new(meanings, features(attributes), *options, attributes, frame));
                all.len() - 1
            });
            (function.name(), index)
        };
        let indices = module.functions.iter().map(index).collect();
        Self { all, indices }
    }

    pub fn of(&self, function: &Function) -> &Target<'a> {
        &self.all[self.indices[function.name()]]
    }

    pub fn all(&self) -> impl Iterator<Item = &Target<'a>> {
        self.all.iter()
    }
}
