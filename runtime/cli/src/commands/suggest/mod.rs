//! `isakit suggest`: finds the instructions that would save some programs the most, and measures them.

mod file;
mod search;
mod trial;

use std::ffi::OsString;

use isakit_dsl::Diagnostic;
use isakit_explorer::Binary;
use isakit_explorer::mining::{Limits, Mine, Space};
use isakit_runtime::Backend;
use rayon::prelude::*;

use self::file::Destination;
use self::search::{Finding, LEAST_SAVING, Search};
use self::trial::Bench;
use crate::arguments::{Isa, Suggest};
use crate::backend::{self, Pats, Profile};
use crate::definitions::Definitions;
use crate::experiment::{Laboratory, Measure, Measured};
use crate::session::{Outcome, Session};
use crate::wording::{error, note};

/// The profile needs source lines, and the search must know which immediates hold addresses.
const FOR_PROFILE: [&str; 2] = ["-gline-tables-only", "-Wl,--emit-relocs"];
/// It needs the symbols too.
const STRIPPING: [&str; 3] = ["-s", "-Wl,-s", "-Wl,--strip-all"];

/// A program, as it runs with no new instruction.
struct Subject {
    flags: Vec<OsString>,
    file: Vec<u8>,
    baseline: Measured,
}

pub fn run(session: &mut Session, arguments: &Suggest) -> Outcome {
    let isa = Isa { entry: arguments.isa.clone(), preprocessor: arguments.experiment.preprocessor.clone() };
    let definitions = Definitions::new(&isa)?;
    let destination = Destination::new(&arguments.output, &definitions)?;
    let backend = backend::of_definitions(session, &definitions, Profile::Fast, Pats::Used)?;
    let space = Space::left_by(backend);
    if space.room() == 0 {
        return Err(
            error(format!("`{}` leaves no value of `funct3` free in any custom opcode", definitions.name)).into()
        );
    }
    let laboratory = Laboratory::new(&arguments.experiment)?;
    let subjects = profile(session, arguments, &laboratory, backend)?;
    let limits =
        Limits { reads: arguments.reads.into(), fuses_memory: !arguments.no_memory, depth: arguments.depth.into() };
    let mut mine = Mine::new(backend, limits);
    let own: Vec<_> =
        subjects.iter().map(|it| mine.add(backend, &Binary::read(&it.file), &it.baseline.profile)).collect();

    let wanted = usize::from(arguments.count).min(space.room());
    session.report_all(
        (wanted < usize::from(arguments.count))
            .then(|| note(format!("the custom opcodes have room for {wanted} more"))),
    );
    let bench = Bench { laboratory: &laboratory, base: &definitions, isa: &isa, backend, space, subjects: &subjects };
    if let Some(Finding { trial, savings }) = Search::new(&bench, &mine, wanted).run(session)? {
        destination.write(&file::text(&destination, &trial, &savings, &subjects))?;
        return session.say(file::summary(&arguments.output, &trial, &savings, &subjects));
    }
    Err(nothing_to_add(own.into_iter().fold(0.0, f64::max)).into())
}

impl Subject {
    fn share(&self, instructions: i64) -> f64 {
        instructions as f64 / self.baseline.instructions as f64
    }
}

fn profile(
    session: &Session,
    arguments: &Suggest,
    laboratory: &Laboratory<'_>,
    backend: Backend,
) -> Outcome<Vec<Subject>> {
    let programs: Vec<_> =
        arguments.experiment.sources.split(|word| word == "--").filter(|it| !it.is_empty()).collect();
    let (bar, name) = (session.audience().counting("profiling", programs.len()), arguments.isa.display().to_string());
    let subjects = programs.par_iter().map(|flags| {
        let with_lines: Vec<_> = flags
            .iter()
            .filter(|flag| !STRIPPING.iter().any(|it| flag == it))
            .cloned()
            .chain(FOR_PROFILE.map(OsString::from))
            .collect();
        let file = laboratory.build(&arguments.isa, &name, &with_lines)?;
        let baseline = laboratory.run(backend, &name, &file, Measure::Profile)?;
        bar.step();
        if baseline.status != 0 {
            let failure = error(format!("the program fails: it exits with status {}", baseline.status));
            return Err(baseline
                .last_words()
                .into_iter()
                .fold(failure, |it, line| it.note(format!("its last line is {line:?}"))));
        }
        Ok(Subject { flags: flags.to_vec(), file, baseline })
    });
    let subjects: Vec<Result<_, Diagnostic>> = subjects.collect();
    drop(bar);
    let subjects: Vec<_> = subjects.into_iter().collect::<Result<_, _>>()?;
    if subjects.is_empty() { Err(error("there is no source file after `--`").into()) } else { Ok(subjects) }
}

/// `own` is the largest share of a program's instructions that lie in its own code.
fn nothing_to_add(own: f64) -> Diagnostic {
    let report =
        error(format!("no instruction is worth adding: none saves {}% of those that run", 100.0 * LEAST_SAVING));
    match (100.0 * own).round() as usize {
        percent @ ..50 => report.note(format!(
            "only {percent} in 100 run in the program's own C: libraries and assembly are not compiled afresh"
        )),
        _ => report.help("try wider limits, and see that the flags have no `-O0`"),
    }
}
