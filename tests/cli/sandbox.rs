//! A scratch folder to run `isakit` in, and the definitions that the tests share.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const ISAKIT: &str = env!("CARGO_BIN_EXE_isakit");
pub const FACTORIAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/factorial/factorial.isa");

/// Small, so that it builds quickly, and unlike RISC-V in byte order, comments and immediates. `put r1, #5` is 0x1105.
pub const TOY: &str = r##"include "isakit/core.isa"

def Toy : Target<16, 2> {
  let BigEndian = true;
  let CommentString = ";";
  let Length = [{ if Parcel[15:12] == 0b1111 { 4 } else { 2 } }];
}
foreach i = 0...15 in
  def R#i : Register<"r"#i> { let HWEncoding = i; }
def Reg : RegisterClass<"Toy", [i16], 16, (sequence "R%u", 0, 15)>;
def byte : ImmediateOperand<8, false>;
def near : ImmediateOperand<4, true> { let PCRel = true; let Shift = 1; }
def far : ImmediateOperand<16, true> { let PCRel = true; }

class Op<dag outputs, dag inputs, string asm> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = asm;
}
def PUT : Op<(outs Reg:$rd), (ins byte:$imm), "put\t$rd, #$imm"> {
  bits<4> rd;
  bits<8> imm;
  bits<16> Inst = {0b0001, rd, imm};
}
def FADE : Op<(outs), (ins), "fade"> {
  bits<16> Inst = 0x0300;
  bits<16> SoftFail = 0x000f;
}
def GO_NEAR : Op<(outs), (ins near:$to), "go\t$to"> {
  bits<4> to;
  bits<16> Inst = {0b001000000000, to};
}
def GO_FAR : Op<(outs), (ins far:$to), "go\t$to"> {
  bits<16> to;
  bits<32> Inst = {0b1111000000000000, to};
}
"##;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("isakit tést ").tempdir().unwrap())
    }

    /// For Verilator, whose makefiles refuse a path with a space.
    pub fn with_plain_name() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `toy.isa`, and a `toy.golden` that passes.
    pub fn with_toy() -> Self {
        let sandbox = Self::new();
        sandbox.write("toy.isa", TOY);
        sandbox.write("toy.golden", "put r1, #5 ; encoding: [0x11,0x05]\n");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program that runs here, on the cache that all tests share.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.env("ISAKIT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub fn isakit(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(ISAKIT, arguments))
    }

    /// `isakit` with `input` as its standard input.
    pub fn fed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        self.write("stdin", input);
        Run::of(self.command(ISAKIT, arguments).stdin(File::open(self.path("stdin")).unwrap()))
    }

    /// The output of another program, which must succeed.
    pub fn tool(&self, program: &str, arguments: &[&str]) -> String {
        Run::of(&mut self.command(program, arguments)).passed().stdout
    }

    /// Every file, link and folder under `name`, with what it holds.
    pub fn snapshot(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![self.path(name)]);
        while let Some(path) = pending.pop() {
            if path.is_dir() && !path.is_symlink() {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            found.insert(path.clone(), fs::read(path).unwrap_or_default());
        }
        found
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn ended(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn passed(self) -> Self {
        self.ended(0)
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        self.ended(1)
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "no `{part}` in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "no `{part}` in:\n{}", self.stderr);
        self
    }

    /// The line of each diagnostic of one severity that has a place, from `--message-format json`.
    pub fn lines_of(&self, severity: &str) -> Vec<u64> {
        let all = self.stderr.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        all.filter(|json| json["severity"] == severity).filter_map(|json| json["line"].as_u64()).collect()
    }
}
