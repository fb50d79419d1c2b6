//! What holds for every command: help, exit statuses, streams and colour.

use std::fs::File;
use std::process::Stdio;

use crate::sandbox::{FACTORIAL, ISAKIT, Run, Sandbox};

#[test]
fn every_command_has_an_example_in_its_help() {
    let sandbox = Sandbox::new();
    let help = sandbox.isakit(&["--help"]).passed().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.contains(&"gen"), "{help}");
    for command in commands {
        let help = sandbox.isakit(&[command, "--help"]).passed().stdout;
        assert!(help.split_once("Example").is_some_and(|(_, it)| it.contains(&format!("isakit {command} "))), "{help}");
    }
}

#[test]
fn a_wrong_call_exits_with_2_and_wrong_input_with_1() {
    let sandbox = Sandbox::new();
    for call in [&[][..], &["chek"], &["gen", "rv32imac"], &["disasm", "rv32imac", "--hex", "--raw"]] {
        assert_eq!(sandbox.isakit(call).ended(2).stdout, "");
    }
    assert_eq!(sandbox.isakit(&["check", "absent.isa"]).failed().says("absent.isa").stdout, "");
    assert_eq!(sandbox.isakit(&["check", FACTORIAL]).passed().prints("2 builtins").stderr, "");
}

#[test]
fn json_gives_one_diagnostic_a_line() {
    let run = Sandbox::new().fed(&["--message-format", "json", "asm", FACTORIAL], "nop\nnope\n\nadd a0\n").failed();
    assert_eq!(run.lines_of("error"), [2, 4]);
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_one_is() {
    let sandbox = Sandbox::new();
    sandbox.write("a.s", "nop\n".repeat(20_000));
    let command = || sandbox.command(ISAKIT, &["asm", FACTORIAL, "a.s"]);
    let mut child = command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Run::from(child.wait_with_output().unwrap()).passed().stderr, "");
    Run::of(command().stdout(File::create("/dev/full").unwrap())).failed().says("cannot write to standard output");
}

#[test]
#[ignore = "needs script, from bsdutils"]
fn colour_and_progress_are_for_terminals_only() {
    let sandbox = Sandbox::with_toy();
    let on_terminal = |prefix: &str, arguments: &str| {
        let line = format!("env -u NO_COLOR -u CLICOLOR TERM=xterm {prefix} '{ISAKIT}' {arguments}");
        Run::of(&mut sandbox.command("script", &["-qc", &line, "/dev/null"])).stdout
    };
    assert!(on_terminal("", "check absent.isa").contains('\x1b'));
    assert!(!on_terminal("NO_COLOR=1", "check absent.isa").contains('\x1b'));
    assert!(!sandbox.isakit(&["check", "absent.isa"]).stderr.contains('\x1b'));
    assert!(on_terminal("ISAKIT_CACHE_DIR=cold", "verify toy.isa").contains("building the backend"));
    assert!(!on_terminal("ISAKIT_CACHE_DIR=cold", "verify toy.isa").contains("building the backend"));
}
