//! Carries out clang's plan, with isakit's steps in the place of those that meet a custom instruction.

mod arguments;
mod dependencies;
pub(crate) mod graphs;
mod march;
mod module_scan;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use isakit_runtime::Backend;

pub(crate) use self::arguments::Arguments;
use crate::builtins::HeaderFile;
use crate::encoding::{self, Mnemonics};
use crate::files::{self, Scratch};
use crate::linking::{self, Library};
use crate::messages::{Outcome, Stop, failure, say, show, takes_colour};
use crate::toolchain::{self, Finished, Job, Kind, Plan, Runner, target};
use crate::{Compiler, pipeline, pragma};

/// What the jobs of one command line share.
pub(crate) struct Driver<'a> {
    pub backend: Backend,
    pub compiler: &'a Compiler,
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
    pub pragmas: pragma::Report,
}

pub(crate) fn run(compiler: &Compiler, arguments: &Arguments) -> Outcome {
    let (backend, target) = (compiler.backend, target::flags(compiler.backend, arguments)?);
    let (clang, scratch) = (toolchain::clang(compiler.clang.as_deref())?, Scratch::new()?);
    let runner = Runner::new(&clang, &scratch, arguments.verbose);
    runner.expect(1);
    let library = Library::new(arguments);
    let line = command_line(arguments, &target, &library);
    let plan = Plan::new(&clang, &line, &scratch)?;
    if let Some(arguments) = march::without_refused(backend, arguments, &plan) {
        drop(runner);
        return run(compiler, &arguments);
    }
    if plan.jobs.is_empty() || arguments.dry_run {
        return Finished::of(&clang, &line)?.report();
    }
    if arguments.scans_modules {
        return module_scan::run(compiler, &clang, &line, &plan, &scratch);
    }
    if arguments.verbose {
        say(&plan.banner);
    }
    say(&plan.messages);
    let (header, pragmas) = (HeaderFile::new(backend, &scratch)?, pragma::Report::default());
    Driver { backend, compiler, arguments, scratch: &scratch, runner, clang, target, plan, library, header, pragmas }
        .run_jobs()
}

/// Our defaults, and then the user's arguments, which override them.
fn command_line(arguments: &Arguments, target: &[String], library: &Library) -> Vec<OsString> {
    let mut line: Vec<OsString> = vec!["--start-no-unused-arguments".into()];
    line.extend(target.iter().map(Into::into));
    line.extend(library.flags(arguments));
    // clang cannot see for itself, because its messages come through a pipe.
    if takes_colour(&io::stderr()) {
        line.push("-fcolor-diagnostics".into());
    }
    line.push("--end-no-unused-arguments".into());
    line.extend(arguments.clang.iter().filter(|flag| !library.takes(flag)).cloned());
    line
}

impl Driver<'_> {
    /// As clang does, this goes on to the other inputs after one has failed.
    fn run_jobs(&self) -> Outcome {
        let mut missing: Vec<&Path> = Vec::new();
        for job in &self.plan.jobs {
            let outcome = match job.kind() {
                Kind::Link if missing.is_empty() => linking::link(self, job),
                Kind::Link => break,
                _ if missing.contains(&job.input()) && job.input() != Path::new("-") => Err(Stop::default()),
                _ => self.translate(job),
            };
            if let Err(Stop(diagnostics)) = outcome {
                show(&diagnostics);
                files::discard(job.output());
                missing.push(job.output());
            }
        }
        if missing.is_empty() {
            self.pragmas.write(self.arguments.pragma_report.as_deref())
        } else {
            Err(Stop::default())
        }
    }

    fn translate(&self, job: &Job) -> Outcome {
        let mut job = self.with_lasting_input(job.clone())?;
        if let Some(header) = &self.header {
            job = header.include_in(job, self.scratch)?;
        }
        let rule = job.values("-dependency-file").last().map(|to| (self.scratch.path("rule.d"), PathBuf::from(to)));
        if let Some((draft, _)) = &rule {
            job = job.without_pairs(&["-dependency-file"]).with([Path::new("-dependency-file"), draft]);
        }
        let mnemonics = || Mnemonics::new(self.backend, job.features());
        let outcome = match job.kind() {
            Kind::Compile(product) => pipeline::compile(self, &job, product, &mnemonics()),
            Kind::Assemble => encoding::assemble_file(self, &job, &mnemonics()),
            _ if pragma::concerns(self, &job) => pragma::without_code(self, &job),
            _ => self.run(&job),
        };
        if let Some((draft, path)) = rule.filter(|(draft, _)| draft.exists()) {
            let rule = dependencies::rewritten(&files::read(&draft)?, HeaderFile::NAME, self.compiler, job.has("-MP"));
            files::write(&path, &rule)?;
        }
        outcome
    }

    /// The source may be read more than once, which a pipe does not allow.
    fn with_lasting_input(&self, job: Job) -> Outcome<Job> {
        let (input, mut source) = (job.input(), Vec::new());
        if input == Path::new("-") {
            io::stdin().read_to_end(&mut source).map_err(failure("read", "<stdin>".as_ref()))?;
        } else if input == Path::new("/dev/stdin") || (input != Path::new("/dev/null") && !input.is_file()) {
            source = files::read(input)?;
        } else {
            return Ok(job);
        }
        Ok(Job { stdin: Some(self.scratch.write("stdin", source)?), ..job.reading("-".as_ref()) })
    }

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
