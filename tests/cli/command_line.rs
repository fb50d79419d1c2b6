//! Wrong calls: their exit statuses, and the messages that put a newcomer right.

use crate::sandbox::{FACTORIAL, ISAKIT, Run, Sandbox};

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
fn a_wrong_call_is_put_right() {
    let sandbox = Sandbox::new();
    for (call, tip) in [
        ("build", "the commands are new, check, lsp"),
        ("generate", "'gen'"),
        ("-I lib check rv32i", "the command comes first"),
        ("cc -O2 main.c", "clang's arguments go after the ISA"),
        ("cc -DSIZE=4 rv32i main.c", "a name alone"),
        ("check -DWIDE=1 rv32i", "a name alone"),
        ("run main.c", "both the ISA and the program"),
        ("run rv32i -O2 main.c", "compile with 'isakit cc' first"),
        ("run rv32i --stat main.c", "'--stats'"),
        ("export rv32i --format json -o -", "never to standard output"),
    ] {
        sandbox.isakit(&call.split(' ').collect::<Vec<_>>()).ended(2).says(tip);
    }
}

#[test]
fn a_file_in_the_wrong_place_gets_one_error() {
    let sandbox = Sandbox::new();
    sandbox.isakit(&["new", "mac"]).passed();
    sandbox.write("a.out", b"\x7fELF\x01\x01\x01\0");
    for (call, help) in [
        ("check mac", "did you mean `mac/mac.isa`?"),
        ("check mac.isa", "did you mean `mac/mac.isa`?"),
        ("check mac/mac", "did you mean `mac/mac.isa`?"),
        ("check mac/mca.isa", "did you mean `mac/mac.isa`?"),
        ("check rv32imc", "rv32imac"),
        ("cc mac/main.c -o main", "the ISA comes first"),
        ("verify mac/mac.golden", "the ISA comes first"),
        ("disasm a.out", "the ISA comes first"),
        ("run mac/main.c mac/mac.isa", "the ISA comes first"),
        ("verify mac/mac.isa mac/mac.isa", "one `.isa` file at a time"),
        ("disasm rv32i --hex 00150513", "echo '00150513' | isakit"),
        ("asm rv32i nop", "echo 'nop' | isakit"),
    ] {
        let run = sandbox.isakit(&call.split(' ').collect::<Vec<_>>()).failed().says(help);
        assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
    }
}

#[test]
fn a_temporary_folder_that_is_not_there_is_named() {
    let sandbox = Sandbox::new();
    let run = Run::of(sandbox.command(ISAKIT, &["cc", FACTORIAL, "a.c"]).env("TMPDIR", "absent"));
    run.failed().says("cannot make a folder in `absent`").says("set TMPDIR");
}
