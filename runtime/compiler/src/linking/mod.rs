//! Links a program: clang's own command for lld, with the start-up files and the libraries added.

mod archives;
mod board;
mod firmware;
mod inspection;
mod rule;
mod start_up;

use std::ffi::OsString;
use std::path::PathBuf;

use self::start_up::{Part, System};
use crate::invocation::Invocation;
use crate::messages::{Diagnostic, Outcome, Stop, error};
use crate::toolchain::quoting::after;
use crate::toolchain::{self, Job, Multilib, Plan, install};

pub(crate) fn link(invocation: &Invocation<'_>, job: &Job) -> Outcome {
    if invocation.library.is_clangs {
        return run(invocation, job);
    }
    let (arguments, mut job) = (invocation.arguments, job.clone());
    if !arguments.has_linker {
        job.program = toolchain::lld(&invocation.clang, invocation.plan.major)?;
    }
    if let Some(board) = &arguments.board {
        board::lay_out(invocation, board, &mut job)?;
    }
    let has_libc = !arguments.no_default_libraries && !arguments.no_libc;
    let multilib = multilib(invocation);
    let multilib = if has_libc || !arguments.no_start_files { Some(multilib?) } else { multilib.ok() };
    let Some(multilib) = multilib else { return run(invocation, &job) };

    let libraries = libraries(invocation, &multilib, has_libc)?;
    let complete = |system| {
        let mut job = with_start_up(invocation, &multilib, system, has_libc, job.clone())?;
        job.arguments.extend(libraries.iter().cloned());
        Outcome::Ok(job)
    };
    if let Some(board) = &arguments.board {
        return run(invocation, &complete(System::Board(board.machine()))?);
    }
    let may_be_firmware = has_libc && invocation.library.is_picolibc() && firmware::has_script(&job);
    let hosted = (!may_be_firmware || !arguments.no_start_files).then(|| complete(System::Linux)).transpose()?;
    match hosted {
        Some(hosted) if !may_be_firmware || firmware::takes_our_start(invocation, &hosted)? => run(invocation, &hosted),
        _ if job.has(firmware::LINUX) => run(invocation, &complete(System::Linux)?),
        _ => finish(invocation, &complete(System::None)?, firmware::explanation),
    }
}

/// Adds the start-up files that come before the C library.
fn with_start_up(
    invocation: &Invocation<'_>,
    multilib: &Multilib,
    system: System,
    has_libc: bool,
    mut job: Job,
) -> Outcome<Job> {
    let (arguments, is_picolibc) = (invocation.arguments, invocation.library.is_picolibc());
    let mut parts = Vec::new();
    if !arguments.no_default_libraries || job.has("-lgcc") {
        parts.push(Part::Support);
    }
    let is_on_board = matches!(system, System::Board(_));
    if !is_picolibc && is_on_board && (has_libc || !arguments.no_start_files) {
        return Err(error("'--machine' links picolibc: for another C library, give your own script and start-up code"));
    }
    if !is_picolibc {
        let crt0 = Some(multilib.folder.join("crt0.o")).filter(|it| !arguments.no_start_files && it.is_file());
        job.arguments.extend(crt0.map(Into::into));
        return start_up::add(invocation, multilib, system, &parts, job);
    }
    parts.extend((!arguments.no_start_files && system == System::Linux).then_some(Part::Start));
    parts.extend((!arguments.no_start_files && is_on_board).then_some(Part::Reset));
    if is_on_board && has_libc && !arguments.no_start_files {
        // The start-up code does without them, so it would not bring them in.
        job.arguments.extend(["--undefined=__libc_init_array", "--undefined=exit"].map(Into::into));
    }
    parts.extend(has_libc.then_some(Part::Library));
    parts.extend((is_on_board && (has_libc || !arguments.no_start_files)).then_some(Part::Devices));
    parts.extend((has_libc && system == System::Linux).then_some(Part::SystemCalls));
    // Its mathematics is in libc, and lld refuses its empty libm. Its `sbrk` must come after ours.
    let replaced: Vec<&str> = ["m", "c"].into_iter().filter(|name| !has_own(&job, name)).collect();
    let is_replaced = |it: &OsString| after(it, "-l").is_some_and(|name| replaced.iter().any(|it| name == *it));
    let is_asked_for = job.arguments.iter().any(is_replaced);
    job.arguments.retain(|argument| !is_replaced(argument) && argument != firmware::LINUX);
    let mut job = start_up::add(invocation, multilib, system, &parts, job)?;
    job.arguments.extend((is_asked_for && !has_libc).then(|| "-lc".into()));
    Ok(job)
}

/// The linker's arguments for the C library and libgcc.
fn libraries(invocation: &Invocation<'_>, multilib: &Multilib, has_libc: bool) -> Outcome<Vec<OsString>> {
    let libgcc = multilib.libgcc();
    let mut flags =
        Vec::from_iter([&multilib.folder].into_iter().chain(&libgcc).flat_map(|it| ["-L".into(), it.into()]));
    if !invocation.arguments.no_default_libraries {
        if libgcc.is_none() && invocation.arguments.sysroot.is_none() {
            return Err(error(format!("libgcc is not installed: {}", install("gcc-riscv64-unknown-elf"))));
        }
        let has = |name| multilib.folder.join(format!("lib{name}.a")).is_file();
        let libraries =
            [("-lc", has_libc), ("-lgloss", has_libc && has("gloss")), ("-lgcc", libgcc.is_some() || has("gcc"))];
        let libraries = libraries.into_iter().filter_map(|(flag, is_linked)| is_linked.then_some(flag));
        flags.extend(["--start-group"].into_iter().chain(libraries).chain(["--end-group"]).map(OsString::from));
    }
    Ok(flags)
}

fn run(invocation: &Invocation<'_>, job: &Job) -> Outcome {
    finish(invocation, job, |_| None)
}

/// Runs the linker. It names the objects that were compiled on the way, which the user knows by their sources.
fn finish(invocation: &Invocation<'_>, job: &Job, explain: fn(&str) -> Option<Diagnostic>) -> Outcome {
    let mut finished = invocation.runner.run(job)?;
    let mut messages = String::from_utf8_lossy(&finished.output.stderr).into_owned();
    let made = invocation.plan.jobs.iter().rev().filter(|job| job.output().starts_with(invocation.scratch.folder()));
    for job in made {
        messages = messages.replace(&*job.output().to_string_lossy(), &job.name());
    }
    finished.output.stderr = messages.replace(&*invocation.scratch.folder().to_string_lossy(), "<isakit>").into_bytes();
    finished.report().map_err(|Stop(diagnostics)| {
        Stop(diagnostics.into_iter().chain(explain(&messages)).chain(firmware::other_linker(job, &messages)).collect())
    })?;
    inspection::inspect(invocation, job)?;
    rule::forget_temporaries(job, invocation.scratch.folder())
}

fn multilib(invocation: &Invocation<'_>) -> Outcome<Multilib> {
    if let Some(note) = invocation.library.absence() {
        return Err(vec![Diagnostic::error(None, note.message)].into());
    }
    let has_target = |job: &&Job| job.has("-target-abi");
    let job = match invocation.plan.jobs.iter().find(has_target) {
        Some(job) => Some(job.clone()),
        None => Plan::new(&invocation.clang, &target_query(invocation), invocation.scratch)?.jobs.pop(),
    };
    let job = job.ok_or_else(|| error("clang does not accept this '-march', '-mcpu' or '-mabi'"))?;
    let abi = job.values("-target-abi").last().unwrap_or_default().to_string_lossy();
    invocation.library.multilib(invocation.backend.word_bits(), &job.features(), &abi).ok_or_else(|| {
        error(format!("'{}' has no C library for this '-march' with '-mabi={abi}'", invocation.library.root.display()))
    })
}

/// A compilation for the same target, for when there are only objects to link.
fn target_query(invocation: &Invocation<'_>) -> Vec<OsString> {
    let starts = ["-march=", "-mcpu=", "-mabi=", "-menable-experimental-extensions"];
    let own = invocation.arguments.clang.iter().filter(|it| starts.iter().any(|start| after(it, start).is_some()));
    invocation.target.iter().map(Into::into).chain(own.cloned()).chain(["-c", "-xc", "-"].map(Into::into)).collect()
}

/// Whether one of the user's `-L` folders has the library.
fn has_own(job: &Job, name: &str) -> bool {
    let has =
        |folder: PathBuf| folder.join(format!("lib{name}.a")).is_file() && !folder.join("crt0-hosted.o").is_file();
    archives::folders(job).any(has)
}
