//! Compares a folder with the files that belong in it.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use isakit_dsl::Diagnostic;
use isakit_generator::{GeneratedFile, is_exported, is_generated};

use crate::session::{error, io_error};

/// The command whose files these are. Neither touches the other's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// Its folder is one crate, so what it wrote before and would not now is stale.
    Gen,
    /// Its folder may hold other exports too.
    Export,
}

impl Writer {
    fn wrote(self, path: &str, text: &[u8]) -> bool {
        match self {
            Self::Gen => is_generated(path, text),
            Self::Export => is_exported(path, text),
        }
    }
}

/// What would bring a folder up to date.
pub struct Plan<'a> {
    pub(super) folder: &'a Path,
    pub(super) changes: Vec<Change<'a>>,
    /// Keeps another run from changing the folder between the plan and its end.
    _lock: Option<File>,
}

pub struct Change<'a> {
    /// Within the folder.
    pub path: PathBuf,
    pub action: Action<'a>,
}

pub enum Action<'a> {
    Create(&'a str),
    Replace(&'a str),
    Remove,
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.action {
            Action::Create(_) => "is missing",
            Action::Replace(_) => "differs",
            Action::Remove => "is no longer generated",
        };
        write!(f, "`{}` {state}", self.path.display())
    }
}

impl<'a> Plan<'a> {
    /// The errors name everything that stands in the way.
    pub fn new(folder: &'a Path, files: &'a [GeneratedFile], writer: Writer) -> Result<Self, Vec<Diagnostic>> {
        if folder.symlink_metadata().is_ok() && !folder.is_dir() {
            return Err(vec![in_the_way(folder, "it is not a folder")]);
        }
        // Not every system can lock a folder, and one run at a time needs no lock.
        let lock = File::open(folder).ok().filter(|folder| folder.lock().is_ok());
        let subfolders: BTreeSet<&Path> = files.iter().flat_map(|it| Path::new(&it.path).ancestors().skip(1)).collect();
        let blocked = subfolders.iter().filter(|it| !it.as_os_str().is_empty()).filter_map(|subfolder| {
            let path = folder.join(subfolder);
            let found = path.symlink_metadata().ok().filter(|found| !found.is_dir())?;
            Some(in_the_way(&path, if found.is_symlink() { LINK } else { "it is not a folder" }))
        });
        let mut refusals: Vec<Diagnostic> = blocked.collect();
        if !refusals.is_empty() {
            return Err(refusals);
        }

        let mut changes = Vec::new();
        for file in files {
            match action(folder, file, writer) {
                Ok(action) => changes.extend(action.map(|action| Change { path: PathBuf::from(&file.path), action })),
                Err(refusal) => refusals.push(refusal),
            }
        }
        let wanted = files.iter().map(|file| file.path.as_str()).collect();
        let mut stale = Vec::new();
        if writer == Writer::Gen {
            Search { folder, wanted, subfolders }.stale_files("", &mut stale);
        }
        stale.sort();
        changes.extend(stale.into_iter().map(|path| Change { path, action: Action::Remove }));
        if refusals.is_empty() { Ok(Self { folder, changes, _lock: lock }) } else { Err(refusals) }
    }

    pub fn changes(&self) -> &[Change<'a>] {
        &self.changes
    }
}

const LINK: &str = "it is a symbolic link";

fn in_the_way(path: &Path, why: &str) -> Diagnostic {
    error(format!("`{}` is in the way: {why}", path.display())).help("move it, or choose another folder with `-o`")
}

fn action<'a>(folder: &Path, file: &'a GeneratedFile, writer: Writer) -> Result<Option<Action<'a>>, Diagnostic> {
    let path = folder.join(&file.path);
    let unreadable = |cause: io::Error| io_error("read", &path, &cause);
    match path.symlink_metadata() {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Some(Action::Create(&file.text)))
        }
        Err(cause) => Err(unreadable(cause)),
        Ok(found) if found.is_symlink() => Err(in_the_way(&path, LINK)),
        Ok(found) if !found.is_file() => Err(in_the_way(&path, "it is not a plain file")),
        Ok(_) => match fs::read(&path).map_err(unreadable)? {
            old if old == file.text.as_bytes() => Ok(None),
            old if writer.wrote(&file.path, &old) => Ok(Some(Action::Replace(&file.text))),
            _ => Err(in_the_way(&path, "isakit did not write it")),
        },
    }
}

/// Looks for what an earlier run wrote and this one would not.
struct Search<'a> {
    folder: &'a Path,
    wanted: HashSet<&'a str>,
    subfolders: BTreeSet<&'a Path>,
}

impl Search<'_> {
    /// Links are not followed, and of the top folder's own folders only those that a crate has are entered.
    fn stale_files(&self, prefix: &str, stale: &mut Vec<PathBuf>) {
        for entry in fs::read_dir(self.folder.join(prefix)).into_iter().flatten().flatten() {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
            let path = format!("{prefix}{name}");
            if kind.is_dir() && (!prefix.is_empty() || self.subfolders.contains(Path::new(&path))) {
                self.stale_files(&format!("{path}/"), stale);
            } else if kind.is_file()
                && !self.wanted.contains(path.as_str())
                && head(&entry.path()).is_ok_and(|head| is_generated(&path, &head))
            {
                stale.push(path.into());
            }
        }
    }
}

/// Enough of a file to hold the line that says who wrote it.
fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(8192).read_to_end(&mut head)?;
    Ok(head)
}
