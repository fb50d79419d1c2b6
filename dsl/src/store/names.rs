//! Interned text: the names of records and fields, and the contents of strings.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A text in [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

#[derive(Debug, Default)]
pub(crate) struct Names {
    text: String,
    ranges: Vec<(usize, usize)>,
    table: HashTable<(Name, u32)>,
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        let hash = FxBuildHasher.hash_one(text) as u32;
        self.find(text, hash).unwrap_or_else(|| {
            let name = Name(self.ranges.len() as u32);
            self.ranges.push((self.text.len(), self.text.len() + text.len()));
            self.text.push_str(text);
            self.table.insert_unique(spread(hash), (name, hash), |&(_, hash)| spread(hash));
            name
        })
    }

    /// The name for `text`, if anything has used it.
    pub fn get(&self, text: &str) -> Option<Name> {
        self.find(text, FxBuildHasher.hash_one(text) as u32)
    }

    /// Roughly the bytes in use.
    pub fn footprint(&self) -> usize {
        self.text.len() + self.ranges.len() * 32
    }

    fn find(&self, text: &str, hash: u32) -> Option<Name> {
        self.table.find(spread(hash), |&(name, other)| other == hash && &self[name] == text).map(|&(name, _)| name)
    }
}

/// The tables keep 32 bits of each hash, so that growing need not visit the entries. hashbrown wants 64.
pub(super) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        let (start, end) = self.ranges[name.0 as usize];
        &self.text[start..end]
    }
}
