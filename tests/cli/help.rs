//! The help's examples, and completions.

use crate::sandbox::{Run, Sandbox};

const GROUPS: [&str; 7] = ["Define", "Verify", "Compile", "Simulate", "Measure", "Hand off", "Other"];

/// The indented lines under a heading.
fn section(help: &str, heading: &str) -> Vec<String> {
    let lines = help.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    lines.map_while(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
}

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.isakit(&["--help"]).passed().stdout;
    let listed = GROUPS.iter().flat_map(|group| section(&help, group));
    listed.map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn the_help_and_the_manual_have_the_same_groups_and_commands() {
    let (sandbox, readme) = (Sandbox::new(), include_str!("../../README.md"));
    let help = sandbox.isakit(&["--help"]).stdout;
    assert!(GROUPS.iter().map(|group| help.find(&format!("\n{group}:\n")).expect(group)).is_sorted());
    assert!(GROUPS[..6].iter().map(|group| readme.find(&format!("| {group} |")).expect(group)).is_sorted());
    let rows = include_str!("../../docs/command-line.md").split("| [`isakit ").skip(1);
    assert_eq!(commands(&sandbox), Vec::from_iter(rows.map(|row| row.split([' ', '`']).next().unwrap())));
}

/// Those of the whole program's help, and of each command's, which must show that command.
fn examples(sandbox: &Sandbox) -> Vec<String> {
    let mut all = section(&sandbox.isakit(&["--help"]).stdout, "Example");
    for command in commands(sandbox) {
        let own = section(&sandbox.isakit(&[&command, "-h"]).passed().stdout, "Example");
        assert!(own.iter().any(|line| line.contains(&format!("isakit {command} "))), "{command}: {own:?}");
        all.extend(own);
    }
    all
}

fn needs_clang(example: &str) -> bool {
    example.contains("main.c") || example.contains("sum.c") || example.starts_with("make ")
}

#[test]
fn every_command_has_an_example_that_works() {
    let sandbox = Sandbox::with_starter();
    let examples = examples(&sandbox);
    assert!(examples.len() > 10, "{examples:?}");
    for example in examples.iter().filter(|example| !needs_clang(example)) {
        let empty = example.contains("isakit new").then(Sandbox::new);
        Run::of(&mut empty.as_ref().unwrap_or(&sandbox).shell(example)).passed();
    }
}

#[test]
#[ignore = "needs clang, lld, picolibc and make"]
fn the_examples_that_compile_c_work() {
    let sandbox = Sandbox::with_program();
    let examples: Vec<_> = examples(&sandbox).into_iter().filter(|example| needs_clang(example)).collect();
    assert!(examples.len() > 4, "{examples:?}");
    for example in examples {
        Run::of(&mut sandbox.shell(&example)).passed();
    }
}

#[test]
fn bash_completes_commands_options_and_folders() {
    let sandbox = Sandbox::with_starter();
    let offers = |typed: &str| {
        let line = format!(
            "source <(isakit completions bash); set +e; COMP_WORDS=(isakit {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _isakit_or_paths isakit \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo -n \"${{COMPREPLY[*]}}\""
        );
        Run::of(&mut sandbox.shell(&line)).passed().stdout
    };
    assert_eq!(offers("ver"), "verify");
    assert_eq!(offers("gen mac/mac.isa --no"), "--no-verify");
    assert_eq!(offers("export --format c"), "c-header");
    assert_eq!(offers("run --stats-json mac/mac.i"), "mac/mac.isa");
    // When the function offers nothing, bash's own completion of paths takes over.
    assert_eq!([offers("check mac/"), offers("check ''")], ["", ""]);
    Run::of(&mut sandbox.shell("source <(isakit completions bash); complete -p isakit"))
        .prints("-o default -F _isakit_or_paths");
}

#[test]
fn every_shell_learns_every_command() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = sandbox.isakit(&["completions", shell]).passed();
        commands(&sandbox).iter().fold(run, |run, command| run.prints(command));
    }
    sandbox.isakit(&["completions", "zsh"]).prints("rv32imac:_files").prints("DIR:_files -/");
}
