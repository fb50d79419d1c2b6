//! `isakit run`: simulates a program, and passes its exit status on.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use isakit_dsl::{Diagnostic, Severity};
use isakit_mc::Word;
use isakit_runtime::Trap;
use isakit_simulator::{Cause, Count, Environment, Fault, LoadError, Program, Simulator, Status};
use serde_json::json;

use super::cc;
use crate::arguments::Run;
use crate::backend::{self, Profile};
use crate::definitions::Definitions;
use crate::session::{Outcome, Session, count, error, io_error, name_of, read_bytes};

/// The extensions of the files that are compiled first.
const SOURCES: [&str; 6] = ["c", "cc", "cpp", "cxx", "s", "S"];
/// As `timeout` has it.
const OUT_OF_STEPS: u8 = 124;
/// A shell's status for a signal is this plus its number.
const SIGNALLED: u8 = 128;
const BROKEN_PIPE: Cause = Cause::Signal(13);

pub fn run(session: &mut Session, arguments: &Run) -> Outcome {
    let path = Path::new(&arguments.command[0]);
    let refuse = |cause| refusal(path, &cause);
    let mut file = read_bytes(path)?;
    let definitions = Definitions::new(&arguments.isa);
    let mut loaded = None;
    if path.extension().is_some_and(|extension| SOURCES.iter().any(|it| extension == *it)) {
        let backend = *loaded.insert(backend::of_definitions(session, &definitions, Profile::Fast)?);
        file = cc::executable(backend, path)?;
    }
    let program = Program::parse(&file).map_err(refuse)?;
    let mut environment = Environment::new(&arguments.command);
    if let Some(dir) = &arguments.dir {
        environment = environment.folder(dir).map_err(|cause| io_error("open the folder", dir, &cause))?;
    }
    let backend = loaded.map_or_else(|| backend::of_definitions(session, &definitions, Profile::Fast), Ok)?;
    let mut simulator = Simulator::load(backend, &program, environment).map_err(refuse)?;

    let (budget, start) = (arguments.max_steps.unwrap_or(u64::MAX), Instant::now());
    let status = if arguments.trace {
        simulator.trace(budget, &mut BufWriter::with_capacity(1 << 16, io::stderr()))
    } else {
        Ok(simulator.run(budget))
    };
    let time = start.elapsed();
    // If standard error is gone there is nowhere left to say so.
    let code = status.map_or(SIGNALLED + BROKEN_PIPE.signal(), |status| conclude(session, &simulator, status));
    if let Some(path) = simulator.refused_path().filter(|_| code != 0) {
        let note = Diagnostic::new(Severity::Note, format!("the program was refused the path `{}`", path.display()));
        session.report(note.help("it reaches only the files in the folder that `--dir` gives"));
    }
    if arguments.stats {
        let _ = io::stderr().write_all(table(&simulator.counts(), time).as_bytes());
    }
    if let Some(path) = &arguments.stats_json {
        write_json(session, path, &mut simulator, time)?;
    }
    session.pass_on(code);
    Ok(())
}

fn refusal(path: &Path, cause: &LoadError) -> Diagnostic {
    let refusal = error(format!("cannot run `{}`: {cause}", name_of(path)));
    match cause {
        LoadError::NotElf => refusal.help("compile and link it into a static RISC-V executable, as `isakit cc` does"),
        LoadError::Relocatable | LoadError::Dynamic => refusal.help("link it with `-static`"),
        LoadError::Width { program, .. } => {
            refusal.help(format!("run it on a {program}-bit ISA, such as rv{program}gc"))
        }
        _ => refusal,
    }
}

/// Says why the run ended, unless the program chose to, and returns the exit status.
fn conclude(session: &mut Session, simulator: &Simulator, status: Status) -> u8 {
    match status {
        Status::Exited(code) => code,
        Status::Paused => {
            let (steps, pc) = (count(simulator.instructions() as usize, "instruction"), simulator.pc());
            let place = simulator.place(pc).map_or_else(String::new, |place| format!(" in `{place}`"));
            session.report(error(format!("`--max-steps` stopped the program after {steps}, at pc {pc:#x}{place}")));
            OUT_OF_STEPS
        }
        Status::Faulted(fault) => {
            if fault.cause != BROKEN_PIPE {
                session.report(fault_error(simulator, &fault));
            }
            SIGNALLED + fault.cause.signal()
        }
    }
}

fn fault_error(simulator: &Simulator, fault: &Fault) -> Diagnostic {
    let mut report = error(fault.to_string());
    report = match (fault.word.map(Word), &fault.assembly) {
        (Some(word), Some(assembly)) => report.note(format!("the instruction is `{assembly}` ({word})")),
        (Some(word), None) => report.note(format!("the word is {word}")),
        (None, _) => report,
    };
    if let Some(nearest) = &fault.nearest {
        report = report.note(nearest.to_string());
    }
    let caller = simulator.register("ra").ok().and_then(|address| simulator.place(address as u64));
    match (fault.cause, caller) {
        (Cause::Fetch, Some(caller)) => report.note(format!("`ra` points to `{caller}`")),
        (Cause::Unknown, _) => report.help("check that the ISA has every extension that the program was built for"),
        (Cause::Trap(Trap::NoSemantics), _) => report.help("give its record `let Semantics = [{ ... }];`"),
        _ => report,
    }
}

fn table(counts: &[Count], time: Duration) -> String {
    let (total, seconds) = (counts.iter().map(|it| it.count).sum::<u64>(), time.as_secs_f64());
    let speed = total as f64 / seconds.max(1e-9) / 1e6;
    let mut text = format!("{} in {seconds:.3} s, {speed:.1} million a second\n", count(total as usize, "instruction"));
    let (width, digits) = (counts.iter().map(|it| it.mnemonic.len()).max().unwrap_or(0), total.to_string().len());
    for &Count { mnemonic, is_custom, count, .. } in counts {
        let (share, mark) = (100.0 * count as f64 / total as f64, if is_custom { "  custom" } else { "" });
        text += &format!("  {mnemonic:width$}  {count:digits$}  {share:5.1}%{mark}\n");
    }
    text
}

fn write_json(session: &Session, path: &Path, simulator: &mut Simulator, time: Duration) -> Outcome {
    let counts = simulator.counts();
    let stats = json!({
        "instructions": simulator.instructions(),
        "seconds": time.as_secs_f64(),
        "by_mnemonic": counts.iter().map(|it| (it.mnemonic, it.count)).collect::<serde_json::Value>(),
        "custom": counts.iter().filter(|it| it.is_custom).map(|it| it.mnemonic).collect::<Vec<_>>(),
    });
    if path == Path::new("-") {
        return session.say(format_args!("{stats:#}"));
    }
    Ok(std::fs::write(path, format!("{stats:#}\n")).map_err(|cause| io_error("write", path, &cause))?)
}
