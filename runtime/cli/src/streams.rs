//! Standard output and standard error: when they take colour, and what a failed write means.

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use isakit_dsl::Diagnostic;

use crate::wording::{error, reason};

const BUFFER_SIZE: usize = 1 << 16;

pub type Results = BufWriter<StdoutLock<'static>>;

pub fn takes_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

pub fn buffered<W: Write>(stream: W) -> BufWriter<W> {
    BufWriter::with_capacity(BUFFER_SIZE, stream)
}

/// Writes results to standard output.
pub fn print(write: impl FnOnce(&mut Results) -> io::Result<()>) -> Result<(), Diagnostic> {
    let mut out = buffered(io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.err().and_then(|cause| loss("standard output", &cause)).map_or(Ok(()), Err)
}

/// Writes a message to standard error. If that is gone there is nowhere left to say so, and the exit status still tells.
pub fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// The error that a failed write is. A reader that has gone, as `head` does, makes none.
pub fn loss(stream: &str, cause: &io::Error) -> Option<Diagnostic> {
    (cause.kind() != ErrorKind::BrokenPipe).then(|| error(format!("cannot write to {stream}: {}", reason(cause))))
}
