//! From definitions to a loaded backend, by the shortest way that is sure to be right.
//!
//! The cache has two levels. A [`Manifest`] leads from files that have not changed to the digest of the Rust that
//! they generate, so that nothing is evaluated. That digest leads to the compiled library.

mod cache;
mod digest;
mod eviction;
mod load;
mod manifest;
mod rustc;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use isakit_dsl::{Diagnostic, Input, Severity};
use isakit_generator::{CrateOptions, GeneratedFile};
use isakit_runtime::Backend;
pub use rustc::Profile;

use crate::definitions::{Checked, Definitions};
use crate::session::{Outcome, Session, error, reason};
use cache::{Cache, Kind};
use digest::Digest;
use manifest::Manifest;
use rustc::{BuildError, Rustc};

/// The backend of some definitions, which are evaluated only if they have changed.
pub fn of_definitions(session: &mut Session, definitions: &Definitions, profile: Profile) -> Outcome<Backend> {
    // Warnings are shown on every run, which takes an evaluation.
    if let Some((backend, _)) = cached(definitions, profile).filter(|(_, manifest)| manifest.silent) {
        return Ok(backend);
    }
    let checked = definitions.check(session)?;
    of_model(session, definitions, &checked, profile)
}

/// The same for a compiler, with the files that were read. A build runs the compiler many times, so warnings are shown
/// only when the definitions have changed.
pub fn for_compiler(session: &mut Session, definitions: &Definitions) -> Outcome<(Backend, Vec<PathBuf>)> {
    let will_do = |(_, manifest): &(Backend, Manifest)| manifest.silent || !session.denies_warnings();
    if let Some((backend, manifest)) = cached(definitions, Profile::Quick).filter(will_do) {
        return Ok((backend, manifest.files()));
    }
    let checked = definitions.check(session)?;
    let backend = of_model(session, definitions, &checked, Profile::Quick)?;
    Ok((backend, session.sources.lookups().filter(|it| it.file.is_some()).map(|it| it.path.clone()).collect()))
}

/// Where the compiler may keep its start-up objects.
pub fn start_up_cache() -> Option<PathBuf> {
    Some(Cache::open().ok()?.folder().to_owned())
}

fn cached(definitions: &Definitions, profile: Profile) -> Option<(Backend, Manifest)> {
    let (cache, rustc) = (Cache::open().ok()?, Rustc::find().ok()?);
    let manifest = Manifest::read(&cache, definitions, &rustc)?;
    Some((lookup(&cache, &rustc, manifest.code_if_fresh()?, profile)?, manifest))
}

/// The backend that `verify` runs, which has the two sides of each Pat too.
pub fn with_trials(session: &mut Session, definitions: &Definitions, checked: &Checked) -> Outcome<Backend> {
    let mut options = CrateOptions::default();
    options.trials = true;
    of_crate(session, definitions, checked, options, Profile::Quick)
}

/// The backend of a model, which is compiled only if its Rust has changed.
pub fn of_model(
    session: &mut Session,
    definitions: &Definitions,
    checked: &Checked,
    profile: Profile,
) -> Outcome<Backend> {
    of_crate(session, definitions, checked, CrateOptions::default(), profile)
}

fn of_crate(
    session: &mut Session,
    definitions: &Definitions,
    checked: &Checked,
    options: CrateOptions,
    profile: Profile,
) -> Outcome<Backend> {
    let rustc = Rustc::find()?;
    let files = checked.model.generate(options);
    let code = Digest::of(files.iter().flat_map(|file| [&file.path, &file.text]));
    let job = Job { definitions, rustc: &rustc, files: &files, code, profile, is_watched: session.is_interactive() };

    let from_cache = Cache::open().map_err(BuildError::Io).and_then(|cache| {
        let backend = lookup(&cache, &rustc, code, profile).map_or_else(|| job.build_in(&cache), Ok)?;
        if let Some(manifest) = Manifest::new(&session.sources, code, checked.silent) {
            manifest.write(&cache, definitions, &rustc);
        }
        Ok(backend)
    });
    let built = match from_cache {
        Err(BuildError::Io(cause)) => {
            let message = format!("the cache cannot be used, so the backend is built afresh: {}", reason(&cause));
            let help = "set ISAKIT_CACHE_DIR to a folder of your own that has room";
            session.report(Diagnostic::new(Severity::Note, message).help(help));
            job.build_once()
        }
        built => built,
    };
    Ok(built.map_err(|failure| match failure {
        BuildError::Io(cause) => error(format!("cannot build the backend in a temporary folder: {}", reason(&cause))),
        BuildError::Rustc(diagnostic) => diagnostic,
    })?)
}

fn library_key(rustc: &Rustc, code: Digest, profile: Profile) -> Digest {
    Digest::of([rustc.identity().as_ref(), code.as_ref(), profile.flags().join(" ").as_bytes()])
}

/// An optimised library serves where a quick one is asked for.
fn lookup(cache: &Cache, rustc: &Rustc, code: Digest, profile: Profile) -> Option<Backend> {
    let load = |profile| load::backend(&cache.library(library_key(rustc, code, profile))?, code).ok();
    load(Profile::Fast).or_else(|| (profile == Profile::Quick).then(|| load(Profile::Quick))?)
}

struct Job<'a> {
    definitions: &'a Definitions,
    rustc: &'a Rustc,
    files: &'a [GeneratedFile],
    code: Digest,
    profile: Profile,
    is_watched: bool,
}

impl Job<'_> {
    fn build_in(&self, cache: &Cache) -> Result<Backend, BuildError> {
        let _progress = self.progress();
        let name = self.folder_name();
        let lock = cache.lock(name)?;
        // Under `make -j`, whoever held the lock has probably built the very same.
        if let Some(backend) = lookup(cache, self.rustc, self.code, self.profile) {
            return Ok(backend);
        }
        let folder = cache.path(name, Kind::Build);
        let build = || -> Result<Backend, BuildError> {
            let built = self.rustc.build(&folder, self.files, self.code, self.profile, Some(&lock))?;
            let key = library_key(self.rustc, self.code, self.profile);
            Ok(load::backend(&cache.add_library(key, &std::fs::read(built)?)?, self.code)?)
        };
        let is_reused = folder.exists();
        let mut backend = build();
        if is_reused && backend.is_err() {
            // What a killed or damaged build has left must not decide the result.
            std::fs::remove_dir_all(&folder)?;
            backend = build();
        }
        eviction::trim(cache, name);
        backend
    }

    fn build_once(&self) -> Result<Backend, BuildError> {
        let _progress = self.progress();
        let folder = tempfile::Builder::new().prefix("isakit-").tempdir()?;
        let built = self.rustc.build(folder.path(), self.files, self.code, self.profile, None)?;
        Ok(load::backend(&built, self.code)?)
    }

    /// One folder for each entry file, whatever its text, so that rustc can reuse its work after an edit.
    fn folder_name(&self) -> Digest {
        let entry = match &self.definitions.input {
            Input::File(path) => path.canonicalize().unwrap_or_else(|_| path.clone()).into_os_string(),
            other => other.path().into(),
        };
        library_key(self.rustc, Digest::of([entry.as_encoded_bytes()]), self.profile)
    }

    /// A spinner that clears itself when it is dropped.
    fn progress(&self) -> Option<ProgressBar> {
        let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}").ok().filter(|_| self.is_watched)?;
        let what = if self.profile == Profile::Fast { "an optimised backend" } else { "the backend" };
        let bar = ProgressBar::new_spinner().with_style(style);
        let bar = bar.with_message(format!("building {what} of {}", self.definitions.name));
        bar.enable_steady_tick(Duration::from_millis(100));
        Some(bar)
    }
}

impl From<io::Error> for BuildError {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}
