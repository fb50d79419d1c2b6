//! Fills the index of names, for an editor.

use super::Reader;
use crate::store::{Meaning, Name, Node, RecordId, Val};
use crate::text::Place;

impl Reader<'_> {
    /// Notes the declaration of a variable or a parameter of the innermost scope.
    pub(super) fn note_declaration(&mut self, name: Name, place: Place, meaning: Meaning) {
        if self.eval.index.is_none() {
            return;
        }
        let origin = self.eval.origin(place);
        self.eval.mention(place, |_| Some(meaning));
        match (self.scopes.last_mut(), &mut self.eval.index) {
            (Some(scope), _) => _ = scope.meanings.insert(name, meaning),
            (None, Some(index)) => _ = index.variables[origin].insert(name, place),
            (None, None) => {}
        }
    }

    /// Notes a declaration in the body of `record`. That of a field which it inherits is only a use.
    pub(super) fn note_field_declaration(&mut self, record: RecordId, name: Name, place: Place) {
        if let Some(index) = &mut self.eval.index {
            index.fields.entry((record, name)).or_insert(place);
        }
        self.note_field(record, name, place);
    }

    pub(super) fn note_field(&mut self, record: RecordId, name: Name, place: Place) {
        self.eval.mention(place, |store| store.field_meaning(record, name));
    }

    pub(super) fn note_record(&mut self, record: RecordId, place: Place) {
        self.eval.mention(place, |_| Some(Meaning::Record(record)));
    }

    /// Notes a name that the scopes around it have.
    pub(super) fn note_local(&mut self, name: Name, place: Place) {
        let scopes = &self.scopes;
        self.eval.mention(place, |store| {
            scopes.iter().rev().find_map(|scope| {
                let field = scope.owner.filter(|_| !scope.has_variable(name));
                field.and_then(|owner| store.field_meaning(owner, name)).or(scope.meanings.get(&name).copied())
            })
        });
    }

    /// Notes a name that is a def or an outermost variable, and has this value.
    pub(super) fn note_global(&mut self, name: Name, place: Place, value: Val) {
        if self.eval.index.is_none() {
            return;
        }
        let origin = self.eval.origin(place);
        self.eval.mention(place, |store| match store.node(value) {
            Node::Def(def) if store.known_name(def) == Some(name) => Some(Meaning::Record(def)),
            _ => store.index.as_ref()?.variables.get(name, origin).copied().map(Meaning::Variable),
        });
    }
}
