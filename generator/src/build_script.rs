//! The one call that a `build.rs` makes.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs, io};

use isakit_dsl::{Report, Sources, Style};

use crate::rust;

/// Why [`build`] wrote nothing.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The definitions have errors. These are the messages.
    #[error("{0}")]
    Definitions(String),
    /// The caller is not a build script.
    #[error("`OUT_DIR` is not set: call `isakit_generator::build` from a `build.rs`")]
    NoOutDir,
    /// The output cannot be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

/// A build script shows its error through `Debug`, whether it returns it or unwraps it.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

/// Checks `NAME.isa`, or a stock target, and writes its backend to `NAME.rs` in `OUT_DIR`, whose path it returns.
/// Cargo is told of the warnings, and of the files to watch. The crate must depend on `isakit-runtime`.
///
/// ```no_run
/// # fn main() -> Result<(), isakit_generator::BuildError> {
/// isakit_generator::build("dsp.isa")?;
/// # Ok(()) }
/// ```
///
/// The crate then has `pub mod dsp { include!(concat!(env!("OUT_DIR"), "/dsp.rs")); }`.
pub fn build(isa: impl AsRef<Path>) -> Result<PathBuf, BuildError> {
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(BuildError::NoOutDir)?);
    let options = crate::options();
    let (mut sources, mut report) = (Sources::default(), Report::default());
    let model = crate::check(&crate::input(isa.as_ref()), &options, &mut sources, &mut report);
    // Cargo takes a path that does not exist for one that has changed, and would run the script every time.
    for lookup in sources.lookups().filter(|lookup| lookup.file.is_some()) {
        println!("cargo::rerun-if-changed={}", lookup.path.display());
    }
    let messages: Vec<_> = report.finish().iter().map(|diagnostic| diagnostic.render(&sources, Style::Plain)).collect();
    let model = model.ok_or_else(|| BuildError::Definitions(messages.join("\n\n")))?;
    for line in messages.iter().flat_map(|message| message.lines()) {
        println!("cargo::warning={line}");
    }
    let path = folder.join(format!("{}.rs", model.name()));
    let draft = path.with_extension("rs.new");
    match fs::write(&draft, rust::single_file(&model.0)).and_then(|()| fs::rename(&draft, &path)) {
        Ok(()) => Ok(path),
        Err(source) => Err(BuildError::Write { path, source }),
    }
}
