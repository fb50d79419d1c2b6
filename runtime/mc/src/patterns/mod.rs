//! Looks for inputs on which the two sides of a Pat differ. It tests, and proves nothing.

mod bench;
mod constants;
mod memory;
mod search;
mod shrink;
mod values;

use isakit_ir::{Quantity, Rewrite};
use isakit_runtime::Trap;

use self::bench::Bench;

/// One Pat.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Its two sides.
    pub rewrite: &'a Rewrite,
    /// What both sides take.
    pub inputs: &'a [Quantity],
    /// What they give.
    pub results: &'a [Quantity],
    /// The constants in the Pat and its semantics.
    pub hints: &'a [u128],
    /// The result may not trap even where the source is undefined.
    pub must_never_trap: bool,
    /// The result may trap where an access of the source is misaligned, because a compiler never selects it there.
    pub is_aligned: bool,
}

/// How a search has ended.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The sides agree on this many inputs.
    Agree(usize),
    /// They do not.
    Differ(Box<Difference>),
    /// The selector takes none of the constants that were tried.
    NoConstants,
    /// The source is undefined on every input that was tried.
    NeverDefined,
    /// They agree on this many inputs, and there was no time for the rest.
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

/// Runs both sides on many inputs, which are the same every time.
pub fn compare(subject: Subject<'_>) -> Verdict {
    let mut bench = Bench::new(subject);
    let constants = constants::legal(&mut bench);
    if constants.is_empty() {
        return Verdict::NoConstants;
    }
    match search::run(&mut bench, &constants) {
        Err(search::Stop::Differ(found)) => Verdict::Differ(shrink::smallest(&mut bench, &constants, found)),
        Err(search::Stop::Late) => Verdict::TooSlow(bench.agreed),
        Ok(()) if bench.agreed == 0 => Verdict::NeverDefined,
        Ok(()) => Verdict::Agree(bench.agreed),
    }
}
