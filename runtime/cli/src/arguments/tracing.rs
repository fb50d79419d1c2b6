//! The options of `run` that ask for a trace.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

#[derive(Args)]
#[group(id = "tracing", multiple = true)]
pub struct Tracing {
    /// Show each instruction and what it wrote, on standard error
    #[arg(long)]
    pub trace: bool,
    /// Trace in this format; spike is that of `spike --log-commits`
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub trace_format: Option<TraceFormat>,
    /// Trace to FILE; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub trace_file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TraceFormat {
    Text,
    Spike,
}

impl Tracing {
    pub fn is_on(&self) -> bool {
        self.trace || self.trace_format.is_some() || self.trace_file.is_some()
    }
}
