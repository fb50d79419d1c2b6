//! The arguments of `compare` and `suggest`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueHint, value_parser};

use super::{BoardOptions, Preprocessor};

/// A program, and how to run it.
#[derive(Args)]
pub struct Experiment {
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// Give the program an argument; it may be repeated
    #[arg(long = "arg", value_name = "TEXT", value_hint = ValueHint::Other, allow_hyphen_values = true)]
    pub arguments: Vec<OsString>,
    /// Let the program read and write the files in DIR, which is its working folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub board: BoardOptions,
    /// Give up on a program after N instructions
    #[arg(long, value_name = "N", value_hint = ValueHint::Other, default_value_t = 5_000_000_000)]
    pub max_steps: u64,
    /// The source files and flags, as for cc; the default is -O2
    #[arg(value_name = "SOURCES", last = true, required = true, value_hint = ValueHint::FilePath)]
    pub sources: Vec<OsString>,
}

#[derive(Args)]
pub struct Compare {
    /// .isa files or stock targets; the first is the baseline
    #[arg(value_name = "ISA", required = true, value_hint = ValueHint::FilePath)]
    pub isas: Vec<PathBuf>,
    /// Count cycles as this core does: ideal, cv32e40p, picorv32, or a Core of your own
    #[arg(long, value_name = "NAME", value_hint = ValueHint::Other, default_value = "ideal")]
    pub core: String,
    /// Write the figures to FILE as JSON; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub json: Option<PathBuf>,
    /// Write them to FILE as a page with charts
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub experiment: Experiment,
}

#[derive(Args)]
pub struct Suggest {
    /// A .isa file, or a stock target such as rv32imac
    #[arg(value_name = "ISA", value_hint = ValueHint::FilePath)]
    pub isa: PathBuf,
    /// The .isa file to write, which includes ISA
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// The most instructions to suggest
    #[arg(long, value_name = "N", value_hint = ValueHint::Other, default_value_t = 8, value_parser = value_parser!(u8).range(1..=32))]
    pub count: u8,
    /// The most registers that one reads; of three, one also takes the result
    #[arg(long, value_name = "N", value_hint = ValueHint::Other, default_value_t = 3, value_parser = value_parser!(u8).range(1..=3))]
    pub reads: u8,
    /// The most operations one after the other, where a shift or a mask by a constant is none and a product two
    #[arg(long, value_name = "N", value_hint = ValueHint::Other, default_value_t = 4, value_parser = value_parser!(u8).range(1..=16))]
    pub depth: u8,
    /// Suggest no instruction that loads or stores
    #[arg(long)]
    pub no_memory: bool,
    #[command(flatten)]
    pub experiment: Experiment,
}
