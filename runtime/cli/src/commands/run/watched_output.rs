//! Notices when a simulated program's output is lost. Few C programs look at what `printf` returns.

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use isakit_dsl::Diagnostic;

use crate::streams;

/// Standard output. Its clones share the error of the last write that failed.
#[derive(Clone, Default)]
pub struct WatchedOutput(Rc<Cell<Option<Diagnostic>>>);

impl WatchedOutput {
    pub fn loss(self) -> Option<Diagnostic> {
        self.0.take()
    }
}

impl Write for WatchedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut out = io::stdout();
        let written = out.write_all(bytes).and_then(|()| out.flush());
        written.map(|()| bytes.len()).inspect_err(|cause| self.0.set(streams::loss("standard output", cause)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
