//! Builds a backend, or loads it from the cache.
//!
//! The cache has two levels. A [`Manifest`] leads from files that have not changed to the digest of the Rust that
//! they generate, so that nothing is evaluated. That digest leads to the compiled library. A library that must be built
//! is linked with a [`Base`], which is cached too.

mod base;
mod build;
mod cache;
mod digest;
mod eviction;
mod failure;
mod load;
mod manifest;
mod rustc;
mod verdicts;
mod work_folder;

use std::io;
use std::path::PathBuf;

use isakit_dsl::Diagnostic;
use isakit_generator::{CrateOptions, Layers};
use isakit_runtime::Backend;
pub use rustc::Profile;

use crate::definitions::{Checked, Definitions};
use crate::session::{Outcome, Session};
use crate::trials;
use crate::wording::{note, reason};
use base::Base;
use build::Build;
use cache::Cache;
use digest::Digest;
use failure::BuildError;
pub use manifest::Clearance;
use manifest::Manifest;
use rustc::Rustc;
pub use verdicts::Verdicts;

/// A backend, and what is known of the definitions that it comes from.
pub struct Loaded {
    pub backend: Backend,
    /// The files that they read.
    pub files: Vec<PathBuf>,
    /// Whether they have no warning or note.
    is_silent: bool,
}

/// Whether a command selects instructions by the definitions' Pats, and so must refuse a wrong one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pats {
    Used,
    Unused,
}

/// How the generated Rust is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Crates {
    /// As the one crate that `gen` writes.
    Whole,
    /// With the library's part in a crate of its own.
    Layered,
}

/// The backend of some definitions, which are evaluated only if they have changed.
pub fn of_definitions(
    session: &mut Session,
    definitions: &Definitions,
    profile: Profile,
    pats: Pats,
) -> Outcome<Backend> {
    // Warnings are shown on every run, which takes an evaluation.
    let cached = cached(definitions, profile, pats).filter(|cached| cached.is_silent);
    Ok(cached.map_or_else(|| evaluated(session, definitions, profile, pats), Ok)?.backend)
}

/// The same for a compiler. A build runs it many times, so warnings are shown only when the definitions have changed.
pub fn for_compiler(session: &mut Session, definitions: &Definitions) -> Outcome<Loaded> {
    let cached = cached(definitions, Profile::Quick, Pats::Used);
    let cached = cached.filter(|cached| cached.is_silent || !session.denies_warnings());
    cached.map_or_else(|| evaluated(session, definitions, Profile::Quick, Pats::Used), Ok)
}

/// Stops if `verify` would reject a Pat.
pub fn require_right_pats(session: &mut Session, definitions: &Definitions, checked: &Checked) -> Outcome {
    if !Clearance::is_known(definitions) {
        trials::refuse_wrong(session, &checked.model)?;
        Clearance::remember(definitions, &session.sources);
    }
    Ok(())
}

/// Whether a backend can be built.
pub fn has_rustc() -> bool {
    Rustc::find().is_ok()
}

/// Where the compiler may keep its start-up objects.
pub fn start_up_cache() -> Option<PathBuf> {
    Some(Cache::open().ok()?.folder().to_owned())
}

/// Where the language server may keep copies of the library's files. Each version of them has a folder of its own.
pub fn library_folder() -> Option<PathBuf> {
    let version = Digest::of(isakit_defs::FILES.iter().flat_map(|&(path, text)| [path, text])).to_string();
    Some(Cache::open().ok()?.folder().with_file_name("isakit-library").join(&version[..12]))
}

fn cached(definitions: &Definitions, profile: Profile, pats: Pats) -> Option<Loaded> {
    (pats == Pats::Unused || Clearance::is_known(definitions)).then_some(())?;
    let (cache, rustc) = (Cache::open().ok()?, Rustc::find().ok()?);
    let manifest = Manifest::read(&cache, definitions, &rustc)?;
    let backend = build::look_up(&cache, &rustc, manifest.code_if_fresh()?, profile)?;
    Some(Loaded { backend, is_silent: manifest.is_silent, files: manifest.files() })
}

fn evaluated(session: &mut Session, definitions: &Definitions, profile: Profile, pats: Pats) -> Outcome<Loaded> {
    let checked = definitions.check_quietly(session)?;
    if pats == Pats::Used {
        require_right_pats(session, definitions, &checked)?;
    }
    let backend = of_model(session, definitions, &checked, profile, Crates::Layered)?;
    let files = session.sources.lookups().filter(|it| it.file.is_some()).map(|it| it.path.clone()).collect();
    Ok(Loaded { backend, files, is_silent: checked.is_silent })
}

/// The backend of a model, which is compiled only if its Rust has changed.
pub fn of_model(
    session: &mut Session,
    definitions: &Definitions,
    checked: &Checked,
    profile: Profile,
    crates: Crates,
) -> Outcome<Backend> {
    let (rustc, cache_bytes) = (Rustc::find()?, eviction::limit()?);
    let unchanged = || {
        let cache = Cache::open().ok().filter(|_| crates == Crates::Layered)?;
        build::look_up(&cache, &rustc, Manifest::read(&cache, definitions, &rustc)?.code_of(&session.sources)?, profile)
    };
    if let Some(backend) = unchanged() {
        return Ok(backend);
    }
    let audience = session.audience();
    let Layers { base, top: files } = audience.if_slow("generating Rust").during(|| match crates {
        Crates::Whole => Layers { base: None, top: checked.model.generate(CrateOptions::default()) },
        Crates::Layered => checked.model.layers(),
    });
    let (base, top) = (base.map(Base::new), Digest::of(files.iter().flat_map(|file| [&file.path, &file.text])));
    let code = Digest::of([top].into_iter().chain(base.as_ref().map(|base| base.code)));
    let build = Build { definitions, rustc: &rustc, files: &files, base: base.as_ref(), code, profile, audience };

    let with_cache = Cache::open().map_err(BuildError::Folder).and_then(|cache| {
        let backend = build.with_cache(&cache, cache_bytes)?;
        if let Some(manifest) = Manifest::new(&session.sources, code, checked.is_silent) {
            manifest.write(&cache, definitions, &rustc);
        }
        Ok(backend)
    });
    match with_cache {
        Ok(backend) => Ok(backend),
        Err(BuildError::Rustc(diagnostic)) => Err(diagnostic.into()),
        Err(BuildError::Folder(cause)) => {
            session.report(cache_is_unusable(&cause));
            Ok(build.without_cache()?)
        }
    }
}

fn cache_is_unusable(cause: &io::Error) -> Diagnostic {
    let place = Cache::location().map_or_else(String::new, |folder| format!(" in `{}`", folder.display()));
    note(format!("the cache{place} cannot be used, so the backend is built afresh: {}", reason(cause)))
        .help("set ISAKIT_CACHE_DIR to a folder of your own that has room")
}
