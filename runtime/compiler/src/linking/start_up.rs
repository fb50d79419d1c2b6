//! Our own start-up files: their sources, and their objects, which are built once for each set of flags.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use isakit_mc::board::Machine;
use isakit_runtime::Owner;
use object::{Object, ObjectSymbol};

use super::archives;
use crate::files;
use crate::invocation::Invocation;
use crate::messages::{Outcome, failure};
use crate::toolchain::Job;
use crate::toolchain::Multilib;

/// What a program runs on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    Linux,
    /// It is firmware that brings its own start-up.
    None,
    /// It is firmware for one of our boards.
    Board(Machine),
}

/// The start-up files that are linked, or left out, together.
#[derive(Clone, Copy)]
pub(super) enum Part {
    /// `_start`.
    Start,
    /// What picolibc lacks of C and C++.
    Library,
    SystemCalls,
    /// `_start` on a board.
    Reset,
    /// What a board has in place of system calls.
    Devices,
    /// What libgcc lacks.
    Support,
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    name: &'static str,
    text: &'static str,
}

macro_rules! sources {
    ($($name:literal),*) => {
        [$(Source { name: $name, text: include_str!(concat!("../../start-up/", $name)) }),*]
    };
}

pub(super) const START: Source = sources!("start.c")[0];
const HEADERS: [Source; 5] = sources!("cxx.h", "ecall.h", "linkage.h", "linux.h", "stream.h");
/// GNU's, which comes with libgcc.
const ARCHIVER: &str = "riscv64-unknown-elf-ar";

impl Part {
    fn sources(self) -> &'static [Source] {
        match self {
            Self::Start => &[START],
            Self::Library => &sources!("exit.c", "stdio.c", "streams.c", "input.c", "files.c", "cxx.c", "new.c"),
            Self::SystemCalls => &sources!("system.c", "signals.c"),
            Self::Reset => &sources!("reset.c"),
            Self::Devices => &sources!("board.c"),
            Self::Support => &sources!("support.c"),
        }
    }
}

/// Adds the objects of `parts` to a link. All that they define is weak, and lld takes each only if it is needed, so the
/// user's own definitions win.
pub(super) fn add(
    invocation: &Invocation<'_>,
    multilib: &Multilib,
    system: System,
    parts: &[Part],
    mut job: Job,
) -> Outcome<Job> {
    let sources: Vec<Source> = parts.iter().flat_map(|part| part.sources()).copied().collect();
    if sources.is_empty() {
        return Ok(job);
    }
    build(invocation, &flags(invocation, multilib, system), &sources)?;
    let objects: Vec<PathBuf> = sources.iter().map(|&source| path(invocation, source)).collect();

    // A definition in the user's archive would be passed over, if only one of ours or the C library asked for it.
    let mut weak = BTreeSet::new();
    let starts = [Part::Start, Part::Reset].map(|part| path(invocation, part.sources()[0]));
    for object in objects.iter().filter(|object| !starts.contains(object)) {
        weak.extend(weak_symbols(&files::read(object)?));
    }
    let own = archives::defining(&job, &multilib.folder, &weak);
    job.arguments.splice(0..0, own.iter().map(|name| format!("--undefined={name}").into()));

    let objects = objects.into_iter().map(OsString::from);
    if job.program.file_name().is_some_and(|name| name.to_string_lossy().contains("lld")) {
        job.arguments.extend(["--start-lib".into()].into_iter().chain(objects).chain(["--end-lib".into()]));
    } else if system == System::Linux {
        job.arguments.extend(objects);
    } else {
        // Firmware need not have what the objects that it does not use would call.
        let archive = OsString::from(invocation.scratch.path("start-up.a"));
        invocation.run(&Job::new(ARCHIVER, ["rcs".into(), archive.clone()].into_iter().chain(objects)))?;
        job.arguments.extend(["--start-group".into(), archive, "-lc".into(), "--end-group".into()]);
    }
    Ok(job)
}

/// Where the object of `source` lies during the link. Its name shows in the linker's messages.
pub(super) fn path(invocation: &Invocation<'_>, source: Source) -> PathBuf {
    invocation.scratch.folder().join(source.name).with_extension("o")
}

fn flags(invocation: &Invocation<'_>, multilib: &Multilib, system: System) -> Vec<OsString> {
    let target =
        [invocation.target[0].clone(), format!("-march={}", multilib.march), format!("-mabi={}", multilib.abi)];
    let mut flags = Vec::from(target.map(OsString::from));
    // A script may put an RV64 program above 2 GiB.
    flags.extend((invocation.backend.word_bits() == 64).then(|| "-mcmodel=medany".into()));
    flags.extend((system != System::Linux).then(|| "-DFIRMWARE".into()));
    flags.extend((system == System::Board(Machine::Spike)).then(|| "-DSPIKE".into()));
    let has = |name| invocation.backend.instructions().any(|it| it.owner() == Owner::Library && it.name() == name);
    flags.extend((matches!(system, System::Board(_)) && has("MRET") && has("FLW")).then(|| "-DGATED_FLOATS".into()));
    // Another model would need a GOT, which few scripts place.
    flags.push("-ftls-model=local-exec".into());
    flags.extend(["-O2", "-w", "-ffunction-sections", "-fdata-sections", "-nostdlibinc", "-c"].map(Into::into));
    if invocation.library.is_picolibc() {
        flags.extend(["-idirafter".into(), invocation.library.root.join("include").into()]);
    } else {
        flags.push("-ffreestanding".into());
    }
    flags
}

/// Puts each object at its [`path`]. In the cache it follows its checksum, and gets there whole, so runs that share the
/// cache need no lock.
fn build(invocation: &Invocation<'_>, flags: &[OsString], sources: &[Source]) -> Outcome {
    let configuration = std::fs::read(invocation.library.root.join("include/picolibc.h")).unwrap_or_default();
    let mut key = vec![invocation.plan.banner.as_bytes(), &configuration];
    key.extend(flags.iter().map(|flag| flag.as_encoded_bytes()).chain(HEADERS.map(|header| header.text.as_bytes())));
    let key = blake3::hash(&key.join(&0));

    let mut missing = Vec::new();
    for &source in sources {
        let name = &blake3::keyed_hash(key.as_bytes(), source.text.as_bytes()).to_hex()[..32];
        let entry = invocation.cache.map(|folder| folder.join(format!("{name}.start-up")));
        let path = path(invocation, source);
        match entry.as_deref().and_then(cached) {
            Some(object) => std::fs::write(&path, object).map_err(failure("write", &path))?,
            None => missing.push((source, path, entry)),
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    for Source { name, text } in missing.iter().map(|it| it.0).chain(HEADERS) {
        files::write(&invocation.scratch.folder().join(name), text.as_bytes())?;
    }
    let start = |path: &Path| {
        let files = ["-o".into(), path.into(), path.with_extension("c").into()];
        invocation.runner.start(&Job::new(&invocation.clang, flags.iter().cloned().chain(files)))
    };
    let running: Vec<_> = missing.iter().map(|(_, path, _)| start(path)).collect::<Outcome<_>>()?;
    for (running, (_, path, entry)) in running.into_iter().zip(missing) {
        invocation.report(running.finish()?)?;
        if let Some(entry) = entry {
            let object = files::read(&path)?;
            // The cache only saves time.
            let _ = entry.parent().map(std::fs::create_dir_all);
            let _ = files::write(&entry, &[blake3::hash(&object).as_bytes(), &object[..]].concat());
        }
    }
    Ok(())
}

fn cached(entry: &Path) -> Option<Vec<u8>> {
    let content = std::fs::read(entry).ok()?;
    let (checksum, object) = content.split_first_chunk()?;
    (blake3::hash(object).as_bytes() == checksum).then(|| object.to_vec())
}

/// What an object lets the user define otherwise, or does without.
fn weak_symbols(object: &[u8]) -> Vec<String> {
    let Ok(file) = object::File::parse(object) else { return Vec::new() };
    file.symbols().filter(ObjectSymbol::is_weak).filter_map(|symbol| Some(symbol.name().ok()?.to_owned())).collect()
}
