//! Links a second copy of a program, in which its carried registers and its hardware loops can be followed.

use std::ffi::OsString;

use crate::invocation::Invocation;
use crate::messages::Outcome;
use crate::toolchain::Job;
use crate::{carried, files, loops};

/// `job` has succeeded.
pub(super) fn inspect(invocation: &Invocation<'_>, job: &Job) -> Outcome {
    let is_partial = ["-r", "--relocatable"].iter().any(|flag| job.has(flag));
    let (backend, linked) =
        (invocation.backend, || job.output().is_file().then(|| std::fs::read(job.output()).ok())?);
    if !is_partial && carried::registers(backend).next().is_some() {
        copy(invocation, job, "--no-relax")?.map_or(Ok(()), |file| carried::check(backend, &file))?;
    }
    // Under `--no-relax`, lld does not move its relocations with the code when it drops padding.
    if !is_partial && loops::traps::may_be_in(backend, linked) {
        copy(invocation, job, "--relax")?.map_or(Ok(()), |file| loops::traps::check(backend, &file))?;
    }
    Ok(())
}

/// The program with all its symbols and relocations.
fn copy(invocation: &Invocation<'_>, job: &Job, relaxation: &str) -> Outcome<Option<Vec<u8>>> {
    let copy = invocation.scratch.path("inspected");
    let with_values = ["-Map", "--Map", "--dependency-file", "--oformat", "--retain-symbols-file", "--why-extract"];
    let mut job = job.clone().without_pairs(&with_values).without(&["-s", "-x", "-X"]);
    let is_unwanted = |argument: &OsString| {
        let argument = argument.to_string_lossy();
        let flag = argument.split('=').next().unwrap_or_default().trim_start_matches('-');
        let unwanted = with_values.iter().map(|it| it.trim_start_matches('-')).chain(["strip-all", "discard-all"]);
        argument.starts_with('-') && { unwanted }.any(|it| it == flag)
    };
    job.arguments.retain(|argument| !is_unwanted(argument));
    for keyword in job.arguments.iter_mut().filter(|it| **it == "nosectionheader") {
        *keyword = "sectionheader".into();
    }
    // Of the scripts' formats, the first counts.
    let format = format!("OUTPUT_FORMAT(elf{}-littleriscv)", invocation.backend.word_bits());
    job.arguments.insert(0, invocation.scratch.write("format.ld", format.as_bytes())?.into());
    job.arguments.extend(["--emit-relocs", relaxation, "--discard-none", "--noinhibit-exec", "-o"].map(Into::into));
    job.arguments.push(copy.clone().into());
    let finished = invocation.runner.run(&job)?;
    if !finished.succeeded() {
        return finished.report().map(|()| None);
    }
    // As under `--version`, it may have linked nothing.
    copy.exists().then(|| files::read(&copy)).transpose()
}
