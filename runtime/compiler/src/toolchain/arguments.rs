//! The few of clang's arguments that isakit must know of, and its own. clang reads all the rest.

use std::ffi::OsString;
use std::path::PathBuf;

use isakit_mc::board::{Board, BoardError, Machine, parse_address};

use crate::messages::{Outcome, error, failure};
use crate::toolchain::quoting::{after, take_line};

/// What follows one of these is meant for another tool, or is a name.
const TAKE_A_VALUE: [&str; 10] =
    ["-o", "-MF", "-MT", "-MQ", "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-mllvm", "-include"];

/// The start of each flag that cannot work, and why.
const REFUSED: [(&str, &str); 9] = [
    ("-flto", "the linker would generate the code, and it knows no custom instruction"),
    ("-fthinlto", "the linker would generate the code, and it knows no custom instruction"),
    ("-fembed-bitcode", "no other tool could compile the embedded builtins"),
    ("-gsplit-dwarf", "the object file is assembled in a step of its own"),
    ("-fno-integrated-as", "custom instructions are encoded for clang's own assembler"),
    ("-no-integrated-as", "custom instructions are encoded for clang's own assembler"),
    ("-mbig-endian", "the target is little-endian"),
    ("-MJ", "clang only plans the commands, and so records none"),
    ("-gen-cdb-fragment-path", "clang only plans the commands, and so records none"),
];

const MAX_RESPONSE_DEPTH: u32 = 32;

#[derive(Clone, Default)]
pub(crate) struct Arguments {
    /// With response files read, and without isakit's own.
    pub clang: Vec<OsString>,
    pub no_auto_select: bool,
    /// The mnemonics that plain code is not to reach.
    pub unselected: Vec<String>,
    /// Where the products of clang's steps are kept. Only `suggest` gives it.
    pub kept_steps: Option<PathBuf>,
    pub scans_modules: bool,
    pub remarks: bool,
    pub missed_remarks: bool,
    pub dump_dags: Option<PathBuf>,
    pub pragma_report: Option<PathBuf>,
    pub board: Option<Board>,
    pub triple: Option<String>,
    pub march: Option<String>,
    pub has_cpu: bool,
    pub sysroot: Option<PathBuf>,
    pub has_linker: bool,
    pub no_library_headers: bool,
    pub no_start_files: bool,
    pub no_libc: bool,
    pub no_default_libraries: bool,
    pub verbose: bool,
    /// `-###`.
    pub dry_run: bool,
}

impl Arguments {
    pub fn parse(given: impl IntoIterator<Item = OsString>) -> Outcome<Self> {
        let mut words = Vec::new();
        given.into_iter().try_for_each(|word| expand(word, 0, &mut words))?;
        let (mut arguments, mut words, mut refused) = (Self::default(), words.into_iter(), Vec::new());
        let (mut machine, mut ram, mut uart) = (None, Vec::new(), None);
        while let Some(word) = words.next() {
            let flag = word.to_string_lossy().into_owned();
            if flag == "--no-auto-select" {
                arguments.no_auto_select = true;
            } else if let Some(mnemonic) = value("--no-select", &word, &mut words)? {
                arguments.unselected.push(mnemonic.to_string_lossy().into_owned());
            } else if let Some(folder) = value("--isakit-keep-steps", &word, &mut words)? {
                arguments.kept_steps = Some(folder.into());
            } else if flag == "--scan-modules" {
                arguments.scans_modules = true;
            } else if let Some(folder) = value("--dump-dags", &word, &mut words)? {
                arguments.dump_dags = Some(folder.into());
            } else if let Some(file) = value("--pragma-report", &word, &mut words)? {
                arguments.pragma_report = Some(file.into());
            } else if let Some(text) = value("--machine", &word, &mut words)? {
                machine = Some(parsed("--machine", &text, str::parse)?);
            } else if let Some(text) = value("--ram", &word, &mut words)? {
                ram.push(parsed("--ram", &text, str::parse)?);
            } else if let Some(text) = value("--uart", &word, &mut words)? {
                uart = Some(parsed("--uart", &text, parse_address)?);
            } else if let Some(folder) = value("--sysroot", &word, &mut words)? {
                arguments.clang.extend(["--sysroot".into(), folder.clone()]);
                arguments.sysroot = Some(folder.into());
            } else if let Some(triple) = value(if flag == "-target" { &flag } else { "--target" }, &word, &mut words)? {
                arguments.triple = Some(triple.to_string_lossy().into_owned());
            } else {
                refused.retain(|(earlier, _): &(String, _)| !undoes(&flag, earlier));
                refused
                    .extend(REFUSED.iter().find(|(start, _)| flag.starts_with(start)).map(|it| (flag.clone(), it.1)));
                arguments.note(&flag);
                arguments.clang.push(word);
                arguments.clang.extend(TAKE_A_VALUE.contains(&&*flag).then(|| words.next()).flatten());
            }
        }
        let board = machine.or((!ram.is_empty() || uart.is_some()).then_some(Machine::Virt)).map(Board::new);
        arguments.board =
            board.map(|board| uart.into_iter().fold(ram.into_iter().fold(board, Board::with_ram), Board::with_uart));
        match refused.first() {
            Some((flag, why)) => Err(error(format!("'{flag}' cannot be used: {why}"))),
            None => Ok(arguments),
        }
    }

    fn note(&mut self, flag: &str) {
        let is_ours = |regex| regex_lite::Regex::new(regex).is_ok_and(|it| it.is_match("isakit"));
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-march", march) => self.march = Some(march.to_owned()),
            ("-mcpu", _) => self.has_cpu = true,
            ("-Rpass", regex) => self.remarks = is_ours(regex),
            ("-Rpass-missed", regex) => self.missed_remarks = is_ours(regex),
            ("-Rno-pass-missed", _) => self.missed_remarks = false,
            ("-Rno-pass", _) => self.remarks = false,
            ("-fuse-ld" | "--ld-path", _) => self.has_linker = true,
            ("-nostdinc" | "-nostdlibinc", _) => self.no_library_headers = true,
            ("-nostdlib" | "-r" | "-shared", _) => (self.no_start_files, self.no_default_libraries) = (true, true),
            ("-nostartfiles", _) => self.no_start_files = true,
            ("-nodefaultlibs", _) => self.no_default_libraries = true,
            ("-nolibc", _) => self.no_libc = true,
            ("-v" | "--verbose", _) => self.verbose = true,
            ("-###", _) => self.dry_run = true,
            _ => {}
        }
    }
}

/// Whether `flag` is the opposite of `earlier`, as `-fno-lto` is of `-flto=thin`.
fn undoes(flag: &str, earlier: &str) -> bool {
    let earlier = earlier.split('=').next().unwrap_or(earlier);
    flag != earlier && flag.replacen("no-", "", 1) == earlier.replacen("no-", "", 1)
}

/// The value of `NAME=VALUE` or `NAME VALUE`.
fn value(name: &str, word: &OsString, rest: &mut impl Iterator<Item = OsString>) -> Outcome<Option<OsString>> {
    if word != name {
        return Ok(after(word, &format!("{name}=")));
    }
    rest.next().map(Some).ok_or_else(|| error(format!("argument to '{name}' is missing")))
}

fn parsed<T>(name: &str, text: &OsString, parse: fn(&str) -> Result<T, BoardError>) -> Outcome<T> {
    let text = text.to_string_lossy();
    parse(&text).map_err(|why| error(format!("invalid value '{text}' in '{name}': {why}")))
}

/// As for clang, an `@` that names no file is an ordinary argument.
fn expand(word: OsString, depth: u32, words: &mut Vec<OsString>) -> Outcome {
    let Some(path) = after(&word, "@").map(PathBuf::from).filter(|path| path.exists()) else {
        words.push(word);
        return Ok(());
    };
    if depth == MAX_RESPONSE_DEPTH {
        return Err(error(format!("the response file '{}' includes itself", path.display())));
    }
    let content = std::fs::read(&path).map_err(failure("read", &path))?;
    let mut text = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&content);
    while !text.is_empty() {
        take_line(&mut text).into_iter().try_for_each(|word| expand(word, depth + 1, words))?;
    }
    Ok(())
}
