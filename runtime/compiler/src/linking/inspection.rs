//! Links a second copy of a program, in which its carried registers can be followed.

use std::ffi::OsString;

use crate::driver::Driver;
use crate::messages::Outcome;
use crate::toolchain::Job;
use crate::{carried, files};

/// `job` has succeeded.
pub(super) fn inspect(driver: &Driver<'_>, job: &Job) -> Outcome {
    let is_partial = ["-r", "--relocatable"].iter().any(|flag| job.has(flag));
    if is_partial || carried::registers(driver.backend).next().is_none() {
        return Ok(());
    }
    let copy = driver.scratch.path("inspected");
    let with_values = ["-Map", "--Map", "--dependency-file", "--oformat", "--retain-symbols-file", "--why-extract"];
    let mut job = job.clone().without_pairs(&with_values).without(&["-s", "--strip-all", "-x", "--discard-all", "-X"]);
    let is_joined =
        |it: &OsString| with_values.iter().any(|flag| it.to_string_lossy().starts_with(&format!("{flag}=")));
    job.arguments.retain(|argument| !is_joined(argument));
    job.arguments.extend(["--emit-relocs", "--no-relax", "--discard-none", "--noinhibit-exec", "-o"].map(Into::into));
    job.arguments.push(copy.clone().into());
    let finished = driver.runner.run(&job)?;
    if !finished.succeeded() {
        return finished.report();
    }
    carried::check(driver.backend, &files::read(&copy)?)
}
