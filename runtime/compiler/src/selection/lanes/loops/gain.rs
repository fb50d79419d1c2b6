//! Whether vectors pay for a loop, and from how many trips on.

use super::body::{Access, Body, is_hint};
use super::plan::{Carried, Plan};
use super::refusal::Refusal;
use super::starts::{distance, strides};
use crate::ir::{Layout, Operation, Value};
use crate::selection::lanes::lift::intrinsic;

/// Instructions, to count the trips and to see whether any are left over.
const COUNTING: u32 = 4;
/// Instructions, to compare two addresses.
const COMPARING: u32 = 3;
/// Up to so many trips, a scalar loop is unrolled and keeps what does not change in registers. A vector loop beside it
/// takes those registers, which pays only if it runs every time.
const SHORT: i64 = 20;

/// The least number of trips for which the vector loop should run. `spent` is what one round of it computes with.
pub(super) fn least_trips<'a>(
    body: &Body<'_, 'a>,
    layout: &Layout<'a>,
    plan: &Plan<'_, 'a>,
    spent: u32,
) -> Result<u32, Refusal<'a>> {
    let (shape, accesses) = (plan.shape, body.streams.len() as u32);
    check_distances(body, layout, plan)?;
    let (scalar, vector) = (shape.lanes * (accesses + work(body)), accesses + spent);
    let gain = scalar.checked_sub(vector).filter(|&gain| gain > 0).ok_or(Refusal::NoGain { scalar, vector, shape })?;
    let span = distance(body, layout, body.test.counter.value, body.test.bound.value);
    let trips = span.and_then(|span| span.checked_div(body.test.by)?.checked_add(1)).filter(|&trips| trips > 0);
    let slides = |access: &Access<'a>| {
        strides(body, layout, access.address).iter().any(|stride| stride % i64::from(shape.total() / 8) != 0)
    };
    let is_strict = !plan.cover.graph.target.allows_misaligned();
    if let Some(trips) = trips.filter(|&trips| trips <= SHORT && is_strict && body.streams.iter().any(slides)) {
        return Err(Refusal::Slides { trips, shape });
    }
    let after = |carried: &Carried| match carried {
        Carried::Sum(terms) => terms.iter().map(|term| 2 * term.factors.len() as u32).sum(),
        Carried::Lanes { .. } => 3 * shape.lanes,
    };
    let around = if trips.is_some() { 0 } else { COUNTING }
        + 2 * accesses
        + COMPARING * apart(body).count() as u32
        + plan.carried.iter().map(after).sum::<u32>();
    let least = (around / gain + 1) * shape.lanes;
    trips.filter(|&trips| trips < least.into()).map_or(Ok(least), |trips| Err(Refusal::TooFew { trips, least }))
}

/// The instructions that one iteration computes with, at the least. A Pat on scalars may do two steps in one.
fn work(body: &Body<'_, '_>) -> u32 {
    let steps = body.instructions().iter().enumerate().filter(|(_, it)| !is_hint(it)).map(|(position, instruction)| {
        let varies = instruction.result().is_some_and(|name| body.steps.of(Value::Local(name)).is_none());
        match body.operation(position) {
            Operation::Call(call) if varies && intrinsic(call).is_some_and(|name| name.ends_with("sat")) => 4,
            Operation::Call(_) | Operation::Select { .. } if varies => 2,
            Operation::Arithmetic { .. } if varies => 1,
            _ => 0,
        }
    });
    steps.sum::<u32>().div_ceil(2)
}

/// Each access at one address, with each other access that must not touch it.
pub(super) fn apart<'b, 'a>(body: &'b Body<'_, 'a>) -> impl Iterator<Item = [&'b Access<'a>; 2]> {
    let pairs = body.fixed.iter().flat_map(|fixed| {
        let loads = body.fixed.iter().filter(|other| fixed.is_store && !other.is_store);
        body.streams.iter().chain(loads).map(move |other| [fixed, other])
    });
    pairs.filter(|pair| pair.iter().any(|access| access.is_store))
}

/// Each two accesses to arrays.
pub(super) fn pairs<'b, 'a>(body: &'b Body<'_, 'a>) -> impl Iterator<Item = [&'b Access<'a>; 2]> {
    let streams = body.streams.iter().enumerate();
    streams.flat_map(|(index, later)| body.streams[..index].iter().map(move |earlier| [earlier, later]))
}

/// Refuses a loop whose test at run time would always fail.
fn check_distances<'a>(body: &Body<'_, 'a>, layout: &Layout<'a>, plan: &Plan<'_, 'a>) -> Result<(), Refusal<'a>> {
    let bytes = i64::from(plan.shape.total() / 8);
    for [a, b] in pairs(body) {
        match distance(body, layout, a.address, b.address).filter(|distance| distance % bytes != 0) {
            Some(distance) if (a.is_store || b.is_store) && distance.unsigned_abs() < bytes.unsigned_abs() => {
                return Err(Refusal::Overlaps);
            }
            Some(_) if !plan.cover.graph.target.allows_misaligned() => return Err(Refusal::NeverAligned(plan.shape)),
            _ => {}
        }
    }
    Ok(())
}
