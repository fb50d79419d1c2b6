//! Runs both sides of a Pat on one set of inputs, over the same memory, and compares what they do.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use isakit_ir::{Detached, Halt, Interpreter};

use super::memory::{Memory, Recorder};
use super::sample::values::stands_for_nan;
use super::{Access, Conduct, Difference, Fault, Subject};
use crate::Witness;

/// For one Pat. Only semantics with long loops come near it.
const PATIENCE: Duration = Duration::from_secs(10);
/// For one run. It lets a loop of some size reach its limit and trap, and ends loops within loops.
const MOST_STEPS: u64 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Source,
    Result,
}

pub(super) struct Bench<'a> {
    pub subject: Subject<'a>,
    /// On how many inputs the source was defined, and the result did the same.
    pub agreed: usize,
    started: Instant,
    /// Those of the finished runs.
    steps_taken: u64,
    interpreter: Interpreter<'a>,
    memory: Memory,
    source: Conduct,
    result: Conduct,
}

impl<'a> Bench<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let (interpreter, memory) = (Interpreter::new(&subject.rewrite.library, MOST_STEPS), Memory::new(subject));
        let (source, result) = Default::default();
        Self { subject, agreed: 0, started: Instant::now(), steps_taken: 0, interpreter, memory, source, result }
    }

    /// On the machine that a solver has found.
    pub fn within(subject: Subject<'a>, witness: Witness) -> Self {
        let mut bench = Self::new(subject);
        (bench.memory.pc, bench.memory.retired, bench.memory.preset) = (witness.pc, witness.retired, witness.memory);
        bench
    }

    /// How many expressions were evaluated since the last call.
    pub fn take_steps(&mut self) -> u64 {
        self.restart();
        std::mem::take(&mut self.steps_taken)
    }

    /// Whether some run did not end, so that nothing is known of its inputs.
    pub fn is_spent(&self) -> bool {
        self.interpreter.steps == 0
    }

    pub fn is_late(&self) -> bool {
        self.is_spent() || self.started.elapsed() > PATIENCE
    }

    /// Once one run has spent its steps, no later one gets any.
    fn restart(&mut self) {
        self.interpreter.reset();
        if self.interpreter.steps > 0 {
            self.steps_taken += MOST_STEPS - std::mem::replace(&mut self.interpreter.steps, MOST_STEPS);
        }
    }

    /// Whether the selector takes the constants among these inputs.
    pub fn admits(&mut self, inputs: &[u128]) -> bool {
        self.restart();
        self.interpreter.run(&self.subject.rewrite.guard, inputs, &mut Detached) == Ok(1)
    }

    /// `None` also for inputs that are outside the Pat's domain.
    pub fn difference(&mut self, inputs: &[u128]) -> Option<Box<Difference>> {
        self.admits(inputs).then_some(())?;
        self.memory.clear();
        self.run(Side::Source, inputs)?;
        if self.source.is_undefined && !self.subject.must_never_trap {
            return None;
        }
        self.run(Side::Result, inputs)?;
        let is_misaligned = |access: &Access| !access.address.is_multiple_of(access.size as u64);
        let is_excused = match self.result.trap {
            Some(_) => {
                self.subject.is_aligned && self.source.loads.iter().chain(&self.source.stores).any(is_misaligned)
            }
            None => self.source.is_undefined,
        };
        if is_excused {
            return None;
        }
        let fault = self.fault();
        self.agreed += usize::from(fault.is_none());
        let (fault, inputs) = (fault?, inputs.to_vec());
        Some(Box::new(Difference { inputs, fault, source: self.source.clone(), result: self.result.clone() }))
    }

    fn run(&mut self, side: Side, inputs: &[u128]) -> Option<()> {
        self.restart();
        let (body, conduct) = match side {
            Side::Source => (&self.subject.rewrite.source, &mut self.source),
            Side::Result => (&self.subject.rewrite.result, &mut self.result),
        };
        conduct.values.clear();
        conduct.loads.clear();
        conduct.stores.clear();
        let mut machine =
            Recorder { memory: &mut self.memory, conduct, inputs: (side == Side::Source).then_some(inputs) };
        let ending = self.interpreter.run(body, inputs, &mut machine);
        conduct.is_undefined = ending == Ok(0);
        conduct.trap = match ending {
            Ok(_) => None,
            Err(Halt::Trap(trap)) => Some(trap),
            Err(Halt::OutOfSteps) => return None,
        };
        if conduct.is_undefined {
            conduct.values.clear();
        }
        Some(())
    }

    /// Accesses are compared byte by byte, so one may stand for two that adjoin.
    fn fault(&self) -> Option<Fault> {
        let (source, result) = (&self.source, &self.result);
        let read = |side: &Conduct| self.memory.bytes(&side.loads).map(|(address, _)| address).collect::<BTreeSet<_>>();
        let written = |side: &Conduct| {
            let mut last = BTreeMap::new();
            last.extend(self.memory.bytes(&side.stores));
            last
        };
        let are_stores_equal = || {
            let (wanted, mut found) = (written(source), written(result));
            if self.subject.inputs.iter().any(|input| input.is_float) {
                source.stores.iter().for_each(|store| self.memory.excuse_nan(store, &wanted, &mut found));
            }
            wanted == found
        };
        let mut values = self.subject.results.iter().zip(source.values.iter().zip(&result.values));
        if source.trap != result.trap {
            Some(Fault::Trap)
        } else if source.loads != result.loads && read(source) != read(result) {
            Some(Fault::Loads)
        } else if source.stores != result.stores && !are_stores_equal() {
            Some(Fault::Stores)
        } else {
            let differs = values.any(|(quantity, (&wanted, &found))| {
                wanted != found && !(quantity.is_float && stands_for_nan(quantity.bits, wanted, found))
            });
            (differs || source.values.len() != result.values.len()).then_some(Fault::Value)
        }
    }
}
