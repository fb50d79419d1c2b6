//! Keeps what clang's steps have made, for `suggest`, which builds one program many times with other instructions.
//!
//! The folder is the caller's own, and the caller vouches that no source or header changes while it lasts.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Job, Kind};
use crate::files::{self, Scratch};

/// Where the product of one job is kept.
pub(super) struct Kept {
    path: PathBuf,
    output: PathBuf,
}

impl Kept {
    /// `None` for a job that is not a step between two temporary files, or from a source to one.
    pub fn new(folder: &Path, job: &Job, scratch: &Scratch) -> Option<Self> {
        let is_step = matches!(job.kind(), Kind::Compile(_)) && job.stdin.is_none();
        let own = scratch.folder().to_str().filter(|_| is_step && job.output().starts_with(scratch.folder()))?;
        let mut hasher = blake3::Hasher::new();
        for argument in job.arguments.iter().filter(|argument| Path::new(argument) != job.output()) {
            // A temporary file counts by its content, in which its folder's name does not.
            let text = match argument.to_str()?.split_once(own) {
                Some((flag, name)) => {
                    flag.to_owned() + &fs::read_to_string([own, name].concat()).ok()?.replace(own, "")
                }
                None => argument.to_str()?.to_owned(),
            };
            hasher.update(blake3::hash(text.as_bytes()).as_bytes());
        }
        Some(Self { path: folder.join(hasher.finalize().to_hex().as_str()), output: job.output().to_owned() })
    }

    /// Whether the product is there, and now in the job's output.
    pub fn fetch(&self, scratch: &Scratch) -> bool {
        let own = scratch.folder().to_string_lossy();
        fs::read_to_string(&self.path).is_ok_and(|text| fs::write(&self.output, text.replace(FOLDER, &own)).is_ok())
    }

    /// A product that cannot be kept is only made again.
    pub fn store(&self) {
        let own = self.output.parent().unwrap_or(&self.output).to_string_lossy();
        if let Ok(text) = fs::read_to_string(&self.output) {
            let _ = files::write(&self.path, text.replace(&*own, FOLDER).as_bytes());
        }
    }
}

/// Stands for the temporary folder in what is kept. No IR or assembly has a raw zero byte.
const FOLDER: &str = "\0folder\0";
