//! Tries every input of a Pat that has few enough.
//!
//! The claim's terms are evaluated for many inputs at a time. Only where they suspect a difference does the bench run.

use std::sync::atomic::{AtomicU64, Ordering};

use isakit_ir::term::{Op, Place, Term, TermId, Unknown};
use isakit_ir::{Quantity, Rewrite, Role, Steps};
use rayon::prelude::*;

use super::bench::Bench;
use super::{Difference, Subject};
use crate::{Effort, Query};

const BATCH: u64 = 1 << 9;
/// How many batches one thread takes at a time.
const SHARE: u64 = 1 << 7;
/// How many expressions the bench may evaluate in all: so many for each input that the effort allows, or for 2^24.
const STEPS_EACH: u64 = 1 << 4;

pub(super) enum Ending {
    Agree,
    Differ(Box<Difference>),
    GivenUp,
}

/// The values that one input can have.
struct Domain {
    quantity: Quantity,
    steps: Option<Steps>,
    /// Its digit in the number of a set of inputs.
    shift: u32,
    bits: u32,
}

impl Domain {
    /// A digit past the last step gives some other constant, which does no harm.
    fn value(&self, number: u64) -> u128 {
        let digit = i128::from((number >> self.shift) & ((1 << self.bits) - 1));
        let value = self.steps.map_or(digit, |steps| i128::from(steps.min) + digit * i128::from(steps.step));
        value.cast_unsigned() & self.quantity.mask()
    }
}

fn most_bits(effort: Effort) -> u32 {
    if effort == Effort::Thorough { 32 } else { 16 }
}

/// `None` if there are too many inputs, or if memory or `pc` is among them.
fn domains(subject: Subject<'_>, effort: Effort) -> Option<Vec<Domain>> {
    let (mut domains, mut shift) = (Vec::new(), 0);
    for &quantity in subject.inputs {
        let steps = if let Role::Constant(steps) = quantity.role { steps } else { None };
        let bits = steps.map_or(quantity.bits, |steps| u64::BITS - steps.gaps().leading_zeros());
        domains.push(Domain { quantity, steps, shift, bits });
        shift += bits;
    }
    let Rewrite { library, source, result, .. } = subject.rewrite;
    let is_closed = [source, result].iter().all(|side| !library.effects(&side.value).uses_machine);
    (shift <= most_bits(effort) && is_closed).then_some(domains)
}

pub(super) fn is_possible(subject: Subject<'_>, effort: Effort) -> bool {
    domains(subject, effort).is_some()
}

pub(super) fn run(subject: Subject<'_>, query: Option<&Query>, effort: Effort) -> Ending {
    let Some(domains) = domains(subject, effort) else { return Ending::GivenUp };
    let count = 1_u64 << domains.iter().map(|domain| domain.bits).sum::<u32>();
    let (most_steps, steps) = (STEPS_EACH << most_bits(effort).max(24), AtomicU64::new(0));
    let share = |share: u64| {
        let (mut bench, mut filter) = (Bench::new(subject), query.map(|query| Filter::new(subject, query)));
        for first in (share * SHARE * BATCH..count.min((share + 1) * SHARE * BATCH)).step_by(BATCH as usize) {
            filter.iter_mut().for_each(|filter| filter.evaluate(&domains, first));
            let lanes = 0..BATCH.min(count - first);
            for lane in lanes.filter(|&lane| filter.as_ref().is_none_or(|it| it.suspects(lane as usize))) {
                let inputs: Vec<_> = domains.iter().map(|domain| domain.value(first + lane)).collect();
                if let Some(difference) = bench.difference(&inputs) {
                    return Some(Ending::Differ(difference));
                }
                let taken = bench.take_steps();
                if steps.fetch_add(taken, Ordering::Relaxed) + taken > most_steps || bench.is_spent() {
                    return Some(Ending::GivenUp);
                }
            }
        }
        None
    };
    (0..count.div_ceil(SHARE * BATCH)).into_par_iter().find_map_first(share).unwrap_or(Ending::Agree)
}

/// The value of each of a query's terms, on one batch of inputs.
struct Filter<'a> {
    subject: Subject<'a>,
    query: &'a Query,
    order: Vec<TermId>,
    columns: Vec<[u128; BATCH as usize]>,
    /// The positions in `order` of each case's parts, and then of the doubt.
    cases: Vec<Vec<usize>>,
}

impl<'a> Filter<'a> {
    fn new(subject: Subject<'a>, query: &'a Query) -> Self {
        let mut cases = [&query.cases[..], &[vec![query.doubt]]].concat();
        cases.retain(|case| case.iter().all(|&part| query.terms.as_constant(part) != Some(0)));
        let order = query.terms.reach(&cases.concat());
        let cases = cases.iter().map(|case| case.iter().map(|id| position(&order, *id)).collect()).collect();
        let columns = order.iter().map(|&id| [query.terms.as_constant(id).unwrap_or(0); BATCH as usize]).collect();
        Self { subject, query, order, columns, cases }
    }

    fn suspects(&self, lane: usize) -> bool {
        self.cases.iter().any(|case| case.iter().all(|&part| self.columns[part][lane] != 0))
    }

    fn evaluate(&mut self, domains: &[Domain], first: u64) {
        let (terms, states) = (&self.query.terms, &self.subject.rewrite.library.world.states);
        for (index, &id) in self.order.iter().enumerate() {
            let term @ Term { op, width, operands } = &terms[id];
            let (earlier, [column, ..]) = self.columns.split_at_mut(index) else { return };
            let operands: Vec<_> = operands.iter().map(|&operand| &earlier[position(&self.order, operand)]).collect();
            let lanes = column.iter_mut().enumerate();
            match (*op, &operands[..]) {
                (Op::Constant(_), _) => {}
                (Op::Unknown(Unknown::Input(input)), _) => {
                    lanes.for_each(|(lane, value)| *value = domains[input].value(first + lane as u64));
                }
                (Op::Unknown(Unknown::Initial(Place::State(state))), [at]) => lanes.for_each(|(lane, value)| {
                    *value = states[state.0].init.get(at[lane] as usize).copied().unwrap_or(0);
                }),
                (Op::Binary(op), [a, b]) => lanes.for_each(|(lane, value)| *value = op.apply(*width, a[lane], b[lane])),
                _ => lanes.for_each(|(lane, value)| {
                    let mut values = [0; 4];
                    values.iter_mut().zip(&operands).for_each(|(value, operand)| *value = operand[lane]);
                    *value = terms.apply(term, &values[..operands.len()], &mut |_, _| 0);
                }),
            }
        }
    }
}

fn position(order: &[TermId], id: TermId) -> usize {
    order.partition_point(|&other| other < id)
}
