//! Assembly with custom instructions to an object file.
//!
//! A statement that stands by itself is replaced by its bytes. One that needs a macro's argument, a constant or a label
//! is [`deferred`] until the assembler has told what those are.

pub(crate) mod debug_files;
mod deferred;
pub(crate) mod fuzzing;
mod includes;
pub(crate) mod inline_asm;
mod intent;
mod listing;
mod loops;
mod mnemonics;
mod probe;
pub(crate) mod readable;
mod relaxation;
mod relocation;
mod rewrite;

use std::path::Path;

use self::includes::Flattened;
pub(crate) use self::intent::Intent;
pub(crate) use self::mnemonics::Mnemonics;
use self::rewrite::{Marks, Rewritten};
use crate::files;
use crate::invocation::Invocation;
use crate::messages::{Outcome, relocated};
use crate::toolchain::{Finished, Job};

/// Carries out clang's job for a file of assembly.
pub(crate) fn assemble_file(invocation: &Invocation<'_>, job: &Job, mnemonics: &Mnemonics) -> Outcome {
    let text = files::read(job.source())?;
    if mnemonics.all_are_native() && !includes::are_mentioned(&text) {
        return invocation.run(job);
    }
    let assembler = Assembler::new(invocation, job, mnemonics, &text, &job.name());
    if assembler.source.is_edited || assembler.includes_itself { assembler.finish() } else { invocation.run(job) }
}

/// Runs the assembler's `job` on `text`, which was compiled from the file `name`.
pub(crate) fn assemble(
    invocation: &Invocation<'_>,
    job: &Job,
    mnemonics: &Mnemonics,
    text: &[u8],
    name: &str,
) -> Outcome {
    Assembler::new(invocation, job, mnemonics, text, name).finish()
}

struct Assembler<'a> {
    invocation: &'a Invocation<'a>,
    job: &'a Job,
    mnemonics: &'a Mnemonics,
    name: String,
    source: Rewritten,
    /// Left to itself, clang would read on until its memory ran out.
    includes_itself: bool,
}

/// Whether the linker may shorten the code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relaxation {
    AsAsked,
    Off,
}

impl<'a> Assembler<'a> {
    fn new(invocation: &'a Invocation<'a>, job: &'a Job, mnemonics: &'a Mnemonics, text: &[u8], name: &str) -> Self {
        let joined = job.arguments.iter().filter_map(|it| it.to_str()?.strip_prefix("-I")).map(Path::new);
        let folders: Vec<&Path> = job.values("-I").map(Path::new).chain(joined).collect();
        let Flattened { text, includes_itself } = includes::flatten(text, name, &folders);
        Self {
            invocation,
            job,
            mnemonics,
            name: name.to_owned(),
            source: Rewritten::new(text, mnemonics),
            includes_itself,
        }
    }

    fn finish(&self) -> Outcome {
        if self.source.has_deferred {
            return deferred::assemble(self);
        }
        let relaxation = if self.source.has_distance { Relaxation::Off } else { Relaxation::AsAsked };
        if !self.source.has_setup {
            return self.run("", relaxation, self.job.output())?.report();
        }
        let object = self.invocation.scratch.path("final.o");
        self.run_checked("", relaxation, &object)?.report()?;
        files::write(self.job.output(), &files::read(&object)?)
    }

    /// Assembles the source after `prelude`. The messages name the user's lines.
    fn run(&self, prelude: &str, relaxation: Relaxation, object: &Path) -> Outcome<Finished> {
        self.run_marking(prelude, relaxation, Marks::None, object)
    }

    fn run_marking(&self, prelude: &str, relaxation: Relaxation, marks: Marks, object: &Path) -> Outcome<Finished> {
        let text = [prelude.as_bytes(), &self.source.text(relaxation, marks)].concat();
        let path = self.invocation.scratch.write("encoded.s", &text)?;
        let mut job = self.job.clone().reading(&path).writing(object);
        if relaxation == Relaxation::Off {
            job = job.with(["-target-feature", "-relax"]);
        }
        let mut finished = self.invocation.runner.run(&job)?;
        let messages = relocated(&finished.output.stderr, &path, &self.name, |line| listing::origin(&text, line));
        finished.output.stderr = messages.into_bytes();
        Ok(finished)
    }
}
