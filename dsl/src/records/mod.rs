//! The finished records, as their users see them.

mod symbols;
mod value;
mod write;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use self::symbols::{Member, Parameter, Symbol, SymbolKind};
pub use self::value::{Bit, Bits, Dag, DagArg, List, Text, Unresolved, Value};
use crate::store::{Kind, LIBRARY_PREFIX, Node, Quote, RecordData, RecordId, Slot, Store, Val};
use crate::text::SourceMap;
use crate::{Origin, Span};

/// All the defs of a file and of those that it includes.
///
/// Where the user's files and the library both have a def or a class of some name, the name means the user's.
pub struct Records {
    store: Store,
    map: SourceMap,
    /// Whose names are looked through first.
    viewpoint: Origin,
    /// The defs of each class, once some have been asked for.
    instances: OnceLock<FxHashMap<RecordId, Vec<RecordId>>>,
}

impl Records {
    pub(crate) fn new(mut store: Store, map: SourceMap) -> Self {
        let hidden: Vec<RecordId> = store.defs.hidden().chain(store.classes.hidden()).copied().collect();
        for record in hidden {
            let name = format!("{LIBRARY_PREFIX}{}", store.name_of(record));
            store[record].name = store.string(&name, Quote::Plain);
        }
        Self { store, map, viewpoint: Origin::User, instances: OnceLock::new() }
    }

    /// The same records, with every name meaning what it does in the library.
    #[doc(hidden)]
    pub fn seen_from_library(self) -> Self {
        Self { viewpoint: Origin::Library, ..self }
    }

    /// The defs in order of definition, anonymous ones too.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> {
        self.store.order.iter().map(|&id| Record { records: self, id })
    }

    /// The def with this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        let id = *self.store.defs.get(self.store.names.get(name)?, self.viewpoint)?;
        Some(Record { records: self, id })
    }

    /// The defs that inherit from a class, in order of definition. There are none if there is no such class.
    pub fn instances_of(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        let all = self.instances.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for &def in &self.store.order {
                for class in self.store.superclasses(def) {
                    let instances = all.entry(class).or_default();
                    instances.extend((instances.last() != Some(&def)).then_some(def));
                }
            }
            all
        });
        let instances = self.class(class).and_then(|class| all.get(&class));
        instances.into_iter().flatten().map(|&id| Record { records: self, id })
    }

    /// The names that were needed, and that the library says it lacks. Each comes once, in order of use.
    #[doc(hidden)]
    pub fn lacking(&self) -> Vec<&str> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.store.lacking.iter().filter(|&&name| seen.insert(name)).map(|&name| &self.store.names[name]).collect()
    }

    /// The statements that did not make their records. With no error, each has needed something that is lacking.
    #[doc(hidden)]
    pub fn failed_statements(&self) -> impl Iterator<Item = Span> {
        self.store.failed.iter().map(|&place| self.map.span(place))
    }

    /// Gives each def that a record of `class` names in its field `link` all the other fields that this record has set.
    #[doc(hidden)]
    pub fn apply_amendments(&mut self, class: &str, link: &str) {
        let Some(link) = self.store.names.get(link) else { return };
        for amendment in self.instances_of(class).map(|record| record.id).collect::<Vec<_>>() {
            let target = self.store[amendment].field(link).map(|slot| self.store.node(slot.value));
            let Some(Node::Def(target)) = target else { continue };
            let is_set = |slot: &Slot| slot.name != link && slot.value != Val::UNSET;
            for slot in self.store[amendment].fields.clone().into_iter().filter(is_set) {
                match self.store[target].position(slot.name) {
                    Some(index) => self.store[target].fields[index] = slot,
                    None => self.store[target].fields.push(slot),
                }
            }
        }
    }

    fn class(&self, name: &str) -> Option<RecordId> {
        self.store.classes.get(self.store.names.get(name)?, self.viewpoint).copied()
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.defs()).finish()
    }
}

/// A def. Those of one [`Records`] compare by their order of definition.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    records: &'a Records,
    id: RecordId,
}

impl<'a> Record<'a> {
    /// Its name, which is like `anonymous_7` if it was given none.
    pub fn name(self) -> &'a str {
        let name = self.qualified_name();
        name.strip_prefix(LIBRARY_PREFIX).filter(|_| self.data().owner == Origin::Library).unwrap_or(name)
    }

    /// A name that no other def has: `isakit::NAME` for one of the library that the user's files hide.
    #[doc(hidden)]
    pub fn qualified_name(self) -> &'a str {
        self.records.store.name_of(self.id)
    }

    /// The defs that a name in one of its strings can mean. The one in scope where it was defined comes first.
    #[doc(hidden)]
    pub fn defs_named(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        let (records, name) = (self.records, self.records.store.names.get(name));
        let def = move |origin: Origin| Some(Self { records, id: *records.store.defs[origin].get(&name?)? });
        let from = if def(Origin::User).is_some_and(|def| def < self) { self.data().owner } else { Origin::Library };
        from.search_order().into_iter().filter_map(def)
    }

    /// Whether it was given no name.
    pub fn is_anonymous(self) -> bool {
        self.data().kind == Kind::AnonymousDef
    }

    /// Whether it inherits from a class, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.records.class(class).is_some_and(|class| self.records.store.inherits(self.id, class))
    }

    /// All its superclasses, each after its own. One that is reached by two ways comes twice.
    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        let store = &self.records.store;
        store.superclasses(self.id).map(|class| store.name_of(class))
    }

    /// The name in its `def`, and then that of each `defm` that made it, outwards.
    ///
    /// The keyword stands in for a missing name. A record that is made by a `Class<...>` in a value starts with that
    /// expression, and goes on with the places of the record or the statement that it was made for.
    pub fn places(self) -> impl Iterator<Item = Span> {
        self.data().places.iter().map(move |&place| self.records.map.span(place))
    }

    /// The field with this name.
    pub fn field(self, name: &str) -> Option<Field<'a>> {
        let slot = self.data().field(self.records.store.names.get(name)?)?;
        Some(Field { records: self.records, slot })
    }

    /// Its fields, in order of declaration.
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        self.data().fields.iter().map(move |slot| Field { records: self.records, slot })
    }

    fn data(self) -> &'a RecordData {
        &self.records.store[self.id]
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Record<'_> {}

impl PartialOrd for Record<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Record<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.data().rank.cmp(&other.data().rank)
    }
}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.data().rank.hash(state);
    }
}

/// A field of a def.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    records: &'a Records,
    slot: &'a Slot,
}

impl<'a> Field<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.records.store.names[self.slot.name]
    }

    /// Its final value.
    pub fn value(self) -> Value<'a> {
        Value::new(self.records, self.slot.value)
    }

    /// Its name in the last `let` or declaration that set it, which may be in a class.
    pub fn place(self) -> Span {
        self.records.map.span(self.slot.place)
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} = {}", self.name(), self.value())
    }
}
