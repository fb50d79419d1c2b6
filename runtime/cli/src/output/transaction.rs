//! Changes a folder all at once. New files are first written aside, and then renamed into place by steps that can be
//! undone.
//!
//! Every old file moves out before the first new one moves in. So a run that is killed on the way leaves files missing,
//! which no build overlooks, and never an old encoder beside a new decoder, which would compile.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use isakit_dsl::Diagnostic;
use tempfile::TempDir;

use super::plan::{Action, Change};
use crate::interruption;
use crate::wording::io_error;

/// How the name of a staging folder starts.
const STAGING: &str = ".isakit-staging-";

/// Keeps other runs out of a folder. Not every system can lock one, and one run at a time needs no lock.
pub fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// The sole right to change a folder.
pub struct Transaction<'a> {
    folder: &'a Path,
    made: MadeFolders,
    renames: Vec<Rename>,
    _lock: Option<File>,
}

struct Rename {
    from: PathBuf,
    to: PathBuf,
}

impl<'a> Transaction<'a> {
    /// Makes the folder, waits for any other run in it, and clears away what a killed one has left.
    pub fn begin(folder: &'a Path) -> Result<Self, Diagnostic> {
        let mut made = MadeFolders::default();
        made.make(folder)?;
        let lock = lock(folder);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_ours = entry.file_name().as_encoded_bytes().starts_with(STAGING.as_bytes());
            if is_ours && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                // One that stays does no harm.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(Self { folder, made, renames: Vec::new(), _lock: lock })
    }

    pub fn commit(mut self, changes: &[Change<'_>]) -> Result<(), Diagnostic> {
        let _postponed = interruption::postpone();
        let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(self.folder);
        let staging = staging.map_err(|cause| io_error("write in", self.folder, &cause))?;
        if let Err(failure) = self.attempt(changes, staging.path()) {
            return Err(failure.note(self.undo(staging)));
        }
        for change in changes.iter().filter(|change| matches!(change.action, Action::Remove)) {
            // A folder that still holds anything refuses to go, as it should.
            let mut emptied = change.path.ancestors().skip(1).filter(|path| !path.as_os_str().is_empty());
            let _ = emptied.try_for_each(|path| fs::remove_dir(self.folder.join(path)));
        }
        Ok(())
    }

    fn attempt(&mut self, changes: &[Change<'_>], staging: &Path) -> Result<(), Diagnostic> {
        let (mut leaving, mut arriving) = (Vec::new(), Vec::new());
        for (index, change) in changes.iter().enumerate() {
            let path = self.folder.join(&change.path);
            if let Action::Replace(_) | Action::Remove = change.action {
                leaving.push(Rename { from: path.clone(), to: staging.join(format!("old-{index}")) });
            }
            if let Action::Create(text) | Action::Replace(text) = change.action {
                let staged = staging.join(format!("new-{index}"));
                write_like(&staged, text, &path).map_err(|cause| io_error("write", &path, &cause))?;
                arriving.push(Rename { from: staged, to: path });
            }
        }
        for rename in leaving {
            fs::rename(&rename.from, &rename.to).map_err(|cause| io_error("replace", &rename.from, &cause))?;
            self.renames.push(rename);
        }
        for rename in arriving {
            self.made.make(rename.to.parent().unwrap_or(self.folder))?;
            fs::rename(&rename.from, &rename.to).map_err(|cause| io_error("write", &rename.to, &cause))?;
            self.renames.push(rename);
        }
        Ok(())
    }

    /// Says how the folder is left. It stops at a step that fails, so that this too never mixes old and new.
    fn undo(&self, staging: TempDir) -> String {
        match self.renames.iter().rev().try_for_each(|rename| fs::rename(&rename.to, &rename.from)) {
            Ok(()) => format!("`{}` is as it was", self.folder.display()),
            Err(_) => format!("the old files could not be put back, and are in `{}`", staging.keep().display()),
        }
    }
}

/// Writes a file with the permissions of the one that it will replace, if there is one.
fn write_like(path: &Path, text: &str, replaced: &Path) -> io::Result<()> {
    fs::write(path, text)?;
    fs::metadata(replaced).map_or(Ok(()), |replaced| fs::set_permissions(path, replaced.permissions()))
}

/// The folders that this run has made. Those that end up empty go again.
#[derive(Default)]
struct MadeFolders(Vec<PathBuf>);

impl MadeFolders {
    fn make(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let missing: Vec<&Path> =
            path.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.is_dir()).collect();
        for folder in missing.into_iter().rev() {
            match fs::create_dir(folder) {
                Ok(()) => self.0.push(folder.to_owned()),
                // A run beside this one has just made it.
                Err(_) if folder.is_dir() => {}
                Err(cause) => return Err(io_error("create the folder", folder, &cause)),
            }
        }
        Ok(())
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_fails_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("replaced"), "old").unwrap();
        fs::write(folder.path().join("removed"), "old").unwrap();
        let steps = [
            ("replaced", Action::Replace("new")),
            ("removed", Action::Remove),
            ("src/deep/created", Action::Create("new")),
            ("replaced/blocked", Action::Create("new")),
        ];
        let changes = steps.map(|(path, action)| Change { path: path.into(), action });

        let failure = Transaction::begin(folder.path()).unwrap().commit(&changes).unwrap_err();
        assert!(failure.message.contains("cannot create the folder"));
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        left.sort();
        assert_eq!(left, [folder.path().join("removed"), folder.path().join("replaced")]);
        assert!(left.iter().all(|path| fs::read_to_string(path).unwrap() == "old"));
    }
}
