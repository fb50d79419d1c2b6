//! One command of clang's plan, and the edits that turn it into a step of ours.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{Features, quoting};

/// What `clang -cc1` makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Product {
    Object,
    Assembly,
    Ir,
    Bitcode,
}

impl Product {
    const ALL: [Self; 4] = [Self::Object, Self::Assembly, Self::Ir, Self::Bitcode];

    fn flag(self) -> &'static str {
        ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Compile(Product),
    Preprocess,
    /// The front end with no code to generate, as for `-fsyntax-only`.
    Parse,
    Assemble,
    Link,
}

/// The flags of `-cc1` that `-cc1as` takes too, with a value after them, and joined or with none.
const ASSEMBLER_PAIRS: [&str; 6] =
    ["-triple", "-target-cpu", "-target-feature", "-target-abi", "-mrelocation-model", "-I"];
const ASSEMBLER_FLAGS: [&str; 10] = [
    "-dwarf-version=",
    "-gdwarf64",
    "--compress-debug-sections",
    "-fdebug-compilation-dir=",
    "-fdebug-prefix-map=",
    "-mrelax-all",
    "-mnoexecstack",
    "-massembler-",
    "-msave-temp-labels",
    "--crel",
];

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub program: PathBuf,
    /// For clang, the input is the last.
    pub arguments: Vec<OsString>,
    /// A copy of an input that could be read only once.
    pub stdin: Option<PathBuf>,
}

impl Job {
    pub fn new(program: impl Into<PathBuf>, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { program: program.into(), arguments: arguments.into_iter().map(Into::into).collect(), stdin: None }
    }

    pub fn kind(&self) -> Kind {
        match self.arguments.first().and_then(|first| first.to_str()) {
            Some("-cc1as") => Kind::Assemble,
            Some("-cc1") => match Product::ALL.into_iter().find(|product| self.has(product.flag())) {
                Some(product) => Kind::Compile(product),
                None if self.has("-E") || self.has("-Eonly") => Kind::Preprocess,
                None => Kind::Parse,
            },
            _ => Kind::Link,
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| argument == flag)
    }

    /// What follows `start` in the last argument that begins with it.
    pub fn joined(&self, start: &str) -> Option<&str> {
        self.arguments.iter().rev().find_map(|argument| argument.to_str()?.strip_prefix(start))
    }

    /// The argument after each `flag`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a OsStr> {
        self.arguments.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    pub fn input(&self) -> &Path {
        Path::new(self.arguments.last().map_or(OsStr::new(""), |last| last))
    }

    /// The input, as messages name it.
    pub fn name(&self) -> String {
        if self.input() == Path::new("-") { "<stdin>".to_owned() } else { self.input().display().to_string() }
    }

    /// Where the input's bytes can be read.
    pub fn source(&self) -> &Path {
        self.stdin.as_deref().unwrap_or(self.input())
    }

    pub fn output(&self) -> &Path {
        Path::new(self.values("-o").last().unwrap_or(OsStr::new("-")))
    }

    /// As `-x` has it.
    pub fn language(&self) -> &str {
        self.values("-x").last().and_then(OsStr::to_str).unwrap_or("")
    }

    pub fn is_optimised(&self) -> bool {
        self.joined("-O").is_some_and(|level| level != "0")
    }

    pub fn features(&self) -> Features {
        Features::new(self.values("-target-feature").filter_map(OsStr::to_str))
    }

    /// Adds flags before all others.
    pub fn with_first(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.splice(1..1, flags.into_iter().map(Into::into));
        self
    }

    /// Adds flags that override the others.
    pub fn with(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let input = self.arguments.len() - 1;
        self.arguments.splice(input..input, flags.into_iter().map(Into::into));
        self
    }

    pub fn without(mut self, flags: &[&str]) -> Self {
        // A feature that is off looks like a flag, as `-v` does.
        let mut is_feature = false;
        self.arguments.retain(|argument| {
            std::mem::replace(&mut is_feature, argument == "-target-feature") || !flags.iter().any(|it| argument == it)
        });
        self
    }

    /// Drops these flags, each with the value after it.
    pub fn without_pairs(mut self, flags: &[&str]) -> Self {
        while let Some(at) = self.arguments.windows(2).position(|pair| flags.iter().any(|flag| pair[0] == *flag)) {
            self.arguments.drain(at..at + 2);
        }
        self
    }

    /// For a second run on the same source: without what reports on the front end.
    pub fn again(self) -> Self {
        self.without_files().without(&["-v", "-H", "--show-includes"]).without_pairs(&["-header-include-file"])
    }

    /// Without the files that the front end writes beside its product.
    pub fn without_files(self) -> Self {
        let job = self.without(&["-MP", "-sys-header-deps"]);
        job.without_pairs(&["-dependency-file", "-MT", "-serialize-diagnostic-file"])
    }

    pub fn reading(mut self, input: &Path) -> Self {
        self.arguments.pop();
        self.arguments.push(input.into());
        Self { stdin: None, ..self }
    }

    /// The same options on a file of IR, in which values may have names.
    pub fn reading_ir(self, input: &Path) -> Self {
        let job = self.again().without(&["-discard-value-names"]).without_pairs(&["-x", "-remap-file"]);
        job.with(["-x", "ir"]).reading(input)
    }

    pub fn writing(self, output: &Path) -> Self {
        self.without_pairs(&["-o"]).with([OsStr::new("-o"), output.as_os_str()])
    }

    pub fn making(self, product: Product, output: &Path) -> Self {
        let job = self.without(&Product::ALL.map(Product::flag)).without(&["-emit-llvm-uselists"]);
        job.with_first([product.flag()]).writing(output)
    }

    /// The job that assembles what this compilation would write with `-S`. It has yet to be given its input.
    pub fn assembler(&self) -> Self {
        let mut arguments: Vec<OsString> = ["-cc1as", "-filetype", "obj"].map(Into::into).into();
        for flag in ASSEMBLER_PAIRS {
            arguments.extend(self.values(flag).flat_map(|value| [flag.into(), value.to_owned()]));
        }
        let is_shared = |it: &&OsString| ASSEMBLER_FLAGS.iter().any(|flag| quoting::after(it, flag).is_some());
        arguments.extend(self.arguments.iter().filter(is_shared).cloned());
        arguments.extend(["-o".into(), self.output().into(), "-".into()]);
        Self::new(&self.program, arguments)
    }

    /// As `-v` shows it.
    pub fn line(&self) -> Vec<u8> {
        quoting::line([self.program.as_os_str()].into_iter().chain(self.arguments.iter().map(|it| &**it)))
    }
}
