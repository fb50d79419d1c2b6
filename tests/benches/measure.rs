//! Runs commands, and compares what they cost.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    /// The peak resident set, in bytes.
    pub memory: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ms, {:.0} MB", self.time.as_secs_f64() * 1e3, self.memory as f64 / 1e6)
    }
}

/// Runs a command that must succeed, and drops its output.
pub fn cost(command: &mut Command) -> Cost {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let usage =
        child.unwrap_or_else(|error| panic!("{command:?}: {error}; run `tests/run --install`")).wait4().unwrap();
    assert!(usage.status.success(), "{command:?} failed");
    Cost { time: start.elapsed(), memory: usage.rusage.maxrss }
}

/// Runs the two in turn, and prints the median of each and their ratio.
pub fn compare(rounds: usize, names: [&str; 2], mut ours: impl FnMut() -> Cost, mut peer: impl FnMut() -> Cost) {
    let (ours, peer): (Vec<_>, Vec<_>) = (0..rounds).map(|_| (ours(), peer())).unzip();
    let [ours, peer] = [ours, peer].map(|mut costs| {
        costs.sort_by_key(|cost| cost.time);
        costs[rounds / 2]
    });
    println!("  {}: {ours}\n  {}: {peer}", names[0], names[1]);
    println!(
        "  ratio: {:.2} in time, {:.2} in memory",
        ours.time.div_duration_f64(peer.time),
        ours.memory as f64 / peer.memory as f64
    );
}

/// A folder to work in, with a cache of its own that starts empty.
pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).env("ISAKIT_CACHE_DIR", self.path("cache")).args(arguments);
        command
    }

    pub fn isakit(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_isakit"), arguments)
    }
}
