//! `--trace`: runs the program with a line for each instruction.

use std::fs::File;
use std::io::{self, Write};

use isakit_dsl::Diagnostic;
use isakit_simulator::{Simulator, Status};

use crate::arguments::{TraceFormat, Tracing};
use crate::input::is_stream;
use crate::streams;
use crate::wording::io_error;

/// `None` if the reader of the trace has gone.
pub fn write(simulator: &mut Simulator, budget: u64, tracing: &Tracing) -> Result<Option<Status>, Diagnostic> {
    let (name, stream): (String, Box<dyn Write>) = match &tracing.trace_file {
        None => ("standard error".to_owned(), Box::new(io::stderr())),
        Some(path) if is_stream(path) => ("standard output".to_owned(), Box::new(io::stdout())),
        Some(path) => {
            let file = File::create(path).map_err(|cause| io_error("write", path, &cause))?;
            (format!("`{}`", path.display()), Box::new(file))
        }
    };
    let out = &mut streams::buffered(stream);
    let traced = match tracing.trace_format {
        None | Some(TraceFormat::Text) => simulator.trace(budget, out),
        Some(TraceFormat::Spike) => simulator.log_commits(budget, out),
    };
    traced.map(Some).or_else(|cause| streams::loss(&name, &cause).map_or(Ok(None), Err))
}
