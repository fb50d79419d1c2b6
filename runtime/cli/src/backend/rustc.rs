//! Finds rustc, and has it compile a generated crate to a dynamic library.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use isakit_dsl::Diagnostic;
use isakit_generator::GeneratedFile;

use super::digest::Digest;
use super::load::root_module;
use crate::session::{error, io_error};

/// What a build is tuned for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// To be done soon after an edit.
    Quick,
    /// To run through a lot of code.
    Fast,
}

impl Profile {
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Quick => &["-Copt-level=0", "-Cdebug-assertions=off", "--cfg=isakit_quick"],
            Self::Fast => &["-Copt-level=2"],
        }
    }
}

pub enum BuildError {
    /// The folder is at fault, and another might do.
    Io(io::Error),
    Rustc(Diagnostic),
}

pub struct Rustc {
    path: PathBuf,
    identity: Digest,
}

const INSTALL: &str = "install Rust from https://rustup.rs, or set RUSTC to the compiler's path";

impl Rustc {
    pub fn find() -> Result<Self, Diagnostic> {
        let chosen = std::env::var_os("RUSTC").filter(|name| !name.is_empty());
        let found = which::which(chosen.as_deref().unwrap_or("rustc".as_ref())).ok().and_then(|path| {
            // Links are kept: rustup's proxy goes by the name that it is called by.
            let path = std::path::absolute(path).ok()?;
            Some(Self { identity: Digest::of_program(&path).ok()?, path })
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

    /// Writes the crate into `folder` and compiles it there. The result is the library's path.
    pub fn build(
        &self,
        folder: &Path,
        files: &[GeneratedFile],
        code: Digest,
        profile: Profile,
        lock: Option<&File>,
    ) -> Result<PathBuf, BuildError> {
        for file in files {
            let path = folder.join(&file.path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, without_documentation(&file.text))?;
        }
        fs::write(folder.join("root.rs"), root_module(code))?;
        let library = format!("backend.{}", std::env::consts::DLL_EXTENSION);
        let mut command = Command::new(&self.path);
        command
            .current_dir(folder)
            .args(["root.rs", "--crate-name=backend", "--crate-type=cdylib", "--edition=2021", "--cap-lints=allow"])
            .args(["--color=never", "-Cpanic=abort", "-Cstrip=debuginfo", "-Cincremental=incremental", "-o", &library])
            .arg("--cfg=isakit_tools")
            .args(profile.flags())
            // The job server that these name may not have been handed down to us.
            .env_remove("MAKEFLAGS")
            .env_remove("MFLAGS")
            .env_remove("CARGO_MAKEFLAGS");
        // If we are killed, rustc goes on writing in the folder. As its input, the lock lasts until it ends too.
        command.stdin(lock.map(File::try_clone).transpose()?.map_or_else(Stdio::null, Stdio::from));
        let output =
            command.output().map_err(|cause| BuildError::Rustc(io_error("run", &self.path, &cause).help(INSTALL)))?;
        if output.status.success() { Ok(folder.join(library)) } else { Err(self.blame(&output)) }
    }

    /// Tells a fault of the machine's from one of ours.
    fn blame(&self, output: &Output) -> BuildError {
        const SHOWN_LINES: usize = 30;
        let text = String::from_utf8_lossy(&output.stderr);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        if says(&["No space left on device", "Disk quota exceeded"]) {
            return BuildError::Io(io::Error::other("the disk is full"));
        }
        let diagnostic = if says(&["error: linker `", "error: linking with `", "could not exec the linker"]) {
            error("rustc cannot link the backend: it needs the system's C compiler, as its linker")
                .help("install one: on Debian and Ubuntu, `apt install build-essential`")
        } else if says(&["--> src/", "--> root.rs"]) {
            error("the generated Rust does not compile").help(format!(
                "if your rustc is {} or later, this is a bug in isakit: please report it, with the definitions",
                env!("CARGO_PKG_RUST_VERSION")
            ))
        } else {
            error(format!("`{}` failed ({})", self.path.display(), output.status)).help(INSTALL)
        };
        let said: Vec<&str> = text.lines().take(SHOWN_LINES).collect();
        BuildError::Rustc(if said.is_empty() {
            diagnostic
        } else {
            diagnostic.note(format!("rustc says:\n{}", said.join("\n")))
        })
    }
}

/// Doc comments are attributes to rustc, and take a seventh of a rebuild. Each leaves an empty line.
fn without_documentation(source: &str) -> String {
    source.lines().flat_map(|line| [if line.trim_start().starts_with("///") { "" } else { line }, "\n"]).collect()
}
