//! The files that one run has read, as the protocol knows them.

use std::cell::OnceCell;

use isakit_dsl::{FileId, Origin, Sources, Span};
use lsp_types as lsp;
use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::lines::Lines;

pub struct Files {
    pub sources: Sources,
    each: FxHashMap<FileId, File>,
    /// Of a file that was read twice, the later text.
    ids: FxHashMap<Address, FileId>,
}

struct File {
    address: Address,
    lines: OnceCell<Lines>,
}

impl Files {
    /// `entry` is the file that was given, which is the only one that may have no path.
    pub fn new(sources: Sources, entry: &Address) -> Self {
        let address = |id: FileId| match (sources[id].origin(), sources[id].name(), entry) {
            (Origin::Library, name, _) => Address::Library(name.to_owned()),
            (_, name, Address::Buffer(uri)) if name == uri => entry.clone(),
            (_, name, _) => Address::of_path(name.as_ref()),
        };
        let each: FxHashMap<_, _> =
            sources.ids().map(|id| (id, File { address: address(id), lines: OnceCell::new() })).collect();
        let ids = sources.ids().map(|id| (each[&id].address.clone(), id)).collect();
        Self { sources, each, ids }
    }

    pub fn id(&self, address: &Address) -> Option<FileId> {
        self.ids.get(address).copied()
    }

    pub fn address(&self, file: FileId) -> &Address {
        &self.each[&file].address
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        let lines = self.each[&span.file()].lines.get_or_init(|| Lines::new(self.sources[span.file()].text()));
        lines.range(span.range())
    }

    pub fn text(&self, span: Span) -> &str {
        self.sources[span.file()].text().get(span.range()).unwrap_or_default()
    }

    pub fn is_users(&self, span: Span) -> bool {
        self.sources[span.file()].origin() == Origin::User
    }
}
