//! Global names. The user's files and the library each have their own, and see the other's behind them.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::Name;
use crate::Origin;

/// What goes before the name of a library record that the user's files hide, wherever both must be told apart.
pub const LIBRARY_PREFIX: &str = "isakit::";

impl Origin {
    /// Whose names a file of this origin looks through, in order.
    pub(crate) fn search_order(self) -> [Self; 2] {
        match self {
            Self::User => [Self::User, Self::Library],
            Self::Library => [Self::Library, Self::User],
        }
    }
}

/// The things of one kind, such as classes, by origin and name.
#[derive(Debug)]
pub(crate) struct Namespace<T> {
    user: FxHashMap<Name, T>,
    library: FxHashMap<Name, T>,
}

impl<T> Namespace<T> {
    /// What `name` means in a file of origin `from`.
    pub fn get(&self, name: Name, from: Origin) -> Option<&T> {
        from.search_order().into_iter().find_map(|origin| self[origin].get(&name))
    }

    pub fn contains(&self, name: Name) -> bool {
        self.get(name, Origin::User).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, &T)> {
        self.user.iter().chain(&self.library).map(|(&name, value)| (name, value))
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.iter().map(|(name, _)| name)
    }

    /// The library's things whose names the user has taken.
    pub fn hidden(&self) -> impl Iterator<Item = &T> {
        self.library.iter().filter(|(name, _)| self.user.contains_key(name)).map(|(_, value)| value)
    }
}

impl<T> Default for Namespace<T> {
    fn default() -> Self {
        Self { user: FxHashMap::default(), library: FxHashMap::default() }
    }
}

impl<T> Index<Origin> for Namespace<T> {
    type Output = FxHashMap<Name, T>;

    fn index(&self, origin: Origin) -> &Self::Output {
        match origin {
            Origin::User => &self.user,
            Origin::Library => &self.library,
        }
    }
}

impl<T> IndexMut<Origin> for Namespace<T> {
    fn index_mut(&mut self, origin: Origin) -> &mut Self::Output {
        match origin {
            Origin::User => &mut self.user,
            Origin::Library => &mut self.library,
        }
    }
}
