//! Why a build has failed: tells a fault of the machine's from one of ours.

use std::io;
use std::path::Path;
use std::process::Output;

use isakit_dsl::Diagnostic;

use crate::wording::error;

pub const INSTALL: &str = "install Rust from https://rustup.rs, or set RUSTC to the compiler's path";

const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

pub enum BuildError {
    /// The folder is at fault, and another might do.
    Folder(io::Error),
    Rustc(Diagnostic),
}

impl From<io::Error> for BuildError {
    fn from(cause: io::Error) -> Self {
        Self::Folder(cause)
    }
}

impl From<Diagnostic> for BuildError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Rustc(diagnostic)
    }
}

/// `banner` is what `rustc --version` prints, and `output` that of the build.
pub fn blame(rustc: &Path, banner: &str, output: &Output) -> BuildError {
    const SHOWN_LINES: usize = 30;
    if let Some(version) = banner.strip_prefix("rustc ").and_then(|rest| rest.split_whitespace().next())
        && numbers(version) < numbers(OLDEST_RUST)
    {
        let message = format!("`{}` is Rust {version}, and isakit needs {OLDEST_RUST} or later", rustc.display());
        return error(message).help("run `rustup update`, or set RUSTC to the path of a newer compiler").into();
    }
    let text = String::from_utf8_lossy(&output.stderr);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    if says(&["No space left on device", "Disk quota exceeded"]) {
        return io::Error::other("the disk is full").into();
    }
    let diagnostic = if says(&["rustup could not choose", "no default toolchain", "error: toolchain '"]) {
        error("rustup has no Rust toolchain to run").help("run `rustup default stable`")
    } else if says(&["error: linker `", "error: linking with `", "could not exec the linker"]) {
        error("rustc cannot link the backend: it needs the system's C compiler, as its linker")
            .help("install one: on Debian and Ubuntu, `apt install build-essential`")
    } else if says(&["--> src/", "--> root.rs"]) {
        error("the generated Rust does not compile")
            .help("this is a bug in isakit: please report it, with the definitions")
    } else {
        error(format!("`{}` failed ({})", rustc.display(), output.status)).help(INSTALL)
    };
    let said: Vec<&str> = text.trim().lines().take(SHOWN_LINES).collect();
    if said.is_empty() { diagnostic } else { diagnostic.note(format!("rustc says:\n{}", said.join("\n"))) }.into()
}

/// The major and the minor version.
fn numbers(version: &str) -> Vec<u32> {
    version.split('.').take(2).map_while(|number| number.parse().ok()).collect()
}
