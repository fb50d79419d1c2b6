//! Ctrl-C and its kin end a run as they end any program, and leave no temporary folder.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::bench::Bench;
use crate::sandbox::{ISAKIT, Sandbox};

/// Whatever the tests themselves were started with.
const HEEDING: [&str; 2] = ["env", "--default-signal"];

fn prepare(sandbox: &Sandbox) {
    sandbox.tool("mkfifo", &["pipe"]);
    fs::create_dir(sandbox.path("tmp")).unwrap();
}

/// Starts the command, and waits until its compiler is reading `pipe`, which stays open as long as the file does.
fn start(sandbox: &Sandbox, mut command: Command) -> (Child, File) {
    let mut child = command.env("TMPDIR", sandbox.path("tmp")).stderr(Stdio::null()).process_group(0).spawn().unwrap();
    let pipe = loop {
        match File::options().write(true).custom_flags(libc::O_NONBLOCK).open(sandbox.path("pipe")) {
            Ok(pipe) => break pipe,
            Err(_) => assert_eq!(child.try_wait().unwrap(), None),
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    assert!(sandbox.snapshot("tmp").len() > 2);
    (child, pipe)
}

#[track_caller]
fn interrupt(sandbox: &Sandbox, command: Command, signal: Signal) {
    let (mut child, _pipe) = start(sandbox, command);
    // A terminal signals the whole group, and `kill` one process.
    let send = if signal == Signal::INT { kill_process_group } else { kill_process };
    send(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
    assert_eq!(sandbox.snapshot("tmp").into_keys().collect::<Vec<_>>(), [sandbox.path("tmp")]);
}

/// With no cache, and a rustc that reads `pipe` and then fails.
fn stalling() -> Bench {
    let bench = Bench::new();
    prepare(&bench.0);
    bench.0.write("cache", "a file");
    bench.rustc("[ \"$1\" = --version ] || cat \"$here/pipe\"; exit 1");
    bench
}

#[test]
fn a_build_outside_the_cache_is_cleared_away() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let bench = stalling();
        interrupt(&bench.0, bench.through(&HEEDING, &[]), signal);
    }
}

#[test]
fn a_signal_that_is_ignored_as_under_nohup_stays_so() {
    let bench = stalling();
    let (mut child, pipe) = start(&bench.0, bench.through(&["env", "--ignore-signal=HUP"], &[]));
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    drop(pipe);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_compilation_is_cleared_away() {
    for (verb, signal) in [("cc", Signal::INT), ("run", Signal::TERM)] {
        let sandbox = Sandbox::with_program();
        prepare(&sandbox);
        sandbox.write("a.c", "#include \"pipe\"\n");
        interrupt(&sandbox, sandbox.command(HEEDING[0], &[HEEDING[1], ISAKIT, verb, "mac/mac.isa", "a.c"]), signal);
    }
}
