//! The command line, and its help.

mod board;
mod experiment;
mod overview;
mod tracing;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use isakit_runtime::PrintOptions;

pub use self::board::BoardOptions;
pub use self::experiment::{Compare, Experiment, Suggest};
pub use self::tracing::{TraceFormat, Tracing};

// The tests run every example. They work where `isakit new mac` has been run.
const HELP: &str = "Examples:
  isakit new mac
  isakit verify mac/mac.isa
  isakit run mac/mac.isa mac/main.c";

const CC_HELP: &str = "Among ARGS, beside clang's own:
      --dump-dags <DIR>       Draw each DAG, before and after selection, into DIR
      --machine <NAME>        Link firmware for the board virt or spike; --ram and --uart are as for run
      --no-auto-select        Use custom instructions only for builtins
      --no-select <MNEMONIC>  The same for one instruction
      --pragma-report <FILE>  Write each use of a declared loop pragma, as JSON
      -Rpass=isakit           Say where each custom instruction is selected

Examples:
  isakit cc mac/mac.isa -O2 mac/main.c -o program
  make CC=\"isakit cc mac/mac.isa\" mac/main";

const RUN_HELP: &str = "Examples:
  isakit run mac/mac.isa --stats mac/main.c
  isakit run mac/mac.isa --machine virt mac/main.c
  isakit cc mac/mac.isa mac/main.c -o program && isakit run mac/mac.isa program";

const SUGGEST_HELP: &str = "Another -- among SOURCES starts another program, to find what they share.

Example:
  echo 'volatile int a[9]; int main() { int s = 0; for (int i = 0; i < 999; i++) s += a[i % 8] >> 3; return s; }' > sum.c
  isakit suggest mac/mac.isa --count 1 -o more.isa -- sum.c";

const DISASM_HELP: &str = "Examples:
  echo 00150513 | isakit disasm rv32imac --hex
  isakit cc mac/mac.isa -c mac/main.c && isakit disasm mac/mac.isa main.o";

const COMPLETIONS_HELP: &str = "Examples:
  source <(isakit completions bash)
  isakit completions zsh > _isakit";

#[derive(Parser)]
#[command(name = "isakit", version, about, after_help = HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub messages: Messages,
}

impl Arguments {
    pub fn read() -> Result<Self, clap::Error> {
        Self::from_arg_matches(&overview::grouped(Self::command()).try_get_matches()?)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a folder with a custom instruction, its golden file, a C program and a Makefile
    #[command(after_help = "Example:\n  isakit new mac")]
    New(New),
    /// Find mistakes in the definitions, such as a missing bit or two instructions that overlap
    #[command(
        after_help = "Examples:\n  isakit check mac/mac.isa\n  isakit check - --message-format json < mac/mac.isa"
    )]
    #[command(mut_arg("entry", |it| it.help("A .isa file, or a stock target such as rv32imac; - is standard input")))]
    Check(Isa),
    /// Serve an editor as a language server
    #[command(after_help = "Example:\n  isakit lsp --help")]
    Lsp(Lsp),
    /// Print the evaluated records of any TableGen file
    #[command(after_help = "Example:\n  isakit records mac/mac.isa --json > records.json")]
    Records(Records),
    /// Check encodings and semantics against golden files, and prove the selection patterns
    #[command(after_help = "Example:\n  isakit verify mac/mac.isa mac/mac.golden")]
    Verify(Verify),
    /// Assemble instructions, and print them with their bytes
    #[command(after_help = "Example:\n  echo 'addi a0, a0, 1' | isakit asm rv32imac")]
    Asm(Asm),
    /// Disassemble an ELF file, bare machine code or hex
    #[command(after_help = DISASM_HELP)]
    Disasm(Disasm),
    /// Compile and link C as clang does, with the custom instructions
    #[command(after_help = CC_HELP)]
    Cc(Cc),
    /// Simulate an executable or a C file, as a Linux program or as firmware
    #[command(after_help = RUN_HELP)]
    Run(Run),
    /// Show a program's instructions, cycles and size on each of several instruction sets
    #[command(after_help = "Example:\n  isakit compare mac/mac.isa --core cv32e40p --html page.html -- mac/main.c")]
    Compare(Compare),
    /// Find the instructions that would save a program the most, and write their definitions
    #[command(after_help = SUGGEST_HELP)]
    Suggest(Suggest),
    /// Write Verilog, a self-test, LLVM's sources, a C header, a reference page or JSON
    #[command(after_help = "Example:\n  isakit export mac/mac.isa --format c-header -o include")]
    Export(Export),
    /// Verify the definitions, and write a Rust crate that encodes, decodes and executes them
    #[command(after_help = "Example:\n  isakit gen mac/mac.isa -o mac/backend")]
    Gen(Generate),
    /// Print a script that makes a shell complete commands, options and paths
    #[command(after_help = COMPLETIONS_HELP)]
    Completions(Completions),
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Make every warning an error
    #[arg(long, global = true)]
    pub deny_warnings: bool,
    /// How errors, warnings and notes are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum MessageFormat {
    /// With excerpts from the source
    #[default]
    Human,
    /// One JSON object a line
    Json,
}

#[derive(Args, Clone)]
pub struct Preprocessor {
    /// Look for included files in DIR too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include_dirs: Vec<PathBuf>,
    /// Define NAME for #ifdef
    #[arg(short = 'D', value_name = "NAME", value_hint = ValueHint::Other, value_parser = macro_name)]
    pub defines: Vec<String>,
}

#[derive(Args)]
pub struct Isa {
    /// A .isa file, or a stock target such as rv32imac
    #[arg(value_name = "ISA", value_hint = ValueHint::FilePath)]
    pub entry: PathBuf,
    #[command(flatten)]
    pub preprocessor: Preprocessor,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub isa: Isa,
    /// Golden files: llvm-mc's output, MC tests, listings or tables [default: NAME.golden beside NAME.isa]
    #[arg(value_hint = ValueHint::FilePath)]
    pub golden: Vec<PathBuf>,
    /// Give the solver longer, and try every input of a Pat that has at most 32 bits of them
    #[arg(long)]
    pub thorough: bool,
    /// Write each of the solver's queries to DIR as SMT-LIB
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = output_folder())]
    pub dump_smt: Option<PathBuf>,
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub verify: Verify,
    /// The folder of the crate
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = output_folder())]
    pub output: PathBuf,
    /// Do not build or verify the backend; needs no rustc
    #[arg(long, conflicts_with_all = ["golden", "thorough", "dump_smt"])]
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
    #[arg(default_value = "-", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
}

#[derive(Args)]
pub struct Disasm {
    #[command(flatten)]
    pub isa: Isa,
    /// An executable, a shared library or an object file; - is standard input
    #[arg(default_value = "-", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// FILE is text: bytes such as `0x2b,0x75` or `2b 75`, or words such as `09f5752b`
    #[arg(long)]
    pub hex: bool,
    /// FILE is bare machine code
    #[arg(long, conflicts_with = "hex")]
    pub raw: bool,
    /// How instructions are spelt
    #[arg(short = 'M', value_name = "OPTION", value_delimiter = ',')]
    spelling: Vec<Spelling>,
}

impl Disasm {
    pub fn print_options(&self) -> PrintOptions {
        if self.spelling.contains(&Spelling::NoAliases) { PrintOptions::NO_ALIASES } else { PrintOptions::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Spelling {
    /// Every instruction under its own mnemonic
    NoAliases,
}

#[derive(Args)]
pub struct New {
    /// The folder to make; its last part names the files
    #[arg(value_name = "NAME", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
}

#[derive(Args)]
pub struct Cc {
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// A .isa file, or a stock target such as rv32imac; all that follows it is clang's arguments
    #[arg(value_names = ["ISA", "ARGS"], required = true, num_args = 1.., trailing_var_arg = true)]
    #[arg(value_hint = ValueHint::FilePath)]
    command: Vec<OsString>,
}

impl Cc {
    pub fn isa(&self) -> &Path {
        Path::new(&self.command[0])
    }

    pub fn for_clang(&self) -> &[OsString] {
        &self.command[1..]
    }
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub isa: Isa,
    /// Let the program read and write the files in DIR, which is its working folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub board: BoardOptions,
    /// What a misaligned load or store does
    #[arg(long, value_name = "RULE", default_value = "allow", ignore_case = true)]
    pub misaligned: Misaligned,
    /// Wait for GDB on this port of 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "PORT", value_hint = ValueHint::Other, conflicts_with_all = ["tracing", "compare", "max_steps"])]
    pub gdb: Option<u16>,
    /// At the end, show the instructions, the speed and a count for each mnemonic
    #[arg(long)]
    pub stats: bool,
    /// Write the same to FILE as JSON; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub stats_json: Option<PathBuf>,
    /// Count cycles as this core does: ideal, cv32e40p, picorv32, or a Core of your own
    #[arg(long, value_name = "NAME", value_hint = ValueHint::Other)]
    pub core: Option<String>,
    /// At the end, show the hottest functions and loops, and write every count to FILE in callgrind's format
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub profile: Option<PathBuf>,
    #[command(flatten)]
    pub tracing: Tracing,
    /// Follow a commit log in Spike's format, and stop at the first difference; - is standard input
    #[arg(long, value_name = "LOG", value_hint = ValueHint::FilePath, conflicts_with = "tracing")]
    pub compare: Option<PathBuf>,
    /// Stop after N instructions, with status 124
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    pub max_steps: Option<u64>,
    /// Compile none of the program to the host's code
    #[arg(long)]
    pub interpret: bool,
    /// Compile all code as soon as it has run, to test the compiler
    #[arg(long, hide = true, conflicts_with = "interpret")]
    pub compile_at_once: bool,
    /// A static ELF executable, or a C, C++ or assembly file to compile at -O2; all that follows it is its arguments
    #[arg(value_names = ["PROGRAM", "ARGS"], required = true, num_args = 1.., trailing_var_arg = true)]
    #[arg(value_hint = ValueHint::FilePath)]
    pub command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Misaligned {
    Allow,
    Trap,
}

impl Run {
    pub fn program(&self) -> &Path {
        Path::new(&self.command[0])
    }
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub isa: Isa,
    /// What to write; several may be given, with commas between them
    #[arg(long, value_name = "FORMAT", value_delimiter = ',', required = true)]
    pub format: Vec<Format>,
    /// The folder of the files
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = output_folder())]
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
    /// A decoder and a unit in Verilog, wrappers for PCPI and the CFU bus, and a testbench
    Verilog,
    /// A C program that tries each instruction on a core
    Selftest,
}

#[derive(Args)]
pub struct Records {
    /// A TableGen file or a stock target; - is standard input
    #[arg(default_value = "-", value_hint = ValueHint::FilePath)]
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

#[derive(Args)]
pub struct Lsp {
    #[command(flatten)]
    pub preprocessor: Preprocessor,
    /// Some editors pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    pub shell: Shell,
}

/// `-D WIDE=1` would define no name that `#ifdef` can ask for, and so quietly choose the other branch.
fn macro_name(text: &str) -> Result<String, &'static str> {
    let is_name = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_name { Ok(text.to_owned()) } else { Err("this takes a name alone, for the definitions' #ifdef") }
}

fn output_folder() -> impl TypedValueParser<Value = PathBuf> {
    const REFUSAL: &str = "the files go into a folder, never to standard output; for a folder of that name, write ./-";
    PathBufValueParser::new().try_map(|path| if crate::input::is_stream(&path) { Err(REFUSAL) } else { Ok(path) })
}
