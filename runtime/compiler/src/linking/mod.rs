//! Links a hosted program: clang's own command for lld, with the start-up files and the libraries added.

mod inspection;
mod library;
mod start_up;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use self::library::Library;
use self::library::Multilib;
use crate::driver::Driver;
use crate::files;
use crate::messages::{Diagnostic, Outcome, error};
use crate::toolchain::quoting::after;
use crate::toolchain::{self, Job, Plan, install};

pub(crate) fn link(driver: &Driver<'_>, job: &Job) -> Outcome {
    if driver.library.is_clangs {
        return run(driver, job);
    }
    let (arguments, mut job) = (driver.arguments, job.clone());
    if !arguments.has_linker {
        job.program = toolchain::lld(&driver.clang, driver.plan.major)?;
    }
    let has_libc = !arguments.no_default_libraries && !arguments.no_libc;
    let multilib = multilib(driver);
    let multilib = if has_libc || !arguments.no_start_files { Some(multilib?) } else { multilib.ok() };
    let Some(multilib) = multilib else { return run(driver, &job) };

    if driver.library.is_picolibc() {
        // Its mathematics is in libc, and lld refuses its empty libm. Its `sbrk` must come after ours.
        let replaced: Vec<&str> = ["m", "c"].into_iter().filter(|name| !has_own(&job, name)).collect();
        let is_replaced = |it: &OsString| after(it, "-l").is_some_and(|name| replaced.iter().any(|it| name == *it));
        let is_asked_for = job.arguments.iter().any(is_replaced);
        job.arguments.retain(|argument| !is_replaced(argument));
        add_start_up(driver, &multilib, has_libc, &mut job)?;
        job.arguments.extend((is_asked_for && !has_libc).then(|| "-lc".into()));
    } else if !arguments.no_start_files {
        job.arguments.extend(Some(multilib.folder.join("crt0.o")).filter(|it| it.is_file()).map(Into::into));
    }
    let libgcc = multilib.libgcc();
    job.arguments.extend([&multilib.folder].into_iter().chain(&libgcc).flat_map(|it| ["-L".into(), it.into()]));
    if !arguments.no_default_libraries {
        if libgcc.is_none() && arguments.sysroot.is_none() {
            return Err(error(format!("libgcc is not installed: {}", install("gcc-riscv64-unknown-elf"))));
        }
        let has = |name| multilib.folder.join(format!("lib{name}.a")).is_file();
        let libraries =
            [("-lc", has_libc), ("-lgloss", has_libc && has("gloss")), ("-lgcc", libgcc.is_some() || has("gcc"))];
        let libraries = libraries.into_iter().filter_map(|(flag, is_linked)| is_linked.then_some(flag));
        job.arguments.extend(["--start-group"].into_iter().chain(libraries).chain(["--end-group"]).map(Into::into));
    }
    run(driver, &job)
}

/// The linker names the objects that were compiled on the way, which the user knows by their sources.
fn run(driver: &Driver<'_>, job: &Job) -> Outcome {
    let mut finished = driver.runner.run(job)?;
    let mut messages = String::from_utf8_lossy(&finished.output.stderr).into_owned();
    let made = driver.plan.jobs.iter().rev().filter(|job| job.output().starts_with(driver.scratch.folder()));
    for job in made {
        messages = messages.replace(&*job.output().to_string_lossy(), &job.name());
    }
    finished.output.stderr = messages.replace(&*driver.scratch.folder().to_string_lossy(), "<isakit>").into_bytes();
    finished.report()?;
    inspection::inspect(driver, job)
}

fn multilib(driver: &Driver<'_>) -> Outcome<Multilib> {
    if let Some(note) = driver.library.absence() {
        return Err(vec![Diagnostic::error(None, note.message)].into());
    }
    let has_target = |job: &&Job| job.has("-target-abi");
    let job = match driver.plan.jobs.iter().find(has_target) {
        Some(job) => Some(job.clone()),
        None => Plan::new(&driver.clang, &target_query(driver), driver.scratch)?.jobs.pop(),
    };
    let job = job.ok_or_else(|| error("clang does not accept this '-march', '-mcpu' or '-mabi'"))?;
    let abi = job.values("-target-abi").last().unwrap_or_default().to_string_lossy();
    driver.library.multilib(driver.backend.word_bits(), &job.features(), &abi).ok_or_else(|| {
        error(format!("'{}' has no C library for this '-march' with '-mabi={abi}'", driver.library.root.display()))
    })
}

/// A compilation for the same target, for when there are only objects to link.
fn target_query(driver: &Driver<'_>) -> Vec<OsString> {
    let starts = ["-march=", "-mcpu=", "-mabi=", "-menable-experimental-extensions"];
    let own = driver.arguments.clang.iter().filter(|it| starts.iter().any(|start| after(it, start).is_some()));
    driver.target.iter().map(Into::into).chain(own.cloned()).chain(["-c", "-xc", "-"].map(Into::into)).collect()
}

/// Whether one of the user's `-L` folders has the library.
fn has_own(job: &Job, name: &str) -> bool {
    let joined = job.arguments.iter().filter_map(|it| after(it, "-L")).filter(|folder| !folder.is_empty());
    let mut folders = joined.map(PathBuf::from).chain(job.values("-L").map(PathBuf::from));
    folders.any(|folder| folder.join(format!("lib{name}.a")).is_file() && !folder.join("crt0-hosted.o").is_file())
}

/// All that these objects define is weak, and lld takes each only if it is needed, so the user's own definitions win.
fn add_start_up(driver: &Driver<'_>, multilib: &Multilib, has_libc: bool, job: &mut Job) -> Outcome {
    let mut objects = Vec::new();
    if !driver.arguments.no_start_files {
        objects.push(start_up::object(driver, multilib, start_up::START)?);
    }
    if has_libc {
        let system = start_up::object(driver, multilib, start_up::SYSTEM)?;
        let is_archive = |it: &OsString| after(it, "-l").is_some() || Path::new(it).extension() == Some("a".as_ref());
        if job.arguments.iter().any(is_archive) {
            // A definition in the user's archive would be passed over, if only the C library asked for it.
            let names = start_up::weak_symbols(&files::read(&system)?);
            job.arguments.splice(0..0, names.iter().map(|name| format!("--undefined={name}").into()));
        }
        objects.push(system);
        for source in [start_up::FILES, start_up::CXX] {
            objects.push(start_up::object(driver, multilib, source)?);
        }
    }
    let is_lld = job.program.file_name().is_some_and(|name| name.to_string_lossy().contains("lld"));
    job.arguments.extend(is_lld.then(|| "--start-lib".into()));
    job.arguments.extend(objects.into_iter().map(Into::into));
    job.arguments.extend(is_lld.then(|| "--end-lib".into()));
    Ok(())
}
