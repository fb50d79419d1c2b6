//! `--compare`: opens a commit log, and runs the program in step with it.

use std::fs::{File, Metadata};
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use isakit_dsl::Diagnostic;
use isakit_simulator::{Simulator, Status};

use crate::findings;
use crate::input::{is_stream, name_of};
use crate::session::{Outcome, Session, Stop};
use crate::wording::io_error;

pub struct Log {
    name: String,
    file: File,
}

impl Log {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let (name, file) = (name_of(path), if is_stream(path) { standard_input() } else { File::open(path) });
        Ok(Self { file: file.map_err(|cause| io_error("read", name.as_ref(), &cause))?, name })
    }

    /// It may be so by another name, such as `/dev/stdin`.
    pub fn is_standard_input(&self) -> bool {
        let identity = |file: &File| file.metadata().ok().map(|it: Metadata| (it.dev(), it.ino()));
        standard_input().is_ok_and(|input| identity(&input) == identity(&self.file))
    }

    pub fn compare(self, session: &mut Session, simulator: &mut Simulator, budget: u64) -> Outcome<Status> {
        // PowerShell redirects to UTF-16.
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(self.file);
        match simulator.follow_commits(budget, BufReader::new(decoded)) {
            Ok(agreement) => {
                session.report(findings::agreement(&self.name, &agreement));
                Ok(agreement.status)
            }
            Err(failure) => {
                let reports = findings::disagreement(&mut session.sources, &self.name, simulator, failure);
                session.report_all(reports);
                Err(Stop::Reported)
            }
        }
    }
}

fn standard_input() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}
