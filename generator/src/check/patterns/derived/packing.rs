//! Finds the lanes in an instruction's `Semantics`.
//!
//! The semantics are run with one lane of each vector, and zeros in the others. If the whole result is proved to be
//! those of the lanes side by side, or their sum, then the nodes for the one lane hold for all.

use isakit_ir::term::spell::{Speller, Spelt};
use isakit_ir::term::{Op, Outcome, TermId, Terms, Unknown};
use isakit_ir::{Binary, Comparison, Sign, Width};

use rustc_hash::FxHashMap;

use super::{Deriver, MOST_NODES, Refusal, Run, Source, idioms};
use crate::check::context::Context;
use crate::check::patterns::lanes;
use crate::model::{Matched, Pattern, Root, ValueType, Vector};

const LANES: [Width; 3] = [Width::BYTE, Width::HALF, Width::WORD];

/// What an instruction makes of an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Vector,
    /// Its low bits go to every lane.
    Splat,
    /// The sum of the lanes is added to it.
    Accumulator,
    /// An immediate, or an operand that is not read.
    Other,
}

#[derive(Clone)]
pub(super) struct Packing {
    vector: Vector,
    /// By operand.
    roles: Vec<Role>,
    /// Whether the semantics take the second lane out of each vector. If they use masks, only an idiom is looked for.
    is_sliced: bool,
    /// The width of the result, if that is a sum over the lanes.
    sum: Option<Width>,
    /// The accumulator, among the terms of one lane.
    start: Option<TermId>,
}

impl Deriver<'_, '_> {
    /// The Pats on vectors, if it has lanes.
    pub(super) fn on_lanes(&self) -> Vec<Pattern> {
        let Some(mut packing) = self.packing() else { return Vec::new() };
        let mut terms = Terms::default();
        packing.start = packing.accumulator().map(|operand| terms.input(operand, packing.width()));
        let first = |terms: &mut Terms, operand| terms.input(operand, packing.vector.lane);
        let Some((outcome, value)) = self.lane(&mut terms, &packing, first) else { return Vec::new() };
        let mut run = Run { terms, outcome, zero: None };
        let source = |spelt| Source { root: Root::Plain, spelt, packing: Some(packing.clone()) };
        let mut sources: Vec<_> = self.spellings(&mut run, value, &packing).into_iter().map(source).collect();
        sources.extend(sources.iter().filter_map(Source::without_masks).collect::<Vec<_>>());
        let mut patterns: Vec<_> = sources.iter().filter_map(|source| self.pattern(&run, source).ok()).collect();
        patterns.dedup_by(|a, b| a.from == b.from);
        patterns
    }

    fn packing(&self) -> Option<Packing> {
        let (Run { mut terms, outcome, .. }, word) = (self.run(None).ok()?, self.cx.target.word);
        let is_plain = outcome.accesses.is_empty() && terms.as_constant(outcome.jumps) == Some(0);
        let whole = *outcome.outputs.values().next().filter(|_| is_plain && outcome.outputs.len() == 1)?;
        let whole = with_sums_outermost(&mut terms, whole);
        let mut sizes = vec![terms[whole].width, word, Width::WORD];
        sizes.retain(|size| size.bits() <= terms[whole].width.bits().min(Width::DOUBLE.bits()));
        sizes.dedup();
        let mut all = Vec::new();
        for (is_sliced, lane) in [true, false].into_iter().flat_map(|is_sliced| LANES.map(|lane| (is_sliced, lane))) {
            let Some(roles) = self.roles(&terms, whole, lane, is_sliced) else { continue };
            for size in sizes.iter().filter(|size| (2 * lane.bits()..=word.bits()).contains(&size.bits())) {
                let vector = Vector { lanes: (size.bits() / lane.bits()) as u8, lane };
                let sums = sizes.iter().copied().filter(|_| is_sliced).map(Some);
                let sums = sums.chain((!roles.contains(&Role::Accumulator)).then_some(None));
                all.extend(sums.map(|sum| Packing { vector, roles: roles.clone(), is_sliced, sum, start: None }));
            }
        }
        all.into_iter().find(|packing| self.holds(&mut terms, whole, packing).unwrap_or(false))
    }

    /// `None` if no register is a vector.
    fn roles(&self, terms: &Terms, whole: TermId, lane: Width, is_sliced: bool) -> Option<Vec<Role>> {
        let (demands, mut roles) = (terms.demanded_bits(&[whole]), vec![Role::Other; self.instruction.operands.len()]);
        let register = |id: TermId| match terms[id].op {
            Op::Unknown(Unknown::Input(operand)) => self.ty(operand).class().map(|_| operand),
            _ => None,
        };
        for id in terms.reach(&[whole]) {
            let (term, bits) = (&terms[id], lane.bits());
            let is_lane = match (term.op, &term.operands[..]) {
                (Op::Slice(low), _) => low == bits,
                (Op::Binary(Binary::ShiftRight(_)), &[_, by]) => terms.as_constant(by) == Some(bits.into()),
                _ => false,
            };
            if let Some(operand) = register(id) {
                let wide = if is_sliced { Role::Accumulator } else { Role::Vector };
                roles[operand] = if demands[&id] <= bits { Role::Splat } else { wide };
            } else if is_lane {
                let first = term.operands[0];
                let source = if terms[first].op == Op::Slice(0) { terms[first].operands[0] } else { first };
                register(source).into_iter().for_each(|operand| roles[operand] = Role::Vector);
            }
        }
        let accumulators = roles.iter().filter(|&&role| role == Role::Accumulator).count();
        (roles.contains(&Role::Vector) && accumulators <= 1).then_some(roles)
    }

    fn holds(&self, terms: &mut Terms, whole: TermId, packing: &Packing) -> Option<bool> {
        let (Vector { lanes, lane }, width) = (packing.vector, packing.width());
        let register = |terms: &mut Terms, operand| {
            let class = self.ty(operand).class();
            terms.input(operand, class.map_or(self.cx.target.word, |it| self.operands.files[it.file].width))
        };
        let start = packing.accumulator().map(|operand| register(terms, operand));
        let mut joined = start.map(|start| terms.resize(start, width)).unwrap_or_else(|| terms.constant(width, 0));
        for low in (0..u32::from(lanes)).map(|index| index * lane.bits()) {
            let own = |terms: &mut Terms, operand| {
                let register = register(terms, operand);
                terms.make(Op::Slice(if packing.roles[operand] == Role::Vector { low } else { 0 }), lane, &[register])
            };
            let value = self.lane(terms, packing, own)?.1;
            joined = match packing.sum {
                Some(_) => terms.binary(Binary::Add, joined, value),
                None => {
                    let (wide, by) = (terms.resize(value, width), terms.constant(width, low.into()));
                    let placed = terms.binary(Binary::ShiftLeft, wide, by);
                    terms.binary(Binary::Or, joined, placed)
                }
            };
        }
        let whole = terms.resize(whole, width);
        let differs = terms.compare(Comparison::Ne, whole, joined);
        Some(idioms::is_never(terms, differs))
    }

    /// What one lane gives. `own` makes the lane of an operand.
    fn lane(
        &self,
        terms: &mut Terms,
        packing: &Packing,
        own: impl Fn(&mut Terms, usize) -> TermId,
    ) -> Option<(Outcome, TermId)> {
        let argument = |terms: &mut Terms, operand: usize, width| match packing.roles[operand] {
            Role::Vector | Role::Splat => {
                let lane = own(terms, operand);
                terms.resize(lane, width)
            }
            Role::Accumulator => terms.constant(width, 0),
            Role::Other => terms.input(operand, width),
        };
        let outcome = self.execute(terms, argument).ok()?;
        let value = low_bits(terms, *outcome.outputs.values().next()?, packing.sum.unwrap_or(packing.vector.lane));
        Some((outcome, value))
    }

    /// The idiom that a lane is, and its steps at the least width that holds them.
    fn spellings(&self, run: &mut Run, value: TermId, packing: &Packing) -> Vec<Spelt> {
        let (lane, result) = (packing.vector.lane, run.terms[value].width);
        let operand = |id| match self.ty(run.operand(id)?).class() {
            Some(_) => Some(Spelt::Leaf(id, lane)),
            None => Some(Spelt::Immediate(id, Sign::Signed, lane)),
        };
        let operands: Vec<_> = run.terms.reach(&[value]).into_iter().filter_map(operand).collect();
        let idiom = idioms::equal_lane(self.cx, &mut run.terms, value, &operands, lane);
        if !packing.is_sliced {
            return Vec::from_iter(idiom);
        }
        let (is_leaf, is_immediate) = (|id| run.operand(id).is_some(), self.immediates(run));
        let spell = |width| {
            let mut speller =
                Speller { is_immediate: &is_immediate, ..Speller::new(&run.terms, width, &is_leaf, MOST_NODES) };
            let spelt = speller.low(value);
            let spelt = if width == result {
                spelt
            } else {
                Spelt::Node { name: "trunc", width: result, operands: vec![spelt] }
            };
            Some(spelt).filter(|spelt| !spelt.parts().iter().any(|it| matches!(it, Spelt::Opaque(..))))
        };
        let widths = LANES.into_iter().chain([Width::DOUBLE]);
        let steps =
            widths.filter(|it| (result.bits()..=self.cx.target.word.bits()).contains(&it.bits())).find_map(spell);
        let mut all = Vec::from_iter(idiom);
        // A sum has one spelling in the selector, so its steps add nothing to an idiom.
        all.extend(steps.filter(|steps| !all.contains(steps) && (all.is_empty() || packing.sum.is_none())));
        all
    }
}

/// The same value, with what both arms of a choice add to taken out of it. A solver is slow to see that.
fn with_sums_outermost(terms: &mut Terms, whole: TermId) -> TermId {
    let mut new = FxHashMap::default();
    for id in terms.reach(&[whole]) {
        let term = terms[id].clone();
        let operands: Vec<_> = term.operands.iter().map(|operand| new[operand]).collect();
        let zero = terms.constant(term.width, 0);
        let ways = |arm: TermId| match (terms[arm].op, &terms[arm].operands[..]) {
            (Op::Binary(Binary::Add), &[a, b]) => vec![[a, b], [b, a], [arm, zero]],
            _ => vec![[arm, zero]],
        };
        let shared = (term.op == Op::Select).then(|| {
            let pairs =
                ways(operands[1]).into_iter().flat_map(|yes| ways(operands[2]).into_iter().map(move |no| [yes, no]));
            pairs.into_iter().find(|[yes, no]| yes[0] == no[0])
        });
        let own = match shared.flatten() {
            Some([[sum, yes], [_, no]]) => {
                let chosen = terms.select(operands[0], yes, no);
                terms.binary(Binary::Add, sum, chosen)
            }
            None => terms.make(term.op, term.width, &operands),
        };
        new.insert(id, own);
    }
    new[&whole]
}

/// A term's low bits, without the parts of a concatenation that lie above them.
fn low_bits(terms: &mut Terms, id: TermId, width: Width) -> TermId {
    let term = terms[id].clone();
    match (term.op, &term.operands[..]) {
        _ if term.width == width => id,
        (Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)), &[left, right]) => {
            let [left, right] = [left, right].map(|side| low_bits(terms, side, width));
            terms.binary(op, left, right)
        }
        (Op::Binary(Binary::ShiftLeft), &[_, by]) if terms.as_constant(by) >= Some(width.bits().into()) => {
            terms.constant(width, 0)
        }
        (Op::Extend(_) | Op::Slice(0), &[inner]) if terms[inner].width.bits() >= width.bits() => {
            low_bits(terms, inner, width)
        }
        _ => terms.resize(id, width),
    }
}

impl Packing {
    fn accumulator(&self) -> Option<usize> {
        self.roles.iter().position(|&role| role == Role::Accumulator)
    }

    /// That of the whole result.
    fn width(&self) -> Width {
        self.sum.unwrap_or(ValueType::Vector(self.vector).width())
    }

    /// The type of the variable for a register.
    pub fn ty(&self, cx: &Context<'_>, operand: usize) -> ValueType {
        match self.roles[operand] {
            Role::Vector => ValueType::Vector(self.vector),
            Role::Accumulator => ValueType::Int(self.width()),
            Role::Splat | Role::Other => cx.target.word_type(),
        }
    }

    /// The pattern for all lanes. `variable` gives the variable for a leaf or an immediate.
    pub fn matched(
        &self,
        cx: &Context<'_>,
        run: &Run,
        spelt: &Spelt,
        variable: &mut impl FnMut(&Spelt) -> Option<Matched>,
    ) -> Result<Matched, Refusal> {
        let mut leaf = |spelt: &Spelt| match *spelt {
            Spelt::Immediate(id, sign, width) => {
                Some(lanes::splat(cx, self.vector.of(width), variable(&Spelt::Immediate(id, sign, cx.target.word))?))
            }
            Spelt::Leaf(id, width) => {
                let (own, is_splat) = (variable(spelt)?, self.roles[run.operand(id)?] == Role::Splat);
                let own = if is_splat { lanes::splat(cx, self.vector, own) } else { own };
                let wide = ValueType::Vector(self.vector.of(width));
                Some(if width == self.vector.lane { own } else { lanes::node(cx, "zext", wide, vec![own]) })
            }
            _ => None,
        };
        let each = lanes::matched(cx, spelt, self.vector, &mut leaf)?;
        let Some(width) = self.sum else { return Ok(each) };
        let sum = lanes::node(cx, "vecreduce_add", ValueType::Int(width), vec![each]);
        let Some(start) = self.start.and_then(|id| variable(&Spelt::Leaf(id, width))) else { return Ok(sum) };
        Ok(lanes::node(cx, "add", ValueType::Int(width), vec![start, sum]))
    }
}
