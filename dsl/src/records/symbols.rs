//! The names of a file and of those that it includes, as an editor asks for them.

use std::hash::{Hash, Hasher};

use super::{Record, Records};
use crate::store::{Index, Kind, Meaning, Name, Namespace, RecordId, Shape};
use crate::text::Place;
use crate::{FileId, Origin, Span};

/// What sort of thing a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A `class`.
    Class,
    /// A `multiclass`.
    Multiclass,
    /// A record of a `def` or a `defm`.
    Def,
    /// A field of a record.
    Field,
    /// A parameter of a class or a multiclass.
    Parameter,
    /// A `defvar`, a `defset`, or the variable of a loop.
    Variable,
    /// A `deftype`.
    Type,
}

/// Something that has been declared.
#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    records: &'a Records,
    meaning: Meaning,
}

/// A parameter of a class or a multiclass.
pub struct Parameter<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type, name and default, as they are written.
    pub declaration: Span,
    /// The class that its value, or each element of that, must have.
    pub class: Option<Symbol<'a>>,
}

/// A field that a class or a def has.
pub struct Member<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type, as TableGen writes it.
    pub ty: String,
    /// Whether it is bits that nothing sets, as the field of an operand is.
    pub is_open: bool,
    /// Its declaration.
    pub symbol: Option<Symbol<'a>>,
}

/// These find nothing unless [`Options::keeps_index`](crate::Options) was set.
#[doc(hidden)]
impl Records {
    /// Whether the index of names has been kept.
    pub fn has_index(&self) -> bool {
        self.store.index.is_some()
    }

    /// Every name that was declared or looked up, with what it stands for. Some come more than once.
    pub fn mentions(&self) -> impl Iterator<Item = (Span, Symbol<'_>)> {
        let named = self.store.index.iter().flat_map(|index| index.mentions.iter().copied());
        let defs = self.store.order.iter().filter(|&&def| self.store[def].kind == Kind::Def);
        let defs = defs.filter_map(|&def| Some((*self.store[def].places.last()?, Meaning::Record(def))));
        named.chain(defs).map(|(place, meaning)| (self.map.span(place), Symbol { records: self, meaning }))
    }

    /// The path of each `include`, with the file that it led to.
    pub fn includes(&self) -> impl Iterator<Item = (Span, FileId)> {
        self.map.includes.iter().copied()
    }

    /// The classes, multiclasses, defs, variables and types that a user's file can name.
    pub fn globals(&self) -> impl Iterator<Item = (&str, Symbol<'_>)> {
        let store = &self.store;
        let records = |index: &'_ Index| {
            let all = visible(&store.classes).chain(visible(&index.multiclasses)).chain(visible(&store.defs));
            let named = all.filter(|&(_, record)| store[record].kind != Kind::AnonymousDef);
            named.map(|(name, record)| (name, Meaning::Record(record))).collect::<Vec<_>>()
        };
        let all = store.index.iter().flat_map(move |index| {
            let variables = visible(&index.variables).map(|(name, place)| (name, Meaning::Variable(place)));
            let types = visible(&index.types).map(|(name, place)| (name, Meaning::Type(place)));
            records(index).into_iter().chain(variables).chain(types)
        });
        all.map(|(name, meaning)| (&store.names[name], Symbol { records: self, meaning }))
    }

    /// Those of them that have this name.
    pub fn globals_named(&self, name: &str) -> Vec<Symbol<'_>> {
        let (Some(index), Some(name)) = (&self.store.index, self.store.names.get(name)) else { return Vec::new() };
        let records = [&self.store.classes, &index.multiclasses, &self.store.defs]
            .map(|names| names.get(name, Origin::User).copied().map(Meaning::Record));
        let place = |names: &Namespace<Place>| names.get(name, Origin::User).copied();
        let others = [place(&index.variables).map(Meaning::Variable), place(&index.types).map(Meaning::Type)];
        records.into_iter().chain(others).flatten().map(|meaning| Symbol { records: self, meaning }).collect()
    }
}

/// What each name means in a user's file.
fn visible<T: Copy + PartialEq>(names: &Namespace<T>) -> impl Iterator<Item = (Name, T)> {
    names.iter().filter(|&(name, it)| names.get(name, Origin::User) == Some(it)).map(|(name, &it)| (name, it))
}

impl<'a> Symbol<'a> {
    /// What sort of thing it is.
    pub fn kind(self) -> SymbolKind {
        match self.meaning {
            Meaning::Record(record) => match self.records.store[record].kind {
                Kind::Class => SymbolKind::Class,
                Kind::Multiclass => SymbolKind::Multiclass,
                Kind::Def | Kind::AnonymousDef => SymbolKind::Def,
            },
            Meaning::Field(_) => SymbolKind::Field,
            Meaning::Parameter(_) => SymbolKind::Parameter,
            Meaning::Variable(_) => SymbolKind::Variable,
            Meaning::Type(_) => SymbolKind::Type,
        }
    }

    /// Its name where it is declared. For a def, that is the outermost `defm` that made it.
    pub fn declaration(self) -> Span {
        self.records.map.span(match self.meaning {
            Meaning::Record(record) => self.records.store[record].places.last().copied().unwrap_or_default(),
            Meaning::Field(place) | Meaning::Parameter(place) | Meaning::Variable(place) | Meaning::Type(place) => {
                place
            }
        })
    }

    /// The def that it is.
    pub fn def(self) -> Option<Record<'a>> {
        self.id().filter(|_| self.kind() == SymbolKind::Def).map(|id| Record { records: self.records, id })
    }

    /// Whether it inherits from this class.
    pub fn inherits(self, class: Self) -> bool {
        self.id().zip(class.id()).is_some_and(|(record, class)| self.records.store.inherits(record, class))
    }

    /// The names of the classes that it names as its parents.
    pub fn parents(self) -> impl Iterator<Item = &'a str> {
        let store = &self.records.store;
        self.id().into_iter().flat_map(|record| &store[record].parents).map(|&parent| store.name_of(parent))
    }

    /// The parameters of a class or a multiclass.
    pub fn parameters(self) -> Vec<Parameter<'a>> {
        let (records, store) = (self.records, &self.records.store);
        let Some((template, index)) = self.id().zip(store.index.as_ref()) else { return Vec::new() };
        let written = index.parameters.get(&template).into_iter().flatten();
        let parameters = store[template].parameters.iter().zip(written).map(|(slot, &place)| {
            let class = store.types.classes(store.types.element(slot.ty).unwrap_or(slot.ty)).first();
            let class = class.map(|&class| Self { records, meaning: Meaning::Record(class) });
            Parameter { name: store.unqualified(slot.name), declaration: records.map.span(place), class }
        });
        parameters.collect()
    }

    /// The fields of a class or a def.
    pub fn members(self) -> Vec<Member<'a>> {
        let (records, store) = (self.records, &self.records.store);
        let Some(record) = self.id() else { return Vec::new() };
        let members = store[record].fields.iter().map(|slot| Member {
            name: &store.names[slot.name],
            ty: store.show_type(slot.ty).to_string(),
            is_open: matches!(store.types.shape(slot.ty), Shape::Bits(_))
                && !store.values.is_complete(slot.value)
                && store.values.is_concrete(slot.value),
            symbol: store.field_meaning(record, slot.name).map(|meaning| Self { records, meaning }),
        });
        members.collect()
    }

    fn id(self) -> Option<RecordId> {
        if let Meaning::Record(record) = self.meaning { Some(record) } else { None }
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.meaning == other.meaning
    }
}

impl Eq for Symbol<'_> {}

impl Hash for Symbol<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.meaning.hash(state);
    }
}
