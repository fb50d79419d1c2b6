//! Our own start-up file and system calls for picolibc, built once for each multilib.

use std::path::{Path, PathBuf};

use object::{Object, ObjectSymbol};

use super::library::Multilib;
use crate::driver::Driver;
use crate::files;
use crate::messages::{Outcome, failure};
use crate::toolchain::Job;

#[derive(Clone, Copy)]
pub(super) struct Source {
    name: &'static str,
    text: &'static str,
}

pub(super) const START: Source = Source { name: "start.c", text: include_str!("../../start-up/start.c") };
pub(super) const SYSTEM: Source = Source { name: "system.c", text: include_str!("../../start-up/system.c") };
pub(super) const FILES: Source = Source { name: "files.c", text: include_str!("../../start-up/files.c") };
pub(super) const CXX: Source = Source { name: "cxx.c", text: include_str!("../../start-up/cxx.c") };
const ECALL: Source = Source { name: "ecall.h", text: include_str!("../../start-up/ecall.h") };

/// A copy of the object of `source` that lasts as long as the link. In the cache it follows its checksum, and gets
/// there whole, so runs that share the cache need no lock.
pub(super) fn object(driver: &Driver<'_>, multilib: &Multilib, source: Source) -> Outcome<PathBuf> {
    let include = driver.library.root.join("include");
    let flags = [driver.target[0].clone(), format!("-march={}", multilib.march), format!("-mabi={}", multilib.abi)];
    let configuration = std::fs::read(include.join("picolibc.h")).unwrap_or_default();
    let key =
        [source.text, ECALL.text, &driver.plan.banner, &flags.join(" "), &String::from_utf8_lossy(&configuration)];
    let name = format!("{}.start-up", &blake3::hash(key.join("\0").as_bytes()).to_hex()[..32]);
    let entry = driver.compiler.cache.as_ref().map(|folder| folder.join(name));

    // Its name shows in the linker's messages.
    let path = driver.scratch.folder().join(source.name).with_extension("o");
    if let Some(object) = entry.as_deref().and_then(cached) {
        std::fs::write(&path, object).map_err(failure("write", &path))?;
        return Ok(path);
    }
    for Source { name, text } in [source, ECALL] {
        files::write(&driver.scratch.folder().join(name), text.as_bytes())?;
    }
    let mut job = Job::new(&driver.clang, flags);
    job.arguments.extend(["-O2", "-w", "-ffunction-sections", "-fdata-sections", "-nostdlibinc", "-c"].map(Into::into));
    job.arguments.extend([Path::new("-idirafter"), &include, "-o".as_ref(), &path].map(Into::into));
    job.arguments.push(path.with_extension("c").into());
    driver.run(&job)?;
    if let Some(entry) = entry {
        let object = files::read(&path)?;
        // The cache only saves time.
        let _ = entry.parent().map(std::fs::create_dir_all);
        let _ = files::write(&entry, &[blake3::hash(&object).as_bytes(), &object[..]].concat());
    }
    Ok(path)
}

fn cached(entry: &Path) -> Option<Vec<u8>> {
    let content = std::fs::read(entry).ok()?;
    let (checksum, object) = content.split_first_chunk()?;
    (blake3::hash(object).as_bytes() == checksum).then(|| object.to_vec())
}

/// What an object defines, and lets the user define otherwise.
pub(super) fn weak_symbols(object: &[u8]) -> Vec<String> {
    let Ok(file) = object::File::parse(object) else { return Vec::new() };
    let weak = file.symbols().filter(|symbol| symbol.is_weak() && !symbol.is_undefined());
    weak.filter_map(|symbol| Some(symbol.name().ok()?.to_owned())).collect()
}
