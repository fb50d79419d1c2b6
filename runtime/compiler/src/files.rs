//! The files that isakit reads and writes itself: sources, temporary files, and results, which arrive whole or not at all.

use std::cell::Cell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::messages::{Outcome, failure};

/// A private folder for the files between the steps.
pub(crate) struct Scratch {
    folder: TempDir,
    files: Cell<u32>,
}

impl Scratch {
    pub fn new() -> Outcome<Self> {
        let folder = tempfile::Builder::new().prefix("isakit-").tempdir();
        Ok(Self { folder: folder.map_err(failure("make a folder in", &std::env::temp_dir()))?, files: Cell::new(0) })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A path that has not been given before.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(format!("{}-{name}", self.files.replace(self.files.get() + 1)))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Outcome<PathBuf> {
        let path = self.path(name);
        fs::write(&path, content).map_err(failure("write", &path))?;
        Ok(path)
    }
}

pub(crate) fn read(path: &Path) -> Outcome<Vec<u8>> {
    fs::read(path).map_err(failure("read", path))
}

/// The content of a file that some text names, unless reading it could block. A fuzzer's text names no file.
pub(crate) fn source(file: impl AsRef<Path>) -> Option<Vec<u8>> {
    (!cfg!(fuzzing) && file.as_ref().is_file()).then(|| fs::read(file).ok())?
}

/// A reader that has gone, as `head` does, is no error.
pub(crate) fn print(content: &[u8]) -> Outcome {
    let mut out = io::stdout().lock();
    match out.write_all(content).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(failure("write", "<stdout>".as_ref())(cause)),
        _ => Ok(()),
    }
}

/// Writes a result. `-` is standard output.
pub(crate) fn write(path: &Path, content: &[u8]) -> Outcome {
    if path == Path::new("-") {
        return print(content);
    }
    // A device or a pipe must stay what it is.
    let is_special = path.metadata().is_ok_and(|found| !found.is_file()) || path.starts_with("/dev");
    let written = if is_special { fs::write(path, content) } else { replace(path, content) };
    written.map_err(failure("write", path))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".isakit-").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

/// Removes the result of an earlier run, as clang does when a job fails, so that no build takes it for this one's.
pub(crate) fn discard(path: &Path) {
    if path != Path::new("-") && path.symlink_metadata().is_ok_and(|found| found.is_file()) {
        let _ = fs::remove_file(path);
    }
}
