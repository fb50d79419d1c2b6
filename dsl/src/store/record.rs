//! Records as evaluation holds them.

use std::ops::{Index, IndexMut};

use super::{Name, Node, Store, Type, Val};
use crate::Origin;
use crate::text::Place;

/// A record in the [`Store`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId(u32);

impl RecordId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Class,
    /// Only the name and the parameters of a multiclass.
    Multiclass,
    Def,
    AnonymousDef,
}

/// A field or a template parameter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub name: Name,
    pub ty: Type,
    pub value: Val,
    /// The name in the last `let` or declaration that set it.
    pub place: Place,
    /// Declared with `field`, which lets it stay unresolved.
    pub is_loose: bool,
}

/// An `assert` or a `dump`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check {
    pub place: Place,
    /// A `dump` has none.
    pub condition: Option<Val>,
    pub message: Val,
}

#[derive(Clone, Debug)]
pub(crate) struct RecordData {
    pub kind: Kind,
    pub name: Val,
    /// Its own place, and then those of the instantiations that made it.
    pub places: Vec<Place>,
    /// Named as `Class:parameter`, so that they cannot be mistaken for another class's.
    pub parameters: Vec<Slot>,
    pub fields: Vec<Slot>,
    pub parents: Vec<RecordId>,
    /// For a class, all its superclasses, each after its own. One that is reached by two ways is there twice.
    pub ancestors: Vec<RecordId>,
    pub checks: Vec<Check>,
    /// For a finished def, its index in the order of definition.
    pub rank: u32,
    /// For a finished def, whose it is.
    pub owner: Origin,
    /// For a finished def, the value that refers to it.
    pub value: Val,
    /// An error in it has been reported, so whatever uses it fails without another.
    pub is_broken: bool,
}

impl RecordData {
    pub fn new(kind: Kind, name: Val, place: Place) -> Self {
        let (parameters, fields, parents, ancestors, checks) = Default::default();
        Self {
            kind,
            name,
            places: vec![place],
            parameters,
            fields,
            parents,
            ancestors,
            checks,
            rank: 0,
            owner: Origin::User,
            value: Val::UNSET,
            is_broken: false,
        }
    }

    pub fn position(&self, field: Name) -> Option<usize> {
        self.fields.iter().position(|slot| slot.name == field)
    }

    pub fn field(&self, name: Name) -> Option<&Slot> {
        self.fields.iter().find(|slot| slot.name == name)
    }
}

impl Store {
    pub fn add_record(&mut self, record: RecordData) -> RecordId {
        self.records.push(record);
        RecordId(self.records.len() as u32 - 1)
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    /// A record's name, unless it still depends on a variable.
    pub fn known_name(&self, record: RecordId) -> Option<Name> {
        match self.node(self[record].name) {
            Node::String(name, _) | Node::Anonymous(name) => Some(name),
            _ => None,
        }
    }

    /// The name of a class or of a finished def.
    pub fn name_of(&self, record: RecordId) -> &str {
        self.known_name(record).map_or("", |name| &self.names[name])
    }

    /// All the superclasses of a record, each after its own.
    pub fn superclasses(&self, record: RecordId) -> impl Iterator<Item = RecordId> {
        self[record].parents.iter().flat_map(|&parent| self[parent].ancestors.iter().copied().chain([parent]))
    }

    pub fn inherits(&self, record: RecordId, class: RecordId) -> bool {
        self[record].parents.iter().any(|&parent| parent == class || self[parent].ancestors.contains(&class))
    }

    /// A parameter's name as it is written.
    pub fn unqualified(&self, parameter: Name) -> &str {
        self.names[parameter].rsplit(':').next().unwrap_or_default()
    }
}

impl Index<RecordId> for Store {
    type Output = RecordData;

    fn index(&self, id: RecordId) -> &RecordData {
        &self.records[id.index()]
    }
}

impl IndexMut<RecordId> for Store {
    fn index_mut(&mut self, id: RecordId) -> &mut RecordData {
        &mut self.records[id.index()]
    }
}
