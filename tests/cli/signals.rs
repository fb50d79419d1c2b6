//! Ctrl-C and its kin end a run as they end any program, and leave no temporary folder.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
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

/// Sends the signals once the command's compiler is reading `pipe`. The last of them must be what it dies of.
#[track_caller]
fn interrupt(sandbox: &Sandbox, mut command: Command, signals: &[Signal]) {
    let mut child = command.env("TMPDIR", sandbox.path("tmp")).stderr(Stdio::null()).process_group(0).spawn().unwrap();
    let _pipe = loop {
        match File::options().write(true).custom_flags(libc::O_NONBLOCK).open(sandbox.path("pipe")) {
            Ok(pipe) => break pipe,
            Err(_) => assert_eq!(child.try_wait().unwrap(), None),
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    assert!(sandbox.snapshot("tmp").len() > 2);
    for &signal in signals {
        // A terminal signals the whole group, and `kill` one process.
        let send = if signal == Signal::INT { kill_process_group } else { kill_process };
        send(Pid::from_child(&child), signal).unwrap();
    }
    assert_eq!(child.wait().unwrap().signal(), signals.last().map(|signal| signal.as_raw()));
    assert_eq!(sandbox.snapshot("tmp").into_keys().collect::<Vec<_>>(), [sandbox.path("tmp")]);
}

#[test]
fn a_build_outside_the_cache_is_cleared_away() {
    for (runner, signals) in [
        (HEEDING, &[Signal::INT][..]),
        (HEEDING, &[Signal::TERM]),
        (HEEDING, &[Signal::HUP]),
        (["env", "--ignore-signal=HUP"], &[Signal::HUP, Signal::TERM]),
    ] {
        let bench = Bench::new();
        prepare(&bench.0);
        bench.0.write("cache", "a file");
        bench.rustc("[ \"$1\" = --version ] || cat \"$here/pipe\"; exit 1");
        interrupt(&bench.0, bench.through(&runner, &[]), signals);
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn a_compilation_is_cleared_away() {
    for (verb, signal) in [("cc", Signal::INT), ("run", Signal::TERM)] {
        let sandbox = Sandbox::with_program();
        prepare(&sandbox);
        sandbox.write("a.c", "#include \"pipe\"\n");
        interrupt(&sandbox, sandbox.command(HEEDING[0], &[HEEDING[1], ISAKIT, verb, "mac/mac.isa", "a.c"]), &[signal]);
    }
}
