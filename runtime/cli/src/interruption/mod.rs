//! Lets Ctrl-C, SIGTERM and SIGHUP end a run with no temporary folder left and no output half replaced.

#[cfg(unix)]
mod signals;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use isakit_dsl::Diagnostic;

use crate::wording::io_error;

/// The temporary folders that exist. A signal ends the process only once it has this lock.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

static IS_SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// No signal takes effect while this lives.
pub struct Postponed(MutexGuard<'static, Vec<PathBuf>>);

pub fn postpone() -> Postponed {
    #[cfg(unix)]
    signals::watch(&IS_SIGNALLED, clean_up);
    Postponed(FOLDERS.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Waits for a signal that has come to end the process. A shell stops its script only if the command died of it.
pub fn give_way() {
    while IS_SIGNALLED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

#[cfg(unix)]
fn clean_up() -> Postponed {
    let last = postpone();
    last.0.iter().for_each(|folder| remove(folder));
    last
}

/// A compiler that is still at work may add a file while the folder is being emptied.
fn remove(folder: &Path) {
    const ATTEMPTS: usize = 10;
    (0..ATTEMPTS).find(|_| fs::remove_dir_all(folder).is_ok());
}

/// A private folder, which is deleted when it is dropped and when a signal ends the process.
pub struct TemporaryFolder(PathBuf);

impl TemporaryFolder {
    pub fn new() -> Result<Self, Diagnostic> {
        let Postponed(mut folders) = postpone();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("isakit-").tempdir_in(env::temp_dir()).map_err(|cause| {
            io_error("make a folder in", &env::temp_dir(), &cause).help("set TMPDIR to a folder that you can write to")
        })?;
        folders.push(folder.path().to_owned());
        Ok(Self(folder.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let Postponed(mut folders) = postpone();
        remove(&self.0);
        folders.retain(|folder| *folder != self.0);
    }
}
