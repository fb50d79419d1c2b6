//! Finds clang and its tools, and says how to install what is missing.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::messages::{Outcome, Stop, error};

/// The oldest clang whose internal options and IR are known to work.
const OLDEST: u32 = 19;
/// The one to recommend.
const RECOMMENDED: u32 = 22;

pub(crate) fn install(package: &str) -> String {
    format!("on Debian or Ubuntu, run 'apt-get install {package}'")
}

fn install_clang() -> String {
    format!("{}, or set ISAKIT_CLANG", install(&format!("clang-{RECOMMENDED} lld-{RECOMMENDED}")))
}

/// The clang that the user has chosen, or else the newest on the `PATH`.
pub(crate) fn clang(chosen: Option<&Path>) -> Outcome<PathBuf> {
    let Some(chosen) = chosen else {
        let missing = || error(format!("clang {OLDEST} or later is not installed: {}", install_clang()));
        return newest("clang").ok_or_else(missing);
    };
    which::which(chosen).map_err(|_| error(format!("there is no clang '{}': {}", chosen.display(), install_clang())))
}

/// The lld beside `clang`, or else the newest on the `PATH`.
pub(crate) fn lld(clang: &Path, major: u32) -> Outcome<PathBuf> {
    let beside = clang.canonicalize().ok().map(|clang| clang.with_file_name("ld.lld")).filter(|lld| lld.is_file());
    let missing = || error(format!("the linker lld is not installed: {}", install(&format!("lld-{major}"))));
    beside.or_else(|| newest("ld.lld")).ok_or_else(missing)
}

/// The clang-scan-deps that belongs to `clang`.
pub(crate) fn scanner(clang: &Path, major: u32) -> Outcome<PathBuf> {
    let beside = clang.canonicalize().ok().map(|it| it.with_file_name("clang-scan-deps")).filter(|it| it.is_file());
    let missing = || error(format!("clang-scan-deps is not installed: {}", install(&format!("clang-tools-{major}"))));
    which::which(format!("clang-scan-deps-{major}")).ok().or(beside).ok_or_else(missing)
}

/// The major version in what `clang --version` prints, if isakit can use it.
pub(super) fn accept(clang: &Path, banner: &str) -> Outcome<u32> {
    match major_in(banner) {
        Some(major) if major >= OLDEST => Ok(major),
        found => Err(unfit(clang, found)),
    }
}

fn unfit(clang: &Path, major: Option<u32>) -> Stop {
    let what = major.map_or("not clang".to_owned(), |major| format!("clang {major}"));
    error(format!("'{}' is {what}, and isakit needs clang {OLDEST} or later: {}", clang.display(), install_clang()))
}

pub(super) fn major_in(banner: &str) -> Option<u32> {
    banner.split_once("clang version ")?.1.split('.').next()?.parse().ok()
}

pub(super) fn banner(clang: &Path) -> String {
    let output = Command::new(clang).arg("--version").stdin(Stdio::null()).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

/// Of `NAME` and every `NAME-N` on the `PATH`, the one with the highest version.
fn newest(name: &str) -> Option<PathBuf> {
    let prefix = format!("{name}-");
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let entries = folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let numbered = entries.filter_map(|entry| {
        let major: u32 = entry.file_name().to_str()?.strip_prefix(&prefix)?.parse().ok()?;
        Some((major, entry.path())).filter(|(_, path)| path.is_file())
    });
    let (numbered, plain) = (numbered.reduce(|a, b| if b.0 > a.0 { b } else { a }), which::which(name).ok());
    match (numbered, plain) {
        (Some((major, numbered)), Some(plain)) => Some(if major_of(&plain) >= Some(major) { plain } else { numbered }),
        (numbered, plain) => plain.or(numbered.map(|(_, path)| path)),
    }
}

/// The name of the folder of an installation's own headers gives its version, far quicker than a run does.
fn major_of(program: &Path) -> Option<u32> {
    let headers = program.canonicalize().ok()?.parent()?.join("../lib/clang");
    let names = headers.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut majors: Vec<u32> = names.filter_map(|name| name.to_str()?.split('.').next()?.parse().ok()).collect();
    majors.dedup();
    if let [major] = majors[..] { Some(major) } else { major_in(&banner(program)) }
}
