//! Loop pragmas that the definitions declare, on a clang that knows none of them.
//!
//! 1. `clang -E` shows the pragmas that count ([`unit`], [`syntax`], [`macros`], [`definitions`], [`stacks`]), and
//!    the generated code checks them.
//! 2. That text is compiled with a [`marker`] in the place of each, and the markers become metadata and calls
//!    ([`lower`], [`induction`], [`hook`]).
//! 3. clang's own messages come from a run on the user's files, with only the pragmas taken out ([`originals`]).

mod definitions;
mod faults;
pub(crate) mod fuzzing;
mod hook;
mod induction;
mod lexer;
mod lower;
mod macros;
mod marker;
mod originals;
mod reader;
mod report;
mod runs;
mod stacks;
mod syntax;
mod unit;
mod uses;
mod variables;

use std::collections::BTreeSet;
use std::path::Path;

use isakit_runtime::Pragma;

use self::marker::Marked;
use self::originals::Originals;
use self::report::PragmaUse;
use self::runs::Runs;
use self::unit::{PragmaLine, Unit};
use crate::files;
use crate::invocation::Invocation;
use crate::ir::Module;
use crate::messages::{Diagnostic, Outcome, Severity, Stop, show};
use crate::toolchain::Job;

/// Unoptimised IR in which the pragmas have taken effect.
struct Lowered {
    module: Module,
    uses: Vec<PragmaUse>,
}

/// Stands for the front end, and prints its messages. `None` says that the file has no declared pragma.
pub(crate) fn front_end(invocation: &Invocation<'_>, job: &Job) -> Outcome<Option<Module>> {
    let Some(Lowered { module, uses }) = lowered(invocation, job)? else { return Ok(None) };
    invocation.pragma_uses.borrow_mut().extend(uses.into_iter().map(|it| it.0));
    Ok(Some(module))
}

/// The same, for a file whose pragmas are in the report already.
pub(crate) fn again(invocation: &Invocation<'_>, job: &Job) -> Outcome<Option<Module>> {
    Ok(lowered(invocation, job)?.map(|lowered| lowered.module))
}

fn lowered(invocation: &Invocation<'_>, job: &Job) -> Outcome<Option<Lowered>> {
    let pragmas: Vec<_> = invocation.backend.pragmas().collect();
    let Some(runs) = Runs::new(invocation, job).filter(|_| !pragmas.is_empty()) else { return Ok(None) };
    invocation.runner.expect(2);
    let preprocessed = runs.preprocess(&[])?;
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
    let echoed = runs.with_echoes(&unit)?;
    if let Some(text) = &echoed {
        unit = Unit::scan(&pragmas, &job.name(), text, &mut originals, &mut Vec::new());
    }
    if runs.is_preprocessed() {
        let source = files::read(job.source())?;
        let first_line = source.split(|&byte| byte == b'\n').next().unwrap_or_default();
        unit.origin = Unit::scan(&[], &job.name(), first_line, &mut originals, &mut Vec::new()).origin;
    }
    invocation.runner.expect(2);
    runs.expand_macros(&mut unit)?;
    let mut errors = Vec::new();
    let uses_openmp = job.has("-fopenmp") || job.has("-fopenmp-simd");
    unit.groups.iter_mut().for_each(|group| uses::check(group, uses_openmp, &mut errors));
    let mut compilation = Compilation { invocation, job, runs, pragmas, unit, originals };
    if !preprocessed.succeeded() {
        return compilation.explain_failure().map(|()| None);
    }
    compilation.lower(errors).map(Some)
}

/// A unit whose pragmas have been found and checked as text.
struct Compilation<'a> {
    invocation: &'a Invocation<'a>,
    job: &'a Job,
    runs: Runs<'a>,
    pragmas: Vec<Pragma>,
    unit: Unit<'a>,
    originals: Originals,
}

impl Compilation<'_> {
    /// Compiles the unit with its markers, and again each time that lowering needs more of them. It fails if the text
    /// has had `errors` already, but first looks for others.
    fn lower(&mut self, mut errors: Vec<Diagnostic>) -> Outcome<Lowered> {
        let mut untyped = BTreeSet::new();
        loop {
            let marked = Marked::new(&self.pragmas, &self.unit, &untyped, self.runs.is_cxx());
            let path = self.invocation.scratch.write("marked.i", &marked.text)?;
            let mut module = match self.runs.compile_marked(&path)? {
                Ok(module) => module,
                Err(messages) => {
                    let faults = marked.faults(&path.to_string_lossy(), &messages);
                    errors.extend(faults.in_pragmas);
                    if faults.are_elsewhere || errors.is_empty() {
                        // Code generation finds a few errors that a check of the syntax does not.
                        let said = self.diagnose(&path, false).and_then(|()| self.runs.explain_marked(&path));
                        errors.extend(said.err().into_iter().flat_map(|Stop(more)| more));
                    }
                    return Err(in_order(errors));
                }
            };
            let (asked, word_bits) = (untyped.len(), self.invocation.backend.word_bits());
            let uses = lower::run(&mut module, &self.unit.groups, word_bits, &mut untyped, &mut errors);
            if !errors.is_empty() {
                return Err(in_order(errors));
            }
            if untyped.len() == asked {
                self.diagnose(&path, true)?;
                self.runs.trim_debug_information(&mut module);
                return Ok(Lowered { module, uses });
            }
            self.invocation.runner.expect(1);
        }
    }

    /// Prints clang's messages on a unit that the preprocessor has refused.
    fn explain_failure(&mut self) -> Outcome {
        let marked = Marked::new(&self.pragmas, &self.unit, &BTreeSet::new(), self.runs.is_cxx());
        let path = self.invocation.scratch.write("marked.i", &marked.text)?;
        self.diagnose(&path, false)?;
        self.runs.diagnose_marked(&path)
    }

    /// Prints clang's messages: on copies of the user's files where those can be made, and else on the `marked` text.
    /// With `mentions`, what the pragmas name still counts as used.
    fn diagnose(&mut self, marked: &Path, mentions: bool) -> Outcome {
        // A header that is precompiled can have no copy.
        let is_in_header = |line: &PragmaLine| line.has_uses && line.origin.file.name != self.job.name();
        let is_precompiled = self.job.has("-include-pch") && self.unit.pragma_lines.iter().any(is_in_header);
        match self.originals.copies(&self.pragmas, &self.unit, mentions) {
            Some(copies) if !is_precompiled && !self.runs.is_preprocessed() => self.runs.diagnose_copies(&copies),
            _ => self.runs.diagnose_marked(marked),
        }
    }
}

/// By place, each note with its error.
fn in_order(errors: Vec<Diagnostic>) -> Stop {
    let mut each: Vec<_> = errors.chunk_by(|_, next| next.severity == Severity::Note).collect();
    each.sort_by_key(|own| &own[0].place);
    each.dedup();
    Stop(each.concat())
}

/// Whether a job that makes no code must still come here.
pub(crate) fn concerns(invocation: &Invocation<'_>, job: &Job) -> bool {
    invocation.backend.pragmas().next().is_some()
        && ["-fsyntax-only", "-E", "-emit-pch"].iter().any(|action| job.has(action))
}

/// clang passes over a pragma that it does not know, which takes effect where the header is used. But it refuses an
/// unknown option of `clang loop`, and no copy can stand for a header that it precompiles.
fn precompile(invocation: &Invocation<'_>, job: &Job) -> Outcome {
    let Some(runs) = Runs::new(invocation, job) else { return invocation.run(job) };
    let (pragmas, text) = (invocation.backend.pragmas().collect::<Vec<_>>(), runs.preprocess(&[])?.output.stdout);
    let unit = Unit::scan(&pragmas, &job.name(), &text, &mut Originals::new(job), &mut Vec::new());
    let refused = unit.groups.iter().flat_map(|group| &group.uses).filter(|it| it.spelling.starts_with("clang loop "));
    let message = "a precompiled header cannot hold a declared pragma that is spelt `clang loop`";
    let errors: Vec<_> = refused.map(|owner| owner.error(None, message)).collect();
    if errors.is_empty() { invocation.run(job) } else { Err(Stop(errors)) }
}

/// `-fsyntax-only`, a precompiled header, and `-E`, whose output must have no macro left in an argument if it is to be compiled.
pub(crate) fn without_code(invocation: &Invocation<'_>, job: &Job) -> Outcome {
    if job.has("-emit-pch") {
        return precompile(invocation, job);
    }
    if !job.has("-E") {
        return front_end(invocation, job)?.map_or_else(|| invocation.run(job), |_| Ok(()));
    }
    let Some(runs) = Runs::new(invocation, job) else { return invocation.run(job) };
    let pragmas: Vec<Pragma> = invocation.backend.pragmas().collect();
    let mut finished = invocation.runner.run(&job.clone().writing("-".as_ref()))?;
    if !finished.succeeded() {
        return invocation.report(finished);
    }
    let mut text = std::mem::take(&mut finished.output.stdout);
    invocation.report(finished)?;
    if unit::may_have(&pragmas, &text) {
        let scan = |text| Unit::scan(&pragmas, &job.name(), text, &mut Originals::new(job), &mut Vec::new());
        let with_macros = runs.preprocess(&[])?.output.stdout;
        let unit = scan(&with_macros);
        let echoed = runs.with_echoes(&unit)?;
        let mut unit = echoed.as_deref().map_or(unit, scan);
        runs.expand_macros(&mut unit)?;
        text = macros::with_expansions(&pragmas, &unit, &text);
    }
    files::write(job.output(), &text)
}
