//! The paths that an `include` can name.

use std::collections::BTreeSet;
use std::path::Path;

use lsp_types::CompletionItemKind as Kind;

use super::Offers;
use crate::view::View;

const MOST_ENTRIES: usize = 10_000;

/// The files and the folders in the folder that `typed` has reached, and all of the library below it.
pub(super) fn offer(view: &View, typed: &str, offers: &mut Offers) {
    let (options, own) = (&view.workspace.options, view.document.path());
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    let roots = own.as_deref().and_then(Path::parent).into_iter().chain(options.include_dirs.iter().map(|it| &**it));
    for root in roots {
        let entries = root.join(folder).read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES);
        for path in entries.map(|entry| entry.path()).collect::<BTreeSet<_>>() {
            let Some(name) = path.file_name().and_then(|it| it.to_str()).filter(|it| !it.starts_with('.')) else {
                continue;
            };
            if path.is_dir() {
                offers.add(&format!("{folder}{name}/"), Kind::Folder, None);
            } else if is_definitions(name) && Some(&path) != own.as_ref() {
                offers.add(&format!("{folder}{name}"), Kind::File, None);
            }
        }
    }
    for (path, text) in options.library.iter().filter(|(path, _)| path.starts_with(folder) && is_definitions(path)) {
        let summary = text.lines().next().and_then(|line| line.strip_prefix("// "));
        offers.add(path, Kind::File, summary.map(str::to_owned));
    }
}

fn is_definitions(name: &str) -> bool {
    name.ends_with(".isa") || name.ends_with(".td")
}
