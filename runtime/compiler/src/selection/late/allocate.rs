//! Finds registers for the slots that an edit has touched, around those that LLVM has allocated.

use std::collections::BTreeSet;

use super::trace::{Mark, SlotId, Time, Trace};
use crate::selection::gpr::{Gpr, Gprs};

/// How many slots may be moved out of the way of one.
const MOST_EVICTIONS: usize = 4;

pub(super) struct Allocator {
    /// The registers that a slot may move to, the best first.
    pub spare: Vec<Gpr>,
}

/// Why there are no registers.
#[derive(Clone, Copy)]
pub(super) enum Conflict {
    /// The instruction at this time is the first to overwrite a value that is still needed.
    Overwritten(Time),
    Other,
}

impl Allocator {
    pub fn allocate(&self, trace: &mut Trace<'_>, since: Mark) -> Result<(), Conflict> {
        let (mut chains, mut seen) = (Vec::new(), BTreeSet::new());
        for slot in trace.touched_since(since) {
            let own = &trace[slot];
            if own.readers.first().is_some_and(|&first| own.writer.is_none_or(|writer| writer >= first)) {
                return Err(Conflict::Other);
            }
            if own.writer.is_none() {
                trace.place(slot, own.register, None);
            } else if !seen.contains(&slot) {
                let chain = chain(trace, slot).ok_or(Conflict::Other)?;
                seen.extend(chain.iter().copied());
                chains.push(chain);
            }
        }
        chains.iter().for_each(|chain| lift(trace, chain));
        chains.sort_by_key(|chain| class(trace, chain).iter().count());
        chains.iter().try_for_each(|chain| self.settle(trace, chain))
    }

    /// The registers that a chain may have: those that it had, and then the spare ones.
    fn choices(&self, trace: &Trace<'_>, chain: &[SlotId]) -> Vec<Gpr> {
        let mut left = class(trace, chain) - Gpr::ZERO.into();
        let all = chain.iter().map(|&slot| trace[slot].register).chain(self.spare.iter().copied());
        all.filter(|&register| {
            left.has(register) && {
                left = left - register.into();
                true
            }
        })
        .collect()
    }

    fn take_free(&self, trace: &mut Trace<'_>, chain: &[SlotId]) -> bool {
        let free = self.choices(trace, chain).into_iter().find(|&it| occupants(trace, chain, it).next().is_none());
        free.inspect(|&register| put(trace, chain, register)).is_some()
    }

    fn settle(&self, trace: &mut Trace<'_>, own: &[SlotId]) -> Result<(), Conflict> {
        if self.take_free(trace, own) {
            return Ok(());
        }
        let choices = self.choices(trace, own);
        for &register in choices.iter().take(2) {
            let (mark, mut moved) = (trace.mark(), Vec::new());
            while let Some(other) = { occupants(trace, own, register).next() }
                && let Some(other) = chain(trace, other).filter(|_| moved.len() < MOST_EVICTIONS)
            {
                lift(trace, &other);
                moved.push(other);
            }
            if occupants(trace, own, register).next().is_none() {
                put(trace, own, register);
                if moved.iter().all(|other| self.take_free(trace, other)) {
                    return Ok(());
                }
            }
            trace.undo(mark);
        }
        let writers = choices.iter().take(1).flat_map(|&it| occupants(trace, own, it)).map(|other| trace[other].writer);
        // If the other slot is the older one, this chain is what overwrites it.
        let first = writers.min().flatten().map(|first| trace[own[0]].writer.map_or(first, |own| own.max(first)));
        Err(first.map_or(Conflict::Other, Conflict::Overwritten))
    }
}

fn class(trace: &Trace<'_>, chain: &[SlotId]) -> Gprs {
    chain.iter().fold(Gprs::ALL, |class, &slot| class & trace[slot].class())
}

fn occupants<'t>(trace: &'t Trace<'_>, chain: &'t [SlotId], register: Gpr) -> impl Iterator<Item = SlotId> {
    chain.iter().filter_map(|&slot| trace.needs(slot)).flat_map(move |span| trace.occupants(register, span))
}

fn lift(trace: &mut Trace<'_>, chain: &[SlotId]) {
    chain.iter().for_each(|&slot| trace.place(slot, trace[slot].register, None));
}

fn put(trace: &mut Trace<'_>, chain: &[SlotId], register: Gpr) {
    chain.iter().for_each(|&slot| trace.place(slot, register, trace.needs(slot)));
}

/// The slots that tied operands keep in one register with this one, in order. `None` if one is overwritten too soon.
fn chain(trace: &Trace<'_>, slot: SlotId) -> Option<Vec<SlotId>> {
    let ties = |time: Time| {
        let inst = &trace.insts[&time];
        let pairs = inst.inputs.iter().flat_map(|input| inst.outputs.iter().map(move |output| (input, output)));
        pairs
            .filter(|(input, output)| input.operand.is_some() && input.operand == output.operand)
            .map(|(a, b)| (a.slot, b.slot))
    };
    let before = |&slot: &SlotId| ties(trace[slot].writer?).find(|tie| tie.1 == slot).map(|tie| tie.0);
    let mut chain = Vec::from_iter(std::iter::successors(Some(slot), before).last());
    loop {
        let last = chain[chain.len() - 1];
        let readers = &trace[last].readers;
        let mut after =
            readers.iter().flat_map(|&time| ties(time).filter(|tie| tie.0 == last).map(move |tie| (time, tie.1)));
        match (after.next(), after.next()) {
            (None, _) => return Some(chain),
            (Some((time, next)), None) if Some(&time) == readers.last() => chain.push(next),
            _ => return None,
        }
    }
}
