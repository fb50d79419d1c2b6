//! Compares a folder with the files that belong in it.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use isakit_dsl::Diagnostic;
use isakit_generator::{GeneratedFile, is_exported, is_generated};
use walkdir::{DirEntry, WalkDir};

use crate::wording::{error, io_error};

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

/// Refuses a path at which there is something else than a folder.
pub fn require_folder(path: &Path) -> Result<(), Diagnostic> {
    if path.symlink_metadata().is_ok() && !path.is_dir() { Err(in_the_way(path, NO_FOLDER)) } else { Ok(()) }
}

/// What would bring a folder up to date. The errors name everything that stands in the way.
pub fn changes<'a>(
    folder: &Path,
    files: &'a [GeneratedFile],
    writer: Writer,
) -> Result<Vec<Change<'a>>, Vec<Diagnostic>> {
    let subfolders: BTreeSet<&Path> = files.iter().flat_map(|it| Path::new(&it.path).ancestors().skip(1)).collect();
    let mut refusals: Vec<Diagnostic> = subfolders.iter().filter_map(|subfolder| obstacle(folder, subfolder)).collect();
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
    if writer == Writer::Gen {
        let stale = stale_files(folder, files, &subfolders);
        changes.extend(stale.into_iter().map(|path| Change { path, action: Action::Remove }));
    }
    if refusals.is_empty() { Ok(changes) } else { Err(refusals) }
}

const NO_FOLDER: &str = "it is not a folder";
const LINK: &str = "it is a symbolic link";

fn in_the_way(path: &Path, why: &str) -> Diagnostic {
    error(format!("`{}` is in the way: {why}", path.display())).help("move it, or choose another folder with `-o`")
}

/// What stands where a subfolder belongs. The top folder itself may be a link.
fn obstacle(folder: &Path, subfolder: &Path) -> Option<Diagnostic> {
    let path = folder.join(subfolder);
    let found = path.symlink_metadata().ok().filter(|found| !found.is_dir() && subfolder != Path::new(""))?;
    Some(in_the_way(&path, if found.is_symlink() { LINK } else { NO_FOLDER }))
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

/// What an earlier run wrote and this one would not. Links are not followed, and of the top folder's own folders only
/// those that a crate has are entered.
fn stale_files(folder: &Path, wanted: &[GeneratedFile], subfolders: &BTreeSet<&Path>) -> Vec<PathBuf> {
    let is_searched = |entry: &DirEntry| {
        entry.depth() != 1 || !entry.file_type().is_dir() || subfolders.contains(Path::new(entry.file_name()))
    };
    let found = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched).flatten();
    let stale = found.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let path = entry.path().strip_prefix(folder).ok()?;
        let name = path.to_str()?.replace(MAIN_SEPARATOR, "/");
        let is_stale = wanted.iter().all(|file| file.path != name) && is_generated(&name, &head(entry.path()).ok()?);
        is_stale.then(|| path.to_owned())
    });
    stale.collect()
}

/// Enough of a file to hold the line that says who wrote it.
fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(8192).read_to_end(&mut head)?;
    Ok(head)
}
