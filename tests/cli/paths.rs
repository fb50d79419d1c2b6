//! Paths with a leading dash, spaces, accents, quotes and bytes that are not UTF-8, wherever a path can stand.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::sandbox::{Run, Sandbox, TOY};

const ODD: &[u8] = b"-d\xc3\xa9j\xc3\xa0 'vu' \"\xff\", $x;y";

/// Runs a script in which `$odd` is that name, and the temporary folder has it too.
fn script(sandbox: &Sandbox, lines: &str) -> Run {
    let lines = format!("export TMPDIR=\"$PWD/$odd.tmp\"; mkdir \"$TMPDIR\"\n{lines}\nrmdir \"$TMPDIR\"");
    Run::of(sandbox.shell(&lines).env("odd", OsStr::from_bytes(ODD))).passed()
}

#[test]
fn definitions_includes_outputs_and_the_cache_may_have_any_name() {
    let sandbox = Sandbox::with_toy();
    sandbox.write("lib/déjà vu.isa", TOY);
    sandbox.write("toy.isa", "include \"déjà vu.isa\"");
    let run = script(
        &sandbox,
        r#"mv -- lib "$odd.lib"; mv -- toy.isa "$odd.isa"; mv -- toy.golden "$odd.golden"
           export ISAKIT_CACHE_DIR="$odd.cache"
           isakit gen -I"$odd.lib" -o"$odd" -- "$odd.isa"
           isakit gen -I"$odd.lib" -o"$odd" --check --no-verify -- "$odd.isa"
           isakit export -I"$odd.lib" -o"$odd" --format=html,json -- "$odd.isa"
           isakit records -I"$odd.lib" --json -- "$odd.isa"
           isakit asm -I"$odd.lib" -- "$odd.isa" "$odd.golden"
           ls -- "$odd.cache"/*/*.manifest "$odd/src/lib.rs"
           isakit new -- "$odd.new"; isakit check -- "$odd.new/$odd.new.isa""#,
    );
    let run = run.prints("1 golden line passed").prints("up to date").prints("[0x11,0x05]");
    assert!(!run.stderr.contains("cannot be used"), "{}", run.stderr);
}

#[test]
#[ignore = "needs clang, lld and picolibc"]
fn so_may_c_files_and_programs() {
    let sandbox = Sandbox::with_program();
    let expected = sandbox.isakit(&["run", "mac/mac.isa", "program"]).passed().stdout;
    let run = script(
        &sandbox,
        r#"mv -- mac "$odd"; cp -- "$odd/main.c" "$odd.c"
           isakit run -- "$odd/mac.isa" "$odd.c"
           isakit cc "./$odd/mac.isa" -O2 -g -MD "./$odd.c" -o "./$odd.elf"
           isakit run --dir="$odd" --stats-json="$odd.json" -- "$odd/mac.isa" "$odd.elf"
           isakit disasm -- "$odd/mac.isa" "$odd.elf" > listing; test -s "./$odd.json""#,
    );
    assert_eq!(run.stdout, expected.repeat(2));
    assert!(sandbox.read("listing").contains("<main>:"));
}
