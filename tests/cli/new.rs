//! `isakit new`, with whatever name.

use crate::sandbox::{ISAKIT, Run, Sandbox};

#[test]
fn the_commands_that_it_suggests_work_for_any_name() {
    for folder in ["two words", "déjà", "fn", "9", "-x", "it's \"so\" $HOME", "a/b/c", "v1.2", "NAME", "end/"] {
        let sandbox = Sandbox::new();
        let printed = sandbox.isakit(&["new", "--", folder]).passed().stdout;
        // `check` takes the same argument, and builds nothing.
        let suggested = printed.lines().find_map(|line| line.strip_prefix("  isakit verify ")).unwrap();
        Run::of(sandbox.shell(&format!("isakit check --deny-warnings {suggested}")).current_dir(sandbox.path(folder)))
            .passed();
    }
}

#[test]
#[ignore = "needs make"]
fn the_makefile_works_for_any_name() {
    let sandbox = Sandbox::new();
    for folder in ["two words", "-x", "it's \"so\" $HOME", "a#b\\#c%:d"] {
        sandbox.isakit(&["new", "--", folder]).passed();
        let line = "make --no-print-directory -n verify | sed 's/ verify / check /' | sh";
        Run::of(sandbox.shell(line).current_dir(sandbox.path(folder))).passed().prints("1 instruction");
    }
}

#[test]
fn an_empty_folder_is_filled_and_any_other_refused() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("here")).unwrap();
    Run::of(sandbox.command(ISAKIT, &["new", "."]).current_dir(sandbox.path("here"))).passed().prints("here.isa");
    sandbox.write("file", "mine");
    let before = sandbox.snapshot("");
    for (name, message) in [
        ("here", "exists already"),
        ("file", "exists already"),
        ("file/inside", "cannot create the folder `file`"),
        ("mac.isa", "run `isakit new mac`"),
        ("two\nlines", "does not end in a name"),
        (&"long".repeat(63), "file name too long"),
    ] {
        sandbox.isakit(&["new", name]).failed().says(message);
    }
    assert!(sandbox.snapshot("") == before);
}
