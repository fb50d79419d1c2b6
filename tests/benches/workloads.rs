//! The C programs that selection is measured on, most of which drive other people's code.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::measure::Bench;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/benches/workloads");

#[derive(Clone, Copy, Debug)]
pub enum Half {
    Tuned,
    /// Nobody reads the code that these compile to, so that their figures stand for programs in general.
    Aside,
}

impl Half {
    pub fn sources(self) -> Vec<PathBuf> {
        let folder = match self {
            Self::Tuned => "tuned",
            Self::Aside => "aside",
        };
        let entries = std::fs::read_dir(Path::new(FOLDER).join(folder)).unwrap();
        let mut sources: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        sources.sort();
        sources
    }
}

/// Downloads the crates whose C the workloads include, and returns the flags that find it.
pub fn include_flags(bench: &Bench) -> Vec<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1"]).current_dir(Path::new(FOLDER).join("sources"));
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let package = |name: &str| packages.iter().find(|package| package["name"] == name).unwrap();

    let (root, crates) = (package("workload-sources"), bench.path("crates"));
    std::fs::create_dir(&crates).unwrap();
    for name in root["dependencies"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()) {
        let manifest = Path::new(package(name)["manifest_path"].as_str().unwrap());
        std::os::unix::fs::symlink(manifest.parent().unwrap(), crates.join(name)).unwrap();
    }
    let inner = root["metadata"]["include"].as_array().unwrap().iter().map(|it| crates.join(it.as_str().unwrap()));
    let folders = [crates.clone()].into_iter().chain(inner).map(|folder| format!("-I{}", folder.display()));
    // After picolibc's headers, so that only xxHash, stb and jsmn come from the host.
    folders.chain(["-idirafter/usr/include".to_owned()]).collect()
}
