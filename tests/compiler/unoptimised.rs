//! A rustc that does not optimise. An optimised backend takes three times as long to build, which short programs never
//! win back. The tests of the simulator and of the command line use the real one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// What to set `RUSTC` to.
pub static RUSTC: LazyLock<PathBuf> = LazyLock::new(|| {
    // The cache tells compilers apart by their files, so the script must change with the toolchain, and only then.
    let version = String::from_utf8(Command::new("rustc").arg("--version").output().unwrap().stdout).unwrap();
    let script = format!("#!/bin/sh\n# {version}exec rustc \"$@\" -Copt-level=0 -Cdebug-assertions=off\n");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unoptimised-rustc");
    if fs::read_to_string(&path).ok().as_ref() != Some(&script) {
        // Another test program may be reading it.
        let draft = path.with_extension(env!("CARGO_CRATE_NAME"));
        fs::write(&draft, script).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
        fs::rename(draft, &path).unwrap();
    }
    path
});
