//! `isakit verify`: golden bytes both ways, golden results, round trips, Pats and coverage.

mod patterns;
mod queries;

use std::path::{Path, PathBuf};

use isakit_dsl::{Diagnostic, FileId, Input, Origin, Severity};
use isakit_generator::Model;
use isakit_mc::{Coverage, golden};
use isakit_prover::Effort;
use isakit_runtime::Backend;

use crate::arguments::Verify;
use crate::backend::{self, Clearance, Crates, Profile};
use crate::definitions::{Checked, Definitions};
use crate::findings::{self, GoldenFile};
use crate::input;
use crate::session::{Outcome, Session};
use crate::wording::{count, error};

pub fn run(session: &mut Session, arguments: &Verify) -> Outcome {
    let definitions = Definitions::new(&arguments.isa)?;
    let checked = definitions.check(session)?;
    verify(session, &definitions, &checked, arguments, Crates::Layered)
}

/// Builds the backend and verifies it. It succeeds only if nothing at all has failed.
pub fn verify(
    session: &mut Session,
    definitions: &Definitions,
    checked: &Checked,
    arguments: &Verify,
    crates: Crates,
) -> Outcome {
    let (golden, effort) = (&arguments.golden, if arguments.thorough { Effort::Thorough } else { Effort::Usual });
    let paths = if golden.is_empty() { beside(&definitions.input).into_iter().collect() } else { golden.to_vec() };
    let mut files = paths.iter().map(|path| read_golden(session, path)).collect::<Result<Vec<_>, _>>()?;
    let needs_semantics = files.iter().any(|&file| golden::seems_to_have_results(session.sources[file].text()));
    let build = |session: &mut Session, profile| backend::of_model(session, definitions, checked, profile, crates);
    let mut backend = build(session, if needs_semantics { Profile::Complete } else { Profile::Quick })?;
    if let (true, Input::Library(entry)) = (files.is_empty(), &definitions.input) {
        files = of_library(session, backend, entry);
    }

    let mut coverage = Coverage::default();
    for &file in &files {
        let mut outcome = run_golden(session, backend, file);
        if outcome.results > 0 && backend.execution().is_none() {
            backend = build(session, Profile::Complete)?;
            outcome = run_golden(session, backend, file);
        }
        coverage.merge(&outcome.coverage);
        report(session, backend, &checked.model, file, &outcome)?;
    }
    round_trips(session, backend, &checked.model, &definitions.name)?;
    if let Some(folder) = &arguments.dump_smt {
        queries::write(session, &checked.model, folder, effort)?;
    }
    if !patterns::check(session, &checked.model, &definitions.name, effort)? {
        Clearance::withdraw(definitions);
    }
    // The instruction of a line that failed is not worth a second message.
    session.require_clean()?;
    Clearance::remember(definitions, &session.sources);
    if files.is_empty() {
        session.report(nothing_checked(definitions));
    } else {
        session.report_all(findings::gaps(&checked.model, coverage.gaps(backend)));
    }
    session.require_clean()
}

fn run_golden(session: &Session, backend: Backend, file: FileId) -> golden::Outcome {
    let file = &session.sources[file];
    session.audience().if_slow(format!("checking {}", file.name())).during(|| golden::verify(backend, file.text()))
}

/// `NAME.golden` beside `NAME.isa`. A link that leads nowhere counts, so that reading it fails.
pub fn beside(input: &Input) -> Option<PathBuf> {
    let Input::File(entry) = input else { return None };
    Some(entry.with_extension("golden")).filter(|path| path.symlink_metadata().is_ok())
}

fn read_golden(session: &mut Session, path: &Path) -> Result<FileId, Diagnostic> {
    if path.extension().is_some_and(|extension| extension == "isa") {
        let refusal = error(format!("`{}` is in the place of a golden file", path.display()));
        return Err(refusal.help("give one `.isa` file at a time, or one that includes the others"));
    }
    input::read_text(session, path)
}

/// The golden files of a stock target that has its own, and else those of every library file that was read.
fn of_library(session: &mut Session, backend: Backend, entry: &str) -> Vec<FileId> {
    let mut golden: Vec<_> = isakit_defs::golden_files(entry, backend.word_bits()).collect();
    if golden.is_empty() {
        let read = session.sources.files().filter(|file| file.origin() == Origin::Library);
        golden.extend(read.flat_map(|file| isakit_defs::golden_files(file.name(), backend.word_bits())));
    }
    golden.sort_unstable_by_key(|&(path, _)| path);
    golden.dedup_by_key(|&mut (path, _)| path);
    golden.into_iter().map(|(path, text)| session.sources.add(path, text, Origin::Library)).collect()
}

fn nothing_checked(definitions: &Definitions) -> Diagnostic {
    let message = format!("`{}` has no golden file, so no bytes were checked", definitions.name);
    let path = PathBuf::from(&definitions.name).with_extension("golden");
    Diagnostic::new(Severity::Warning, message)
        .help(format!("put encodings from the specification or another tool in `{}`", path.display()))
}

fn report(session: &mut Session, backend: Backend, model: &Model, file: FileId, outcome: &golden::Outcome) -> Outcome {
    let diagnostics = GoldenFile { backend, model, sources: &session.sources, file }.diagnostics(outcome);
    session.report_all(diagnostics);
    let name = session.sources[file].name();
    if outcome.vectors == 0 && outcome.faults.is_empty() {
        let example = format!("INSTRUCTION {} encoding: [0x2b,0x75,0xf5,0x09]", backend.comment());
        session.report(error(format!("`{name}` has no golden line")).help(format!("write lines such as `{example}`")));
        return Ok(());
    }
    let tally = |noun, all: usize, passed| match all - passed {
        0 => format!("{} passed", count(passed, noun)),
        failed => format!("{} passed, {failed} failed", count(passed, noun)),
    };
    let (lines, failed) = (outcome.vectors - outcome.results, outcome.vectors - outcome.passed);
    let parts = [
        (lines > 0 || outcome.results == 0)
            .then(|| tally("golden line", lines, outcome.passed - outcome.results_passed)),
        (outcome.results > 0).then(|| tally("golden result", outcome.results, outcome.results_passed)),
    ];
    let mut summary = format!("{name}: {}", Vec::from_iter(parts.into_iter().flatten()).join("; "));
    if outcome.faults.len() > failed {
        summary += &format!(", {} could not be read", outcome.faults.len() - failed);
    }
    if outcome.title_rows > 0 {
        summary += &format!(", under {}", count(outcome.title_rows, "title row"));
    }
    session.say(summary)
}

fn round_trips(session: &mut Session, backend: Backend, model: &Model, name: &str) -> Outcome {
    let trips =
        session.audience().if_slow("encoding and decoding each instruction").during(|| isakit_mc::round_trips(backend));
    for (instruction, fault) in &trips.faults {
        session.report(findings::round_trip_fault(model, *instruction, fault));
    }
    let instructions = count(model.instruction_count(), "instruction");
    match trips.faults.len() {
        0 => session.say(format_args!("{name}: {} of {instructions} passed", count(trips.count, "round trip"))),
        failed => session.say(format_args!("{name}: round trips failed for {failed} of {instructions}")),
    }
}
