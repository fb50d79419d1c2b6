//! Carries out clang's plan, with isakit's steps in the place of those that meet a custom instruction.

mod dependencies;
mod march;
mod module_scan;

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::builtins::HeaderFile;
use crate::encoding::{self, Mnemonics};
use crate::files::{self, Scratch};
use crate::invocation::Invocation;
use crate::messages::{Outcome, Stop, error, failure, say, show};
use crate::toolchain::{self, Arguments, Finished, Job, Kind, Library, Plan, Runner, target};
use crate::{Compiler, linking, pipeline, pragma};

pub(crate) fn run(compiler: &Compiler, arguments: &Arguments) -> Outcome {
    let (backend, target) = (compiler.backend, target::flags(compiler.backend, arguments)?);
    let is_unknown = |name: &&String| backend.instructions().all(|it| !name.eq_ignore_ascii_case(it.mnemonic()));
    if let Some(name) = arguments.unselected.iter().find(is_unknown) {
        return Err(error(format!("'--no-select={name}' names no instruction")));
    }
    let (clang, scratch) = (toolchain::clang(compiler.clang.as_deref())?, Scratch::new()?);
    let runner = Runner::new(&clang, &scratch, arguments);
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
    let invocation = Invocation {
        backend,
        cache: compiler.cache.as_deref(),
        arguments,
        scratch: &scratch,
        runner,
        clang,
        target,
        plan,
        library,
        header: HeaderFile::new(backend, &scratch)?,
        pragma_uses: RefCell::default(),
    };
    run_jobs(compiler, &invocation)
}

/// Our defaults, and then the user's arguments, which override them.
fn command_line(arguments: &Arguments, target: &[String], library: &Library) -> Vec<OsString> {
    let mut line: Vec<OsString> = vec!["--start-no-unused-arguments".into()];
    line.extend(target.iter().map(Into::into));
    line.extend(library.flags(arguments));
    // clang cannot see for itself, because its messages come through a pipe.
    if anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never {
        line.push("-fcolor-diagnostics".into());
    }
    line.push("--end-no-unused-arguments".into());
    line.extend(arguments.clang.iter().filter(|flag| !library.takes(flag)).cloned());
    line
}

/// As clang does, this goes on to the other inputs after one has failed.
fn run_jobs(compiler: &Compiler, invocation: &Invocation<'_>) -> Outcome {
    let mut missing: Vec<&Path> = Vec::new();
    for job in &invocation.plan.jobs {
        let outcome = match job.kind() {
            Kind::Link if missing.is_empty() => linking::link(invocation, job),
            Kind::Link => break,
            _ if missing.contains(&job.input()) && job.input() != Path::new("-") => Err(Stop::default()),
            _ => translate(compiler, invocation, job),
        };
        if let Err(Stop(diagnostics)) = outcome {
            show(&diagnostics);
            files::discard(job.output());
            missing.push(job.output());
        }
    }
    if !missing.is_empty() {
        return Err(Stop::default());
    }
    let Some(path) = &invocation.arguments.pragma_report else { return Ok(()) };
    files::write(path, format!("{:#}\n", json!({"pragmas": invocation.pragma_uses.take()})).as_bytes())
}

fn translate(compiler: &Compiler, invocation: &Invocation<'_>, job: &Job) -> Outcome {
    if let Kind::Compile(_) | Kind::Assemble = job.kind() {
        target::check_base(invocation.backend, &job.features())?;
    }
    let mut job = pipeline::with_maths_as_nodes(invocation, with_lasting_input(invocation.scratch, job.clone())?);
    if let Some(header) = &invocation.header {
        job = header.include_in(job, invocation.scratch)?;
    }
    let rule = job.values("-dependency-file").last().map(|to| (invocation.scratch.path("rule.d"), PathBuf::from(to)));
    if let Some((draft, _)) = &rule {
        job = job.without_pairs(&["-dependency-file"]).with([Path::new("-dependency-file"), draft]);
    }
    let mnemonics = || Mnemonics::new(invocation.backend, job.features());
    let outcome = match job.kind() {
        Kind::Compile(product) => pipeline::compile(invocation, &job, product, &mnemonics()),
        Kind::Assemble => encoding::assemble_file(invocation, &job, &mnemonics()),
        _ if pragma::concerns(invocation, &job) => pragma::without_code(invocation, &job),
        _ => invocation.run(&job),
    };
    if let Some((draft, path)) = rule.filter(|(draft, _)| draft.exists()) {
        let rule = dependencies::rewritten(&files::read(&draft)?, HeaderFile::NAME, compiler, job.has("-MP"));
        files::write(&path, &rule)?;
    }
    outcome
}

/// The source may be read more than once, which a pipe does not allow.
fn with_lasting_input(scratch: &Scratch, job: Job) -> Outcome<Job> {
    let (input, mut source) = (job.input(), Vec::new());
    if input == Path::new("-") {
        io::stdin().read_to_end(&mut source).map_err(failure("read", "<stdin>".as_ref()))?;
    } else if input == Path::new("/dev/stdin") || (input != Path::new("/dev/null") && !input.is_file()) {
        source = files::read(input)?;
    } else {
        return Ok(job);
    }
    Ok(Job { stdin: Some(scratch.write("stdin", source)?), ..job.reading("-".as_ref()) })
}
