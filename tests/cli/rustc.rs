//! What the machine may lack for building a backend.

use crate::bench::Bench;
use crate::sandbox::{ISAKIT, Run, Sandbox};

#[test]
fn only_the_commands_that_run_the_backend_need_rustc() {
    let sandbox = Sandbox::with_toy();
    sandbox.write("a.c", "");
    let without_rustc = |call: &str| {
        Run::of(sandbox.command(ISAKIT, &call.split(' ').collect::<Vec<_>>()).env("PATH", "").env_remove("RUSTC"))
    };
    for call in
        ["verify toy.isa", "gen toy.isa -o out", "asm toy.isa", "disasm toy.isa --hex", "cc toy.isa", "run toy.isa a.c"]
    {
        without_rustc(call).failed().says("cannot find rustc on the PATH").says("rustup.rs");
    }
    for call in
        ["new mac", "check toy.isa", "gen toy.isa -o out --no-verify", "export toy.isa --format html -o out", "records"]
    {
        without_rustc(call).passed();
    }
    Run::of(sandbox.command(ISAKIT, &["verify", "toy.isa"]).env("RUSTC", "absent")).failed().says("RUSTC is `absent`");
}

#[test]
fn faults_of_the_machine_and_a_bug_of_ours_are_told_apart() {
    let bench = Bench::new();
    let too_old = "echo 'rustc 1.63.0 (4b91a6ea7 2022-08-08)'; echo 'error[E0658]\n --> src/lib.rs:1:1' >&2; exit 1";
    let no_toolchain = "echo 'error: rustup could not choose a version of rustc to run' >&2; exit 1";
    for (script, message, detail) in [
        (too_old, "is Rust 1.63.0, and isakit needs 1.", "rustup update"),
        (no_toolchain, "rustup has no Rust toolchain", "rustup default stable"),
        ("set -- \"$@\" -Clinker=no-such-linker", "needs the system's C compiler", "no-such-linker"),
        ("echo 'nonsense' >> src/lib.rs", "a bug in isakit", "nonsense"),
    ] {
        bench.rustc(script);
        Run::of(&mut bench.command(&[])).failed().says(message).says(detail);
    }
}

#[test]
fn the_cache_is_found_with_or_without_a_home() {
    let bench = Bench::new();
    // A build that fails at once still shows where it was made.
    bench.rustc("pwd >&2; exit 1");
    let run = |name, folder| {
        let mut command = bench.command(&[]);
        command.env_remove("HOME").env_remove("XDG_CACHE_HOME").env_remove("ISAKIT_CACHE_DIR");
        Run::of(command.env(name, bench.0.path(folder))).failed()
    };
    run("HOME", "home").says("/home/.cache/isakit/isakit-backends/");
    run("XDG_CACHE_HOME", "xdg").says("/xdg/isakit/isakit-backends/");
    run("ISAKIT_CACHE_DIR", "chosen").says("/chosen/isakit-backends/");
    run("HOME", "toy.isa").says("cannot be used, so the backend is built afresh").says("ISAKIT_CACHE_DIR");
}
