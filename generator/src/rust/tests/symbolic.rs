//! Holds the terms of a body against the interpreter.

use std::collections::BTreeMap;

use isakit_ir::term::{Limits, Outcome, Place, Terms, Unknown};
use isakit_ir::{Body, Cell, Halt, Interpreter, Library, Machine};
use isakit_runtime::{ByteOrder, Trap};
use rustc_hash::FxHashMap;

use super::{PC, RETIRED};

const LIMITS: Limits = Limits { rounds: 70, steps: 100_000 };

/// What a run leaves behind, beside `State`.
#[derive(Debug, Default, PartialEq)]
struct Trace {
    stored: BTreeMap<u64, u8>,
    /// The address and the size of each, and whether it stores.
    accesses: Vec<(u64, usize, bool)>,
    target: Option<u64>,
    syncs_code: bool,
    outputs: BTreeMap<usize, u128>,
}

/// Its memory never faults, and addresses wrap by a mask.
struct Recorder(ByteOrder, Trace, u64);

fn initial_byte(address: u64) -> u8 {
    (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8
}

impl Machine for Recorder {
    fn byte_order(&self) -> ByteOrder {
        self.0
    }

    fn pc(&self) -> u64 {
        PC
    }

    fn jump(&mut self, target: u64) {
        self.1.target = Some(target);
    }

    fn load(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        let mask = self.2;
        self.1.accesses.push((address, bytes.len(), false));
        for (byte, at) in bytes.iter_mut().zip((0..).map(|offset| address.wrapping_add(offset) & mask)) {
            *byte = self.1.stored.get(&at).copied().unwrap_or(initial_byte(at));
        }
        Ok(())
    }

    fn store(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        let mask = self.2;
        self.1.accesses.push((address, bytes.len(), true));
        self.1.stored.extend((0..).map(|offset| address.wrapping_add(offset) & mask).zip(bytes.iter().copied()));
        Ok(())
    }

    fn retired(&self) -> u64 {
        RETIRED
    }

    fn sync_code(&mut self) {
        self.1.syncs_code = true;
    }

    fn output(&mut self, position: usize, value: u128) {
        self.1.outputs.insert(position, value);
    }
}

/// A body that has been run on unknown arguments.
pub(super) struct Executed<'a> {
    library: &'a Library,
    order: ByteOrder,
    body: &'a Body,
    terms: Terms,
    outcome: Outcome,
}

impl<'a> Executed<'a> {
    pub fn new(library: &'a Library, order: ByteOrder, body: &'a Body) -> Option<Self> {
        let mut terms = Terms::default();
        let inputs: Vec<_> = (0..body.parameters).map(|index| terms.input(index, body.locals[index].width)).collect();
        let outcome = terms.execute(library, order, body, &inputs, LIMITS)?;
        Some(Self { library, order, body, terms, outcome })
    }

    pub fn has_state(&self) -> bool {
        let effects = self.library.effects(&self.body.value);
        !effects.reads.is_empty() || !effects.assigns.is_empty() || effects.uses_float_environment
    }

    /// Panics if they differ. False if a loop runs for longer than the terms follow it.
    pub fn agrees_on(&self, arguments: &[u128], cells: &FxHashMap<Cell, u128>) -> bool {
        let value = self.terms.evaluate(|unknown, index| match unknown {
            Unknown::Input(index) => arguments[index],
            Unknown::Pc => PC.into(),
            Unknown::Retired => RETIRED.into(),
            Unknown::Initial(Place::Memory) => initial_byte(index as u64).into(),
            Unknown::Initial(Place::State(state)) => {
                cells.get(&Cell { state, index: index as usize }).copied().unwrap_or(0)
            }
        });
        let (outcome, holds) = (&self.outcome, |truth| value(truth) != 0);
        if holds(outcome.is_cut_off) {
            return false;
        }
        let (mut interpreter, mut machine) = (
            Interpreter::new(self.library, u64::MAX),
            Recorder(self.order, Trace::default(), self.library.xlen.mask() as u64),
        );
        cells.iter().for_each(|(&cell, &value)| interpreter.write(cell, value));
        let expected = interpreter.run(self.body, arguments, &mut machine);
        assert_eq!(holds(outcome.succeeds).then(|| value(outcome.value)), expected.ok(), "{arguments:x?}");
        if let Err(Halt::Trap(_)) = expected {
            return true;
        }
        let accesses = outcome.accesses.iter().filter(|it| holds(it.condition));
        let mut trace = Trace {
            stored: BTreeMap::new(),
            accesses: accesses.map(|it| (value(it.address) as u64, it.bytes as usize, it.is_store)).collect(),
            target: holds(outcome.jumps).then(|| value(outcome.target) as u64),
            syncs_code: holds(outcome.syncs_code),
            outputs: outcome.outputs.iter().map(|(&position, &output)| (position, value(output))).collect(),
        };
        let mut after = cells.clone();
        for (place, writes) in &outcome.writes {
            for (index, value) in
                writes.iter().filter(|it| holds(it.condition)).map(|it| (value(it.index), value(it.value)))
            {
                match *place {
                    Place::Memory => _ = trace.stored.insert(index as u64, value as u8),
                    Place::State(state) => _ = after.insert(Cell { state, index: index as usize }, value),
                }
            }
        }
        assert_eq!(trace, machine.1, "{arguments:x?}");
        after.into_iter().for_each(|(cell, value)| assert_eq!(value, interpreter.read(cell), "{cell:?}"));
        true
    }
}
