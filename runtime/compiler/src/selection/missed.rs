//! Finds the Pat that comes nearest to a value which none has taken, for `-Rpass-missed=isakit`.

use std::cmp::Reverse;

use isakit_runtime::dag::{self, Dag, Type, ValueId};
use isakit_runtime::rule::Part;

use super::stage;
use super::target::Target;

/// How many nodes are looked at, for one rule.
const MOST_VISITS: u32 = 2_000;
/// A Pat of which only the root matches is not near.
const LEAST_NODES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The program has no such node as the Pat's part at this position.
    Node(usize),
    /// It has no constant there, or another one.
    Constant(usize, Option<i64>),
    /// A variable that the Pat has twice would have two values.
    Repeated,
    /// The nodes match, but the Pat does not take their constants.
    Refused,
    /// It would move or repeat an access, or have another effect.
    Unsafe,
    /// It would save this many instructions, which is none or fewer.
    Cost(isize),
    Size,
    Registers,
}

#[derive(Clone, Copy)]
pub(crate) struct Miss {
    pub rule: usize,
    /// How many of its nodes match.
    pub nodes: usize,
    pub failure: Failure,
}

impl Miss {
    /// Of a rule that matches whole.
    pub fn whole(target: &Target<'_>, rule: usize, failure: Failure) -> Self {
        Self { rule, nodes: count(target.rules()[rule].parts.get()), failure }
    }
}

/// How many nodes a pattern has.
pub(super) fn count(parts: &[Part]) -> usize {
    parts.iter().filter(|part| matches!(part, Part::Node(dag::Op::Operator(_), ..))).count()
}

/// Among some rules, none of which the selector has offered for `root`.
pub(super) fn nearest(
    target: &Target<'_>,
    dag: Dag<'_>,
    root: ValueId,
    is_tried: impl Fn(usize) -> bool,
) -> Option<Miss> {
    let miss = |rule: usize| {
        let parts = Some(target.rules()[rule].parts.get()).filter(|parts| count(parts) >= LEAST_NODES)?;
        let fit = Walk { target, dag, parts, visits: 0 }.part(0, root, Fit::default());
        Some((Miss { rule, nodes: fit.nodes, failure: fit.failure.unwrap_or(Failure::Refused) }, fit.faults))
    };
    let is_explained = |&rule: &usize| is_tried(rule) && !target.stages(rule).spells_lanes;
    let misses = (0..target.rules().len()).rev().filter(is_explained).filter_map(miss);
    let near = misses.filter(|(miss, _)| miss.nodes >= LEAST_NODES);
    near.max_by_key(|&(miss, faults)| (miss.nodes, Reverse(faults))).map(|(miss, _)| miss)
}

/// How well the parts that have been walked fit.
#[derive(Clone, Default)]
struct Fit {
    nodes: usize,
    faults: usize,
    /// The first.
    failure: Option<Failure>,
    variables: Vec<(usize, ValueId)>,
}

impl Fit {
    fn failing(self, failure: Failure) -> Self {
        Self { faults: self.faults + 1, failure: self.failure.or(Some(failure)), ..self }
    }
}

struct Walk<'w> {
    target: &'w Target<'w>,
    dag: Dag<'w>,
    parts: &'w [Part],
    visits: u32,
}

impl<'w> Walk<'w> {
    fn nodes(&self, value: ValueId) -> &'w [dag::Node] {
        let value = self.dag.values.get()[value.0 as usize];
        &self.dag.nodes.get()[value.first.0 as usize..value.end.0 as usize]
    }

    fn part(&mut self, at: usize, value: ValueId, mut fit: Fit) -> Fit {
        let constants = || {
            self.nodes(value).iter().filter_map(|it| if let dag::Op::Constant(own) = it.op { Some(own) } else { None })
        };
        match self.parts[at] {
            Part::Node(op, ty, _) => self.node(at, op, ty, value, fit),
            Part::Literal(wanted) if constants().any(|own| own == wanted) => fit,
            Part::Literal(_) => fit.failing(Failure::Constant(at, constants().next())),
            Part::Constant(_) if constants().next().is_none() => fit.failing(Failure::Constant(at, None)),
            Part::Constant(variable) | Part::Value(variable) => {
                let differs = fit.variables.iter().any(|&(other, own)| other == variable && own != value);
                fit.variables.push((variable, value));
                if differs { fit.failing(Failure::Repeated) } else { fit }
            }
        }
    }

    fn node(&mut self, at: usize, op: dag::Op, ty: Type, value: ValueId, fit: Fit) -> Fit {
        let (positions, mut best): (Vec<_>, Option<Fit>) = (stage::operands(self.parts, at).collect(), None);
        let commutes = self.target.operator(op).is_some_and(|op| op.commutes());
        for node in self.nodes(value).iter().filter(|node| (node.op, node.ty) == (op, ty)) {
            let mut operands = self.dag.operands.get()[node.operands as usize..][..positions.len()].to_vec();
            for _ in 0..1 + usize::from(commutes) {
                self.visits += 1;
                if self.visits > MOST_VISITS && best.is_some() {
                    break;
                }
                let start = Fit { nodes: fit.nodes + usize::from(!positions.is_empty()), ..fit.clone() };
                let own = positions.iter().zip(&operands).fold(start, |fit, (&at, &value)| self.part(at, value, fit));
                best = best.filter(|best| (best.nodes, own.faults) >= (own.nodes, best.faults)).or(Some(own));
                operands.reverse();
            }
        }
        best.unwrap_or_else(|| fit.failing(Failure::Node(at)))
    }
}
