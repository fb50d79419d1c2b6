//! The inputs that a Pat is tried on, in order.

use fastrand::Rng;
use isakit_ir::{Quantity, Role};

use super::Difference;
use super::values::{self, around, combinations, distinct, pick, within};
use crate::rewrite::bench::Bench;

/// How many combinations of corners are tried. Three inputs of 64 bits have fewer.
const CORNERS: usize = 1 << 15;
/// How many inputs each later stage tries, where it has a choice.
const STAGE: usize = 1 << 12;

pub(super) enum Stop {
    Differ(Box<Difference>),
    Late,
}

/// An input that is no constant.
struct Free {
    position: usize,
    quantity: Quantity,
    corners: Vec<u128>,
    /// The hints, and then their neighbours.
    hints: Vec<u128>,
}

struct Search<'s, 'a> {
    bench: &'s mut Bench<'a>,
    constants: &'s [Vec<u128>],
    free: &'s [Free],
    inputs: Vec<u128>,
    rng: Rng,
}

/// `constants` are the legal ones, of which there is at least one set.
pub(super) fn run(bench: &mut Bench<'_>, constants: &[Vec<u128>]) -> Result<(), Stop> {
    let (quantities, hints) = (bench.subject.inputs, bench.subject.hints);
    let free = quantities.iter().zip(0..).filter(|(quantity, _)| !matches!(quantity.role, Role::Constant(_)));
    let free = free.map(|(&quantity, position)| Free {
        position,
        quantity,
        corners: values::corners(quantity),
        hints: distinct(quantity, hints.iter().copied().chain(hints.iter().copied().flat_map(around)).chain([0])),
    });
    let free: Vec<_> = free.collect();
    let mut search = Search { bench, constants, free: &free, inputs: constants[0].clone(), rng: Rng::with_seed(0) };
    search.combine(|input| &input.corners, CORNERS)?;
    search.combine(|input| &input.hints, STAGE)?;
    search.each_constant()?;
    search.each_value()?;
    (0..STAGE).try_for_each(|_| {
        search.draw(None);
        search.attempt()
    })
}

impl<'s> Search<'s, '_> {
    fn attempt(&mut self) -> Result<(), Stop> {
        match self.bench.difference(&self.inputs) {
            Some(difference) => Err(Stop::Differ(difference)),
            None if self.bench.is_late() => Err(Stop::Late),
            None => Ok(()),
        }
    }

    /// Every combination of the first values of each list. The likeliest constants join as far as there is room, and
    /// else take turns.
    fn combine(&mut self, list: impl Fn(&'s Free) -> &'s [u128], most: usize) -> Result<(), Stop> {
        let mut lengths = within(self.free.iter().map(|input| list(input).len()).collect(), most);
        let (likeliest, room) = (self.constants.len().min(32), most / lengths.iter().product::<usize>());
        lengths.push(likeliest.min(room));
        combinations(&lengths, |indices| {
            let constants = if room < likeliest {
                pick(&mut self.rng, &self.constants[..likeliest])
            } else {
                &self.constants[indices[self.free.len()]]
            };
            self.inputs.clone_from(constants);
            self.free.iter().zip(indices).for_each(|(input, &index)| self.inputs[input.position] = list(input)[index]);
            self.attempt()
        })
    }

    /// Every set of legal constants, with values that lie around them among others.
    fn each_constant(&mut self) -> Result<(), Stop> {
        for index in 0..self.constants.len() {
            for _ in 0..(STAGE / self.constants.len()).max(6) {
                self.draw(Some(index));
                self.attempt()?;
            }
        }
        Ok(())
    }

    /// Each corner, hint and simple value of each input, whatever was left out of the combinations.
    fn each_value(&mut self) -> Result<(), Stop> {
        for input in self.free {
            let values = input.corners.iter().chain(&input.hints).copied().chain(values::simple(input.quantity));
            for value in distinct(input.quantity, values).into_iter().flat_map(|value| [value; 4]) {
                self.draw(None);
                self.inputs[input.position] = value;
                self.attempt()?;
            }
        }
        Ok(())
    }

    /// Random inputs, with the constants of this index if one is given.
    fn draw(&mut self, constants: Option<usize>) {
        let rng = &mut self.rng;
        self.inputs.clone_from(constants.map_or_else(|| pick(rng, self.constants), |index| &self.constants[index]));
        for input in self.free {
            let value = match rng.u8(..4) {
                0 => *pick(rng, &input.corners),
                1 => values::random(rng, input.quantity, &input.hints),
                _ => values::random(rng, input.quantity, &self.inputs),
            };
            self.inputs[input.position] = value;
        }
    }
}
