//! Chooses instructions one by one, each for what it saves beyond those before it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::field::{self, Field};
use super::shape::Shape;
use super::{Candidate, Mine, Occurrence};

/// How many lists of constants are looked at, from the heaviest.
const MOST_LISTS: usize = 64;

/// An instruction of one of the programs.
type Key = (usize, u64);

/// Which places have been given to the instructions so far.
#[derive(Default)]
struct Cover {
    owners: FxHashMap<Key, usize>,
    /// What each place saves, until it loses one of its instructions.
    savings: Vec<f64>,
}

impl Cover {
    /// What a place would add, after those that it displaces.
    fn gain(&self, occurrence: &Occurrence, saving: f64) -> f64 {
        let mut displaced: Vec<_> = occurrence.keys().filter_map(|key| self.owners.get(&key).copied()).collect();
        displaced.sort_unstable();
        displaced.dedup();
        saving - displaced.into_iter().map(|owner| self.savings[owner]).sum::<f64>()
    }

    fn take(&mut self, occurrence: &Occurrence, saving: f64) {
        for key in occurrence.keys() {
            self.owners.insert(key, self.savings.len()).into_iter().for_each(|owner| self.savings[owner] = 0.0);
        }
        self.savings.push(saving);
    }
}

impl Occurrence {
    fn keys(&self) -> impl Iterator<Item = Key> {
        self.addresses.iter().map(|&address| (self.program, address))
    }

    /// A tied input that lives on needs a copy.
    fn saving(&self, tied: Option<usize>) -> f64 {
        self.weight * (self.addresses.len() - 1 - usize::from(tied.is_some_and(|input| !self.dies[input]))) as f64
    }

    fn fits(&self, fields: &[Field]) -> bool {
        fields.iter().zip(&self.constants).all(|(field, &value)| field.holds(value))
    }
}

impl Mine {
    /// At most `count` instructions, the best first. `trust` says what share of its estimate a shape is likely to save.
    pub fn choose(&self, count: usize, trust: &dyn Fn(&Shape) -> f64) -> Vec<Candidate> {
        let bound = |(shape, all): (&'_ Shape, &Vec<Occurrence>)| {
            trust(shape) * all.iter().map(|it| it.saving(None)).sum::<f64>()
        };
        let mut shapes: Vec<_> = self.shapes.iter().map(|entry| (bound(entry), entry.0)).collect();
        shapes.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        let best_after = |chosen: &[Candidate]| {
            let (cover, mut best) = (self.cover(chosen, trust), None::<Candidate>);
            for &(bound, shape) in &shapes {
                if bound <= best.as_ref().map_or(0.0, |best| best.estimate) {
                    break;
                }
                best = best.into_iter().chain(self.candidate(shape, &cover, trust(shape))).reduce(better);
            }
            best.filter(|best| best.estimate > 0.0)
        };
        let mut chosen = Vec::new();
        while let Some(best) = best_after(&chosen).filter(|_| chosen.len() < count) {
            chosen.push(best);
        }
        // A later choice may have left an earlier one little to do.
        for _ in 0..chosen.len() {
            chosen.remove(0);
            chosen.extend(best_after(&chosen));
        }
        chosen.sort_by(|a, b| b.estimate.total_cmp(&a.estimate));
        chosen
    }

    fn cover(&self, chosen: &[Candidate], trust: &dyn Fn(&Shape) -> f64) -> Cover {
        let mut cover = Cover::default();
        for candidate in chosen {
            for occurrence in self.shapes[&candidate.shape].iter().filter(|it| it.fits(&candidate.fields)) {
                let saving = occurrence.saving(candidate.tied) * trust(&candidate.shape);
                if cover.gain(occurrence, saving) > 0.0 {
                    cover.take(occurrence, saving);
                }
            }
        }
        cover
    }

    fn candidate(&self, shape: &Shape, cover: &Cover, trust: f64) -> Option<Candidate> {
        let ties: Vec<_> = if shape.is_tied() { (0..shape.inputs).map(Some).collect() } else { vec![None] };
        let with_tie = |tied| {
            let gains = self.shapes[shape].iter().map(|it| (it, cover.gain(it, it.saving(tied) * trust)));
            let mut gains: Vec<_> = gains.filter(|&(_, gain)| gain > 0.0).collect();
            let mut lists = BTreeMap::<&[i64], f64>::new();
            gains.iter().for_each(|(occurrence, gain)| *lists.entry(&occurrence.constants).or_default() += gain);
            let mut lists = Vec::from_iter(lists);
            lists.sort_by(|a, b| b.1.total_cmp(&a.1));
            lists.truncate(MOST_LISTS);
            let fields = field::choose(shape, &lists, self.word)?;
            // Two places of one shape may share an instruction, as in a long sum.
            let mut own = Cover::default();
            gains.retain(|&(occurrence, gain)| {
                let is_free = occurrence.fits(&fields) && occurrence.keys().all(|key| !own.owners.contains_key(&key));
                is_free.then(|| own.take(occurrence, gain)).is_some()
            });
            let (estimate, runs) = (gains.iter().map(|it| it.1).sum(), gains.iter().map(|it| it.0.weight).sum());
            gains.sort_by_key(|(_, gain)| Reverse(gain.to_bits()));
            let places = gains.iter().map(|(it, _)| (it.program, it.addresses[0])).collect();
            Some(Candidate { shape: shape.clone(), fields, tied, estimate, runs, places })
        };
        ties.into_iter().filter_map(with_tie).reduce(better)
    }
}

fn better(first: Candidate, second: Candidate) -> Candidate {
    if second.estimate > first.estimate { second } else { first }
}
