//! The runs of clang that a file with pragmas takes, each an edit of clang's own job for it.

use std::ffi::OsString;
use std::path::Path;

use super::macros;
use super::originals::{self, Replacement};
use super::unit::Unit;
use crate::invocation::Invocation;
use crate::ir::{Module, words};
use crate::messages::Outcome;
use crate::toolchain::{Finished, Job, Product};

/// Only errors, a line each, with the physical lines of the marked text.
const FOR_READING: [&str; 9] = [
    "-w",
    "-Wno-fatal-errors",
    "-fno-caret-diagnostics",
    "-fno-diagnostics-use-presumed-location",
    "-fdiagnostics-format",
    "clang",
    "-ferror-limit",
    "0",
    "-fmessage-length=0",
];

const DEBUG_KIND: &str = "-debug-info-kind=";

pub(super) struct Runs<'a> {
    invocation: &'a Invocation<'a>,
    job: &'a Job,
}

/// The job with another of `-cc1`'s actions, and its output on standard output.
fn doing(job: Job, action: &str) -> Job {
    let job = job.making(Product::Ir, "-".as_ref()).without(&["-emit-llvm", "-emit-pch", "-fsyntax-only", "-E"]);
    job.with_first([action])
}

impl<'a> Runs<'a> {
    /// `None` unless the job is on C or C++.
    pub fn new(invocation: &'a Invocation<'a>, job: &'a Job) -> Option<Self> {
        matches!(job.language(), "c" | "c++" | "c-header" | "c++-header" | "cpp-output" | "c++-cpp-output")
            .then_some(Self { invocation, job })
    }

    pub fn is_cxx(&self) -> bool {
        self.job.language().starts_with("c++")
    }

    pub fn is_preprocessed(&self) -> bool {
        self.job.language().ends_with("cpp-output")
    }

    /// Without what shapes the output of the user's own `-E`.
    fn preprocessor(job: Job) -> Job {
        let shaping =
            ["-P", "-C", "-CC", "-dM", "-dI", "-frewrite-includes", "-fminimize-whitespace", "-fuse-line-directives"];
        doing(job.without(&shaping), "-E")
    }

    /// The text is on standard output, with the definitions of its macros, even after an error.
    pub fn preprocess(&self, copies: &[Replacement]) -> Outcome<Finished> {
        self.invocation
            .runner
            .run(&self.on_copies(Self::preprocessor(self.job.clone().again()).with(["-dD", "-w"]), copies)?)
    }

    /// The text of `unit` again, with the echoes of `push_macro` and `pop_macro`, if its files have any.
    pub fn with_echoes(&self, unit: &Unit<'_>) -> Outcome<Option<Vec<u8>>> {
        let copies = if self.is_preprocessed() { Vec::new() } else { originals::echoing(self.job, unit) };
        if copies.is_empty() {
            return Ok(None);
        }
        self.invocation.runner.expect(1);
        Ok(Some(self.preprocess(&copies)?.output.stdout))
    }

    /// The job on a text that has its headers and macros in it already.
    fn on_text(&self, path: &Path) -> Job {
        let inputs = ["-main-file-name", "-x", "-D", "-U", "-include", "-imacros", "-include-pch", "-remap-file"];
        let language = if self.is_cxx() { "c++-cpp-output" } else { "cpp-output" };
        let job = self.job.clone().again().without_pairs(&inputs).with(["-x", language]).reading(path);
        // Only if the main file is this `.i` does debug information take its name from the first line marker.
        job.with(["-main-file-name".as_ref(), path.file_name().unwrap_or_default()])
    }

    pub fn expand_macros(&self, unit: &mut Unit<'_>) -> Outcome {
        let Some(text) = macros::replay(unit) else { return Ok(()) };
        let job = self.on_text(&self.invocation.scratch.write("arguments", text)?);
        let job = job.without_pairs(&["-x"]).with(["-x", if self.is_cxx() { "c++" } else { "c" }]);
        let mut finished =
            self.invocation.runner.run(&Self::preprocessor(job).with(["-w", "-fno-caret-diagnostics"]))?;
        macros::substitute(unit, &std::mem::take(&mut finished.output.stdout));
        finished.report()
    }

    /// The debug information that the user asked for, as IR calls it, if that leaves out the variables.
    fn lesser_debug_kind(&self) -> Option<&'static str> {
        match self.job.joined(DEBUG_KIND) {
            None => Some("NoDebug"),
            Some("line-tables-only") => Some("LineTablesOnly"),
            Some("line-directives-only") => Some("DebugDirectivesOnly"),
            Some(_) => None,
        }
    }

    /// The names of blocks tell the parts of a loop, and debug information the names of variables.
    fn generating(&self, path: &Path) -> Job {
        let job =
            doing(self.on_text(path), "-emit-llvm").without(&["-discard-value-names"]).with(["-disable-llvm-passes"]);
        // Any lesser kind leaves out the members of some classes.
        let is_too_little = self.lesser_debug_kind().is_some() || self.is_cxx();
        job.with(is_too_little.then(|| format!("{DEBUG_KIND}standalone")))
    }

    /// The IR, or else clang's errors.
    pub fn compile_marked(&self, path: &Path) -> Outcome<Result<Module, String>> {
        let dressing = ["-fcolor-diagnostics", "-fno-show-source-location", "-fdiagnostics-absolute-paths"];
        let finished = self.invocation.runner.run(&self.generating(path).without(&dressing).with(FOR_READING))?;
        Ok(match finished.succeeded() {
            true => Ok(Module::parse(&String::from_utf8_lossy(&finished.output.stdout))),
            false => Err(String::from_utf8_lossy(&finished.output.stderr).into_owned()),
        })
    }

    /// Prints the errors of [`Self::compile_marked`], at the user's lines.
    pub fn explain_marked(&self, path: &Path) -> Outcome {
        self.invocation.run(&self.generating(path).with(["-w"]).writing(&self.invocation.scratch.path("unused.ll")))
    }

    /// Leaves no more debug information than the user asked for.
    pub fn trim_debug_information(&self, module: &mut Module) {
        let Some(kind) = self.lesser_debug_kind() else { return };
        for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
            block.instructions.retain(|instruction| !instruction.is_debug_record());
        }
        for line in &mut module.lines {
            let Some((start, fields)) = line.split_once("= distinct !DICompileUnit(").filter(|_| line.starts_with('!'))
            else {
                continue;
            };
            let is_list = |field: &&str| {
                ["enums:", "retainedTypes:", "globals:", "imports:"].iter().any(|it| field.starts_with(it))
            };
            let fields = words::items(fields.strip_suffix(')').unwrap_or(fields)).filter(|field| !is_list(field));
            let fields = fields
                .collect::<Vec<_>>()
                .join(", ")
                .replace("emissionKind: FullDebug", &format!("emissionKind: {kind}"));
            *line = format!("{start}= distinct !DICompileUnit({fields})");
        }
    }

    /// Prints clang's messages on the user's files, and writes the rule for Make.
    pub fn diagnose_copies(&self, copies: &[Replacement]) -> Outcome {
        self.invocation.run(&self.on_copies(doing(self.job.clone(), "-fsyntax-only"), copies)?)
    }

    fn on_copies(&self, mut job: Job, copies: &[Replacement]) -> Outcome<Job> {
        for Replacement { name, text } in copies {
            let path = self.invocation.scratch.write("copy", text)?;
            if job.stdin.is_some() && *name == job.name() {
                job.stdin = Some(path);
            } else {
                let mut remapping = OsString::from(format!("{name};"));
                remapping.push(path);
                job = job.with(["-remap-file".into(), remapping]);
            }
        }
        Ok(job)
    }

    /// Prints clang's messages where no copies can be made. The preprocessor's messages come first.
    pub fn diagnose_marked(&self, path: &Path) -> Outcome {
        self.invocation
            .run(&Self::preprocessor(self.job.clone()).writing(&self.invocation.scratch.path("unused.i")))?;
        // clang holds these back in a macro, and can no longer see one.
        let quiet = [
            "gnu-line-marker",
            "parentheses-equality",
            "self-assign",
            "constant-logical-operand",
            "misleading-indentation",
        ];
        self.invocation.run(&doing(self.on_text(path), "-fsyntax-only").with(quiet.map(|name| format!("-Wno-{name}"))))
    }
}
