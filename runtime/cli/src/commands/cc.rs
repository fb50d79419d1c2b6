//! `isakit cc`: stands in for clang.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use isakit_compiler::Compiler;
use isakit_dsl::Input;
use isakit_runtime::Backend;

use crate::arguments::{Cc, Isa};
use crate::backend;
use crate::definitions::Definitions;
use crate::session::{Outcome, Session, Stop, io_error, read_bytes};

pub fn run(session: &mut Session, arguments: &Cc) -> Outcome {
    let isa = Isa { entry: located(Path::new(&arguments.command[0])), preprocessor: arguments.preprocessor.clone() };
    let (backend, files) = backend::for_compiler(session, &Definitions::new(&isa))?;
    compiler(backend).definitions(files).run(&arguments.command[1..]).map_err(|_| Stop::Reported)
}

/// The program that one source file makes.
pub fn executable(backend: Backend, source: &Path) -> Outcome<Vec<u8>> {
    let folder = tempfile::Builder::new().prefix("isakit-").tempdir();
    let folder = folder.map_err(|cause| io_error("make a folder in", &std::env::temp_dir(), &cause))?;
    let program = folder.path().join("program");
    // Such a name would be taken for a flag or a response file.
    let is_odd = matches!(source.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
    let source = Path::new(if is_odd { "." } else { "" }).join(source);
    // Assembly has no use for `-O2`.
    let quiet = OsStr::new("-Qunused-arguments");
    let arguments = [quiet, OsStr::new("-O2"), source.as_os_str(), OsStr::new("-o"), program.as_os_str()];
    compiler(backend).run(arguments).map_err(|_| Stop::Reported)?;
    Ok(read_bytes(&program)?)
}

fn compiler(backend: Backend) -> Compiler {
    backend::start_up_cache().into_iter().fold(Compiler::new(backend), Compiler::cache)
}

/// Build tools run the compiler in folders of their own, so a file that is not here is looked for in those above.
fn located(entry: &Path) -> PathBuf {
    if entry.exists() || !matches!(isakit_generator::input(entry), Input::File(_)) {
        return entry.to_owned();
    }
    let here = std::env::current_dir().unwrap_or_default();
    here.ancestors().map(|folder| folder.join(entry)).find(|path| path.is_file()).unwrap_or_else(|| entry.to_owned())
}
