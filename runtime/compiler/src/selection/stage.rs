//! Whether a rule is tried on IR, on machine code, on both, or on lanes.

use isakit_runtime::dag::Type;
use isakit_runtime::rule::{Operands, Part, Port, Rule, Step, Usage};
use rustc_hash::FxHashSet;

use super::gpr::{Gpr, Gprs};
use super::op::Op;
use super::target::Target;
use crate::register::{Bank, Register};

#[derive(Clone, Copy, Default)]
pub(crate) struct Stages {
    pub is_early: bool,
    /// It is tried early on values that are narrower than a word.
    pub is_early_if_narrow: bool,
    pub is_late: bool,
    pub is_on_lanes: bool,
    /// It has the lanes of a rule on vectors as shifts and masks, which nearly any code would nearly match.
    pub spells_lanes: bool,
}

/// Whether a rule matches vectors, and no intrinsic.
pub(super) fn is_on_lanes(rule: &Rule) -> bool {
    let parts = rule.parts.get().iter().filter_map(|it| if let Part::Node(_, ty, _) = it { Some(ty) } else { None });
    parts.chain(rule.variables.get()).any(|ty| matches!(ty, Type::Vector(..)))
}

impl Stages {
    /// By rule. One that could lose a part to a smaller rule on IR is tried there too.
    pub fn all(target: &Target) -> Vec<Self> {
        let mut all: Vec<_> = target.rules().iter().map(|rule| Self::of(target, rule)).collect();
        let operators = |rule: &Rule| nodes(target, rule.parts.get()).map(|node| node.op).collect::<Vec<_>>();
        let early = target.rules().iter().zip(&all).filter(|(rule, it)| it.is_early && !it.is_late && !rule.calls);
        let rivals: FxHashSet<_> = early.map(|(rule, _)| operators(rule)).filter(|rival| !rival.is_empty()).collect();
        for (rule, stages) in target.rules().iter().zip(&mut all).filter(|(_, it)| it.is_late) {
            let own = operators(rule);
            let count = |all: &[Op], op: &Op| all.iter().filter(|&it| it == op).count();
            let is_part = |rival: &Vec<Op>| rival.iter().all(|op| count(rival, op) <= count(&own, op));
            stages.is_early |= rivals.iter().any(|rival| rival.len() < own.len() && is_part(rival));
        }
        let on_lanes = target.rules().iter().filter(|rule| is_on_lanes(rule));
        let places: FxHashSet<_> = on_lanes.map(|rule| rule.place.get()).collect();
        target.rules().iter().zip(&mut all).for_each(|(rule, it)| it.spells_lanes = places.contains(rule.place.get()));
        all
    }

    /// Machine code has exact costs, so IR is left with what the code generator would take apart, and with the rules
    /// that need its register allocator.
    fn of(target: &Target, rule: &Rule) -> Self {
        let is_native = |step| target.instruction(step).extension().is_some_and(|name| target.has(name));
        // LLVM has its own patterns for the instructions that it knows, unless a Pat's `AddedComplexity` says otherwise.
        let is_llvms =
            !rule.calls && !is_on_lanes(rule) && rule.added_complexity <= 0 && rule.steps.get().iter().all(is_native);
        let is_unselected = rule.steps.get().iter().any(|step| target.meanings.unselected.contains(&step.usage.opcode));
        if !target.options.auto_select || is_unselected || is_llvms {
            return Self::default();
        } else if is_on_lanes(rule) {
            let is_pure = |step: &Step| {
                let Usage { uses, defs, effects, .. } = step.usage;
                uses.get().is_empty()
                    && defs.get().is_empty()
                    && !(effects.loads || effects.stores || effects.is_ordered)
            };
            // With the V extension, LLVM has registers for vectors.
            let is_ours = target.options.selects_lanes && !target.has("zve32x");
            return Self { is_on_lanes: is_ours && rule.steps.get().iter().all(is_pure), ..Self::default() };
        }
        let is_late =
            !rule.calls && is_on_words(target, rule) && rule.steps.get().iter().all(|it| is_plain(target, it));
        let parts = rule.parts.get();
        // Only IR says that the amount by which a narrow value is shifted lies below its width.
        let is_early_if_narrow =
            target.word > 32 && nodes(target, parts).any(|node| node.op.shifts() && !node.has_constant);
        let is_taken_apart = |Node { op, has_constant }| {
            let count = |kind| target.count(op, kind, target.word);
            count(Operands::Constant).filter(|_| has_constant).or_else(|| count(Operands::Registers)) > Some(1)
        };
        Self {
            is_early: !is_late || nodes(target, parts).any(is_taken_apart),
            is_early_if_narrow,
            is_late,
            ..Self::default()
        }
    }
}

/// Machine code shows neither narrower types, nor whether two accesses may be made one.
fn is_on_words(target: &Target, rule: &Rule) -> bool {
    let is_word = |ty: &Type| [Type::Void, Type::Int(target.word as u8)].contains(ty);
    let mut types =
        rule.parts.get().iter().filter_map(|it| if let Part::Node(_, ty, _) = it { Some(ty) } else { None });
    let accesses = nodes(target, rule.parts.get()).filter(|node| node.op.is_access()).count();
    let made: usize = rule.steps.get().iter().map(|step| step.usage.access_sizes.get().len()).sum();
    accesses <= 1 && made <= accesses && types.all(is_word) && rule.variables.get().iter().all(is_word)
}

/// The integer registers that a port takes. `None` for any other port.
pub(super) fn class(target: &Target, port: &Port) -> Option<Gprs> {
    let names = port.values.names.get();
    let first = Register::named(target.backend, names.first()?.0.get())?;
    (first.bank == Bank::Integer && port.values.register_bits == target.word)
        .then(|| names.iter().map(|named| Gpr::new(named.1)).collect())
}

/// Whether an instruction takes any integer registers, and touches nothing else but memory.
pub(super) fn is_plain(target: &Target, step: &Step) -> bool {
    let (usage, is_standard) = (step.usage, target.instruction(step).extension().is_some());
    let is_free = |port: &Port| {
        let takes_all = class(target, port).is_some_and(|class| (target.allocatable - class).is_empty());
        port.values.register_bits == 0 || (takes_all && !port.early_clobber && (is_standard || !port.is_restricted))
    };
    usage.outputs.get().iter().chain(usage.inputs.get()).all(is_free)
        && usage.uses.get().is_empty()
        && usage.defs.get().is_empty()
        && !usage.effects.is_ordered
        && !usage.effects.uses_float_environment
}

struct Node {
    op: Op,
    /// As its last operand.
    has_constant: bool,
}

fn nodes(target: &Target<'_>, parts: &[Part]) -> impl Iterator<Item = Node> {
    parts.iter().enumerate().filter_map(|(at, part)| {
        let Part::Node(op, ..) = *part else { return None };
        let last = operands(parts, at).last().map(|at| parts[at]);
        Some(Node {
            op: target.operator(op)?,
            has_constant: matches!(last, Some(Part::Constant(_) | Part::Literal(_))),
        })
    })
}

/// The positions of the operands of the part at `at`.
pub(super) fn operands(parts: &[Part], at: usize) -> impl Iterator<Item = usize> {
    let count = if let Part::Node(.., count) = parts[at] { count.into() } else { 0 };
    (0..count).scan(None, move |last: &mut Option<usize>, _: usize| {
        *last = Some(last.map_or(at + 1, |last| end(parts, last)));
        *last
    })
}

/// The position after a part and all that lies below it.
fn end(parts: &[Part], mut at: usize) -> usize {
    let mut pending = 1_usize;
    while pending > 0 {
        pending = pending - 1 + if let Part::Node(.., count) = parts[at] { count.into() } else { 0 };
        at += 1;
    }
    at
}

/// The number of nodes on the longest way down from the part at `at`.
pub(super) fn depth(parts: &[Part], at: usize) -> usize {
    operands(parts, at).map(|operand| 1 + depth(parts, operand)).max().unwrap_or(0)
}
