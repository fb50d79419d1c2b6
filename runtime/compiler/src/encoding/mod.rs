//! Assembly with custom instructions to an object file.
//!
//! A statement that stands by itself is replaced by its bytes. One that needs a macro's argument, a constant or a label
//! is [`deferred`] until the assembler has told what those are.

mod deferred;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod listing;
mod mnemonics;
mod probe;
mod rewrite;

use std::path::Path;

pub(crate) use self::listing::{GENERATED, line_marker};
pub(crate) use self::mnemonics::Mnemonics;
use self::rewrite::Rewritten;
use crate::driver::Driver;
use crate::job::Job;
use crate::messages::{Outcome, relocated};
use crate::output;
use crate::toolchain::Finished;

/// Whether a template of inline assembly could hold a custom instruction, whatever its operands and macros come to.
pub(crate) fn may_be_custom(template: &str, mnemonics: &Mnemonics) -> bool {
    let may_be = |statement: &listing::Statement| {
        let name = statement.name();
        mnemonics.meaning(name).is_some() || name.contains(['\\', '$']) || statement.is(".include")
    };
    !mnemonics.all_are_native() && listing::statements(template.as_bytes()).iter().any(may_be)
}

/// For each custom instruction in a template, the most bytes that it can take.
pub(crate) fn sizes(template: &str, mnemonics: &Mnemonics) -> impl Iterator<Item = usize> {
    listing::statements(template.as_bytes())
        .into_iter()
        .filter_map(|it| Some(mnemonics.meaning(it.name())?.custom_size))
}

/// Carries out clang's job for a file of assembly.
pub(crate) fn assemble_file(driver: &Driver<'_>, job: &Job, mnemonics: &Mnemonics) -> Outcome {
    if mnemonics.all_are_native() {
        return driver.run(job);
    }
    let assembler = Assembler::new(driver, job, mnemonics, &output::read(job.source())?, &job.name());
    if assembler.source.is_edited { assembler.finish() } else { driver.run(job) }
}

/// Runs the assembler's `job` on `text`, which was compiled from the file `name`.
pub(crate) fn assemble(driver: &Driver<'_>, job: &Job, mnemonics: &Mnemonics, text: &[u8], name: &str) -> Outcome {
    Assembler::new(driver, job, mnemonics, text, name).finish()
}

struct Assembler<'a> {
    driver: &'a Driver<'a>,
    job: &'a Job,
    mnemonics: &'a Mnemonics,
    name: String,
    source: Rewritten,
}

/// Whether the linker may shorten the code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relaxation {
    AsAsked,
    Off,
}

impl<'a> Assembler<'a> {
    fn new(driver: &'a Driver<'a>, job: &'a Job, mnemonics: &'a Mnemonics, text: &[u8], name: &str) -> Self {
        let joined = job.arguments.iter().filter_map(|it| it.to_str()?.strip_prefix("-I")).map(Path::new);
        let folders: Vec<&Path> = job.values("-I").map(Path::new).chain(joined).collect();
        let source = Rewritten::new(listing::flattened(text, name, &folders, &mut Vec::new()), mnemonics);
        Self { driver, job, mnemonics, name: name.to_owned(), source }
    }

    fn finish(&self) -> Outcome {
        if self.source.has_deferred {
            return deferred::assemble(self);
        }
        let relaxation = if self.source.has_distance { Relaxation::Off } else { Relaxation::AsAsked };
        self.run("", relaxation, self.job.output())?.report()
    }

    /// Assembles the source after `prelude`. The messages name the user's lines.
    fn run(&self, prelude: &str, relaxation: Relaxation, object: &Path) -> Outcome<Finished> {
        let text = [prelude.as_bytes(), &self.source.text(relaxation)].concat();
        let path = self.driver.scratch.write("encoded.s", &text)?;
        let mut job = self.job.clone().reading(&path).writing(object);
        if relaxation == Relaxation::Off {
            job = job.with(["-target-feature", "-relax"]);
        }
        let mut finished = self.driver.runner.run(&job)?;
        let messages = relocated(&finished.output.stderr, &path, &self.name, |line| listing::origin(&text, line));
        finished.output.stderr = messages.into_bytes();
        Ok(finished)
    }
}
