//! A rustc that does not optimise. An optimised backend takes three times as long to build, which short programs never
//! win back. The tests of the simulator and of the cache use the real one.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// What to set `RUSTC` to. It is one file for all test programs, so that they share their backends.
pub static RUSTC: LazyLock<PathBuf> = LazyLock::new(|| {
    // The cache tells compilers apart by their files, so the script must change with the toolchain, and only then.
    let version = Command::new("rustc").arg("--version").output().unwrap().stdout;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let path = folder.join(format!("rustc-{}", &blake3::hash(&version).to_hex()[..8]));
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempfile_in(folder).unwrap();
    draft.write_all(b"#!/bin/sh\nexec rustc \"$@\" -Copt-level=0 -Cdebug-assertions=off\n").unwrap();
    // Another program may have come first.
    assert!(draft.into_temp_path().persist_noclobber(&path).is_ok() || path.exists());
    path
});
