//! Finds rustc, and has it compile a generated crate.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use isakit_dsl::Diagnostic;

use super::digest::Digest;
use super::failure::{BuildError, INSTALL, blame};
use super::work_folder::WorkFolder;
use crate::wording::{error, io_error};

/// The files that a backend's folder has beside the generated crate.
pub const ROOT_MODULE: &str = "root.rs";
pub const BASE: &str = "libbase.rlib";

#[derive(Clone, Copy)]
pub enum Product {
    Base,
    /// A dynamic library.
    Backend {
        has_base: bool,
    },
}

/// What a build is tuned for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Profile {
    /// To be done soon after an edit.
    Quick,
    /// The same with the semantics, to run a few instructions.
    Complete,
    /// To run through a lot of code.
    Fast,
}

impl Profile {
    /// A build serves where a lesser one is asked for.
    pub fn served_by(self) -> impl Iterator<Item = Self> {
        [Self::Fast, Self::Complete, Self::Quick].into_iter().filter(move |&other| other >= self)
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Quick => &["-Copt-level=0", "-Cdebug-assertions=off", "--cfg=isakit_quick"],
            Self::Complete => &["-Copt-level=0", "-Cdebug-assertions=off"],
            // Most handlers fit one cache line, and one that straddles two can take a tenth longer.
            Self::Fast => &["-Copt-level=2", "-Cllvm-args=-align-all-functions=6"],
        }
    }
}

pub struct Rustc {
    path: PathBuf,
    identity: Digest,
}

impl Rustc {
    pub fn find() -> Result<Self, Diagnostic> {
        let chosen = env::var_os("RUSTC").filter(|name| !name.is_empty());
        let found = which::which(chosen.as_deref().unwrap_or("rustc".as_ref())).ok().and_then(|path| {
            // Links are kept: rustup's proxy goes by the name that it is called by.
            let path = std::path::absolute(path).ok()?;
            let identity = Digest::of([Digest::of_program(&path).ok()?].into_iter().chain(rustup_state(&path)));
            Some(Self { path, identity })
        });
        found.ok_or_else(|| {
            let message = match chosen {
                Some(name) => format!("cannot find rustc: RUSTC is `{}`, which is no program", name.display()),
                None => "cannot find rustc on the PATH".to_owned(),
            };
            let why =
                "this command runs the generated Rust, so it must compile it; `check` and `gen --no-verify` do not";
            error(message).note(why).help(INSTALL)
        })
    }

    pub fn identity(&self) -> Digest {
        self.identity
    }

    /// Compiles the crate in `folder`, and gives the path of the result. A folder with a lock is in the cache, where
    /// rustc keeps its work for the next build of a backend.
    pub fn compile(
        &self,
        folder: &WorkFolder,
        product: Product,
        profile: Profile,
        lock: Option<&File>,
    ) -> Result<PathBuf, BuildError> {
        let mut command = self.command(folder.path());
        let library = match product {
            Product::Base => {
                command.args(["src/lib.rs", "--crate-name=isakit_base", "--crate-type=rlib", "-Cembed-bitcode=no"]);
                BASE.to_owned()
            }
            Product::Backend { has_base } => {
                command.args([ROOT_MODULE, "--crate-name=backend", "--crate-type=cdylib", "-Cstrip=debuginfo"]);
                command.args(has_base.then(|| format!("--extern=isakit_base={BASE}")));
                command.args(lock.map(|_| "-Cincremental=incremental"));
                format!("backend.{}", env::consts::DLL_EXTENSION)
            }
        };
        command.args(["--edition=2021", "--cap-lints=allow", "--color=never", "-Cpanic=abort", "--cfg=isakit_tools"]);
        command.args(["-o", &library]).args(profile.flags());
        if let Some(lock) = lock {
            // If we are killed, rustc goes on writing in the folder. As its input, the lock lasts until it ends too.
            command.stdin(lock.try_clone()?);
        }
        let output = command.output().map_err(|cause| io_error("run", &self.path, &cause).help(INSTALL))?;
        if output.status.success() {
            return Ok(folder.path().join(library));
        }
        let version = self.command(folder.path()).arg("--version").output().map(|it| it.stdout).unwrap_or_default();
        Err(blame(&self.path, &String::from_utf8_lossy(&version), &output))
    }

    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.path);
        // The linker's temporary files go where they are cleared away.
        command.current_dir(folder).env("TMPDIR", folder).stdin(Stdio::null());
        // The job server that these name may not have been handed down to us.
        command.env_remove("MAKEFLAGS").env_remove("MFLAGS").env_remove("CARGO_MAKEFLAGS");
        // rustup would bury its one line under a backtrace.
        command.env_remove("RUST_BACKTRACE");
        command
    }
}

/// rustup's proxy stays the same file when the toolchain behind it changes, and asking it would take longer than a
/// whole run on a warm cache. So this stands for all that it chooses by, and all that it chooses from.
fn rustup_state(rustc: &Path) -> Option<Digest> {
    if !rustc.with_file_name(format!("rustup{}", env::consts::EXE_SUFFIX)).exists() {
        return None;
    }
    let home = env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".rustup")))?;
    let toolchains = fs::read_dir(home.join("toolchains")).into_iter().flatten().flatten();
    let mut programs: Vec<PathBuf> =
        toolchains.map(|it| it.path().join("bin/rustc").with_extension(env::consts::EXE_EXTENSION)).collect();
    programs.sort();
    Some(Digest::of([
        Digest::of([env::var_os("RUSTUP_TOOLCHAIN").unwrap_or_default().as_encoded_bytes()]),
        Digest::of(fs::read(home.join("settings.toml"))),
        Digest::of(programs.iter().flat_map(|program| Digest::of_program(program))),
    ]))
}
