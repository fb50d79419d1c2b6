//! Closed pipes, full disks and colour, on both streams of every command.

use std::fs::File;
use std::process::Stdio;

use crate::sandbox::{ISAKIT, Run, Sandbox};

fn closed() -> Stdio {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    // A child that another test is starting may hold the reader for a moment yet.
    while std::io::Write::write(&mut &writer, b" ").is_ok() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    writer.into()
}

fn full() -> Stdio {
    File::create("/dev/full").unwrap().into()
}

fn run(sandbox: &Sandbox, call: &str, stdout: Stdio, stderr: Stdio) -> Run {
    Run::of(sandbox.command(ISAKIT, &call.split(' ').collect::<Vec<_>>()).stdout(stdout).stderr(stderr))
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is() {
    let (piped, cramped) = (Sandbox::with_toy(), Sandbox::with_toy());
    for sandbox in [&piped, &cramped] {
        sandbox.write("a.s", "fade\n".repeat(20_000));
        sandbox.write("a.hex", "0300");
    }
    for call in [
        "--help",
        "--version",
        "help gen",
        "completions bash",
        "new mac",
        "check toy.isa",
        "verify toy.isa",
        "gen toy.isa -o out --no-verify",
        "gen toy.isa -o out --no-verify --check",
        "asm toy.isa a.s",
        "disasm toy.isa --hex a.hex",
        "disasm toy.isa --raw a.s",
        "export toy.isa --format json -o out",
        "records toy.isa",
        "records toy.isa --json",
    ] {
        let quiet = run(&piped, call, closed(), Stdio::piped()).passed();
        assert!(!quiet.stderr.contains("error") && !quiet.stderr.contains("pipe"), "{call}: {}", quiet.stderr);
        run(&cramped, call, full(), Stdio::piped()).failed().says("cannot write to standard output: no space left");
    }
}

#[test]
fn the_status_tells_when_a_message_cannot() {
    let sandbox = Sandbox::with_toy();
    for (call, status) in [("chek", 2), ("check absent.isa", 1), ("verify toy.isa", 0)] {
        run(&sandbox, call, Stdio::null(), closed()).ended(status);
        run(&sandbox, call, Stdio::null(), full()).ended(status);
    }
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn the_compiler_and_the_simulator_mind_their_streams_too() {
    const SIGPIPE: i32 = 128 + 13;
    let sandbox = Sandbox::with_program();
    sandbox.write("quiet.c", "int main(void) {}");
    for (call, status) in [
        ("cc mac/mac.isa -E mac/main.c", 0),
        ("cc mac/mac.isa -S mac/main.c -o -", 0),
        ("disasm mac/mac.isa program", 0),
        ("run mac/mac.isa --stats-json - quiet.c", 0),
        ("run mac/mac.isa program", SIGPIPE),
    ] {
        assert_eq!(run(&sandbox, call, closed(), Stdio::piped()).ended(status).stderr, "", "{call}");
        run(&sandbox, call, full(), Stdio::piped()).failed().says("cannot write").says("o space left");
    }
    assert_eq!(run(&sandbox, "cc mac/mac.isa --help", closed(), Stdio::piped()).passed().stderr, "");
    let traced = run(&sandbox, "run mac/mac.isa --trace program", closed(), Stdio::piped()).ended(SIGPIPE);
    assert!(!traced.stderr.contains("error"));
    for (call, status) in [("run mac/mac.isa --trace program", SIGPIPE), ("run mac/mac.isa --stats program", 0)] {
        run(&sandbox, call, Stdio::null(), closed()).ended(status);
        run(&sandbox, call, Stdio::null(), full()).failed();
    }
}

/// What a terminal is sent.
fn on_terminal(sandbox: &Sandbox, variables: &str, call: &str) -> String {
    let line = format!("env -u NO_COLOR -u CLICOLOR -u CI TERM=xterm {variables} '{ISAKIT}' {call}");
    Run::of(&mut sandbox.command("script", &["-qc", &line, "/dev/null"])).stdout
}

/// The spinner's escapes only move the cursor.
fn has_colour(text: &str) -> bool {
    text.split("\x1b[").skip(1).any(|code| code.trim_start_matches(|it| matches!(it, '0'..='9' | ';')).starts_with('m'))
}

#[track_caller]
fn colours_only_a_terminal(sandbox: &Sandbox, call: &str) {
    for variables in ["", "NO_COLOR="] {
        assert!(has_colour(&on_terminal(sandbox, variables, call)), "{variables} {call}");
    }
    for refusal in ["NO_COLOR=1", "CLICOLOR=0", "TERM=dumb", "env -u TERM"] {
        assert!(!has_colour(&on_terminal(sandbox, refusal, call)), "{refusal} {call}");
    }
    for (variables, is_coloured) in
        [("CI=true CLICOLOR=1", false), ("CLICOLOR_FORCE=1", true), ("CLICOLOR_FORCE=1 NO_COLOR=1", false)]
    {
        let piped = on_terminal(sandbox, variables, &format!("{call} 2>&1 | cat"));
        assert_eq!(has_colour(&piped), is_coloured, "{variables} {call}");
    }
}

#[test]
#[ignore = "needs script, from bsdutils"]
fn colour_and_progress_are_for_terminals_only() {
    let sandbox = Sandbox::with_toy();
    for call in ["check absent.isa", "--help", "chek"] {
        colours_only_a_terminal(&sandbox, call);
    }
    let cold = on_terminal(&sandbox, "NO_COLOR=1 ISAKIT_CACHE_DIR=cold", "verify toy.isa");
    assert!(cold.contains("building the backend") && !has_colour(&cold), "{cold}");
    assert!(!on_terminal(&sandbox, "ISAKIT_CACHE_DIR=cold", "verify toy.isa").contains("building the backend"));
    assert!(on_terminal(&sandbox, "", "records").contains("Ctrl-D"));
    // Any work that goes on for long shows too. This check waits for an include that comes late.
    sandbox.write("slow.isa", "include \"late.isa\"");
    sandbox.tool("mkfifo", &["late.isa"]);
    let slow = on_terminal(&sandbox, "", "check slow.isa & (exec 3>late.isa; sleep 2; cat toy.isa >&3); wait");
    assert!(slow.contains("checking slow.isa") && slow.contains("4 instructions"), "{slow}");
}

#[test]
#[ignore = "needs script, clang, lld and picolibc"]
fn so_is_the_colour_of_clangs_messages() {
    let sandbox = Sandbox::with_program();
    sandbox.write("bad.c", "int main(void) { return absent; }");
    for call in ["cc mac/mac.isa -c bad.c", "cc mac/mac.isa --no-such-flag bad.c", "run mac/mac.isa bad.c"] {
        colours_only_a_terminal(&sandbox, call);
    }
    assert!(on_terminal(&sandbox, "", "run mac/mac.isa program --stats").contains("`--stats` goes to the program"));
}
