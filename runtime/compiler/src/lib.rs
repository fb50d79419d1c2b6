//! A C compiler for the [`Backend`] of any RISC-V target, on an unpatched clang.
//!
//! [`Compiler::run`] takes clang's arguments and prints messages in clang's form. The backend comes from a generated
//! crate that depends on `isakit-runtime`, as `Backend::new(&my_isa::BACKEND)`.
//!
//! ```
//! use isakit_compiler::{Compiler, Failed};
//! use isakit_runtime::Backend;
//!
//! fn build(backend: Backend) -> Result<(), Failed> {
//!     Compiler::new(backend).clang("clang-22").run(["-O2", "main.c", "-o", "main"])
//! }
//! ```
//!
//! Whatever is hidden from this documentation is no part of the API.

mod builtins;
mod carried;
mod driver;
mod encoding;
mod files;
#[doc(hidden)]
pub mod fuzzing;
mod invocation;
mod ir;
mod line_marker;
mod linking;
mod loops;
mod messages;
mod pipeline;
mod pragma;
mod register;
mod selection;
mod standard;
mod toolchain;

use std::ffi::OsString;
use std::path::PathBuf;

use isakit_runtime::Backend;

/// What each instruction computes, for the search for new ones.
#[doc(hidden)]
pub mod internal {
    pub use crate::selection::gpr::{Gpr, Gprs};
    pub use crate::selection::meaning::{Action, Meaning, Meanings, Tree};
    pub use crate::selection::op::Op;
}

/// The compiler for one instruction set.
#[derive(Clone, Debug)]
pub struct Compiler {
    backend: Backend,
    clang: Option<PathBuf>,
    cache: Option<PathBuf>,
    definitions: Vec<PathBuf>,
}

/// A compilation has failed, and has said why on standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the compilation failed")]
#[non_exhaustive]
pub struct Failed;

impl Compiler {
    /// It uses the clang that `ISAKIT_CLANG` names, or else the newest on the `PATH`.
    pub fn new(backend: Backend) -> Self {
        let clang = std::env::var_os("ISAKIT_CLANG").filter(|name| !name.is_empty()).map(PathBuf::from);
        Self { backend, clang, cache: None, definitions: Vec::new() }
    }

    /// Uses this clang: a path, or a name on the `PATH`.
    #[must_use]
    pub fn clang(self, program: impl Into<PathBuf>) -> Self {
        Self { clang: Some(program.into()), ..self }
    }

    /// Keeps the start-up objects in `folder`, which no other user may write to. Without one, every link builds them.
    #[must_use]
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Names the files that the backend was generated from, for the rules that `-M` and `-MD` write.
    #[must_use]
    pub fn definitions(self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { definitions: files.into_iter().map(Into::into).collect(), ..self }
    }

    /// Does what clang does with these arguments, on this process's standard streams.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<(), Failed> {
        let arguments = toolchain::Arguments::parse(arguments.into_iter().map(Into::into));
        arguments.and_then(|arguments| driver::run(self, &arguments)).map_err(|stop| {
            messages::show(&stop.0);
            Failed
        })
    }
}
