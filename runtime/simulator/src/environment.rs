//! What a program runs on, and what it sees of the host: its arguments, its standard streams and one folder.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use isakit_mc::board::Board;

/// A program's surroundings. At first it is a process of Linux, with the host's standard streams and no files.
pub struct Environment {
    pub(crate) arguments: Vec<Vec<u8>>,
    pub(crate) streams: Streams,
    pub(crate) folder: Option<Folder>,
    pub(crate) board: Option<Board>,
    pub(crate) aligns_accesses: bool,
}

/// What takes the place of each of the host's standard streams. The program sees it as a pipe.
#[derive(Default)]
pub(crate) struct Streams {
    pub input: Option<Box<dyn Read>>,
    pub output: Option<Box<dyn Write>>,
    pub errors: Option<Box<dyn Write>>,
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
            streams: Streams::default(),
            folder: None,
            board: None,
            aligns_accesses: false,
        }
    }

    /// Runs the program as a board's firmware. Its arguments and its folder are then reached by semihosting.
    #[must_use]
    pub fn board(self, board: Board) -> Self {
        Self { board: Some(board), ..self }
    }

    /// Makes every misaligned load and store trap.
    #[must_use]
    pub fn trap_misaligned(self) -> Self {
        Self { aligns_accesses: true, ..self }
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
        Self { streams: Streams { input: Some(Box::new(reader)), ..self.streams }, ..self }
    }

    /// Replaces standard output.
    #[must_use]
    pub fn stdout(self, writer: impl Write + 'static) -> Self {
        Self { streams: Streams { output: Some(Box::new(writer)), ..self.streams }, ..self }
    }

    /// Replaces standard error.
    #[must_use]
    pub fn stderr(self, writer: impl Write + 'static) -> Self {
        Self { streams: Streams { errors: Some(Box::new(writer)), ..self.streams }, ..self }
    }
}
