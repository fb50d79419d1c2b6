//! The archives that the user gives the linker, and what they define.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use object::ReadCache;
use object::read::archive::ArchiveFile;

use crate::toolchain::Job;
use crate::toolchain::quoting::after;

/// The values of a flag such as `-L`, joined to it or not.
fn values<'a>(job: &'a Job, flag: &'a str) -> impl Iterator<Item = OsString> {
    let joined = job.arguments.iter().filter_map(move |it| after(it, flag)).filter(|value| !value.is_empty());
    joined.chain(job.values(flag).map(Into::into))
}

/// The folders of `-L`.
pub(super) fn folders(job: &Job) -> impl Iterator<Item = PathBuf> {
    values(job, "-L").map(PathBuf::from)
}

/// Those of `names` that an archive defines. `-l` looks in `last_folder` too.
pub(super) fn defining<'a>(job: &Job, last_folder: &Path, names: &'a BTreeSet<String>) -> BTreeSet<&'a String> {
    let searched = values(job, "-l").filter_map(|name| {
        let file = after(&name, ":").unwrap_or_else(|| OsString::from_iter(["lib".as_ref(), &*name, ".a".as_ref()]));
        folders(job).chain([last_folder.to_owned()]).map(|folder| folder.join(&file)).find(|path| path.is_file())
    });
    let named =
        job.arguments.iter().map(PathBuf::from).filter(|it| it.extension() == Some("a".as_ref()) && it.is_file());
    searched.chain(named).flat_map(|archive| in_index(&archive, names).unwrap_or_default()).collect()
}

/// The linker reports an archive that cannot be read.
fn in_index<'a>(archive: &Path, names: &'a BTreeSet<String>) -> Option<Vec<&'a String>> {
    let file = ReadCache::new(File::open(archive).ok()?);
    let symbols = ArchiveFile::parse(&file).ok()?.symbols().ok()??;
    Some(symbols.map_while(Result::ok).filter_map(|symbol| names.get(str::from_utf8(symbol.name()).ok()?)).collect())
}
