//! Gives clang the generated header, under a name that is the same in every run, so that the objects are too.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use isakit_runtime::Backend;

use super::header;
use crate::files::Scratch;
use crate::messages::{Outcome, failure};
use crate::toolchain::{Job, Kind};

pub(crate) struct HeaderFile(PathBuf);

impl HeaderFile {
    pub const NAME: &str = "/<isakit>/builtins.h";

    /// `None` if there is no builtin.
    pub fn new(backend: Backend, scratch: &Scratch) -> Outcome<Option<Self>> {
        let Some(text) = header::text(backend) else { return Ok(None) };
        let path = scratch.write("builtins.h", &text)?;
        // A precompiled header is checked against this time, so it follows the text.
        let hash = blake3::hash(text.as_bytes());
        let seconds = hash.as_bytes()[..3].iter().fold(1, |number, &byte| number << 8 | u64::from(byte));
        let dated = File::options().write(true).open(&path);
        dated
            .and_then(|it| it.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)))
            .map_err(failure("write", &path))?;
        Ok(Some(Self(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Like clang's own builtins, ours are not declared in the output of `-E`, and are there when that is compiled.
    pub fn include_in(&self, job: Job, scratch: &Scratch) -> Outcome<Job> {
        if matches!(job.language(), "" | "ir") {
            return Ok(job);
        }
        let job = match job.kind() {
            Kind::Preprocess => job.with_first(["-D", header::PREPROCESS, "-imacros", Self::NAME]),
            _ => job.with_first(["-include", Self::NAME]),
        };
        // A precompiled header can hold no remapped file.
        if job.has("-emit-pch") || job.has("-include-pch") {
            let (name, path) = (Self::NAME, self.0.to_string_lossy().replace('\'', "''"));
            let root = format!("{{type: file, name: '{name}', external-contents: '{path}'}}");
            let overlay =
                scratch.write("overlay.yaml", format!("{{version: 0, use-external-names: false, roots: [{root}]}}"))?;
            return Ok(job.with_first([OsString::from("-ivfsoverlay"), overlay.into()]));
        }
        let mut remapping = OsString::from(format!("{};", Self::NAME));
        remapping.push(&self.0);
        Ok(job.with_first(["-remap-file".into(), remapping]))
    }
}
