//! The cache never gives a stale backend, whatever has happened to it.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use crate::sandbox::{ISAKIT, Run, Sandbox, TOY};

/// A sandbox with a cache of its own, and a rustc that counts its runs.
struct Bench(Sandbox);

impl Bench {
    fn new() -> Self {
        let bench = Self(Sandbox::with_toy());
        bench.0.write("a.s", "put r1, #5\n");
        bench.0.write("runs", "");
        bench.rustc("");
        bench
    }

    fn rustc(&self, first: &str) {
        let real = std::env::var("RUSTC").unwrap_or("rustc".to_owned());
        let script =
            format!("#!/bin/sh\nhere=$(dirname \"$0\")\necho >> \"$here/runs\"\n{first}\nexec '{real}' \"$@\"\n");
        self.0.write("script", script);
        // A program that this process has had open for writing may be "busy" in a child that another test has forked.
        self.0.tool("install", &["-m755", "script", "counting-rustc"]);
    }

    fn runs(&self) -> usize {
        self.0.read("runs").len()
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = self.0.command(ISAKIT, &[&["asm", "toy.isa", "a.s"], options].concat());
        command.env("ISAKIT_CACHE_DIR", "cache").env("RUSTC", self.0.path("counting-rustc"));
        command
    }

    /// Assembles `put r1, #5`, which must have this opcode.
    #[track_caller]
    fn expect(&self, opcode: u8, options: &[&str]) -> Run {
        Run::of(&mut self.command(options)).passed().prints(&format!("[{opcode:#x}1,0x05]"))
    }

    fn set_opcode(&self, opcode: &str) {
        self.0.write("toy.isa", TOY.replace("{0b0001, rd, imm}", &format!("{{{opcode}, rd, imm}}")));
    }

    fn entries(&self, extension: &str) -> Vec<PathBuf> {
        let all = fs::read_dir(self.0.path("cache/isakit-backends")).unwrap().map(|entry| entry.unwrap().path());
        all.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
    }
}

const LIBRARY: &str = std::env::consts::DLL_EXTENSION;

#[test]
fn a_backend_is_built_once_for_each_text_and_rustc() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    let written = |path: &PathBuf| std::os::unix::fs::MetadataExt::ino(&path.metadata().unwrap());
    let manifest = written(&bench.entries("manifest")[0]);
    bench.expect(1, &[]);
    assert_eq!(written(&bench.entries("manifest")[0]), manifest, "a hit evaluates nothing, so writes nothing");
    assert_eq!(bench.runs(), 1);

    // Neither the size nor the time tells this edit.
    let time = bench.0.path("toy.isa").metadata().unwrap().modified().unwrap();
    bench.set_opcode("0b0101");
    File::open(bench.0.path("toy.isa")).unwrap().set_modified(time).unwrap();
    bench.expect(5, &[]);
    bench.set_opcode("0b0001");
    bench.expect(1, &[]);
    assert_eq!((bench.runs(), bench.entries("build").len()), (2, 1));

    bench.rustc("# a new release");
    bench.expect(1, &[]);
    assert_eq!(bench.runs(), 3);
    assert_eq!(bench.0.path("cache/isakit-backends").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn includes_and_defines_are_followed() {
    let bench = Bench::new();
    let opcode = |value| format!("#ifdef SIX\ndefvar op = 0b0110;\n#else\ndefvar op = {value};\n#endif\n");
    bench.0.write("toy.isa", format!("include \"op.isa\"\n{}", TOY.replace("{0b0001, rd", "{op, rd")));
    bench.0.write("one/op.isa", opcode("0b0001"));
    bench.0.write("five/op.isa", opcode("0b0101"));
    bench.expect(1, &["-Ione"]);
    bench.expect(5, &["-Ifive"]);
    bench.expect(6, &["-Ione", "-DSIX"]);
    bench.0.write("one/op.isa", opcode("0b0101"));
    bench.expect(5, &["-Ione"]);
    // A new file beside the entry hides the one on the include path.
    bench.0.write("op.isa", opcode("0b0001"));
    bench.expect(1, &["-Ione"]);
    fs::remove_file(bench.0.path("op.isa")).unwrap();
    fs::remove_file(bench.0.path("one/op.isa")).unwrap();
    Run::of(&mut bench.command(&["-Ione"])).failed().says("op.isa");
}

#[test]
fn warnings_show_every_time() {
    let bench = Bench::new();
    bench.0.write("toy.isa", format!("{TOY}def CLEAR : Op<(outs), (ins), \"clear\"> {{ bits<16> Inst = 0x1000; }}\n"));
    bench.expect(1, &[]).says("warning");
    bench.expect(1, &[]).says("warning");
    Run::of(&mut bench.command(&["--deny-warnings"])).failed();
    assert_eq!(bench.runs(), 1);
}

#[test]
fn damaged_entries_are_built_again() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    let damage = |path: &PathBuf| {
        let mut content = fs::read(path).unwrap();
        let middle = content.len() / 2;
        content[middle] ^= 1;
        fs::write(path, content).unwrap();
    };
    for (extension, runs) in [("manifest", 1), ("link", 2), (LIBRARY, 3)] {
        bench.entries(extension).iter().for_each(damage);
        assert_eq!((&*bench.expect(1, &[]).stderr, bench.runs()), ("", runs), "{extension}");
    }
    bench.0.snapshot("cache").keys().filter(|path| path.is_file()).for_each(|path| fs::write(path, "cut").unwrap());
    assert_eq!(bench.expect(1, &[]).stderr, "");
}

#[test]
fn eight_runs_at_once_build_once() {
    let bench = Bench::new();
    let children: Vec<_> = (0..8).map(|_| bench.command(&[]).stdout(Stdio::piped()).spawn().unwrap()).collect();
    for child in children {
        Run::from(child.wait_with_output().unwrap()).passed().prints("[0x11,0x05]");
    }
    assert_eq!(bench.runs(), 1);
}

#[test]
fn a_killed_runs_compiler_cannot_spoil_the_next_build() {
    let bench = Bench::new();
    bench.rustc("if [ -e \"$here/slow\" ]; then rm \"$here/slow\"; sleep 1; echo half > backend.so; exit 1; fi");
    bench.0.write("slow", "");
    let mut child = bench.command(&[]).spawn().unwrap();
    let start = Instant::now();
    while bench.0.path("slow").exists() && start.elapsed() < Duration::from_secs(120) {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    bench.set_opcode("0b0101");
    bench.expect(5, &[]);
    bench.expect(5, &[]);
    assert_eq!(bench.runs(), 2);
}

#[test]
fn a_cache_that_cannot_be_used_is_done_without() {
    let bench = Bench::new();
    // Even root cannot make a folder inside a file.
    bench.0.write("cache", "a file");
    bench.expect(1, &["--deny-warnings"]).says("cannot be used");
    fs::remove_file(bench.0.path("cache")).unwrap();

    fs::create_dir_all(bench.0.path("cache/isakit-backends")).unwrap();
    let set_mode = |mode| fs::set_permissions(bench.0.path("cache/isakit-backends"), PermissionsExt::from_mode(mode));
    set_mode(0o777).unwrap();
    bench.expect(1, &[]).says("other users can write");
    assert_eq!(bench.0.snapshot("cache").len(), 2);
    set_mode(0o500).unwrap();
    bench.expect(1, &[]);
    set_mode(0o700).unwrap();
}

#[test]
fn eviction_takes_the_old_entries_and_nothing_else() {
    let bench = Bench::new();
    bench.expect(1, &[]);
    let old = [bench.entries(LIBRARY), bench.entries("build")].concat();
    let foreign = ["cache/notes.txt", "cache/isakit-backends/mine.so", "cache/isakit-backends/mine.build/a"];
    foreign.iter().for_each(|path| bench.0.write(path, "mine"));
    for path in bench.0.snapshot("cache").keys() {
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    bench.set_opcode("0b0101");
    bench.rustc("# another build folder");
    Run::of(bench.command(&[]).env("ISAKIT_CACHE_MB", "0")).passed();
    assert!(old.iter().all(|path| !path.exists()), "{old:?}");
    assert!(foreign.iter().all(|path| bench.0.read(path) == "mine"));
    bench.expect(5, &[]);
    assert_eq!(bench.runs(), 2);
}

#[test]
fn a_missing_rustc_or_linker_and_a_bug_of_ours_are_told_apart() {
    let bench = Bench::new();
    let without_rustc =
        |arguments: &[&str]| Run::of(bench.0.command(ISAKIT, arguments).env("PATH", "").env_remove("RUSTC"));
    without_rustc(&["verify", "toy.isa"]).failed().says("cannot find rustc").says("rustup.rs");
    without_rustc(&["check", "toy.isa"]).passed();
    without_rustc(&["gen", "toy.isa", "-o", "out", "--no-verify"]).passed();

    bench.rustc("set -- \"$@\" -Clinker=no-such-linker");
    Run::of(&mut bench.command(&[])).failed().says("needs the system's C compiler");
    bench.rustc("echo 'nonsense' >> src/lib.rs");
    Run::of(&mut bench.command(&[])).failed().says("a bug in isakit").says("nonsense");
}
