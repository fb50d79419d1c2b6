//! `--scan-modules`: which C++ modules a source provides and imports, as P1689's JSON.

use std::ffi::OsString;
use std::path::Path;

use super::dependencies;
use crate::Compiler;
use crate::builtins::HeaderFile;
use crate::files::{self, Scratch};
use crate::messages::Outcome;
use crate::toolchain::{self, Finished, Plan};

/// Runs clang-scan-deps on `line`, with the macros and headers that the compilation will have.
pub(super) fn run(compiler: &Compiler, clang: &Path, line: &[OsString], plan: &Plan, scratch: &Scratch) -> Outcome {
    let header = HeaderFile::new(compiler.backend, scratch)?;
    let mut arguments: Vec<OsString> = vec!["-format=p1689".into(), "--".into(), clang.into()];
    arguments.extend(header.iter().flat_map(|header| ["-include".into(), header.path().into()]));
    arguments.extend_from_slice(line);
    Finished::of(&toolchain::scanner(clang, plan.major)?, &arguments)?.report()?;

    let job = &plan.jobs[0];
    let Some(path) = job.values("-dependency-file").last().map(Path::new).filter(|it| it.is_file()) else {
        return Ok(());
    };
    let header = header.map_or(HeaderFile::NAME.into(), |header| dependencies::spelling(header.path()));
    files::write(path, &dependencies::rewritten(&files::read(path)?, &header, compiler, job.has("-MP")))
}
