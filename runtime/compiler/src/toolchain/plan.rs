//! Asks clang what it would run. It alone knows all its flags, and where each input's output goes.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Job, programs, quoting};
use crate::files::Scratch;
use crate::messages::{Outcome, failure};

/// What stands between the version and the jobs.
const HEADINGS: [&str; 5] = ["Target: ", "Thread model: ", "InstalledDir: ", "Build config: ", "Configuration file: "];

/// What `clang -###` prints.
#[derive(Default)]
pub(crate) struct Plan {
    /// Empty for a query such as `--version`, and if the arguments are at fault.
    pub jobs: Vec<Job>,
    pub major: u32,
    /// The version and the target, which `-v` shows.
    pub banner: String,
    /// Warnings about the arguments.
    pub messages: Vec<u8>,
}

impl Plan {
    /// Its temporary files lie in `scratch`.
    pub fn new(clang: &Path, arguments: &[OsString], scratch: &Scratch) -> Outcome<Self> {
        let mut command = Command::new(clang);
        command.arg("-###").args(shortened(arguments, scratch)?).env("TMPDIR", scratch.folder()).stdin(Stdio::null());
        let output = command.output().map_err(failure("run", clang))?;
        let (mut plan, mut text) = (Self::default(), &output.stderr[..]);
        while let Some(line) = text.split_inclusive(|&byte| byte == b'\n').next() {
            if line.starts_with(b" \"") {
                let mut words = quoting::take_line(&mut text).into_iter();
                plan.jobs.extend(words.next().map(|program| Job::new(program, words)));
                continue;
            }
            text = &text[line.len()..];
            let words = String::from_utf8_lossy(line);
            if programs::major_in(&words).is_some() || HEADINGS.iter().any(|heading| words.starts_with(heading)) {
                plan.banner += &words;
            } else if words.trim() != "(in-process)" {
                plan.messages.extend(line);
            }
        }
        if programs::major_in(&plan.banner).is_none() {
            plan.banner = programs::banner(clang);
        }
        plan.major = programs::accept(clang, &plan.banner)?;
        if !output.status.success() {
            plan.jobs.clear();
        }
        Ok(plan)
    }
}

/// The arguments, in a response file if the system might refuse so many.
pub(super) fn shortened(arguments: &[OsString], scratch: &Scratch) -> Outcome<Vec<OsString>> {
    const LIMIT: usize = 100_000;
    if arguments.iter().map(|argument| argument.len() + 1).sum::<usize>() < LIMIT {
        return Ok(arguments.to_vec());
    }
    let mut argument = OsString::from("@");
    argument.push(scratch.write("arguments", quoting::line(arguments))?);
    Ok(vec![argument])
}
