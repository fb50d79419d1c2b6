//! Keeps the cache within its size, by deleting the entries that were used longest ago.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use isakit_dsl::Diagnostic;
use walkdir::WalkDir;

use super::cache::{Cache, Kind};
use super::digest::Digest;
use crate::wording::error;

const DEFAULT_MEGABYTES: u64 = 1024;

/// The build folders get one part in this many of the cache. They are the largest entries and save the least time, so
/// without a limit of their own they would push out the libraries and the bases.
const BUILD_SHARE: u64 = 4;

/// What has just been made or used is about to be loaded, here or by a run beside this one.
const GRACE: Duration = Duration::from_secs(60);

struct Entry {
    path: PathBuf,
    name: Digest,
    kind: Kind,
    used: SystemTime,
    size: u64,
}

impl Entry {
    /// `None` for anything that is not named and shaped as one of ours.
    fn read(found: &DirEntry) -> Option<Self> {
        let file_name = found.file_name().into_string().ok()?;
        let (name, extension) = file_name.split_once('.')?;
        let kind = Kind::ALL.into_iter().find(|&kind| match kind {
            Kind::Partial => extension.rsplit_once('.').is_some_and(|(_, last)| last == kind.extension()),
            _ => extension == kind.extension(),
        })?;
        let (name, path, metadata) = (Digest::parse(name)?, found.path(), found.metadata().ok()?);
        let is_shaped = if kind == Kind::Build { metadata.is_dir() } else { metadata.is_file() };
        is_shaped.then_some(Self { size: size_of(&path), path, name, kind, used: metadata.modified().ok()? })
    }
}

fn size_of(path: &Path) -> u64 {
    const BLOCK: u64 = 4096;
    let found = WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    found.filter(|found| !found.is_dir()).map(|file| file.len().next_multiple_of(BLOCK)).sum()
}

/// How many bytes the cache may hold.
pub fn limit() -> Result<u64, Diagnostic> {
    let megabytes = match std::env::var_os("ISAKIT_CACHE_MB").filter(|text| !text.is_empty()) {
        None => DEFAULT_MEGABYTES,
        Some(text) => text.to_string_lossy().parse().map_err(|_| {
            error(format!("ISAKIT_CACHE_MB is `{}`", text.display())).help("give a whole number of megabytes")
        })?,
    };
    Ok(megabytes.saturating_mul(1 << 20))
}

/// Runs after a build in the folder `current`. An entry that cannot be deleted is left for another time.
pub fn trim(cache: &Cache, current: Digest, limit: u64) {
    let found = fs::read_dir(cache.folder()).into_iter().flatten().flatten();
    let mut entries: Vec<Entry> = found.filter_map(|found| Entry::read(&found)).collect();
    entries.sort_by_key(|entry| entry.used);
    let remove = |entry: &Entry| match entry.kind {
        Kind::Build if entry.name == current => false,
        Kind::Build => cache.try_lock(entry.name).is_some_and(|_lock| fs::remove_dir_all(&entry.path).is_ok()),
        _ => entry.used.elapsed().is_ok_and(|age| age > GRACE) && fs::remove_file(&entry.path).is_ok(),
    };
    let mut shrink = |limit: u64, counts: fn(&Entry) -> bool| {
        let mut total: u64 = entries.iter().filter(|entry| counts(entry)).map(|entry| entry.size).sum();
        entries.retain(|entry| {
            let is_removed = total > limit && counts(entry) && remove(entry);
            total -= if is_removed { entry.size } else { 0 };
            !is_removed
        });
    };
    shrink(limit / BUILD_SHARE, |entry| entry.kind == Kind::Build);
    shrink(limit, |_| true);
}
