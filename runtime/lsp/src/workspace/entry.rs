//! Finds the entry file through which an open file is checked. One that another includes may mean nothing alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Workspace;
use crate::address::Address;

/// An includer is looked for in a file's folder and in the two above it.
const FOLDERS: usize = 3;
/// A larger file is not searched for an `include`.
const MOST_BYTES: u64 = 16 << 20;

impl Workspace {
    /// `None` for a golden file with no definitions beside it.
    pub(super) fn entry_of(&mut self, file: &Address) -> Option<Address> {
        let entry = match file {
            Address::Disk(path) if path.extension().is_some_and(|extension| extension == "golden") => {
                Address::of_path(&Some(path.with_extension("isa")).filter(|it| it.is_file())?)
            }
            Address::Disk(path) => self.better_includer(file, path).unwrap_or_else(|| file.clone()),
            Address::Library(_) => {
                let user = self.analyses().find(|(_, analysis)| analysis.files.id(file).is_some());
                user.map_or(file, |(entry, _)| entry).clone()
            }
            Address::Buffer(_) => file.clone(),
        };
        self.analysis(&entry);
        Some(entry)
    }

    /// A file through which this one has a target that it lacks alone, or fewer errors.
    fn better_includer(&mut self, file: &Address, path: &Path) -> Option<Address> {
        let alone = self.analysis(file);
        let errors = if alone.has_target() { alone.errors_in(file) } else { usize::MAX };
        // An `include` may name a link to it, as the editor has.
        let names =
            BTreeSet::from_iter(self.documents.get(file).and_then(|it| it.path()).into_iter().chain([path.to_owned()]));
        let (mut pending, mut seen) = (Vec::from_iter(names.into_iter().filter(|_| errors > 0)), BTreeSet::new());
        while let Some(included) = pending.pop() {
            for includer in self.includers(&included).into_iter().filter(|it| it != path && seen.insert(it.clone())) {
                let entry = Address::Disk(includer.clone());
                let analysis = self.analysis(&entry);
                let may_include = analysis.files.id(file).is_some() || (analysis.is_cut_short && errors == usize::MAX);
                if analysis.has_target() && may_include && analysis.errors_in(file) < errors {
                    return Some(entry);
                }
                pending.push(includer);
            }
        }
        None
    }

    /// The open files, and then the `.isa` files nearby, that may have an `include` of `path`.
    fn includers(&self, path: &Path) -> Vec<PathBuf> {
        let name = format!("{}\"", path.file_name().unwrap_or_default().display());
        let open = self.documents.iter().filter(|(_, document)| document.text.contains(&name));
        let mut found: Vec<_> = open.filter_map(|(address, _)| address.path()).map(Path::to_owned).collect();
        for folder in path.ancestors().skip(1).take(FOLDERS) {
            let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let files = paths.filter(|it| it.extension().is_some_and(|extension| extension == "isa"));
            let closed = files.map(|it| Address::of_path(&it)).filter(|it| !self.documents.contains_key(it));
            let closed: BTreeSet<_> = closed.filter_map(|it| it.path().map(Path::to_owned)).collect();
            found.extend(closed.into_iter().filter(|it| {
                it.metadata().is_ok_and(|found| found.is_file() && found.len() <= MOST_BYTES)
                    && std::fs::read(it).is_ok_and(|bytes| isakit_dsl::decode_text(&bytes).contains(&name))
            }));
        }
        found
    }
}
