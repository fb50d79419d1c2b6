//! Remembers which files some definitions read, so that an unchanged set need not be evaluated again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use isakit_dsl::{Input, Sources};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Kind};
use super::digest::Digest;
use super::rustc::Rustc;
use crate::definitions::Definitions;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    files: Files,
    /// The digest of the generated Rust.
    code: Digest,
    /// Whether the definitions had no warning or note.
    pub is_silent: bool,
}

/// Says that the Pats of some definitions have all passed, so that they need not even be evaluated.
#[derive(Serialize, Deserialize)]
pub struct Clearance(Files);

/// Every path that was tried. One that was absent matters too: a file there would hide the one that was read.
#[derive(PartialEq, Serialize, Deserialize)]
struct Files(Vec<Tried>);

#[derive(PartialEq, Serialize, Deserialize)]
struct Tried {
    /// Not a `PathBuf`, which serde refuses unless it is UTF-8.
    path: OsString,
    content: Content,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
enum Content {
    Absent,
    Text(Digest),
}

impl Content {
    /// `None` for what cannot be read, or like a pipe can be read only once.
    fn at(path: &Path) -> Option<Self> {
        if path.is_file() {
            Some(Self::Text(Digest::of([isakit_dsl::decode_text(&std::fs::read(path).ok()?)])))
        } else {
            (path.is_dir() || !path.exists()).then_some(Self::Absent)
        }
    }
}

impl Files {
    /// The texts are those that were evaluated: what is on disk may have changed since.
    fn new(sources: &Sources) -> Option<Self> {
        let files = sources.lookups().map(|lookup| {
            let content = match lookup.file {
                Some(file) => lookup.path.is_file().then(|| Content::Text(Digest::of([sources[file].text()])))?,
                None => Content::Absent,
            };
            Some(Tried { path: lookup.path.clone().into(), content })
        });
        files.collect::<Option<_>>().map(Self)
    }

    fn are_unchanged(&self) -> bool {
        self.0.iter().all(|tried| Content::at(tried.path.as_ref()).as_ref() == Some(&tried.content))
    }
}

impl Manifest {
    pub fn new(sources: &Sources, code: Digest, is_silent: bool) -> Option<Self> {
        Some(Self { files: Files::new(sources)?, code, is_silent })
    }

    pub fn read(cache: &Cache, definitions: &Definitions, rustc: &Rustc) -> Option<Self> {
        serde_json::from_slice(&cache.read(manifest_key(definitions, rustc)?, Kind::Manifest)?).ok()
    }

    /// A manifest only saves time, so one that cannot be written is no error.
    pub fn write(&self, cache: &Cache, definitions: &Definitions, rustc: &Rustc) {
        if let (Some(key), Ok(json)) = (manifest_key(definitions, rustc), serde_json::to_vec(self)) {
            let _ = cache.write(key, Kind::Manifest, &json);
        }
    }

    /// The files that were read.
    pub fn files(self) -> Vec<PathBuf> {
        self.files.0.into_iter().filter(|it| it.content != Content::Absent).map(|it| it.path.into()).collect()
    }

    /// Its code, if it was made from these very texts.
    pub fn code_of(&self, sources: &Sources) -> Option<Digest> {
        (Files::new(sources)? == self.files).then_some(self.code)
    }

    pub fn code_if_fresh(&self) -> Option<Digest> {
        self.files.are_unchanged().then_some(self.code)
    }
}

impl Clearance {
    /// Whether the cache has one for the definitions as they are now.
    pub fn is_known(definitions: &Definitions) -> bool {
        let read = || serde_json::from_slice(&Cache::open().ok()?.read(key(definitions)?, Kind::Clearance)?).ok();
        read().is_some_and(|Self(files)| files.are_unchanged())
    }

    /// A thorough search may refute a Pat that has passed before.
    pub fn withdraw(definitions: &Definitions) {
        if let (Ok(cache), Some(key)) = (Cache::open(), key(definitions)) {
            let _ = std::fs::remove_file(cache.path(key, Kind::Clearance));
        }
    }

    /// Like a manifest, it only saves time.
    pub fn remember(definitions: &Definitions, sources: &Sources) {
        let json = Files::new(sources).and_then(|files| serde_json::to_vec(&Self(files)).ok());
        if let (Ok(cache), Some(key), Some(json)) = (Cache::open(), key(definitions), json) {
            let _ = cache.write(key, Kind::Clearance, &json);
        }
    }
}

fn manifest_key(definitions: &Definitions, rustc: &Rustc) -> Option<Digest> {
    Some(Digest::of([key(definitions)?, rustc.identity()]))
}

/// Everything but the files' content that decides what the definitions come to.
fn key(definitions: &Definitions) -> Option<Digest> {
    fn bytes(path: &Path) -> &[u8] {
        path.as_os_str().as_encoded_bytes()
    }
    let entry = match &definitions.input {
        Input::File(path) => [b"file", bytes(path)],
        Input::Library(name) => [b"library", name.as_bytes()],
        _ => return None,
    };
    // The working folder only keeps two projects' `my.isa` apart. Without it, a recursive make shares one manifest.
    let is_relative = matches!(&definitions.input, Input::File(path) if path.is_relative())
        || definitions.options.include_dirs.iter().any(|folder| folder.is_relative());
    let folder = if is_relative { std::env::current_dir().ok()? } else { PathBuf::new() };
    Some(Digest::of([
        Digest::of_program(&std::env::current_exe().ok()?).ok()?,
        Digest::of([bytes(&folder)]),
        Digest::of(entry),
        Digest::of(definitions.options.include_dirs.iter().map(|folder| bytes(folder))),
        Digest::of(&definitions.options.defines),
    ]))
}
