//! A sandbox with the folder that `isakit new mac` writes.

use std::path::Path;
use std::process::Command;
use std::sync::Once;

use crate::sandbox::{ISAKIT, Sandbox};

impl Sandbox {
    pub fn with_starter() -> Self {
        let sandbox = Self::new();
        sandbox.isakit(&["new", "mac"]).passed();
        sandbox
    }

    /// With `mac/main.c` compiled to `program`. The first caller builds the optimised backend, which serves them all.
    pub fn with_program() -> Self {
        static BUILT: Once = Once::new();
        let sandbox = Self::with_starter();
        BUILT.call_once(|| drop(sandbox.isakit(&["run", "mac/mac.isa", "mac/main.c"]).passed()));
        sandbox.isakit(&["cc", "mac/mac.isa", "mac/main.c", "-o", "program"]).passed();
        sandbox
    }

    /// A line for bash, with `isakit` on the `PATH`.
    pub fn shell(&self, line: &str) -> Command {
        let path = format!("{}:{}", Path::new(ISAKIT).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = self.command("bash", &["-e", "-o", "pipefail", "-c", line]);
        command.env("PATH", path);
        command
    }
}
