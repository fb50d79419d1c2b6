//! Loop pragmas that the definitions declare, on a clang that knows none of them.
//!
//! 1. `clang -E` shows the pragmas that count ([`unit`], [`syntax`], [`macros`]), and the generated code checks them.
//! 2. That text is compiled with a [`marker`] in the place of each, and the markers become metadata and calls
//!    ([`lower`], [`induction`], [`hook`]).
//! 3. clang's own messages come from a run on the user's files, with only the pragmas taken out ([`originals`]).

mod hook;
mod induction;
mod lexer;
mod lower;
mod macros;
mod marker;
mod originals;
mod report;
mod runs;
mod syntax;
mod unit;
mod uses;
mod variables;

use isakit_runtime::Pragma;

use self::marker::Marked;
use self::originals::Originals;
use self::report::PragmaUse;
pub(crate) use self::report::Report;
use self::runs::Runs;
use self::unit::Unit;
use crate::driver::Driver;
use crate::ir::Module;
use crate::job::Job;
use crate::messages::{Outcome, Stop, show};
use crate::{Diagnostic, Severity, output};

/// Unoptimised IR in which the pragmas have taken effect.
struct Lowered {
    module: Module,
    uses: Vec<PragmaUse>,
}

/// Stands for the front end, and prints its messages. `None` says that the file has no declared pragma.
pub(crate) fn front_end(driver: &Driver<'_>, job: &Job) -> Outcome<Option<Module>> {
    let Some(Lowered { module, uses }) = lowered(driver, job)? else { return Ok(None) };
    driver.pragmas.add(uses);
    Ok(Some(module))
}

/// The same, for a file whose pragmas are in the report already.
pub(crate) fn again(driver: &Driver<'_>, job: &Job) -> Outcome<Option<Module>> {
    Ok(lowered(driver, job)?.map(|lowered| lowered.module))
}

fn lowered(driver: &Driver<'_>, job: &Job) -> Outcome<Option<Lowered>> {
    let pragmas: Vec<_> = driver.backend.pragmas().collect();
    let Some(runs) = Runs::new(driver, job).filter(|_| !pragmas.is_empty()) else { return Ok(None) };
    driver.runner.expect(2);
    let preprocessed = runs.preprocess()?;
    let text = &preprocessed.output.stdout;
    if !unit::may_have(&pragmas, text) {
        return Ok(None);
    }
    let (mut originals, mut diagnostics) = (Originals::new(job), Vec::new());
    let mut unit = Unit::scan(&pragmas, &job.name(), text, &mut originals, &mut diagnostics);
    if !job.has("-w") {
        show(&diagnostics);
    }
    if unit.groups.is_empty() {
        return Ok(None);
    }
    if runs.is_preprocessed() {
        let source = output::read(job.source())?;
        let first_line = source.split(|&byte| byte == b'\n').next().unwrap_or_default();
        unit.origin = Unit::scan(&[], &job.name(), first_line, &mut originals, &mut Vec::new()).origin;
    }
    driver.runner.expect(2);
    runs.expand_macros(&mut unit)?;
    let mut errors = Vec::new();
    unit.groups.iter_mut().for_each(|group| uses::check(group, &mut errors));

    let marked = Marked::new(&pragmas, &unit, runs.is_cxx());
    let path = driver.scratch.write("marked.i", &marked.text)?;
    let mut diagnose = |mentions| match originals.copies(&pragmas, &unit, mentions).filter(|_| !runs.is_preprocessed())
    {
        Some(copies) => runs.diagnose_copies(&copies),
        None => runs.diagnose_marked(&path),
    };
    if !preprocessed.succeeded() {
        diagnose(false)?;
        return runs.diagnose_marked(&path).map(|()| None);
    }
    let mut module = match runs.compile_marked(&path)? {
        Ok(module) => module,
        Err(messages) => {
            let faults = marked.faults(&path.to_string_lossy(), &messages);
            errors.extend(faults.in_pragmas);
            if faults.are_elsewhere || errors.is_empty() {
                // Code generation finds a few errors that a check of the syntax does not.
                let said = diagnose(false).and_then(|()| runs.explain_marked(&path));
                errors.extend(said.err().into_iter().flat_map(|Stop(more)| more));
            }
            return Err(in_order(errors));
        }
    };
    let uses = lower::run(&mut module, &unit.groups, driver.backend.word_bits(), &mut errors);
    if !errors.is_empty() {
        return Err(in_order(errors));
    }
    diagnose(true)?;
    runs.trim_debug_information(&mut module);
    Ok(Some(Lowered { module, uses }))
}

/// By place, each note with its error.
fn in_order(errors: Vec<Diagnostic>) -> Stop {
    let mut each: Vec<_> = errors.chunk_by(|_, next| next.severity == Severity::Note).collect();
    each.sort_by_key(|own| &own[0].place);
    each.dedup();
    Stop(each.concat())
}

/// Whether a job that makes no code must still come here.
pub(crate) fn concerns(driver: &Driver<'_>, job: &Job) -> bool {
    driver.backend.pragmas().next().is_some() && (job.has("-fsyntax-only") || job.has("-E"))
}

/// `-fsyntax-only`, and `-E`, whose output must have no macro left in an argument if it is to be compiled.
pub(crate) fn without_code(driver: &Driver<'_>, job: &Job) -> Outcome {
    if !job.has("-E") {
        return front_end(driver, job)?.map_or_else(|| driver.run(job), |_| Ok(()));
    }
    let Some(runs) = Runs::new(driver, job) else { return driver.run(job) };
    let pragmas: Vec<Pragma> = driver.backend.pragmas().collect();
    let mut finished = driver.runner.run(&job.clone().writing("-".as_ref()))?;
    if !finished.succeeded() {
        return driver.report(finished);
    }
    let mut text = std::mem::take(&mut finished.output.stdout);
    driver.report(finished)?;
    if unit::may_have(&pragmas, &text) {
        let with_macros = runs.preprocess()?.output.stdout;
        let mut unit = Unit::scan(&pragmas, &job.name(), &with_macros, &mut Originals::new(job), &mut Vec::new());
        runs.expand_macros(&mut unit)?;
        text = macros::with_expansions(&pragmas, &unit, &text);
    }
    output::write(job.output(), &text)
}
