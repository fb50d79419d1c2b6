//! Runs jobs. Loading clang takes longer than compiling a small file, so clangs are started before their jobs are known,
//! and wait for their arguments in a response file that is a pipe.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};

use super::plan::shortened;
use super::reuse::Kept;
use super::{Arguments, Job, Kind, quoting};
use crate::builtins::without_header_notes;
use crate::files::{self, Scratch};
use crate::messages::{Outcome, Stop, error, failure, say};

pub(crate) struct Runner<'a> {
    scratch: &'a Scratch,
    /// The program that the waiting clangs are, with no link in its path. `None` for a script or a wrapper.
    clang: Option<PathBuf>,
    waiting: RefCell<VecDeque<Child>>,
    verbose: bool,
    kept_steps: Option<PathBuf>,
}

/// A job that has been started. It is stopped if nobody waits for it.
pub(crate) struct Running {
    program: PathBuf,
    /// `None` if its product was kept from an earlier build.
    child: Option<Child>,
    kept: Option<Kept>,
}

/// A job that has ended, and what it printed.
pub(crate) struct Finished {
    program: PathBuf,
    pub output: Output,
}

impl<'a> Runner<'a> {
    pub fn new(clang: &Path, scratch: &'a Scratch, arguments: &Arguments) -> Self {
        let is_clang = |path: &PathBuf| path.file_name().is_some_and(|name| quoting::after(name, "clang").is_some());
        let clang = clang.canonicalize().ok().filter(|path| cfg!(unix) && is_clang(path));
        let (verbose, kept_steps) = (arguments.verbose, arguments.kept_steps.clone());
        Self { scratch, clang, waiting: RefCell::default(), verbose, kept_steps }
    }

    /// Says that `count` more jobs of clang's are to come.
    pub fn expect(&self, count: usize) {
        let (Some(clang), mut waiting) = (&self.clang, self.waiting.borrow_mut()) else { return };
        for _ in waiting.len()..count {
            // If this fails, so will the job's own start, and that is reported.
            waiting.extend(piped(clang).arg("@/dev/stdin").stdin(Stdio::piped()).spawn());
        }
    }

    pub fn run(&self, job: &Job) -> Outcome<Finished> {
        self.start(job)?.finish()
    }

    pub fn start(&self, job: &Job) -> Outcome<Running> {
        if self.verbose {
            say(job.line());
        }
        let kept = self.kept_steps.as_ref().and_then(|folder| Kept::new(folder, job, self.scratch));
        if kept.as_ref().is_some_and(|kept| kept.fetch(self.scratch)) {
            return Ok(Running { program: job.program.clone(), child: None, kept: None });
        }
        let child = match self.hand_over(job) {
            Some(child) => child,
            None => {
                let mut command = piped(&job.program);
                let stdin = job.stdin.as_ref().map(|path| File::open(path).map_err(failure("read", path)));
                command.stdin(stdin.transpose()?.map_or(Stdio::null(), Stdio::from));
                command.args(shortened(&job.arguments, self.scratch)?).spawn().map_err(failure("run", &job.program))?
            }
        };
        Ok(Running { program: job.program.clone(), child: Some(child), kept })
    }

    /// Gives the job to a waiting clang, if one can take it.
    fn hand_over(&self, job: &Job) -> Option<Child> {
        // A response file cannot hold an empty argument.
        let fits = job.kind() != Kind::Link && job.stdin.is_none() && !job.has("");
        if !fits || job.program.canonicalize().ok() != self.clang {
            return None;
        }
        let mut child = self.waiting.borrow_mut().pop_front()?;
        if child.stdin.take().is_some_and(|mut pipe| pipe.write_all(&quoting::line(&job.arguments)).is_ok()) {
            return Some(child);
        }
        dismiss(child);
        None
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.waiting.take().into_iter().for_each(dismiss);
    }
}

impl Running {
    pub fn finish(mut self) -> Outcome<Finished> {
        let silent = || Ok(Output { status: ExitStatus::default(), stdout: Vec::new(), stderr: Vec::new() });
        let output = self.child.take().map_or_else(silent, Child::wait_with_output);
        let output = output.map_err(failure("run", &self.program))?;
        self.kept.iter().filter(|_| output.status.success()).for_each(Kept::store);
        Ok(Finished { program: self.program.clone(), output })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.take().into_iter().for_each(dismiss);
    }
}

fn piped(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn dismiss(mut child: Child) {
    let _ = child.kill();
    let _ = child.wait();
}

impl Finished {
    /// Runs a command that is no job of a plan.
    pub fn of(program: &Path, arguments: &[OsString]) -> Outcome<Self> {
        let output = Command::new(program).args(arguments).output().map_err(failure("run", program))?;
        Ok(Self { program: program.to_owned(), output })
    }

    pub fn succeeded(&self) -> bool {
        self.output.status.success()
    }

    /// Passes on what the job printed, and stops if it failed.
    pub fn report(self) -> Outcome {
        say(without_header_notes(&self.output.stderr));
        files::print(&self.output.stdout)?;
        match self.output.status.code() {
            Some(0) => Ok(()),
            Some(_) if !self.output.stderr.is_empty() => Err(Stop::default()),
            _ => Err(error(format!("'{}' failed ({})", self.program.display(), self.output.status))),
        }
    }
}
