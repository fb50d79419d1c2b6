//! The command line, and its help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

const CC_HELP: &str = "Among ARGS, beside clang's own:
      --dump-dags <DIR>       Draw each DAG, before and after selection, into DIR
      --no-auto-select        Use custom instructions only for builtins
      --pragma-report <FILE>  Write each use of a declared loop pragma, as JSON
      -Rpass=isakit           Say where each custom instruction is selected

Examples:
  isakit cc factorial.isa -O2 main.c -o main
  make CC=\"isakit cc factorial.isa\"";

#[derive(Parser)]
#[command(name = "isakit", version, about, after_help = "Example:\n  isakit gen factorial.isa -o factorial-backend")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub messages: Messages,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a folder with a custom instruction, its golden bytes and a C program that uses it
    #[command(after_help = "Example:\n  isakit new mine")]
    New(New),
    /// Run every static check on the definitions; needs no rustc
    #[command(after_help = "Example:\n  isakit check factorial.isa")]
    Check(Isa),
    /// Check, generate and verify a Rust backend, and only then write it
    #[command(after_help = "Example:\n  isakit gen factorial.isa -o factorial-backend")]
    Gen(Generate),
    /// Hold the generated backend against golden bytes, round-trip every instruction, and test every Pat
    #[command(after_help = "Example:\n  isakit verify factorial.isa factorial.golden from-the-rtl-team.csv")]
    Verify(Verify),
    /// Turn lines of assembly into golden lines
    #[command(after_help = "Example:\n  echo 'addi a0, a0, 1' | isakit asm rv32imac")]
    Asm(Asm),
    /// List an ELF file as llvm-objdump does, or disassemble bytes
    #[command(
        after_help = "Examples:\n  isakit disasm factorial.isa a.out\n  echo 00150513 | isakit disasm rv32imac --hex"
    )]
    Disasm(Disasm),
    /// Compile and link C as clang does, with the custom builtins, patterns and mnemonics
    #[command(after_help = CC_HELP)]
    Cc(Cc),
    /// Simulate a static RISC-V executable, or a C file, on the generated decoder and semantics
    #[command(after_help = "Example:\n  isakit run factorial.isa --stats a.out 10")]
    Run(Run),
    /// Write the instructions for LLVM, for stock C compilers, as a reference page or as JSON; needs no rustc
    #[command(after_help = "Example:\n  isakit export factorial.isa --format c-header -o include")]
    Export(Export),
    /// Print the evaluated records of any TableGen file
    #[command(after_help = "Example:\n  isakit records factorial.isa --json")]
    Records(Records),
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Make every warning an error
    #[arg(long, global = true)]
    pub deny_warnings: bool,
    /// How errors, warnings and notes are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// With excerpts from the source
    Human,
    /// One JSON object a line
    Json,
}

#[derive(Args, Clone)]
pub struct Preprocessor {
    /// Look for included files in DIR too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Define NAME for #ifdef
    #[arg(short = 'D', value_name = "NAME")]
    pub defines: Vec<String>,
}

#[derive(Args)]
pub struct Isa {
    /// A .isa file, or a stock target such as rv32imac
    #[arg(value_name = "ISA")]
    pub entry: PathBuf,
    #[command(flatten)]
    pub preprocessor: Preprocessor,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub isa: Isa,
    /// Golden files: llvm-mc's output, MC tests, listings or tables [default: NAME.golden beside NAME.isa]
    pub golden: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub verify: Verify,
    /// The folder of the crate
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Do not build or verify the backend; needs no rustc
    #[arg(long, conflicts_with = "golden")]
    pub no_verify: bool,
    /// Write nothing, and fail if DIR is not up to date
    #[arg(long)]
    pub check: bool,
    /// Depend on the isakit-runtime crate, and carry no copy of it
    #[arg(long)]
    pub runtime_crate: bool,
}

#[derive(Args)]
pub struct Asm {
    #[command(flatten)]
    pub isa: Isa,
    /// The assembly; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
}

#[derive(Args)]
pub struct Disasm {
    #[command(flatten)]
    pub isa: Isa,
    /// An executable, a shared library or an object file; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// FILE is text: bytes such as `0x2b,0x75` or `2b 75`, or words such as `09f5752b`
    #[arg(long)]
    pub hex: bool,
    /// FILE is bare machine code
    #[arg(long, conflicts_with = "hex")]
    pub raw: bool,
    /// How instructions are spelt
    #[arg(short = 'M', value_name = "OPTION", value_delimiter = ',')]
    pub spelling: Vec<Spelling>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Spelling {
    /// Every instruction under its own mnemonic
    NoAliases,
}

#[derive(Args)]
pub struct New {
    /// The folder to make; its last part names the files
    #[arg(value_name = "NAME")]
    pub folder: PathBuf,
}

#[derive(Args)]
pub struct Cc {
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// A .isa file, or a stock target such as rv32imac; all that follows it is clang's arguments
    #[arg(value_names = ["ISA", "ARGS"], required = true, num_args = 1.., trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub isa: Isa,
    /// Let the program read and write the files in DIR, which is its working folder
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// At the end, show the instructions, the speed and a count for each mnemonic
    #[arg(long)]
    pub stats: bool,
    /// Write the same to FILE as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    pub stats_json: Option<PathBuf>,
    /// Show each instruction and what it wrote, on standard error
    #[arg(long)]
    pub trace: bool,
    /// Stop after N instructions, with status 124
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// A static ELF executable, or a C, C++ or assembly file to compile at -O2; all that follows it is its arguments
    #[arg(value_names = ["PROGRAM", "ARGS"], required = true, num_args = 1.., trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub isa: Isa,
    /// What to write; several may be given, with commas between them
    #[arg(long, value_name = "FORMAT", value_delimiter = ',', required = true)]
    pub format: Vec<Format>,
    /// The folder of the files
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Cover the whole target, and not only the custom records
    #[arg(long)]
    pub all: bool,
    /// Write nothing, and fail if DIR is not up to date
    #[arg(long)]
    pub check: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Format {
    /// The TableGen and C++ that add the instructions to LLVM 22
    Llvm,
    /// The builtins for stock GCC and clang, MATCH_ and MASK_ constants, and assembler macros
    CHeader,
    /// One self-contained reference page
    Html,
    /// The checked model
    Json,
}

#[derive(Args)]
pub struct Records {
    /// A TableGen file or a stock target; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// Print JSON, as llvm-tblgen --dump-json does
    #[arg(long)]
    pub json: bool,
    /// Only evaluate, and print nothing
    #[arg(short, long)]
    pub quiet: bool,
}
