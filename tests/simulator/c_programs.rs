//! The programs in `programs/`, on picolibc and on glibc. Where qemu-user can run one, it gives the expected output.

use std::fs::File;
use std::path::{Path, PathBuf};

use wait4::Wait4;

use crate::elf::{CUSTOM, simulate};
use crate::sandbox::{ISAKIT, Run, Sandbox};
use crate::toolchain::{Width, build};

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/simulator/programs/{name}.c"))
}

fn on_picolibc(name: &str, width: Width) -> Sandbox {
    let sandbox = Sandbox::new();
    build(width, &[&source(name)], &[], &sandbox.path("program"));
    sandbox
}

fn on_glibc(name: &str, linking: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tool("riscv64-linux-gnu-gcc", &["-O2", linking, source(name).to_str().unwrap(), "-o", "program"]);
    sandbox
}

/// The program on picolibc for both widths, and on glibc.
fn on_each_library(name: &str) -> [(Width, Sandbox); 3] {
    let [rv32, rv64] = Width::BOTH.map(|width| (width, on_picolibc(name, width)));
    [rv32, rv64, (Width::Rv64, on_glibc(name, "-static"))]
}

/// Runs the program in both simulators, each with an empty folder, and with both output streams on one pipe.
fn agree(sandbox: &Sandbox, width: Width, arguments: &[&str]) -> Run {
    sandbox.write("input", "12 34\n");
    let simulators = [&[width.qemu()][..], &[ISAKIT, "run", width.target(), "--dir", "."]];
    let [expected, run] = simulators.map(|simulator| {
        let script = ["-c", "cd \"$(mktemp -dp .)\" && exec \"$@\" 2>&1", "sh"];
        let mut command = sandbox.command("sh", &[&script, simulator, &["../program"], arguments].concat());
        Run::of(command.stdin(File::open(sandbox.path("input")).unwrap()))
    });
    assert_eq!((&run.stdout, run.status), (&expected.stdout, expected.status), "{width:?}");
    run
}

#[test]
#[ignore = "needs GCC with picolibc and glibc, and qemu-user"]
fn the_c_library_works() {
    for (width, sandbox) in on_each_library("library") {
        agree(&sandbox, width, &["--stats", "two words", "", "--"]).ended(46).prints("[--stats][two words][][--]");
    }
}

#[test]
#[ignore = "needs GCC with picolibc, and qemu-user"]
fn pages_and_rewritten_code_behave_as_on_linux() {
    for width in Width::BOTH {
        agree(&on_picolibc("pages", width), width, &[]).passed().prints("code: 1 2 3 4 5 6 7 8 9");
    }
}

#[test]
#[ignore = "needs GCC with glibc, and qemu-user"]
fn files_behave_as_on_linux() {
    agree(&on_glibc("files", "-static"), Width::Rv64, &[]).passed().prints("size 11");
}

#[test]
#[ignore = "needs GCC with glibc, and qemu-user"]
fn descriptors_and_modes_behave_as_on_linux() {
    agree(&on_glibc("descriptors", "-static"), Width::Rv64, &[]).passed().prints("modes 100640 100777 40773");
}

#[test]
#[ignore = "needs GCC with glibc, and qemu-user"]
fn signals_behave_as_on_linux() {
    let sandbox = on_glibc("signals", "-static");
    agree(&sandbox, Width::Rv64, &[]).passed().prints("emulated 42").prints("kept 10, rounding 0");
    simulate(&sandbox, Width::Rv64, &["program", "pause"]).ended(137).says("none can come");
    let (silent, _writer) = std::io::pipe().unwrap();
    Run::of(sandbox.command(ISAKIT, &["run", "-D", "rv64gc", CUSTOM, "program", "read"]).stdin(silent)).passed();
}

#[test]
#[ignore = "needs GCC with glibc"]
fn no_call_reaches_past_the_given_folder() {
    let sandbox = on_glibc("confined", "-static");
    sandbox.write("data/inside", "in");
    sandbox.write("outside", "out");
    for (name, target) in [("link", "../outside"), ("up", ".."), ("dangling", "../made"), ("near", "inside")] {
        std::os::unix::fs::symlink(target, sandbox.path("data").join(name)).unwrap();
    }
    let state = || (sandbox.snapshot(""), sandbox.path("outside").metadata().unwrap().permissions());
    let before = state();
    let mut command = sandbox.command(ISAKIT, &["run", "-D", "rv64gc", CUSTOM, "--dir", "data", "program"]);
    Run::of(command.stdin(File::open(sandbox.path("")).unwrap())).passed();
    assert!(state() == before);
}

#[test]
#[ignore = "needs GCC with picolibc"]
fn the_calls_of_newlib_work() {
    for width in Width::BOTH {
        let sandbox = on_picolibc("newlib", width);
        simulate(&sandbox, width, &["--dir", ".", "program"]).passed();
        assert_eq!(sandbox.read("kept"), "abXdef");
    }
}

#[test]
#[ignore = "needs GCC with picolibc"]
fn the_counters_count_instructions() {
    for width in Width::BOTH {
        simulate(&on_picolibc("counters", width), width, &["program"]).passed().prints("instret 20002, cycle 20002");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs GCC with picolibc"]
fn only_the_given_folder_is_reached() {
    let sandbox = on_picolibc("show", Width::Rv32);
    sandbox.write("data/inside", "in");
    sandbox.write("outside", "out");
    std::os::unix::fs::symlink("../outside", sandbox.path("data/link")).unwrap();
    let absolute = ["data/inside", "outside"].map(|name| sandbox.path(name).display().to_string());
    let show = |path| simulate(&sandbox, Width::Rv32, &["--dir", "data", "program", path]);
    for path in ["inside", &absolute[0]] {
        assert_eq!(show(path).passed().stdout, "in");
    }
    for path in ["../outside", "link", &absolute[1]] {
        show(path).ended(13).says("was refused the path");
    }
    show("absent").ended(2);
    let mut command = sandbox.command(ISAKIT, &["run", "-D", "rv32gc", CUSTOM, "--dir", "data", "program", "inside"]);
    Run::of(command.stdout(File::create("/dev/full").unwrap())).says("cannot write to standard output: no space left");
    simulate(&sandbox, Width::Rv32, &["program", "outside"]).ended(13).says("`--dir`");
}

#[test]
#[ignore = "needs GCC with picolibc and glibc"]
fn a_fault_names_its_function() {
    for (width, sandbox) in on_each_library("faults") {
        let run = |how| simulate(&sandbox, width, &["program", how]).prints("before");
        run("word").ended(132).says("in `undecodable").says("0x04c5850b").says("`plus`");
        run("null").ended(139).says("cannot store to 0x0").says("in `poke");
        run("stack").ended(139).says("cannot store to").says("in `descend");
        run("abort").ended(134).says("aborted");
    }
}

#[test]
#[ignore = "needs GCC with glibc"]
fn what_gcc_links_by_default_is_refused() {
    for (linking, reason) in [("-pie", "dynamically"), ("-no-pie", "dynamically"), ("-c", "relocatable")] {
        simulate(&on_glibc("show", linking), Width::Rv64, &["program"]).failed().says(reason).says("-static");
    }
}

#[test]
#[ignore = "needs GCC with picolibc and glibc"]
fn only_the_pages_that_are_touched_cost_memory() {
    for (width, sandbox) in on_each_library("sparse") {
        let arguments = ["run", width.target(), "program"];
        // The first run may build the backend, and rustc's memory would count.
        sandbox.isakit(&arguments).passed().prints("16777216");
        let usage = sandbox.command(ISAKIT, &arguments).stdout(std::process::Stdio::null()).spawn().unwrap().wait4();
        let usage = usage.unwrap();
        assert!(usage.status.success() && usage.rusage.maxrss < 150_000_000, "{} bytes", usage.rusage.maxrss);
    }
}
