//! What the tests of building a backend share.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::sandbox::{ISAKIT, Run, Sandbox, TOY};

/// A sandbox with a cache of its own, and a rustc that counts its runs.
pub struct Bench(pub Sandbox);

impl Bench {
    pub fn new() -> Self {
        let bench = Self(Sandbox::with_toy());
        bench.0.write("a.s", "put r1, #5\n");
        bench.0.write("runs", "");
        bench.rustc("");
        bench
    }

    /// `first` is shell code that runs before the real rustc, with the sandbox in `$here`.
    pub fn rustc(&self, first: &str) {
        let real = std::env::var("RUSTC").unwrap_or("rustc".to_owned());
        let script =
            format!("#!/bin/sh\nhere=$(dirname \"$0\")\necho >> \"$here/runs\"\n{first}\nexec '{real}' \"$@\"\n");
        self.0.write("script", script);
        // A program that this process has had open for writing may be "busy" in a child that another test has forked.
        self.0.tool("install", &["-m755", "script", "counting-rustc"]);
    }

    pub fn runs(&self) -> usize {
        self.0.read("runs").len()
    }

    pub fn command(&self, options: &[&str]) -> Command {
        self.through(&["env"], options)
    }

    /// The same under a program that runs its last arguments.
    pub fn through(&self, runner: &[&str], options: &[&str]) -> Command {
        let mut command =
            self.0.command(runner[0], &[&runner[1..], &[ISAKIT, "asm", "toy.isa", "a.s"], options].concat());
        command.env("ISAKIT_CACHE_DIR", "cache").env("RUSTC", self.0.path("counting-rustc"));
        command
    }

    /// Assembles `put r1, #5`, which must have this opcode.
    #[track_caller]
    pub fn expect(&self, opcode: u8, options: &[&str]) -> Run {
        Run::of(&mut self.command(options)).passed().prints(&format!("[{opcode:#x}1,0x05]"))
    }

    pub fn set_opcode(&self, opcode: &str) {
        self.0.write("toy.isa", TOY.replace("{0b0001, rd, imm}", &format!("{{{opcode}, rd, imm}}")));
    }

    pub fn entries(&self, extension: &str) -> Vec<PathBuf> {
        let all = fs::read_dir(self.0.path("cache/isakit-backends")).unwrap().map(|entry| entry.unwrap().path());
        all.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
    }
}

/// Runs its arguments with a limit on the size of files, which makes writes fail as a full disk does.
pub const CRAMPED: [&str; 4] = ["sh", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh"];
