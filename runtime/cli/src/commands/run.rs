//! `isakit run`: simulates a program, and passes its exit status on.

mod debugger;
mod log;
mod statistics;
mod trace;

use std::io::{self, Write};
use std::time::Instant;

use isakit_dsl::Diagnostic;
use isakit_explorer::Binary;
use isakit_runtime::Backend;
use isakit_simulator::{Cause, Environment, Pace, Program, Settings, Simulator, Status};

use super::cc;
use crate::arguments::{Misaligned, Run};
use crate::backend::{self, Pats, Profile};
use crate::definitions::Definitions;
use crate::output::{spare_inputs, write_result};
use crate::session::{Outcome, Session, Stop};
use crate::wording::{io_error, note};
use crate::{findings, input, streams};
use log::Log;
use statistics::Statistics;

/// The extensions of the files that are compiled first.
const SOURCES: [&str; 6] = ["c", "cc", "cpp", "cxx", "s", "S"];
/// As `timeout` has it.
const OUT_OF_STEPS: u8 = 124;
/// A shell's status for a signal is this plus its number.
const SIGNALLED: u8 = 128;
const BROKEN_PIPE: Cause = Cause::Signal(13);

pub fn run(session: &mut Session, arguments: &Run) -> Outcome {
    if session.is_interactive() {
        session.report_all(late_option(arguments));
    }
    let inputs = [arguments.isa.entry.as_path(), arguments.command[0].as_ref()];
    let results = [&arguments.stats_json, &arguments.profile, &arguments.tracing.trace_file];
    spare_inputs(results, inputs.into_iter().chain(arguments.compare.as_deref()))?;
    let log = arguments.compare.as_deref().map(Log::open).transpose()?;
    let Loaded { mut simulator, backend, file } = load(session, arguments, log.as_ref())?;
    let pace = if arguments.compile_at_once { Pace::AtOnce } else { Pace::WhenHot };
    let counts = arguments.stats || arguments.stats_json.is_some() || arguments.profile.is_some();
    simulator.compile_with(Settings { pace, counts, ..Settings::default() });
    if arguments.interpret {
        simulator.interpret_only();
    }
    if let Some(core) = &arguments.core {
        simulator
            .time_as(core)
            .map_err(|it| findings::no_such_core(core, &arguments.isa.entry.display().to_string(), &it))?;
    }
    if arguments.profile.is_some() {
        simulator.keep_profile();
    }

    let start = Instant::now();
    let ended = arguments.gdb.map(|port| debugger::serve(session, &mut simulator, port)).transpose()?.flatten();
    let status = ended.is_none().then(|| simulate(session, &mut simulator, arguments, log)).transpose()?.flatten();
    let time = start.elapsed();

    let code = ended.unwrap_or_else(|| conclude(session, &simulator, status));
    session.report_all(simulator.output_error().and_then(|cause| streams::loss("standard output", cause)));
    if arguments.stats {
        let written = io::stderr().write_all(Statistics::new(&mut simulator, time).table().as_bytes());
        session.report_all(written.err().and_then(|cause| streams::loss("standard error", &cause)));
    }
    if let Some(path) = &arguments.stats_json {
        Statistics::new(&mut simulator, time).write_json(session, path)?;
    }
    if let Some(path) = &arguments.profile {
        let profile =
            isakit_explorer::profile::Profile { backend, binary: &Binary::read(&file), executed: &simulator.profile() };
        streams::tell(&profile.report());
        let words: Vec<_> = arguments.command.iter().map(|word| word.to_string_lossy()).collect();
        write_result(session, path, &profile.callgrind(&words[0], &words.join(" ")))?;
    }
    if code == 0 { Ok(()) } else { Err(Stop::Status(code)) }
}

/// One of our options after PROGRAM is the program's argument, which is seldom what was meant.
fn late_option(arguments: &Run) -> Option<Diagnostic> {
    let ours = [
        "--stats",
        "--stats-json",
        "--trace",
        "--trace-format",
        "--trace-file",
        "--compare",
        "--max-steps",
        "--interpret",
        "--machine",
        "--gdb",
        "--core",
        "--profile",
    ];
    let late = ours.into_iter().find(|option| arguments.command.iter().skip(1).any(|it| it == option))?;
    let program = arguments.program().display();
    Some(note(format!("`{late}` goes to the program")).help(format!("if it is for isakit, put it before `{program}`")))
}

struct Loaded {
    simulator: Simulator,
    backend: Backend,
    /// The ELF file.
    file: Vec<u8>,
}

fn load(session: &mut Session, arguments: &Run, log: Option<&Log>) -> Outcome<Loaded> {
    let (definitions, path) = (Definitions::new(&arguments.isa)?, arguments.program());
    let refuse = |cause| findings::load_error(path, &cause);
    let mut file = input::read_bytes(session, path)?;
    let environment = environment(arguments)?;
    // A program that polls its console would eat the log.
    let environment =
        if log.is_some_and(Log::is_standard_input) { environment.stdin(io::empty()) } else { environment };
    let is_source = path.extension().is_some_and(|extension| SOURCES.iter().any(|it| extension == *it));
    // An optimised backend takes a while to build, so a file that is no program is refused first.
    let parsed = (!is_source).then(|| Program::parse(&file).map_err(refuse)).transpose()?;
    let pats = if is_source { Pats::Used } else { Pats::Unused };
    let backend = backend::of_definitions(session, &definitions, Profile::Fast, pats)?;
    let program = match parsed {
        Some(program) => program,
        None => {
            let lines = (arguments.profile.is_some() || arguments.gdb.is_some()).then(|| "-g".to_owned());
            file = cc::executable(backend, path, &Vec::from_iter(arguments.board.flags().into_iter().chain(lines)))
                .inspect_err(|_| drop(definitions.explain_failure(session)))?;
            Program::parse(&file).map_err(refuse)?
        }
    };
    let environment = arguments.board.board(program.machine()).into_iter().fold(environment, Environment::board);
    Ok(Loaded { simulator: Simulator::load(backend, &program, environment).map_err(refuse)?, backend, file })
}

fn environment(arguments: &Run) -> Result<Environment, Diagnostic> {
    arguments.board.check()?;
    let environment = Environment::new(&arguments.command);
    let environment =
        if arguments.misaligned == Misaligned::Trap { environment.trap_misaligned() } else { environment };
    match &arguments.dir {
        Some(dir) => environment.folder(dir).map_err(|cause| io_error("open the folder", dir, &cause)),
        None => Ok(environment),
    }
}

/// `None` if the reader of the trace has gone.
fn simulate(
    session: &mut Session,
    simulator: &mut Simulator,
    arguments: &Run,
    log: Option<Log>,
) -> Outcome<Option<Status>> {
    let budget = arguments.max_steps.unwrap_or(u64::MAX);
    match log {
        Some(log) => log.compare(session, simulator, budget).map(Some),
        None if arguments.tracing.is_on() => Ok(trace::write(simulator, budget, &arguments.tracing)?),
        None => Ok(Some(simulator.run(budget))),
    }
}

/// Says why the run ended, unless the program chose to or a pipe was closed, and returns the exit status.
fn conclude(session: &mut Session, simulator: &Simulator, status: Option<Status>) -> u8 {
    let code = match status {
        None => SIGNALLED + BROKEN_PIPE.signal(),
        Some(Status::Exited(code)) => code,
        Some(Status::Paused) => {
            session.report(findings::out_of_steps(simulator));
            OUT_OF_STEPS
        }
        Some(Status::Faulted(fault)) => {
            if fault.cause != BROKEN_PIPE {
                session.report(findings::program_fault(simulator, &fault));
            }
            SIGNALLED + fault.cause.signal()
        }
    };
    session.report_all(simulator.refused_path().filter(|_| code != 0).map(findings::refused_path));
    code
}
