//! A folder to write inputs in, and the commands that run there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A file or folder in `defs/`.
pub fn defs(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("defs").join(path)
}

/// Standard output of a command that must succeed.
#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(status.success(), "{command:?}: {status}\n{}", stderr.lines().take(60).collect::<Vec<_>>().join("\n"));
    String::from_utf8(stdout).unwrap()
}

/// Standard error of a command that must find its input wrong.
#[track_caller]
pub fn complaints(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(1), "{command:?}\n{stderr}");
    stderr
}

pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0);
        command
    }

    /// The tests share one cache, so that each backend is built once.
    pub fn isakit(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_isakit"));
        command.args(args).env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }
}
