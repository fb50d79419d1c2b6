//! `isakit cc`: stands in for clang.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use isakit_compiler::Compiler;
use isakit_dsl::Input;
use isakit_runtime::Backend;

use crate::arguments::{Cc, Isa};
use crate::backend;
use crate::definitions::Definitions;
use crate::interruption::TemporaryFolder;
use crate::session::{Outcome, Session, Stop};
use crate::wording::io_error;

pub fn run(session: &mut Session, arguments: &Cc) -> Outcome {
    let isa = Isa { entry: located(arguments.isa()), preprocessor: arguments.preprocessor.clone() };
    let definitions = Definitions::new(&isa)?;
    let loaded = backend::for_compiler(session, &definitions)?;
    let _temporaries = folder_for_temporaries()?;
    compiler(loaded.backend)
        .definitions(loaded.files)
        .run(arguments.for_clang())
        .map_err(|_| definitions.explain_failure(session))
}

/// The program that one source file makes.
pub fn executable(backend: Backend, source: &Path, flags: &[String]) -> Outcome<Vec<u8>> {
    let folder = folder_for_temporaries()?;
    let program = folder.path().join("program");
    // Such a name would be taken for a flag or a response file.
    let is_odd = matches!(source.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
    let source = Path::new(if is_odd { "." } else { "" }).join(source);
    // Assembly has no use for `-O2`.
    let quiet = OsStr::new("-Qunused-arguments");
    let arguments = [quiet, OsStr::new("-O2"), source.as_os_str(), OsStr::new("-o"), program.as_os_str()];
    compiler(backend).run(flags.iter().map(OsStr::new).chain(arguments)).map_err(|_| Stop::Reported)?;
    Ok(std::fs::read(&program).map_err(|cause| io_error("read", &program, &cause))?)
}

fn compiler(backend: Backend) -> Compiler {
    backend::start_up_cache().into_iter().fold(Compiler::new(backend), Compiler::cache)
}

/// The compiler makes its temporary files with `tempfile`, which this sends to a folder that Ctrl-C deletes.
fn folder_for_temporaries() -> Outcome<TemporaryFolder> {
    let folder = TemporaryFolder::new()?;
    // Only a second call fails, and a run compiles once.
    let _ = tempfile::env::override_temp_dir(folder.path());
    Ok(folder)
}

/// Build tools run the compiler in folders of their own, so a file that is not here is looked for in those above.
fn located(entry: &Path) -> PathBuf {
    if entry.exists() || !matches!(isakit_generator::input(entry), Input::File(_)) {
        return entry.to_owned();
    }
    let here = std::env::current_dir().unwrap_or_default();
    here.ancestors().map(|folder| folder.join(entry)).find(|path| path.is_file()).unwrap_or_else(|| entry.to_owned())
}
