//! The guest's registers: held in values, and written back as late as is safe.

use cranelift_codegen::ir::{AliasRegion, InstBuilder, MemFlags, Type, types};

use super::Translator;
use super::value::{Form, Origin, Value, integer_type};
use crate::graph::{Graph, HELD};
use crate::layout::Place;

/// For the hart's storage.
pub(super) const FLAGS: MemFlags = MemFlags::trusted().with_alias_region(Some(AliasRegion::Vmctx));

#[derive(Clone, Copy)]
pub(super) struct Held {
    pub place: Place,
    pub value: Value,
}

impl Held {
    pub fn put_in(self, all: &mut Vec<Self>) {
        match all.iter_mut().find(|held| held.place == self.place) {
            Some(held) => *held = self,
            None => all.push(self),
        }
    }
}

impl Translator<'_> {
    pub(super) fn place_type(&self, place: Place) -> Type {
        if self.graph.is_some_and(|graph| graph.floats.contains(&place)) {
            types::F64
        } else {
            integer_type(place.width)
        }
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        let ty = self.place_type(place);
        let value = self.cursor.ins().load(ty, FLAGS, self.base, place.offset);
        if self.graph.is_none() {
            self.origins.insert(value, Origin::Register(place));
            self.current.summary.reads.push(place);
        }
        Value::computed(place.width, value)
    }

    pub(super) fn store(&mut self, place: Place, value: Value) {
        let value = self.raw(value);
        self.cursor.ins().store(FLAGS, value, self.base, place.offset);
    }

    pub(super) fn read(&mut self, place: Place) -> Value {
        self.known.held.iter().find(|held| held.place == place).map(|held| held.value).unwrap_or_else(|| {
            let value = self.load(place);
            self.known.held.push(Held { place, value });
            value
        })
    }

    pub(super) fn write(&mut self, place: Place, value: Value) {
        if matches!(value.form, Form::Computed { value, .. } if self.type_of(value) == types::F64) {
            self.current.summary.floats.push(place);
        }
        if let Some(Origin::Memory) = self.origin(value) {
            self.current.summary.loaded = Some(place);
        }
        Held { place, value }.put_in(&mut self.known.held);
        if !self.known.written.contains(&place) {
            self.known.written.push(place);
        }
    }

    /// Brings the storage up to the start of the running instruction.
    pub(super) fn save(&mut self) {
        let arms = std::mem::take(&mut self.known.unsettled);
        self.settle_arms(&arms);
        self.spoil(|_| !arms.is_empty());
        for Held { place, value } in std::mem::take(&mut self.known.unsaved) {
            self.store(place, value);
            self.known.checkpoint = None;
        }
    }

    /// The running instruction can no longer stop.
    pub(super) fn retire(&mut self) {
        let known = &mut self.known;
        known
            .held
            .iter()
            .filter(|held| known.written.contains(&held.place))
            .for_each(|held| held.put_in(&mut known.unsaved));
    }

    /// Lets go of the saved registers that a node needs least, which is cheaper than a spill of them.
    pub(super) fn make_room(&mut self, graph: &Graph, node: usize) {
        for (kind, most) in HELD.into_iter().enumerate() {
            loop {
                let takes_room = |held: &&Held| held.value.as_constant().is_none() && graph.kind(held.place) == kind;
                let own = || self.known.held.iter().filter(takes_room).map(|held| held.place);
                if self.known.held.len() <= most || own().count() <= most {
                    break;
                }
                let saved = own().filter(|&place| self.known.unsaved.iter().all(|held| held.place != place));
                let Some(place) = saved.min_by(|&a, &b| graph.need(node, a).total_cmp(&graph.need(node, b))) else {
                    break;
                };
                self.known.held.retain(|held| held.place != place);
            }
        }
    }
}
