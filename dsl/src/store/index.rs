//! Where each name is declared and used. It is kept only for an editor.

use rustc_hash::FxHashMap;

use super::{Name, Namespace, RecordId, Store};
use crate::text::Place;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// A class, a multiclass or a def.
    Record(RecordId),
    /// Each of the others is known by the place of its declaration.
    Field(Place),
    Parameter(Place),
    Variable(Place),
    Type(Place),
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// Each name in the text, some more than once.
    pub mentions: Vec<(Place, Meaning)>,
    /// The declaration of each field, under the record whose body has it.
    pub fields: FxHashMap<(RecordId, Name), Place>,
    /// The whole declaration of each parameter of a class or a multiclass.
    pub parameters: FxHashMap<RecordId, Vec<Place>>,
    pub multiclasses: Namespace<RecordId>,
    pub variables: Namespace<Place>,
    pub types: Namespace<Place>,
}

impl Store {
    /// The first declaration of a field of `record`, which is usually in one of its classes.
    pub fn field_meaning(&self, record: RecordId, field: Name) -> Option<Meaning> {
        let index = self.index.as_ref()?;
        let mut owners = self.superclasses(record).chain([record]);
        owners.find_map(|owner| index.fields.get(&(owner, field)).copied().map(Meaning::Field))
    }

    /// Notes what the name at `place` stands for, if an index is kept.
    #[inline]
    pub fn mention(&mut self, place: Place, meaning: impl FnOnce(&Self) -> Option<Meaning>) {
        if self.index.is_some()
            && let Some(meaning) = meaning(self)
            && let Some(index) = &mut self.index
        {
            index.mentions.push((place, meaning));
        }
    }
}
