//! `isakit compare`: one program on several instruction sets.

mod report;

use isakit_explorer::Binary;
use isakit_runtime::{Backend, Owner};
use rayon::prelude::*;

use self::report::{Column, Report};
use crate::arguments::{Compare, Isa};
use crate::backend::{self, Pats, Profile};
use crate::definitions::Definitions;
use crate::experiment::{Laboratory, Measure, Measured};
use crate::output::{spare_inputs, write_result};
use crate::session::{Outcome, Session};
use crate::wording::{error, note};

pub fn run(session: &mut Session, arguments: &Compare) -> Outcome {
    let (options, mut sets) = (&arguments.experiment, Vec::new());
    if options.sources.iter().any(|word| word == "--") {
        return Err(error("`compare` takes one program, and so one `--`").into());
    }
    let inputs = arguments.isas.iter().map(AsRef::as_ref).chain(options.sources.iter().map(AsRef::as_ref));
    spare_inputs([&arguments.json, &arguments.html], inputs)?;
    for entry in &arguments.isas {
        let definitions = Definitions::new(&Isa { entry: entry.clone(), preprocessor: options.preprocessor.clone() })?;
        let backend = backend::of_definitions(session, &definitions, Profile::Fast, Pats::Used)?;
        sets.push((entry, definitions.name, backend));
    }
    let laboratory = Laboratory::new(options)?;
    let bar = session.audience().counting("building and running", sets.len());
    let outcomes = sets.par_iter().map(|(entry, name, backend)| {
        let file = laboratory.build(entry, name, &options.sources)?;
        let measured = laboratory.run(*backend, name, &file, Measure::Cycles(&arguments.core))?;
        bar.step();
        Ok((column(name, *backend, &measured, Binary::read(&file).code_size()), measured))
    });
    let outcomes: Vec<Result<_, isakit_dsl::Diagnostic>> = outcomes.collect();
    drop(bar);
    let (columns, runs): (Vec<_>, Vec<_>) = outcomes.into_iter().collect::<Result<_, _>>()?;
    for (column, run) in columns.iter().zip(&runs) {
        runs[0].agrees(run, [&columns[0].isa, &column.isa])?;
    }
    session.report_all(
        (runs[0].status != 0).then(|| note(format!("the program exits with status {} for each", runs[0].status))),
    );

    let report = Report::new(&arguments.core, columns);
    let files = [(&arguments.json, Report::json as fn(&Report) -> String), (&arguments.html, Report::html)];
    let files: Vec<_> = files.into_iter().filter_map(|(path, text)| Some((path.as_ref()?, text(&report)))).collect();
    if !files.iter().any(|(path, _)| crate::input::is_stream(path)) {
        session.say(report.table())?;
    }
    files.into_iter().try_for_each(|(path, text)| write_result(session, path, &text))
}

/// One of the user's own instructions is listed even if it has never run.
fn column(name: &str, backend: Backend, measured: &Measured, code_size: u64) -> Column {
    let own = backend.instructions().filter(|it| it.owner() == Owner::User).map(|it| it.mnemonic());
    let ran = measured.counts.iter().filter(|it| it.is_custom).map(|it| it.mnemonic);
    Column {
        isa: name.to_owned(),
        instructions: measured.instructions,
        cycles: measured.cycles.unwrap_or_default(),
        code_size,
        custom: own.chain(ran).map(|mnemonic| (mnemonic, measured.count(mnemonic))).collect(),
    }
}
