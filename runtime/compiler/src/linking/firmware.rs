//! Tells firmware from a program for Linux: it has both a linker script and an entry of its own.

use std::ffi::OsString;
use std::path::Path;

use super::start_up;
use crate::invocation::Invocation;
use crate::messages::{Diagnostic, Outcome, Severity};
use crate::toolchain::Job;

/// Gives firmware Linux's system calls all the same.
pub(super) const LINUX: &str = "-lisakit-linux";

/// What picolibc may ask of the system below it.
const NEEDS: &str = "__heap_start __heap_end _exit close fstat getentropy getpid gettimeofday kill lseek open read \
                     sigprocmask stat times unlink write";

pub(super) fn has_script(job: &Job) -> bool {
    let is_script = |argument: &OsString| {
        let text = argument.to_string_lossy();
        match text.split('=').next().unwrap_or_default() {
            "-Ttext" | "-Tdata" | "-Tbss" | "-Ttext-segment" | "-Trodata-segment" | "-Tldata-segment" => false,
            "--script" | "-script" | "--default-script" | "-dT" => true,
            flag if flag.starts_with('-') => flag.starts_with("-T"),
            _ => Path::new(argument).extension().is_some_and(|it| it == "ld" || it == "lds"),
        }
    };
    job.arguments.iter().any(is_script)
}

/// Whether the link starts at our `_start`. An object, an archive or the script may have another entry, so a trial link tells.
pub(super) fn takes_our_start(invocation: &Invocation<'_>, hosted: &Job) -> Outcome<bool> {
    let mut trial = hosted.clone();
    trial.arguments.extend(["--trace-symbol=_start".into(), "-o".into(), invocation.scratch.path("trial").into()]);
    let output = invocation.runner.run(&trial)?.output;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let mut definers = printed.lines().filter_map(|line| line.strip_suffix(": definition of _start")).peekable();
    let ours = start_up::path(invocation, start_up::START);
    Ok(definers.peek().is_some() && definers.all(|file| file.contains(&*ours.to_string_lossy())))
}

/// A note for lld's `messages`, if they are about a script, which GNU's linker may read.
pub(super) fn other_linker(job: &Job, messages: &str) -> Option<Diagnostic> {
    let is_lld = job.program.file_name().is_some_and(|name| name.to_string_lossy().contains("lld"));
    let points_into_script = messages.lines().any(|line| line.starts_with(">>>") && line.ends_with('^'));
    let message = "if the script is for GNU's linker, as picolibc's is, add '--ld-path=riscv64-unknown-elf-ld'";
    (is_lld && points_into_script).then(|| Diagnostic::new(Severity::Note, None, message))
}

/// A note for the linker's `messages`, if they miss something that an operating system gives.
pub(super) fn explanation(messages: &str) -> Option<Diagnostic> {
    let is_undefined = |name: &&str| {
        let ends = [format!("undefined symbol: {name}"), format!("undefined reference to `{name}'")];
        messages.lines().any(|line| ends.iter().any(|end| line.ends_with(end)))
    };
    let missing: Vec<String> = NEEDS.split_whitespace().filter(is_undefined).map(|name| format!("'{name}'")).collect();
    let message = format!(
        "firmware, which has a linker script and an entry of its own, gets no Linux system calls: define {}, or add '--machine virt' or '{LINUX}'",
        missing.join(", ")
    );
    (!missing.is_empty()).then(|| Diagnostic::new(Severity::Note, None, message))
}
