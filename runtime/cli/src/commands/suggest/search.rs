//! Goes from estimates to a set of instructions of which each is measured to save something.

use std::collections::HashMap;

use isakit_explorer::mining::{Mine, Shape};

use super::trial::{Bench, Trial};
use crate::session::{Outcome, Session};

/// How many sets of instructions are tried at first, at most.
const ROUNDS: usize = 3;
/// More are tried while most of a set's instructions never run, as where the hot accesses are volatile.
const MOST_ROUNDS: usize = 16;
/// Another is tried if an instruction has run less often than this share of its estimate.
const AS_EXPECTED: f64 = 0.75;
/// An instruction must save this share of some program's.
pub(super) const LEAST_SAVING: f64 = 0.001;

pub(super) struct Search<'a> {
    bench: &'a Bench<'a>,
    mine: &'a Mine,
    wanted: usize,
    /// The share of its estimate that a shape has turned out to save.
    trust: HashMap<Shape, f64>,
}

pub(super) struct Finding {
    pub trial: Trial,
    /// By instruction and by program.
    pub savings: Vec<Vec<i64>>,
}

impl<'a> Search<'a> {
    pub fn new(bench: &'a Bench<'a>, mine: &'a Mine, wanted: usize) -> Self {
        Self { bench, mine, wanted, trust: HashMap::new() }
    }

    pub fn run(mut self, session: &mut Session) -> Outcome<Option<Finding>> {
        let (bench, subjects) = (self.bench, self.bench.subjects);
        let (mut best, mut may_replace) = (self.best_of(session, ROUNDS)?, true);
        while let Some(trial) = best {
            let savings = bench.savings(session, &trial)?;
            let worth = |index: &usize| {
                savings[*index].iter().zip(subjects).map(|(&saved, it)| it.share(saved)).fold(0.0, f64::max)
            };
            let mut idle: Vec<_> = (0..savings.len()).filter(|it| worth(it) < LEAST_SAVING).collect();
            if idle.is_empty() {
                return Ok(Some(Finding { trial, savings }));
            }
            idle.sort_by(|a, b| worth(a).total_cmp(&worth(b)));
            let enough = trial.saving(subjects) - LEAST_SAVING * (idle.len() * subjects.len()) as f64;
            let is_as_good = |other: &Trial| other.saving(subjects) >= enough;
            let without = |session: &mut Session, gone: &[usize]| {
                let kept = (0..savings.len()).filter(|index| !gone.contains(index));
                bench.try_out(session, kept.map(|index| trial.candidates[index].clone()).collect())
            };
            best = None;
            if std::mem::take(&mut may_replace) {
                self.trust.extend(idle.iter().map(|&index| (trial.candidates[index].shape.clone(), 0.0)));
                best = self.best_of(session, 1)?.filter(is_as_good);
            }
            if best.is_none() && idle.len() > 1 {
                best = without(session, &idle)?.filter(is_as_good);
            }
            // Two may each do the other's work, and then only the worst goes.
            if best.is_none() {
                best = without(session, &idle[..1])?;
            }
        }
        Ok(None)
    }

    /// The selector may not find a shape where the search has, so each trial corrects the next's estimates.
    fn best_of(&mut self, session: &mut Session, rounds: usize) -> Outcome<Option<Trial>> {
        let (Self { bench, mine, wanted, trust }, mut best) = (self, None::<Trial>);
        for round in 1..=MOST_ROUNDS {
            let candidates = loop {
                let candidates = mine.choose(*wanted, &|shape| trust.get(shape).copied().unwrap_or(1.0));
                match bench.unselectable(&candidates)? {
                    refused if refused.is_empty() => break candidates,
                    refused => trust.extend(refused.into_iter().map(|it| (it.shape.clone(), 0.0))),
                }
            };
            let Some(trial) = bench.try_out(session, candidates)? else { break };
            let found = trial.candidates.iter().enumerate();
            let found = found.map(|(index, it)| (&it.shape, trial.runs(index, bench.subjects) / it.runs));
            let short: Vec<_> =
                found.filter(|&(shape, share)| share < AS_EXPECTED * trust.get(shape).unwrap_or(&1.0)).collect();
            let idle = short.iter().filter(|&&(_, share)| share == 0.0).count();
            let is_settled = short.is_empty() || (round >= rounds && 2 * idle <= trial.candidates.len());
            trust.extend(short.into_iter().map(|(shape, share)| (shape.clone(), share)));
            if best.as_ref().is_none_or(|best| trial.saving(bench.subjects) > best.saving(bench.subjects)) {
                best = Some(trial);
            }
            if is_settled {
                break;
            }
        }
        Ok(best)
    }
}
