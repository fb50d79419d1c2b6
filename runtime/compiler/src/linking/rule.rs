//! The rule for Make that the linker writes under `--dependency-file`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::files;
use crate::messages::Outcome;
use crate::toolchain::Job;
use crate::toolchain::quoting::after;

/// Takes the files in `scratch` out of the rule. They will be gone, and a build tool would link again each time.
pub(super) fn forget_temporaries(job: &Job, scratch: &Path) -> Outcome {
    let Some(path) = destination(job).filter(|path| path.is_file()) else { return Ok(()) };
    // The linker escapes the path, but nothing in the folder's own name.
    let name = scratch.file_name().unwrap_or_default().as_encoded_bytes();
    let (rule, mut kept) = (files::read(&path)?, Vec::new());
    for line in rule.split_inclusive(|&byte| byte == b'\n') {
        if !line.windows(name.len()).any(|window| window == name) {
            kept.extend(line);
        } else if kept.ends_with(b" \\\n") && !line.ends_with(b" \\\n") {
            kept.splice(kept.len() - 3.., *b"\n");
        }
    }
    files::write(&path, &kept)
}

fn destination(job: &Job) -> Option<PathBuf> {
    let of = |flag: &str| {
        let joined = job.arguments.iter().rev().find_map(|it| after(it, &format!("{flag}=")));
        joined.or_else(|| job.values(flag).last().map(OsString::from))
    };
    of("--dependency-file").or_else(|| of("-dependency-file")).map(PathBuf::from)
}
