//! Carries out a plan. Everything is first written aside, and then renamed into place by steps that can be undone.

use std::path::{Path, PathBuf};
use std::{fs, io};

use isakit_dsl::Diagnostic;
use tempfile::TempDir;

use super::{Action, Plan};
use crate::session::io_error;

impl Plan<'_> {
    pub fn apply(self) -> Result<(), Diagnostic> {
        let mut journal = Journal::default();
        if let Err(failure) = self.attempt(&mut journal) {
            return Err(match journal.undo() {
                Ok(()) => failure.note(format!("`{}` is as it was", self.folder.display())),
                Err(aside) => {
                    failure.note(format!("the old files could not be put back, and are in `{}`", aside.display()))
                }
            });
        }
        for change in self.changes.iter().filter(|change| matches!(change.action, Action::Remove)) {
            // A folder that still holds anything refuses to go, as it should.
            let mut emptied = change.path.ancestors().skip(1).filter(|path| !path.as_os_str().is_empty());
            let _ = emptied.try_for_each(|path| fs::remove_dir(self.folder.join(path)));
        }
        Ok(())
    }

    fn attempt(&self, journal: &mut Journal) -> Result<(), Diagnostic> {
        journal.make_folders(self.folder)?;
        let aside = tempfile::Builder::new().prefix(".isakit-").tempdir_in(self.folder);
        let aside = aside.map_err(|cause| io_error("write in", self.folder, &cause))?;
        let aside = journal.aside.insert(aside).path().to_owned();
        let (new, old) = (|index| aside.join(format!("new-{index}")), |index| aside.join(format!("old-{index}")));

        for (index, change) in self.changes.iter().enumerate() {
            if let Action::Create(text) | Action::Replace(text) = change.action {
                let path = self.folder.join(&change.path);
                write_like(&new(index), text, &path).map_err(|cause| io_error("write", &path, &cause))?;
            }
        }
        for (index, change) in self.changes.iter().enumerate() {
            let path = self.folder.join(&change.path);
            if !matches!(change.action, Action::Create(_)) {
                journal.rename(&path, &old(index)).map_err(|cause| io_error("replace", &path, &cause))?;
            }
            if !matches!(change.action, Action::Remove) {
                journal.make_folders(path.parent().unwrap_or(self.folder))?;
                journal.rename(&new(index), &path).map_err(|cause| io_error("write", &path, &cause))?;
            }
        }
        Ok(())
    }
}

/// Writes a file with the permissions of the one that it will replace, if there is one.
fn write_like(path: &Path, text: &str, replaced: &Path) -> io::Result<()> {
    fs::write(path, text)?;
    fs::metadata(replaced).map_or(Ok(()), |replaced| fs::set_permissions(path, replaced.permissions()))
}

/// What has been done so far.
#[derive(Default)]
struct Journal {
    folders: Vec<PathBuf>,
    /// Holds new files until they move in, and old ones once they have moved out.
    aside: Option<TempDir>,
    renames: Vec<(PathBuf, PathBuf)>,
}

impl Journal {
    fn make_folders(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let missing: Vec<&Path> =
            path.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.is_dir()).collect();
        for folder in missing.into_iter().rev() {
            match fs::create_dir(folder) {
                Ok(()) => self.folders.push(folder.to_owned()),
                // A run beside this one has just made it.
                Err(_) if folder.is_dir() => {}
                Err(cause) => return Err(io_error("create the folder", folder, &cause)),
            }
        }
        Ok(())
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)?;
        self.renames.push((from.to_owned(), to.to_owned()));
        Ok(())
    }

    /// An error is the folder that still holds old files, and so is kept.
    fn undo(self) -> Result<(), PathBuf> {
        let stuck = self.renames.iter().rev().filter(|(from, to)| fs::rename(to, from).is_err()).count();
        match self.aside {
            Some(aside) if stuck > 0 => return Err(aside.keep()),
            aside => drop(aside),
        }
        for folder in self.folders.iter().rev() {
            // Someone else has put a file there meanwhile, and so it stays.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use isakit_generator::GeneratedFile;

    use super::*;
    use crate::output::plan::{Change, Writer};

    #[test]
    fn a_step_that_fails_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("replaced"), "old").unwrap();
        fs::write(folder.path().join("removed"), "old").unwrap();
        let none: [GeneratedFile; 0] = [];
        let mut plan = Plan::new(folder.path(), &none, Writer::Gen).unwrap();
        let steps = [
            ("replaced", Action::Replace("new")),
            ("removed", Action::Remove),
            ("src/deep/created", Action::Create("new")),
            ("vanished", Action::Replace("new")),
        ];
        plan.changes.extend(steps.map(|(path, action)| Change { path: path.into(), action }));

        assert!(plan.apply().unwrap_err().message.contains("vanished"));
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        left.sort();
        assert_eq!(left, [folder.path().join("removed"), folder.path().join("replaced")]);
        assert!(left.iter().all(|path| fs::read_to_string(path).unwrap() == "old"));
    }
}
