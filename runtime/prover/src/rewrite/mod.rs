//! Judges the claim that the two sides of a Pat do the same: by proof, or else by every input, or else by some.

mod bench;
mod claim;
mod exhaust;
mod memory;
mod sample;

use isakit_ir::Subject;
use isakit_ir::term::{Op, Place, Unknown};
use isakit_runtime::Trap;

use self::bench::Bench;
use self::claim::Claim;
use self::exhaust::Ending;
use crate::{Answer, Effort, Query};

#[derive(Clone, Debug)]
pub enum Verdict {
    /// The sides agree on all inputs: the solver has shown it, or each one was run.
    Proved,
    /// They agree on this many inputs, and nothing is known of the rest.
    Tested(usize),
    /// The interpreter has seen them differ.
    Differ(Box<Difference>),
    /// The selector takes no constants, or none of those that were tried.
    NoConstants,
    /// The source is undefined on every input, or on every one that was tried.
    NeverDefined,
    /// They agree on this many inputs, and there was no time for the rest of the tests.
    TooSlow(usize),
}

/// The smallest inputs that were found to tell two sides apart.
#[derive(Clone, Debug)]
pub struct Difference {
    /// One for each of [`Subject::inputs`].
    pub inputs: Vec<u128>,
    /// What is wrong.
    pub fault: Fault,
    /// What the source does.
    pub source: Conduct,
    /// What the result does.
    pub result: Conduct,
}

/// What a result does wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It traps where the source does not, or not as the source does.
    Trap,
    /// It gives another value.
    Value,
    /// It reads other bytes.
    Loads,
    /// It writes other bytes, or other values to them.
    Stores,
}

/// The first `size` of `bytes` lie at `address`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// That of the first byte.
    pub address: u64,
    /// From 1 to 16.
    pub size: usize,
    /// In memory order.
    pub bytes: [u8; 16],
}

/// What one side does.
#[derive(Clone, Debug, Default)]
pub struct Conduct {
    /// One for each of [`Subject::results`], unless it traps.
    pub values: Vec<u128>,
    /// In order.
    pub loads: Vec<Access>,
    /// In order.
    pub stores: Vec<Access>,
    /// A source traps only if it is an instruction.
    pub trap: Option<Trap>,
    /// It is a source, and has no defined value.
    pub is_undefined: bool,
}

/// A Pat, with the question whether it is wrong.
pub struct Trial<'a> {
    subject: Subject<'a>,
    claim: Option<Claim>,
}

impl<'a> Trial<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self { subject, claim: Claim::new(subject) }
    }

    /// `None` if the code is too long to follow.
    pub fn query(&self) -> Option<&Query> {
        Some(&self.claim.as_ref()?.query)
    }

    /// Text that holds all that the verdict depends on, and as little else as can be.
    pub fn content(&self) -> String {
        let Subject { rewrite, inputs, results, hints, must_never_trap, is_aligned } = self.subject;
        let smt = self.query().map(Query::to_smt).unwrap_or_default();
        let content = format!("{smt}{inputs:?}{results:?}{hints:?}{must_never_trap}{is_aligned}");
        let says_all = |query: &Query| {
            let is_table = |&id: &_| matches!(query.terms[id].op, Op::Unknown(Unknown::Initial(Place::State(_))));
            query.terms.as_constant(query.doubt) == Some(0)
                && !query.terms.reach(&query.cases.concat()).iter().any(is_table)
        };
        if self.query().is_some_and(says_all) {
            return content;
        }
        let (library, bodies) = (&rewrite.library, [&rewrite.guard, &rewrite.source, &rewrite.result]);
        let helpers = library.reached(bodies.iter().flat_map(|body| body.callees()));
        let helpers: Vec<_> = helpers.into_iter().map(|id| (id, &library[id].body)).collect();
        format!("{content}{bodies:?}{helpers:?}{:?}{:?}", library.world, (library.xlen, rewrite.byte_order))
    }

    /// It is the same every time.
    pub fn judge(&self, effort: Effort) -> Verdict {
        let subject = self.subject;
        // Running every input is surer than a longer search.
        let search = if exhaust::is_possible(subject, effort) { Effort::Usual } else { effort };
        match self.claim.as_ref().map(|claim| (claim, claim.query.solve(search))) {
            Some((claim, Answer::Impossible)) => return claim.emptiness(effort).unwrap_or(Verdict::Proved),
            Some((_, Answer::Found(witness))) => {
                let inputs: Vec<_> = (0..subject.inputs.len()).map(|index| witness.input(index)).collect();
                let mut bench = Bench::within(subject, witness);
                if let Some(difference) = bench.difference(&inputs) {
                    return Verdict::Differ(sample::plainest(&mut bench, difference));
                }
            }
            Some((_, Answer::Open)) | None => {}
        }
        match sample::test(subject) {
            tested @ (Verdict::Differ(_) | Verdict::TooSlow(_)) => tested,
            tested => match exhaust::run(subject, self.query(), effort) {
                Ending::Differ(found) => Verdict::Differ(sample::plainest(&mut Bench::new(subject), found)),
                Ending::Agree if matches!(tested, Verdict::Tested(_)) => Verdict::Proved,
                Ending::Agree | Ending::GivenUp => tested,
            },
        }
    }
}

impl Claim {
    /// The verdict on a claim that holds only because it is made of no input.
    fn emptiness(&self, effort: Effort) -> Option<Verdict> {
        let is_empty = |case| matches!(self.query.solve_case(case, effort, &[]), Answer::Impossible);
        is_empty(&self.defined)
            .then(|| if is_empty(&self.admitted) { Verdict::NoConstants } else { Verdict::NeverDefined })
    }
}
