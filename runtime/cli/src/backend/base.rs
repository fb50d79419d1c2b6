//! The compiled crate of the library's part of a backend, which all definitions on the same base share.

use std::fs::{self, File};

use super::build::key;
use super::cache::{Cache, Kind};
use super::digest::Digest;
use super::failure::BuildError;
use super::rustc::{Product, Profile, Rustc};
use super::work_folder::WorkFolder;

/// The content of an `.rlib` file.
pub struct Compiled(pub Vec<u8>);

pub struct Base<'a> {
    source: isakit_generator::Base<'a>,
    pub code: Digest,
}

impl<'a> Base<'a> {
    pub fn new(source: isakit_generator::Base<'a>) -> Self {
        Self { code: Digest::of(source.identity()), source }
    }

    pub fn look_up(&self, cache: &Cache, rustc: &Rustc, profile: Profile) -> Option<Compiled> {
        profile.served_by().find_map(|profile| cache.read(key(rustc, self.code, profile), Kind::Base)).map(Compiled)
    }

    /// The caller holds no lock, since two folders may have the same one.
    pub fn with_cache(&self, cache: &Cache, rustc: &Rustc, profile: Profile) -> Result<Compiled, BuildError> {
        if let Some(compiled) = self.look_up(cache, rustc, profile) {
            return Ok(compiled);
        }
        let name = key(rustc, self.code, profile);
        let lock = cache.lock(name)?;
        if let Some(compiled) = self.look_up(cache, rustc, profile) {
            return Ok(compiled);
        }
        let compiled = self.build(&WorkFolder::new(cache.path(name, Kind::Build)), rustc, profile, Some(&lock))?;
        cache.write(name, Kind::Base, &compiled.0)?;
        Ok(compiled)
    }

    /// A base is not edited, so nothing is kept in the folder.
    pub fn build(
        &self,
        folder: &WorkFolder,
        rustc: &Rustc,
        profile: Profile,
        lock: Option<&File>,
    ) -> Result<Compiled, BuildError> {
        let build = || {
            folder.remove()?;
            folder.write(&self.source.files())?;
            Ok(Compiled(fs::read(rustc.compile(folder, Product::Base, profile, lock)?)?))
        };
        let compiled = build();
        let _ = folder.remove();
        compiled
    }
}
