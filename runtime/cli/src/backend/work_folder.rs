//! The folder that rustc works in.
//!
//! rustc links the objects that it has kept from an earlier build without checking them, so one flipped bit there
//! would be a wrong backend with a right checksum. A build that succeeds therefore seals the folder with a digest of all
//! that it holds, and the next one starts afresh unless the seal still matches.

use std::path::{Path, PathBuf};
use std::{fs, io};

use isakit_generator::GeneratedFile;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::digest::Digest;

const SEAL: &str = "seal";

pub struct WorkFolder(PathBuf);

impl WorkFolder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, files: &[GeneratedFile]) -> io::Result<()> {
        for file in files {
            let path = self.0.join(&file.path);
            fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
            fs::write(path, without_documentation(&file.text))?;
        }
        Ok(())
    }

    pub fn seal(&self) -> io::Result<()> {
        fs::write(self.0.join(SEAL), self.content()?)
    }

    /// Whether the folder is just as a successful build left it.
    pub fn is_sealed(&self) -> bool {
        fs::read(self.0.join(SEAL)).is_ok_and(|seal| self.content().is_ok_and(|content| content.as_ref() == seal))
    }

    pub fn remove(&self) -> io::Result<()> {
        match self.0.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&self.0),
            Ok(_) => fs::remove_file(&self.0),
            Err(_) => Ok(()),
        }
    }

    fn content(&self) -> io::Result<Digest> {
        let mut files = WalkDir::new(&self.0).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
        files.retain(|entry| entry.file_type().is_file() && entry.file_name() != SEAL);
        let digest = |path: &Path| Ok(Digest::of([path.as_os_str().as_encoded_bytes(), &fs::read(path)?]));
        files.par_iter().map(|file| digest(file.path())).collect::<io::Result<Vec<_>>>().map(Digest::of)
    }
}

/// Doc comments are attributes to rustc, and take a seventh of a rebuild. Each leaves an empty line.
fn without_documentation(source: &str) -> String {
    source.lines().flat_map(|line| [if line.trim_start().starts_with("///") { "" } else { line }, "\n"]).collect()
}
