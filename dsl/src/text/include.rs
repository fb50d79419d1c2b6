//! Finds and reads the entry file and the files that it includes.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{decode_text, document_kind};
use crate::diagnostic::closest;
use crate::limits::Limit;
use crate::{Adviser, Diagnostic, FileId, Lookup, Missing, Origin, Severity, Sources, Span};

/// Where includes are found, and which preprocessor names are set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The folders of `-I`, tried in order after that of the including file.
    pub include_dirs: Vec<PathBuf>,
    /// The names of `-D`.
    pub defines: Vec<String>,
    /// The files that are tried last, each as a path such as `riscv/m.isa` and its text.
    pub library: &'static [(&'static str, &'static str)],
    /// Says what to do about a name or a file that is missing.
    #[doc(hidden)]
    pub adviser: Option<Adviser>,
    /// Text that stands in for files on disk.
    #[doc(hidden)]
    pub unsaved: Unsaved,
    /// Whether to note where each name is declared and used.
    #[doc(hidden)]
    pub keeps_index: bool,
}

/// The text that an editor holds for some files, by their real paths. The files need not exist.
#[derive(Clone, Debug, Default)]
pub struct Unsaved(pub FxHashMap<PathBuf, Arc<str>>);

impl Unsaved {
    /// A path without links, even if its last part does not exist.
    pub fn real_path(path: &Path) -> PathBuf {
        let beside = || Some(Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(beside).unwrap_or_else(|| path.to_owned())
    }
}

/// The file to evaluate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file on disk.
    File(PathBuf),
    /// A path in [`Options::library`].
    Library(String),
    /// Text from elsewhere. Its includes resolve from the current folder.
    Text {
        /// What messages call it.
        name: String,
        /// The text.
        text: String,
    },
}

impl Input {
    /// The file's path, or what stands in for one.
    #[doc(hidden)]
    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Library(name) | Self::Text { name, .. } => Path::new(name),
        }
    }
}

/// Where the files beside a file are.
#[derive(Clone, Debug)]
enum Folder {
    Disk(PathBuf),
    Library(&'static str),
}

/// A file that has been read.
#[derive(Clone, Debug)]
pub(super) struct Loaded {
    pub id: FileId,
    pub text: Rc<str>,
    folder: Folder,
}

impl Loaded {
    pub fn is_library(&self) -> bool {
        matches!(self.folder, Folder::Library(_))
    }
}

/// Reads each file once, however often and by whichever path it is included.
pub(super) struct Loader<'a> {
    options: &'a Options,
    pub sources: &'a mut Sources,
    by_path: FxHashMap<PathBuf, Option<Loaded>>,
    by_real_path: FxHashMap<PathBuf, Loaded>,
    by_library_path: FxHashMap<&'static str, Loaded>,
}

impl<'a> Loader<'a> {
    pub fn new(options: &'a Options, sources: &'a mut Sources) -> Self {
        let (by_path, by_real_path, by_library_path) = Default::default();
        Self { options, sources, by_path, by_real_path, by_library_path }
    }

    pub fn entry(&mut self, input: &Input) -> Result<Loaded, Diagnostic> {
        let error = |message| Diagnostic::new(Severity::Error, message);
        match input {
            Input::File(path) => {
                let cannot_read = |why: &str| error(format!("cannot read `{}`: {why}", path.display()));
                match self.on_disk(path) {
                    Ok(Some(file)) => Ok(file),
                    Ok(None) if path.is_dir() => Err(cannot_read("it is a folder")),
                    Ok(None) => Err(cannot_read("there is no such file")),
                    Err(why) => Err(cannot_read(&why.to_string())),
                }
            }
            Input::Library(path) => self
                .in_library("", path)
                .ok_or_else(|| error(format!("the library has no `{path}`")).suggest(path, self.library_paths())),
            Input::Text { name, text } => {
                Ok(self.add(name, decode_text(text.as_bytes()), Folder::Disk(PathBuf::new())))
            }
        }
    }

    /// The file that `include "path"`, written at `span` of `from`, stands for.
    pub fn include(&mut self, from: &Loaded, path: &str, span: Span) -> Result<Loaded, Diagnostic> {
        let beside = match &from.folder {
            Folder::Disk(folder) => Some(folder),
            Folder::Library(folder) => match self.in_library(folder, path) {
                Some(file) => return Ok(file),
                None => None,
            },
        };
        let folders = beside.into_iter().chain(&self.options.include_dirs);
        let candidates: Vec<PathBuf> = folders.map(|folder| folder.join(path)).collect();
        for candidate in &candidates {
            let cannot_read = |why| Diagnostic::error(span, format!("cannot read `{}`: {why}", candidate.display()));
            if let Some(file) = self.on_disk(candidate).map_err(cannot_read)? {
                return Ok(file);
            }
        }
        self.in_library("", path).ok_or_else(|| self.not_found(path, span, &candidates))
    }

    fn not_found(&self, path: &str, span: Span, tried: &[PathBuf]) -> Diagnostic {
        let mut places: Vec<String> = tried.iter().map(|path| format!("`{}`", path.display())).collect();
        places.extend((!self.options.library.is_empty()).then(|| "the library".to_owned()));
        let error =
            Diagnostic::error(span, format!("cannot find `{path}`")).note(format!("tried {}", places.join(", ")));
        let stem = |path: &str| Path::new(path).file_stem().map(ToOwned::to_owned);
        if let Some(known) = self.library_paths().find(|known| stem(known) == stem(path)) {
            return error.did_you_mean(path, known);
        }
        let neighbours: Vec<String> = tried
            .iter()
            .filter_map(|tried| Path::new(".").join(tried.parent()?).read_dir().ok())
            .flat_map(|entries| entries.flatten().take(1000))
            .map(|entry| Path::new(path).with_file_name(entry.file_name()).display().to_string())
            .collect();
        let guess = closest(path, neighbours.iter().map(String::as_str).chain(self.library_paths()));
        Missing::File { path, guess }.explain(self.options.adviser, error)
    }

    fn library_paths(&self) -> impl Iterator<Item = &str> {
        self.options.library.iter().map(|&(path, _)| path)
    }

    fn in_library(&mut self, folder: &str, path: &str) -> Option<Loaded> {
        let mut parts = Vec::new();
        for part in folder.split('/').chain(path.split('/')) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        let wanted = parts.join("/");
        let &(path, text) =
            self.options.library.iter().find(|(known, _)| *known == wanted && !path.starts_with('/'))?;
        if !self.by_library_path.contains_key(path) {
            let folder = Folder::Library(path.rsplit_once('/').map_or("", |(folder, _)| folder));
            let file = self.add(path, decode_text(text.as_bytes()), folder);
            self.by_library_path.insert(path, file);
        }
        self.by_library_path.get(path).cloned()
    }

    fn on_disk(&mut self, path: &Path) -> io::Result<Option<Loaded>> {
        if let Some(known) = self.by_path.get(path) {
            return Ok(known.clone());
        }
        let file = match self.read(path) {
            Ok(file) => Ok(Some(file)),
            Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) || path.is_dir() => {
                Ok(None)
            }
            Err(why) => Err(why),
        };
        let id = file.as_ref().ok().and_then(|file| Some(file.as_ref()?.id));
        self.sources.add_lookup(Lookup { path: path.to_owned(), file: id });
        file.inspect(|file| drop(self.by_path.insert(path.to_owned(), file.clone())))
    }

    fn read(&mut self, path: &Path) -> io::Result<Loaded> {
        let folder = Folder::Disk(path.parent().unwrap_or(Path::new("")).to_owned());
        let real_path = Unsaved::real_path(path);
        if let Some(known) = self.by_real_path.get(&real_path) {
            return Ok(Loaded { folder, ..known.clone() });
        }
        let most = Limit::SourceBytes.most();
        let mut bytes = Vec::new();
        match self.options.unsaved.0.get(&real_path) {
            Some(text) => bytes.extend_from_slice(text.as_bytes()),
            None => _ = File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?,
        }
        if bytes.len() > most {
            return Err(io::Error::other(Limit::SourceBytes.message()));
        }
        if let Some(kind) = document_kind(&bytes) {
            return Err(io::Error::other(format!("it is {kind}, so save it as plain text")));
        }
        let file = self.add(&path.display().to_string(), decode_text(&bytes), folder);
        self.sources.note_invalid_bytes(file.id, &bytes);
        self.by_real_path.insert(real_path, file.clone());
        Ok(file)
    }

    fn add(&mut self, name: &str, text: String, folder: Folder) -> Loaded {
        let origin = if matches!(folder, Folder::Library(_)) { Origin::Library } else { Origin::User };
        Loaded { text: text.as_str().into(), id: self.sources.add(name, text, origin), folder }
    }
}
