//! The language server for `.isa` files, which `isakit lsp` runs.
//!
//! Every change is followed by a whole run of the checks, on the editor's text. Nothing of an earlier run is kept.

mod address;
mod analysis;
mod features;
mod files;
mod lines;
mod server;
mod syntax;
mod transport;
mod verification;
mod view;
mod workspace;

use std::path::PathBuf;

/// What the server needs from the command.
#[doc(hidden)]
pub struct Settings {
    /// Where includes are found, and which preprocessor names are set.
    pub options: isakit_dsl::Options,
    /// The `isakit` that verifies a file once it is saved.
    pub program: PathBuf,
    /// Where the library's files may be written, so that an editor can open them.
    pub library_folder: Option<PathBuf>,
}

/// How a run of the server has ended.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked for `shutdown` first.
    Orderly,
    /// It did not.
    Abrupt,
}

/// Serves one editor on standard input and output.
#[doc(hidden)]
pub fn serve(settings: Settings) -> Ending {
    server::run(settings)
}
