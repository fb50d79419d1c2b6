//! CMake scans C++20 sources with the `clang-scan-deps` beside the compiler, and LLVM's would take `cc` and the ISA for
//! input files. This one has `isakit cc` scan for itself, and passes every other command line on to LLVM's.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const NAME: &str = "clang-scan-deps";
/// Set for the program that a command line is passed on to, which may be another copy of this one.
const PASSED_BY: &str = "ISAKIT_SCANNERS_PASSED";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let Some(mut command) = of_isakit(&arguments).or_else(|| of_llvm(&arguments)) else {
        eprintln!("error: this {NAME} is isakit's, and LLVM's is not on the PATH");
        return ExitCode::FAILURE;
    };
    match command.status() {
        Ok(status) => status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)),
        Err(cause) => {
            eprintln!("error: cannot run `{}`: {cause}", command.get_program().display());
            ExitCode::FAILURE
        }
    }
}

fn of_isakit(arguments: &[OsString]) -> Option<Command> {
    let [format, dashes, compiler, rest @ ..] = arguments else { return None };
    let is_isakit = Path::new(compiler).file_stem() == Some(OsStr::new("isakit"));
    let mut command = Command::new(compiler);
    command.args(rest).arg("--scan-modules");
    (format == "-format=p1689" && dashes == "--" && is_isakit).then_some(command)
}

fn of_llvm(arguments: &[OsString]) -> Option<Command> {
    let mut passed: Vec<PathBuf> = std::env::var_os(PASSED_BY).iter().flat_map(std::env::split_paths).collect();
    passed.push(std::env::current_exe().ok()?.canonicalize().ok()?);
    let is_next = |program: &PathBuf| program.canonicalize().is_ok_and(|program| !passed.contains(&program));
    let mut command = Command::new(which::which_all(NAME).ok()?.find(is_next)?);
    command.args(arguments).env(PASSED_BY, std::env::join_paths(&passed).ok()?);
    Some(command)
}
