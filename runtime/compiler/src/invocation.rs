//! What the jobs of one command line share.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use isakit_runtime::Backend;

use crate::builtins::HeaderFile;
use crate::files::Scratch;
use crate::messages::{Outcome, Stop};
use crate::toolchain::{Arguments, Finished, Job, Library, Plan, Runner};

pub(crate) struct Invocation<'a> {
    pub backend: Backend,
    /// The folder for start-up objects.
    pub cache: Option<&'a Path>,
    pub arguments: &'a Arguments,
    pub scratch: &'a Scratch,
    pub runner: Runner<'a>,
    pub clang: PathBuf,
    /// `--target`, and the default `-march`.
    pub target: Vec<String>,
    pub plan: Plan,
    pub library: Library,
    /// The declarations of the builtins, if there are any.
    pub header: Option<HeaderFile>,
    /// The entries of `--pragma-report` so far.
    pub pragma_uses: RefCell<Vec<serde_json::Value>>,
}

impl Invocation<'_> {
    /// Runs a job whose messages need no change.
    pub fn run(&self, job: &Job) -> Outcome {
        self.report(self.runner.run(job)?)
    }

    /// Passes on the front end's messages, and says so if a header is missing because the C library is.
    pub fn report(&self, finished: Finished) -> Outcome {
        let lacks_header = String::from_utf8_lossy(&finished.output.stderr).contains(".h' file not found");
        finished.report().map_err(|Stop(mut diagnostics)| {
            diagnostics.extend(self.library.absence().filter(|_| lacks_header));
            Stop(diagnostics)
        })
    }
}
