//! Gets the library of one generated crate: from the cache, built into the cache, or built without it.

use std::fs::{self, File};
use std::path::PathBuf;

use isakit_dsl::{Diagnostic, Input};
use isakit_generator::GeneratedFile;
use isakit_runtime::Backend;

use super::base::{Base, Compiled};
use super::cache::{Cache, Kind};
use super::digest::Digest;
use super::failure::BuildError;
use super::rustc::{BASE, Product, Profile, ROOT_MODULE, Rustc};
use super::work_folder::WorkFolder;
use super::{eviction, load};
use crate::definitions::Definitions;
use crate::interruption::TemporaryFolder;
use crate::progress::{Audience, Progress};
use crate::wording::io_error;

pub fn look_up(cache: &Cache, rustc: &Rustc, code: Digest, profile: Profile) -> Option<Backend> {
    profile.served_by().find_map(|profile| load::backend(&cache.library(key(rustc, code, profile))?, code).ok())
}

pub fn key(rustc: &Rustc, subject: Digest, profile: Profile) -> Digest {
    Digest::of([rustc.identity().as_ref(), subject.as_ref(), profile.flags().join(" ").as_bytes()])
}

pub struct Build<'a> {
    pub definitions: &'a Definitions,
    pub rustc: &'a Rustc,
    pub files: &'a [GeneratedFile],
    pub base: Option<&'a Base<'a>>,
    /// The digest of both.
    pub code: Digest,
    pub profile: Profile,
    pub audience: Audience,
}

impl Build<'_> {
    pub fn with_cache(&self, cache: &Cache, cache_bytes: u64) -> Result<Backend, BuildError> {
        let cached = || look_up(cache, self.rustc, self.code, self.profile);
        if let Some(backend) = cached() {
            return Ok(backend);
        }
        let _progress = self.progress();
        let base = self.base.map(|base| base.with_cache(cache, self.rustc, self.profile)).transpose()?;
        let name = self.folder_name();
        let lock = cache.lock(name)?;
        // Under `make -j`, whoever held the lock has probably built the very same.
        if let Some(backend) = cached() {
            return Ok(backend);
        }
        let folder = WorkFolder::new(cache.path(name, Kind::Build));
        // Whatever goes wrong with the work of an earlier build must not decide the result.
        let reused = folder.is_sealed().then(|| self.add_to(cache, &folder, base.as_ref(), &lock).ok()).flatten();
        let built = reused.map(Ok).unwrap_or_else(|| {
            folder.remove()?;
            self.add_to(cache, &folder, base.as_ref(), &lock)
        });
        if built.is_err() {
            // It is of no use now, and the disk may be full.
            let _ = folder.remove();
        }
        eviction::trim(cache, name, cache_bytes);
        built
    }

    fn compile(
        &self,
        folder: &WorkFolder,
        base: Option<&Compiled>,
        lock: Option<&File>,
    ) -> Result<PathBuf, BuildError> {
        folder.write(self.files)?;
        fs::write(folder.path().join(ROOT_MODULE), load::root_module(self.code))?;
        // rustc gets a copy, which has passed its checksum and which no other run can evict.
        let copy = folder.path().join(BASE);
        base.map(|base| fs::write(&copy, &base.0)).transpose()?;
        let built = self.rustc.compile(folder, Product::Backend { has_base: base.is_some() }, self.profile, lock)?;
        base.map(|_| fs::remove_file(&copy)).transpose()?;
        Ok(built)
    }

    fn add_to(
        &self,
        cache: &Cache,
        folder: &WorkFolder,
        base: Option<&Compiled>,
        lock: &File,
    ) -> Result<Backend, BuildError> {
        let built = self.compile(folder, base, Some(lock))?;
        let library = cache.add_library(key(self.rustc, self.code, self.profile), &fs::read(&built)?)?;
        // Without a seal the next build only takes longer.
        let _ = fs::remove_file(built).and_then(|()| folder.seal());
        Ok(load::backend(&library, self.code)?)
    }

    pub fn without_cache(&self) -> Result<Backend, Diagnostic> {
        let _progress = self.progress();
        let temporary = TemporaryFolder::new()?;
        let folder = WorkFolder::new(temporary.path().to_owned());
        let build = || -> Result<Backend, BuildError> {
            let base = self.base.map(|base| {
                let cached = Cache::open().ok().and_then(|cache| base.look_up(&cache, self.rustc, self.profile));
                let own = WorkFolder::new(temporary.path().join("base"));
                cached.map_or_else(|| base.build(&own, self.rustc, self.profile, None), Ok)
            });
            Ok(load::backend(&self.compile(&folder, base.transpose()?.as_ref(), None)?, self.code)?)
        };
        build().map_err(|failure| match failure {
            BuildError::Folder(cause) => io_error("build the backend in", &std::env::temp_dir(), &cause)
                .help("set TMPDIR to a folder that has room"),
            BuildError::Rustc(diagnostic) => diagnostic,
        })
    }

    /// One folder for each entry file, whatever its text, so that rustc can reuse its work after an edit.
    fn folder_name(&self) -> Digest {
        let entry = match &self.definitions.input {
            Input::File(path) => path.canonicalize().unwrap_or_else(|_| path.clone()).into_os_string(),
            other => other.path().into(),
        };
        key(self.rustc, Digest::of([entry.as_encoded_bytes(), &[self.base.is_some().into()]]), self.profile)
    }

    fn progress(&self) -> Progress {
        let what = if self.profile == Profile::Fast { "an optimised backend" } else { "the backend" };
        self.audience.at_once(format!("building {what} of {}", self.definitions.name))
    }
}
