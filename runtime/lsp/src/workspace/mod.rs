//! The open files, and an analysis of each entry file that they belong to.

mod document;
mod entry;

use std::collections::BTreeMap;
use std::time::SystemTime;

use isakit_dsl::{Input, Options, Span};
use lsp_types::{self as lsp, Uri};

pub use self::document::Document;
use crate::Settings;
use crate::address::{Address, Library};
use crate::analysis::{Analysis, Subject};
use crate::files::Files;
use crate::view::View;

/// Tells one state of a file from another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    Open { revision: u64 },
    Disk { modified: SystemTime, bytes: u64 },
    Missing,
}

struct Cached {
    analysis: Analysis,
    /// Every path that was tried.
    stamps: Vec<(Address, Stamp)>,
    is_wanted: bool,
}

pub struct Workspace {
    pub options: Options,
    library: Library,
    pub documents: BTreeMap<Address, Document>,
    /// The entry file of each document.
    entries: BTreeMap<Address, Address>,
    analyses: BTreeMap<Address, Cached>,
    revisions: u64,
}

impl Workspace {
    pub fn new(Settings { options, library_folder, .. }: Settings) -> Self {
        let (documents, entries, analyses) = Default::default();
        let library = Library { files: options.library, folder: library_folder };
        Self { options, library, documents, entries, analyses, revisions: 0 }
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: &str) {
        self.revisions += 1;
        self.documents.insert(self.address(&uri), Document::new(uri, version, self.revisions, text));
    }

    /// `None` if the file is not open.
    pub fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: Vec<lsp::TextDocumentContentChangeEvent>,
    ) -> Option<Address> {
        let address = self.address(uri);
        let document = self.documents.get_mut(&address)?;
        self.revisions += 1;
        changes.into_iter().for_each(|change| document.apply(change));
        (document.version, document.revision) = (version, self.revisions);
        Some(address)
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(&self.address(uri));
    }

    pub fn address(&self, uri: &Uri) -> Address {
        // The address of an open file stays, even if its folder is made or removed meanwhile.
        let open = self.documents.iter().find(|(_, document)| document.uri == *uri);
        open.map_or_else(|| self.library.address(uri), |(address, _)| address.clone())
    }

    /// For an open file, the editor's own spelling.
    pub fn uri(&self, address: &Address) -> Option<Uri> {
        self.documents.get(address).map(|document| document.uri.clone()).or_else(|| self.library.uri(address))
    }

    pub fn location(&self, files: &Files, span: Span) -> Option<lsp::Location> {
        Some(lsp::Location { uri: self.uri(files.address(span.file()))?, range: files.range(span) })
    }

    /// Checks whatever has changed, in the editor or on disk.
    pub fn refresh(&mut self) {
        let analyses = std::mem::take(&mut self.analyses).into_iter();
        let is_fresh = |cached: &Cached| cached.stamps.iter().all(|(file, stamp)| self.stamp(file) == *stamp);
        let fresh = analyses.filter(|(_, cached)| is_fresh(cached));
        self.analyses = fresh.map(|(entry, cached)| (entry, Cached { is_wanted: false, ..cached })).collect();
        self.entries.clear();
        // The library's files sort after the user's, whose entries they take.
        for address in Vec::from_iter(self.documents.keys().cloned()) {
            let entry = self.entry_of(&address);
            self.entries.extend(entry.map(|entry| (address, entry)));
        }
        self.analyses.retain(|_, cached| cached.is_wanted);
    }

    /// Each entry file that is in use, with its analysis.
    pub fn analyses(&self) -> impl Iterator<Item = (&Address, &Analysis)> {
        let used = self.analyses.iter().filter(|(entry, _)| self.entries.values().any(|it| it == *entry));
        used.map(|(entry, cached)| (entry, &cached.analysis))
    }

    pub fn entry(&self, document: &Address) -> Option<&Address> {
        self.entries.get(document)
    }

    pub fn view(&self, address: &Address) -> Option<View<'_>> {
        let (address, document) = self.documents.get_key_value(address)?;
        let entry = self.entries.get(address)?;
        View::new(self, entry, &self.analyses.get(entry)?.analysis, address, document)
    }

    pub fn subject(&self, entry: &Address) -> Subject {
        let mut options = self.options.clone();
        let on_disk = self.documents.iter().filter_map(|(at, it)| Some((at.path()?.to_owned(), it.text.clone())));
        options.unsaved.0.extend(on_disk);
        let document = self.documents.get(entry);
        let input = match entry {
            // Includes are found beside the path as it was opened, which may be a link.
            Address::Disk(path) => Input::File(document.and_then(Document::path).unwrap_or_else(|| path.clone())),
            Address::Library(name) => Input::Library(name.clone()),
            Address::Buffer(uri) => {
                Input::Text { name: uri.clone(), text: document.map_or("", |document| &document.text).to_owned() }
            }
        };
        Subject { input, options }
    }

    fn analysis(&mut self, entry: &Address) -> &Analysis {
        let mut cached = self.analyses.remove(entry).unwrap_or_else(|| {
            let analysis = Analysis::new(entry, self.subject(entry));
            let tried = analysis.files.sources.lookups().map(|lookup| Address::of_path(&lookup.path));
            let stamps = tried.chain([entry.clone()]).map(|file| (file.clone(), self.stamp(&file))).collect();
            Cached { analysis, stamps, is_wanted: true }
        });
        cached.is_wanted = true;
        &self.analyses.entry(entry.clone()).or_insert(cached).analysis
    }

    fn stamp(&self, file: &Address) -> Stamp {
        let on_disk = || {
            let found = file.path()?.metadata().ok()?;
            Some(Stamp::Disk { modified: found.modified().ok()?, bytes: found.len() })
        };
        let open = self.documents.get(file).map(|document| Stamp::Open { revision: document.revision });
        open.or_else(on_disk).unwrap_or(Stamp::Missing)
    }
}
