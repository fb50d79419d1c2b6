//! Effects on terms. Memory and `State` are what they held at first, under a list of conditional writes.

use isakit_runtime::ByteOrder;

use super::execute::Executor;
use super::{Op, Place, TermId, Unknown};
use crate::{Binary, Cause, Comparison, Effect, Float, Sign, StateId, Width};

/// The greatest number of a rounding mode.
const LAST_MODE: u128 = 4;
/// A longer table is not spelled out as choices.
const LONGEST_TABLE: usize = 1 << 12;

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub condition: TermId,
    /// Of 64 bits.
    pub index: TermId,
    pub value: TermId,
}

/// A load or a store, which may fault.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub condition: TermId,
    /// Of 64 bits.
    pub address: TermId,
    pub bytes: u32,
    pub is_store: bool,
    /// What it stores.
    pub stored: Option<TermId>,
}

impl Executor<'_> {
    /// One that gives no value gives a zero bit.
    pub(super) fn effect(&mut self, effect: Effect, operands: &[TermId], width: Width) -> TermId {
        let (no, takes_effect) = (self.terms.truth(false), self.takes_effect());
        match effect {
            Effect::Pc => return self.terms.make(Op::Unknown(Unknown::Pc), width, &[]),
            Effect::Retired => return self.terms.make(Op::Unknown(Unknown::Retired), width, &[]),
            Effect::Read(state) => return self.read_state(state, operands.first().copied()),
            Effect::Load => return self.load(operands[0], width),
            Effect::Float(op) => return self.float(op, operands.to_vec(), width),
            Effect::Trap(cause) => self.require(no, Some(cause)),
            Effect::Store => self.store(operands[0], operands[1]),
            Effect::Write(state) => {
                let index = self.index(operands.first().copied().filter(|_| operands.len() == 2));
                self.write(Place::State(state), index, operands[operands.len() - 1]);
            }
            Effect::Jump => {
                let target = self.terms.resize(operands[0], Width::DOUBLE);
                self.outcome.target = self.terms.select(takes_effect, target, self.outcome.target);
                self.outcome.jumps = self.terms.binary(Binary::Or, self.outcome.jumps, takes_effect);
            }
            Effect::Output(position) => {
                let output = self.outcome.outputs.entry(position).or_insert(operands[0]);
                *output = self.terms.select(takes_effect, operands[0], *output);
            }
            Effect::SyncCode => {
                self.outcome.syncs_code = self.terms.binary(Binary::Or, self.outcome.syncs_code, takes_effect);
            }
            Effect::Yield | Effect::Blame => {}
        }
        no
    }

    fn index(&mut self, index: Option<TermId>) -> TermId {
        let index = index.unwrap_or_else(|| self.terms.truth(false));
        self.terms.resize(index, Width::DOUBLE)
    }

    /// What `State` holds after a reset, as a choice by each bit of the index.
    fn first_value(&mut self, place: Place, index: TermId, width: Width) -> Option<TermId> {
        let (Place::State(state), true) = (place, self.terms.is_from_reset) else { return None };
        let (values, terms) = (&self.library.world.states[state.0].init, &mut *self.terms);
        if let Some(index) = terms.as_constant(index) {
            return Some(terms.constant(width, values.get(index as usize).copied().unwrap_or(0)));
        }
        (values.len() <= LONGEST_TABLE).then_some(())?;
        self.limits.steps = self.limits.steps.saturating_sub(values.len());
        let (zero, mut bit) = (terms.constant(width, 0), 0);
        let mut choices: Vec<_> = values.iter().map(|&value| terms.constant(width, value)).collect();
        while choices.len() > 1 {
            let is_odd = terms.make(Op::Slice(bit), Width::BIT, &[index]);
            choices = choices.chunks(2).map(|two| terms.select(is_odd, *two.get(1).unwrap_or(&zero), two[0])).collect();
            bit += 1;
        }
        let end = terms.constant(Width::DOUBLE, 1 << bit);
        let is_listed = terms.compare(Comparison::Lt(Sign::Unsigned), index, end);
        Some(terms.select(is_listed, *choices.first().unwrap_or(&zero), zero))
    }

    fn read(&mut self, place: Place, index: TermId, width: Width) -> TermId {
        let first = self.first_value(place, index, width);
        let mut value = first.unwrap_or_else(|| self.terms.make(Op::Unknown(Unknown::Initial(place)), width, &[index]));
        for write in self.outcome.writes.get(&place).into_iter().flatten() {
            let is_same = self.terms.compare(Comparison::Eq, write.index, index);
            let hits = self.terms.binary(Binary::And, write.condition, is_same);
            value = self.terms.select(hits, write.value, value);
        }
        value
    }

    pub(super) fn read_state(&mut self, state: StateId, index: Option<TermId>) -> TermId {
        let index = self.index(index);
        self.read(Place::State(state), index, self.library.world.states[state.0].width)
    }

    pub(super) fn write(&mut self, place: Place, index: TermId, value: TermId) {
        let condition = self.takes_effect();
        self.outcome.writes.entry(place).or_default().push(Write { condition, index, value });
    }

    /// Notes an access, and gives the address of each of its bytes, from the least significant.
    fn access(&mut self, address: TermId, width: Width, stored: Option<TermId>) -> Vec<TermId> {
        let (condition, first, bytes) = (self.is_reached(), self.index(Some(address)), width.bits() / 8);
        self.outcome.accesses.push(Access { condition, address: first, bytes, is_store: stored.is_some(), stored });
        let of_byte = |byte: u32| {
            let offset = if self.byte_order == ByteOrder::Big { bytes - 1 - byte } else { byte };
            let offset = self.terms.constant(self.terms[address].width, offset.into());
            let wrapped = self.terms.binary(Binary::Add, address, offset);
            self.index(Some(wrapped))
        };
        (0..bytes).map(of_byte).collect()
    }

    fn load(&mut self, address: TermId, width: Width) -> TermId {
        let (mut value, bytes) = (self.terms.constant(width, 0), self.access(address, width, None));
        if self.terms.has_whole_loads {
            return self.terms.make(Op::Unknown(Unknown::Initial(Place::Memory)), width, &[address]);
        }
        for (address, position) in bytes.into_iter().zip(0..) {
            let byte = self.read(Place::Memory, address, Width::BYTE);
            let (byte, low) = (self.terms.resize(byte, width), self.terms.constant(Width::BYTE, 8 * position));
            let placed = self.terms.binary(Binary::ShiftLeft, byte, low);
            value = self.terms.binary(Binary::Or, value, placed);
        }
        value
    }

    fn store(&mut self, address: TermId, value: TermId) {
        for (address, position) in self.access(address, self.terms[value].width, Some(value)).into_iter().zip(0..) {
            let byte = self.terms.make(Op::Slice(8 * position), Width::BYTE, &[value]);
            self.write(Place::Memory, address, byte);
        }
    }

    fn float(&mut self, op: Float, mut operands: Vec<TermId>, width: Width) -> TermId {
        let world = &self.library.world;
        if let Some(mode) = operands.last_mut().filter(|_| op.rounds()) {
            let default = world.rounding_mode.map(|state| self.read_state(state, None));
            let default = default.unwrap_or_else(|| self.terms.truth(false));
            let default = self.terms.resize(default, Width::BYTE);
            let [dynamic, last] = [Float::DEFAULT_MODE, LAST_MODE].map(|mode| self.terms.constant(Width::BYTE, mode));
            let is_dynamic = self.terms.compare(Comparison::Eq, *mode, dynamic);
            *mode = self.terms.select(is_dynamic, default, *mode);
            let exists = self.terms.compare(Comparison::Le(Sign::Unsigned), *mode, last);
            self.require(exists, Some(Cause::Illegal));
        }
        if let Some(state) = world.float_flags {
            let (before, index) = (self.read_state(state, None), self.index(None));
            let raised = self.terms.make(Op::Flags(op, width), self.terms[before].width, &operands);
            let after = self.terms.binary(Binary::Or, before, raised);
            self.write(Place::State(state), index, after);
        }
        self.terms.make(Op::Float(op), width, &operands)
    }
}
