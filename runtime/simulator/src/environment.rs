//! What a program sees of the host: its arguments, its standard streams and one folder.

use std::ffi::OsStr;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

/// A program's surroundings. At first it has the host's standard streams, and no files.
pub struct Environment {
    pub(crate) arguments: Vec<Vec<u8>>,
    pub(crate) input: Stream<dyn Read>,
    pub(crate) output: Stream<dyn Write>,
    pub(crate) errors: Stream<dyn Write>,
    pub(crate) folder: Option<Folder>,
}

pub(crate) struct Stream<T: ?Sized> {
    pub host: Box<T>,
    /// C libraries buffer a terminal by lines.
    pub is_terminal: bool,
}

pub(crate) struct Folder {
    pub dir: Dir,
    /// Its absolute path on the host, as given and with links resolved.
    pub paths: [PathBuf; 2],
}

impl Environment {
    /// `arguments` are the program's `argv`, from its own name on.
    pub fn new(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self {
            arguments: arguments.into_iter().map(|it| it.as_ref().as_encoded_bytes().to_vec()).collect(),
            input: Stream { host: Box::new(io::stdin()), is_terminal: io::stdin().is_terminal() },
            output: Stream { host: Box::new(io::stdout()), is_terminal: io::stdout().is_terminal() },
            errors: Stream { host: Box::new(io::stderr()), is_terminal: io::stderr().is_terminal() },
            folder: None,
        }
    }

    /// Makes `path` the program's working folder. It may read and write there, and no path leads out.
    pub fn folder(self, path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Self { folder: Some(Folder { dir, paths: [std::path::absolute(path)?, path.canonicalize()?] }), ..self })
    }

    /// Replaces standard input.
    #[must_use]
    pub fn stdin(self, reader: impl Read + 'static) -> Self {
        Self { input: Stream { host: Box::new(reader), is_terminal: false }, ..self }
    }

    /// Replaces standard output.
    #[must_use]
    pub fn stdout(self, writer: impl Write + 'static) -> Self {
        Self { output: Stream { host: Box::new(writer), is_terminal: false }, ..self }
    }

    /// Replaces standard error.
    #[must_use]
    pub fn stderr(self, writer: impl Write + 'static) -> Self {
        Self { errors: Stream { host: Box::new(writer), is_terminal: false }, ..self }
    }
}
